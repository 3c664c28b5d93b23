// The exponentials' fast paths, from a table of powers of two and a short series.
import { f64, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { LN10, LN2 } from '../tables/constants.js';
import { EXP_FACTOR, EXP_STEP, EXPM1_RATIO, EXPM1_RATIO_ERROR } from '../tables/exp.js';
import { multiply, nearestWhole, pair, type Pair, productError, sumError, times } from './pair.js';
import { piecewiseParts } from './piecewise.js';
import { BINARY64, finish, isSureInBinary32, type Settle, type UnaryPath, UNTESTED } from './rounding.js';
import { scale } from './scale.js';

/**
 * A bound on the absolute error of `expParts`, 2^-66.4. `|r|` is under 2^-8.5 and `rest` under 2^-18, so the four
 * roundings of the series and the one of `rest` cost 2^-68.7, and cutting the series 2^-72. The power, which is under
 * 2, doubles that. Four more roundings of 2^-70 each make 2^-66.7.
 */
export const EXP_ERROR = 1e-20;

/** 2^(j / 128) to 78 bits, as a head of 26 bits and a tail. Listing them would add 2 kB to every bundle. */
const EXP_POWERS = /*#__PURE__*/ (() => {
  const powers = new Float64Array(256);
  for (let at = 0, power = pair(1, 0); at < 256; at += 2) {
    const powerHead = nearestWhole(power.hi * 33554432) / 33554432;
    powers.set([powerHead, power.hi - powerHead + power.lo], at);
    const next = multiply(power, EXP_FACTOR);
    power = pair(next.hi, next.lo);
  }
  return powers;
})();

/** 2^(16 i - 1023). On the host, building a power of two from its bits stalls the processor for 5 ns. */
const SCALES = /*#__PURE__*/ Float64Array.from({ length: 128 }, (_, i) => scale(1, 16 * i - 1023));

const scaleAt: (exponent: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [SCALES],
  (exponent: number) => SCALES[(exponent + 1023) >> 4]! * (1 << ((exponent - 1) & 15)),
]);

/** `exp(x + xLo)` as `(hi + lo) * 2^exponent`, for `|x|` up to 1,000 and `|xLo|` under 2^-30. `hi` is near [1, 2], and `lo` is under 2^-16. */
export const expParts: (x: number, xLo: number) => Pair & { readonly exponent: number } = /*#__PURE__*/ kernelFunction(
  () => [
    [nearestWhole, EXP_STEP, EXP_POWERS],
    (x: number, xLo: number) => {
      const steps = nearestWhole(x * (128 / Math.LN2));
      const rHi = x - steps * EXP_STEP.hi;
      const rLo = xLo - steps * EXP_STEP.lo;
      const r = rHi + rLo;
      // On a grid of 2^-26, so that `power + power * rHead` is exact.
      const rHead = rHi + 100663296 - 100663296;
      const square = r * r;
      const series = 1 / 2 + r * (1 / 6) + square * (1 / 24 + r * (1 / 120) + square * (1 / 720));
      const rest = rHi - rHead + rLo + square * series;
      const k = steps | 0;
      const at = (k & 127) << 1;
      const power = EXP_POWERS[at]!;
      const powerLo = EXP_POWERS[at + 1]!;
      return { hi: power + power * rHead, lo: powerLo * (1 + rHead) + (power + powerLo) * rest, exponent: k >> 7 };
    },
  ],
);

/**
 * Ends a function `f(x, y)` that is `exp(t + tLo) / 2^halvings`. `error` is `EXP_ERROR`, plus twice the error of the
 * exponent. Each argument is a plain number, so that V8 allocates nothing.
 */
type FinishExp = (
  x: number,
  y: number,
  t: number,
  tLo: number,
  halvings: number,
  error: number,
  format: number,
  settle: Settle,
) => number;

