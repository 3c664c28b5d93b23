// Counts in tile memory first, where the bins fit there, so that few atomic operations reach global memory. Weights are
// added without atomics, in rows of bins that each belong to one work-item, so their totals are exact and repeatable.
import type { Writable } from '@tessamp/array';
import { atomicFetchAdd } from '@tessamp/atomics';
import { extent } from '@tessamp/extent';
import { type ElementType, i32, kernelFunction } from '@tessamp/lang';
import { type Call, NOTHING_TO_DO } from './call.js';
import { unchanged } from './combination.js';
import { type ElementFunction, elementFunctionOf, mapped, type Reader } from './functions.js';
import type { Job } from './job.js';
import { generate } from './map.js';
import { checkSameSize, type Destination, destination, numbers, type Source, source } from './operands.js';
import { type AlgorithmOptions, checkOptions } from './options.js';

/** The options of `histogram`. */
export interface HistogramOptions extends AlgorithmOptions {
  /** One for each element, which it adds to its bin in the place of 1. */
  readonly weights?: Source | undefined;
}

type Counts = Writable<'i32', 1>;

const WIDTH = 256;
/** The elements that a work-item counts. */
const STEPS = 64;
/** More would take longer to clear and merge than a tile's elements take to count. */
const MAX_TILE_BINS = 2048;
/** The elements that a row of weights takes, for each of its bins, and the least that it takes. */
const CPU_ROWS = { perBin: 64, least: 2 ** 16 };
const GPU_ROWS = { perBin: 2, least: 32 };

export function histogram(
  src: Source,
  bins: Destination,
  ...rest: [options?: HistogramOptions] | [binOf: ElementFunction<number>, options?: HistogramOptions]
): Call<void> {
  const [given = unchanged<number>, options = {}] = (typeof rest[0] === 'object' ? [undefined, rest[0]] : rest) as [
    ElementFunction<number>?,
    HistogramOptions?,
  ];
  const [from, to] = [source('src', src), numbers(destination('bins', bins))];
  const binOf = elementFunctionOf('binOf', given, '(x) => x / 10');
  checkOptions(options, 'weights');
  const weights = options.weights === undefined ? undefined : numbers(source('weights', options.weights));
  if (weights) checkSameSize(from, weights);
  if (to.length === 0) return NOTHING_TO_DO;
  return {
    operands: weights ? [from, to, weights] : [from, to],
    options,
    queue(job) {
      if (from.length === 0) return generate(job, job.output(to), ZEROS);
      const count = to.length;
      // A bin is unsigned, so that one comparison rules out both ends. Integer elements are their own bins as they are.
      const placeOf =
        given === unchanged && from.holds === 'numbers' && !from.type.startsWith('f')
          ? (value: number): number => value >>> 0
          : kernelFunction(() => [
              [binOf, count],
              (value: number, i: number) => {
                const bin = Math.floor(binOf(value, i));
                return (bin >= 0 && bin < count ? bin : -1) >>> 0;
              },
            ]);
      const places = mapped(job.input(from), placeOf);
      // A GPU keeps a row short, so binary32 loses little there.
      const isSingle = weights?.type === 'f32' && to.type === 'f32' && !job.runsTilesSerially && job.reals !== 'f64';
      const totals = weights
        ? weigh(job, places, from.length, to.length, job.input(weights), isSingle ? 'f32' : 'f64')
        : tallyAll(job, places, from.length, count);
      generate(job, job.output(to), totals);
    },
  };
}

const ZEROS: Reader = { get: (_position) => 0 };

const tally = /*#__PURE__*/ kernelFunction(() => [
  [atomicFetchAdd, i32],
  (counts: Counts, length: number, bin: number): void => {
    if (bin < length) atomicFetchAdd(counts.ref(i32(bin)), 1);
  },
]);

function tallyAll(job: Job, places: Reader, length: number, bins: number): Reader {
  const counts = job.temporary(bins, 'i32');
  generate(job, counts, ZEROS);
  if (bins > MAX_TILE_BINS) {
    job.launch(extent(length), () => [[places, counts, bins, tally], ([i]) => tally(counts, bins, places.get(i))]);
    return counts;
  }
  // Rounding up keeps the number of kernels small, since each size of tile memory is compiled anew.
  const slots = Math.ceil(bins / WIDTH) * WIDTH;
  job.launch(extent(Math.ceil(length / (WIDTH * STEPS)) * WIDTH).tile(WIDTH), () => [
    [places, length, counts, bins, slots, tally, atomicFetchAdd, WIDTH, STEPS],
    (t) => {
      const own = t.tileStatic('i32', slots);
      const [item] = t.local;
      for (let base = 0; base < slots; base += WIDTH) own.set(base + item, 0);
      t.barrier.waitWithTileStaticMemoryFence();
      const first = t.tileOrigin[0] * STEPS;
      const end = Math.min(first + WIDTH * STEPS, length);
      for (let base = first; base < end; base += WIDTH) {
        if (base + item < end) tally(own, bins, places.get(base + item));
      }
      t.barrier.waitWithTileStaticMemoryFence();
      for (let base = 0; base < slots; base += WIDTH) {
        const count = own.get(base + item);
        if (count > 0) atomicFetchAdd(counts.ref(base + item), count);
      }
    },
  ]);
  return counts;
}

function weigh(job: Job, places: Reader, length: number, bins: number, weights: Reader, type: ElementType): Reader {
  const { perBin, least } = job.runsTilesSerially ? CPU_ROWS : GPU_ROWS;
  const run = Math.min(Math.max(perBin * bins, least), length);
  const rows = Math.ceil(length / run);
  const cells = job.temporary(rows * bins, type);
  generate(job, cells, ZEROS);
  const table = job.derived(cells.viewAs(extent(rows, bins)));
  job.launch(
    extent(rows)
      .tile(job.runsTilesSerially ? 1 : 64)
      .pad(),
    () => [
      [places, weights, table, length, bins, run, rows, i32],
      ({ global: [row] }) => {
        if (row >= rows) return;
        const [own, first] = [table.project(row), i32(row * run)];
        const entry = (k: number): readonly [number, number] => [places.get(first + k), weights.get(first + k)];
        const addTo = ([bin, weight]: readonly [number, number]): void => {
          if (bin < bins) own.set(bin, own.get(bin) + weight);
        };
        const count = Math.min(run, length - first);
        const whole = count & -4;
        for (let k = 0; k < whole; k += 4)
          for (const one of [entry(k), entry(k + 1), entry(k + 2), entry(k + 3)]) addTo(one);
        for (let k = whole; k < count; k++) addTo(entry(k));
      },
    ],
  );
  const get = kernelFunction(() => [
    [table, rows],
    (bin: number) => {
      let total = table.get(0, bin);
      for (let row = 1; row < rows; row++) total += table.get(row, bin);
      return total;
    },
  ]);
  return { get };
}
