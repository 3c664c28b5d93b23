// Inputs for cases: small tables, edge values and seeded noise.
import fc from 'fast-check';
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import { type ArrayView, arrayView, type ElementType, type TypedArray } from 'tessamp';
import { same } from '../suite/expect.js';
import type { Context } from '../suite/requirement.js';

export const INT_MIN = -2147483648;
export const INT_MAX = 2147483647;
export const UINT_MAX = 4294967295;
export const ELEMENT_TYPES: readonly ElementType[] = ['i32', 'u32', 'f32', 'f64', 'i8', 'u8', 'u8c', 'i16', 'u16'];

/** The fewest 32-bit elements of a large view, whose results stay on the accelerator until the host asks. */
export const LARGE: number = 2 ** 14 + 1;

/** `[at(0), at(1), …]`, by default `[0, 1, …]`. */
export function table(length: number, at: (k: number) => number = (k) => k): number[] {
  return Array.from({ length }, (_, k) => at(k));
}

export function total(values: Iterable<number>): number {
  return [...values].reduce((sum, value) => sum + value, 0);
}

export function sorted(values: Iterable<number>): number[] {
  return [...values].sort((a, b) => a - b);
}

export function typed(type: ElementType, lengthOrValues: number | readonly number[]): TypedArray {
  return new ELEMENT_ARRAYS[type](lengthOrValues);
}

/** A view of these integers, or of this many zeros. */
export function ints(lengthOrValues: number | readonly number[]): ArrayView<'i32', 1> {
  return arrayView(typed('i32', lengthOrValues) as Int32Array);
}

/** A view of these floats, or of this many zeros. */
export function floats(lengthOrValues: number | readonly number[]): ArrayView<'f32', 1> {
  return arrayView(typed('f32', lengthOrValues) as Float32Array);
}

/** Waits for an array's or a view's contents, and compares them in row-major order. */
export async function contains(
  container: { toArrayAsync(): PromiseLike<ArrayLike<number>> },
  expected: Iterable<number>,
  what: string = 'The contents',
): Promise<void> {
  same(await container.toArrayAsync(), expected, what);
}

/** Seeded integers from `min` to `max`. */
export function noise(seed: number, length: number, min: number, max: number): number[] {
  return fc.sample(fc.noBias(fc.integer({ min, max })), { seed, numRuns: length });
}

/** The two columns of operands that a function is applied to. */
export type Operands = (context: Context) => readonly [TypedArray, TypedArray];

/** A back end may run a tiny launch as scalar code. This many work-items fill its vectors and leave a tail. */
export const ENOUGH = 263;

/** These operands, repeated to fill a launch. */
export function given(
  type: ElementType,
  a: readonly number[],
  b: readonly number[] = a,
  second: ElementType = type,
): Operands {
  const repeated = (values: readonly number[]): number[] => table(ENOUGH, (k) => values[k % values.length]!);
  return () => [typed(type, repeated(a)), typed(second, repeated(b))];
}

/** `a` counts from 0 and `b` is noise under 16. */
export function counting(type: ElementType = 'i32'): Operands {
  return ({ seed }) => [
    typed(
      type,
      table(ENOUGH, (k) => k % 131),
    ),
    typed(type, noise(seed, ENOUGH, 0, 15)),
  ];
}

// The places where 16-bit halves carry, where a float stops holding integers, and where the sign turns.
const INTEGER_EDGES = [0, 1, 2, 3, 7, 31, 32, 33, 255, 32767, 32768, 65535, 65536, 16777215, 16777217, 2147483647];
const FLOAT_EDGES = [0, 0.1, 0.49999997, 0.5, 1, 1.5, 2.5, 3, 8388607.5, 8388609, 2147483648, 4294967808, 1e-30, 1e30];
const EXTREMES = {
  f32: [1e-45, 1.1754942e-38, 1.17549435e-38, 3.4028235e38],
  f64: [5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 0.49999999999999994, 4503599627370495.5, 2 ** 53 + 2],
};

function edgesOf(type: ElementType, { exactFloats }: Context): number[] {
  if (type !== 'f32' && type !== 'f64') return [INT_MIN, ...INTEGER_EDGES.flatMap((x) => (x ? [x, -x] : x))];
  // GPUs may flush binary32 subnormals, and divide poorly at the ends of the range.
  return [...FLOAT_EDGES, ...(exactFloats || type === 'f64' ? EXTREMES[type] : [])].flatMap((x) => [x, -x]);
}

function noiseOf(type: ElementType, seed: number): number[] {
  const scale = type === 'f32' || type === 'f64' ? 1e-6 : 1;
  // Every magnitude is as likely as any other.
  return noise(seed, 100, INT_MIN, INT_MAX).map((x, k) => (x >> (k % 4 === 0 ? 0 : (x + k) & 31)) * scale);
}

function pairs(types: readonly [ElementType, ElementType], all: [number, number][]): [TypedArray, TypedArray] {
  return [
    typed(
      types[0],
      all.map(([a]) => a),
    ),
    typed(
      types[1],
      all.map(([, b]) => b),
    ),
  ];
}

/** Every pair of finite edge values, then seeded pairs. `keep` leaves out pairs that a case is not about. */
export function edges(
  first: ElementType,
  second: ElementType = first,
  keep: (a: number, b: number) => boolean = () => true,
): Operands {
  return (context) => {
    const right = noiseOf(second, context.seed + 1);
    const all = [
      ...edgesOf(first, context).flatMap((a) => edgesOf(second, context).map((b): [number, number] => [a, b])),
      ...noiseOf(first, context.seed).map((a, k): [number, number] => [a, right[k]!]),
    ];
    return pairs(
      [first, second],
      all.filter(([a, b]) => keep(a, b)),
    );
  };
}

/** Every pair of NaN, the infinities, the zeros and a few ordinary values. */
export function specials(type: 'f32' | 'f64'): Operands {
  const values = [NaN, Infinity, -Infinity, 0, -0, 1, -1, 2.5];
  return () =>
    pairs(
      [type, type],
      values.flatMap((a) => values.map((b): [number, number] => [a, b])),
    );
}
