// The type that an algorithm computes in, and users' functions in the form that the kernels call.
import { AmpError, type ElementType, f32, f64, i32, kernelFunction, u32 } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import type { Operand } from './operands.js';
import type { AlgorithmOptions } from './options.js';

/** A function in the kernel language: bare, from `kernelFunction`, or with a list in place as `() => [[…], (…) => …]`. */
export type KernelFunction<Args extends number[], Result> = (
  ...args: Args
) => Result | readonly [readonly unknown[], (...args: Args) => Result];

/** An associative operation. `left` always stands for earlier elements than `right`. */
export type Operation = KernelFunction<[left: number, right: number], number>;

/** A function of an element and its row-major position. */
export type ElementFunction<Result> = KernelFunction<[value: number, position: number], Result>;

/** An operation as kernels and the host call it. */
export type Combine = (left: number, right: number) => number;

/** The options of the algorithms that accumulate. */
export interface AccumulationOptions extends AlgorithmOptions {
  /** The type of the running values. The default is the operands' widest, of `i32`, `u32`, `f32` and `f64`. */
  readonly type?: 'i32' | 'u32' | 'f32' | 'f64' | undefined;
}

export interface Arithmetic {
  readonly type: ElementType;
  readonly cast: (value: number) => number;
}

/** That of counts and positions, and of the 8- and 16-bit types. */
export const COUNTING: Arithmetic = { type: 'i32', cast: i32 };

/** From narrow to wide. */
const ARITHMETICS: readonly Arithmetic[] = [
  COUNTING,
  { type: 'u32', cast: u32 },
  { type: 'f32', cast: f32 },
  { type: 'f64', cast: f64 },
];

export function arithmeticOf(operands: readonly Operand[], wanted?: unknown): Arithmetic {
  if (wanted === undefined) {
    return ARITHMETICS.findLast(({ type }) => operands.some((operand) => operand.type === type)) ?? COUNTING;
  }
  const found = ARITHMETICS.find(({ type }) => type === wanted);
  if (found) return found;
  throw new AmpError(`Expected 'i32', 'u32', 'f32' or 'f64' as \`type\`, got ${describeValue(wanted)}.`);
}

/** Whether a number keeps its value in this type, but for a float's rounding. */
export function holds({ type, cast }: Arithmetic, value: number): boolean {
  return type === 'f32' || type === 'f64' || cast(value) === value;
}

export function operationOf(given: Operation): Combine {
  return functionOf('op', given, '(a, b) => a + b');
}

/** Converts after every step, so that a value is the same in a variable as in memory. */
export function closed(op: Combine, { cast }: Arithmetic): Combine {
  return kernelFunction(() => [[op, cast], (left: number, right: number) => cast(op(left, right))]);
}

/** Passes the position only to a function that declares it, since casts and the math refuse a second argument. */
export function elementFunctionOf<Result>(
  name: string,
  given: ElementFunction<Result>,
  example: string,
): (value: number, position: number) => Result {
  const f = functionOf(name, given, example) as (value: number, position?: number) => Result;
  return f.length > 1 ? f : kernelFunction(() => [[f], (value: number) => f(value)]);
}

function functionOf<Args extends number[], Result>(
  name: string,
  given: KernelFunction<Args, Result>,
  example: string,
): (...args: Args) => Result {
  if (typeof given === 'function') return kernelFunction(given) as (...args: Args) => Result;
  throw new AmpError(`Expected a function such as \`${example}\` as \`${name}\`, got ${describeValue(given)}.`);
}

export function add(left: number, right: number): number {
  return left + right;
}
