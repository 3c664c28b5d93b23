// The error function, the normal distribution function, and their inverses.
import { f64, i32, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { LN2, SQRT2 } from '../tables/constants.js';
import { ERF_RATIO, LOG_SCALED_ERFC } from '../tables/erf.js';
import { ERFCINV_OF_EXP, ERFINV_RATIO } from '../tables/erfinv.js';
import { roundedExp } from './exp.js';
import { logPair } from './log.js';
import { head, multiply, type Pair, sumError, times } from './pair.js';
import { octaveRow, piecewise } from './piecewise.js';
import { round, roundTinyProduct, type UnaryCore } from './rounding.js';

/** From here up, erf rounds to 1. */
const ERF_END = 6;

const erfRatio: (x: number, xLo: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [piecewise, ERF_RATIO],
  (x: number, xLo: number) => piecewise(ERF_RATIO, (x * 4) | 0, x, xLo),
]);

type ScaledErfc = (x: number, xLo: number, halvings: number, format: number) => number;

/** `erfc(x + xLo) / 2^halvings` as `1 - erf`, for `x` under 1/2. */
const erfcByErf: ScaledErfc = /*#__PURE__*/ libraryFunction('precise.erfcByErf', ['f64', 'f64', 'f64', 'i32'], () => [
  [erfRatio, multiply, round, ERF_END],
  (x: number, xLo: number, halvings: number, format: number) => {
    if (!(x > -ERF_END)) return x < 0 ? 2 - halvings : x;
    const erf = multiply(erfRatio(Math.abs(x), x < 0 ? -xLo : xLo), { hi: x, lo: xLo });
    const hi = 1 - erf.hi;
    return round(hi, 1 - hi - erf.hi - erf.lo, format) * (1 - 0.5 * halvings);
  },
]);

/** `erfc(x + xLo) / 2^halvings` as an exponential, for `x` from 1/2 up. */
const erfcByExp: ScaledErfc = /*#__PURE__*/ libraryFunction('precise.erfcByExp', ['f64', 'f64', 'f64', 'i32'], () => [
  [head, sumError, piecewise, octaveRow, roundedExp, LN2, LOG_SCALED_ERFC],
  (x: number, xLo: number, halvings: number, format: number) => {
    if (x > 27.4) return 0;
    const log = piecewise(LOG_SCALED_ERFC, octaveRow(x + 1.5) - 8, x, xLo);
    const xHead = head(x);
    const square = xHead * xHead;
    const squareLo = (x - xHead + xLo) * (x + xHead);
    const offset = log.hi - halvings * LN2.hi;
    const offsetLo = sumError(log.hi, -halvings * LN2.hi, offset) + log.lo - halvings * LN2.lo;
    const hi = offset - square;
    return roundedExp(hi, sumError(offset, -square, hi) + offsetLo - squareLo, format);
  },
]);

/** `x * ratio`. Heads of 26 bits carry the product to 75, at half the cost of `times`. */
const roundProduct: (x: number, ratio: Pair, format: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [head, round, roundTinyProduct],
  (x: number, ratio: Pair, format: number) => {
    if (Math.abs(x) < 1e-200) return roundTinyProduct(x, ratio.hi, ratio.lo, format);
    const ratioHead = head(ratio.hi);
    const xHead = head(x);
    return round(ratioHead * xHead, (ratio.hi - ratioHead + ratio.lo) * x + ratioHead * (x - xHead), format);
  },
]);

/** The last few steps up to 1 are each millions of arguments long, so 66 bits of erf would blur their edges. */
const erfNearOne: UnaryCore = /*#__PURE__*/ libraryFunction('precise.erfNearOne', ['f64', 'i32'], () => [
  [erfcByExp, ERF_END],
  (x: number, format: number) => {
    if (!(Math.abs(x) < ERF_END)) return Math.min(Math.max(x, -1), 1);
    return (1 - erfcByExp(Math.abs(x), 0, 0, format)) * (x < 0 ? -1 : 1);
  },
]);

