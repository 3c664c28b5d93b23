// The trees of reductions. Their shape depends on the length and the operation alone, so a result is the same on any
// number of threads. No tree needs an identity: every work-item that counts has at least one value.
import { extent, type TiledExtent } from '@tessamp/extent';
import { kernelFunction } from '@tessamp/lang';
import type { Combination } from './combination.js';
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

/** The values that a tile takes, where it does not. */
function blockLength(): number {
  return 16384;
}

export function tilesOver(length: number): TiledExtent<1> {
  return extent(Math.ceil(length / (runLength() * width())) * width()).tile(width());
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
  const isStrided = combination.commutes && length >= width();
  // The last block takes the few values that would not give each work-item of another tile one.
  const tiles = isStrided ? Math.ceil((length - width() + 1) / blockLength()) : tilesOver(length)[0] / width();
  const totals = tiles > 1 ? temporaryTotals(job, tiles, combination) : undefined;
  if (isStrided) totalBlocks(job, values, length, tiles, combination.op, totals ?? result);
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
      const total = t.inclusiveScan(runTotal(values, length, t.global[0], op), op);
      if (t.local[0] === Math.min(lastRun - t.tileOrigin[0], width() - 1)) totals.set(t.tile[0], total);
    },
  ]);
}

/** Neighbouring work-items read neighbouring values, which suits both vectors and a GPU's memory. */
function totalBlocks<V>(
  job: Job,
  values: Reader<V>,
  length: number,
  tiles: number,
  op: Combine<V>,
  totals: Writer<V>,
): void {
  job.launch(extent(tiles * width()).tile(width()), () => [
    [values, length, op, totals, width, blockLength],
    (t) => {
      const [start, [item]] = [t.tile[0] * blockLength(), t.local];
      const left = length - start;
      const count = left < blockLength() + width() ? left : blockLength();
      const at = (k: number): V => values.get(start + k + item);
      let total = at(0);
      let k = width();
      for (; k + 4 * width() <= count; k += 4 * width()) {
        total = op(total, op(op(at(k), at(k + width())), op(at(k + 2 * width()), at(k + 3 * width()))));
      }
      for (; k + width() <= count; k += width()) total = op(total, at(k));
      if (item < count - k) total = op(total, at(k));
      total = t.reduce(total, op);
      if (item === 0) totals.set(t.tile[0], total);
    },
  ]);
}
