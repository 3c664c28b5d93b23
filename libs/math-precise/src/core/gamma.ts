// The gamma function and its logarithm. Outside its own table, gamma is the exponential of the logarithm, which
// therefore has an absolute error under 2^-65 wherever gamma is finite.
import { kernelFunction } from '@tessamp/lang';
import { libraryFunction, rareFunction } from '@tessamp/lang/internal';
import { INVERSE_PI, PI } from '../tables/constants.js';
import { GAMMA } from '../tables/gamma.js';
import { LGAMMA_RATIO, LGAMMA_SLOPES, LGAMMA_ZEROS, STIRLING_CONSTANT, STIRLING_TAIL } from '../tables/lgamma.js';
import { reduceHalfTurns, sineParts } from './angle.js';
import { roundedExp } from './exp.js';
import { log1pPair, logOfPair, logPair } from './log.js';
import {
  add,
  divide,
  head,
  multiply,
  nearestWhole,
  pair,
  type Pair,
  productError,
  scaled,
  times,
  twoSum,
} from './pair.js';
import { octaveRow, piecewise } from './piecewise.js';
import { round, roundScaled, type UnaryCore } from './rounding.js';
import { hasSignBit, powerOfTwo } from './scale.js';
import { sinpiPair } from './trig.js';

/** From here up, every binary64 number is whole. */
const ALL_WHOLE = 4503599627370496;
/** Where the table of gamma ends. */
const GAMMA_END = 13;

/** `lgamma(x + xLo)` over its factor `x - 1` below 3/2, or `x - 2` above, for `x` in [1/2, 8). */
const lgammaRatio: (x: number, xLo: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [piecewise, octaveRow, LGAMMA_RATIO],
  (x: number, xLo: number) => piecewise(LGAMMA_RATIO, octaveRow(x) + 8, x, xLo),
]);

/** Stirling's formula, `(x - 1/2)(log x - 1) + constant + 1 / (12 x) + …`, for `x` from 8 to 2^52. */
const stirling: (x: number) => Pair = /*#__PURE__*/ libraryFunction('precise.stirling', ['f64'], () => [
  [head, pair, productError, logPair, STIRLING_CONSTANT, STIRLING_TAIL],
  (x: number) => {
    const inverse = 1 / x;
    const z = inverse * inverse;
    let tail = STIRLING_TAIL[7]!;
    for (let k = 6; k >= 0; k--) tail = STIRLING_TAIL[k]! + z * tail;
    // On the constant's grid of 2^-28, so that both their sum and the remainder below are exact.
    const twelfth = inverse * (1 / 12) + 25165824 - 25165824;
    const xHead = head(x);
    const remainder = 1 - 12 * twelfth * xHead - 12 * twelfth * (x - xHead);
    const small = STIRLING_CONSTANT.hi + twelfth;
    const smallLo = STIRLING_CONSTANT.lo + inverse * (remainder * (1 / 12) + z * tail);

    const log = logPair(x);
    const main = (x - 0.5) * (log.hi - 1);
    const mainLo = productError(x - 0.5, log.hi - 1, main) + (x - 0.5) * log.lo;
    const hi = main + small;
    return pair(hi, main - hi + small + mainLo + smallLo);
  },
]);

/** For `x` in [1/2, 8). */
const lgammaByTable: (x: number) => Pair = /*#__PURE__*/ libraryFunction('precise.lgammaByTable', ['f64'], () => [
  [lgammaRatio, times],
  (x: number) => times(lgammaRatio(x, 0), x < 1.5 ? x - 1 : x - 2),
]);

/** `lgamma(1 + x) - log |x|`, for `|x|` under 1/2. */
const lgammaNearZero: (x: number) => Pair = /*#__PURE__*/ libraryFunction('precise.lgammaNearZero', ['f64'], () => [
  [lgammaRatio, add, scaled, times, logOfPair],
  (x: number) => {
    // Rounding must not reach 3/2, where the table changes its factor.
    const next = Math.min(1 + x, 1.4999999999999998);
    return add(times(lgammaRatio(next, 1 - next + x), x), scaled(logOfPair(Math.abs(x), 0), -1));
  },
]);

