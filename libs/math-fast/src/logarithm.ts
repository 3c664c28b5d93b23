// Logarithms and the inverse hyperbolic functions.
import { f32, f32ToBits, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { type Binary, decompose, flipSign, mad, type Unary } from './arithmetic.js';
import { atanhTail, LN2, LN2_HIGH, LN2_LOW, LOG10_2_HIGH, LOG10_2_LOW, LOG10_E, LOG2_E } from './generated.js';

/** The bits of √½. A fraction from there to √2 has a small logarithm. */
export const ROOT_HALF_BITS: number = 0x3f3504f3;
/** From 2^26 up, 1 is lost beside x. */
const HUGE = 67108864;

/** ln x as `twos` × ln 2 + `rest`. */
const reduce = /*#__PURE__*/ kernelFunction(() => [
  [atanhTail, decompose, f32, mad, ROOT_HALF_BITS],
  (x: number) => {
    const { fraction, exponent } = decompose(x, ROOT_HALF_BITS);
    // ln(1 + d) is 2 atanh s, and 2s is d - sd, which keeps the rounding of s out of the leading term.
    const d = f32(fraction - 1);
    const s = f32(d / f32(fraction + 1));
    const square = f32(s * s);
    return { twos: f32(exponent), rest: mad(s, f32(f32(f32(square + square) * atanhTail(square)) - d), d) };
  },
]);

/** `value` if `x` is positive and finite, and otherwise what every logarithm gives. */
export const orSpecial: Binary = (x: number, value: number) => {
  const positive = x < Infinity ? value : x;
  const other = x === 0 ? -Infinity : NaN;
  return x > 0 ? positive : other;
};

/** ln(1 + x). */
const lnOfOnePlus = /*#__PURE__*/ kernelFunction(() => [
  [f32, LN2_HIGH, LN2_LOW, mad, orSpecial, reduce],
  (x: number) => {
    const sum = f32(1 + x);
    const { twos, rest } = reduce(sum);
    const lost = f32(f32(x - f32(sum - 1)) / sum);
    const result = orSpecial(sum, mad(twos, LN2_HIGH, f32(rest + mad(twos, LN2_LOW, lost))));
    return Math.abs(x) < 1 / 33554432 ? x : result;
  },
]);

/** The natural logarithm. */
export const log: Unary = /*#__PURE__*/ libraryFunction('fast.log', ['f32'], () => [
  [f32, LN2, mad, orSpecial, reduce],
  (x: number) => {
    x = f32(x);
    const { twos, rest } = reduce(x);
    return orSpecial(x, mad(twos, LN2, rest));
  },
]);

/** The logarithm to base 2. It is exact for powers of 2. */
export const log2: Unary = /*#__PURE__*/ libraryFunction('fast.log2', ['f32'], () => [
  [f32, LOG2_E, mad, orSpecial, reduce],
  (x: number) => {
    x = f32(x);
    const { twos, rest } = reduce(x);
    return orSpecial(x, mad(rest, LOG2_E, twos));
  },
]);

/** The logarithm to base 10. It is exact for the powers of 10 that binary32 holds. */
export const log10: Unary = /*#__PURE__*/ libraryFunction('fast.log10', ['f32'], () => [
  [f32, LOG10_2_HIGH, LOG10_2_LOW, LOG10_E, mad, orSpecial, reduce],
  (x: number) => {
    x = f32(x);
    const { twos, rest } = reduce(x);
    return orSpecial(x, mad(twos, LOG10_2_HIGH, mad(rest, LOG10_E, f32(twos * LOG10_2_LOW))));
  },
]);

export const log1p: Unary = /*#__PURE__*/ libraryFunction('math.log1p', ['f32'], () => [
  [f32, lnOfOnePlus],
  (x: number) => lnOfOnePlus(f32(x)),
]);

/** ln(1 + `excess`) or, for a huge `x` whose square overflows in `excess`, ln 2x. */
const inverseHyperbolic = /*#__PURE__*/ kernelFunction(() => [
  [f32, HUGE, LN2, lnOfOnePlus],
  (x: number, excess: number) => {
    const value = lnOfOnePlus(x > HUGE ? x : excess);
    const doubled = f32(value + LN2);
    return x > HUGE ? doubled : value;
  },
]);

export const asinh: Unary = /*#__PURE__*/ libraryFunction('math.asinh', ['f32'], () => [
  [f32, f32ToBits, flipSign, inverseHyperbolic],
  (x: number) => {
    const size = Math.abs(f32(x));
    const square = f32(size * size);
    const excess = f32(size + f32(square / f32(1 + f32(Math.sqrt(f32(1 + square))))));
    return flipSign(inverseHyperbolic(size, excess), f32ToBits(x));
  },
]);

export const acosh: Unary = /*#__PURE__*/ libraryFunction('math.acosh', ['f32'], () => [
  [f32, inverseHyperbolic, mad],
  (x: number) => {
    x = f32(x);
    const above = f32(x - 1);
    const value = inverseHyperbolic(x, f32(above + f32(Math.sqrt(mad(above, above, f32(above + above))))));
    return x < 1 ? NaN : value;
  },
]);

export const atanh: Unary = /*#__PURE__*/ libraryFunction('math.atanh', ['f32'], () => [
  [f32, f32ToBits, flipSign, lnOfOnePlus, mad],
  (x: number) => {
    const size = Math.abs(f32(x));
    const twice = f32(size + size);
    const value = f32(0.5 * lnOfOnePlus(mad(twice, f32(size / f32(1 - size)), twice)));
    return flipSign(size > 1 ? NaN : value, f32ToBits(x));
  },
]);
