// One pass of the radix sort. Each group of keys has its digits counted, a scan turns the counts into places, and the
// group is moved to those in order, which keeps the sort stable. A group is one work-item's run on a CPU, and a tile's
// runs on a GPU, where a collective shares the places out among the work-items.
import type { Writable } from '@tessamp/array';
import { kernelFunction } from '@tessamp/lang';
import type { TiledIndex } from '@tessamp/tiling';
import { COUNTING } from './combination.js';
import { tilesOf } from './extents.js';
import type { Job, Vector } from './job.js';
import type { KeyWord, Move } from './keys.js';
import { scan } from './scan.js';

/** How the work is cut up, which never changes the result. A function gives its number to kernels as a literal. */
export interface Shape {
  readonly bits: number;
  digits(): number;
  /** The work-items of a tile. */
  width(): number;
  /** The keys that a work-item takes a step with at once. */
  batch(): number;
  /** Whether a tile's runs form one group. */
  readonly joinsRuns: boolean;
  /** The most keys that a work-item takes. */
  readonly run: number;
}

/** After every 2^spacing elements comes a gap, which no run has inside it. */
export interface Pass {
  readonly shape: Shape;
  readonly length: number;
  readonly run: number;
  readonly spacing: number;
  readonly gapBefore: number;
  readonly gapAfter: number;
  readonly keys: Vector;
  readonly word: KeyWord;
  readonly shift: number;
  /** Makes a literal of a shift or a gap, where the sort is long enough to repay a kernel for each. */
  readonly fix: (value: number) => number;
  readonly moves: readonly { readonly source: Vector; readonly target: Vector; readonly move: Move }[];
  /** One number for each digit and group, with those of a digit together. */
  readonly places: Vector;
}

/** By digit and work-item. */
type Counters = Writable<'i32', 2>;

/** Counts each key of a work-item's run, and tells `visit` what its counter held. */
function countRun(t: TiledIndex<1>, pass: Pass, counters: Counters, visit: (at: number, old: number) => void): void {
  const { shape, length, run, spacing, gapBefore, keys, word, shift, fix } = pass;
  const first = (t.global[0] * run) | 0;
  const start = (first + (first >> spacing) * gapBefore) | 0;
  const size = Math.max(Math.min(run, length - first), 0);
  const digitAt = (k: number): number => (word(keys, (start + k) | 0) >>> fix(shift)) & (shape.digits() - 1);
  const count = (digit: number): number => {
    const old = counters.get(digit, t.local[0]);
    counters.set(digit, t.local[0], old + 1);
    return old;
  };
  const whole = size & -shape.batch();
  // A load may have to wait for the address of every earlier store, so each step is taken for several keys in turn.
  for (let k = 0; k < whole; k += shape.batch()) {
    Array.from({ length: shape.batch() }, (_, n) => digitAt(k + n))
      .map((digit) => count(digit))
      .map((old, n) => (visit((start + k + n) | 0, old), 0));
  }
  for (let k = whole; k < size; k++) visit((start + k) | 0, count(digitAt(k)));
}

/** Gives each work-item's count of each digit. */
const countsOf = /*#__PURE__*/ kernelFunction(() => [
  [countRun],
  (t: TiledIndex<1>, pass: Pass): Counters => {
    const counters = t.tileStatic('i32', pass.shape.digits(), pass.shape.width());
    for (let digit = 0; digit < pass.shape.digits(); digit++) counters.set(digit, t.local[0], 0);
    countRun(t, pass, counters, (_at) => {});
    return counters;
  },
]);

/**
 * Turns the counts into each run's first places among the tile's keys, once those are in order, and gives how many keys
 * the tile has. Each work-item takes adjacent counters, so one scan serves all the digits.
 */
