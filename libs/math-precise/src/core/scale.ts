// Exponents, and multiplication by powers of two.
import { f64, f64FromBits, f64HighBits, i32, kernelFunction } from '@tessamp/lang';
import { libraryFunction, rareFunction } from '@tessamp/lang/internal';

export const SMALLEST_NORMAL = 2.2250738585072014e-308;

/** 2^n, for whole `n` from -1022 to 1023. */
export const powerOfTwo: (n: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64FromBits],
  (n: number) => f64FromBits((n + 1023) << 20, 0),
]);

/** `floor(log2 |x|)` as an integer, for finite `x` other than zero. */
export const exponentOf: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64HighBits],
  (x: number) => {
    const field = (f64HighBits(x) >> 20) & 0x7ff;
    return field !== 0 ? field - 1023 : ((f64HighBits(x * 4503599627370496) >> 20) & 0x7ff) - 1075;
  },
]);

/** `scale` for code that seldom runs: a kernel calls it, where it would inline `scale` at each use. */
export const scaleInSteps: (x: number, n: number) => number = /*#__PURE__*/ rareFunction(
  'precise.scaleInSteps',
  ['f64', 'i32'],
  () => [
    [f64, powerOfTwo],
    (x: number, n: number) => {
      let value = f64(x);
      let rest = n;
      for (; rest > 1023; rest -= 1023) value *= powerOfTwo(1023);
      // A step of 969 leaves more than 53 to go, so a value that it rounds ends as zero anyway.
      for (; rest < -1022; rest += 969) value *= powerOfTwo(-969);
      return value * powerOfTwo(rest);
    },
  ],
);

/** `x * 2^n` for an integer `n` of a few thousand at most, rounded once. */
export const scale: (x: number, n: number) => number = /*#__PURE__*/ libraryFunction(
  'precise.scale',
  ['f64', 'i32'],
  () => [
    [f64, powerOfTwo, scaleInSteps],
    (x: number, n: number) => ((n + 1022) >>> 0 <= 2045 ? f64(x) * powerOfTwo(n) : f64(scaleInSteps(x, n))),
  ],
);

/** `x * 2^trunc(n)` for any `n`. An exponent beyond 32 bits saturates, where a cast would wrap it. */
export const scaleByReal: (x: number, n: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [i32, scale],
  (x: number, n: number) => (Number.isNaN(n) ? n : scale(x, i32(Math.min(Math.max(n, -2200), 2200)))),
]);

/** Whether the sign bit is set, as it is in -0. */
export const hasSignBit: (x: number) => boolean = /*#__PURE__*/ kernelFunction(() => [
  [f64HighBits],
  (x: number) => f64HighBits(x) >> 31 !== 0,
]);
