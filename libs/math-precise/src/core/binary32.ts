// Fast paths for binary32 arguments and results alone. Plain binary64 has 29 bits to spare there, so these need no
// double-double arithmetic. Other binary32 functions share the binary64 path.
import { f32, f64, kernelFunction } from '@tessamp/lang';
import { LOG10_E, LOG2_E } from '../tables/constants.js';
import {
  plainSine,
  plainTangent,
  QUARTER_TURN,
  reduceSmallAngle,
  SMALL_ANGLE,
  TURNS_ERROR,
  withoutTurns,
} from './angle.js';
import { logOutsideDomain, plainLog } from './log.js';
import { nearestWhole } from './pair.js';
import { plainCbrt, thirdOfExponent } from './roots.js';
import { BINARY32, type Settle, type UnaryPath } from './rounding.js';
import { powerOfTwo } from './scale.js';
import { withinTurn } from './trig.js';

/**
 * A bound on the relative error of an estimate here, 2^-37.9, so one call in 10,000 needs the accurate path. `plainLog`
 * is good to 2^-42.9. An inverse hyperbolic function adds up to three roundings of 2^-53 to a logarithm of at least 2^-13.
 */
export const PLAIN_ERROR = 4e-12;

/** Below this, a term in x^2 is under 2^-26, and so under half a binary32 ULP of 1. */
const NEGLIGIBLE_SQUARE = 1.23e-4;

/** Ziv's test, for an estimate `y` that is within `|error|` of the result. */
export const finishPlain: (x: number, y: number, error: number, format: number, settle: Settle) => number =
  /*#__PURE__*/ kernelFunction(() => [
    [f32, f64, BINARY32],
    (x: number, y: number, error: number, format: number, settle: Settle) =>
      format === BINARY32 && f32(y + error) === f32(y - error) ? y : f64(settle(x, 0, y, 0, error, 0, format)),
  ]);

/** Ends a function of `x` that is `factor * log(t)`. */
const finishLog: (x: number, t: number, factor: number, format: number, settle: Settle) => number =
  /*#__PURE__*/ kernelFunction(() => [
    [logOutsideDomain, plainLog, finishPlain, PLAIN_ERROR],
    (x: number, t: number, factor: number, format: number, settle: Settle) => {
      if (!(t > 0 && t < Infinity)) return logOutsideDomain(t);
      const y = factor * plainLog(t);
      return finishPlain(x, y, y * PLAIN_ERROR, format, settle);
    },
  ]);

export const logf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishLog],
  (x: number, format: number, settle: Settle) => finishLog(x, x, 1, format, settle),
]);

export const log2f: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishLog, LOG2_E],
  (x: number, format: number, settle: Settle) => finishLog(x, x, LOG2_E.hi, format, settle),
]);

export const log10f: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishLog, LOG10_E],
  (x: number, format: number, settle: Settle) => finishLog(x, x, LOG10_E.hi, format, settle),
]);

/** From 2^-26 up, `1 + x` is exact until 1 no longer matters. */
export const log1pf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishLog],
  (x: number, format: number, settle: Settle) => (Math.abs(x) < 1.5e-8 ? x : finishLog(x, 1 + x, 1, format, settle)),
]);

export const asinhf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishLog, NEGLIGIBLE_SQUARE],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return x;
    return finishLog(size, size + Math.sqrt(x * x + 1), 1, format, settle) * (x < 0 ? -1 : 1);
  },
]);

export const acoshf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishLog],
  (x: number, format: number, settle: Settle) =>
    x >= 1 ? finishLog(x, x + Math.sqrt(x * x - 1), 1, format, settle) : NaN,
]);

export const atanhf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishLog, NEGLIGIBLE_SQUARE],
  (x: number, format: number, settle: Settle) =>
    Math.abs(x) < NEGLIGIBLE_SQUARE ? x : finishLog(x, (1 + x) / (1 - x), 0.5, format, settle),
]);

export const cbrtf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [plainCbrt, thirdOfExponent, powerOfTwo, finishPlain, PLAIN_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (x === 0 || !Number.isFinite(x)) return x;
    const third = thirdOfExponent(x);
    const m = x * powerOfTwo(-3 * third);
    const y = plainCbrt(m);
    return finishPlain(m, y, y * PLAIN_ERROR, format, settle) * powerOfTwo(third);
  },
]);

export const rcbrtf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [plainCbrt, thirdOfExponent, powerOfTwo, finishPlain, PLAIN_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (x === 0 || !Number.isFinite(x)) return 1 / x;
    const third = thirdOfExponent(x);
    const m = x * powerOfTwo(-3 * third);
    const y = 1 / plainCbrt(m);
    return finishPlain(m, y, y * PLAIN_ERROR, format, settle) * powerOfTwo(-third);
  },
]);

/**
 * The error of a sine here. `TURNS_ERROR` has room for the reduction of a small angle, and `plainSine` is good to 2^-49.
 * That is many ULP near a zero, so the circular functions' `settle` must not need the estimate.
 */
const SINE_ERROR = /*#__PURE__*/ (() => TURNS_ERROR + 2e-15)();

const finishSine: (x: number, shift: number, format: number, settle: Settle) => number = /*#__PURE__*/ kernelFunction(
  () => [
    [reduceSmallAngle, plainSine, withoutTurns, finishPlain, SINE_ERROR, SMALL_ANGLE],
    (x: number, shift: number, format: number, settle: Settle) => {
      if (!Number.isFinite(x)) return NaN;
      const angle = reduceSmallAngle(Math.abs(x) < SMALL_ANGLE ? x : withoutTurns(x));
      return finishPlain(x, plainSine((angle.steps + shift) | 0, angle.hi + angle.lo), SINE_ERROR, format, settle);
    },
  ],
);

export const quickSinf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishSine, NEGLIGIBLE_SQUARE],
  (x: number, format: number, settle: Settle) =>
    Math.abs(x) < NEGLIGIBLE_SQUARE ? x : finishSine(x, 0, format, settle),
]);

export const quickCosf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishSine, NEGLIGIBLE_SQUARE, QUARTER_TURN],
  (x: number, format: number, settle: Settle) =>
    Math.abs(x) < NEGLIGIBLE_SQUARE ? 1 : finishSine(x, QUARTER_TURN, format, settle),
]);

/** The slope `1 + y^2` carries the angle's error. It is at least `2 |y|`, which covers the relative error of `plainTangent`. */
export const quickTanf: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [reduceSmallAngle, plainTangent, withoutTurns, finishPlain, NEGLIGIBLE_SQUARE, SINE_ERROR, SMALL_ANGLE],
  (x: number, format: number, settle: Settle) => {
    if (Math.abs(x) < NEGLIGIBLE_SQUARE) return x;
    if (!Number.isFinite(x)) return NaN;
    const { steps, hi, lo } = reduceSmallAngle(Math.abs(x) < SMALL_ANGLE ? x : withoutTurns(x));
    const y = plainTangent(steps, hi + lo);
    return finishPlain(x, y, SINE_ERROR * (1 + y * y), format, settle);
  },
]);

export const tanpif: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [nearestWhole, plainTangent, withinTurn, finishPlain, PLAIN_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (!Number.isFinite(x)) return NaN;
    const steps = 512 * withinTurn(x);
    const whole = nearestWhole(steps);
    if (steps === whole && (whole & 255) === 0) {
      return (whole & 256 ? Infinity : 0) * (Math.abs(whole) < 512 ? x : -x);
    }
    const y = plainTangent(whole | 0, (steps - whole) * (Math.PI / 512));
    return finishPlain(x, y, y * PLAIN_ERROR, format, settle);
  },
]);
