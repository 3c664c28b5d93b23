// Exponentials and the hyperbolic functions.
import { f32, f32FromBits, f32ToBits, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { type Binary, clamp, flipSign, mad, nearestInteger, oddPolynomial, scale, type Unary } from './arithmetic.js';
import { expTail, LN2, LN2_HIGH, LN2_LOW, LOG2_E, sinhTail, tanhTail } from './generated.js';

/** e^x - 1, for |x| up to ln 2 / 2. */
const growth = /*#__PURE__*/ kernelFunction(() => [[f32, expTail, mad], (x: number) => mad(f32(x * x), expTail(x), x)]);

/** e^x as (1 + `excess`) × 2^`twos`. */
const reduce = /*#__PURE__*/ kernelFunction(() => [
  [f32, growth, LN2_HIGH, LN2_LOW, LOG2_E, mad, nearestInteger],
  (x: number) => {
    const twos = nearestInteger(f32(x * LOG2_E));
    const count = f32(twos);
    return { excess: growth(mad(count, -LN2_LOW, mad(count, -LN2_HIGH, x))), twos };
  },
]);

/** e^x × 2^`shift`, for a shift of 0 or -1. */
const shiftedExp: Binary = /*#__PURE__*/ kernelFunction(() => [
  [clamp, f32, reduce, scale],
  (x: number, shift: number) => {
    const { excess, twos } = reduce(clamp(x, -105, 90));
    return scale(f32(1 + excess), twos + shift);
  },
]);

/** e to the power `x`. */
export const exp: Unary = /*#__PURE__*/ libraryFunction('fast.exp', ['f32'], () => [
  [f32, shiftedExp],
  (x: number) => shiftedExp(f32(x), 0),
]);

/** 2 to the power `x`. It is exact for whole `x`. */
export const exp2: Unary = /*#__PURE__*/ libraryFunction('fast.exp2', ['f32'], () => [
  [clamp, f32, growth, LN2, nearestInteger, scale],
  (x: number) => {
    x = clamp(f32(x), -152, 129);
    const twos = nearestInteger(x);
    return scale(f32(1 + growth(f32(f32(x - f32(twos)) * LN2))), twos);
  },
]);

export const expm1: Unary = /*#__PURE__*/ libraryFunction('math.expm1', ['f32'], () => [
  [clamp, f32, f32FromBits, mad, reduce],
  (x: number) => {
    x = f32(x);
    const { excess, twos } = reduce(clamp(x, -20, 89));
    // Half of the power, since the power itself may overflow where the result does not.
    const half = f32FromBits((twos + 126) << 23);
    const result = f32(mad(half, excess, f32(half - 0.5)) * 2);
    return Math.abs(x) < 1 / 33554432 ? x : result;
  },
]);

/** The hyperbolic sine. */
export const sinh: Unary = /*#__PURE__*/ libraryFunction('fast.sinh', ['f32'], () => [
  [f32, f32ToBits, flipSign, oddPolynomial, shiftedExp, sinhTail],
  (x: number) => {
    const size = Math.abs(f32(x));
    const half = shiftedExp(size, -1);
    const near = oddPolynomial(size, sinhTail);
    const far = f32(half - f32(0.25 / half));
    return flipSign(size < 1 ? near : far, f32ToBits(x));
  },
]);

/** The hyperbolic cosine. */
export const cosh: Unary = /*#__PURE__*/ libraryFunction('fast.cosh', ['f32'], () => [
  [f32, shiftedExp],
  (x: number) => {
    const half = shiftedExp(Math.abs(f32(x)), -1);
    return f32(half + f32(0.25 / half));
  },
]);

/** The hyperbolic tangent. */
export const tanh: Unary = /*#__PURE__*/ libraryFunction('fast.tanh', ['f32'], () => [
  [f32, f32FromBits, f32ToBits, flipSign, mad, oddPolynomial, reduce, tanhTail],
  (x: number) => {
    const size = Math.abs(f32(x));
    const { excess, twos } = reduce(f32((10 < size ? 10 : size) * 2));
    const power = f32FromBits((twos + 127) << 23);
    const near = oddPolynomial(size, tanhTail);
    const far = f32(1 - f32(2 / mad(power, excess, f32(power + 1))));
    return flipSign(size < 0.625 ? near : far, f32ToBits(x));
  },
]);
