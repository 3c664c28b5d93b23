// Takes binary64 numbers apart and puts them together, in the kernel language. In between, a number is
// `significand × 2^(exponent - 1023 - 62)`: with its leading bit at 62, it has ten bits to round away.
import { kernelFunction } from '@tessamp/lang';
import { isZero, leadingZeros, pick, plus, shiftLeft, shiftRight, shiftRightSticky, type Wide } from './wide.js';

export interface Parts {
  readonly exponent: number;
  readonly significand: Wide;
}

/** The high words of infinity and of the one NaN that arithmetic gives. */
export const INFINITE = 0x7ff00000;
export const NAN = 0x7ff80000;

export const magnitude = (x: Wide): Wide => ({ high: x.high & 0x7fffffff, low: x.low });
export const exponentField = (x: Wide): number => (x.high >> 20) & 2047;
export const isNan = (x: Wide): boolean => ((x.high & 0x7fffffff) | (x.low === 0 ? 0 : 1)) > 0x7ff00000;

/** The significand as it is stored: its leading bit is at 52, or lower in a subnormal number. */
export const unpack: (x: Wide) => Parts = /*#__PURE__*/ kernelFunction(() => [
  [exponentField],
  (x: Wide) => ({
    exponent: Math.max(exponentField(x), 1),
    significand: { high: (x.high & 0xfffff) | (exponentField(x) === 0 ? 0 : 0x100000), low: x.low },
  }),
]);

/** With the leading bit at 52 even in a subnormal number, whose exponent goes below 1 instead. */
export const unpackNormalised: (x: Wide) => Parts = /*#__PURE__*/ kernelFunction(() => [
  [unpack, leadingZeros, shiftLeft],
  (x: Wide) => {
    const { exponent, significand } = unpack(x);
    const count = leadingZeros(significand) - 11;
    return { exponent: exponent - count, significand: shiftLeft(significand, count) };
  },
]);

/** Rounds to nearest, ties to even. `exponent` is at least 1, and is 1 if the leading bit is below 62. */
export const round: (sign: number, exponent: number, significand: Wide) => Wide = /*#__PURE__*/ kernelFunction(() => [
  [plus, shiftRight, pick, INFINITE],
  (sign: number, exponent: number, significand: Wide) => {
    const kept = shiftRight(plus(significand, { high: 0, low: 511 + ((significand.low >> 10) & 1) }), 10);
    // Adding the leading bit to the exponent field makes a carry out of the significand come out right.
    const finite = { high: (((exponent - 1) << 20) + kept.high) | sign, low: kept.low };
    return pick(exponent > 2046, { high: INFINITE | sign, low: 0 }, finite);
  },
]);

/** Rounds a significand whose leading bit is anywhere, with any exponent. */
export const pack: (sign: number, exponent: number, significand: Wide) => Wide = /*#__PURE__*/ kernelFunction(() => [
  [leadingZeros, shiftLeft, shiftRightSticky, round, isZero],
  (sign: number, exponent: number, significand: Wide) => {
    const count = leadingZeros(significand) - 1;
    const normal = isZero(significand) ? 1 : exponent - count;
    return round(sign, Math.max(normal, 1), shiftRightSticky(shiftLeft(significand, count), Math.max(1 - normal, 0)));
  },
]);
