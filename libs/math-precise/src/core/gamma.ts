// The fast paths of the gamma function and its logarithm. Outside its own table, gamma is the exponential of the
// logarithm.
import { f64, kernelFunction } from '@tessamp/lang';
import { libraryFunction, rareFunction } from '@tessamp/lang/internal';
import { INVERSE_PI, PI } from '../tables/constants.js';
import { GAMMA, GAMMA_ERRORS } from '../tables/gamma.js';
import {
  LGAMMA_RATIO,
  LGAMMA_RATIO_ERROR,
  LGAMMA_SLOPES,
  LGAMMA_SLOPES_ERROR,
  LGAMMA_ZEROS,
  STIRLING_CONSTANT,
  STIRLING_TAIL,
} from '../tables/lgamma.js';
import { reduceHalfTurns, SINE_ERROR, sineParts } from './angle.js';
import { EXP_ERROR, finishExp } from './exp.js';
import { LOG_ABSOLUTE_ERROR, LOG_RELATIVE_ERROR, log1pPair, logOfPair, logPair } from './log.js';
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
import { octaveRow, piecewise, piecewiseParts } from './piecewise.js';
import { finish, type Settle, TINY, type UnaryPath } from './rounding.js';
import { hasSignBit, powerOfTwo } from './scale.js';
import { sinpiPair } from './trig.js';

/** From here up, every binary64 number is whole. */
const ALL_WHOLE = 4503599627370496;
/** The last argument at which lgamma is finite. */
const LGAMMA_END = 2.5599833278516383e305;
/** Where the table of gamma ends. */
export const GAMMA_END = 13;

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
 * The absolute error of `lgammaPair(x)`. Stirling's formula multiplies the error of the logarithm by `x`, and its series
 * is under 2^-17.5 with eight roundings. The table's values are under `1.15 |x|`. Below 1/2 there is one more logarithm,
 * and below -1/2 a sine.
 */
const lgammaError: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [LGAMMA_RATIO_ERROR, LOG_ABSOLUTE_ERROR, SINE_ERROR],
  (x: number) =>
    Math.abs(x) * (Math.abs(x) < 8 ? 1.15 * LGAMMA_RATIO_ERROR : LOG_ABSOLUTE_ERROR) +
    (Math.abs(x) < 0.5 ? LOG_ABSOLUTE_ERROR : x > 0 ? 8e-21 : 8e-21 + LOG_ABSOLUTE_ERROR + SINE_ERROR),
]);

/**
 * Near a negative zero the reflection formula cancels. With `d` the offset from the nearest pole and `z` that of the
 * zero, lgamma is `(d - z) slope(d) - log(d / z)`, where both terms vanish at the zero. The zeros are known to 2^-140.
 */
const lgammaNearNegativeZero: (x: number) => Pair & { readonly error: number } = /*#__PURE__*/ rareFunction(
  'precise.lgammaNearNegativeZero',
  ['f64'],
  () => [
    [
      add,
      divide,
      multiply,
      nearestWhole,
      scaled,
      twoSum,
      log1pPair,
      piecewise,
      LGAMMA_SLOPES,
      LGAMMA_SLOPES_ERROR,
      LGAMMA_ZEROS,
      LOG_RELATIVE_ERROR,
    ],
    (x: number) => {
      const cell = Math.floor(-16 * x);
      let row = 0;
      while (LGAMMA_ZEROS[4 * row]! < cell) row = (row + 1) & 0xff;
      const zero = { hi: LGAMMA_ZEROS[4 * row + 1]!, lo: LGAMMA_ZEROS[4 * row + 2]! };
      const offset = x + nearestWhole((cell + 0.5) * (1 / 16));
      const distance = add(twoSum(offset, -zero.hi), { hi: -zero.lo, lo: -LGAMMA_ZEROS[4 * row + 3]! });
      const smooth = multiply(distance, piecewise(LGAMMA_SLOPES, row, offset, 0));
      const log = log1pPair(divide(distance, zero));
      const y = add(smooth, scaled(log, -1));
      const error = Math.abs(smooth.hi) * LGAMMA_SLOPES_ERROR + Math.abs(log.hi) * LOG_RELATIVE_ERROR + 1e-40;
      return { hi: y.hi, lo: y.lo, error };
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
const lgammaOfHuge: (x: number) => Pair = /*#__PURE__*/ rareFunction('precise.lgammaOfHuge', ['f64'], () => [
  [pair, scaled, times, logOfPair, powerOfTwo, STIRLING_CONSTANT],
  (x: number) => {
    const log = logOfPair(x, 0);
    const shrink = powerOfTwo(-128);
    const y = times({ hi: log.hi - 1, lo: log.lo }, x * shrink);
    return scaled(pair(y.hi, y.lo + (STIRLING_CONSTANT.hi - 0.5 * (log.hi - 1)) * shrink), powerOfTwo(128));
  },
]);

/** `lgamma` where the usual formulas overflow or cancel. */
const unusualLgamma: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [lgammaNearNegativeZero, lgammaOfHuge, finish, LGAMMA_END, LOG_ABSOLUTE_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (!(x <= LGAMMA_END)) return x * Infinity;
    const y = x < 0 ? lgammaNearNegativeZero(x) : { ...lgammaOfHuge(x), error: x * LOG_ABSOLUTE_ERROR };
    return finish(x, 0, y.hi, y.lo, y.error, format, settle);
  },
]);

/** Below 1/2 and from 2^52 up, apart so that V8 has less to inline for the rest. */
const otherLgamma: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, lgammaByReflection, lgammaError, lgammaNearZero, unusualLgamma, finish],
  (x: number, format: number, settle: Settle) => {
    if (x <= 0 && Math.floor(x) === x) return Infinity;
    if (x < 0.5) {
      const y = x > -0.5 ? lgammaNearZero(x) : lgammaByReflection(x);
      if (x > -2 || Math.abs(y.hi) >= 0.5) return finish(x, 0, y.hi, y.lo, lgammaError(x), format, settle);
    }
    return f64(unusualLgamma(x, format, settle));
  },
]);

