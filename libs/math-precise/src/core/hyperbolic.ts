// The hyperbolic functions and their inverses, from their definitions in double-double.
import { kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { LN2 } from '../tables/constants.js';
import { expm1Pair, roundedExp } from './exp.js';
import { logOfPair } from './log.js';
import { add, divide, ONE, pair, type Pair, squareRoot, twoProduct, twoSum } from './pair.js';
import { round, type UnaryCore } from './rounding.js';
import { NEGLIGIBLE_SQUARE } from './trig.js';

/** Above this, exp(-x) is under 2^-86 of exp(x). */
const NEGLIGIBLE_DECAY = 30;
/** Above this, `x + sqrt(x^2 ± 1)` is 2x to 75 bits. */
const NEGLIGIBLE_ONE = 1e11;

const halfExp: UnaryCore = /*#__PURE__*/ kernelFunction(() => [
  [roundedExp, twoSum, LN2],
  (x: number, format: number) => {
    const exponent = twoSum(x, -LN2.hi);
    return roundedExp(exponent.hi, exponent.lo - LN2.lo, format);
  },
]);

const roundWithSignOf: (x: number, y: Pair, factor: number, format: number) => number = /*#__PURE__*/ kernelFunction(
  () => [
    [round],
    (x: number, y: Pair, factor: number, format: number) => round(y.hi, y.lo, format) * (x < 0 ? -factor : factor),
  ],
);

export const sinh: UnaryCore = /*#__PURE__*/ libraryFunction('precise.sinhTo', ['f64', 'i32'], () => [
  [add, divide, expm1Pair, halfExp, roundWithSignOf, NEGLIGIBLE_DECAY, NEGLIGIBLE_SQUARE, ONE],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (!(size >= NEGLIGIBLE_SQUARE)) return x;
    if (size > NEGLIGIBLE_DECAY) return halfExp(size, format) * (x < 0 ? -1 : 1);
    const growth = expm1Pair(size);
    return roundWithSignOf(x, add(growth, divide(growth, add(growth, ONE))), 0.5, format);
  },
]);

export const cosh: UnaryCore = /*#__PURE__*/ libraryFunction('precise.coshTo', ['f64', 'i32'], () => [
  [add, divide, expm1Pair, halfExp, round, NEGLIGIBLE_DECAY, NEGLIGIBLE_SQUARE, ONE],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return 1;
    if (!(size <= NEGLIGIBLE_DECAY)) return halfExp(size, format);
    const exp = add(expm1Pair(size), ONE);
    const y = add(exp, divide(ONE, exp));
    return 0.5 * round(y.hi, y.lo, format);
  },
]);

export const tanh: UnaryCore = /*#__PURE__*/ libraryFunction('precise.tanhTo', ['f64', 'i32'], () => [
  [add, divide, expm1Pair, roundWithSignOf, NEGLIGIBLE_DECAY, NEGLIGIBLE_SQUARE],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (!(size >= NEGLIGIBLE_SQUARE)) return x;
    const growth = expm1Pair(2 * Math.min(size, NEGLIGIBLE_DECAY));
    return roundWithSignOf(x, divide(growth, add(growth, { hi: 2, lo: 0 })), 1, format);
  },
]);

/** `log(x + sqrt(x^2 + offset))`, for finite positive `x` and an `offset` of 1 or -1. */
const inverseHyperbolic: (x: number, offset: number) => Pair = /*#__PURE__*/ libraryFunction(
  'precise.inverseHyperbolic',
  ['f64', 'f64'],
  () => [
    [add, pair, squareRoot, twoProduct, logOfPair, LN2, NEGLIGIBLE_ONE],
    (x: number, offset: number) => {
      if (x > NEGLIGIBLE_ONE) return add(logOfPair(x, 0), LN2);
      const sum = add(pair(x, 0), squareRoot(add(twoProduct(x, x), pair(offset, 0))));
      return logOfPair(sum.hi, sum.lo);
    },
  ],
);

export const asinh: UnaryCore = /*#__PURE__*/ libraryFunction('precise.asinhTo', ['f64', 'i32'], () => [
  [inverseHyperbolic, roundWithSignOf, NEGLIGIBLE_SQUARE],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (!(size >= NEGLIGIBLE_SQUARE && size < Infinity)) return x;
    return roundWithSignOf(x, inverseHyperbolic(size, 1), 1, format);
  },
]);

export const acosh: UnaryCore = /*#__PURE__*/ libraryFunction('precise.acoshTo', ['f64', 'i32'], () => [
  [inverseHyperbolic, round],
  (x: number, format: number) => {
    if (!(x >= 1)) return NaN;
    if (x === Infinity) return x;
    const y = inverseHyperbolic(x, -1);
    return round(y.hi, y.lo, format);
  },
]);

export const atanh: UnaryCore = /*#__PURE__*/ libraryFunction('precise.atanhTo', ['f64', 'i32'], () => [
  [divide, twoSum, logOfPair, roundWithSignOf, NEGLIGIBLE_SQUARE],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return x;
    if (!(size < 1)) return size === 1 ? x * Infinity : NaN;
    const odds = divide(twoSum(1, size), twoSum(1, -size));
    return roundWithSignOf(x, logOfPair(odds.hi, odds.lo), 0.5, format);
  },
]);
