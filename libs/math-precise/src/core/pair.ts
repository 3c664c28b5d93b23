// Double-double arithmetic. Operands stay between 2^-900 and 2^900, where no step overflows or loses bits.
import { f64, kernelFunction } from '@tessamp/lang';

/** The unevaluated sum `hi + lo`, good to about 104 bits. `lo` is within a few ULP of `hi`. */
export interface Pair {
  readonly hi: number;
  readonly lo: number;
}

type FromNumbers = (a: number, b: number) => Pair;
type FromPairs = (a: Pair, b: Pair) => Pair;

export const ONE: Pair = { hi: 1, lo: 0 };

/** The nearest whole number, for `|x|` below 2^51: adding 1.5 * 2^52 leaves no room for a fraction. */
export const nearestWhole = (x: number): number => x + 6755399441055744 - 6755399441055744;

/** The top 26 bits of `x`, by Veltkamp's split. The rest fits 26 bits too, so products of the halves are exact. */
export const head = (x: number): number => {
  const spread = x * 134217729;
  return spread - (spread - x);
};

/** What was lost in rounding `a + b` to `sum`. */
export const sumError = (a: number, b: number, sum: number): number => {
  const fromB = sum - a;
  return a - (sum - fromB) + (b - fromB);
};

/** What was lost in rounding `a * b` to `product`, by Dekker's method. */
export const productError: (a: number, b: number, product: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64, head],
  (a: number, b: number, product: number) => {
    const aHead = head(f64(a));
    const bHead = head(f64(b));
    const aTail = a - aHead;
    const bTail = b - bHead;
    return aHead * bHead - product + aHead * bTail + aTail * bHead + aTail * bTail;
  },
]);

/** `hi + lo` exactly, where `hi` is the larger in magnitude, or zero. */
export const pair = (hi: number, lo: number): Pair => {
  const sum = hi + lo;
  return { hi: sum, lo: lo - (sum - hi) };
};

/** `a` times a power of two, or its negative. */
export const scaled = (a: Pair, factor: number): Pair => ({ hi: a.hi * factor, lo: a.lo * factor });

/** `a + b` exactly. */
export const twoSum: FromNumbers = /*#__PURE__*/ kernelFunction(() => [
  [sumError],
  (a: number, b: number) => {
    const hi = a + b;
    return { hi, lo: sumError(a, b, hi) };
  },
]);

/** `a * b` exactly. */
export const twoProduct: FromNumbers = /*#__PURE__*/ kernelFunction(() => [
  [productError],
  (a: number, b: number) => {
    const hi = a * b;
    return { hi, lo: productError(a, b, hi) };
  },
]);

/** The error is relative to the larger operand. */
export const add: FromPairs = /*#__PURE__*/ kernelFunction(() => [
  [pair, sumError],
  (a: Pair, b: Pair) => {
    const hi = a.hi + b.hi;
    return pair(hi, sumError(a.hi, b.hi, hi) + (a.lo + b.lo));
  },
]);

/** `a + b` for like signs, where nothing cancels and so `lo` stays small. */
export const addAlike: FromPairs = /*#__PURE__*/ kernelFunction(() => [
  [sumError],
  (a: Pair, b: Pair) => {
    const hi = a.hi + b.hi;
    return { hi, lo: sumError(a.hi, b.hi, hi) + (a.lo + b.lo) };
  },
]);

export const times: (a: Pair, factor: number) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [productError],
  (a: Pair, factor: number) => {
    const hi = a.hi * factor;
    return { hi, lo: productError(a.hi, factor, hi) + a.lo * factor };
  },
]);

export const multiply: FromPairs = /*#__PURE__*/ kernelFunction(() => [
  [productError],
  (a: Pair, b: Pair) => {
    const hi = a.hi * b.hi;
    return { hi, lo: productError(a.hi, b.hi, hi) + (a.hi * b.lo + a.lo * b.hi) };
  },
]);

export const divide: FromPairs = /*#__PURE__*/ kernelFunction(() => [
  [productError],
  (a: Pair, b: Pair) => {
    const hi = a.hi / b.hi;
    const product = hi * b.hi;
    return { hi, lo: (a.hi - product - productError(hi, b.hi, product) + (a.lo - hi * b.lo)) / b.hi };
  },
]);

export const squareRoot: (a: Pair) => Pair = /*#__PURE__*/ kernelFunction(() => [
  [productError],
  (a: Pair) => {
    const hi = Math.sqrt(a.hi);
    const square = hi * hi;
    return { hi, lo: hi === 0 ? 0 : (a.hi - square - productError(hi, hi, square) + a.lo) / (hi + hi) };
  },
]);
