// Moves bytes between two places, at once where both are idle and otherwise in the order of their queues.
// It knows nothing of which bytes are current.
import { bytesOfRuns, clipRuns, forEachRun, type Ranges, RangeSet, type Runs, runsInPlace } from '../ranges.js';
import { isPending, type Outcome, type Work } from '../task.js';
import type { Replica } from './device.js';
import { allocateBuffer, type Host, MAX_PIECE_BYTES } from './host.js';

export type Place = Host | Replica;

/** The source of storage that nothing has written yet. It takes no memory, and a transfer from it is a clear. */
export class Zeros {
  readonly device: undefined = undefined;
  readonly valid: RangeSet = new RangeSet();
}

export type Source = Place | Zeros;

/** Has the last word on a write to the host, which may run long after it was submitted. */
export interface WriteGuard {
  readonly before: readonly Outcome[];
  /** Calls `write` with the bytes of the destination that may still be written. */
  admit(write: (allowed: Ranges) => void): void;
}

/** A device command costs more than moving this many bytes, */
const CROWDED_PITCH = 256;
/** which starts to matter with this many commands. */
const CROWDED_RUNS = 4096;

/** For very many runs close together, such as one channel of an image, the one range that holds them all. */
export function spanIfCrowded(region: Ranges): Ranges | undefined {
  const runs = region.length / 2;
  if (runs < CROWDED_RUNS) return undefined;
  const [start, end] = [region[0]!, region.at(-1)!];
  return end - start <= runs * CROWDED_PITCH ? [start, end] : undefined;
}

function inPieces(runs: Runs): Runs {
  if (runs.every((length, k) => k % 3 < 2 || length <= MAX_PIECE_BYTES)) return runs;
  const pieces: number[] = [];
  forEachRun(runs, (from, to, length) => {
    for (let done = 0; done < length; done += MAX_PIECE_BYTES) {
      pieces.push(from + done, to + done, Math.min(MAX_PIECE_BYTES, length - done));
    }
  });
  return pieces;
}

export function transfer(from: Source, to: Place, whole: Runs, guard?: WriteGuard): Outcome {
  const runs = inPieces(whole);
  const [read, written] = [bytesOfRuns(runs, 'from'), bytesOfRuns(runs, 'to')];
  const before = guard?.before ?? [];
  const writeRuns = (pieces: Runs, write: (source: number, target: number, length: number) => unknown): void => {
    if (guard) guard.admit((allowed) => forEachRun(clipRuns(pieces, allowed), write));
    else forEachRun(pieces, write);
  };
  if (!('read' in from)) {
    return to.submit(written, 'write', before, () => writeRuns(runs, (_, target, length) => to.clear(target, length)));
  }
  if (from.device && from.device === to.device && from.device.driver.copy) {
    const { driver } = from.device;
    return from.device.submit([from, to], [], () => {
      to.changes++;
      writeRuns(runs, (source, target, length) =>
        driver.copy!(from.memory, source - from.start, to.memory, target - to.start, length),
      );
    });
  }
  const span = from.device && spanIfCrowded(read);
  const obstacles = [...before, ...to.commandsBefore(written, 'write')];
  const isSourceBusy = from.commandsBefore(read, 'read').some(isPending);
  const isIdle = !isSourceBusy && !obstacles.some(isPending);
  if (isIdle && !from.device) {
    return void writeRuns(runs, (source, target, length) => to.write(target, from.peek(source, length)));
  }
  const readStraight =
    !span && from.device?.canBlock && !to.device && to.isBuffer
      ? (): void => writeRuns(runs, (source, target, length) => from.read(source, to.peek(target, length)))
      : undefined;
  if (isIdle && readStraight) return void readStraight();

  // What is left goes through a staging buffer: the runs end to end, or the whole span, read in one piece.
  const reads = span ? inPieces(runsInPlace(span)) : runs;
  const isLate = isSourceBusy && readStraight !== undefined;
  let staging = isLate ? undefined : allocateBuffer(forEachRun(reads));
  const stage = (): Work | undefined => {
    const buffer = (staging ??= allocateBuffer(forEachRun(reads)));
    const promises: Promise<void>[] = [];
    forEachRun(reads, (source, _target, length, packed) => {
      const reading = from.read(source, new Uint8Array(buffer, packed, length));
      if (reading) promises.push(reading);
    });
    const done = promises.length > 0 ? Promise.all(promises) : undefined;
    return done && { settled: () => done };
  };
  // A read that waits only for a launch needs no staging, which would take several times as long in its fresh pages.
  // The device's queue must not wait for the obstacles, since one of them may be on a device that cannot block.
  const choose = (): Work => soon(() => (obstacles.some(isPending) ? stage() : readStraight!()));
  const filled = from.submit(read, 'read', [], isLate ? choose : stage);
  return to.submit(written, 'write', [filled, ...before], () => {
    filled?.check();
    if (!staging) return;
    const staged: number[] = [];
    forEachRun(runs, (source, target, length, packed) =>
      staged.push(span ? source - span[0]! : packed, target, length),
    );
    writeRuns(staged, (source, target, length) => to.write(target, new Uint8Array(staging!, source, length)));
  });
}

/** Work that is done once, when the tasks that are now ending have all ended. */
function soon(action: () => unknown): Work {
  let isDone = false;
  const run = (): boolean => {
    if (isDone) return true;
    isDone = true;
    action();
    return true;
  };
  return { settled: async () => run(), wait: run };
}
