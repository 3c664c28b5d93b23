// Sine, cosine and tangent: the branch-free ones, and those behind `Math`, which also reduce huge angles.
import { f32, f32ToBits, i32, kernelFunction, umulHi } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { flipSign, mad, nearestInteger, oddPolynomial, type Unary, upperHalf } from './arithmetic.js';
import {
  cosTail,
  HALF_PI,
  HALF_PI_1,
  HALF_PI_1_REST,
  HALF_PI_2,
  HALF_PI_3,
  HALF_PI_4,
  sinTail,
  tanTail,
  TWO_OVER_PI,
  twoOverPiWord,
} from './generated.js';

/** Up to here the count of right angles has 13 bits, so its products with the parts of π/2 are exact. */
const LARGEST_QUICK_ANGLE = 8192;
/** From 2^22 up, binary32 angles are half a radian or more apart. */
const MEANINGLESS_ANGLE = 4194304;

/** The size of an angle as `quarters` right angles and `rest`. Only the top bit of `sign` counts. */
interface Angle {
  readonly quarters: number;
  readonly rest: number;
  readonly sign: number;
}

/** Cody and Waite's reduction. */
const reduce = /*#__PURE__*/ kernelFunction(() => [
  [f32, f32ToBits, HALF_PI_1, HALF_PI_2, HALF_PI_3, HALF_PI_4, mad, MEANINGLESS_ANGLE, nearestInteger, TWO_OVER_PI],
  (x: number): Angle => {
    const given = Math.abs(x);
    const zeroOrNaN = f32(given * 0);
    const size = given < MEANINGLESS_ANGLE ? given : zeroOrNaN;
    const quarters = nearestInteger(f32(size * TWO_OVER_PI));
    const count = f32(quarters);
    const exact = mad(count, -HALF_PI_2, mad(count, -HALF_PI_1, size));
    const third = f32(count * HALF_PI_3);
    const high = f32(exact - third);
    const low = mad(count, -HALF_PI_4, f32(f32(exact - high) - third));
    return { quarters, rest: f32(high + low), sign: f32ToBits(x) | 0 };
  },
]);

/** 32 bits of 2/π, from bit `start` on. */
const twoOverPiBits = /*#__PURE__*/ kernelFunction(() => [
  [twoOverPiWord],
  (start: number) =>
    (twoOverPiWord(start >> 5) << (start & 31)) | ((twoOverPiWord((start >> 5) + 1) >>> 1) >>> (~start & 31)),
]);

/** Payne and Hanek's reduction: the mantissa times the 96 bits of 2/π that neither give whole turns nor are lost. */
const reduceHuge = /*#__PURE__*/ kernelFunction(() => [
  [f32, f32ToBits, HALF_PI, HALF_PI_1, HALF_PI_1_REST, i32, mad, twoOverPiBits, umulHi, upperHalf],
  (x: number): Angle => {
    const bits = f32ToBits(x) | 0;
    const mantissa = (bits & 0x7fffff) | 0x800000;
    const start = ((bits >> 23) & 255) - 120;
    const middle = twoOverPiBits(start + 32);
    const product = Math.imul(mantissa, middle);
    const low = (product + (umulHi(mantissa, twoOverPiBits(start + 64)) | 0)) | 0;
    // One carry from the sum, and one so that `low` can be read as signed.
    const carries = (low >>> 0 < product >>> 0 ? 1 : 0) - (low >> 31);
    const high = (Math.imul(mantissa, twoOverPiBits(start)) + (umulHi(mantissa, middle) | 0) + carries) | 0;
    const quarters = ((high + 0x20000000) | 0) >> 30;
    const part = (high << 2) >> 2;
    const top = upperHalf(f32(part));
    const bottom = mad(f32(low), 1 / 4294967296, f32((part - i32(top)) | 0));
    const rest = mad(top, HALF_PI_1, mad(bottom, HALF_PI, f32(top * HALF_PI_1_REST)));
    return { quarters, rest: f32(rest * (1 / 1073741824)), sign: bits };
  },
]);

const sine = /*#__PURE__*/ kernelFunction(() => [
  [cosTail, f32, flipSign, mad, oddPolynomial, sinTail],
  ({ quarters, rest, sign }: Angle) => {
    const square = f32(rest * rest);
    const even = oddPolynomial(rest, sinTail);
    const odd = mad(square, cosTail(square), 1);
    return flipSign((quarters & 1) === 0 ? even : odd, (quarters << 30) ^ sign);
  },
]);

const cosine = /*#__PURE__*/ kernelFunction(() => [
  [sine],
  ({ quarters, rest }: Angle) => sine({ quarters: quarters + 1, rest, sign: 0 }),
]);

const tangent = /*#__PURE__*/ kernelFunction(() => [
  [f32, flipSign, oddPolynomial, tanTail],
  ({ quarters, rest, sign }: Angle) => {
    const even = oddPolynomial(rest, tanTail);
    const odd = f32(-1 / even);
    return flipSign((quarters & 1) === 0 ? even : odd, sign);
  },
]);

/** The sine. Its bound holds for |x| up to 8,192; `Math.sin` has no such limit. */
export const sin: Unary = /*#__PURE__*/ libraryFunction('fast.sin', ['f32'], () => [
  [f32, reduce, sine],
  (x: number) => sine(reduce(f32(x))),
]);

/** The cosine. Its bound holds for |x| up to 8,192; `Math.cos` has no such limit. */
export const cos: Unary = /*#__PURE__*/ libraryFunction('fast.cos', ['f32'], () => [
  [cosine, f32, reduce],
  (x: number) => cosine(reduce(f32(x))),
]);

/** The tangent. Its bound holds for |x| up to 8,192; `Math.tan` has no such limit. */
export const tan: Unary = /*#__PURE__*/ libraryFunction('fast.tan', ['f32'], () => [
  [f32, reduce, tangent],
  (x: number) => tangent(reduce(f32(x))),
]);

/** What `sin` and `cos` give, for little more than the price of one. */
export const sincos: (x: number) => { sin: number; cos: number } = /*#__PURE__*/ libraryFunction(
  'fast.sincos',
  ['f32'],
  () => [
    [cosine, f32, reduce, sine],
    (x: number) => {
      const angle = reduce(f32(x));
      return { sin: sine(angle), cos: cosine(angle) };
    },
  ],
);

/** `quick(x)` wherever that is accurate. The branch costs a vector almost nothing while no lane takes it. */
const atAnyAngle = /*#__PURE__*/ kernelFunction(() => [
  [LARGEST_QUICK_ANGLE, reduceHuge],
  (x: number, quick: Unary, ofAngle: (angle: Angle) => number) => {
    let result = quick(x);
    if (Math.abs(x) > LARGEST_QUICK_ANGLE && Math.abs(x) < Infinity) result = ofAngle(reduceHuge(x));
    return result;
  },
]);

export const javascriptSin: Unary = /*#__PURE__*/ libraryFunction('math.sin', ['f32'], () => [
  [atAnyAngle, f32, sin, sine],
  (x: number) => atAnyAngle(f32(x), sin, sine),
]);

export const javascriptCos: Unary = /*#__PURE__*/ libraryFunction('math.cos', ['f32'], () => [
  [atAnyAngle, cos, cosine, f32],
  (x: number) => atAnyAngle(f32(x), cos, cosine),
]);

export const javascriptTan: Unary = /*#__PURE__*/ libraryFunction('math.tan', ['f32'], () => [
  [atAnyAngle, f32, tan, tangent],
  (x: number) => atAnyAngle(f32(x), tan, tangent),
]);
