// Sines of reduced angles, and the reductions. Angles are counted in steps of pi / 512, so a quarter turn is 256 steps.
import { f64, f64HighBits, i32, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { PI } from '../tables/constants.js';
import { ANGLE_STEP, SINES, STEPS_BY_BINADE, STEPS_PER_RADIAN } from '../tables/trig.js';
import { head, multiply, nearestWhole, pair, type Pair, sumError } from './pair.js';
import { exponentOf, powerOfTwo } from './scale.js';

export const QUARTER_TURN = 256;

/** Under this, the count of steps fits 28 bits, so its products with the parts of `ANGLE_STEP` are exact. */
export const SMALL_ANGLE = 1.6e6;
/** `reduceSmallAngle(x)` is off by at most this times `|x|`, which is 2^-99. */
export const REDUCTION_ERROR = 1.6e-30;
/**
 * A bound on the relative error of `sineParts`, 2^-66. `|r|` is under 2^-8.3, and the sine of the steps is at most twice
 * the result, so the terms of `lo` are under 2^-16.7 and 2^-19.3 of it. Seven roundings of each make 2^-66.7, and the
 * table adds 2^-74. That leaves room for the error of `reduceLargeAngle` and of `reduceHalfTurns`.
 */
export const SINE_ERROR = 1.4e-20;

/** A whole number of steps, and `hi + lo` radians that make up no more than about half a step. */
export interface Angle extends Pair {
  readonly steps: number;
}

/** `SINES` unfolded over a whole turn. Folding each angle instead would make `sin` two thirds slower. */
const TURN = /*#__PURE__*/ (() => {
  const turn = new Float64Array(8 * QUARTER_TURN);
  for (let at = 0; at < 4 * QUARTER_TURN; at++) {
    const value = SINES[at <= 513 ? at : (1025 - at) ^ 1]!;
    turn[at] = value;
    turn[at + 4 * QUARTER_TURN] = 0 - value;
  }
  return turn;
})();

/** `sin(steps * pi / 512 + rHi + rLo)`, with a `lo` of up to 2^-16 of `hi`. */
export const sineParts: (steps: number, rHi: number, rLo: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [head, TURN],
  (steps: number, rHi: number, rLo: number) => {
    const at = (steps & 1023) << 1;
    // Written as `at` is, so that a tangent's sine and cosine share this entry.
    const cosineAt = ((steps + 256) & 1023) << 1;
    const sine = TURN[at]!;
    const sineLo = TURN[at + 1]!;
    const cosine = TURN[cosineAt]!;
    const cosineLo = TURN[cosineAt + 1]!;
    const r = rHi + rLo;
    const square = r * r;
    const sinLessR = r * square * (-1 / 6 + square * (1 / 120 - square * (1 / 5040)));
    const cosLessOne = square * (-1 / 2 + square * (1 / 24 - square * (1 / 720)));
    const rHead = head(r);
    const slope = cosine * rHead;
    const hi = sine + slope;
    const small = sine - hi + slope + (sineLo + cosine * (rHi - rHead + rLo) + cosineLo * r);
    return { hi, lo: small + (cosine + cosineLo) * sinLessR + (sine + sineLo) * cosLessOne };
  },
]);

/** `sin(steps * pi / 512 + r)` in plain binary64. The terms are at most twice the result, so it is good to 2^-49. */
export const plainSine: (steps: number, r: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [TURN],
  (steps: number, r: number) => {
    const at = (steps & 1023) << 1;
    const cosineAt = (at + 512) & 2047;
    const square = r * r;
    const sinR = r + r * square * (square * (1 / 120) - 1 / 6);
    const cosR = 1 + square * (square * (1 / 24) - 1 / 2);
    return (TURN[at]! + TURN[at + 1]!) * cosR + (TURN[cosineAt]! + TURN[cosineAt + 1]!) * sinR;
  },
]);

/** The tangent of the same angle, good to 2^-48. */
export const plainTangent: (steps: number, r: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [TURN],
  (steps: number, r: number) => {
    const at = (steps & 1023) << 1;
    const cosineAt = (at + 512) & 2047;
    const sine = TURN[at]! + TURN[at + 1]!;
    const cosine = TURN[cosineAt]! + TURN[cosineAt + 1]!;
    const square = r * r;
    const tanR = r + r * square * (1 / 3 + square * (2 / 15));
    return (sine + cosine * tanR) / (cosine - sine * tanR);
  },
]);

/** The sine of an angle that is first advanced by `shift` steps. */
export const sineAt: (angle: Angle, shift: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [sineParts, pair],
  (angle: Angle, shift: number) => {
    const y = sineParts(angle.steps + shift, angle.hi, angle.lo);
    return pair(y.hi, y.lo);
  },
]);

