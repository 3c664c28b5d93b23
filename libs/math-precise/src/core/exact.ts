// The functions whose results are exact, or take one rounding of an exact value. One addition or square root may
// round to binary64 and then to binary32, since that gives the same result for binary32 operands.
import { f32FromBits, f32ToBits, f64, f64FromBits, f64HighBits, f64LowBits, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { twoProduct, twoSum } from './pair.js';
import { remquo } from './remainder.js';
import { BINARY32, type BinaryCore, breakTie, roundScaled, type UnaryCore } from './rounding.js';
import { exponentOf, hasSignBit, scale } from './scale.js';

export const ceil: UnaryCore = (x: number, _format: number) => Math.ceil(x);
export const floor: UnaryCore = (x: number, _format: number) => Math.floor(x);
export const trunc: UnaryCore = (x: number, _format: number) => Math.trunc(x);
export const fabs: UnaryCore = (x: number, _format: number) => Math.abs(x);
export const sqrt: UnaryCore = (x: number, _format: number) => Math.sqrt(x);
export const frac: UnaryCore = (x: number, _format: number) => x - Math.floor(x);

export const withSignOf: (x: number, y: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [hasSignBit],
  (x: number, y: number) => (hasSignBit(y) ? -Math.abs(x) : Math.abs(x)),
]);

export const copysign: BinaryCore = /*#__PURE__*/ kernelFunction(() => [
  [withSignOf],
  (x: number, y: number, _format: number) => withSignOf(x, y),
]);

export const round: UnaryCore = /*#__PURE__*/ kernelFunction(() => [
  [withSignOf],
  (x: number, _format: number) => {
    const whole = Math.floor(Math.abs(x));
    return withSignOf(Math.abs(x) - whole >= 0.5 ? whole + 1 : whole, x);
  },
]);

export const nearbyint: UnaryCore = /*#__PURE__*/ kernelFunction(() => [
  [withSignOf],
  (x: number, _format: number) => {
    const allWhole = 4503599627370496;
    return Math.abs(x) < allWhole ? withSignOf(Math.abs(x) + allWhole - allWhole, x) : x;
  },
]);

export const fdim: BinaryCore = (x: number, y: number, _format: number) => (x <= y ? 0 : x - y);

export const fmax: BinaryCore = (x: number, y: number, _format: number) =>
  Number.isNaN(x) ? y : Number.isNaN(y) ? x : Math.max(x, y);

export const fmin: BinaryCore = (x: number, y: number, _format: number) =>
  Number.isNaN(x) ? y : Number.isNaN(y) ? x : Math.min(x, y);

export const remainder: BinaryCore = /*#__PURE__*/ kernelFunction(() => [
  [remquo],
  (x: number, y: number, _format: number) => remquo(x, y).remainder,
]);

export const logb: UnaryCore = /*#__PURE__*/ kernelFunction(() => [
  [f64, exponentOf],
  (x: number, _format: number) => (x === 0 ? -Infinity : Number.isFinite(x) ? f64(exponentOf(x)) : Math.abs(x)),
]);

export const nextafter: BinaryCore = /*#__PURE__*/ kernelFunction(() => [
  [f32FromBits, f32ToBits, f64, f64FromBits, f64HighBits, f64LowBits, withSignOf, BINARY32],
  (x: number, y: number, format: number) => {
    if (!(x < y || x > y)) return x === y ? y : NaN;
    const from = x === 0 ? withSignOf(x, y) : x;
    const step = x === 0 || x < y === x > 0 ? 1 : -1;
    if (format === BINARY32) return f64(f32FromBits(((f32ToBits(from) | 0) + step) | 0));
    const low = ((f64LowBits(from) | 0) + step) | 0;
    const carry = low === (step > 0 ? 0 : -1) ? step : 0;
    return f64FromBits(((f64HighBits(from) | 0) + carry) | 0, low);
  },
]);

export const fma: (x: number, y: number, z: number, format: number) => number = /*#__PURE__*/ libraryFunction(
  'precise.fmaTo',
  ['f64', 'f64', 'f64', 'i32'],
  () => [
    [twoProduct, twoSum, breakTie, roundScaled, exponentOf, scale],
    (x: number, y: number, z: number, format: number) => {
      if (x === 0 || y === 0 || !Number.isFinite(x) || !Number.isFinite(y)) return x * y + z;
      if (z === 0) return x * y;
      const exponent = exponentOf(x) + exponentOf(y);
      const gap = exponentOf(z) - exponent;
      if (!Number.isFinite(z) || gap > 60) return z;
      const product = twoProduct(scale(x, -exponentOf(x)), scale(y, -exponentOf(y)));
      // Far below the product's last bit, only the sign of `z` counts.
      const top = twoSum(product.hi, scale(z, Math.max(gap, -200) - exponentOf(z)));
      const rest = twoSum(top.lo, product.lo);
      return roundScaled(top.hi, breakTie(rest.hi, rest.lo), exponent, format);
    },
  ],
);
