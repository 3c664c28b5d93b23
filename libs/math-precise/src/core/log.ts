// The logarithms. A table gives 68 bits, and one Newton step in triple-double decides the results that need more.
import { f64, f64HighBits, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { LN2_TRIPLE, LOG10_E, LOG2_E_TRIPLE } from '../tables/constants.js';
import { LOG_OCTAVE, LOG_POINTS } from '../tables/log.js';
import { add, head, multiply, ONE, pair, type Pair } from './pair.js';
import { round, roundIfDecided, type UnaryCore } from './rounding.js';
import { exponentOf, powerOfTwo, scale } from './scale.js';
import { factorialSeries, multiplyAdd, roundTriple, triple, type Triple, tripleProduct } from './triple.js';

/** Bounds on the error of `logPair`: 2^-67 of the result, and 2^-76 outright. */
export const LOG_RELATIVE_ERROR = 6.8e-21;
export const LOG_ABSOLUTE_ERROR = 1.4e-23;

/** `log(2^exponent * m)`, for `m` in [1, 2) whose high word, or at least its fraction field, is `bits`. */
const logOfParts: (exponent: number, m: number, bits: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [f64, head, pair, LOG_OCTAVE, LOG_POINTS],
  (exponent: number, m: number, bits: number) => {
    const j = ((bits & 0xfffff) + 0x800) >> 12;
    const at = 3 * j;
    const point = 1 + f64(j) * (1 / 256);
    const inverse = LOG_POINTS[at]!;
    // Exact, since `inverse` has 9 bits and `r` is under 2^-8.
    const r = (m - point) * inverse + (point * inverse - 1);
    // Exact too. Just under 1, the two terms of `base` cancel, and so do those of `baseLo`.
    const base = exponent * LOG_OCTAVE.hi + LOG_POINTS[at + 1]!;
    const baseLo = exponent * LOG_OCTAVE.lo + LOG_POINTS[at + 2]!;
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

/** `log x` for finite positive `x`. */
export const logPair: (x: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [f64, f64HighBits, powerOfTwo, logOfParts],
  (x: number) => {
    const shift = x < 1e-300 ? 64 : x > 1e300 ? -64 : 0;
    const normal = shift === 0 ? x : x * powerOfTwo(shift);
    const bits = f64HighBits(normal);
    const exponent = (bits >> 20) - 1023;
    return logOfParts(f64(exponent - shift), normal * powerOfTwo(-exponent), bits);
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

export const log: UnaryCore = /*#__PURE__*/ libraryFunction('precise.logTo', ['f64', 'i32'], () => [
  [isInDomain, logOutsideDomain, logPair, logTriple, roundIfDecided, roundTriple, LOG_RELATIVE_ERROR],
  (x: number, format: number) => {
    if (!isInDomain(x)) return logOutsideDomain(x);
    const y = logPair(x);
    const result = roundIfDecided(y.hi, y.lo, y.hi * LOG_RELATIVE_ERROR, format);
    return Number.isNaN(result) ? roundTriple(logTriple(x), 0, format) : result;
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
