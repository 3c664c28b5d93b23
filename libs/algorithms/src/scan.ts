// Running totals: the total of each tile, a scan of those, and then each tile again, starting from what precedes it.
import { AmpError, type ElementType, f64, kernelFunction } from '@tessamp/lang';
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
import { checkSameSize, type Destination, destination, numbers, type Source, source } from './operands.js';
import { checkNumber, checkOptions } from './options.js';
import { runLength, runTotal, temporaryTotals, tilesOver, totalTiles, width } from './tree.js';
import { tryOperation } from './trial.js';

/** Takes the running totals on both sides of a value. At position 0, `before` means nothing. */
export type Sink<V = number> = (position: number, after: V, before: V) => void;

/** The element types whose stores keep only low bits. */
const WRAPPING: readonly ElementType[] = ['i8', 'u8', 'i16', 'u16', 'i32', 'u32'];

export function storeAfter<V>(to: Writer<V>): Sink<V> {
  return kernelFunction(() => [[to], (i: number, after: V) => to.set(i, after)]);
}

/** Queues a scan. `sink` may overwrite the value that it is told of, and no other. */
export function scan<V>(job: Job, values: Reader<V>, length: number, combination: Combination<V>, sink: Sink<V>): void {
  const { op } = combination;
  const domain = tilesOver(length);
  const tiles = domain[0] / width();
  // Element k covers tiles 0 to k. A lone tile reads none.
  const carries = temporaryTotals(job, tiles, combination);
  if (tiles > 1) {
    totalTiles(job, values, length, op, carries);
    scan(job, carries, tiles, combination, storeAfter(carries));
  }
  job.launch(domain, () => [
    [values, length, sink, op, carries, runTotal, runLength],
    (t) => {
      const [[item], [tile]] = [t.local, t.tile];
      const own = runTotal(values, length, t.global[0], op);
      // The work-items past the end have read the last value, which another is about to overwrite.
      t.barrier.waitWithGlobalMemoryFence();
      let total = t.broadcast(t.inclusiveScan(own, op), Math.max(item - 1, 0));
      if (tile > 0) total = item > 0 ? op(carries.get(tile - 1), total) : carries.get(tile - 1);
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

/** What the analysis must know of a destination: `f64` asks for binary64, and an integer may need only low bits. */
export function storing(type: ElementType): { finish: (total: number) => number; wraps: boolean } {
  return { finish: type === 'f64' ? f64 : unchanged, wraps: WRAPPING.includes(type) };
}

export function inclusiveScan(
  src: Source,
  dest: Destination,
  op: Operation,
  options: AccumulationOptions = {},
): Call<void> {
  return scanInto(src, dest, op, undefined, options);
}

export function exclusiveScan(
  src: Source,
  dest: Destination,
  op: Operation,
  initial: number = 0,
  options: AccumulationOptions = {},
): Call<void> {
  checkNumber('initial', initial);
  return scanInto(src, dest, op, initial, options);
}

function scanInto(
  src: Source,
  dest: Destination,
  given: Operation,
  initial: number | undefined,
  options: AccumulationOptions,
): Call<void> {
  const [from, to] = [numbers(source('src', src)), numbers(destination('dest', dest))];
  checkSameSize(from, to);
  const operation = operationOf(given);
  checkOptions(options, 'type');
  const cast = castOf(options.type);
  const start = cast?.(initial ?? 0) ?? initial ?? 0;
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
      const { finish: stored, wraps } = storing(to.type);
      const finish =
        initial === undefined
          ? stored
          : kernelFunction(() => [[stored, op, start], (total: number) => stored(op(start, total))]);
      const analysis = analyse({ values, length: to.length, op, example: 0, finish, wraps, reals: job.reals });
      tryOperation(job, { analysis, operand: from, elements, initial });
      const output = job.output(to);
      const storeBefore = kernelFunction(() => [
        [output, op, start],
        (i: number, _after: number, before: number) => output.set(i, i > 0 ? op(start, before) : start),
      ]);
      scan(job, values, to.length, analysis, initial === undefined ? storeAfter(output) : storeBefore);
    },
  };
}
