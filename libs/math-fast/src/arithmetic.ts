// The steps that every function is built from. This package is written in the kernel language: the host runs it
// in binary64 and a kernel in binary32, so each operation is rounded with `f32` to make the two agree. Both arms of
// a conditional are computed beforehand, so that it becomes a select.
import { f32, f32FromBits, f32ToBits, kernelFunction } from '@tessamp/lang';

/** A function of one real. */
export type Unary = (x: number) => number;
/** A function of two reals. */
export type Binary = (x: number, y: number) => number;

const SMALLEST_NORMAL = 1.1754943508222875e-38;
/** 2^24, which makes any subnormal number normal. */
const NORMALISER = 16777216;

/** `a * b + c`, rounded twice. */
export const mad: (a: number, b: number, c: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f32],
  (a: number, b: number, c: number) => f32(f32(a * b) + c),
]);

/** `x`, negated if the top bit of the integer `bits` is set. */
export const flipSign: Binary = /*#__PURE__*/ kernelFunction(() => [
  [f32FromBits, f32ToBits],
  (x: number, bits: number) => f32FromBits(f32ToBits(x) ^ (bits & -0x80000000)),
]);

/** The first 12 bits of `x`. The product of two such numbers is exact. */
export const upperHalf: Unary = /*#__PURE__*/ kernelFunction(() => [
  [f32FromBits, f32ToBits],
  (x: number) => f32FromBits(f32ToBits(x) & -0x1000),
]);

/** The integer nearest to `x`, for |x| up to 2^22. Adding 1.5 × 2^23 is quicker than WebAssembly's conversion. */
export const nearestInteger: Unary = /*#__PURE__*/ kernelFunction(() => [
  [f32, f32ToBits],
  (x: number) => ((f32ToBits(f32(x + 12582912)) | 0) - 0x4b400000) | 0,
]);

/** `x` × 2^`n`, for an integer |n| up to 252. Two steps reach the subnormals and the overflow with one rounding. */
export const scale: Binary = /*#__PURE__*/ kernelFunction(() => [
  [f32, f32FromBits],
  (x: number, n: number) => {
    const half = n >> 1;
    return f32(f32(x * f32FromBits((half + 127) << 23)) * f32FromBits((n - half + 127) << 23));
  },
]);

/** Keeps NaN. Selects are quicker than WebAssembly's minimum and maximum. */
export const clamp: (x: number, low: number, high: number) => number = (x: number, low: number, high: number) => {
  const raised = x < low ? low : x;
  return high < raised ? high : raised;
};

/** `x + x³ tail(x²)`. */
export const oddPolynomial: (x: number, tail: Unary) => number = /*#__PURE__*/ kernelFunction(() => [
  [f32, mad],
  (x: number, tail: Unary) => {
    const square = f32(x * x);
    return mad(f32(tail(square) * square), x, x);
  },
]);

/** A number as `fraction` × 2^`exponent`. */
export interface Decomposed {
  readonly fraction: number;
  readonly exponent: number;
}

/** Splits a positive, finite `x`, so that the fraction is from the number with the bits `lowest` up to twice that. */
export const decompose: (x: number, lowest: number) => Decomposed = /*#__PURE__*/ kernelFunction(() => [
  [f32, f32FromBits, f32ToBits, NORMALISER, SMALLEST_NORMAL],
  (x: number, lowest: number) => {
    const raised = ((f32ToBits(f32(x * NORMALISER)) | 0) - (24 << 23)) | 0;
    const bits = f32ToBits(x) | 0;
    const offset = ((x < SMALLEST_NORMAL ? raised : bits) - lowest) | 0;
    return { fraction: f32FromBits((offset & 0x7fffff) + lowest), exponent: offset >> 23 };
  },
]);
