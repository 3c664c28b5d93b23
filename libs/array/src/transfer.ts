// Moves bytes between two places, at once where both are idle and otherwise in the order of their queues.
// It knows nothing of which bytes are current.
import { isBusy, type Replica } from './device.js';
import { allocateBytes, type Host } from './host.js';
import { forEachRun, intersect, type Ranges, type Runs, runsInPlace } from './ranges.js';
import type { Outcome } from './task.js';

export type Place = Host | Replica;

/** Lets a delayed write leave out bytes that should no longer be written by the time it runs. */
export interface Delivery {
  readonly before: readonly Outcome[];
  /** The destination's bytes to write. It is asked just before they are written. */
  accept(): Ranges;
}

/** A device command costs more than moving this many bytes, */
const CROWDED_PITCH = 256;
/** which starts to matter with this many commands. */
const CROWDED_RUNS = 4096;

/** For very many runs close together, such as one channel of an image, the one range that holds them all. */
export function spanIfCrowded(runs: number, start: number, end: number): Ranges | undefined {
  return runs >= CROWDED_RUNS && end - start <= runs * CROWDED_PITCH ? [start, end] : undefined;
}

export function transfer(from: Place, to: Place, runs: Runs, delivery?: Delivery): Outcome {
  if (from.device && from.device === to.device && from.device.driver.copy) {
    const { driver } = from.device;
    return from.device.submit([from, to], [], () => {
      forEachRun(runs, (source, target, length) => driver.copy!(from.memory, source, to.memory, target, length));
    });
  }
  const idle = !isBusy(from) && !isBusy(to);
  if (idle && !from.device) {
    delivery?.accept();
    forEachRun(runs, (source, target, length) => to.write(target, from.peek(source, length)));
    return undefined;
  }
  const span = from.device && spanIfCrowded(runs.length / 3, runs[0]!, runs.at(-3)! + runs.at(-1)!);
  if (idle && !span && from.device?.canBlock && !to.device && !Array.isArray(to.source)) {
    delivery?.accept();
    forEachRun(runs, (source, target, length) => void from.read(source, to.peek(target, length)));
    return undefined;
  }
  return transferInParcel(from, to, runs, span, delivery);
}

/** With `span`, the parcel is that whole range of the source, read in one piece. */
function transferInParcel(from: Place, to: Place, runs: Runs, span: Ranges | undefined, delivery?: Delivery): Outcome {
  const reads = span ? runsInPlace(span) : runs;
  const parcel = allocateBytes(forEachRun(reads));
  const read = from.submit([], () => {
    const promises: Promise<void>[] = [];
    forEachRun(reads, (source, _target, length, before) => {
      const reading = from.read(source, parcel.subarray(before, before + length));
      if (reading) promises.push(reading);
    });
    const done = promises.length > 0 ? Promise.all(promises) : undefined;
    return done && { settled: () => done };
  });
  return to.submit([read, ...(delivery?.before ?? [])], () => {
    read?.check();
    const accepted = delivery?.accept();
    forEachRun(runs, (source, target, length, before) => {
      const distance = (span ? source - span[0]! : before) - target;
      const run = [target, target + length];
      const pieces = accepted ? intersect(run, accepted) : run;
      for (let k = 0; k < pieces.length; k += 2) {
        to.write(pieces[k]!, parcel.subarray(pieces[k]! + distance, pieces[k + 1]! + distance));
      }
    });
  });
}
