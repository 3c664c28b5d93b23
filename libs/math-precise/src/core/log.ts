// The logarithms' fast paths, from a table of short inverses and a series.
import { f64, f64HighBits, f64LowBits, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { LOG10_E, LOG2_E } from '../tables/constants.js';
import { LOG_OCTAVE, LOG_POINTS } from '../tables/log.js';
import { add, head, ONE, pair, type Pair } from './pair.js';
import { finish, type Settle, type UnaryPath } from './rounding.js';

/**
 * Bounds on the error of `logPair`: 2^-76 outright, and 2^-66 of the result. `|r|` is under 2^-8.4, so the terms from
 * r^3 / 3 on are under 2^-26.8. Their six roundings cost 2^-77.2, and cutting the series 2^-78.8. A result under 2^-10
 * has no base, and its error shrinks with r^3. Both bounds have room for 2^-100 more of the result. The second has
 * room for 2^-72 of it, and for 2^-100 outright where the result is above 2^-27.
 */
export const LOG_ABSOLUTE_ERROR = 1.4e-23;
export const LOG_RELATIVE_ERROR = 1.4e-20;

/** `log x = base + baseLo + log(1 + r)`, where `|r|` is under 2^-8, and `base` is zero or about as large at least. */
interface Reduced {
  readonly base: number;
  readonly baseLo: number;
  readonly r: number;
}

const reduce: (x: number) => Reduced = /*#__PURE__*/ kernelFunction(() => [
  [f64, f64HighBits, f64LowBits, LOG_OCTAVE, LOG_POINTS],
  (x: number) => {
    const isTiny = x < 1e-300;
    const normal = isTiny ? x * 4503599627370496 : x;
    const bits = f64HighBits(normal);
    const exponent = f64((bits >> 20) - (isTiny ? 1075 : 1023));
    const fraction = bits & 0xfffff;
    const at = 3 * ((fraction + 0x800) >> 12);
    const inverse = LOG_POINTS[at]! * (1 / 0x100000);
    return {
      // Exact. Just under 1, the two terms cancel, and so do those of `baseLo`.
      base: exponent * LOG_OCTAVE.hi + LOG_POINTS[at + 1]!,
      baseLo: exponent * LOG_OCTAVE.lo + LOG_POINTS[at + 2]!,
      // The significand times its 9-bit inverse, less 1, which is exact too.
      r: inverse * (fraction | 0x100000) - 1 + inverse * (1 / 0x100000000) * f64LowBits(normal),
    };
  },
]);

/** `log x` for finite positive `x`. */
export const logPair: (x: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [reduce, head, pair],
  (x: number) => {
    const { base, baseLo, r } = reduce(x);
    const rHead = head(r);
    const halfSquare = 0.5 * rHead * rHead;
    const linear = base + r;
    const hi = linear - halfSquare;
    const lost = base - linear + r + (linear - hi - halfSquare) + 0.5 * (rHead - r) * (rHead + r);
    const square = r * r;
    const series = 1 / 3 - r * (1 / 4) + square * (1 / 5 - r * (1 / 6) + square * (1 / 7 - r * (1 / 8)));
    return pair(hi, baseLo + lost + square * r * series);
  },
]);

/** `log x` in plain binary64, for finite positive `x`. It is good to 2^-52 of itself, plus the series' cut: 2^-53, or 2^-43 of it. */
export const plainLog: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [reduce],
  (x: number) => {
    const { base, baseLo, r } = reduce(x);
    const square = r * r;
    return base + r + (baseLo + square * (r * (1 / 3) - 1 / 2 + square * (r * (1 / 5) - 1 / 4)));
  },
]);

/** `log(hi + lo)`, for a positive pair that is not within 2^-30 of 1. */
export const logOfPair: (hi: number, lo: number) => Pair = /*#__PURE__*/ libraryFunction(
  'precise.logOfPair',
  ['f64', 'f64'],
  () => [
    [logPair, pair],
    (hi: number, lo: number) => {
      const y = logPair(hi);
      return pair(y.hi, y.lo + lo / hi);
    },
  ],
);

