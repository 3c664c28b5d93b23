// The ways to run a workload that need no other library: plain JavaScript, and tessamp with and without its copies.
import type { AcceleratorView } from 'tessamp';
import { BASELINE } from './suite.js';
import type { Job, Workload } from './workload.js';

/** A contender that is set up for one job. Only `run` is timed. */
export interface Entry {
  run(): unknown;
  /** The output of the last run, in row-major order. */
  result(): ArrayLike<number> | Promise<ArrayLike<number>>;
  close?(): unknown;
}

export interface Contender {
  readonly name: string;
  /** Gives nothing where it cannot express the workload. */
  enter(job: Job, workload: Workload): Entry | undefined | Promise<Entry | undefined>;
}

export const plainJavaScript: Contender = {
  name: BASELINE,
  enter: (job) => ({ run: job.javascript, result: () => job.output.data() }),
};

export function worksInPlace(on: AcceleratorView): boolean {
  return on.accelerator.devicePath === 'native';
}

/** Launches on the data that the accelerator already has, and leaves the result there. */
function runResident(job: Job, on: AcceleratorView): PromiseLike<unknown> {
  job.launch(on);
  return on.createMarker();
}

/** Sends the inputs, launches, and fetches the result. */
export function runWithCopies(job: Job, on: AcceleratorView): PromiseLike<unknown> {
  for (const input of job.inputs) input.refresh();
  job.output.discardData();
  job.launch(on);
  return job.output.synchronizeAsync();
}

/** `tessamp-NAME`, and `tessamp-NAME-copies` unless the accelerator works on the host's typed arrays in place. */
export function tessampContenders(name: string, on: AcceleratorView): Contender[] {
  const contender = (suffix: string, run: typeof runResident): Contender => ({
    name: `tessamp-${name}${suffix}`,
    enter: (job) => ({
      run: () => run(job, on),
      async result() {
        await job.output.synchronizeAsync();
        return job.output.data();
      },
    }),
  });
  return [contender('', runResident), ...(worksInPlace(on) ? [] : [contender('-copies', runWithCopies)])];
}
