// A radix sort from the least significant digit. In each pass, every work-item counts the digits of its own run of
// keys, a scan turns the counts into places, and the work-item moves its run to those in order, which keeps it stable.
import type { Writable } from '@tessamp/array';
import { extent } from '@tessamp/extent';
import { kernelFunction } from '@tessamp/lang';
import { COUNTING } from './combination.js';
import type { Job, Vector } from './job.js';
import type { Column, KeyWord } from './keys.js';
import { scan } from './scan.js';

/** How the work is cut up, which never changes the result. A function gives its number to kernels as a literal. */
interface Shape {
  readonly bits: number;
  digits(): number;
  /** The work-items of a tile. */
  width(): number;
  /** The most keys that a work-item takes. */
  readonly run: number;
}

/** One word of a key: which column it is made from, how, and how many of its bits count. */
export type Digits = readonly [column: number, word: KeyWord, bits: number];

/** Where the columns are between two passes. After every 2^spacing elements comes a gap. */
interface Stage {
  readonly columns: readonly Vector[];
  readonly gap: number;
}

interface Pass {
  readonly from: Stage;
  readonly to: Stage;
  readonly keys: Vector;
  readonly word: KeyWord;
  readonly shift: number;
}

/** A CPU does best with few passes and long runs, and a GPU with many work-items, whose counters must fit a tile. */
const CPU: Shape = { bits: 8, digits: () => 256, width: () => 1, run: 2 ** 15 };
const GPU: Shape = { bits: 4, digits: () => 16, width: () => 64, run: 32 };
/**
 * Evenly spread keys put the digits' places a power of two apart, where they share one set of a CPU's cache, and a pass
 * takes twice as long. A cache line's gap for each digit's share of the data spreads them.
 */
const LINE = 16;
const LEAST_SPACING = 12;

/** Queues a stable sort of all the columns, by words from the least significant on. */
export function radixSort(job: Job, columns: readonly Column[], length: number, words: readonly Digits[]): void {
  const shape = job.runsTilesSerially ? CPU : GPU;
  const spacing = Math.max(Math.round(Math.log2(length)) - shape.bits, LEAST_SPACING);
  // With 64-bit keys, the third copy that gaps need costs more than they save.
  const gap = shape === CPU && words.length === 1 && length >= 2 ** 18 && length <= 2 ** 29 ? LINE : 0;
  const run = gap > 0 ? Math.min(shape.run, 2 ** spacing) : shape.run;
  const places = job.temporary(Math.ceil(length / run) * shape.digits(), 'i32');
  const home: Stage = { columns: columns.map(({ cells }) => cells), gap: 0 };
  const spare = (): Stage => ({
    columns: home.columns.map(({ extent, elementType }) =>
      job.temporary((extent[0] / length) * (length + gap * (length >> spacing)), elementType),
    ),
    gap,
  });
  const steps = words.flatMap(([column, word, bits]) =>
    Array.from({ length: Math.ceil(bits / shape.bits) }, (_, k) => ({ column, word, shift: k * shape.bits })),
  );
  const stages = [spare(), gap > 0 && steps.length > 2 ? spare() : home];
  let from = home;
  steps.forEach(({ column, word, shift }, k) => {
    const to = k === steps.length - 1 && from !== home ? home : stages[k % 2]!;
    pass(job, shape, columns, { length, run, spacing, places }, { from, to, keys: from.columns[column]!, word, shift });
    from = to;
  });
  if (from === home) return;
  const moves = movesOf(columns, from, home);
  const { gap: left } = from;
  job.launch(extent(length), () => [
    [moves, spacing, left],
    ([i]) => {
      for (const { source, target, move } of moves) move(source, (i + (i >> spacing) * left) | 0, target, i);
    },
  ]);
}

/** Gives the counter's old value. */
function increment(counters: Writable<'i32', 2>, digit: number, item: number): number {
  const count = counters.get(digit, item);
  counters.set(digit, item, count + 1);
  return count;
}

function movesOf(
  columns: readonly Column[],
  from: Stage,
  to: Stage,
): { source: Vector; target: Vector; move: Column['move'] }[] {
  return columns.map(({ move }, k) => ({ source: from.columns[k]!, target: to.columns[k]!, move }));
}

/** `places` holds one number for each digit and run, with those of a digit together. No run has a gap inside it. */
function pass(
  job: Job,
  { digits, width }: Shape,
  columns: readonly Column[],
  { length, run, spacing, places }: { length: number; run: number; spacing: number; places: Vector },
  { from, to, keys, word, shift }: Pass,
): void {
  const runs = Math.ceil(length / run);
  const domain = extent(runs).tile(width()).pad();
  const [gapBefore, gapAfter, moves] = [from.gap, to.gap, movesOf(columns, from, to)];
  const warms = gapBefore + gapAfter > 0;
  const eachKey = kernelFunction(() => [
    [keys, word, shift, digits, run, length, spacing, gapBefore],
    (own: number, count: (digit: number) => number, visit: (position: number, counted: number) => void): void => {
      const first = (own * run) | 0;
      const start = (first + (first >> spacing) * gapBefore) | 0;
      const size = Math.min(run, length - first);
      const digitAt = (k: number): number => (word(keys, (start + k) | 0) >>> shift) & (digits() - 1);
      const whole = size & -8;
      // A load may have to wait for the address of every earlier store, so each step is taken for eight keys in turn.
      for (let k = 0; k < whole; k += 8) {
        const eight = (f: (n: number) => number): readonly number[] => [f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)];
        const found = eight((n) => digitAt(k + n));
        const counted = eight((n) => count(found[n]!));
        eight((n) => (visit((start + k + n) | 0, counted[n]!), 0));
      }
      for (let k = whole; k < size; k++) visit((start + k) | 0, count(digitAt(k)));
    },
  ]);

  job.launch(domain, () => [
    [eachKey, increment, places, digits, width, runs],
    (t) => {
      const counts = t.tileStatic('i32', digits(), width());
      const [[item], [own]] = [t.local, t.global];
      if (own >= runs) return;
      for (let digit = 0; digit < digits(); digit++) counts.set(digit, item, 0);
      eachKey(
        own,
        (digit) => increment(counts, digit, item),
        (_position) => {},
      );
      for (let digit = 0; digit < digits(); digit++) places.set(digit * runs + own, counts.get(digit, item));
    },
  ]);

  const storeBefore = kernelFunction(() => [
    [places],
    (i: number, _after: number, before: number) => places.set(i, i > 0 ? before : 0),
  ]);
  scan(job, places, places.extent[0], COUNTING, storeBefore, true);

  job.launch(domain, () => [
    [eachKey, increment, moves, places, digits, width, runs, length, spacing, gapAfter, warms, LINE],
    (t) => {
      const next = t.tileStatic('i32', digits(), width());
      const [[item], [own]] = [t.local, t.global];
      if (own >= runs) return;
      const put = (position: number, place: number): void => {
        for (const { source, target, move } of moves)
          move(source, position, target, (place + (place >> spacing) * gapAfter) | 0);
      };
      for (let digit = 0; digit < digits(); digit++) {
        const at = (digit * runs + own) | 0;
        const first = places.get(at);
        next.set(digit, item, first);
        if (!warms) continue;
        // One store to each line that the run will fill brings those into the cache together, and not one by one.
        const end = at + 1 < places.extent[0] ? places.get(at + 1) : length;
        for (let place = first; place < end; place += LINE) put(0, place);
      }
      eachKey(own, (digit) => increment(next, digit, item), put);
    },
  ]);
}
