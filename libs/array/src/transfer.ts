// Moves bytes between two places, at once where both are idle and otherwise in the order of their queues.
// It knows nothing of which bytes are current.
import type { Replica } from './device.js';
import { allocateBytes, type Host } from './host.js';
import { forEachRun, intersect, type Ranges, type Runs } from './ranges.js';
import { isPending, type Outcome } from './task.js';

export type Place = Host | Replica;

/** Lets a delayed write leave out bytes that should no longer be written by the time it runs. */
export interface Delivery {
  readonly before: readonly Outcome[];
  /** The destination's bytes to write. It is asked just before they are written. */
  accept(): Ranges;
}

export function transfer(from: Place, to: Place, runs: Runs, delivery?: Delivery): Outcome {
  if (from.device && from.device === to.device && from.device.driver.copy) {
    const { driver } = from.device;
    return from.device.submit([from, to], [], () => {
      forEachRun(runs, (source, target, length) => driver.copy!(from.memory, source, to.memory, target, length));
    });
  }
  const idle = !isPending(from.tail) && !isPending(to.tail);
  if (idle && !from.device) {
    delivery?.accept();
    forEachRun(runs, (source, target, length) => to.write(target, from.peek(source, length)));
    return undefined;
  }
  if (idle && from.device?.canBlock && !to.device && !Array.isArray(to.source)) {
    delivery?.accept();
    forEachRun(runs, (source, target, length) => void from.read(source, to.peek(target, length)));
    return undefined;
  }
  return transferInParcel(from, to, runs, delivery);
}

function transferInParcel(from: Place, to: Place, runs: Runs, delivery: Delivery | undefined): Outcome {
  const parcel = allocateBytes(forEachRun(runs));
  const read = from.submit([], () => {
    const reads: Promise<void>[] = [];
    forEachRun(runs, (source, _target, length, before) => {
      const reading = from.read(source, parcel.subarray(before, before + length));
      if (reading) reads.push(reading);
    });
    const done = reads.length > 0 ? Promise.all(reads) : undefined;
    return done && { settled: () => done };
  });
  return to.submit([read, ...(delivery?.before ?? [])], () => {
    read?.check();
    const accepted = delivery?.accept();
    forEachRun(runs, (_source, target, length, before) => {
      const run = [target, target + length];
      const pieces = accepted ? intersect(run, accepted) : run;
      for (let k = 0; k < pieces.length; k += 2) {
        to.write(pieces[k]!, parcel.subarray(before + pieces[k]! - target, before + pieces[k + 1]! - target));
      }
    });
  });
}
