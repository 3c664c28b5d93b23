// The fast paths of the error function, the normal distribution function, and their inverses.
import { f64, i32, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { ERF_SLOPE, ERFINV_SLOPE, SQRT2 } from '../tables/constants.js';
import { ERF_RATIO, ERF_RATIO_ERROR, LOG_SCALED_ERFC, LOG_SCALED_ERFC_ERROR } from '../tables/erf.js';
import { ERFCINV_OF_EXP, ERFCINV_OF_EXP_ERROR, ERFINV_RATIO, ERFINV_RATIO_ERROR } from '../tables/erfinv.js';
import { EXP_ERROR, finishExp } from './exp.js';
import { LOG_ABSOLUTE_ERROR, logPair } from './log.js';
import { head, multiply, type Pair, sumError, times } from './pair.js';
import { octaveRow, piecewise, piecewiseParts } from './piecewise.js';
import { finish, finishTinyProduct, type Settle, TINY, type UnaryPath } from './rounding.js';

/** From here up, erf rounds to 1. */
const ERF_END = 6;

/** Ends a function of `x` that is `erfc(z + zLo) / 2^halvings`. */
type ScaledErfc = (x: number, z: number, zLo: number, halvings: number, format: number, settle: Settle) => number;

/** As `1 - erf`, for `z` under 1/2. */
const erfcByErf: ScaledErfc = /*#__PURE__*/ kernelFunction(() => [
  [piecewise, multiply, finish, ERF_END, ERF_RATIO, ERF_RATIO_ERROR],
  (x: number, z: number, zLo: number, halvings: number, format: number, settle: Settle) => {
    if (!(z > -ERF_END)) return z < 0 ? 2 - halvings : z;
    const erf = multiply(piecewise(ERF_RATIO, (Math.abs(z) * 8) | 0, Math.abs(z), z < 0 ? -zLo : zLo), {
      hi: z,
      lo: zLo,
    });
    const hi = 1 - erf.hi;
    const factor = 1 - 0.5 * halvings;
    const error = Math.abs(erf.hi) * ERF_RATIO_ERROR + 1e-31;
    return finish(x, 0, factor * hi, factor * (1 - hi - erf.hi - erf.lo), factor * error, format, settle);
  },
]);

/** As an exponential, for `z` from 1/2 up. The square is good to 2^-90. */
const erfcByExp: ScaledErfc = /*#__PURE__*/ kernelFunction(() => [
  [head, sumError, piecewise, octaveRow, finishExp, EXP_ERROR, LOG_SCALED_ERFC, LOG_SCALED_ERFC_ERROR],
  (x: number, z: number, zLo: number, halvings: number, format: number, settle: Settle) => {
    if (z > 27.4) return 0;
    const log = piecewise(LOG_SCALED_ERFC, octaveRow(z + 1.5) - 8, z, zLo);
    const square = z * z;
    const t = log.hi - square;
    const zHead = head(z);
    const zTail = z - zHead;
    const squareLo = zHead * zHead - square + 2 * zHead * zTail + zTail * zTail + 2 * z * zLo;
    const tLo = sumError(log.hi, -square, t) + log.lo - squareLo;
    return finishExp(x, 0, t, tLo, halvings, EXP_ERROR + 2 * LOG_SCALED_ERFC_ERROR, format, settle);
  },
]);

/** `x * ratio`, for a ratio with a relative `error`. Heads of 26 bits carry the product to 75, at half the cost of `times`. */
const finishProduct: (x: number, ratio: Pair, error: number, format: number, settle: Settle) => number =
  /*#__PURE__*/ kernelFunction(() => [
    [head, finish],
    (x: number, ratio: Pair, error: number, format: number, settle: Settle) => {
      const ratioHead = head(ratio.hi);
      const xHead = head(x);
      const hi = ratioHead * xHead;
      return finish(
        x,
        0,
        hi,
        (ratio.hi - ratioHead + ratio.lo) * x + ratioHead * (x - xHead),
        hi * error,
        format,
        settle,
      );
    },
  ]);

const extremeErf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishTinyProduct, ERF_SLOPE],
  (x: number, format: number, settle: Settle) =>
    Math.abs(x) < 1 ? finishTinyProduct(x, ERF_SLOPE, format, settle) : Math.min(Math.max(x, -1), 1),
]);

export const erf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, piecewiseParts, extremeErf, finishProduct, ERF_END, ERF_RATIO, ERF_RATIO_ERROR, TINY],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (!(size < ERF_END && size > TINY)) return f64(extremeErf(x, format, settle));
    return finishProduct(x, piecewiseParts(ERF_RATIO, (size * 8) | 0, size, 0), ERF_RATIO_ERROR, format, settle);
  },
]);

export const erfc: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [erfcByErf, erfcByExp],
  (x: number, format: number, settle: Settle) =>
    x >= 0.5 ? erfcByExp(x, x, 0, 0, format, settle) : erfcByErf(x, x, 0, 0, format, settle),
]);

export const phi: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [erfcByErf, erfcByExp, times, SQRT2],
  (x: number, format: number, settle: Settle) => {
    const z = times(SQRT2, -0.5 * x);
    return z.hi >= 0.5 ? erfcByExp(x, z.hi, z.lo, 1, format, settle) : erfcByErf(x, z.hi, z.lo, 1, format, settle);
  },
]);

/**
 * A bound on the relative error of `erfcinvTail`, which is the larger of the two ways. An error in the logarithm moves
 * the result by at most 1.2 times as much of itself.
 */
const INVERSE_ERROR = /*#__PURE__*/ (() =>
  Math.max(ERFCINV_OF_EXP_ERROR + 1.2 * LOG_ABSOLUTE_ERROR, ERFINV_RATIO_ERROR))();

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

export const erfinv: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [
    erfinvRatio,
    erfcinvTail,
    finish,
    finishProduct,
    finishTinyProduct,
    ERFINV_RATIO_ERROR,
    ERFINV_SLOPE,
    INVERSE_ERROR,
    TINY,
  ],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (size <= TINY) return finishTinyProduct(x, ERFINV_SLOPE, format, settle);
    if (size <= 0.5) return finishProduct(x, erfinvRatio(x), ERFINV_RATIO_ERROR, format, settle);
    if (!(size < 1)) return size === 1 ? x * Infinity : NaN;
    const y = erfcinvTail(1 - size);
    return finish(size, 0, y.hi, y.lo, y.hi * INVERSE_ERROR, format, settle) * (x < 0 ? -1 : 1);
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

export const erfcinv: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [erfcinvPair, finish, INVERSE_ERROR],
  (q: number, format: number, settle: Settle) => {
    if (!(q > 0 && q < 2)) return q === 0 ? Infinity : q === 2 ? -Infinity : NaN;
    const y = erfcinvPair(q);
    return finish(q, 0, y.hi, y.lo, y.hi * INVERSE_ERROR, format, settle);
  },
]);

export const probit: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [erfcinvPair, multiply, finish, INVERSE_ERROR, SQRT2],
  (p: number, format: number, settle: Settle) => {
    if (!(p > 0 && p < 1)) return p === 0 ? -Infinity : p === 1 ? Infinity : NaN;
    const y = multiply(erfcinvPair(2 * p), SQRT2);
    // Subtracting from zero keeps probit(1/2) positive.
    return finish(p, 0, 0 - y.hi, 0 - y.lo, y.hi * INVERSE_ERROR, format, settle);
  },
]);
