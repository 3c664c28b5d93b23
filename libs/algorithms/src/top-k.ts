// Selection without a full sort. The best k elements lie in the k blocks whose own best are best, so one pass finds each
// block's best, and only k blocks are sorted. No size depends on the data, so all the work is queued at once.
import { extent } from '@tessamp/extent';
import { AmpError, kernelFunction, type TypedArray } from '@tessamp/lang';
import { describeValue, ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import type { Call } from './call.js';
import type { Combine, Reader } from './functions.js';
import type { Job, Vector } from './job.js';
import { cellsOf, columnOf, type KeyWord, keyWordsOf, moveOf } from './keys.js';
import { generate } from './map.js';
import { numbers, type Source, source } from './operands.js';
import { type AlgorithmOptions, checkFlag, checkOptions } from './options.js';
import { radixSort } from './radix-sort.js';
import { POSITIONS, sortColumns } from './sort.js';
import { joinColumns, temporaryColumns } from './totals.js';
import { width } from './tree.js';

/** The options of `topK`. */
export interface TopKOptions extends AlgorithmOptions {
  /** Gives the smallest elements, smallest first. The default is false. */
  readonly smallest?: boolean | undefined;
}

/** Some elements, in a typed array of their own type, and their row-major positions. */
export interface TopK {
  readonly values: TypedArray;
  readonly indices: Int32Array;
}

/** Signed words, from the least significant on. A better element has a lower rank. */
type Rank = readonly number[];

const WORST = 2 ** 31 - 1;

export function topK(src: Source, k: number, options: TopKOptions = {}): Call<TopK> {
  const from = numbers(source('src', src));
  if (!Number.isInteger(k) || k < 0)
    throw new AmpError(`Expected a whole number from 0 up as \`k\`, got ${describeValue(k)}.`);
  checkOptions(options, 'smallest');
  const flip = checkFlag('smallest', options.smallest) ? 1 << 31 : WORST;
  const count = Math.min(k, from.length);
  if (count === 0) return { result: { values: new ELEMENT_ARRAYS[from.type](0), indices: new Int32Array(0) } };
  return {
    operands: [from],
    options,
    queue(job) {
      const cells = cellsOf(job, job.input(from) as Vector);
      const words = keyWordsOf(from.type).map(([word]) => word);
      const indices = best(job, ranksOf(cells, words, flip), words.length, from.length, count);
      const values = job.temporary(count, from.type);
      const [to, move] = [cellsOf(job, values), moveOf(from.type)];
      job.launch(values.extent, () => [[cells, indices, to, move], ([i]) => move(cells, indices.get(i), to, i)]);
      const fetched = [job.fetch(values), job.fetch(indices)] as const;
      return () => ({ values: fetched[0](), indices: fetched[1]() as Int32Array });
    },
  };
}

function ranksOf(cells: Vector, [low, high]: readonly KeyWord[], flip: number): Reader<Rank> {
  const get = high
    ? kernelFunction(() => [
        [cells, low, high, flip],
        (i: number): Rank => [low!(cells, i) ^ flip, high(cells, i) ^ flip],
      ])
    : kernelFunction(() => [[cells, low, flip], (i: number): Rank => [low!(cells, i) ^ flip]]);
  return { get };
}

const LOWER: readonly Combine<Rank>[] = [
  (a, b) => [Math.min(a[0]!, b[0]!)],
  (a, b) => (b[1]! < a[1]! || (b[1] === a[1] && b[0]! < a[0]!) ? b : a),
];

/** The positions of the `count` lowest ranks, lowest first, and equal ones in order. */
function best(job: Job, ranks: Reader<Rank>, words: number, length: number, count: number): Vector {
  // This balances the two sorts, of every block's best and of the chosen blocks.
  const block = 4 * width() * Math.max(Math.round(Math.sqrt(length / count) / (4 * width())), 1);
  const blocks = Math.ceil(length / block);
  if (2 * count > blocks) return sorted(job, ranks, words, POSITIONS, length, length, count);
  const chosen = sorted(job, blockMinima(job, ranks, words, length, block), words, POSITIONS, blocks, blocks, count);
  sortColumns(job, [chosen]);
  const get = kernelFunction(() => [
    [chosen, block],
    (i: number) => (chosen.get(Math.floor(i / block)) * block + (i % block)) | 0,
  ]);
  return sorted(job, ranks, words, { get }, count * block, length, count);
}

function blockMinima(job: Job, ranks: Reader<Rank>, words: number, length: number, block: number): Reader<Rank> {
  const [blocks, lower] = [Math.ceil(length / block), LOWER[words - 1]!];
  const minima = joinColumns<Rank>(temporaryColumns(job, blocks, Array(words).fill('i32')), Array(words).fill(0));
  job.launch(extent(blocks * width()).tile(width()), () => [
    [ranks, lower, minima, length, block, width],
    (t) => {
      const start = (t.tile[0] * block) | 0;
      const at = (k: number): Rank => ranks.get(start + k + t.local[0]);
      let least = ranks.get(start);
      if (block <= length - start) {
        for (let k = 0; k < block; k += 4 * width()) {
          least = lower(least, lower(lower(at(k), at(k + width())), lower(at(k + 2 * width()), at(k + 3 * width()))));
        }
      } else {
        for (let k = 0; k + t.local[0] < length - start; k += width()) least = lower(least, at(k));
      }
      least = t.reduce(least, lower);
      if (t.local[0] === 0) minima.set(t.tile[0], least);
    },
  ]);
  return minima;
}

/** The best `count` of `total` candidates, whose positions ascend. Those from `length` on do not exist, and come last. */
function sorted(
  job: Job,
  ranks: Reader<Rank>,
  words: number,
  candidates: Reader,
  total: number,
  length: number,
  count: number,
): Vector {
  const [positions, ...columns] = temporaryColumns(job, total, Array(words + 1).fill('i32')) as [Vector, ...Vector[]];
  const worst: Rank = Array(words).fill(WORST);
  const keys = joinColumns(columns, worst);
  job.launch(positions.extent, () => [
    [ranks, candidates, positions, keys, worst, length],
    ([i]) => {
      const position = candidates.get(i);
      positions.set(i, position);
      if (position < length) keys.set(i, ranks.get(position));
      else keys.set(i, worst);
    },
  ]);
  const [[word, bits]] = keyWordsOf('i32') as [[KeyWord, number]];
  const all = [...columns, positions].map((column) => columnOf(job, column));
  radixSort(
    job,
    all,
    total,
    columns.map((_, k) => [k, word, bits]),
  );
  const first = job.temporary(count, 'i32');
  generate(job, first, positions);
  return first;
}
