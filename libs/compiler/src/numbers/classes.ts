// Rule 1: all that the number rules ask of a constant. A launch with a constant of another class compiles anew.

export type NumberClass =
  /** Fits `i32` and `u32`. */
  | 'natural'
  /** Fits only `i32`. */
  | 'negative'
  /** Fits only `u32`. */
  | 'large'
  /** A whole number past 32 bits: a real. */
  | 'huge'
  | 'real';

export function classOf(given: number | boolean): NumberClass {
  const value = +given;
  if ((value | 0) === value) return value < 0 ? 'negative' : 'natural';
  if (value >>> 0 === value) return 'large';
  return Number.isInteger(value) ? 'huge' : 'real';
}
