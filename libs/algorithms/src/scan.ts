// Running totals: the total of each tile, a scan of those, and then each tile again, starting from what precedes it.
import { AmpError, kernelFunction } from '@tessamp/lang';
import {
  type AccumulationOptions,
  type Arithmetic,
  arithmeticOf,
  closed,
  type Combine,
  holds,
  type Operation,
  operationOf,
} from './arithmetic.js';
import { type Job, runJob, type Vector } from './job.js';
import { checkSameSize, type Destination, destination, type Source, source } from './operands.js';
import { checkNumber, checkOptions } from './options.js';
import { runLength, runTotal, type Sequence, sequenceOf, tilesOver, tileTotals, WIDTH } from './tree.js';

/** Takes the running total before and after an element. Without an initial value, the first `before` means nothing. */
export type Sink = (position: number, before: number, after: number) => void;

export function storeBefore(to: Vector): Sink {
  return kernelFunction(() => [[to], (i: number, before: number) => to.set(i, before)]);
}

function storeAfter(to: Vector): Sink {
  return kernelFunction(() => [[to], (i: number, _before: number, after: number) => to.set(i, after)]);
}

/** Queues a scan. `sink` may overwrite the element that it is told of, and no other. */
export function scan(
  job: Job,
  sequence: Sequence,
  sink: Sink,
  op: Combine,
  arithmetic: Arithmetic,
  initial: number | undefined,
): void {
  const { type, cast } = arithmetic;
  const domain = tilesOver(sequence);
  const hasInitial = initial !== undefined;
  const start = initial ?? 0;
  // Element k covers the initial value and tiles 0 to k. A lone tile reads none.
  const carries = domain[0] > WIDTH ? tileTotals(job, sequence, op, arithmetic) : job.temporary(1, type);
  if (domain[0] > WIDTH) scan(job, sequenceOf(carries, arithmetic), storeAfter(carries), op, arithmetic, initial);

  job.launch(domain, () => [
    [sequence, sink, op, type, cast, hasInitial, start, carries, runTotal, WIDTH, runLength],
    (t) => {
      const totals = t.tileStatic(type, 2, WIDTH);
      const [item] = t.local;
      const first = t.global[0] * runLength();
      const present = Math.min(Math.ceil(sequence.length / runLength()) - t.tileOrigin[0], WIDTH);
      if (item < present) totals.set(0, item, runTotal(sequence, first, op));
      let row = 0;
      for (let reach = 1; reach < WIDTH; reach <<= 1) {
        t.barrier.waitWithTileStaticMemoryFence();
        if (item < present) {
          const own = totals.get(row, item);
          totals.set(1 - row, item, item >= reach ? op(totals.get(row, item - reach), own) : own);
        }
        row = 1 - row;
      }
      t.barrier.waitWithTileStaticMemoryFence();
      if (item >= present) return;

      let total = t.tile[0] > 0 ? carries.get(t.tile[0] - 1) : cast(start);
      const hasCarry = hasInitial || t.tile[0] > 0;
      if (item > 0) total = hasCarry ? op(total, totals.get(row, item - 1)) : totals.get(row, item - 1);
      const step = (i: number, after: number): void => {
        sink(i, total, after);
        total = after;
      };
      const { length, at } = sequence;
      const hasTotal = hasCarry || item > 0;
      if (first + runLength() > length) {
        for (let i = first; i < length; i++) step(i, hasTotal || i > first ? op(total, at(i)) : at(i));
        return;
      }
      for (let k = 0; k < runLength(); k += 4) {
        // Neighbours that are read before any is written can be read together.
        const i = first + k;
        const [a, b, c, d] = [at(i), at(i + 1), at(i + 2), at(i + 3)];
        step(i, k > 0 || hasTotal ? op(total, a) : a);
        step(i + 1, op(total, b));
        step(i + 2, op(total, c));
        step(i + 3, op(total, d));
      }
    },
  ]);
}

/** Sets each element of `dest` to the combination of those of `src` up to and including it. The two may be the same. */
export async function inclusiveScan(
  src: Source,
  dest: Destination,
  op: Operation,
  options: AccumulationOptions = {},
): Promise<void> {
  await scanInto(src, dest, op, undefined, options);
}

/** Sets each element of `dest` to the combination of `initial` and those of `src` before it. The two may be the same. */
export async function exclusiveScan(
  src: Source,
  dest: Destination,
  op: Operation,
  initial: number = 0,
  options: AccumulationOptions = {},
): Promise<void> {
  checkNumber('initial', initial);
  await scanInto(src, dest, op, initial, options);
}

async function scanInto(
  src: Source,
  dest: Destination,
  op: Operation,
  initial: number | undefined,
  options: AccumulationOptions,
): Promise<void> {
  const [from, to] = [source('src', src), destination('dest', dest)];
  checkSameSize(from, to);
  const operation = operationOf(op);
  checkOptions(options, 'type');
  // Sums have the same bits in either, but in `u32` a negative element would compare as a large one.
  const losesSign = to.type === 'u32' && from.type.startsWith('i');
  const arithmetic = arithmeticOf(losesSign ? [from] : [from, to], options.type);
  if (initial !== undefined && !holds(arithmetic, initial)) {
    throw new AmpError(
      `The scan computes in '${arithmetic.type}', which cannot hold the \`initial\` value ${initial}. ` +
        "Pass one that it can, or the option `{ type: 'f64' }`.",
    );
  }
  if (to.length === 0) return;
  await runJob([from, to], options, (job) => {
    const sequence = sequenceOf(job.input(from, true), arithmetic);
    const sink = (initial === undefined ? storeAfter : storeBefore)(job.output(to));
    scan(job, sequence, sink, closed(operation, arithmetic), arithmetic, initial);
  });
}