function rankInTile(t: TiledIndex<1>, { digits, width }: Shape, counters: Counters): number {
  const first = t.local[0] * digits();
  const [row, column] = [Math.trunc(first / width()), first % width()];
  t.barrier.waitWithTileStaticMemoryFence();
  let own = 0;
  for (let k = 0; k < digits(); k++) own = (own + counters.get(row, column + k)) | 0;
  const after = t.inclusiveScan(own, (a, b) => (a + b) | 0);
  for (let k = 0, before = (after - own) | 0; k < digits(); k++) {
    const count = counters.get(row, column + k);
    counters.set(row, column + k, before);
    before = (before + count) | 0;
  }
  return t.broadcast(after, width() - 1);
}

function moveKey({ moves, spacing, gapAfter, fix }: Pass, position: number, place: number): void {
  const spaced = (place + (place >> fix(spacing)) * fix(gapAfter)) | 0;
  for (const { source, target, move } of moves) move(source, position, target, spaced);
}

export function groupsOf({ width, joinsRuns }: Shape, length: number, run: number): number {
  return Math.ceil(length / (joinsRuns ? run * width() : run));
}

export function queuePass(job: Job, pass: Pass): void {
  const { shape, places } = pass;
  const groups = groupsOf(shape, pass.length, pass.run);
  const storeBefore = kernelFunction(() => [
    [places],
    (i: number, _after: number, before: number) => places.set(i, i > 0 ? before : 0),
  ]);
  const [count, move] = shape.joinsRuns ? [countTiles, moveTiles] : [countRuns, moveRuns];
  count(job, pass, groups);
  scan(job, places, places.extent[0], COUNTING, storeBefore, true);
  move(job, pass, groups);
}

function countRuns(job: Job, pass: Pass, runs: number): void {
  job.launch(tilesOf(Math.ceil(runs / pass.shape.width()), pass.shape.width()), () => [
    [pass, runs, countsOf],
    (t) => {
      const [[item], [own]] = [t.local, t.global];
      if (own >= runs) return;
      const counts = countsOf(t, pass);
      for (let digit = 0; digit < pass.shape.digits(); digit++)
        pass.places.set(digit * runs + own, counts.get(digit, item));
    },
  ]);
}

function moveRuns(job: Job, pass: Pass, runs: number): void {
  job.launch(tilesOf(Math.ceil(runs / pass.shape.width()), pass.shape.width()), () => [
    [pass, runs, countRun, moveKey],
    (t) => {
      const next = t.tileStatic('i32', pass.shape.digits(), pass.shape.width());
      const [[item], [own]] = [t.local, t.global];
      if (own >= runs) return;
      for (let digit = 0; digit < pass.shape.digits(); digit++)
        next.set(digit, item, pass.places.get(digit * runs + own));
      countRun(t, pass, next, (position, place) => moveKey(pass, position, place));
    },
  ]);
}

function countTiles(job: Job, pass: Pass, tiles: number): void {
  job.launch(tilesOf(tiles, pass.shape.width()), () => [
    [pass, tiles, countsOf, rankInTile],
    (t) => {
      const [ranks, [digit], last] = [countsOf(t, pass), t.local, pass.shape.digits() - 1];
      const size = rankInTile(t, pass.shape, ranks);
      if (digit > last) return;
      const end = digit < last ? ranks.get(digit + 1, 0) : size;
      pass.places.set(digit * tiles + t.tile[0], end - ranks.get(digit, 0));
    },
  ]);
}

/** Counting again costs less than keeping every run's counts in global memory, which would be half the keys' size. */
function moveTiles(job: Job, pass: Pass, tiles: number): void {
  job.launch(tilesOf(tiles, pass.shape.width()), () => [
    [pass, tiles, countsOf, countRun, rankInTile, moveKey],
    (t) => {
      const [next, [item]] = [countsOf(t, pass), t.local];
      const offsets = t.tileStatic('i32', pass.shape.digits());
      rankInTile(t, pass.shape, next);
      if (item < pass.shape.digits()) offsets.set(item, pass.places.get(item * tiles + t.tile[0]) - next.get(item, 0));
      t.barrier.waitWithTileStaticMemoryFence();
      for (let digit = 0; digit < pass.shape.digits(); digit++)
        next.set(digit, item, next.get(digit, item) + offsets.get(digit));
      countRun(t, pass, next, (position, place) => moveKey(pass, position, place));
    },
  ]);
}
