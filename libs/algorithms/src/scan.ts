// Running totals: the total of each tile, a scan of those, and then each tile again, starting from what precedes it.
import { AmpError, type DataType, f64, kernelFunction } from '@tessamp/lang';
import type { TiledIndex } from '@tessamp/tiling';
import { combineBigints } from './bigints.js';
import { type Call, NOTHING_TO_DO } from './call.js';
import {
  type AccumulationOptions,
  analyse,
  castOf,
  closed,
  type Combination,
  converted,
  unchanged,
} from './combination.js';
import { type Operation, operationOf, type Reader, type Writer } from './functions.js';
import type { Job } from './job.js';
import { canLookBack, type Carry, lookBack } from './look-back.js';
import {
  checkSameSize,
  type Destination,
  destination,
  type ElementOf,
  numbers,
  type Operand,
  type Source,
  source,
  zeroOf,
} from './operands.js';
import { checkOptions } from './options.js';
import { checkElement, startingFrom } from './totals.js';
import { runLength, runTotal, temporaryTotals, tilesOver, totalTiles, width } from './tree.js';
import { tryOperation } from './trial.js';

/** Takes the running totals on both sides of a value. At position 0, `before` means nothing. */
export type Sink<V = number> = (position: number, after: V, before: V) => void;

/** The element types whose stores keep only low bits. */
const WRAPPING: readonly DataType[] = ['i8', 'u8', 'i16', 'u16', 'i32', 'u32'];

export function storeAfter<V>(to: Writer<V>): Sink<V> {
  return kernelFunction(() => [[to], (i: number, after: V) => to.set(i, after)]);
}

/** Queues a scan. With `isInPlace`, `sink` may overwrite the value that it is told of, and no other. */
export function scan<V>(
  job: Job,
  values: Reader<V>,
  length: number,
  combination: Combination<V>,
  sink: Sink<V>,
  isInPlace: boolean = false,
): void {
  const { op } = combination;
  const domain = tilesOver(length);
  const tiles = domain[0] / width();
  const carryOf =
    tiles > 1 && !isInPlace && canLookBack(job, combination as Combination<unknown>)
      ? (lookBack(
          job,
          values as Reader,
          length,
          tiles,
          combination as Combination<unknown> as Combination<number>,
        ) as unknown as Carry<V>)
      : scanOfTiles(job, values, length, tiles, combination);
  job.launch(domain, () => [
    [values, length, sink, op, carryOf, runTotal, runLength],
    (t) => {
      const [[item], [tile]] = [t.local, t.tile];
      const own = runTotal(values, length, t.global[0], op);
      // The work-items past the end have read the last value, which another is about to overwrite.
      t.barrier.waitWithGlobalMemoryFence();
      const withinTile = t.inclusiveScan(own, op, 'tried');
      let total = t.broadcast(withinTile, Math.max(item - 1, 0));
      const carry = carryOf(t, withinTile);
      if (tile > 0) total = item > 0 ? op(carry, total) : carry;
      const step = (i: number, after: V): void => {
        sink(i, after, total);
        total = after;
      };
      const first = t.global[0] * runLength();
      if (first + runLength() > length) {
        for (let i = first; i < length; i++) step(i, i > 0 ? op(total, values.get(i)) : values.get(i));
        return;
      }
      for (let k = 0; k < runLength(); k += 4) {
        // Neighbours that are read before any is written can be read together.
        const i = first + k;
        const [a, b, c, d] = [values.get(i), values.get(i + 1), values.get(i + 2), values.get(i + 3)];
        step(i, i > 0 ? op(total, a) : a);
        step(i + 1, op(total, b));
        step(i + 2, op(total, c));
        step(i + 3, op(total, d));
      }
    },
  ]);
}

