// The gamma functions and the inverse error functions for binary32 arguments and results, in plain binary64.
import { f64, kernelFunction } from '@tessamp/lang';
import { ERFCINV_OF_EXP, ERFINV_RATIO } from '../tables/erfinv.js';
import { GAMMA } from '../tables/gamma.js';
import { LGAMMA_RATIO, STIRLING_CONSTANT, STIRLING_TAIL } from '../tables/lgamma.js';
import { plainSine } from './angle.js';
import { finishPlain, PLAIN_ERROR } from './binary32.js';
import { expParts } from './exp.js';
import { GAMMA_END, gammaRow, gammaSign } from './gamma.js';
import { plainLog } from './log.js';
import { nearestWhole } from './pair.js';
import { octaveRow, piecewiseParts } from './piecewise.js';
import type { Settle, UnaryPath } from './rounding.js';
import { powerOfTwo } from './scale.js';

/** `lgamma(x)` for `x` from 8 up. It is good to 2^-50. */
const stirling: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [plainLog, STIRLING_CONSTANT, STIRLING_TAIL],
  (x: number) => {
    const inverse = 1 / x;
    const z = inverse * inverse;
    const c = STIRLING_TAIL;
    const tail = c[0]! + z * (c[1]! + z * (c[2]! + z * (c[3]! + z * (c[4]! + z * (c[5]! + z * (c[6]! + z * c[7]!))))));
    const small = STIRLING_CONSTANT.hi + (STIRLING_CONSTANT.lo + inverse * (1 / 12 + z * tail));
    return (x - 0.5) * (plainLog(x) - 1) + small;
  },
]);

/** `sin(pi x) / pi`, for `|x|` under 2^42. It is good to 2^-48.5. */
const sinpiOverPi: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [nearestWhole, plainSine],
  (x: number) => {
    const steps = 512 * (x - 2 * nearestWhole(0.5 * x));
    const whole = nearestWhole(steps);
    return plainSine(whole | 0, (steps - whole) * (Math.PI / 512)) * (1 / Math.PI);
  },
]);

/**
 * Under 1/2 it takes the recurrence, and from -1/2 down the reflection formula. The terms cancel near a negative zero, so
 * `settle` must not need the estimate.
 */
export const quickLgammaf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, octaveRow, piecewiseParts, plainLog, sinpiOverPi, stirling, finishPlain, LGAMMA_RATIO],
  (x: number, format: number, settle: Settle) => {
    if (!Number.isFinite(x)) return x * x;
    if (x <= 0 && Math.floor(x) === x) return Infinity;
    const isNearZero = Math.abs(x) < 0.5;
    const t = isNearZero ? 1 + x : Math.abs(x);
    let y = f64(0);
    if (t < 8) {
      const ratio = piecewiseParts(LGAMMA_RATIO, octaveRow(t) + 8, t, 0);
      // Subtracting from zero keeps lgamma(1) positive.
      y -= (ratio.hi + ratio.lo) * (t < 1.5 ? 1 - t : 2 - t);
    } else y = stirling(t);
    let size = Math.abs(y);
    if (x < 0.5) {
      const log = plainLog(Math.abs(isNearZero ? x : x * sinpiOverPi(x)));
      y = (isNearZero ? y : -y) - log;
      size += Math.abs(log) + 1;
    }
    return finishPlain(x, y, size * 4e-15, format, settle);
  },
]);

/** `gamma(x)` for `x` from 8 to 51. Stirling's formula is under 150 there, so this is good to 2^-42. */
const gammaByStirling: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [expParts, powerOfTwo, stirling],
  (x: number) => {
    const { hi, lo, exponent } = expParts(stirling(x), 0);
    return (hi + lo) * powerOfTwo(exponent);
  },
]);

/** At a pole, and where the result is out of range. */
const extremeGamma: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64, gammaSign],
  (x: number) => {
    if (!(x < 0)) return x === 0 ? 1 / x : x * Infinity;
    return Math.floor(x) === x ? NaN : f64(gammaSign(x)) * 0;
  },
]);

const gammaByTable: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [gammaRow, piecewiseParts, GAMMA],
  (x: number) => {
    const { hi, lo } = piecewiseParts(GAMMA, gammaRow(x), x, 0);
    return hi + lo;
  },
]);

/** Apart so that V8 has less to inline for the table's own arguments. */
const gammaOffTable: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [extremeGamma, gammaByStirling, gammaByTable, sinpiOverPi, finishPlain, GAMMA_END, PLAIN_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (!(x > 0 ? x < 36 : x > -50 && Math.floor(x) !== x)) return extremeGamma(x);
    const t = x >= 1 ? x : 1 + Math.abs(x);
    let y = t < GAMMA_END ? gammaByTable(t) : gammaByStirling(t);
    if (x < 1) y = x > 0 ? y / x : 1 / (y * sinpiOverPi(x));
    return finishPlain(x, y, y * PLAIN_ERROR, format, settle);
  },
]);

export const tgammaf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, gammaByTable, gammaOffTable, finishPlain, GAMMA_END, PLAIN_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (!(x >= 1 && x < GAMMA_END)) return f64(gammaOffTable(x, format, settle));
    const y = gammaByTable(x);
    return finishPlain(x, y, y * PLAIN_ERROR, format, settle);
  },
]);

/** `erfinv(size)` for `size` in [0, 1), given also `1 - size`. The smaller of the two must be exact. */
const inverseErf: (size: number, rest: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [octaveRow, piecewiseParts, plainLog, ERFCINV_OF_EXP, ERFINV_RATIO],
  (size: number, rest: number) => {
    if (size < 0.5) {
      const ratio = piecewiseParts(ERFINV_RATIO, (size * 16) | 0, size, 0);
      return size * (ratio.hi + ratio.lo);
    }
    const log = plainLog(rest);
    const y = piecewiseParts(ERFCINV_OF_EXP, octaveRow(0.5 - log), -log, 0);
    return y.hi + y.lo;
  },
]);

export const erfinvf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [inverseErf, finishPlain, PLAIN_ERROR],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (!(size > 0 && size < 1)) return size === 0 ? x : size === 1 ? x * Infinity : NaN;
    const y = inverseErf(size, 1 - size);
    return finishPlain(size, y, y * PLAIN_ERROR, format, settle) * (x < 0 ? -1 : 1);
  },
]);

/** Ends a function of `x` that is `factor * erfcinv(q)`. */
const finishErfcinv: (x: number, q: number, factor: number, format: number, settle: Settle) => number =
  /*#__PURE__*/ kernelFunction(() => [
    [inverseErf, finishPlain, PLAIN_ERROR],
    (x: number, q: number, factor: number, format: number, settle: Settle) => {
      if (!(q > 0 && q < 2)) return q === 0 || q === 2 ? (1 - q) * factor * Infinity : NaN;
      if (q === 1) return 0;
      const y = inverseErf(Math.abs(1 - q), Math.min(q, 2 - q)) * (q < 1 ? factor : -factor);
      return finishPlain(x, y, y * PLAIN_ERROR, format, settle);
    },
  ]);

export const erfcinvf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishErfcinv],
  (q: number, format: number, settle: Settle) => finishErfcinv(q, q, 1, format, settle),
]);

export const probitf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishErfcinv],
  (p: number, format: number, settle: Settle) => finishErfcinv(p, 2 * p, -Math.SQRT2, format, settle),
]);
