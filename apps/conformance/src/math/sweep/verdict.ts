// Judges one binary32 result by an interval that holds the true one. The kernel and the host both judge this way.
import { f32, f32ToBits, f64, f64FromBits, f64HighBits, kernelFunction } from 'tessamp';

export const VERDICT = {
  right: 0,
  misrounded: 1,
  /** A NaN, an infinity, an exact zero or the sign of a zero is wrong. */
  wrongSpecial: 2,
  /** The interval holds a tie, or zero. */
  open: 3,
} as const;

export const isSame: (a: number, b: number) => boolean = kernelFunction(() => [
  [f32ToBits],
  (a: number, b: number) => f32ToBits(a) === f32ToBits(b) || (Number.isNaN(a) && Number.isNaN(b)),
]);

/** The verdict on `result`, if the true one is within `error` of `value`. */
export const verdictOn: (result: number, value: number, error: number) => number = kernelFunction(() => [
  [f32, isSame, VERDICT],
  (result: number, value: number, error: number) => {
    const low = f32(value - error);
    // Adding an error of zero would make -0 positive.
    const high = f32(-(-value - error));
    if (result === low && low === high && low !== 0) return VERDICT.right;
    if (!isSame(low, high)) return VERDICT.open;
    if (isSame(result, low)) return VERDICT.right;
    const isNumeric = Number.isFinite(result) && Number.isFinite(low) && value !== 0 && result !== low;
    return isNumeric ? VERDICT.misrounded : VERDICT.wrongSpecial;
  },
]);

/** The distance from `result` to `value`, in binary32 ULP of `value`. It is 0 for an infinity or NaN. */
export const ulpsFrom: (result: number, value: number) => number = kernelFunction(() => [
  [f32, f64, f64FromBits, f64HighBits],
  (result: number, value: number) => {
    const exponent = Math.max(((f64HighBits(value) >> 20) & 0x7ff) - 1023, -126);
    const ulps = f32(Math.abs(value - f64(result)) * f64FromBits((1023 + 23 - exponent) << 20, 0));
    return Number.isFinite(result) ? ulps : f32(0);
  },
]);
