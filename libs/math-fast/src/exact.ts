// Functions whose results need no approximation: rounding, remainders, scaling, comparison and classes.
import { f32, f32FromBits, f32ToBits, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { type Binary, decompose, flipSign, nearestInteger, scale, type Unary } from './arithmetic.js';

/** A test of one real. */
export type Predicate = (x: number) => boolean;

/** The magnitude. */
export const fabs: Unary = /*#__PURE__*/ libraryFunction('fast.fabs', ['f32'], () => [
  [f32],
  (x: number) => Math.abs(f32(x)),
]);

/** Rounds up. */
export const ceil: Unary = /*#__PURE__*/ libraryFunction('fast.ceil', ['f32'], () => [
  [f32],
  (x: number) => Math.ceil(f32(x)),
]);

/** Rounds down. */
export const floor: Unary = /*#__PURE__*/ libraryFunction('fast.floor', ['f32'], () => [
  [f32],
  (x: number) => Math.floor(f32(x)),
]);

/** Rounds towards zero. */
export const trunc: Unary = /*#__PURE__*/ libraryFunction('fast.trunc', ['f32'], () => [
  [f32],
  (x: number) => Math.trunc(f32(x)),
]);

/** Rounds to the nearest whole number, and halves to even: 2.5 gives 2. */
export const round: Unary = /*#__PURE__*/ libraryFunction('fast.round', ['f32'], () => [
  [f32, f32ToBits, flipSign],
  (x: number) => {
    // From 2^23 up every number is whole, so adding 2^23 rounds.
    const size = Math.abs(f32(x));
    const whole = f32((f32ToBits(f32(size + 8388608)) - 0x4b000000) | 0);
    return flipSign(size < 8388608 ? whole : size, f32ToBits(x));
  },
]);

/** `x - floor(x)`, as in HLSL. For a tiny negative `x` that rounds to 1. */
export const frac: Unary = /*#__PURE__*/ libraryFunction('fast.frac', ['f32'], () => [
  [f32],
  (x: number) => f32(f32(x) - Math.floor(f32(x))),
]);

/** The fractional and the whole part, each with the sign of `x`. */
export const modf: (x: number) => { fraction: number; whole: number } = /*#__PURE__*/ libraryFunction(
  'fast.modf',
  ['f32'],
  () => [
    [f32, f32ToBits, flipSign],
    (x: number) => {
      x = f32(x);
      const whole = Math.trunc(x);
      const part = Math.abs(f32(x - whole));
      return { fraction: flipSign(x === whole ? 0 : part, f32ToBits(x)), whole };
    },
  ],
);

const split = /*#__PURE__*/ kernelFunction(() => [
  [decompose, f32ToBits, flipSign],
  (x: number) => {
    const size = Math.abs(x);
    const { fraction, exponent } = decompose(size, 0x3f000000);
    const signed = flipSign(fraction, f32ToBits(x));
    const isRegular = size > 0 && size < Infinity;
    return { fraction: isRegular ? signed : x, exponent: isRegular ? exponent : 0 };
  },
]);

/** `x` as `fraction` × 2^`exponent`, with |fraction| from 0.5 up to 1. Zero, infinity and NaN have exponent 0. */
export const frexp: (x: number) => { fraction: number; exponent: number } = /*#__PURE__*/ libraryFunction(
  'fast.frexp',
  ['f32'],
  () => [[f32, split], (x: number) => split(f32(x))],
);

/** `x` × 2^`exponent`, rounded once. */
export const ldexp: (x: number, exponent: number) => number = /*#__PURE__*/ libraryFunction(
  'fast.ldexp',
  ['f32', 'i32'],
  () => [
    [f32, scale, split],
    (x: number, exponent: number) => {
      const parts = split(f32(x));
      const twos = parts.exponent + Math.max(Math.min(exponent | 0, 400), -400);
      return scale(parts.fraction, Math.max(Math.min(twos, 200), -200));
    },
  ],
);

/** So few bits at a time that a GPU's division still finds the quotient to within 1. */
const BITS_PER_STEP = 18;

/** (`rest` × 2^`shift`) mod `divisor`, for integers of 24 bits. The products wrap, and their difference does not. */
const shiftedRemainder = /*#__PURE__*/ kernelFunction(() => [
  [f32, f32FromBits, nearestInteger],
  (rest: number, shift: number, divisor: number) => {
    const quotient = nearestInteger(f32(f32(f32(rest) / f32(divisor)) * f32FromBits((shift + 127) << 23)));
    const signed = ((rest << shift) - Math.imul(quotient, divisor)) | 0;
    return (signed + ((signed >> 31) & divisor)) | 0;
  },
]);

/** `x % y`, by long division of the mantissas. The loop runs only for quotients above 2^18. */
const remainder = /*#__PURE__*/ kernelFunction(() => [
  [BITS_PER_STEP, decompose, f32, f32ToBits, flipSign, scale, shiftedRemainder],
  (x: number, y: number) => {
    const top = decompose(Math.abs(x), 0x3f000000);
    const bottom = decompose(Math.abs(y), 0x3f000000);
    // These fractions have the biased exponent 126, so taking 125 from it leaves the hidden bit.
    const divisor = (f32ToBits(bottom.fraction) - (125 << 23)) | 0;
    const dividend = (f32ToBits(top.fraction) - (125 << 23)) | 0;
    const gap = Math.max(top.exponent - bottom.exponent, 0);
    let rest = shiftedRemainder(dividend, Math.min(gap, BITS_PER_STEP), divisor);
    // Behind a branch, the loop can be moved out of line, and the rest vectorised.
    if (gap > BITS_PER_STEP) {
      for (let left = gap - BITS_PER_STEP; left > 0; left -= BITS_PER_STEP) {
        rest = shiftedRemainder(rest, Math.min(left, BITS_PER_STEP), divisor);
      }
    }
    const reduced = flipSign(scale(f32(rest), bottom.exponent - 24), f32ToBits(x));
    const result = Math.abs(x) < Math.abs(y) ? x : reduced;
    return Math.abs(x) < Infinity && Math.abs(y) > 0 ? result : NaN;
  },
]);

/** The exact remainder of `x / y`, with the sign of `x`. */
export const fmod: Binary = /*#__PURE__*/ libraryFunction('fast.fmod', ['f32', 'f32'], () => [
  [f32, remainder],
  (x: number, y: number) => remainder(f32(x), f32(y)),
]);

export const javascriptRemainder: Binary = /*#__PURE__*/ libraryFunction('math.fmod', ['f32', 'f32'], () => [
  [f32, remainder],
  (x: number, y: number) => remainder(f32(x), f32(y)),
]);

/** The smaller of two numbers. If just one is NaN, it gives the other. */
export const fmin: Binary = /*#__PURE__*/ libraryFunction('fast.fmin', ['f32', 'f32'], () => [
  [f32],
  (x: number, y: number) => Math.min(f32(Number.isNaN(x) ? y : x), f32(Number.isNaN(y) ? x : y)),
]);

/** The larger of two numbers. If just one is NaN, it gives the other. */
export const fmax: Binary = /*#__PURE__*/ libraryFunction('fast.fmax', ['f32', 'f32'], () => [
  [f32],
  (x: number, y: number) => Math.max(f32(Number.isNaN(x) ? y : x), f32(Number.isNaN(y) ? x : y)),
]);

// The classes are read from the bits, since a GPU driver may assume that no comparison meets a NaN.

/** Whether `x` is neither infinite nor NaN. */
export const isfinite: Predicate = /*#__PURE__*/ libraryFunction('fast.isfinite', ['f32'], () => [
  [f32ToBits],
  (x: number) => (f32ToBits(x) & 0x7fffffff) < 0x7f800000,
]);

/** Whether `x` is an infinity. */
export const isinf: Predicate = /*#__PURE__*/ libraryFunction('fast.isinf', ['f32'], () => [
  [f32ToBits],
  (x: number) => (f32ToBits(x) & 0x7fffffff) === 0x7f800000,
]);

/** Whether `x` is NaN. */
export const isnan: Predicate = /*#__PURE__*/ libraryFunction('fast.isnan', ['f32'], () => [
  [f32ToBits],
  (x: number) => (f32ToBits(x) & 0x7fffffff) > 0x7f800000,
]);

/** Whether the sign bit of `x` is set, as it is in -0. */
export const signbit: Predicate = /*#__PURE__*/ libraryFunction('fast.signbit', ['f32'], () => [
  [f32ToBits],
  (x: number) => (f32ToBits(x) | 0) < 0,
]);
