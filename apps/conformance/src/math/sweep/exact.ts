// The true results of the functions that need no approximation, from the bits of a binary32 argument. They run in the
// sweep's kernel as well as on the host. For a discrete result, NaN means that C leaves it open.
import { f32FromBits, f32ToBits, f64, kernelFunction } from 'tessamp';

export type Formula = (x: number) => number;

export const trunc: Formula = kernelFunction(() => [
  [f32FromBits, f32ToBits, f64],
  (x: number) => {
    const bits = f32ToBits(x) | 0;
    const exponent = ((bits >> 23) & 255) - 127;
    const kept = exponent < 0 ? 1 << 31 : exponent < 23 ? -1 << ((23 - exponent) & 31) : -1;
    return f64(f32FromBits(bits & kept));
  },
]);

/** Rounds away from zero if `isAway` holds for the whole part and the size of the fraction, and else towards it. */
function rounding(isAway: (whole: number, rest: number, x: number) => boolean): Formula {
  return kernelFunction(() => [
    [isAway, trunc, f64],
    (x: number) => {
      const whole = trunc(x);
      const rest = Math.abs(f64(x) - whole);
      return rest > 0 && isAway(whole, rest, x) ? whole + (x < 0 ? -1 : 1) : whole;
    },
  ]);
}

export const floor: Formula = rounding((_whole: number, _rest: number, x: number) => x < 0);
export const ceil: Formula = rounding((_whole: number, _rest: number, x: number) => x > 0);
export const round: Formula = rounding((_whole: number, rest: number) => rest >= 0.5);
export const nearbyint: Formula = rounding(
  (whole: number, rest: number) => rest > 0.5 || (rest === 0.5 && (whole & 1) === 1),
);

/** A subtraction of binary32 numbers that rounds to binary64 first still rounds correctly to binary32. */
export const frac: Formula = kernelFunction(() => [[floor, f64], (x: number) => f64(x) - floor(x)]);

export const fabs: Formula = kernelFunction(() => [
  [f32FromBits, f32ToBits, f64],
  (x: number) => f64(f32FromBits(f32ToBits(x) & 0x7fffffff)),
]);

export const signbit: Formula = kernelFunction(() => [
  [f32ToBits, f64],
  (x: number) => (Number.isNaN(x) ? f64(NaN) : f64(f32ToBits(x) >>> 31)),
]);

export const modfFraction: Formula = kernelFunction(() => [
  [signbit, trunc, f64],
  (x: number) => (f64(x) === trunc(x) ? (1 - 2 * signbit(x)) * 0 : f64(x) - trunc(x)),
]);

const isRegular = (x: number): boolean => x !== 0 && Number.isFinite(x);

/** The bits of `x`, or of `x * 2^32` where that makes a tiny number normal. */
const normalised: (x: number) => { bits: number; exponent: number } = kernelFunction(() => [
  [f32ToBits],
  (x: number) => {
    const isTiny = Math.abs(x) < 1;
    const bits = f32ToBits(isTiny ? x * 4294967296 : x) | 0;
    return { bits, exponent: ((bits >> 23) & 255) - (isTiny ? 159 : 127) };
  },
]);

export const logb: Formula = kernelFunction(() => [
  [isRegular, normalised, f64],
  (x: number) => (isRegular(x) ? f64(normalised(x).exponent) : x === 0 ? f64(-Infinity) : f64(Math.abs(x))),
]);

export const ilogb: Formula = kernelFunction(() => [
  [logb, f64],
  (x: number) => (x === 0 ? f64(NaN) : Math.min(logb(x), 2147483647)),
]);

export const frexpFraction: Formula = kernelFunction(() => [
  [isRegular, normalised, f32FromBits, f64],
  (x: number) => f64(isRegular(x) ? f32FromBits((normalised(x).bits & 0x807fffff) | 0x3f000000) : x),
]);

export const frexpExponent: Formula = kernelFunction(() => [
  [isRegular, normalised, f64],
  (x: number) => (isRegular(x) ? f64(normalised(x).exponent + 1) : x === 0 ? f64(0) : f64(NaN)),
]);

/** Gamma is negative from -1 to 0, and changes sign at each pole below. */
export const gammaSign: Formula = kernelFunction(() => [
  [signbit, trunc, f64],
  (x: number) => {
    if (!(x < 0)) return 1 - 2 * signbit(x);
    return f64(x) === trunc(x) ? f64(NaN) : f64(2 * (trunc(x) & 1) - 1);
  },
]);
