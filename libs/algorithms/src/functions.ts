// Users' functions, in the form that the kernels call.
import { AmpError, kernelFunction } from '@tessamp/lang';
import { describeValue, staged } from '@tessamp/lang/internal';

/** A function in the kernel language: bare, from `kernelFunction`, or with a list in place as `() => [[…], (…) => …]`. */
export type KernelFunction<Args extends unknown[], Result> = (
  ...args: Args
) => Result | readonly [readonly unknown[], (...args: Args) => Result];

/** An associative operation. `left` always stands for earlier elements than `right`. */
export type Operation<V = number> = KernelFunction<[left: V, right: V], V>;

/** A function of an element and its row-major position. */
export type ElementFunction<Result, V = number> = KernelFunction<[value: V, position: number], Result>;

/** An operation as kernels and the host call it. */
export type Combine<V = number> = (left: V, right: V) => V;

/** What kernels read by position: a view, or values that are computed on demand. */
export interface Reader<V = number> {
  get(position: number): V;
}

/** What kernels write by position. */
export interface Writer<V = number> {
  set(position: number, value: V): void;
}

export function operationOf<V>(given: Operation<V>): Combine<V> {
  const op = functionOf('op', given, '(a, b) => a + b');
  if (op.length <= 2) return op;
  throw new AmpError(
    `\`op\` takes two values and gets no index, and this one has ${op.length} parameters. Either value may be the total ` +
      'of many elements. For work that needs the position, use `transformReduce(src, (x, i) => …, op, initial)` or `map`.',
  );
}

/** Passes the position only to a function that declares it, since casts and the math refuse a second argument. */
export function elementFunctionOf<Result, V>(
  name: string,
  given: ElementFunction<Result, V>,
  example: string,
): (value: V, position: number) => Result {
  const f = functionOf(name, given, example) as (value: V, position?: number) => Result;
  return f.length > 1 ? f : kernelFunction(() => [[f], (value: V) => f(value)]);
}

/** `f` of each value and its position. */
export function mapped<V, Result>(values: Reader<V>, f: (value: V, position: number) => Result): Reader<Result> {
  return { get: kernelFunction(() => [[values, f], (i: number) => f(values.get(i), i)]) };
}

function functionOf<Args extends unknown[], Result>(
  name: string,
  given: KernelFunction<Args, Result>,
  example: string,
): (...args: Args) => Result {
  if (typeof given === 'function') return kernelFunction(given as () => unknown) as (...args: Args) => Result;
  throw new AmpError(`Expected a function such as \`${example}\` as \`${name}\`, got ${describeValue(given)}.`);
}

export function add(left: number, right: number): number {
  return left + right;
}

/** A captured number as a literal. Another value compiles anew. */
export const literal: (value: number) => number = /*#__PURE__*/ staged<(value: number) => number>(
  'a size',
  (stage, [value]) => stage.apply('i32', stage.known(value!, 'a size')),
);