/** `log(1 + x)`, within `LOG_RELATIVE_ERROR`. The short series is good to 2^-77. */
export const log1pPair: (x: Pair) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [add, pair, logOfPair, ONE],
  (x: Pair) => {
    if (Math.abs(x.hi) < 1e-8) return pair(x.hi, x.lo + x.hi * x.hi * (x.hi * (1 / 3) - 1 / 2));
    const sum = add(x, ONE);
    return logOfPair(sum.hi, sum.lo);
  },
]);

const isInDomain = (x: number): boolean => x > 0 && x < Infinity;
export const logOutsideDomain = (x: number): number => (x === 0 ? -Infinity : x > 0 ? x : NaN);

/**
 * `log` without the exact square, which decides nearly every result at two thirds of the cost. `settle` must not need
 * the estimate. The square, the series and the sums round six times at r^2 / 2, cutting the series costs 0.4 u r^2, and
 * the base is good to 2^-85.
 */
export const quickLog: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, reduce, finish],
  (x: number, format: number, settle: Settle) => {
    if (!(x > 0 && x < Infinity)) return f64(settle(x, 0, 0, 0, Infinity, 0, format));
    const { base, baseLo, r } = reduce(x);
    const hi = base + r;
    const square = r * r;
    const series = r * (1 / 3) - 1 / 2 + square * (r * (1 / 5) - 1 / 4 + square * (r * (1 / 7) - 1 / 6));
    return finish(x, 0, hi, base - hi + r + baseLo + square * series, square * 5e-16 + 6e-26, format, settle);
  },
]);

export const log: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [isInDomain, logOutsideDomain, logPair, finish, LOG_RELATIVE_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (!isInDomain(x)) return logOutsideDomain(x);
    const y = logPair(x);
    return finish(x, 0, y.hi, y.lo, y.hi * LOG_RELATIVE_ERROR, format, settle);
  },
]);

/** A constant as a head of 26 bits and the rest. */
const split = ({ hi, lo }: Pair): Pair => ({ hi: head(hi), lo: hi - head(hi) + lo });
const TO_BASE_2 = /*#__PURE__*/ split(LOG2_E);
const TO_BASE_10 = /*#__PURE__*/ split(LOG10_E);

/** Heads of 26 bits carry the product to 2^-76, for which `LOG_RELATIVE_ERROR` has room, at half the cost of `multiply`. */
const logTimes: (x: number, factor: Pair, format: number, settle: Settle) => number = /*#__PURE__*/ kernelFunction(
  () => [
    [isInDomain, logOutsideDomain, logPair, head, finish, LOG_RELATIVE_ERROR],
    (x: number, factor: Pair, format: number, settle: Settle) => {
      if (!isInDomain(x)) return logOutsideDomain(x);
      const log = logPair(x);
      const logHead = head(log.hi);
      const hi = logHead * factor.hi;
      const lo = (log.hi - logHead + log.lo) * factor.hi + log.hi * factor.lo;
      return finish(x, 0, hi, lo, hi * LOG_RELATIVE_ERROR, format, settle);
    },
  ],
);

export const log2: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [logTimes, TO_BASE_2],
  (x: number, format: number, settle: Settle) => logTimes(x, TO_BASE_2, format, settle),
]);

export const log10: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [logTimes, TO_BASE_10],
  (x: number, format: number, settle: Settle) => logTimes(x, TO_BASE_10, format, settle),
]);

export const log1p: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, isInDomain, logOutsideDomain, log1pPair, finish, LOG_RELATIVE_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (Math.abs(x) < 5e-17) return x;
    if (!isInDomain(x + 1)) return logOutsideDomain(x + 1);
    const y = log1pPair({ hi: x, lo: f64(0) });
    return finish(x, 0, y.hi, y.lo, y.hi * LOG_RELATIVE_ERROR, format, settle);
  },
]);
