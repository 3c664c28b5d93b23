// Times the `webgpu` accelerator against hand-written WGSL, on one device. A real GPU ends these kernels sooner than
// it can be asked whether it has, so each is also timed as 100 launches with one wait.
import { gpuBufferOf } from '@tessamp/backend-webgpu';
import { type Accelerator, AmpError, array, extent, openAccelerator } from 'tessamp';
import { withJob } from './kernel-suite.js';
import { HAND_WRITTEN, prepareHandWritten } from './peers/wgsl.js';
import type { Session, Suite } from './suite.js';
import { fastest, timeOnce } from './timing.js';
import { agrees, checksum } from './workload.js';
import { STANDARD_WORKLOADS } from './workloads/index.js';

const CASES = [1, 100].flatMap((launches) =>
  STANDARD_WORKLOADS.filter(({ name }) => name in HAND_WRITTEN).map((workload) => ({
    name: `${workload.name}_x${launches}`,
    workload,
    launches,
  })),
);

/** The contenders alternate run by run, so that a change of clock speed or load falls on all of them. */
async function fastestInTurns(runs: readonly (() => unknown)[], budget: number): Promise<number[]> {
  const best: number[] = [];
  for (const run of runs) best.push(await fastest(run, 0));
  for (const end = performance.now() + budget * runs.length; performance.now() < end;) {
    for (const [k, run] of runs.entries()) best[k] = Math.min(best[k]!, await timeOnce(run));
  }
  return best;
}

async function compare(
  accelerator: Accelerator,
  device: GPUDevice,
  test: (typeof CASES)[number],
  session: Session,
): Promise<void> {
  const { name, workload, launches } = test;
  const on = accelerator.defaultView;
  const expected = await withJob(workload, (job) => (job.javascript(), checksum(job.output.data())));
  await withJob(workload, async (job) => {
    const theirs = prepareHandWritten(device, HAND_WRITTEN[workload.name]!, job);
    const ours = {
      run(count: number) {
        for (let k = 0; k < count; k++) job.launch(on);
        return on.createMarker();
      },
      result: () => job.output.synchronizeAsync().then(() => job.output.data()),
    };
    const entries = Object.entries({ wgsl: theirs, 'tessamp-webgpu': ours }).filter(([contender]) =>
      session.wants(contender),
    );
    const runs = entries.map(
      ([, entry]) =>
        () =>
          entry.run(launches),
    );
    const best = await fastestInTurns(runs, session.budget);
    for (const [k, [contender, entry]] of entries.entries()) {
      const sum = checksum(await entry.result());
      session.report({ workload: name, contender, ms: best[k]!, checksum: sum });
      if (!agrees(workload, sum, expected))
        session.fail(`${name} on ${contender}: expected the checksum ${expected}, got ${sum}.`);
    }
    theirs.close();
  });
}

export const webgpuSuite: Suite = {
  name: 'webgpu',
  title: 'WebGPU against hand-written WGSL',
  workloads: CASES.map(({ name }) => name),
  async run(names, session) {
    const accelerator = await openAccelerator('webgpu').catch((error: unknown) => {
      if (!(error instanceof AmpError) || error.code !== 'accelerator-unavailable') throw error;
      session.note(`The webgpu suite did not run. ${error.message}`);
    });
    if (!accelerator) return;
    session.note(`Both contenders run on: ${accelerator.description}`);
    using probe = array(extent(1), 'f32', accelerator.defaultView);
    const { device } = await gpuBufferOf(probe, accelerator.defaultView);
    for (const test of CASES.filter(({ name }) => names.includes(name))) {
      if (test.launches > 1 && accelerator.isEmulated) session.note(`${test.name} is for real GPUs, and did not run.`);
      else await compare(accelerator, device, test, session);
    }
  },
};
