// The logarithms. A table gives 68 bits, and one Newton step in triple-double decides the results that need more.
import { f64, f64HighBits, f64LowBits, kernelFunction } from '@tessamp/lang';
import { libraryFunction, rareFunction } from '@tessamp/lang/internal';
import { LN2_TRIPLE, LOG10_E, LOG2_E_TRIPLE } from '../tables/constants.js';
import { LOG_OCTAVE, LOG_POINTS } from '../tables/log.js';
import { add, head, multiply, ONE, pair, type Pair } from './pair.js';
import { round, roundIfDecided, type UnaryCore } from './rounding.js';
import { exponentOf, scale } from './scale.js';
import { factorialSeries, multiplyAdd, roundTriple, triple, type Triple, tripleProduct } from './triple.js';

/** Bounds on the error of `logPair`: 2^-66 of the result, and 2^-76 outright. */
export const LOG_RELATIVE_ERROR = 1.4e-20;
export const LOG_ABSOLUTE_ERROR = 1.4e-23;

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

/** `log(1 + x)`. */
export const log1pPair: (x: Pair) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [add, pair, logOfPair, ONE],
  (x: Pair) => {
    if (Math.abs(x.hi) < 1e-8) return pair(x.hi, x.lo + x.hi * x.hi * (x.hi * (1 / 3) - 1 / 2));
    const sum = add(x, ONE);
    return logOfPair(sum.hi, sum.lo);
  },
]);

/** `log x` to 150 bits, for finite positive `x`. */
export const logTriple: (x: number) => Triple = /*#__PURE__*/ libraryFunction('precise.logTriple', ['f64'], () => [
  [exponentOf, scale, logOfPair, factorialSeries, multiplyAdd, triple, tripleProduct, LN2_TRIPLE],
  (x: number) => {
    let exponent = exponentOf(x);
    if (scale(x, -exponent) > Math.SQRT2) exponent++;
    const m = scale(x, -exponent);
    const guess = logOfPair(m, 0).hi;
    // log m = guess + log(1 + excess). Going through expm1 keeps the precision relative when m is near 1.
    const expm1 = tripleProduct(triple(-guess), factorialSeries(triple(-guess), 1, 1));
    const excess = multiplyAdd(triple(m), expm1, triple(m - 1));
    const logM = multiplyAdd(excess, { hi: 1, mid: -0.5 * excess.hi, lo: 0 }, triple(guess));
    return multiplyAdd(triple(exponent), LN2_TRIPLE, logM);
  },
]);

const isInDomain = (x: number): boolean => x > 0 && x < Infinity;
const logOutsideDomain = (x: number): number => (x === 0 ? -Infinity : x > 0 ? x : NaN);

const slowLog: UnaryCore = /*#__PURE__*/ rareFunction('precise.slowLog', ['f64', 'i32'], () => [
  [isInDomain, logOutsideDomain, logOfPair, logTriple, roundIfDecided, roundTriple, LOG_RELATIVE_ERROR],
  (x: number, format: number) => {
    if (!isInDomain(x)) return logOutsideDomain(x);
    const y = logOfPair(x, 0);
    const result = roundIfDecided(y.hi, y.lo, y.hi * LOG_RELATIVE_ERROR, format);
    return Number.isNaN(result) ? roundTriple(logTriple(x), 0, format) : result;
  },
]);

/** It first tries `logPair` without the exact square, which decides nearly every result at two thirds of the cost. */
export const log: UnaryCore = /*#__PURE__*/ libraryFunction('precise.logTo', ['f64', 'i32'], () => [
  [f64, reduce, roundIfDecided, slowLog],
  (x: number, format: number) => {
    if (x > 0 && x < Infinity) {
      const { base, baseLo, r } = reduce(x);
      const hi = base + r;
      const square = r * r;
      const series = r * (1 / 3) - 1 / 2 + square * (r * (1 / 5) - 1 / 4 + square * (r * (1 / 7) - 1 / 6));
      const result = roundIfDecided(hi, base - hi + r + baseLo + square * series, square * 5e-16 + 6e-26, format);
      if (!Number.isNaN(result)) return result;
    }
    return f64(slowLog(x, format));
  },
]);

export const log2: UnaryCore = /*#__PURE__*/ libraryFunction('precise.log2To', ['f64', 'i32'], () => [
  [
    isInDomain,
    logOutsideDomain,
    logPair,
    logTriple,
    multiply,
    tripleProduct,
    roundIfDecided,
    roundTriple,
    LOG2_E_TRIPLE,
    LOG_RELATIVE_ERROR,
  ],
  (x: number, format: number) => {
    if (!isInDomain(x)) return logOutsideDomain(x);
    const y = multiply(logPair(x), { hi: LOG2_E_TRIPLE.hi, lo: LOG2_E_TRIPLE.mid });
    const result = roundIfDecided(y.hi, y.lo, y.hi * LOG_RELATIVE_ERROR, format);
    return Number.isNaN(result) ? roundTriple(tripleProduct(logTriple(x), LOG2_E_TRIPLE), 0, format) : result;
  },
]);

export const log10: UnaryCore = /*#__PURE__*/ libraryFunction('precise.log10To', ['f64', 'i32'], () => [
  [isInDomain, logOutsideDomain, logPair, multiply, round, LOG10_E],
  (x: number, format: number) => {
    if (!isInDomain(x)) return logOutsideDomain(x);
    const y = multiply(logPair(x), LOG10_E);
    return round(y.hi, y.lo, format);
  },
]);

export const log1p: UnaryCore = /*#__PURE__*/ libraryFunction('precise.log1pTo', ['f64', 'i32'], () => [
  [isInDomain, logOutsideDomain, log1pPair, pair, round],
  (x: number, format: number) => {
    if (x === 0) return x;
    if (!isInDomain(x + 1)) return logOutsideDomain(x + 1);
    const y = log1pPair(pair(x, 0));
    return round(y.hi, y.lo, format);
  },
]);
