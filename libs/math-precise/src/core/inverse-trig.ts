// The inverse trigonometric functions. Each measures its angle from the nearest axis.
import { f64, i32, kernelFunction } from '@tessamp/lang';
import { libraryFunction, rareFunction } from '@tessamp/lang/internal';
import { PI } from '../tables/constants.js';
import { ASIN_RATIO, ATAN_RATIO } from '../tables/trig.js';
import { QUARTER_TURN, sineTriple } from './angle.js';
import { add, divide, multiply, type Pair, scaled, squareRoot } from './pair.js';
import { piecewise } from './piecewise.js';
import { type BinaryCore, BINARY64, round, roundIfDecided, type UnaryCore } from './rounding.js';
import { exponentOf, hasSignBit, scale } from './scale.js';
import { NEGLIGIBLE_SQUARE } from './trig.js';
import { multiplyAdd, triple, tripleProduct } from './triple.js';

/** A bound on the relative error of `angleOf`, 2^-65. */
const ANGLE_ERROR = 2.8e-20;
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

/** Corrects `guess` by the angle that is left after turning the point back by it. */
const refineAngle: (guess: number, y: number, x: number, format: number) => number = /*#__PURE__*/ rareFunction(
  'precise.refineAngle',
  ['f64', 'f64', 'f64', 'i32'],
  () => [
    [sineTriple, multiplyAdd, triple, tripleProduct, round, QUARTER_TURN],
    (guess: number, y: number, x: number, format: number) => {
      const sine = sineTriple(guess, 0);
      const cosine = sineTriple(guess, QUARTER_TURN);
      const across = multiplyAdd(triple(y), cosine, tripleProduct(triple(-x), sine));
      return round(guess, (across.hi + across.mid) / (x * cosine.hi + y * sine.hi), format);
    },
  ],
);

/** `atan2` for `y` that is not negative. */
const upperAtan2: BinaryCore = /*#__PURE__*/ libraryFunction('precise.upperAtan2', ['f64', 'f64', 'i32'], () => [
  [angleOf, refineAngle, exponentOf, hasSignBit, scale, round, roundIfDecided, ANGLE_ERROR, BINARY64],
  (y: number, x: number, format: number) => {
    if (y === Infinity) return x === Infinity ? Math.PI / 4 : x === -Infinity ? 0.75 * Math.PI : Math.PI / 2;
    if (y === 0 || Math.abs(x) === Infinity) return hasSignBit(x) ? Math.PI : 0;
    // The angle is a hair under this slope, which matters when the slope is a tie between subnormals.
    if (x > y * 1e12) return format === BINARY64 ? y / x : round(y / x, (y / x) * -1e-30, format);
    const exponent = exponentOf(Math.max(y, Math.abs(x)));
    const rise = scale(y, -exponent);
    const run = scale(x, -exponent);
    const angle = angleOf(rise, run);
    const result = roundIfDecided(angle.hi, angle.lo, angle.hi * ANGLE_ERROR, format);
    return Number.isNaN(result) ? refineAngle(angle.hi, rise, run, format) : result;
  },
]);

export const atan2: BinaryCore = /*#__PURE__*/ libraryFunction('precise.atan2To', ['f64', 'f64', 'i32'], () => [
  [upperAtan2, hasSignBit],
  (y: number, x: number, format: number) => {
    if (Number.isNaN(x) || Number.isNaN(y)) return NaN;
    const angle = upperAtan2(Math.abs(y), x, format);
    return hasSignBit(y) ? -angle : angle;
  },
]);

const slowAtan: UnaryCore = /*#__PURE__*/ rareFunction('precise.slowAtan', ['f64', 'i32'], () => [
  [atan2],
  (x: number, format: number) => atan2(x, 1, format),
]);

export const atan: UnaryCore = /*#__PURE__*/ libraryFunction('precise.atanTo', ['f64', 'i32'], () => [
  [f64, angleOf, roundIfDecided, slowAtan, ANGLE_ERROR, NEGLIGIBLE_SQUARE, STEEP],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (!(size >= NEGLIGIBLE_SQUARE)) return x;
    const angle = angleOf(Math.min(size, STEEP), 1);
    const result = roundIfDecided(angle.hi, angle.lo, angle.hi * ANGLE_ERROR, format);
    return Number.isNaN(result) ? f64(slowAtan(x, format)) : x < 0 ? -result : result;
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

/** `halfTurns * pi + sign * angle`, rounded. */
const roundAngle: (halfTurns: number, sign: number, angle: Pair, format: number) => number =
  /*#__PURE__*/ kernelFunction(() => [
    [f64, add, scaled, round, PI],
    (halfTurns: number, sign: number, angle: Pair, format: number) => {
      const sum = add(scaled(PI, f64(halfTurns)), scaled(angle, f64(sign)));
      return round(sum.hi, sum.lo, format);
    },
  ]);

export const asin: UnaryCore = /*#__PURE__*/ libraryFunction('precise.asinTo', ['f64', 'i32'], () => [
  [angleFromAxis, roundAngle, NEGLIGIBLE_SQUARE],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (size < NEGLIGIBLE_SQUARE) return x;
    if (!(size <= 1)) return NaN;
    const result = roundAngle(size > 0.5 ? 0.5 : 0, size > 0.5 ? -1 : 1, angleFromAxis(size), format);
    return x < 0 ? -result : result;
  },
]);

export const acos: UnaryCore = /*#__PURE__*/ libraryFunction('precise.acosTo', ['f64', 'i32'], () => [
  [angleFromAxis, roundAngle],
  (x: number, format: number) => {
    const size = Math.abs(x);
    if (!(size <= 1)) return NaN;
    const halfTurns = size <= 0.5 ? 0.5 : x < 0 ? 1 : 0;
    return roundAngle(halfTurns, x < 0 === size <= 0.5 ? 1 : -1, angleFromAxis(size), format);
  },
]);
