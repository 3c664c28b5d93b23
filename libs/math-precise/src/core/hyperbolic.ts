// The fast paths of the hyperbolic functions and their inverses, from their definitions in double-double. That
// arithmetic adds errors of 2^-100, for which the bounds of the exponential and the logarithm have room.
import { kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { LN2 } from '../tables/constants.js';
import { EXP_ERROR, expm1Error, expm1Parts, finishExp } from './exp.js';
import { LOG_RELATIVE_ERROR, logOfPair } from './log.js';
import { add, addAlike, divide, ONE, pair, type Pair, squareRoot, twoProduct } from './pair.js';
import { finish, type Settle, type UnaryPath } from './rounding.js';
import { NEGLIGIBLE_SQUARE } from './trig.js';

/** Above this, exp(-x) is under 2^-86 of exp(x). */
const NEGLIGIBLE_DECAY = 30;
/** Above this, `x + sqrt(x^2 ± 1)` is 2x to 75 bits. */
const NEGLIGIBLE_ONE = 1e11;

const expm1Pair: (x: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [expm1Parts, pair],
  (x: number) => {
    const { hi, lo } = expm1Parts(x);
    return pair(hi, lo);
  },
]);

/** With `g = exp(x) - 1`, sinh is `(g + g / (g + 1)) / 2`, whose slope in `g` is at most 1. */
export const sinh: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [addAlike, divide, expm1Error, expm1Pair, finish, finishExp, EXP_ERROR, NEGLIGIBLE_DECAY, NEGLIGIBLE_SQUARE, ONE],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (!(size >= NEGLIGIBLE_SQUARE)) return x;
    const sign = x < 0 ? -1 : 1;
    if (size > NEGLIGIBLE_DECAY) return sign * finishExp(size, 0, size, 0, 1, EXP_ERROR, format, settle);
    const growth = expm1Pair(size);
    const y = addAlike(growth, divide(growth, addAlike(growth, ONE)));
    return sign * finish(size, 0, 0.5 * y.hi, 0.5 * y.lo, expm1Error(size, growth.hi), format, settle);
  },
]);

/** With `e = exp(x)`, cosh is `(e + 1 / e) / 2`, whose slope in `e` is under 1/2. */
export const cosh: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [addAlike, divide, expm1Error, expm1Pair, finish, finishExp, EXP_ERROR, NEGLIGIBLE_DECAY, NEGLIGIBLE_SQUARE, ONE],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return 1;
    if (!(size <= NEGLIGIBLE_DECAY)) return finishExp(size, 0, size, 0, 1, EXP_ERROR, format, settle);
    const growth = expm1Pair(size);
    const exp = addAlike(growth, ONE);
    const y = addAlike(exp, divide(ONE, exp));
    return finish(size, 0, 0.5 * y.hi, 0.5 * y.lo, 0.5 * expm1Error(size, growth.hi), format, settle);
  },
]);

/** With `g = exp(2x) - 1`, tanh is `g / (g + 2)`, whose slope in `g` is `(1 - tanh)^2 / 2`. */
export const tanh: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [addAlike, divide, expm1Error, expm1Pair, finish, NEGLIGIBLE_DECAY, NEGLIGIBLE_SQUARE],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (!(size >= NEGLIGIBLE_SQUARE)) return x;
    if (size > NEGLIGIBLE_DECAY) return x < 0 ? -1 : 1;
    const twice = 2 * size;
    const growth = expm1Pair(twice);
    const y = divide(growth, addAlike(growth, { hi: 2, lo: 0 }));
    const error = 0.5 * (1 - y.hi) * (1 - y.hi) * expm1Error(twice, growth.hi) + y.hi * 1e-30;
    return finish(size, 0, y.hi, y.lo, error, format, settle) * (x < 0 ? -1 : 1);
  },
]);

/** `log(x + sqrt(x^2 + offset))`, for finite positive `x` and an `offset` of 1 or -1. */
const inverseHyperbolic: (x: number, offset: number) => Pair = /*#__PURE__*/ libraryFunction(
  'precise.inverseHyperbolic',
  ['f64', 'f64'],
  () => [
    [add, addAlike, pair, squareRoot, twoProduct, logOfPair, LN2, NEGLIGIBLE_ONE],
    (x: number, offset: number) => {
      if (x > NEGLIGIBLE_ONE) return add(logOfPair(x, 0), LN2);
      const sum = addAlike(pair(x, 0), squareRoot(add(twoProduct(x, x), pair(offset, 0))));
      return logOfPair(sum.hi, sum.lo);
    },
  ],
);

export const asinh: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [inverseHyperbolic, finish, LOG_RELATIVE_ERROR, NEGLIGIBLE_SQUARE],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (!(size >= NEGLIGIBLE_SQUARE && size < Infinity)) return x;
    const y = inverseHyperbolic(size, 1);
    return finish(size, 0, y.hi, y.lo, y.hi * LOG_RELATIVE_ERROR, format, settle) * (x < 0 ? -1 : 1);
  },
]);

export const acosh: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [inverseHyperbolic, finish, LOG_RELATIVE_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (!(x >= 1)) return NaN;
    if (x === Infinity) return x;
    const y = inverseHyperbolic(x, -1);
    return finish(x, 0, y.hi, y.lo, y.hi * LOG_RELATIVE_ERROR, format, settle);
  },
]);

export const atanh: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [divide, pair, logOfPair, finish, LOG_RELATIVE_ERROR, NEGLIGIBLE_SQUARE],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return x;
    if (!(size < 1)) return size === 1 ? x * Infinity : NaN;
    const odds = divide(pair(1, x), pair(1, -x));
    const y = logOfPair(odds.hi, odds.lo);
    return finish(x, 0, 0.5 * y.hi, 0.5 * y.lo, y.hi * (0.5 * LOG_RELATIVE_ERROR), format, settle);
  },
]);
