// `hypot` of any number of values: its fast path, and the exact comparison that settles the rest.
import { f32, f64, kernelFunction } from '@tessamp/lang';
import { rareFunction } from '@tessamp/lang/internal';
import { settleBy } from '../accurate/settle.js';
import { add, squareRoot, twoProduct } from './pair.js';
import { BINARY32, type BinaryPath, finishScaled, type Settle, SETTLE_PARAMETERS, type UnaryCore } from './rounding.js';
import { exponentOf, scale } from './scale.js';

/** The relative error that each value adds, 2^-99. A square is exact, and a sum or a root is good to 2^-103. */
const ERROR_PER_VALUE = 1.6e-30;

const cast: UnaryCore = /*#__PURE__*/ kernelFunction(() => [
  [f32, f64, BINARY32],
  (value: number, format: number) => (format === BINARY32 ? f64(f32(value)) : f64(value)),
]);

export const hypot: BinaryPath = /*#__PURE__*/ kernelFunction(() => [
  [add, squareRoot, twoProduct, exponentOf, scale, finishScaled, ERROR_PER_VALUE],
  (x: number, y: number, format: number, settle: Settle) => {
    if (Math.abs(x) === Infinity || Math.abs(y) === Infinity) return Infinity;
    const larger = Math.max(Math.abs(x), Math.abs(y));
    if (!(larger > 0)) return larger;
    const isModerate = larger > 1e-100 && larger < 1e100;
    const exponent = isModerate ? 0 : exponentOf(larger);
    const a = isModerate ? x : scale(x, -exponent);
    const b = isModerate ? y : scale(y, -exponent);
    const root = squareRoot(add(twoProduct(a, a), twoProduct(b, b)));
    return finishScaled(x, y, root.hi, root.lo, root.hi * (2 * ERROR_PER_VALUE), exponent, format, settle);
  },
]);

/** Splits `a * b` exactly in two, and sums the units' digits, in base 2^24, of the parts times `2^twos`. */
const digitOfProduct: (a: number, b: number, twos: number) => number = /*#__PURE__*/ rareFunction(
  'precise.digitOfProduct',
  ['f64', 'f64', 'i32'],
  () => [
    [f64, twoProduct, exponentOf, scale],
    (a: number, b: number, twos: number) => {
      const product = twoProduct(scale(a, -exponentOf(a)), scale(b, -exponentOf(b)));
      // Past these shifts, every bit is above the digit or below it.
      const shift = Math.min(Math.max((twos + exponentOf(a) + exponentOf(b)) | 0, -8), 200);
      let sum = f64(0);
      for (let part = 0; part < 2; part++) {
        const whole = Math.trunc(scale(part === 0 ? product.hi : product.lo, shift));
        sum += whole - Math.trunc(whole * (1 / 16777216)) * 16777216;
      }
      return sum;
    },
  ],
);

/**
 * Rounds an estimate of `hypot(...values)`. It takes the square of the tie from the sum of the squares, exactly, from
 * the top digit down, until the digits to come cannot change the sign.
 */
const settleSquares: (
  values: readonly number[],
  hi: number,
  lo: number,
  error: number,
  exponent: number,
  format: number,
) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64, cast, digitOfProduct, exponentOf, settleBy],
  (values: readonly number[], hi: number, lo: number, error: number, exponent: number, format: number) => {
    const compare = (tieHi: number, tieLo: number): number => {
      const most = (exponent + exponentOf(hi)) | 0;
      let least = most;
      for (const given of values) {
        const value = cast(given, format);
        if (value !== 0) least = Math.min(least, exponentOf(value));
      }
      let excess = f64(0);
      for (let place = (2 * most + 24) | 0; place > 2 * least - 140; place = (place - 24) | 0) {
        excess *= 16777216;
        for (const value of values) excess += digitOfProduct(cast(value, format), cast(value, format), -place | 0);
        for (let k = 0; k < 4; k++) {
          excess -= digitOfProduct(k < 2 ? tieHi : tieLo, (k & 1) === 0 ? tieHi : tieLo, (2 * exponent - place) | 0);
        }
        if (Math.abs(excess) > 2 * values.length + 8) break;
      }
      return excess > 0 ? 1 : excess < 0 ? -1 : 0;
    };
    return settleBy(compare, hi, lo, error, exponent, format);
  },
]);

export const settleHypot: Settle = /*#__PURE__*/ rareFunction('precise.hypot.settle', SETTLE_PARAMETERS, () => [
  [settleSquares],
  (x: number, y: number, hi: number, lo: number, error: number, exponent: number, format: number) =>
    settleSquares([x, y], hi, lo, error, exponent, format),
]);

/** `hypot(...values)`. It casts the values to `format` as it reads them. */
export const hypotOfList: (values: readonly number[], format: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64, cast, add, squareRoot, twoProduct, exponentOf, scale, finishScaled, settleSquares, ERROR_PER_VALUE],
  (values: readonly number[], format: number) => {
    let largest = f64(0);
    let isInfinite = false;
    for (const value of values) {
      const size = Math.abs(cast(value, format));
      largest = Math.max(largest, size);
      if (size === Infinity) isInfinite = true;
    }
    if (isInfinite) return f64(Infinity);
    if (!(largest > 0)) return largest;
    const exponent = exponentOf(largest);
    let sum = { hi: f64(0), lo: f64(0) };
    for (const value of values) {
      const scaled = scale(cast(value, format), -exponent);
      sum = add(sum, twoProduct(scaled, scaled));
    }
    const root = squareRoot(sum);
    const error = root.hi * values.length * ERROR_PER_VALUE;
    const settle = (): number => settleSquares(values, root.hi, root.lo, error, exponent, format);
    return finishScaled(0, 0, root.hi, root.lo, error, exponent, format, settle);
  },
]);
