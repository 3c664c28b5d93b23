// The algorithms that treat each element by itself.
import { kernelFunction } from '@tessamp/lang';
import { type Call, NOTHING_TO_DO } from './call.js';
import { type ElementFunction, elementFunctionOf, mapped, type Reader } from './functions.js';
import type { Job, Vector } from './job.js';
import { checkSameSize, type Destination, destination, type ElementOf, type Source, source } from './operands.js';
import { type AlgorithmOptions, checkNumber, checkOptions } from './options.js';

/** What a store takes: a number or a boolean, a bigint, a vector, or a struct's fields. */
type Stored = number | boolean | bigint | Readonly<Record<string, unknown>> | ArrayLike<number>;

/** Queues `to[i] = values[i]`. With no padding to guard, the runtime sees that `to` is replaced, and does not send it. */
export function generate(job: Job, to: Vector, values: Reader<unknown>): void {
  job.launch(to.extent, () => [[to, values], ([i]) => to.set(i, values.get(i) as number)]);
}

export function map<S extends Source>(
  src: S,
  dest: Destination,
  f: ElementFunction<Stored, ElementOf<S>>,
  options: AlgorithmOptions = {},
): Call<void> {
  const [from, to] = [source('src', src), destination('dest', dest)];
  checkSameSize(from, to);
  const apply = elementFunctionOf('f', f, '(x) => 2 * x');
  checkOptions(options);
  if (to.length === 0) return NOTHING_TO_DO;
  return {
    operands: [from, to],
    options,
    queue(job) {
      const values = mapped(job.input(from, true) as Reader<unknown> as Reader<ElementOf<S>>, apply);
      generate(job, job.output(to), values);
    },
  };
}

export function fill(dest: Destination, value: Stored, options: AlgorithmOptions = {}): Call<void> {
  const to = destination('dest', dest);
  if (to.holds === 'numbers') checkNumber('value', value);
  checkOptions(options);
  if (to.length === 0) return NOTHING_TO_DO;
  const get = kernelFunction(() => [[value], (_position: number) => value]);
  return { operands: [to], options, queue: (job) => generate(job, job.output(to), { get }) };
}
