// Selection without a full sort. The best k elements lie in the k blocks whose own best are best, so one pass finds each
// block's best, and only k blocks are sorted. No size depends on the data, so all the work is queued at once.
import { array } from '@tessamp/array';
import { extent } from '@tessamp/extent';
import { AmpError, kernelFunction, type TypedArray } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import type { Call } from './call.js';
import { tilesOf } from './extents.js';
import type { Combine, Reader } from './functions.js';
import type { Job, Vector } from './job.js';
import { cellsOf, columnOf, type KeyWord, keyWordsOf, moveOf } from './keys.js';
import { generate } from './map.js';
import { ordered, type Source, source } from './operands.js';
import { type AlgorithmOptions, checkFlag, checkOptions } from './options.js';
import { radixSort } from './radix-sort.js';
import { POSITIONS, sortColumns } from './sort.js';
import { joinColumns, temporaryColumns } from './totals.js';
import { blocksOn, stridedTotal, totalBlocks } from './tree.js';

/** The options of `topK`. */
export interface TopKOptions extends AlgorithmOptions {
  /** Gives the smallest elements, smallest first. The default is false. */
  readonly smallest?: boolean | undefined;
}

/** The chosen elements, best first. */
export interface TopK {
  /** A new typed array of the source's element type, as `toArray()` gives: a `Float64Array` for a plain array. */
  readonly values: TypedArray;
  /** Their row-major positions in the source. */
  readonly indices: Int32Array;
}

/** Signed words, from the least significant on. A better element has a lower rank. */
type Rank = readonly number[];

const WORST = 2 ** 31 - 1;
/** Up to this many are picked one by one, in a single launch. A sort would take dozens. */
const MAX_ROUNDS = 24;

export function topK(src: Source, k: number, options: TopKOptions = {}): Call<TopK> {
  const from = ordered(source('src', src));
  if (!Number.isInteger(k) || k < 0)
    throw new AmpError(`Expected a whole number from 0 up as \`k\`, got ${describeValue(k)}.`);
  checkOptions(options, 'smallest');
  const flip = checkFlag('smallest', options.smallest) ? 1 << 31 : WORST;
  const count = Math.min(k, from.length);
  if (count === 0)
    return { result: { values: array(extent(0), from.dataType).toArray() as TypedArray, indices: new Int32Array(0) } };
  return {
    operands: [from],
    options,
    queue(job) {
      const elements = job.input(from) as Vector;
      const cells = cellsOf(job, elements);
      const words = keyWordsOf(elements).map(([word]) => word);
      const indices = best(job, ranksOf(cells, words, flip), words.length, from.length, count);
      const values = job.temporary(count, from.dataType);
      const [to, move] = [cellsOf(job, values), moveOf(values)];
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
  // This balances the two choices, among all blocks and among the elements of the chosen ones.
  const block = 2 ** Math.max(Math.round(Math.log2(length / count) / 2), 8);
  const blocks = Math.ceil(length / block);
  if (2 * count > blocks) return choose(job, ranks, words, POSITIONS, length, length, count);
  const minima = joinColumns<Rank>(temporaryColumns(job, blocks, Array(words).fill('i32')), Array(words).fill(0));
  // The last element stands in for those that the last block lacks.
  const clamped = { get: kernelFunction(() => [[ranks, length], (i: number) => ranks.get(Math.min(i, length - 1))]) };
  totalBlocks(job, clamped, blocks * block, block, blocks, LOWER[words - 1]!, minima);
  const chosen = choose(job, minima, words, POSITIONS, blocks, blocks, count);
  if (count > MAX_ROUNDS) sortColumns(job, [chosen]);
  const shift = Math.log2(block);
  const get = kernelFunction(() => [
    [chosen, shift, block],
    (i: number) => (chosen.get(i >> shift) << shift) | (i & (block - 1)),
  ]);
  return choose(job, ranks, words, { get }, count * block, length, count);
}

/** The best `count` of `total` candidates. Those from `length` on do not exist, and come last. */
function choose(
  job: Job,
  ranks: Reader<Rank>,
  words: number,
  candidates: Reader,
  total: number,
  length: number,
  count: number,
): Vector {
  const padded = Math.max(total, blocksOn(job).width());
  const [positions, ...columns] = temporaryColumns(job, padded, Array(words + 1).fill('i32')) as [Vector, ...Vector[]];
  const worst: Rank = Array(words).fill(WORST);
  const keys = joinColumns(columns, worst);
  job.launch(positions.extent, () => [
    [ranks, candidates, positions, keys, worst, total, length, WORST],
    ([i]) => {
      const position = i < total ? candidates.get(i) : WORST;
      positions.set(i, position);
      if (position < length) keys.set(i, ranks.get(position));
      else keys.set(i, worst);
    },
  ]);
  const first = job.temporary(count, 'i32');
  if (count <= MAX_ROUNDS) {
    pickInRounds(job, columns, positions, first);
    return first;
  }
  // The sort is stable, and the candidates' positions ascend.
  const [word, bits] = keyWordsOf(positions)[0]!;
  const all = [...columns, positions].map((column) => columnOf(job, column));
  radixSort(
    job,
    all,
    padded,
    columns.map((_, k) => [k, word, bits]),
  );
  generate(job, first, positions);
  return first;
}

/** In each round, one tile finds the lowest rank word by word, then its first position, and strikes that entry out. */
function pickInRounds(job: Job, columns: readonly Vector[], positions: Vector, picks: Vector): void {
  const { width } = blocksOn(job);
  const [total, count, low, high] = [positions.extent[0], picks.extent[0], columns[0]!, columns.at(-1)!];
  const hasTwoWords = columns.length > 1;
  job.launch(tilesOf(1, width()), () => [
    [low, high, hasTwoWords, positions, picks, total, count, width, stridedTotal, WORST],
    (t) => {
      const [item] = t.local;
      const least = (at: (i: number) => number): number =>
        t.reduce(
          stridedTotal((k) => at(k + item), item, total, width(), Math.min),
          Math.min,
        );
      for (let round = 0; round < count; round++) {
        const top = least((i) => high.get(i));
        const keep = (value: number, word: number, wanted: number): number => (word === wanted ? value : WORST);
        const bottom = hasTwoWords ? least((i) => keep(low.get(i), high.get(i), top)) : top;
        const pick = least((i) => keep(keep(positions.get(i), low.get(i), bottom), high.get(i), top));
        if (item === 0) picks.set(round, pick);
        // A work-item reads only its own entries, so no barrier is needed.
        for (let k = 0; k < total; k += width()) {
          if (k + item >= total || positions.get(k + item) !== pick) continue;
          low.set(k + item, WORST);
          high.set(k + item, WORST);
          positions.set(k + item, WORST);
        }
      }
    },
  ]);
}
