// The algorithms that treat each element by itself.
import { type ElementType, kernelFunction } from '@tessamp/lang';
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import { arithmeticOf, type ElementFunction, elementFunctionOf } from './arithmetic.js';
import { type Job, runJob, type Vector } from './job.js';
import { checkSameSize, type Destination, destination, type Source, source } from './operands.js';
import { type AlgorithmOptions, checkNumber, checkOptions } from './options.js';

/** Queues `to[i] = valueAt(i)`. With no padding to guard, the runtime sees that `to` is replaced, and does not send it. */
export function generate(job: Job, to: Vector, valueAt: (position: number) => number | boolean): void {
  job.launchOver(to, () => [[to, valueAt], ([i]) => to.set(i, valueAt(i) as number)]);
}

/** Sets each element of `dest` to `f` of that of `src`. The two may be the same. */
export async function map(
  src: Source,
  dest: Destination,
  f: ElementFunction<number | boolean>,
  options: AlgorithmOptions = {},
): Promise<void> {
  const [from, to] = [source('src', src), destination('dest', dest)];
  checkSameSize(from, to);
  const apply = elementFunctionOf('f', f, '(x) => 2 * x');
  checkOptions(options);
  if (to.length === 0) return;
  await runJob([from, to], options, (job) => {
    const values = job.input(from, true);
    const valueAt = kernelFunction(() => [[values, apply], (i: number) => apply(values.get(i), i)]);
    generate(job, job.output(to), valueAt);
  });
}

/** Sets every element of `dest` to `value`. */
export async function fill(dest: Destination, value: number, options: AlgorithmOptions = {}): Promise<void> {
  const to = destination('dest', dest);
  checkNumber('value', value);
  checkOptions(options);
  if (to.length === 0) return;
  const [stored, { cast }] = [asElement(value, to.type), arithmeticOf([to])];
  const valueAt = kernelFunction(() => [[stored, cast], (_position: number) => cast(stored)]);
  await runJob([to], options, (job) => generate(job, job.output(to), valueAt));
}

function asElement(value: number, type: ElementType): number {
  return new ELEMENT_ARRAYS[type]([value])[0]!;
}
