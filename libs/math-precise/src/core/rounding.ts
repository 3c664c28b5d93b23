// The one rounding that ends each function. An algorithm is written once and takes the format to round to, so a
// binary32 result comes straight from the double-double and is never rounded twice.
import { f32, f64, f64LowBits, kernelFunction } from '@tessamp/lang';
import { libraryFunction, rareFunction } from '@tessamp/lang/internal';
import { pair, times } from './pair.js';
import { powerOfTwo, scale, SMALLEST_NORMAL } from './scale.js';

export const BINARY32 = 32;
export const BINARY64 = 64;

/**
 * A function that rounds to `format`. For `BINARY32` its arguments are binary32 numbers, and it may return any
 * binary64 number that rounds to the right result.
 */
export type UnaryCore = (x: number, format: number) => number;
export type BinaryCore = (x: number, y: number, format: number) => number;

/**
 * Stands for `hi + lo` in a later, coarser rounding. Only a short `hi` can be a tie there, and such a one is moved a
 * little towards `lo`.
 */
export const breakTie: (hi: number, lo: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64LowBits],
  (hi: number, lo: number) => {
    if ((f64LowBits(hi) & 0xfffffff) !== 0 || lo === 0) return hi;
    const step = Math.abs(hi) * 1e-15;
    return lo > 0 ? hi + step : hi - step;
  },
]);

/** `(hi + lo) * 2^exponent`, correctly rounded to `format`, subnormals included. */
export const roundScaled: (hi: number, lo: number, exponent: number, format: number) => number =
  /*#__PURE__*/ libraryFunction('precise.roundScaled', ['f64', 'f64', 'i32', 'i32'], () => [
    [f32, f64, pair, breakTie, scale, BINARY32, SMALLEST_NORMAL],
    (hi: number, lo: number, exponent: number, format: number) => {
      const sum = pair(hi, lo);
      if (format === BINARY32) return f64(f32(scale(breakTie(sum.hi, sum.lo), exponent)));
      const result = scale(sum.hi, exponent);
      if (Math.abs(result) > SMALLEST_NORMAL || sum.lo === 0) return result;
      // Scaling to a subnormal rounded `sum.hi` again. That is wrong only for a tie that `sum.lo` breaks the other way.
      const lost = sum.hi - scale(result, -exponent);
      const isTie = Math.abs(lost) === scale(1, -1075 - exponent);
      return isTie && lost > 0 === sum.lo > 0 ? scale(sum.hi + lost, exponent) : result;
    },
  ]);

const roundToBinary32: (hi: number, lo: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f32, f64, breakTie],
  (hi: number, lo: number) => {
    const sum = hi + lo;
    return f64(f32(breakTie(sum, lo - (sum - hi))));
  },
]);

/** `hi + lo`, correctly rounded to `format`. */
export const round: (hi: number, lo: number, format: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [roundToBinary32, BINARY64],
  (hi: number, lo: number, format: number) => (format === BINARY64 ? hi + lo : roundToBinary32(hi, lo)),
]);

/** `roundIfDecided` for binary32. Widening the error by two binary64 ULP covers the rounding of the sums. */
export const decideBinary32: (hi: number, lo: number, error: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f32, f64],
  (hi: number, lo: number, error: number) => {
    const margin = Math.abs(error) + Math.abs(hi) * 4.5e-16;
    const result = f32(hi + (lo + margin));
    return f64(result === f32(hi + (lo - margin)) ? result : NaN);
  },
]);

/** Ziv's test: what every number within `error` of `hi + lo` rounds to, or NaN if they may differ. */
export const roundIfDecided: (hi: number, lo: number, error: number, format: number) => number =
  /*#__PURE__*/ kernelFunction(() => [
    [decideBinary32, BINARY64],
    (hi: number, lo: number, error: number, format: number) => {
      if (format !== BINARY64) return decideBinary32(hi, lo, error);
      const result = hi + (lo + error);
      return result === hi + (lo - error) ? result : NaN;
    },
  ]);

/** `x * (hi + lo)`, for a factor near 1 and an `x` so small that the product's error term would underflow. */
export const roundTinyProduct: (x: number, hi: number, lo: number, format: number) => number =
  /*#__PURE__*/ rareFunction('precise.roundTinyProduct', ['f64', 'f64', 'f64', 'i32'], () => [
    [times, powerOfTwo, roundScaled],
    (x: number, hi: number, lo: number, format: number) => {
      const product = times({ hi, lo }, x * powerOfTwo(200));
      return x === 0 ? x : roundScaled(product.hi, product.lo, -200, format);
    },
  ]);
