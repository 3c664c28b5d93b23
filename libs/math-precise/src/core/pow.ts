// The fast paths of powers, as exp(y log x).
import { f64, i32, kernelFunction } from '@tessamp/lang';
import { LN2 } from '../tables/constants.js';
import { EXP_ERROR, expParts, finishExp } from './exp.js';
import { LOG_ABSOLUTE_ERROR, LOG_RELATIVE_ERROR, logPair } from './log.js';
import { pair, productError, times } from './pair.js';
import { type BinaryPath, finishScaled, type Settle } from './rounding.js';
import { exponentOf, hasSignBit, scale, scaleByReal } from './scale.js';

/** For finite positive `x` other than 1. The error reaches a sixth of an ULP, for `x` near 1 and a huge result. */
const positivePow: BinaryPath = /*#__PURE__*/ kernelFunction(() => [
  [logPair, productError, finishExp, EXP_ERROR, LOG_ABSOLUTE_ERROR, LOG_RELATIVE_ERROR],
  (x: number, y: number, format: number, settle: Settle) => {
    const log = logPair(x);
    const t = y * log.hi;
    const drift = Math.min(Math.abs(t) * LOG_RELATIVE_ERROR, Math.abs(y) * LOG_ABSOLUTE_ERROR);
    return finishExp(x, y, t, productError(y, log.hi, t) + y * log.lo, 0, EXP_ERROR + 2 * drift, format, settle);
  },
]);

export const pow: BinaryPath = /*#__PURE__*/ kernelFunction(() => [
  [positivePow, hasSignBit],
  (x: number, y: number, format: number, settle: Settle) => {
    // Squares are common, and often exact ties.
    if (y === 2) return x * x;
    if (y === 0 || x === 1) return 1;
    const base = Math.abs(x);
    let sign = 1;
    if (!(x > 0)) {
      const isWhole = Math.floor(y) === y;
      if (Number.isNaN(x) || (!isWhole && base > 0 && base < Infinity)) return NaN;
      if (isWhole && Math.floor(y * 0.5) !== y * 0.5 && hasSignBit(x)) sign = -1;
      if (base === 1) return sign * base;
    }
    if (base > 0 && base < Infinity) return sign * positivePow(base, y, format, settle);
    return Number.isNaN(y) ? y : sign * (y > 0 ? base : 1 / base);
  },
]);

export const scalb: BinaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, i32, exponentOf, scale, scaleByReal, expParts, pair, times, finishScaled, EXP_ERROR, LN2],
  (x: number, y: number, format: number, settle: Settle) => {
    if (!Number.isFinite(y)) return y < 0 ? x * 0 : x * y;
    if (Math.floor(y) === y || Math.abs(y) > 2200 || x === 0 || !Number.isFinite(x)) return scaleByReal(x, y);
    const t = times(LN2, y - Math.trunc(y));
    const power = expParts(t.hi, t.lo);
    const exponent = exponentOf(x);
    const product = times(pair(power.hi, power.lo), scale(x, -exponent));
    return finishScaled(
      x,
      y,
      product.hi,
      product.lo,
      f64(2 * EXP_ERROR),
      (exponent + i32(y) + power.exponent) | 0,
      format,
      settle,
    );
  },
]);
