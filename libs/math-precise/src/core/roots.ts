// Roots and their inverses. Each takes the exponent out first, so that nothing overflows on the way.
import { kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { add, divide, ONE, pair, type Pair, squareRoot, times, twoProduct } from './pair.js';
import { type BinaryCore, round, roundScaled, type UnaryCore } from './rounding.js';
import { exponentOf, powerOfTwo, scale } from './scale.js';

export const rsqrt: UnaryCore = /*#__PURE__*/ libraryFunction('precise.rsqrtTo', ['f64', 'i32'], () => [
  [divide, pair, squareRoot, exponentOf, powerOfTwo, scale, round, ONE],
  (x: number, format: number) => {
    if (!(x > 0 && x < Infinity)) return 1 / Math.sqrt(x);
    const half = exponentOf(x) >> 1;
    const y = divide(ONE, squareRoot(pair(scale(x, -2 * half), 0)));
    return round(y.hi, y.lo, format) * powerOfTwo(-half);
  },
]);

/** A third of the exponent, rounded down. The offset keeps the dividend positive. */
const thirdOfExponent: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [exponentOf],
  (x: number) => Math.floor((exponentOf(x) + 1074) / 3) - 358,
]);

/** The cube root to 100 bits, for `|m|` in [1, 8). */
const cbrtPair: (m: number) => Pair = /*#__PURE__*/ libraryFunction('precise.cbrtPair', ['f64'], () => [
  [pair, times, twoProduct],
  (m: number) => {
    // A line gives 4 bits, three of Halley's steps about 51, and one of Newton's the rest.
    let root = 0.15 * m + (m < 0 ? -0.9 : 0.9);
    for (let step = 0; step < 3; step++) {
      const cube = root * root * root;
      root *= (cube + 2 * m) / (2 * cube + m);
    }
    const cube = times(twoProduct(root, root), root);
    return pair(root, (m - cube.hi - cube.lo) / (3 * root * root));
  },
]);

export const cbrt: UnaryCore = /*#__PURE__*/ libraryFunction('precise.cbrtTo', ['f64', 'i32'], () => [
  [cbrtPair, thirdOfExponent, powerOfTwo, scale, round],
  (x: number, format: number) => {
    if (x === 0 || !Number.isFinite(x)) return x;
    const third = thirdOfExponent(x);
    const y = cbrtPair(scale(x, -3 * third));
    return round(y.hi, y.lo, format) * powerOfTwo(third);
  },
]);

export const rcbrt: UnaryCore = /*#__PURE__*/ libraryFunction('precise.rcbrtTo', ['f64', 'i32'], () => [
  [cbrtPair, thirdOfExponent, divide, powerOfTwo, scale, round, ONE],
  (x: number, format: number) => {
    if (x === 0 || !Number.isFinite(x)) return 1 / x;
    const third = thirdOfExponent(x);
    const y = divide(ONE, cbrtPair(scale(x, -3 * third)));
    return round(y.hi, y.lo, format) * powerOfTwo(-third);
  },
]);

export const hypot: BinaryCore = /*#__PURE__*/ libraryFunction('precise.hypotTo', ['f64', 'f64', 'i32'], () => [
  [add, squareRoot, twoProduct, exponentOf, scale, roundScaled],
  (x: number, y: number, format: number) => {
    if (Math.abs(x) === Infinity || Math.abs(y) === Infinity) return Infinity;
    const larger = Math.max(Math.abs(x), Math.abs(y));
    if (!(larger > 0)) return larger;
    const exponent = exponentOf(larger);
    const a = scale(x, -exponent);
    const b = scale(y, -exponent);
    // For binary32 arguments the sum is exact, so at a tie `root.lo` has the true sign.
    const root = squareRoot(add(twoProduct(a, a), twoProduct(b, b)));
    return roundScaled(root.hi, root.lo, exponent, format);
  },
]);