/** Queues the total of each tile, and a scan of those. */
function scanOfTiles<V>(
  job: Job,
  values: Reader<V>,
  length: number,
  tiles: number,
  combination: Combination<V>,
): Carry<V> {
  // Element k covers tiles 0 to k. A lone tile reads none.
  const carries = temporaryTotals(job, tiles, combination);
  if (tiles > 1) {
    totalTiles(job, values, length, combination.op, carries);
    scan(job, carries, tiles, combination, storeAfter(carries), true);
  }
  return kernelFunction(() => [
    [carries],
    ({ tile: [tile] }: TiledIndex<1>, withinTile: V) => (tile > 0 ? carries.get(tile - 1) : withinTile),
  ]);
}

/** What the analysis must know of a destination: `f64` asks for binary64, and an integer may need only low bits. */
export function storing(type: DataType): { finish: (total: number) => number; wraps: boolean } {
  return { finish: type === 'f64' ? f64 : unchanged, wraps: WRAPPING.includes(type) };
}

export function inclusiveScan<S extends Source>(
  src: S,
  dest: Destination,
  op: Operation<ElementOf<S>>,
  options: AccumulationOptions = {},
): Call<void> {
  return scanInto(source('src', src), dest, op as Operation<unknown> as Operation, undefined, options);
}

export function exclusiveScan<S extends Source>(
  src: S,
  dest: Destination,
  op: Operation<ElementOf<S>>,
  initial?: ElementOf<S>,
  options: AccumulationOptions = {},
): Call<void> {
  const from = source('src', src);
  const start = initial === undefined ? zeroOf(from) : initial;
  checkElement('initial', start, from);
  return scanInto(from, dest, op as Operation<unknown> as Operation, start as number, options);
}

/** Bigints, vectors and structs take the same steps as numbers, but for the option `type`. */
function scanInto(
  from: Operand,
  dest: Destination,
  given: Operation,
  initial: number | undefined,
  options: AccumulationOptions,
): Call<void> {
  const to = destination('dest', dest);
  checkSameSize(from, to);
  const operation = operationOf(given);
  checkOptions(options, 'type');
  const cast = castOf(options.type);
  if (cast) numbers(from);
  const example = zeroOf(from) as number;
  const start = cast?.(initial ?? 0) ?? initial ?? example;
  if ((options.type === 'i32' || options.type === 'u32') && start !== (initial ?? 0)) {
    throw new AmpError(
      `The type '${options.type}' cannot hold the \`initial\` value ${initial}. Leave the option \`type\` out.`,
    );
  }
  if (to.length === 0) return NOTHING_TO_DO;
  return {
    operands: [from, to],
    options,
    queue(job) {
      const elements = job.input(from, true);
      const [values, op] = [converted(elements, cast), closed(operation, cast)];
      const afterStart =
        from.holds === 'records'
          ? startingFrom(start, op)
          : kernelFunction(() => [[op, start], (total: number) => op(start, total)]);
      const { finish: stored, wraps } = storing(to.dataType);
      const finish =
        initial === undefined
          ? stored
          : kernelFunction(() => [[stored, afterStart], (total: number) => stored(afterStart(total))]);
      const analysis =
        from.holds === 'bigints'
          ? combineBigints(job, from, elements, op, initial)
          : analyse({ values, length: to.length, op, example, finish, wraps, reals: job.reals });
      if (from.holds !== 'bigints') tryOperation(job, { analysis, operand: from, elements, initial });
      const output = job.output(to);
      const storeBefore = kernelFunction(() => [
        [output, afterStart, start],
        (i: number, _after: number, before: number) =>
          i > 0 ? output.set(i, afterStart(before)) : output.set(i, start),
      ]);
      const storeNumberBefore = kernelFunction(() => [
        [output, afterStart, start],
        (i: number, _after: number, before: number) => output.set(i, i > 0 ? afterStart(before) : start),
      ]);
      // One store in the place of two keeps a run of numbers on vectors.
      const exclusive = from.holds === 'records' ? storeBefore : storeNumberBefore;
      scan(
        job,
        values,
        to.length,
        analysis,
        initial === undefined ? storeAfter(output) : exclusive,
        from.data === to.data,
      );
    },
  };
}