/** The table's relative bound also covers Stirling's formula. */
export const lgamma: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, lgammaByTable, stirling, otherLgamma, finish, ALL_WHOLE, LGAMMA_RATIO_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (!(x >= 0.5 && x < ALL_WHOLE)) return f64(otherLgamma(x, format, settle));
    const y = x >= 8 ? stirling(x) : lgammaByTable(x);
    return finish(x, 0, y.hi, y.lo, y.hi * LGAMMA_RATIO_ERROR, format, settle);
  },
]);

/** The piece of `GAMMA` that holds `x`. */
export const gammaRow = (x: number): number => ((x * 8) | 0) - 8;

/** `gamma(1 + x) / x`, for `x` in (0, 1). */
const gammaByRecurrence: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [gammaRow, piecewise, divide, finish, GAMMA, GAMMA_ERRORS],
  (x: number, format: number, settle: Settle) => {
    const row = gammaRow(1 + x);
    const y = divide(piecewise(GAMMA, row, 1 + x, 1 - (1 + x) + x), { hi: x, lo: 0 });
    return finish(x, 0, y.hi, y.lo, y.hi * GAMMA_ERRORS[row]!, format, settle);
  },
]);

/** `pi / (gamma(1 - x) sin(pi x))`. Heads of 26 bits carry it to 75, at half the cost of `multiply` and `divide`. */
const gammaByReflection: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [gammaRow, piecewiseParts, reduceHalfTurns, sineParts, head, finish, GAMMA, GAMMA_ERRORS, PI, SINE_ERROR],
  (x: number, format: number, settle: Settle) => {
    const row = gammaRow(1 - x);
    const mirror = piecewiseParts(GAMMA, row, 1 - x, 1 - (1 - x) - x);
    const angle = reduceHalfTurns(x);
    const sine = sineParts(angle.steps, angle.hi, angle.lo);
    const wholeSine = sine.hi + sine.lo;
    const wholeMirror = mirror.hi + mirror.lo;
    const mirrorHead = head(wholeMirror);
    const sineHead = head(wholeSine);
    const product = mirrorHead * sineHead;
    const productLo = mirrorHead * (sine.hi - sineHead + sine.lo) + (mirror.hi - mirrorHead + mirror.lo) * wholeSine;
    const inverse = 1 / (wholeMirror * wholeSine);
    const quotient = head(PI.hi * inverse);
    const productHead = head(product);
    const remainder = PI.hi - quotient * productHead - quotient * (product - productHead + productLo) + PI.lo;
    return finish(x, 0, quotient, remainder * inverse, quotient * (GAMMA_ERRORS[row]! + SINE_ERROR), format, settle);
  },
]);

/** A function of its own, which keeps the rest of `tgamma` small enough to be inlined into a kernel. */
const logOfGamma: (x: number) => Pair = /*#__PURE__*/ rareFunction('precise.logOfGamma', ['f64'], () => [
  [lgammaPair],
  (x: number) => lgammaPair(x),
]);

/** Gamma underflows before -200, and the logarithm's error grows with `|x|`. */
const ERROR_ABOVE_ZERO = /*#__PURE__*/ (() => EXP_ERROR + 2 * lgammaError(172))();
const ERROR_BELOW_ZERO = /*#__PURE__*/ (() => EXP_ERROR + 2 * lgammaError(-200))();

/** `settle` gets an estimate of the magnitude. */
const gammaByExp: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [logOfGamma, gammaSign, finishExp, ERROR_ABOVE_ZERO, ERROR_BELOW_ZERO],
  (x: number, format: number, settle: Settle) => {
    if (!(x < 172)) return x * Infinity;
    const y = logOfGamma(x);
    return gammaSign(x) * finishExp(x, 0, y.hi, y.lo, 0, x > 0 ? ERROR_ABOVE_ZERO : ERROR_BELOW_ZERO, format, settle);
  },
]);

const gammaOffTable: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [gammaByRecurrence, gammaByReflection, gammaByExp, GAMMA_END, TINY],
  (x: number, format: number, settle: Settle) => {
    if (x > TINY && x < 1) return gammaByRecurrence(x, format, settle);
    if (x <= 0 && Math.floor(x) === x) return x === 0 ? 1 / x : NaN;
    return x < -TINY && 1 - x < GAMMA_END ? gammaByReflection(x, format, settle) : gammaByExp(x, format, settle);
  },
]);

export const tgamma: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, gammaRow, piecewiseParts, gammaOffTable, finish, GAMMA, GAMMA_END, GAMMA_ERRORS],
  (x: number, format: number, settle: Settle) => {
    if (!(x >= 1 && x < GAMMA_END)) return f64(gammaOffTable(x, format, settle));
    const row = gammaRow(x);
    const { hi, lo } = piecewiseParts(GAMMA, row, x, 0);
    return finish(x, 0, hi, lo, hi * GAMMA_ERRORS[row]!, format, settle);
  },
]);
