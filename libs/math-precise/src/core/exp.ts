// The exponentials. A table gives 68 bits, and a triple-double series decides the few results that need more.
import { f64, i32, kernelFunction } from '@tessamp/lang';
import { libraryFunction, rareFunction } from '@tessamp/lang/internal';
import { LN10_TRIPLE, LN2_TRIPLE } from '../tables/constants.js';
import { EXP_POWERS, EXP_STEP, EXPM1_RATIO } from '../tables/exp.js';
import { add, nearestWhole, ONE, pair, type Pair, productError, scaled, times } from './pair.js';
import { piecewise } from './piecewise.js';
import { BINARY64, decideBinary32, round, roundScaled, type UnaryCore } from './rounding.js';
import { powerOfTwo, scale } from './scale.js';
import { factorialSeries, multiplyAdd, roundTriple, triple, type Triple, tripleProduct } from './triple.js';

/** A bound on the error of `expParts`, 2^-66.4. */
export const EXP_ERROR = 1e-20;

/** 2^(16 i - 1023). On the host, building a power of two from its bits stalls the processor for 5 ns. */
const SCALES = /*#__PURE__*/ Float64Array.from({ length: 128 }, (_, i) => scale(1, 16 * i - 1023));

/** `exp(x + xLo)` as `(hi + lo) * 2^exponent`, for `|x|` up to 1,000. `hi` is near [1, 2], and `lo` is under 2^-16. */
const expParts: (x: number, xLo: number) => Pair & { readonly exponent: number } = /*#__PURE__*/ kernelFunction(() => [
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
]);

/** `tryExp` for any `x`, with no margin beyond `error`. */
const tryExpScaled: (x: number, xLo: number, error: number, format: number) => number = /*#__PURE__*/ rareFunction(
  'precise.tryExpScaled',
  ['f64', 'f64', 'f64', 'i32'],
  () => [
    [expParts, roundScaled],
    (x: number, xLo: number, error: number, format: number) => {
      if (!(Math.abs(x) < 750)) return x < 0 ? 0 : x * Infinity;
      const y = expParts(x, xLo);
      const result = roundScaled(y.hi, y.lo + error, y.exponent, format);
      return result === roundScaled(y.hi, y.lo - error, y.exponent, format) ? result : NaN;
    },
  ],
);

/** `exp(x + xLo)` rounded to `format`, or NaN if a relative error of half of `error` leaves the rounding open. */
export const tryExp: (x: number, xLo: number, error: number, format: number) => number = /*#__PURE__*/ kernelFunction(
  () => [
    [f64, expParts, decideBinary32, tryExpScaled, BINARY64, SCALES],
    (x: number, xLo: number, error: number, format: number) => {
      if (!(Math.abs(x) < 708)) return f64(tryExpScaled(x, xLo, error, format));
      const y = expParts(x, xLo);
      const biased = y.exponent + 1023;
      const power = SCALES[biased >> 4]! * (1 << (biased & 15));
      if (format !== BINARY64) return decideBinary32(y.hi * power, y.lo * power, error * power);
      const result = y.hi + (y.lo + error);
      return result === y.hi + (y.lo - error) ? result * power : NaN;
    },
  ],
);

/** `exp(x + xLo)` within 0.5001 ULP. */
export const roundedExp: (x: number, xLo: number, format: number) => number = /*#__PURE__*/ libraryFunction(
  'precise.roundedExp',
  ['f64', 'f64', 'i32'],
  () => [
    [tryExp, tryExpScaled],
    (x: number, xLo: number, format: number) => {
      const result = tryExp(x, xLo, 0, format);
      return Number.isNaN(result) ? tryExpScaled(x, xLo, 0, format) : result;
    },
  ],
);

const accurateExpOfParts: (hi: number, mid: number, lo: number, format: number) => number = /*#__PURE__*/ rareFunction(
  'precise.accurateExpOfParts',
  ['f64', 'f64', 'f64', 'i32'],
  () => [
    [i32, nearestWhole, multiplyAdd, triple, factorialSeries, roundTriple, LN2_TRIPLE],
    (hi: number, mid: number, lo: number, format: number) => {
      if (Number.isNaN(hi)) return hi;
      const octaves = nearestWhole(hi * Math.LOG2E);
      const y = factorialSeries(multiplyAdd(triple(-octaves), LN2_TRIPLE, { hi, mid, lo }), 0, 1);
      // Powers such as 10^23 are exact ties. The series misses them by under 2^-140, and the known inexact results
      // stay 2^-120 away, so what is under 2^-130 is noise.
      const exact = { hi: y.hi, mid: Math.abs(y.mid) < 7e-40 ? 0 : y.mid, lo: Math.abs(y.lo) < 7e-40 ? 0 : y.lo };
      return roundTriple(exact, i32(octaves), format);
    },
  ],
);

/** `exp(x)`, correctly rounded, for `|x|` of a few thousand at most. */
export const accurateExp: (x: Triple, format: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [accurateExpOfParts],
  (x: Triple, format: number) => accurateExpOfParts(x.hi, x.mid, x.lo, format),
]);

export const exp: UnaryCore = /*#__PURE__*/ libraryFunction('precise.expTo', ['f64', 'i32'], () => [
  [f64, tryExp, accurateExpOfParts, EXP_ERROR],
  (x: number, format: number) => {
    const result = tryExp(x, 0, EXP_ERROR, format);
    return Number.isNaN(result) ? f64(accurateExpOfParts(x, 0, 0, format)) : result;
  },
]);

const expInBase: (x: number, logOfBase: Triple, format: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [productError, tryExp, accurateExp, tripleProduct, triple, EXP_ERROR],
  (x: number, logOfBase: Triple, format: number) => {
    const hi = x * logOfBase.hi;
    const result = tryExp(hi, productError(x, logOfBase.hi, hi) + x * logOfBase.mid, EXP_ERROR, format);
    return Number.isNaN(result) ? accurateExp(tripleProduct(triple(x), logOfBase), format) : result;
  },
]);

export const exp2: UnaryCore = /*#__PURE__*/ libraryFunction('precise.exp2To', ['f64', 'i32'], () => [
  [expInBase, LN2_TRIPLE],
  (x: number, format: number) => expInBase(x, LN2_TRIPLE, format),
]);

export const exp10: UnaryCore = /*#__PURE__*/ libraryFunction('precise.exp10To', ['f64', 'i32'], () => [
  [expInBase, LN10_TRIPLE],
  (x: number, format: number) => expInBase(x, LN10_TRIPLE, format),
]);

/** `exp(x) - 1` to 66 bits, for `|x|` from 2^-60 to 600. */
export const expm1Pair: (x: number) => Pair = /*#__PURE__*/ libraryFunction('precise.expm1Pair', ['f64'], () => [
  [f64, add, pair, scaled, times, piecewise, expParts, powerOfTwo, EXPM1_RATIO, ONE],
  (x: number) => {
    if (Math.abs(x) <= 0.25) return times(piecewise(EXPM1_RATIO, 0, x, 0), x);
    const y = expParts(x, 0);
    return add(scaled(pair(y.hi, y.lo), powerOfTwo(y.exponent)), scaled(ONE, f64(-1)));
  },
]);

export const expm1: UnaryCore = /*#__PURE__*/ libraryFunction('precise.expm1To', ['f64', 'i32'], () => [
  [expm1Pair, roundedExp, round],
  (x: number, format: number) => {
    if (!(Math.abs(x) > 5e-17)) return x;
    if (x > 50) return roundedExp(x, 0, format);
    const y = expm1Pair(Math.max(x, -50));
    return round(y.hi, y.lo, format);
  },
]);
