import { intrinsic } from './protocol.js';

// WebAssembly and WebGPU require a little-endian machine, so word 0 is the low one.
const scratch = /*#__PURE__*/ new ArrayBuffer(8);
const words = /*#__PURE__*/ new Uint32Array(scratch);
const single = /*#__PURE__*/ new Float32Array(scratch);
const double = /*#__PURE__*/ new Float64Array(scratch);

/** The bit pattern of `x` rounded to binary32, as a `u32`. */
export const f32ToBits: (x: number) => number = /*#__PURE__*/ intrinsic('f32ToBits', (x: number) => {
  single[0] = x;
  return words[0]!;
});

/** The binary32 number with this bit pattern. */
export const f32FromBits: (bits: number) => number = /*#__PURE__*/ intrinsic('f32FromBits', (bits: number) => {
  words[0] = bits;
  return single[0]!;
});

/** The sign, the exponent and the top 20 fraction bits of a binary64 number, as a `u32`. */
export const f64HighBits: (x: number) => number = /*#__PURE__*/ intrinsic('f64HighBits', (x: number) => {
  double[0] = x;
  return words[1]!;
});

/** The low 32 fraction bits of a binary64 number, as a `u32`. */
export const f64LowBits: (x: number) => number = /*#__PURE__*/ intrinsic('f64LowBits', (x: number) => {
  double[0] = x;
  return words[0]!;
});

/** The binary64 number with these high and low words. */
export const f64FromBits: (high: number, low: number) => number = /*#__PURE__*/ intrinsic(
  'f64FromBits',
  (high: number, low: number) => {
    words[1] = high;
    words[0] = low;
    return double[0]!;
  },
);

/** The high 32 bits of the 64-bit product of two unsigned integers, as a `u32`. */
export const umulHi: (a: number, b: number) => number = /*#__PURE__*/ intrinsic('umulHi', (a: number, b: number) =>
  highWord(a >>> 0, b >>> 0),
);

/** The high 32 bits of the 64-bit product of two signed integers, as an `i32`. */
export const mulHi: (a: number, b: number) => number = /*#__PURE__*/ intrinsic('mulHi', (a: number, b: number) =>
  highWord(a | 0, b | 0),
);

/** How many of a word's 32 bits are ones. */
export const countOnes: (x: number) => number = /*#__PURE__*/ intrinsic('countbits', (x: number) => {
  const pairs = (x | 0) - ((x >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
});

/** How many zeros lie below a word's lowest one: 32 if it has none. */
export const countTrailingZeros: (x: number) => number = /*#__PURE__*/ intrinsic(
  'countTrailingZeros',
  (x: number) => 32 - Math.clz32(~x & ((x | 0) - 1)),
);

/** A word's 32 bits in the opposite order, as a `u32`. */
export const reverseBits: (x: number) => number = /*#__PURE__*/ intrinsic('reversebits', (x: number) => {
  for (let width = 16, mask = 0xffff; width > 0; width >>= 1, mask ^= mask << width) {
    x = ((x >>> width) & mask) | ((x & mask) << width);
  }
  return x >>> 0;
});

/** Splitting `b` at bit 16 keeps each partial product under 2^48, where doubles are exact. */
function highWord(a: number, b: number): number {
  const low = b & 0xffff;
  return Math.floor((a * ((b - low) / 0x10000) + Math.floor((a * low) / 0x10000)) / 0x10000) + 0;
}
