// Sine, cosine and tangent, of radians and of half turns.
import { libraryFunction } from '@tessamp/lang/internal';
import { PI } from '../tables/constants.js';
import { QUARTER_TURN, reduceAngle, reduceHalfTurns, SINE_ERROR, sineAt, sineTriple } from './angle.js';
import { divide, type Pair } from './pair.js';
import { round, roundIfDecided, roundTinyProduct, type UnaryCore } from './rounding.js';
import { multiplyAdd, roundTriple, triple } from './triple.js';

/** Below this, a term in x^2 is under half an ULP of 1. */
export const NEGLIGIBLE_SQUARE = 1e-8;

/** `sin(x + shift * pi / 512)`, for finite `x` from `NEGLIGIBLE_SQUARE` up. */
const shiftedSine: (x: number, shift: number, format: number) => number = /*#__PURE__*/ libraryFunction(
  'precise.shiftedSine',
  ['f64', 'i32', 'i32'],
  () => [
    [reduceAngle, sineAt, sineTriple, roundIfDecided, roundTriple, SINE_ERROR],
    (x: number, shift: number, format: number) => {
      const angle = reduceAngle(x);
      const y = sineAt(angle.steps + shift, angle.hi, angle.lo);
      const result = roundIfDecided(y.hi, y.lo, Math.abs(y.hi) * SINE_ERROR + angle.error, format);
      return Number.isNaN(result) ? roundTriple(sineTriple(x, shift), 0, format) : result;
    },
  ],
);

export const sin: UnaryCore = /*#__PURE__*/ libraryFunction('precise.sinTo', ['f64', 'i32'], () => [
  [shiftedSine, NEGLIGIBLE_SQUARE, QUARTER_TURN],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return x;
    return size < Infinity ? shiftedSine(size, x < 0 ? 2 * QUARTER_TURN : 0, format) : NaN;
  },
]);

export const cos: UnaryCore = /*#__PURE__*/ libraryFunction('precise.cosTo', ['f64', 'i32'], () => [
  [shiftedSine, NEGLIGIBLE_SQUARE, QUARTER_TURN],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return 1;
    return size < Infinity ? shiftedSine(size, QUARTER_TURN, format) : NaN;
  },
]);

const accurateTan: UnaryCore = /*#__PURE__*/ libraryFunction('precise.accurateTan', ['f64', 'i32'], () => [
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

export const tan: UnaryCore = /*#__PURE__*/ libraryFunction('precise.tanTo', ['f64', 'i32'], () => [
  [reduceAngle, sineAt, divide, roundIfDecided, accurateTan, NEGLIGIBLE_SQUARE, QUARTER_TURN, SINE_ERROR],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return x;
    if (!(size < Infinity)) return NaN;
    const angle = reduceAngle(size);
    const y = divide(sineAt(angle.steps, angle.hi, angle.lo), sineAt(angle.steps + QUARTER_TURN, angle.hi, angle.lo));
    const error = 2 * SINE_ERROR * Math.abs(y.hi) + angle.error * (1 + y.hi * y.hi);
    let result = roundIfDecided(y.hi, y.lo, error, format);
    if (Number.isNaN(result)) result = accurateTan(size, format);
    return x < 0 ? -result : result;
  },
]);

/** `sin(pi * x + shift * pi / 512)`, for finite `x`. Its zeros are exact and positive. */
export const sinpiPair: (x: number, shift: number) => Pair = /*#__PURE__*/ libraryFunction(
  'precise.sinpiPair',
  ['f64', 'i32'],
  () => [
    [reduceHalfTurns, sineAt],
    (x: number, shift: number) => {
      const angle = reduceHalfTurns(x);
      const y = sineAt(angle.steps + shift, angle.hi, angle.lo);
      return { hi: y.hi === 0 ? 0 : y.hi, lo: y.lo };
    },
  ],
);

export const sinpi: UnaryCore = /*#__PURE__*/ libraryFunction('precise.sinpiTo', ['f64', 'i32'], () => [
  [sinpiPair, round, roundTinyProduct, PI],
  (x: number, format: number) => {
    if (Math.abs(x) < 1e-200) return roundTinyProduct(x, PI, format);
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
    return round(y.hi, y.lo, format);
  },
]);

export const tanpi: UnaryCore = /*#__PURE__*/ libraryFunction('precise.tanpiTo', ['f64', 'i32'], () => [
  [sinpiPair, divide, round, roundTinyProduct, PI, QUARTER_TURN],
  (x: number, format: number) => {
    if (Math.abs(x) < 1e-200) return roundTinyProduct(x, PI, format);
    if (!Number.isFinite(x)) return NaN;
    const sine = sinpiPair(x, 0);
    const cosine = sinpiPair(x, QUARTER_TURN);
    if (sine.hi === 0) return x * 0 * cosine.hi;
    if (cosine.hi === 0) return sine.hi * Infinity;
    const y = divide(sine, cosine);
    return round(y.hi, y.lo, format);
  },
]);