/** The reflection formula, `-log |x sin(pi x) / pi| - lgamma(-x)`, for `x` from -1/2 down that is not whole. */
const lgammaByReflection: (x: number) => Pair = /*#__PURE__*/ libraryFunction(
  'precise.lgammaByReflection',
  ['f64'],
  () => [
    [add, multiply, scaled, times, logOfPair, sinpiPair, lgammaByTable, stirling, INVERSE_PI],
    (x: number) => {
      const sine = sinpiPair(x, 0);
      const product = multiply(times(sine, sine.hi < 0 ? x : -x), INVERSE_PI);
      return scaled(add(logOfPair(product.hi, product.lo), x > -8 ? lgammaByTable(-x) : stirling(-x)), -1);
    },
  ],
);

/** `log |gamma(x)|`, for `|x|` under 2^52 that is not a pole. */
const lgammaPair: (x: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [stirling, lgammaByTable, lgammaNearZero, lgammaByReflection],
  (x: number) => {
    if (x >= 8) return stirling(x);
    if (x >= 0.5) return lgammaByTable(x);
    return x > -0.5 ? lgammaNearZero(x) : lgammaByReflection(x);
  },
]);

/**
 * Near a negative zero the reflection formula cancels. With `d` the offset from the nearest pole and `z` that of the
 * zero, lgamma is `(d - z) slope(d) - log(d / z)`, where both terms vanish at the zero.
 */
const lgammaNearNegativeZero: UnaryCore = /*#__PURE__*/ rareFunction(
  'precise.lgammaNearNegativeZero',
  ['f64', 'i32'],
  () => [
    [add, divide, multiply, nearestWhole, scaled, twoSum, log1pPair, piecewise, round, LGAMMA_SLOPES, LGAMMA_ZEROS],
    (x: number, format: number) => {
      const cell = Math.floor(-16 * x);
      let row = 0;
      while (LGAMMA_ZEROS[4 * row]! < cell) row = (row + 1) & 0xff;
      const zero = { hi: LGAMMA_ZEROS[4 * row + 1]!, lo: LGAMMA_ZEROS[4 * row + 2]! };
      const offset = x + nearestWhole((cell + 0.5) * (1 / 16));
      const distance = add(twoSum(offset, -zero.hi), { hi: -zero.lo, lo: -LGAMMA_ZEROS[4 * row + 3]! });
      const smooth = multiply(distance, piecewise(LGAMMA_SLOPES, row, offset, 0));
      const y = add(smooth, scaled(log1pPair(divide(distance, zero)), -1));
      return round(y.hi, y.lo, format);
    },
  ],
);

/** The sign of gamma, as an integer. It is that of a zero, and 1 at the other poles. */
export const gammaSign: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [hasSignBit],
  (x: number) => {
    if (x > 0) return 1;
    if (x === 0) return hasSignBit(x) ? -1 : 1;
    const whole = Math.floor(x);
    return whole < x && Math.floor(whole * 0.5) !== whole * 0.5 ? -1 : 1;
  },
]);

/** Stirling's formula without its series, for `x` from 2^52 up, where `x - 1/2` would round. */
const lgammaOfHuge: UnaryCore = /*#__PURE__*/ rareFunction('precise.lgammaOfHuge', ['f64', 'i32'], () => [
  [times, logOfPair, powerOfTwo, roundScaled, STIRLING_CONSTANT],
  (x: number, format: number) => {
    const log = logOfPair(x, 0);
    const shrink = powerOfTwo(-128);
    const y = times({ hi: log.hi - 1, lo: log.lo }, x * shrink);
    return roundScaled(y.hi, y.lo + (STIRLING_CONSTANT.hi - 0.5 * (log.hi - 1)) * shrink, 128, format);
  },
]);

