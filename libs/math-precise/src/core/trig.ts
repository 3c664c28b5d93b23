// The fast paths of sine, cosine and tangent, of radians and of half turns.
import { f64, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { PI } from '../tables/constants.js';
import {
  type Angle,
  QUARTER_TURN,
  reduceHalfTurns,
  reduceLargeAngle,
  reduceSmallAngle,
  REDUCTION_ERROR,
  SINE_ERROR,
  sineAt,
  sineParts,
  SMALL_ANGLE,
} from './angle.js';
import { divide, type Pair } from './pair.js';
import { finish, finishTinyProduct, type Settle, TINY, type UnaryPath } from './rounding.js';

/** Below this, a term in x^2 is under half an ULP of 1. */
export const NEGLIGIBLE_SQUARE = 1e-8;

/** `sin(x + shift * pi / 512)`. */
type ShiftedSine = (x: number, shift: number, format: number, settle: Settle) => number;

/** For `|x|` under `SMALL_ANGLE`. */
const smallSine: ShiftedSine = /*#__PURE__*/ kernelFunction(() => [
  [reduceSmallAngle, sineParts, finish, REDUCTION_ERROR, SINE_ERROR],
  (x: number, shift: number, format: number, settle: Settle) => {
    const angle = reduceSmallAngle(x);
    const y = sineParts((angle.steps + shift) | 0, angle.hi, angle.lo);
    return finish(x, 0, y.hi, y.lo, Math.abs(y.hi) * SINE_ERROR + Math.abs(x) * REDUCTION_ERROR, format, settle);
  },
]);

const anySine: ShiftedSine = /*#__PURE__*/ kernelFunction(() => [
  [reduceLargeAngle, sineAt, finish, NEGLIGIBLE_SQUARE, SINE_ERROR],
  (x: number, shift: number, format: number, settle: Settle) => {
    if (!Number.isFinite(x)) return NaN;
    if (Math.abs(x) < NEGLIGIBLE_SQUARE) return shift === 0 ? x : 1;
    const y = sineAt(reduceLargeAngle(x), shift);
    return finish(x, 0, y.hi, y.lo, y.hi * SINE_ERROR, format, settle);
  },
]);

/** The tangent of an angle that is off by up to `error` radians. */
const finishTan: (x: number, angle: Angle, error: number, format: number, settle: Settle) => number =
  /*#__PURE__*/ kernelFunction(() => [
    [sineAt, divide, finish, QUARTER_TURN, SINE_ERROR],
    (x: number, angle: Angle, error: number, format: number, settle: Settle) => {
      const y = divide(sineAt(angle, 0), sineAt(angle, QUARTER_TURN));
      return finish(x, 0, y.hi, y.lo, 2 * SINE_ERROR * Math.abs(y.hi) + error * (1 + y.hi * y.hi), format, settle);
    },
  ]);

// The quick paths take only small angles, and lose accuracy near a zero, so their `settle` must not need the estimate.
// Each has its own call for large angles: at a shared one, V8 would let one function's large angles slow the others.

export const quickSin: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, smallSine, SMALL_ANGLE],
  (x: number, format: number, settle: Settle) => {
    if (!(Math.abs(x) < SMALL_ANGLE)) return f64(settle(x, 0, 0, 0, Infinity, 0, format));
    return x === 0 ? x : smallSine(x, 0, format, settle);
  },
]);

export const quickCos: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, smallSine, QUARTER_TURN, SMALL_ANGLE],
  (x: number, format: number, settle: Settle) =>
    Math.abs(x) < SMALL_ANGLE
      ? smallSine(x, QUARTER_TURN, format, settle)
      : f64(settle(x, 0, 0, 0, Infinity, 0, format)),
]);

export const quickTan: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, reduceSmallAngle, finishTan, NEGLIGIBLE_SQUARE, REDUCTION_ERROR, SMALL_ANGLE],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return x;
    if (!(size < SMALL_ANGLE)) return f64(settle(x, 0, 0, 0, Infinity, 0, format));
    return finishTan(x, reduceSmallAngle(x), size * REDUCTION_ERROR, format, settle);
  },
]);

export const sin: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [anySine],
  (x: number, format: number, settle: Settle) => anySine(x, 0, format, settle),
]);

export const cos: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [anySine, QUARTER_TURN],
  (x: number, format: number, settle: Settle) => anySine(x, QUARTER_TURN, format, settle),
]);

export const tan: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [reduceLargeAngle, finishTan, NEGLIGIBLE_SQUARE],
  (x: number, format: number, settle: Settle) => {
    if (Math.abs(x) < NEGLIGIBLE_SQUARE) return x;
    return Number.isFinite(x) ? finishTan(x, reduceLargeAngle(x), 0, format, settle) : NaN;
  },
]);

/** `x` half turns, less the whole turns. It is exact. */
export const withinTurn = (x: number): number => x - 2 * Math.trunc(x * 0.5);

/** `sin(pi * x + shift * pi / 512)`, for finite `x`. Its zeros are exact. */
export const sinpiPair: (x: number, shift: number) => Pair = /*#__PURE__*/ libraryFunction(
  'precise.sinpiPair',
  ['f64', 'i32'],
  () => [
    [withinTurn, reduceHalfTurns, sineAt],
    (x: number, shift: number) => sineAt(reduceHalfTurns(withinTurn(x)), shift),
  ],
);

/** `sinpi` and `tanpi` are `pi * x` near zero, and NaN where `x` is not finite. */
const extremeHalfTurns: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishTinyProduct, PI],
  (x: number, format: number, settle: Settle) => (Math.abs(x) < 1 ? finishTinyProduct(x, PI, format, settle) : NaN),
]);

export const sinpi: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, withinTurn, reduceHalfTurns, sineParts, extremeHalfTurns, finish, SINE_ERROR, TINY],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (!(size > TINY && size < Infinity)) return f64(extremeHalfTurns(x, format, settle));
    const angle = reduceHalfTurns(withinTurn(x));
    const { hi, lo } = sineParts(angle.steps, angle.hi, angle.lo);
    return hi === 0 ? x * 0 : finish(x, 0, hi, lo, hi * SINE_ERROR, format, settle);
  },
]);

export const cospi: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [withinTurn, reduceHalfTurns, sineParts, finish, QUARTER_TURN, SINE_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (!Number.isFinite(x)) return NaN;
    const angle = reduceHalfTurns(withinTurn(x));
    const { hi, lo } = sineParts((angle.steps + QUARTER_TURN) | 0, angle.hi, angle.lo);
    return hi === 0 ? 0 : finish(x, 0, hi, lo, hi * SINE_ERROR, format, settle);
  },
]);

export const tanpi: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, sinpiPair, divide, extremeHalfTurns, finish, QUARTER_TURN, SINE_ERROR, TINY],
  (x: number, format: number, settle: Settle) => {
    if (!(Math.abs(x) > TINY && Number.isFinite(x))) return f64(extremeHalfTurns(x, format, settle));
    const sine = sinpiPair(x, 0);
    const cosine = sinpiPair(x, QUARTER_TURN);
    if (sine.hi === 0) return x * 0 * cosine.hi;
    if (cosine.hi === 0) return sine.hi * Infinity;
    const y = divide(sine, cosine);
    return finish(x, 0, y.hi, y.lo, y.hi * (2 * SINE_ERROR), format, settle);
  },
]);
