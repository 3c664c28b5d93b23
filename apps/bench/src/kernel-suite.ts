// Makes a suite of a list of workloads: times each contender on fresh data, and checks it against plain JavaScript.
import { type AcceleratorName, openAccelerator, UnsupportedFeatureError } from 'tessamp';
import { type Contender, plainJavaScript, tessampContenders } from './contenders.js';
import { Inputs } from './inputs.js';
import type { Result, Session, Suite } from './suite.js';
import { fastest } from './timing.js';
import { agrees, checksum, type Job, type Workload } from './workload.js';

export interface Rivals {
  /** Gives those that can run here. */
  readonly peers?: (session: Session) => readonly Contender[] | Promise<readonly Contender[]>;
  /** Contenders that time themselves, in other processes. */
  readonly external?: (workloads: readonly string[], session: Session) => Iterable<Result>;
}

export function kernelSuite(name: string, title: string, all: readonly Workload[], rivals: Rivals = {}): Suite {
  return {
    name,
    title,
    workloads: all.map((workload) => workload.name),
    async run(names, session) {
      const [own, peers = []] = [await ownContenders(session), await rivals.peers?.(session)];
      const contenders = [plainJavaScript, ...own, ...peers];
      const checks = new Map<string, (result: Result) => void>();
      for (const workload of all.filter(({ name }) => names.includes(name))) {
        const check = await checker(workload, session);
        checks.set(workload.name, check);
        for (const contender of contenders.filter(({ name }) => session.wants(name))) {
          try {
            const result = await measure(workload, contender, session.budget);
            if (result) check(result);
          } catch (error) {
            const tell = error instanceof UnsupportedFeatureError ? 'note' : 'fail';
            session[tell](`${workload.name} on ${contender.name}: ${String(error)}`);
          }
        }
      }
      for (const result of rivals.external?.(names, session) ?? []) {
        if (session.wants(result.contender)) checks.get(result.workload)?.(result);
      }
    },
  };
}

async function ownContenders(session: Session): Promise<Contender[]> {
  const contenders: Contender[] = [];
  for (const name of session.accelerators) {
    if (!session.wants(`tessamp-${name}`) && !session.wants(`tessamp-${name}-copies`)) continue;
    const accelerator = await openAccelerator(name as AcceleratorName);
    session.note(`tessamp-${name} runs on: ${accelerator.description}`);
    contenders.push(...tessampContenders(name, accelerator.defaultView));
  }
  return contenders;
}

/** Gives a function that reports a result, and fails the run if its checksum is not plain JavaScript's. */
async function checker(workload: Workload, session: Session): Promise<(result: Result) => void> {
  const expected = await withJob(workload, (job) => {
    job.javascript();
    return checksum(job.output.data());
  });
  return (result) => {
    session.report(result);
    if (agrees(workload, result.checksum, expected)) return;
    session.fail(`${workload.name} on ${result.contender}: expected the checksum ${expected}, got ${result.checksum}.`);
  };
}

export function measure(workload: Workload, contender: Contender, budget: number): Promise<Result | undefined> {
  return withJob(workload, async (job) => {
    const entry = await contender.enter(job, workload);
    if (!entry) return undefined;
    try {
      const ms = await fastest(entry.run, budget);
      return { workload: workload.name, contender: contender.name, ms, checksum: checksum(await entry.result()) };
    } finally {
      await entry.close?.();
    }
  });
}

export async function withJob<T>(workload: Workload, use: (job: Job) => T | Promise<T>): Promise<T> {
  const job = workload.prepare(new Inputs());
  try {
    return await use(job);
  } finally {
    job.output.discardData();
    for (const view of [job.output, ...job.inputs]) view.dispose();
  }
}
