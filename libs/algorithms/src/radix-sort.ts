// A radix sort from the least significant digit. In each pass, every work-item counts the digits of its own run of
// keys, a scan turns the counts into places, and the work-item moves its run to those in order, which keeps it stable.
import { extent } from '@tessamp/extent';
import { kernelFunction } from '@tessamp/lang';
import { COUNTING } from './combination.js';
import type { Job, Vector } from './job.js';
import { type Column, type KeyWord, swapped } from './keys.js';
import { scan } from './scan.js';

/** The bits of a digit, the work-items of a tile, and the keys of a work-item. None of them changes the result. */
interface Shape {
  readonly bits: number;
  readonly width: number;
  readonly run: number;
}

/** One word of a key: which column it is made from, how, and how many of its bits count. */
export type Digits = readonly [column: number, word: KeyWord, bits: number];

/** A CPU does best with few passes and long runs, and a GPU with many work-items, whose counters must fit a tile. */
const CPU: Shape = { bits: 8, width: 1, run: 2 ** 15 };
const GPU: Shape = { bits: 4, width: 64, run: 32 };

/** Queues a stable sort of all the columns, by words from the least significant on. */
export function radixSort(job: Job, original: readonly Column[], length: number, words: readonly Digits[]): void {
  const shape = job.runsTilesSerially ? CPU : GPU;
  const places = job.temporary(Math.ceil(length / shape.run) * 2 ** shape.bits, 'i32');
  let columns = original;
  for (const [column, word, bits] of words) {
    for (let shift = 0; shift < bits; shift += shape.bits) {
      pass(job, shape, length, columns, columns[column]!.from, places, word, shift);
      columns = columns.map(swapped);
    }
  }
  if (columns[0]!.from !== original[0]!.from) for (const { from, to } of columns) job.copy(from, to);
}

/** `places` holds one number for each digit and run, with those of a digit together. */
function pass(
  job: Job,
  { bits, width, run }: Shape,
  length: number,
  columns: readonly Column[],
  keys: Vector,
  places: Vector,
  word: KeyWord,
  shift: number,
): void {
  const [digits, runs] = [2 ** bits, Math.ceil(length / run)];
  const domain = extent(runs).tile(width).pad();

  job.launch(domain, () => [
    [keys, places, word, shift, digits, width, run, runs, length],
    (t) => {
      const counts = t.tileStatic('i32', digits, width);
      const [[item], [own]] = [t.local, t.global];
      if (own >= runs) return;
      for (let digit = 0; digit < digits; digit++) counts.set(digit, item, 0);
      const end = Math.min(own * run + run, length);
      for (let i = own * run; i < end; i++) {
        const digit = (word(keys, i) >>> shift) & (digits - 1);
        counts.set(digit, item, counts.get(digit, item) + 1);
      }
      for (let digit = 0; digit < digits; digit++) places.set(digit * runs + own, counts.get(digit, item));
    },
  ]);

  const storeBefore = kernelFunction(() => [
    [places],
    (i: number, _after: number, before: number) => places.set(i, i > 0 ? before : 0),
  ]);
  scan(job, places, places.extent[0], COUNTING, storeBefore);

  job.launch(domain, () => [
    [keys, columns, places, word, shift, digits, width, run, runs, length],
    (t) => {
      const next = t.tileStatic('i32', digits, width);
      const [[item], [own]] = [t.local, t.global];
      if (own >= runs) return;
      for (let digit = 0; digit < digits; digit++) next.set(digit, item, places.get(digit * runs + own));
      const end = Math.min(own * run + run, length);
      for (let i = own * run; i < end; i++) {
        const digit = (word(keys, i) >>> shift) & (digits - 1);
        const place = next.get(digit, item);
        next.set(digit, item, place + 1);
        for (const { from, to, move } of columns) move(from, i, to, place);
      }
    },
  ]);
}
