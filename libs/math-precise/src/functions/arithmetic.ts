// The public functions that round, compare, divide with a remainder, or do arithmetic with one rounding.
import { f32, f64 } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import * as exact from '../core/exact.js';
import { fma as fmaTo } from '../core/exact.js';
import { fmod as fmodTo, type Remquo, remquo as nearestRemainder } from '../core/remainder.js';
import { BINARY32, BINARY64 } from '../core/rounding.js';
import { type Binary, binary32, binary64, type Unary, unary32, unary64 } from '../define.js';

export type { Remquo };

/** The least whole number that is not below `x`. */
export const ceil: Unary = /*#__PURE__*/ unary64('ceil', exact.ceil);
/** `ceil` in binary32. */
export const ceilf: Unary = /*#__PURE__*/ unary32('ceilf', exact.ceil);

/** The greatest whole number that is not above `x`. */
export const floor: Unary = /*#__PURE__*/ unary64('floor', exact.floor);
/** `floor` in binary32. */
export const floorf: Unary = /*#__PURE__*/ unary32('floorf', exact.floor);

/** `x` without its fraction. */
export const trunc: Unary = /*#__PURE__*/ unary64('trunc', exact.trunc);
/** `trunc` in binary32. */
export const truncf: Unary = /*#__PURE__*/ unary32('truncf', exact.trunc);

/** The nearest whole number. Halves go away from zero. */
export const round: Unary = /*#__PURE__*/ unary64('round', exact.round);
/** `round` in binary32. */
export const roundf: Unary = /*#__PURE__*/ unary32('roundf', exact.round);

/** The nearest whole number. Halves go to the even one. */
export const nearbyint: Unary = /*#__PURE__*/ unary64('nearbyint', exact.nearbyint);
/** `nearbyint` in binary32. */
export const nearbyintf: Unary = /*#__PURE__*/ unary32('nearbyintf', exact.nearbyint);

/** `x - floor(x)`, correctly rounded, so it is 1 for a tiny negative `x`. */
export const frac: Unary = /*#__PURE__*/ unary64('frac', exact.frac);
/** `frac` in binary32. */
export const fracf: Unary = /*#__PURE__*/ unary32('fracf', exact.frac);

/** The magnitude of `x`. */
export const fabs: Unary = /*#__PURE__*/ unary64('fabs', exact.fabs);
/** `fabs` in binary32. */
export const fabsf: Unary = /*#__PURE__*/ unary32('fabsf', exact.fabs);

/** The square root, correctly rounded. */
export const sqrt: Unary = /*#__PURE__*/ unary64('sqrt', exact.sqrt);
/** `sqrt` in binary32. */
export const sqrtf: Unary = /*#__PURE__*/ unary32('sqrtf', exact.sqrt);

/** `x - y` if that is positive, and otherwise 0. */
export const fdim: Binary = /*#__PURE__*/ binary64('fdim', exact.fdim);
/** `fdim` in binary32. */
export const fdimf: Binary = /*#__PURE__*/ binary32('fdimf', exact.fdim);

/** The greater number, or the other one if one is NaN. 0 counts as above -0. */
export const fmax: Binary = /*#__PURE__*/ binary64('fmax', exact.fmax);
/** `fmax` in binary32. */
export const fmaxf: Binary = /*#__PURE__*/ binary32('fmaxf', exact.fmax);

/** The lesser number, or the other one if one is NaN. -0 counts as below 0. */
export const fmin: Binary = /*#__PURE__*/ binary64('fmin', exact.fmin);
/** `fmin` in binary32. */
export const fminf: Binary = /*#__PURE__*/ binary32('fminf', exact.fmin);

/** The exact remainder of `x / y` with the sign of `x`, as `%` gives. */
export const fmod: Binary = /*#__PURE__*/ binary64('fmod', fmodTo);
/** `fmod` in binary32. */
export const fmodf: Binary = /*#__PURE__*/ binary32('fmodf', fmodTo);

/** `x - n * y` exactly, where `n` is the whole number nearest to `x / y`, or the even one at a tie. */
export const remainder: Binary = /*#__PURE__*/ binary64('remainder', exact.remainder);
/** `remainder` in binary32. */
export const remainderf: Binary = /*#__PURE__*/ binary32('remainderf', exact.remainder);

/** `remainder(x, y)`, with the sign and the low three bits of the quotient. */
export const remquo: (x: number, y: number) => Remquo = /*#__PURE__*/ libraryFunction(
  'precise.remquo',
  ['f64', 'f64'],
  () => [[f64, nearestRemainder], (x: number, y: number) => nearestRemainder(f64(x), f64(y))],
);
/** `remquo` in binary32. */
export const remquof: (x: number, y: number) => Remquo = /*#__PURE__*/ libraryFunction(
  'precise.remquof',
  ['f32', 'f32'],
  () => [
    [f32, remquo],
    (x: number, y: number) => {
      const result = remquo(f32(x), f32(y));
      return { remainder: f32(result.remainder), quotient: result.quotient };
    },
  ],
);

type Ternary = (x: number, y: number, z: number) => number;

/** `x * y + z`, rounded once. */
export const fma: Ternary = /*#__PURE__*/ libraryFunction('precise.fma', ['f64', 'f64', 'f64'], () => [
  [f64, fmaTo, BINARY64],
  (x: number, y: number, z: number) => fmaTo(f64(x), f64(y), f64(z), BINARY64),
]);
/** `fma` in binary32. */
export const fmaf: Ternary = /*#__PURE__*/ libraryFunction('precise.fmaf', ['f32', 'f32', 'f32'], () => [
  [f32, fmaTo, BINARY32],
  (x: number, y: number, z: number) => f32(fmaTo(f32(x), f32(y), f32(z), BINARY32)),
]);
