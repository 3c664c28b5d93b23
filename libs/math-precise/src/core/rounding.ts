// The one rounding that ends each function. A fast path is written once. It computes an estimate `hi + lo` and a
// bound on its error, and hands them to `finish`, which makes Ziv's test in the format asked for. So a binary32 result
// comes straight from the estimate, and is never rounded twice.
//
// Below, u is the unit roundoff 2^-53. Every bound also covers the rounding of `lo + error` in the test.
import { f32, f64, f64LowBits, kernelFunction } from '@tessamp/lang';
import { libraryFunction, type NumberType } from '@tessamp/lang/internal';
import { pair, type Pair, times } from './pair.js';
import { powerOfTwo, scale, SMALLEST_NORMAL } from './scale.js';

export const BINARY32 = 32;
export const BINARY64 = 64;
/** In the place of a format: make no test, and hand every estimate to `settle`. */
export const UNTESTED = 0;

/**
 * A function that rounds to `format`. For `BINARY32` its arguments are binary32 numbers, and it may return any
 * binary64 number that rounds to the right result.
 */
export type UnaryCore = (x: number, format: number) => number;
export type BinaryCore = (x: number, y: number, format: number) => number;

/** Rounds `f(x, y)`, given that it is within `error * 2^exponent` of `(hi + lo) * 2^exponent`. */
export type Settle = (
  x: number,
  y: number,
  hi: number,
  lo: number,
  error: number,
  exponent: number,
  format: number,
) => number;

export const SETTLE_PARAMETERS: readonly NumberType[] = ['f64', 'f64', 'f64', 'f64', 'f64', 'i32', 'i32'];

/** A core that calls `settle` where its estimate leaves the rounding open. */
export type UnaryPath = (x: number, format: number, settle: Settle) => number;
export type BinaryPath = (x: number, y: number, format: number, settle: Settle) => number;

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

type Finish = (x: number, y: number, hi: number, lo: number, error: number, format: number, settle: Settle) => number;

/** Whether the format is binary32, and every number within three binary64 ULP of `result` rounds to one number in it. */
export const isSureInBinary32: (result: number, format: number) => boolean = /*#__PURE__*/ kernelFunction(() => [
  [f32, BINARY32],
  (result: number, format: number) =>
    format === BINARY32 && f32(result * 1.000000000000001) === f32(result * 0.999999999999999),
]);

/**
 * Ziv's test: what every number within `|error|` of `hi + lo` rounds to or, if they differ, what `settle` finds. For
 * `BINARY32`, `error` must be under a binary64 ULP.
 */
export const finish: Finish = /*#__PURE__*/ kernelFunction(() => [
  [f64, isSureInBinary32, BINARY64],
  (x: number, y: number, hi: number, lo: number, error: number, format: number, settle: Settle) => {
    const result = hi + (lo + error);
    if (format === BINARY64 ? result === hi + (lo - error) : isSureInBinary32(result, format)) return result;
    return f64(settle(x, y, hi, lo, error, 0, format));
  },
]);

/** `finish` for `(hi + lo) * 2^exponent`, where `|hi|` is from 1/2 to 2^20 unless `exponent` is 0, and `error` is under an ULP. */
export const finishScaled: (...args: [...Parameters<Settle>, Settle]) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64, isSureInBinary32, powerOfTwo, BINARY64],
  (x: number, y: number, hi: number, lo: number, error: number, exponent: number, format: number, settle: Settle) => {
    if (exponent > -1000 && exponent < 1000) {
      const result = hi + (lo + error);
      const scaled = result * powerOfTwo(exponent);
      if (format === BINARY64 ? result === hi + (lo - error) : isSureInBinary32(scaled, format)) return scaled;
    }
    return f64(settle(x, y, hi, lo, error, exponent, format));
  },
]);

/** Up to here, the error term of a product may underflow. */
export const TINY = 1e-200;

/** Ends a function that is `x * slope` for `|x|` up to `TINY`. The slope and the product are each good to 2^-104. */
export const finishTinyProduct: (x: number, slope: Pair, format: number, settle: Settle) => number =
  /*#__PURE__*/ kernelFunction(() => [
    [f64, times, powerOfTwo],
    (x: number, slope: Pair, format: number, settle: Settle) => {
      if (x === 0) return x;
      const product = times(slope, x * powerOfTwo(200));
      return f64(settle(x, 0, product.hi, product.lo, product.hi * 1e-30, -200, format));
    },
  ]);
