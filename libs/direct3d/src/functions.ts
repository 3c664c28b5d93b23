// C++ AMP's direct3d functions, written in the kernel language, so the host and kernels run the same source.
import { f32, f32FromBits, f32ToBits, u32 } from '@tessamp/lang';
import { countOnes, countTrailingZeros, inlineFunction, reverseBits } from '@tessamp/lang/internal';
import { type Uint2, uint2, type Uint4, uint4 } from '@tessamp/vector';

type Unary = (x: number) => number;
type Binary = (a: number, b: number) => number;

/** The magnitude. */
export const abs: Unary = /*#__PURE__*/ inlineFunction(() => [[], (x: number) => Math.abs(x)]);
/** -1, 0 or 1. NaN gives 0. */
export const sign: Unary = /*#__PURE__*/ inlineFunction(() => [[], (x: number) => +(x > 0) - +(x < 0)]);

/** The smaller of two numbers, each taken as an `i32`. */
export const imin: Binary = /*#__PURE__*/ inlineFunction(() => [[], (a: number, b: number) => Math.min(a | 0, b | 0)]);
/** The larger of two numbers, each taken as an `i32`. */
export const imax: Binary = /*#__PURE__*/ inlineFunction(() => [[], (a: number, b: number) => Math.max(a | 0, b | 0)]);
/** The smaller of two numbers, each taken as a `u32`. */
export const umin: Binary = /*#__PURE__*/ inlineFunction(() => [
  [],
  (a: number, b: number) => Math.min(a >>> 0, b >>> 0),
]);
/** The larger of two numbers, each taken as a `u32`. */
export const umax: Binary = /*#__PURE__*/ inlineFunction(() => [
  [],
  (a: number, b: number) => Math.max(a >>> 0, b >>> 0),
]);

/** Limits `x` to the range from `low` to `high`. NaN gives `low`, and if the bounds cross, `high` wins. */
export const clamp: (x: number, low: number, high: number) => number = /*#__PURE__*/ inlineFunction(() => [
  [],
  (x: number, low: number, high: number) => {
    const raised = low < x ? x : low;
    return high < raised ? high : raised;
  },
]);
/** Limits `x` to the range from 0 to 1. NaN gives 0. */
export const saturate: Unary = /*#__PURE__*/ inlineFunction(() => [[clamp], (x: number) => clamp(x, 0, 1)]);

/** `x * y + z`, with the types that those operators give. */
export const mad: (x: number, y: number, z: number) => number = /*#__PURE__*/ inlineFunction(() => [
  [],
  (x: number, y: number, z: number) => x * y + z,
]);

/** How many of a word's 32 bits are ones. */
export const countbits: Unary = countOnes;
/** A word's 32 bits in the opposite order, as a `u32`. */
export const reversebits: Unary = reverseBits;
/** The position of a word's lowest one, from 0 to 31, or -1 if it has none. */
export const firstbitlow: Unary = /*#__PURE__*/ inlineFunction(() => [
  [countTrailingZeros],
  (x: number) => ((x | 0) === 0 ? -1 : countTrailingZeros(x)),
]);
/** The position of the highest bit of an `i32` that differs from its sign, or -1 for 0 and -1. */
export const firstbithigh: Unary = /*#__PURE__*/ inlineFunction(() => [
  [],
  (x: number) => 31 - Math.clz32(x ^ (x >> 31)),
]);

/** Converts degrees to radians, in binary32. */
export const radians: Unary = /*#__PURE__*/ inlineFunction(() => [
  [f32],
  (degrees: number) => f32(f32(degrees) * f32(Math.PI / 180)),
]);
/** `1 / x` in binary32. A subnormal `x` counts as a zero of its sign. */
export const rcp: Unary = /*#__PURE__*/ inlineFunction(() => [
  [f32, f32FromBits, f32ToBits],
  (value: number) => {
    const x = f32(value);
    // A driver may take `x * 0` to be +0, so the sign is kept by its bit.
    return f32(1 / (Math.abs(x) < 2 ** -126 ? f32FromBits(f32ToBits(x) & 0x80000000) : x));
  },
]);

/** 1 if `x` is at least `edge`, and otherwise 0. */
export const step: (edge: number, x: number) => number = /*#__PURE__*/ inlineFunction(() => [
  [],
  (edge: number, x: number) => +(x >= edge),
]);
/** Rises smoothly from 0 at `low` to 1 at `high`, in binary32. */
export const smoothstep: (low: number, high: number, x: number) => number = /*#__PURE__*/ inlineFunction(() => [
  [f32, saturate],
  (low: number, high: number, x: number) => {
    const t = f32(saturate(f32(f32(f32(x) - f32(low)) / f32(f32(high) - f32(low)))));
    return f32(f32(t * t) * f32(3 - f32(2 * t)));
  },
]);

/** The slope at a whole number, from -2 to 2. The mixer is MurmurHash3's. */
const gradient: Unary = /*#__PURE__*/ inlineFunction(() => [
  [f32, u32],
  (cell: number) => {
    let h = u32(cell + 0x9e3779b9);
    h = Math.imul(h ^ (h >>> 16), 0x85ebca6b);
    h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
    return f32(f32(h >> 8) * 2 ** -22);
  },
]);

/** Perlin's gradient noise, in binary32: smooth, from -1 to 1, and 0 at whole numbers. */
export const noise: Unary = /*#__PURE__*/ inlineFunction(() => [
  [f32, gradient],
  (value: number) => {
    const x = f32(value);
    const floor = Math.floor(x);
    const t = f32(x - f32(floor));
    const left = f32(gradient(floor | 0) * t);
    const right = f32(gradient((floor | 0) + 1) * f32(t - 1));
    const fade = f32(f32(f32(t * t) * t) * f32(f32(t * f32(f32(t * 6) - 15)) + 10));
    return f32(left + f32(fade * f32(right - left)));
  },
]);

/** The sum of the differences between the bytes of two words, without the bytes that are 0 in the first. */
const maskedDifference: Binary = /*#__PURE__*/ inlineFunction(() => [
  [],
  (reference: number, source: number) => {
    const at = (shift: number): number => {
      const byte = (reference >>> shift) & 255;
      return byte === 0 ? 0 : Math.abs(byte - ((source >>> shift) & 255));
    };
    return at(0) + at(8) + at(16) + at(24);
  },
]);

/**
 * Compares the four bytes of `reference` with those of `source` from byte 0, 1, 2 and 3 on, and adds each sum of absolute
 * differences to a component of `accumulator`. A reference byte of 0 is skipped.
 */
export const msad4: (reference: number, source: Uint2, accumulator: Uint4) => Uint4 = /*#__PURE__*/ inlineFunction(
  () => [
    [maskedDifference, uint2, uint4],
    (reference: number, source: Uint2, accumulator: Uint4) => {
      const { x, y } = uint2(source);
      const from = (shift: number): number => maskedDifference(reference, (x >>> shift) | (y << (32 - shift)));
      return uint4(accumulator).add(uint4(maskedDifference(reference, x), from(8), from(16), from(24)));
    },
  ],
);
