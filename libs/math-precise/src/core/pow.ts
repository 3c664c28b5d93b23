// Powers, as exp(y log x) with a rounding test. Exact ties are settled by `accurateExp`.
import { libraryFunction } from '@tessamp/lang/internal';
import { LN2_TRIPLE } from '../tables/constants.js';
import { accurateExp, EXP_ERROR, tryExp } from './exp.js';
import { LOG_ABSOLUTE_ERROR, LOG_RELATIVE_ERROR, logPair, logTriple } from './log.js';
import { productError } from './pair.js';
import type { BinaryCore } from './rounding.js';
import { hasSignBit, scaleByReal } from './scale.js';
import { multiplyAdd, triple, tripleProduct } from './triple.js';

/** For finite positive `x` other than 1. */
const positivePow: BinaryCore = /*#__PURE__*/ libraryFunction('precise.positivePow', ['f64', 'f64', 'i32'], () => [
  [
    logPair,
    logTriple,
    productError,
    tryExp,
    accurateExp,
    triple,
    tripleProduct,
    EXP_ERROR,
    LOG_ABSOLUTE_ERROR,
    LOG_RELATIVE_ERROR,
  ],
  (x: number, y: number, format: number) => {
    const log = logPair(x);
    const hi = y * log.hi;
    const logError = Math.min(Math.abs(hi) * LOG_RELATIVE_ERROR, Math.abs(y) * LOG_ABSOLUTE_ERROR);
    const result = tryExp(hi, productError(y, log.hi, hi) + y * log.lo, EXP_ERROR + 2 * logError, format);
    return Number.isNaN(result) ? accurateExp(tripleProduct(triple(y), logTriple(x)), format) : result;
  },
]);

export const pow: BinaryCore = /*#__PURE__*/ libraryFunction('precise.powTo', ['f64', 'f64', 'i32'], () => [
  [positivePow, hasSignBit],
  (x: number, y: number, format: number) => {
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
    if (base > 0 && base < Infinity) return sign * positivePow(base, y, format);
    return Number.isNaN(y) ? y : sign * (y > 0 ? base : 1 / base);
  },
]);

export const scalb: BinaryCore = /*#__PURE__*/ libraryFunction('precise.scalbTo', ['f64', 'f64', 'i32'], () => [
  [scaleByReal, accurateExp, logTriple, multiplyAdd, triple, LN2_TRIPLE],
  (x: number, y: number, format: number) => {
    if (!Number.isFinite(y)) return y < 0 ? x * 0 : x * y;
    if (Math.floor(y) === y || Math.abs(y) > 2200 || x === 0 || !Number.isFinite(x)) return scaleByReal(x, y);
    const magnitude = accurateExp(multiplyAdd(triple(y), LN2_TRIPLE, logTriple(Math.abs(x))), format);
    return x < 0 ? -magnitude : magnitude;
  },
]);
