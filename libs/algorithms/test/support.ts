// Seeded data, and comparisons that name the first wrong element.
import type { ElementType, TypedArray } from '@tessamp/lang';
import { expect } from 'vitest';

const ARRAYS = {
  i8: Int8Array,
  u8: Uint8Array,
  u8c: Uint8ClampedArray,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
};

export const TYPES = Object.keys(ARRAYS) as ElementType[];

export const add = (a: number, b: number) => a + b;

/** Composes the maps x -> m x + c modulo 2^16, each packed as m and c. Any change of order changes the result. */
export const compose = (a: number, b: number) =>
  (Math.imul(a >>> 16, b >>> 16) << 16) | ((Math.imul(b >>> 16, a & 0xffff) + b) & 0xffff);

function random(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    return (state ^= state << 5) >>> 0;
  };
}

/** `value` turns 32 random bits into each element. */
export function elements(type: ElementType, length: number, value: (bits: number, i: number) => number = () => 0) {
  const [next, data] = [random(length), new ARRAYS[type](length)];
  for (let i = 0; i < length; i++) data[i] = value(next(), i);
  return data as TypedArray;
}

/** Whole numbers whose sums are exact in every type, of both signs where the type has them. */
export function small(type: ElementType, length: number) {
  return elements(type, length, (bits) => (bits % 15) - (type.startsWith('u') ? 0 : 6));
}

/** Every bit pattern, so floats include subnormals and NaNs of both signs, and then the special values. */
export function anything(type: ElementType, length: number) {
  const data = elements(type, length);
  new Uint8Array(data.buffer).set(elements('u8', data.byteLength, (bits) => bits >>> 11));
  const specials = [NaN, 0, -0, Infinity, -Infinity, -1, 2 ** 31, 2 ** 31 - 1, 0, -0, NaN, 1e-45, -5e-324];
  specials.forEach((value, k) => (data[2 * k + 1] = value));
  return data;
}

export function expectElements(actual: ArrayLike<number>, expected: ArrayLike<number>): void {
  let at = 0;
  while (at < expected.length && Object.is(actual[at], expected[at])) at++;
  expect({ at, length: actual.length, value: actual[at] }).toEqual({
    at,
    length: expected.length,
    value: expected[at],
  });
}

/** The running totals of a plain loop: inclusive, or exclusive from `initial`. */
export function scanned(data: Iterable<number>, op: typeof add, initial?: number): number[] {
  let total = initial;
  return Array.from(data, (value) => {
    const before = total!;
    total = total === undefined ? value : op(total, value);
    return initial === undefined ? total : before;
  });
}

export function stored(type: ElementType, values: ArrayLike<number>) {
  return elements(type, values.length, (_, i) => values[i]!);
}

/** The discrete Fourier transform of interleaved complex numbers, by its definition. */
export function fourier(data: ArrayLike<number>): number[] {
  const n = data.length / 2;
  return Array.from({ length: n }).flatMap((_, k) => {
    let [re, im] = [0, 0];
    for (let j = 0; j < n; j++) {
      const angle = (-2 * Math.PI * ((j * k) % n)) / n;
      re += data[2 * j]! * Math.cos(angle) - data[2 * j + 1]! * Math.sin(angle);
      im += data[2 * j]! * Math.sin(angle) + data[2 * j + 1]! * Math.cos(angle);
    }
    return [re, im];
  });
}

/** In the Euclidean norm. */
export function relativeError(actual: ArrayLike<number>, expected: readonly number[]): number {
  return Math.hypot(...expected.map((x, i) => actual[i]! - x)) / (Math.hypot(...expected) || 1);
}
