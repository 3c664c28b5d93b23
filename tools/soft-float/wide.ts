// 64-bit integers as two words, in the kernel language. Words are signed, as JavaScript's bit operators leave them.
import { kernelFunction, umulHi } from '@tessamp/lang';

export interface Wide {
  readonly high: number;
  readonly low: number;
}

type Shift = (a: Wide, count: number) => Wide;
type Arithmetic = (a: Wide, b: Wide) => Wide;

export const isZero = (a: Wide): boolean => (a.high | a.low) === 0;

/** For numbers under 2^63. */
export const isBelow = (a: Wide, b: Wide): boolean => (a.high === b.high ? a.low >>> 0 < b.low >>> 0 : a.high < b.high);

export const pick = (condition: boolean, a: Wide, b: Wide): Wide => ({
  high: condition ? a.high : b.high,
  low: condition ? a.low : b.low,
});

export const plus: Arithmetic = (a: Wide, b: Wide) => {
  const low = (a.low + b.low) | 0;
  return { high: (a.high + b.high + (low >>> 0 < a.low >>> 0 ? 1 : 0)) | 0, low };
};

export const minus: Arithmetic = (a: Wide, b: Wide) => ({
  high: (a.high - b.high - (a.low >>> 0 < b.low >>> 0 ? 1 : 0)) | 0,
  low: (a.low - b.low) | 0,
});

/** The product of two unsigned words. */
export const product: (a: number, b: number) => Wide = /*#__PURE__*/ kernelFunction(() => [
  [umulHi],
  (a: number, b: number) => ({ high: umulHi(a, b) | 0, low: Math.imul(a, b) }),
]);

/** Modulo 2^64. */
export const times: (a: Wide, factor: number) => Wide = /*#__PURE__*/ kernelFunction(() => [
  [product],
  (a: Wide, factor: number) => {
    const { high, low } = product(a.low, factor);
    return { high: (high + Math.imul(a.high, factor)) | 0, low };
  },
]);

export const leadingZeros = (a: Wide): number => Math.clz32(a.high === 0 ? a.low : a.high) + (a.high === 0 ? 32 : 0);

/** By 0 to 63. A shift of a word takes its count modulo 32, so `~count` stands for `31 - count`. */
export const shiftLeft: Shift = (a: Wide, count: number) => {
  const low = a.low << count;
  const high = (a.high << count) | ((a.low >>> 1) >>> ~count);
  return { high: count < 32 ? high : low, low: count < 32 ? low : 0 };
};

/** By 0 to 63. */
export const shiftRight: Shift = (a: Wide, count: number) => {
  const high = (a.high >>> count) | 0;
  const low = (a.low >>> count) | ((a.high << 1) << ~count);
  return { high: count < 32 ? high : 0, low: count < 32 ? low : high };
};

/** Sets the last bit if `lost` is not zero, so that rounding can tell "exactly half" from "just over". */
export const stick = (a: Wide, lost: number): Wide => ({ high: a.high, low: a.low | (lost === 0 ? 0 : 1) });

/** By any count from 0 up, for a number under 2^63. */
export const shiftRightSticky: Shift = /*#__PURE__*/ kernelFunction(() => [
  [shiftRight, stick],
  (a: Wide, distance: number) => {
    const count = Math.min(distance, 63);
    const lost = count < 32 ? (a.low << 1) << ~count : a.low | ((a.high << 1) << ~count);
    return stick(shiftRight(a, count), lost);
  },
]);
