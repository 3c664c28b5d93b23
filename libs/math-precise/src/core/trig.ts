// Sine, cosine and tangent, of radians and of half turns.
import { f64, kernelFunction } from '@tessamp/lang';
import { libraryFunction, rareFunction } from '@tessamp/lang/internal';
import { PI } from '../tables/constants.js';
import {
  QUARTER_TURN,
  reduceHalfTurns,
  reduceLargeAngle,
  reduceSmallAngle,
  REDUCTION_ERROR,
  SINE_ERROR,
  sineAt,
  sineParts,
  sineTriple,
  SMALL_ANGLE,
} from './angle.js';
import { divide, type Pair } from './pair.js';
import { round, roundIfDecided, roundTinyProduct, type UnaryCore } from './rounding.js';
import { multiplyAdd, roundTriple, triple } from './triple.js';

/** Below this, a term in x^2 is under half an ULP of 1. */
export const NEGLIGIBLE_SQUARE = 1e-8;

/** `sin(x + shift * pi / 512)`. */
type ShiftedSine = (x: number, shift: number, format: number) => number;

const slowSine: ShiftedSine = /*#__PURE__*/ rareFunction('precise.slowSine', ['f64', 'i32', 'i32'], () => [
  [reduceLargeAngle, sineAt, sineTriple, roundIfDecided, roundTriple, SINE_ERROR],
  (x: number, shift: number, format: number) => {
    if (!Number.isFinite(x)) return NaN;
    const y = sineAt(reduceLargeAngle(x), shift);
    const result = roundIfDecided(y.hi, y.lo, y.hi * SINE_ERROR, format);
    return Number.isNaN(result) ? roundTriple(sineTriple(x, shift), 0, format) : result;
  },
]);

const shiftedSine: ShiftedSine = /*#__PURE__*/ libraryFunction('precise.shiftedSine', ['f64', 'i32', 'i32'], () => [
  [f64, reduceSmallAngle, sineParts, roundIfDecided, slowSine, REDUCTION_ERROR, SINE_ERROR, SMALL_ANGLE],
  (x: number, shift: number, format: number) => {
    const size = Math.abs(x);
    if (size < SMALL_ANGLE) {
      const angle = reduceSmallAngle(x);
      const y = sineParts(angle.steps + shift, angle.hi, angle.lo);
      const result = roundIfDecided(y.hi, y.lo, Math.abs(y.hi) * SINE_ERROR + size * REDUCTION_ERROR, format);
      if (!Number.isNaN(result)) return result;
    }
    return f64(slowSine(x, shift, format));
  },
]);

export const sin: UnaryCore = /*#__PURE__*/ kernelFunction(() => [
  [shiftedSine],
  (x: number, format: number) => (x === 0 ? x : shiftedSine(x, 0, format)),
]);

export const cos: UnaryCore = /*#__PURE__*/ kernelFunction(() => [
  [shiftedSine, QUARTER_TURN],
  (x: number, format: number) => shiftedSine(x, QUARTER_TURN, format),
]);

const accurateTan: UnaryCore = /*#__PURE__*/ rareFunction('precise.accurateTan', ['f64', 'i32'], () => [
  [sineTriple, multiplyAdd, triple, roundTriple, QUARTER_TURN],
  (x: number, format: number) => {
    const cosine = sineTriple(x, QUARTER_TURN);
    let remainder = sineTriple(x, 0);
    let quotient = triple(0);
    for (let step = 0; step < 3; step++) {
      const digit = (remainder.hi + remainder.mid) / cosine.hi;
      remainder = multiplyAdd(triple(-digit), cosine, remainder);
      quotient = multiplyAdd(triple(digit), triple(1), quotient);
    }
    return roundTriple(quotient, 0, format);
  },
]);

/** The tangent of an angle that is off by up to `error` radians, or NaN if that leaves the rounding open. */
const tryTan: (steps: number, hi: number, lo: number, error: number, format: number) => number =
  /*#__PURE__*/ libraryFunction('precise.tryTan', ['i32', 'f64', 'f64', 'f64', 'i32'], () => [
    [sineAt, divide, roundIfDecided, QUARTER_TURN, SINE_ERROR],
    (steps: number, hi: number, lo: number, error: number, format: number) => {
      const angle = { steps, hi, lo };
      const y = divide(sineAt(angle, 0), sineAt(angle, QUARTER_TURN));
      return roundIfDecided(y.hi, y.lo, 2 * SINE_ERROR * Math.abs(y.hi) + error * (1 + y.hi * y.hi), format);
    },
  ]);

export const tan: UnaryCore = /*#__PURE__*/ libraryFunction('precise.tanTo', ['f64', 'i32'], () => [
  [reduceLargeAngle, reduceSmallAngle, tryTan, accurateTan, NEGLIGIBLE_SQUARE, REDUCTION_ERROR, SMALL_ANGLE],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return x;
    if (!(size < Infinity)) return NaN;
    const isSmall = size < SMALL_ANGLE;
    const angle = isSmall ? reduceSmallAngle(x) : reduceLargeAngle(x);
    const result = tryTan(angle.steps, angle.hi, angle.lo, isSmall ? size * REDUCTION_ERROR : 0, format);
    return Number.isNaN(result) ? accurateTan(x, format) : result;
  },
]);

/** `sin(pi * x + shift * pi / 512)`, for finite `x`. Its zeros are exact. */
export const sinpiPair: (x: number, shift: number) => Pair = /*#__PURE__*/ libraryFunction(
  'precise.sinpiPair',
  ['f64', 'i32'],
  () => [
    [reduceHalfTurns, sineAt],
    (x: number, shift: number) => sineAt(reduceHalfTurns(x - 2 * Math.trunc(x * 0.5)), shift),
  ],
);

export const sinpi: UnaryCore = /*#__PURE__*/ libraryFunction('precise.sinpiTo', ['f64', 'i32'], () => [
  [sinpiPair, round, roundTinyProduct, PI],
  (x: number, format: number) => {
    if (Math.abs(x) < 1e-200) return roundTinyProduct(x, PI.hi, PI.lo, format);
    if (!Number.isFinite(x)) return NaN;
    const y = sinpiPair(x, 0);
    return y.hi === 0 ? x * 0 : round(y.hi, y.lo, format);
  },
]);

export const cospi: UnaryCore = /*#__PURE__*/ libraryFunction('precise.cospiTo', ['f64', 'i32'], () => [
  [sinpiPair, round, QUARTER_TURN],
  (x: number, format: number) => {
    if (!Number.isFinite(x)) return NaN;
    const y = sinpiPair(x, QUARTER_TURN);
    return y.hi === 0 ? 0 : round(y.hi, y.lo, format);
  },
]);

export const tanpi: UnaryCore = /*#__PURE__*/ libraryFunction('precise.tanpiTo', ['f64', 'i32'], () => [
  [sinpiPair, divide, round, roundTinyProduct, PI, QUARTER_TURN],
  (x: number, format: number) => {
    if (Math.abs(x) < 1e-200) return roundTinyProduct(x, PI.hi, PI.lo, format);
    if (!Number.isFinite(x)) return NaN;
    const sine = sinpiPair(x, 0);
    const cosine = sinpiPair(x, QUARTER_TURN);
    if (sine.hi === 0) return x * 0 * cosine.hi;
    if (cosine.hi === 0) return sine.hi * Infinity;
    const y = divide(sine, cosine);
    return round(y.hi, y.lo, format);
  },
]);
