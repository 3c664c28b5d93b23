// The fast paths of roots and their inverses. Each scales its argument first, so that nothing overflows on the way.
import { f64, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { divide, ONE, pair, type Pair, productError, times, twoProduct } from './pair.js';
import { finish, type Settle, type UnaryPath } from './rounding.js';
import { exponentOf, powerOfTwo, scale } from './scale.js';

/** 2^-96 of the result. One Newton step from 51 bits leaves 2^-101, and each double-double operation adds 2^-103. */
const ROOT_ERROR = 1.3e-29;

export const rsqrt: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [f64, productError, finish, ROOT_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (!(x > 0 && x < Infinity)) return 1 / Math.sqrt(x);
    // 2^200, 1 or 2^-200.
    const factor = f64(x < 1e-200 ? 1.6069380442589903e60 : x < 1e200 ? 1 : 6.223015277861142e-61);
    const m = x * factor * factor;
    const hi = 1 / Math.sqrt(m);
    const root = m * hi;
    const product = root * hi;
    const excess = 1 - product - productError(root, hi, product) - productError(m, hi, root) * hi;
    return finish(m, 0, hi, 0.5 * hi * excess, hi * ROOT_ERROR, format, settle) * factor;
  },
]);

/** A third of the exponent, rounded down. The offset keeps the dividend positive. */
export const thirdOfExponent: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [exponentOf],
  (x: number) => Math.floor((exponentOf(x) + 1074) / 3) - 358,
]);

/** The cube root to 51 bits, for `|m|` in [1, 8). A line gives 4 bits, and each of Halley's steps triples them. */
export const plainCbrt = (m: number): number => {
  let root = 0.15 * m + (m < 0 ? -0.9 : 0.9);
  for (let step = 0; step < 3; step++) {
    const cube = root * root * root;
    root *= (cube + 2 * m) / (2 * cube + m);
  }
  return root;
};

/** The same to 100 bits, by one of Newton's steps. */
const cbrtPair: (m: number) => Pair = /*#__PURE__*/ libraryFunction('precise.cbrtPair', ['f64'], () => [
  [plainCbrt, pair, times, twoProduct],
  (m: number) => {
    const root = plainCbrt(m);
    const cube = times(twoProduct(root, root), root);
    return pair(root, (m - cube.hi - cube.lo) / (3 * root * root));
  },
]);

export const cbrt: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [cbrtPair, thirdOfExponent, powerOfTwo, scale, finish, ROOT_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (x === 0 || !Number.isFinite(x)) return x;
    const third = thirdOfExponent(x);
    const m = scale(x, -3 * third);
    const y = cbrtPair(m);
    return finish(m, 0, y.hi, y.lo, y.hi * ROOT_ERROR, format, settle) * powerOfTwo(third);
  },
]);

export const rcbrt: UnaryPath = /*#__PURE__*/ kernelFunction(() => [
  [cbrtPair, thirdOfExponent, divide, powerOfTwo, scale, finish, ONE, ROOT_ERROR],
  (x: number, format: number, settle: Settle) => {
    if (x === 0 || !Number.isFinite(x)) return 1 / x;
    const third = thirdOfExponent(x);
    const m = scale(x, -3 * third);
    const y = divide(ONE, cbrtPair(m));
    return finish(m, 0, y.hi, y.lo, y.hi * ROOT_ERROR, format, settle) * powerOfTwo(-third);
  },
]);
