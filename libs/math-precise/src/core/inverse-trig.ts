// The fast paths of the inverse trigonometric functions. Each measures its angle from the nearest axis, so that the
// part that comes from a table is no larger than the result.
import { f64, i32, kernelFunction } from '@tessamp/lang';
import { libraryFunction, rareFunction } from '@tessamp/lang/internal';
import { PI } from '../tables/constants.js';
import { ASIN_RATIO, ASIN_RATIO_ERROR, ATAN_RATIO, ATAN_RATIO_ERROR } from '../tables/trig.js';
import { add, divide, multiply, type Pair, scaled, squareRoot } from './pair.js';
import { piecewise } from './piecewise.js';
import { type BinaryCore, type BinaryPath, finish, roundScaled, type Settle, type UnaryPath } from './rounding.js';
import { exponentOf, hasSignBit, scale } from './scale.js';
import { NEGLIGIBLE_SQUARE } from './trig.js';

/** Any steeper slope has the same arctangent, to 99 bits. */
const STEEP = 1e30;

/** The angle of a point of the upper half plane, at a distance from about 1 to `STEEP`. */
const angleOf: (y: number, x: number) => Pair = /*#__PURE__*/ libraryFunction('precise.angleOf', ['f64', 'f64'], () => [
  [f64, i32, add, divide, multiply, scaled, piecewise, ATAN_RATIO, PI],
  (y: number, x: number) => {
    // The angle is measured from the nearest axis, so that the slope is in [-1, 1].
    const isSteep = y > Math.abs(x);
    const slope = divide({ hi: isSteep ? -x : y, lo: 0 }, { hi: isSteep ? y : x, lo: 0 });
    const size = scaled(slope, slope.hi < 0 ? -1 : 1);
    const ratio = piecewise(ATAN_RATIO, i32(size.hi * 8 + 0.5), size.hi, size.lo);
    return add(scaled(PI, f64(isSteep ? 0.5 : x < 0 ? 1 : 0)), multiply(slope, ratio));
  },
]);

/**
 * `atan(y / x)` for a positive slope under 2^-59. The angle is less than the slope by under 2^-118 of it, and a quotient
 * of two numbers is either a tie or 2^-107 away from one. So the angle matters only when the slope is a tie.
 */
const shallowAngle: BinaryCore = /*#__PURE__*/ rareFunction('precise.shallowAngle', ['f64', 'f64', 'i32'], () => [
  [f64, divide, exponentOf, scale, roundScaled],
  (y: number, x: number, format: number) => {
    const slope = divide({ hi: scale(y, -exponentOf(y)), lo: f64(0) }, { hi: scale(x, -exponentOf(x)), lo: f64(0) });
    return roundScaled(slope.hi, slope.lo === 0 ? -1e-40 : slope.lo, exponentOf(y) - exponentOf(x), format);
  },
]);

/** `atan2` for `y` that is not negative. */
const upperAtan2: BinaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, angleOf, shallowAngle, exponentOf, hasSignBit, scale, finish, ATAN_RATIO_ERROR],
  (y: number, x: number, format: number, settle: Settle) => {
    if (y === Infinity) return x === Infinity ? Math.PI / 4 : x === -Infinity ? 0.75 * Math.PI : Math.PI / 2;
    if (y === 0 || Math.abs(x) === Infinity) return hasSignBit(x) ? Math.PI : 0;
    if (x > y * 1e18) return f64(shallowAngle(y, x, format));
    const exponent = exponentOf(Math.max(y, Math.abs(x)));
    const rise = scale(y, -exponent);
    const run = scale(x, -exponent);
    const angle = angleOf(rise, run);
    return finish(rise, run, angle.hi, angle.lo, angle.hi * ATAN_RATIO_ERROR, format, settle);
  },
]);

export const atan2: BinaryPath = /*#__PURE__*/ kernelFunction(() => [
  [upperAtan2, hasSignBit],
  (y: number, x: number, format: number, settle: Settle) => {
    if (Number.isNaN(x) || Number.isNaN(y)) return NaN;
    const angle = upperAtan2(Math.abs(y), x, format, settle);
    return hasSignBit(y) ? -angle : angle;
  },
]);

export const atan: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [angleOf, finish, ATAN_RATIO_ERROR, NEGLIGIBLE_SQUARE, STEEP],
  (x: number, format: number, settle: Settle) => {
    if (!(Math.abs(x) >= NEGLIGIBLE_SQUARE)) return x;
    const slope = Math.min(Math.abs(x), STEEP);
    const angle = angleOf(slope, 1);
    const result = finish(slope, 0, angle.hi, angle.lo, angle.hi * ATAN_RATIO_ERROR, format, settle);
    return x < 0 ? -result : result;
  },
]);

/** `asin(x)` for `x` from 0 to 1/2. Above that, where the series is slow, `acos(x)`, as `2 asin(sqrt((1 - x) / 2))`. */
const angleFromAxis: (x: number) => Pair = /*#__PURE__*/ libraryFunction('precise.angleFromAxis', ['f64'], () => [
  [f64, i32, multiply, scaled, squareRoot, piecewise, ASIN_RATIO],
  (x: number) => {
    const isSteep = x > 0.5;
    const root = squareRoot({ hi: (1 - x) * 0.5, lo: 0 });
    const sine = { hi: isSteep ? root.hi : x, lo: isSteep ? root.lo : 0 };
    const ratio = piecewise(ASIN_RATIO, Math.min(i32(sine.hi * 16), 7), sine.hi, sine.lo);
    return scaled(multiply(sine, ratio), f64(isSteep ? 2 : 1));
  },
]);

/** Ends a function of `x` that is `halfTurns * pi + sign * angleFromAxis(|x|)`. That angle is at most twice the result. */
const finishAngle: (x: number, halfTurns: number, sign: number, format: number, settle: Settle) => number =
  /*#__PURE__*/ kernelFunction(() => [
    [angleFromAxis, finish, ASIN_RATIO_ERROR, PI],
    (x: number, halfTurns: number, sign: number, format: number, settle: Settle) => {
      const angle = angleFromAxis(Math.abs(x));
      const axis = halfTurns * PI.hi;
      const hi = axis + sign * angle.hi;
      const lo = axis - hi + sign * angle.hi + (halfTurns * PI.lo + sign * angle.lo);
      return finish(x, 0, hi, lo, hi * (2 * ASIN_RATIO_ERROR), format, settle);
    },
  ]);

export const asin: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishAngle, NEGLIGIBLE_SQUARE],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return x;
    if (!(size <= 1)) return NaN;
    const result = finishAngle(size, size > 0.5 ? 0.5 : 0, size > 0.5 ? -1 : 1, format, settle);
    return x < 0 ? -result : result;
  },
]);

export const acos: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [finishAngle],
  (x: number, format: number, settle: Settle) => {
    const size = Math.abs(x);
    if (!(size <= 1)) return NaN;
    const halfTurns = size <= 0.5 ? 0.5 : x < 0 ? 1 : 0;
    return finishAngle(x, halfTurns, x < 0 === size <= 0.5 ? 1 : -1, format, settle);
  },
]);