export const erf: UnaryCore = /*#__PURE__*/ libraryFunction('precise.erfTo', ['f64', 'i32'], () => [
  [erfRatio, erfNearOne, roundProduct],
  (x: number, format: number) =>
    Math.abs(x) < 5.5 ? roundProduct(x, erfRatio(Math.abs(x), 0), format) : erfNearOne(x, format),
]);

export const erfc: UnaryCore = /*#__PURE__*/ libraryFunction('precise.erfcTo', ['f64', 'i32'], () => [
  [erfcByErf, erfcByExp],
  (x: number, format: number) => (x >= 0.5 ? erfcByExp(x, 0, 0, format) : erfcByErf(x, 0, 0, format)),
]);

export const phi: UnaryCore = /*#__PURE__*/ libraryFunction('precise.phiTo', ['f64', 'i32'], () => [
  [erfcByErf, erfcByExp, times, SQRT2],
  (x: number, format: number) => {
    const z = times(SQRT2, -0.5 * x);
    return z.hi >= 0.5 ? erfcByExp(z.hi, z.lo, 1, format) : erfcByErf(z.hi, z.lo, 1, format);
  },
]);

/** `erfinv(x) / x`, for `|x|` up to 1/2. */
const erfinvRatio: (x: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [i32, piecewise, ERFINV_RATIO],
  (x: number) => piecewise(ERFINV_RATIO, Math.min(i32(Math.abs(x) * 16), 7), Math.abs(x), 0),
]);

/** `erfcinv(q)`, for `q` in (0, 1/2]. */
const erfcinvTail: (q: number) => Pair = /*#__PURE__*/ libraryFunction('precise.erfcinvTail', ['f64'], () => [
  [logPair, piecewise, octaveRow, ERFCINV_OF_EXP],
  (q: number) => {
    const log = logPair(q);
    return piecewise(ERFCINV_OF_EXP, octaveRow(0.5 - log.hi), -log.hi, -log.lo);
  },
]);

export const erfinv: UnaryCore = /*#__PURE__*/ libraryFunction('precise.erfinvTo', ['f64', 'i32'], () => [
  [erfinvRatio, erfcinvTail, round, roundProduct],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (size <= 0.5) return roundProduct(x, erfinvRatio(x), format);
    if (!(size < 1)) return size === 1 ? x * Infinity : NaN;
    const y = erfcinvTail(1 - size);
    return round(y.hi, y.lo, format) * (x < 0 ? -1 : 1);
  },
]);

/** `erfcinv(q)`, for `q` in (0, 2). Each subtraction is exact where it is used. */
const erfcinvPair: (q: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [f64, erfinvRatio, erfcinvTail, times],
  (q: number) => {
    if (Math.abs(1 - q) < 0.5) return times(erfinvRatio(1 - q), 1 - q);
    const y = erfcinvTail(Math.min(q, 2 - q));
    const sign = f64(q < 1 ? 1 : -1);
    return { hi: sign * y.hi, lo: sign * y.lo };
  },
]);

export const erfcinv: UnaryCore = /*#__PURE__*/ libraryFunction('precise.erfcinvTo', ['f64', 'i32'], () => [
  [erfcinvPair, round],
  (q: number, format: number) => {
    if (!(q > 0 && q < 2)) return q === 0 ? Infinity : q === 2 ? -Infinity : NaN;
    const y = erfcinvPair(q);
    return round(y.hi, y.lo, format);
  },
]);

export const probit: UnaryCore = /*#__PURE__*/ libraryFunction('precise.probitTo', ['f64', 'i32'], () => [
  [erfcinvPair, multiply, round, SQRT2],
  (p: number, format: number) => {
    if (!(p > 0 && p < 1)) return p === 0 ? -Infinity : p === 1 ? Infinity : NaN;
    const y = multiply(erfcinvPair(2 * p), SQRT2);
    return 0 - round(y.hi, y.lo, format);
  },
]);
