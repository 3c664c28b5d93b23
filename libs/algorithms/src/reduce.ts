import { kernelFunction } from '@tessamp/lang';
import { type AccumulationOptions, arithmeticOf, closed, holds, type Operation, operationOf } from './arithmetic.js';
import { runJob } from './job.js';
import { generate } from './map.js';
import { type Source, source } from './operands.js';
import { checkNumber, checkOptions } from './options.js';
import { sequenceOf, tileTotals } from './tree.js';

/**
 * Combines `initial` and the elements of `src`, in that order, as a tree. `op` must be associative. It need
 * not commute, and `initial` is used once, so it need not be an identity. Empty data gives `initial`.
 */
export async function reduce(
  src: Source,
  op: Operation,
  initial: number,
  options: AccumulationOptions = {},
): Promise<number> {
  const from = source('src', src);
  const operation = operationOf(op);
  checkNumber('initial', initial);
  checkOptions(options, 'type');
  const arithmetic = arithmeticOf([from], options.type);
  if (from.length === 0) return initial;
  const [combine, { cast }] = [closed(operation, arithmetic), arithmetic];
  // An integer type would make 0 of the `Infinity` that starts a minimum, so then the host takes the last step.
  const fits = holds(arithmetic, initial);
  const fetched = await runJob([from], options, (job) => {
    let totals = tileTotals(job, sequenceOf(job.input(from), arithmetic), combine, arithmetic);
    while (totals.extent[0] > 1) totals = tileTotals(job, sequenceOf(totals, arithmetic), combine, arithmetic);
    if (fits) {
      const lastStep = kernelFunction(() => [
        [totals, combine, cast, initial],
        (i: number) => combine(cast(initial), totals.get(i)),
      ]);
      generate(job, totals, lastStep);
    }
    return job.fetch(totals);
  });
  return fits ? fetched() : operation(initial, fetched());
}