export const lgamma: UnaryCore = /*#__PURE__*/ libraryFunction('precise.lgammaTo', ['f64', 'i32'], () => [
  [lgammaPair, lgammaOfHuge, lgammaNearNegativeZero, round, ALL_WHOLE],
  (x: number, format: number) => {
    if (x <= 0 && Math.floor(x) === x) return Infinity;
    if (!(x < ALL_WHOLE)) return x < Infinity ? lgammaOfHuge(x, format) : x;
    const y = lgammaPair(x);
    return x < -2 && Math.abs(y.hi) < 0.5 ? lgammaNearNegativeZero(x, format) : round(y.hi, y.lo, format);
  },
]);

/** `gamma(x + xLo)`, for `x` from 1 to `GAMMA_END`. */
const gammaPair: (x: number, xLo: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [piecewise, GAMMA],
  (x: number, xLo: number) => piecewise(GAMMA, ((x * 8) | 0) - 8, x, xLo),
]);

/** `gamma(1 + x) / x`, for `x` in (0, 1). */
const gammaByRecurrence: UnaryCore = /*#__PURE__*/ libraryFunction('precise.gammaByRecurrence', ['f64', 'i32'], () => [
  [gammaPair, divide, round],
  (x: number, format: number) => {
    const y = divide(gammaPair(1 + x, 1 - (1 + x) + x), { hi: x, lo: 0 });
    return round(y.hi, y.lo, format);
  },
]);

/** `pi / (gamma(1 - x) sin(pi x))`. Heads of 26 bits carry it to 75, at half the cost of `multiply` and `divide`. */
const gammaByReflection: UnaryCore = /*#__PURE__*/ libraryFunction('precise.gammaByReflection', ['f64', 'i32'], () => [
  [gammaPair, reduceHalfTurns, sineParts, head, round, PI],
  (x: number, format: number) => {
    const mirror = gammaPair(1 - x, 1 - (1 - x) - x);
    const angle = reduceHalfTurns(x);
    const sine = sineParts(angle.steps, angle.hi, angle.lo);
    const wholeSine = sine.hi + sine.lo;
    const mirrorHead = head(mirror.hi);
    const sineHead = head(wholeSine);
    const product = mirrorHead * sineHead;
    const productLo = mirrorHead * (sine.hi - sineHead + sine.lo) + (mirror.hi - mirrorHead + mirror.lo) * wholeSine;
    const inverse = 1 / (mirror.hi * wholeSine);
    const quotient = head(PI.hi * inverse);
    const productHead = head(product);
    const remainder = PI.hi - quotient * productHead - quotient * (product - productHead + productLo) + PI.lo;
    return round(quotient, remainder * inverse, format);
  },
]);

const gammaByExp: UnaryCore = /*#__PURE__*/ libraryFunction('precise.gammaByExp', ['f64', 'i32'], () => [
  [lgammaPair, gammaSign, roundedExp],
  (x: number, format: number) => {
    if (!(x < 172)) return x * Infinity;
    const y = lgammaPair(x);
    return gammaSign(x) * roundedExp(y.hi, y.lo, format);
  },
]);

export const tgamma: UnaryCore = /*#__PURE__*/ libraryFunction('precise.tgammaTo', ['f64', 'i32'], () => [
  [gammaPair, gammaByRecurrence, gammaByReflection, gammaByExp, round, GAMMA_END],
  (x: number, format: number) => {
    if (x >= 1 && x < GAMMA_END) {
      const y = gammaPair(x, 0);
      return round(y.hi, y.lo, format);
    }
    if (x <= 0 && Math.floor(x) === x) return x === 0 ? 1 / x : NaN;
    if (x < -1e-200 && 1 - x < GAMMA_END) return gammaByReflection(x, format);
    return x > 1e-200 && x < 1 ? gammaByRecurrence(x, format) : gammaByExp(x, format);
  },
]);