/**
 * Payne and Hanek's reduction for finite `|x|` above 2^-48: `x * 512 / pi` as whole steps, modulo a turn, and a
 * fraction. It multiplies in base 2^24 and keeps 186 places, since up to 61 of them cancel.
 */
const stepsOf: (x: number) => Pair & { readonly steps: number } = /*#__PURE__*/ libraryFunction(
  'precise.stepsOf',
  ['f64'],
  () => [
    [f64, i32, exponentOf, powerOfTwo, nearestWhole, sumError, STEPS_PER_RADIAN],
    (x: number) => {
      const base = 16777216;
      const place = Math.floor((exponentOf(x) + 48) / 24) - 2;
      const rest0 = x * powerOfTwo(-24 * place);
      const digit0 = Math.floor(rest0);
      const rest1 = (rest0 - digit0) * base;
      const digit1 = Math.floor(rest1);
      const rest2 = (rest1 - digit1) * base;
      const digit2 = Math.floor(rest2);
      const digit3 = (rest2 - digit2) * base;

      let digit = f64(0);
      let carry = f64(0);
      let hi = f64(0);
      let lo = f64(0);
      for (let at = place + 14; at >= place + 5; at--) {
        const top = digit + hi;
        lo = (sumError(digit, hi, top) + lo) * (1 / base);
        hi = top * (1 / base);
        let column = carry + digit0 * STEPS_PER_RADIAN[at]! + digit1 * STEPS_PER_RADIAN[at - 1]!;
        column += digit2 * STEPS_PER_RADIAN[at - 2]! + digit3 * STEPS_PER_RADIAN[at - 3]!;
        // Rounding to nearest gives signed digits, so a fraction close to zero starts with zeros on either side.
        carry = nearestWhole(column * (1 / base));
        digit = column - carry * base;
      }
      return { steps: i32(digit) & 1023, hi, lo };
    },
  ],
);

/** For finite `x`. The relative error is 2^-100. */
export const reduceLargeAngle: (x: number) => Angle = /*#__PURE__*/ libraryFunction(
  'precise.reduceLargeAngle',
  ['f64'],
  () => [
    [stepsOf, multiply, PI],
    (x: number) => {
      const fraction = stepsOf(x);
      const r = multiply(fraction, PI);
      return { steps: fraction.steps, hi: r.hi * (1 / 512), lo: r.lo * (1 / 512) };
    },
  ],
);

/** Cody and Waite's reduction, for `|x|` under `SMALL_ANGLE`. */
export const reduceSmallAngle: (x: number) => Angle = /*#__PURE__*/ kernelFunction(() => [
  [nearestWhole, ANGLE_STEP],
  (x: number) => {
    const whole = nearestWhole(x * (512 / Math.PI));
    return { steps: whole | 0, hi: x - whole * ANGLE_STEP.hi - whole * ANGLE_STEP.mid, lo: -whole * ANGLE_STEP.lo };
  },
]);

/**
 * A bound on the absolute error of `withoutTurns`, 2^-49.8. The tail's product is under 32 steps and good to 2^-47 of one,
 * and the sum rounds at 2^-44 steps, which makes 2^-51.2 radians. The last product costs 2^-51.3.
 */
export const TURNS_ERROR = 1e-15;

/** An angle under 4 in size that is whole turns away from `x`, a finite binary32 number of 2^20 or more in size. */
export const withoutTurns: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64HighBits, nearestWhole, STEPS_BY_BINADE],
  (x: number) => {
    const at = Math.min((((f64HighBits(x) >> 20) - 1043) & 127) << 1, 214);
    // Exact, since `x` has 24 bits.
    const steps = x * STEPS_BY_BINADE[at]!;
    return (steps - 1024 * nearestWhole(steps * (1 / 1024)) + x * STEPS_BY_BINADE[at + 1]!) * (Math.PI / 512);
  },
]);

/** The angle `pi * x` to 75 bits, for `|x|` under 2^42. */
export const reduceHalfTurns: (x: number) => Angle = /*#__PURE__*/ kernelFunction(() => [
  [head, nearestWhole, ANGLE_STEP],
  (x: number) => {
    const whole = nearestWhole(x * 512);
    const rest = x * 512 - whole;
    const restHead = head(rest);
    const lo = (rest - restHead) * ANGLE_STEP.hi + rest * (ANGLE_STEP.mid + ANGLE_STEP.lo);
    return { steps: whole | 0, hi: restHead * ANGLE_STEP.hi, lo };
  },
]);