/** `finishExp` for any `t`. It leaves the test to `settle`, which can round to a subnormal. */
const settleExp: FinishExp = /*#__PURE__*/ kernelFunction(() => [
  [f64, expParts],
  (x: number, y: number, t: number, tLo: number, halvings: number, error: number, format: number, settle: Settle) => {
    if (!(Math.abs(t) < 750)) return t < 0 ? 0 : t * Infinity;
    const { hi, lo, exponent } = expParts(t, tLo);
    return f64(settle(x, y, hi, lo, error, (exponent - halvings) | 0, format));
  },
]);

export const finishExp: FinishExp = /*#__PURE__*/ kernelFunction(() => [
  [f64, expParts, isSureInBinary32, settleExp, scaleAt, BINARY64, UNTESTED],
  (x: number, y: number, t: number, tLo: number, halvings: number, error: number, format: number, settle: Settle) => {
    if (format !== UNTESTED && Math.abs(t) < 707) {
      const { hi, lo, exponent } = expParts(t, tLo);
      const result = hi + (lo + error);
      const scaled = result * scaleAt(exponent - halvings);
      if (format === BINARY64 ? result === hi + (lo - error) : isSureInBinary32(scaled, format)) return scaled;
    }
    return f64(settleExp(x, y, t, tLo, halvings, error, format, settle));
  },
]);

export const exp: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishExp, EXP_ERROR],
  (x: number, format: number, settle: Settle) => finishExp(x, 0, x, 0, 0, EXP_ERROR, format, settle),
]);

/** The exponent is off by 2^-94 at most, for which `EXP_ERROR` has room. */
const expInBase: (x: number, logOfBase: Pair, format: number, settle: Settle) => number = /*#__PURE__*/ kernelFunction(
  () => [
    [productError, finishExp, EXP_ERROR],
    (x: number, logOfBase: Pair, format: number, settle: Settle) => {
      const t = x * logOfBase.hi;
      return finishExp(x, 0, t, productError(x, logOfBase.hi, t) + x * logOfBase.lo, 0, EXP_ERROR, format, settle);
    },
  ],
);

export const exp2: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [expInBase, LN2],
  (x: number, format: number, settle: Settle) => expInBase(x, LN2, format, settle),
]);

export const exp10: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [expInBase, LN10],
  (x: number, format: number, settle: Settle) => expInBase(x, LN10, format, settle),
]);

/** `exp(x) - 1`, for `|x|` from 2^-60 to 600, with a `lo` of up to 2^-14 of `hi`. */
export const expm1Parts: (x: number) => Pair = /*#__PURE__*/ libraryFunction('precise.expm1Parts', ['f64'], () => [
  [sumError, times, piecewiseParts, expParts, scaleAt, EXPM1_RATIO],
  (x: number) => {
    if (Math.abs(x) <= 0.25) return times(piecewiseParts(EXPM1_RATIO, 0, x, 0), x);
    const y = expParts(x, 0);
    const power = scaleAt(y.exponent);
    const hi = y.hi * power - 1;
    return { hi, lo: sumError(y.hi * power, -1, hi) + y.lo * power };
  },
]);

/** The absolute error of `growth = expm1Parts(x)`. The power of two is at most `1.01 exp(x)`, and `lo` rounds once more. */
export const expm1Error: (x: number, growth: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [EXP_ERROR, EXPM1_RATIO_ERROR],
  (x: number, growth: number) =>
    Math.abs(x) <= 0.25
      ? growth * (EXPM1_RATIO_ERROR[0]! + x * x * (x * x) * EXPM1_RATIO_ERROR[1]!)
      : (growth + 1) * (1.1 * EXP_ERROR) + 1e-31,
]);

export const expm1: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [expm1Error, expm1Parts, finish, finishExp, EXP_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (!(Math.abs(x) > 5e-17)) return x;
    // From here up, 1 is under 2^-86 of the result.
    if (x > 60) return finishExp(x, 0, x, 0, 0, EXP_ERROR, format, settle);
    if (x < -50) return -1;
    const y = expm1Parts(x);
    return finish(x, 0, y.hi, y.lo, expm1Error(x, y.hi), format, settle);
  },
]);
