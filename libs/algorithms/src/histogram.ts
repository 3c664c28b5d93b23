// Counts in tile memory first, where the bins fit there, so that few atomic operations reach global memory.
import type { Writable } from '@tessamp/array';
import { atomicFetchAdd } from '@tessamp/atomics';
import { extent } from '@tessamp/extent';
import { i32, kernelFunction } from '@tessamp/lang';
import { type ElementFunction, elementFunctionOf } from './arithmetic.js';
import { type Job, runJob } from './job.js';
import { generate } from './map.js';
import { type Destination, destination, type Source, source } from './operands.js';
import { type AlgorithmOptions, checkOptions } from './options.js';
import type { Sequence } from './tree.js';

type Counts = Writable<'i32', 1>;

const WIDTH = 256;
/** The elements that a work-item counts. */
const STEPS = 64;
/** More would take longer to clear and merge than a tile's elements take to count. */
const MAX_TILE_BINS = 2048;

/** Sets `bins[k]` to the number of elements of `src` from `k` up to `k + 1`. Other elements, and NaN, are not counted. */
export function histogram(src: Source, bins: Destination, options?: AlgorithmOptions): Promise<void>;
/** Sets `bins[k]` to the number of elements of `src` whose `binOf`, rounded down, is `k`. Others are not counted. */
export function histogram(
  src: Source,
  bins: Destination,
  binOf: ElementFunction<number>,
  options?: AlgorithmOptions,
): Promise<void>;
export async function histogram(
  src: Source,
  bins: Destination,
  third: ElementFunction<number> | AlgorithmOptions = (value) => value,
  options: AlgorithmOptions = {},
): Promise<void> {
  if (typeof third === 'object') return histogram(src, bins, (value) => value, third);
  const [from, to] = [source('src', src), destination('bins', bins)];
  const binOf = elementFunctionOf('binOf', third, '(x) => x / 10');
  checkOptions(options);
  if (to.length === 0) return;
  await runJob([from, to], options, (job) => {
    const counts = job.temporary(to.length, 'i32');
    generate(job, counts, () => 0);
    if (from.length > 0) {
      const values = job.input(from);
      const at = kernelFunction(() => [[values, binOf], (i: number) => Math.floor(binOf(values.get(i), i))]);
      (to.length <= MAX_TILE_BINS ? countInTiles : countDirectly)(job, { length: from.length, at }, counts);
    }
    const countAt = kernelFunction(() => [[counts], (k: number) => counts.get(k)]);
    generate(job, job.output(to), countAt);
  });
}

const tally = /*#__PURE__*/ kernelFunction(() => [
  [atomicFetchAdd, i32],
  (counts: Counts, length: number, bin: number): void => {
    if (bin >= 0 && bin < length) atomicFetchAdd(counts.ref(i32(bin)), 1);
  },
]);

function countDirectly(job: Job, bins: Sequence, counts: Counts): void {
  job.launch(extent(bins.length).tile(WIDTH).pad(), () => [
    [bins, counts, tally],
    ({ global: [i] }) => {
      if (i < bins.length) tally(counts, counts.extent[0], bins.at(i));
    },
  ]);
}

function countInTiles(job: Job, bins: Sequence, counts: Counts): void {
  // Rounding up keeps the number of kernels small, since each size of tile memory is compiled anew.
  const slots = Math.ceil(counts.extent[0] / WIDTH) * WIDTH;
  job.launch(extent(Math.ceil(bins.length / (WIDTH * STEPS)) * WIDTH).tile(WIDTH), () => [
    [bins, counts, slots, tally, atomicFetchAdd, WIDTH, STEPS],
    (t) => {
      const own = t.tileStatic('i32', slots);
      const [item] = t.local;
      for (let base = 0; base < slots; base += WIDTH) own.set(base + item, 0);
      t.barrier.waitWithTileStaticMemoryFence();
      const first = t.tileOrigin[0] * STEPS;
      const end = Math.min(first + WIDTH * STEPS, bins.length);
      for (let base = first; base < end; base += WIDTH) {
        if (base + item < end) tally(own, counts.extent[0], bins.at(base + item));
      }
      t.barrier.waitWithTileStaticMemoryFence();
      for (let base = 0; base < slots; base += WIDTH) {
        const count = own.get(base + item);
        if (count > 0) atomicFetchAdd(counts.ref(base + item), count);
      }
    },
  ]);
}
