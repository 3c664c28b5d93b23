// The trees of reductions. Their shape depends on the length and the operation alone, so a result is the same on any
// number of threads. No tree needs an identity: every work-item that counts has at least one value.
import type { TiledExtent } from '@tessamp/extent';
import { kernelFunction } from '@tessamp/lang';
import type { TiledIndex } from '@tessamp/tiling';
import type { Combination } from './combination.js';
import { tilesOf } from './extents.js';
import type { Combine, Reader, Writer } from './functions.js';
import type { Job } from './job.js';
import { joinColumns, temporaryColumns, type Totals } from './totals.js';

/** The work-items of a tile. Unlike a captured number, a function's result is known when a kernel is compiled. */
export function width(): number {
  return 64;
}

/** The adjacent values that a work-item takes, where their order matters. */
export function runLength(): number {
  return 32;
}

/** Where the order does not matter, the work-items of a tile and the values that it takes. */
export interface Blocks {
  width(): number;
  readonly length: number;
}

/** The work-items of a CPU's tile are the lanes of a few vectors, which then read memory in order. */
const CPU_BLOCKS: Blocks = { width: () => 16, length: 4096 };
const GPU_BLOCKS: Blocks = { width: () => 128, length: 8192 };
/** One tile takes up to this many, since a second launch would cost more than it saves. */
export const LONE_BLOCK = 16384;

/** The checking interpreter takes the CPU's shape, so that both give the same bits. */
export function blocksOn(job: Job): Blocks {
  return job.runsTilesSerially || job.acceleratorView.accelerator.isDebug ? CPU_BLOCKS : GPU_BLOCKS;
}

export function tilesOver(length: number): TiledExtent<1> {
  return tilesOf(Math.ceil(length / (runLength() * width())), width());
}

export function temporaryTotals<V>(job: Job, length: number, { types, example }: Combination<V>): Totals<V> {
  return joinColumns(temporaryColumns(job, length, types), example);
}

/** Queues the combination of all the values, which `result` gets at position 0. */
export function reduceInto<V>(
  job: Job,
  values: Reader<V>,
  length: number,
  combination: Combination<V>,
  result: Writer<V>,
): void {
  const blocks = blocksOn(job);
  const isStrided = combination.commutes && length >= blocks.width();
  const block = length <= LONE_BLOCK ? LONE_BLOCK : blocks.length;
  const tiles = isStrided ? Math.ceil((length - blocks.width() + 1) / block) : tilesOver(length)[0] / width();
  const totals = tiles > 1 ? temporaryTotals(job, tiles, combination) : undefined;
  if (isStrided) totalBlocks(job, values, length, block, tiles, combination.op, totals ?? result);
  else totalTiles(job, values, length, combination.op, totals ?? result);
  if (totals) reduceInto(job, totals, tiles, combination, result);
}

/** Combines a work-item's run. One that is past the end repeats the last value, which no earlier total sees. */
export const runTotal: <V>(values: Reader<V>, length: number, item: number, op: Combine<V>) => V =
  /*#__PURE__*/ kernelFunction(() => [
    [runLength],
    <V>(values: Reader<V>, length: number, item: number, op: Combine<V>): V => {
      const first = item * runLength();
      const at = (k: number): V => values.get(first + k);
      if (first + runLength() > length) {
        let total = values.get(Math.min(first, length - 1));
        for (let k = 1; k < runLength() && first + k < length; k++) total = op(total, at(k));
        return total;
      }
      // Written out, these steps do not wait for one another. More of them would only take longer to compile.
      const four = (k: number): V => op(op(at(k), at(k + 1)), op(at(k + 2), at(k + 3)));
      let total = at(0);
      for (let k = 0; k < runLength(); k += 8) {
        const eight = op(four(k), four(k + 4));
        total = k > 0 ? op(total, eight) : eight;
      }
      return total;
    },
  ]) as never;

/** Queues the combination of each tile's values, in order. */
export function totalTiles<V>(job: Job, values: Reader<V>, length: number, op: Combine<V>, totals: Writer<V>): void {
  const lastRun = Math.ceil(length / runLength()) - 1;
  job.launch(tilesOver(length), () => [
    [values, length, op, totals, lastRun, runTotal, width],
    (t) => {
      const total = t.inclusiveScan(runTotal(values, length, t.global[0], op), op, 'tried');
      if (t.local[0] === Math.min(lastRun - t.tileOrigin[0], width() - 1)) totals.set(t.tile[0], total);
    },
  ]);
}

/**
 * A work-item's share of `count` values, of which `at(k)` is the one that is `k` after its first. `stride` is a power
 * of two. Neighbouring work-items read neighbouring values, which suits both vectors and a GPU's memory.
 */
export function stridedTotal<V>(at: (k: number) => V, item: number, count: number, stride: number, op: Combine<V>): V {
  const four = (k: number): V => op(op(at(k), at(k + stride)), op(at(k + 2 * stride), at(k + 3 * stride)));
  const steps = count >> (33 - Math.clz32(stride));
  const whole = steps * 4 * stride;
  let total = at(0);
  for (let step = 0; step < steps; step++) {
    const next = four(step * 4 * stride);
    total = step > 0 ? op(total, next) : next;
  }
  for (let k = Math.max(whole, stride); k < count; k += stride) if (item < count - k) total = op(total, at(k));
  return total;
}

/**
 * As `stridedTotal`, one value at a time. It rounds more often, but where each value takes two loads or a register holds
 * few of them, four at a time would not fit a CPU's registers.
 */
export function chainedTotal<V>(at: (k: number) => V, item: number, count: number, stride: number, op: Combine<V>): V {
  const whole = count - (count % stride);
  let total = at(0);
  for (let k = stride; k <= count - stride; k += stride) total = op(total, at(k));
  return item < count - whole ? op(total, at(whole)) : total;
}

/** The last tile also takes the few values that would not give each work-item of another tile one. */
export function totalBlocks<V>(
  job: Job,
  values: Reader<V>,
  length: number,
  block: number,
  tiles: number,
  op: Combine<V>,
  totals: Writer<V>,
): void {
  const work: BlockWork<V> = {
    values,
    block,
    lastTile: tiles - 1,
    lastCount: length - (tiles - 1) * block,
    op,
    totals,
  };
  // A launch looks its kernel up by the text, so a short one makes a short call faster.
  job.launch(tilesOf(tiles, blocksOn(job).width()), () => [[totalBlock, work], (t) => totalBlock(t, work)]);
}

interface BlockWork<V> {
  readonly values: Reader<V>;
  readonly block: number;
  readonly lastTile: number;
  readonly lastCount: number;
  readonly op: Combine<V>;
  readonly totals: Writer<V>;
}

const totalBlock: <V>(t: TiledIndex<1>, work: BlockWork<V>) => void = /*#__PURE__*/ kernelFunction(() => [
  [stridedTotal],
  (t: TiledIndex<1>, { values, block, lastTile, lastCount, op, totals }: BlockWork<unknown>): void => {
    const [[tile], [item]] = [t.tile, t.local];
    const first = (tile * block + item) | 0;
    const count = tile < lastTile ? block : lastCount;
    const total = t.reduce(
      stridedTotal((k) => values.get((first + k) | 0), item, count, t.tileExtent[0], op),
      op,
      'tried',
    );
    if (item === 0) totals.set(tile, total);
  },
]) as never;
