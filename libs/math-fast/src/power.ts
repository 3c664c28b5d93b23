// Powers and roots.
import { f32, f32FromBits, f32ToBits, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { type Binary, decompose, flipSign, mad, nearestInteger, scale, type Unary, upperHalf } from './arithmetic.js';
import {
  atanhFineTail,
  expTail,
  LN2,
  LN2_HIGH,
  LN2_LOW,
  THIRD,
  TWO_THIRDS_LOG2_E,
  TWO_THIRDS_LOG2_E_HIGH,
  TWO_THIRDS_LOG2_E_LOW,
} from './generated.js';
import { orSpecial, ROOT_HALF_BITS } from './logarithm.js';

/**
 * `a + b + small` as 12 bits and the rest, where `a` is the larger or zero. A mask makes the split, since GPU
 * drivers simplify away the usual error-free sum.
 */
const splitSum = /*#__PURE__*/ kernelFunction(() => [
  [f32, upperHalf],
  (a: number, b: number, small: number) => {
    const high = upperHalf(f32(a + f32(b + small)));
    return { high, low: f32(f32(f32(a - high) + b) + small) };
  },
]);

/** log2 x to 32 bits, since the exponent magnifies its error up to 150 times. */
const fineLog2 = /*#__PURE__*/ kernelFunction(() => [
  [
    atanhFineTail,
    decompose,
    f32,
    mad,
    ROOT_HALF_BITS,
    splitSum,
    TWO_THIRDS_LOG2_E,
    TWO_THIRDS_LOG2_E_HIGH,
    TWO_THIRDS_LOG2_E_LOW,
    upperHalf,
  ],
  (x: number) => {
    const { fraction, exponent } = decompose(x, ROOT_HALF_BITS);
    // ln(fraction) is 2 atanh s, which is 2/3 s (3 + s² + …).
    const above = f32(fraction - 1);
    const divisor = f32(fraction + 1);
    const divisorHigh = upperHalf(divisor);
    const divisorLow = f32(fraction - f32(divisorHigh - 1));
    const s = f32(above / divisor);
    const sHigh = upperHalf(s);
    const sLow = f32(f32(f32(above - f32(sHigh * divisorHigh)) - f32(sHigh * divisorLow)) / divisor);
    const square = f32(s * s);
    const tail = mad(f32(square * square), atanhFineTail(square), f32(sLow * f32(s + sHigh)));
    const series = splitSum(3, f32(sHigh * sHigh), tail);
    const leading = f32(sHigh * series.high);
    const trailing = mad(sLow, series.high, f32(s * series.low));
    const high = upperHalf(f32(leading + trailing));
    const low = f32(f32(leading - high) + trailing);
    const small = mad(low, TWO_THIRDS_LOG2_E, f32(high * TWO_THIRDS_LOG2_E_LOW));
    return splitSum(f32(exponent), f32(high * TWO_THIRDS_LOG2_E_HIGH), small);
  },
]);

/** 2^(high + low), with so little error before the last rounding that a result which fits is exact. */
const fineExp2 = /*#__PURE__*/ kernelFunction(() => [
  [expTail, f32, LN2, LN2_HIGH, LN2_LOW, mad, nearestInteger, scale, upperHalf],
  (high: number, low: number) => {
    const twos = nearestInteger(f32(high + low));
    const part = f32(high - f32(twos));
    const partHigh = upperHalf(f32(part + low));
    const linear = f32(partHigh * LN2_HIGH);
    const small = mad(f32(f32(part - partHigh) + low), LN2, f32(partHigh * LN2_LOW));
    const t = f32(linear + small);
    const head = upperHalf(f32(1 + linear));
    const rest = f32(f32(f32(1 - head) + linear) + small);
    return scale(f32(head + mad(f32(t * t), expTail(t), rest)), twos);
  },
]);

/** `x ** y`, with JavaScript's special cases. */
const power = /*#__PURE__*/ kernelFunction(() => [
  [f32, f32ToBits, fineExp2, fineLog2, flipSign, mad, orSpecial, upperHalf],
  (x: number, y: number) => {
    const size = Math.abs(x);
    const { high, low } = fineLog2(size);
    const yHigh = upperHalf(y);
    const inRange = fineExp2(f32(yHigh * high), mad(f32(y - yHigh), high, f32(y * low)));
    const twos = f32(y * orSpecial(size, high));
    const outOfRange = twos > 0 ? Infinity : twos < 0 ? 0 : NaN;
    const magnitude = Math.abs(twos) < 160 ? inRange : outOfRange;

    const half = f32(y * 0.5);
    const bits = f32ToBits(x) | 0;
    const ofWhole = flipSign(magnitude, Math.trunc(half) === half ? 0 : bits);
    const ofFraction = x < 0 && x > -Infinity ? NaN : magnitude;
    const result = Math.trunc(y) === y ? ofWhole : ofFraction;
    return y === 0 ? 1 : y === 1 ? x : result;
  },
]);

/** `x` to the power `y`, with C's special cases. A negative `x` needs a whole `y`. A result that fits is exact. */
export const pow: Binary = /*#__PURE__*/ libraryFunction('fast.pow', ['f32', 'f32'], () => [
  [f32, power],
  (x: number, y: number) => {
    x = f32(x);
    y = f32(y);
    const result = power(x, y);
    return x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : result;
  },
]);

export const javascriptPow: Binary = /*#__PURE__*/ libraryFunction('math.pow', ['f32', 'f32'], () => [
  [f32, power],
  (x: number, y: number) => power(f32(x), f32(y)),
]);

/** The square root, correctly rounded. */
export const sqrt: Unary = /*#__PURE__*/ libraryFunction('fast.sqrt', ['f32'], () => [
  [f32],
  (x: number) => f32(Math.sqrt(f32(x))),
]);

/** One over the square root. */
export const rsqrt: Unary = /*#__PURE__*/ libraryFunction('fast.rsqrt', ['f32'], () => [
  [f32],
  (x: number) => f32(1 / f32(Math.sqrt(f32(x)))),
]);

export const cbrt: Unary = /*#__PURE__*/ libraryFunction('math.cbrt', ['f32'], () => [
  [decompose, f32, f32FromBits, f32ToBits, flipSign, mad, nearestInteger, THIRD],
  (x: number) => {
    const size = Math.abs(f32(x));
    const { fraction, exponent } = decompose(size, 0x3f800000);
    const twos = nearestInteger(f32(f32(exponent) * THIRD));
    const cube = f32FromBits((f32ToBits(fraction) | 0) + ((exponent - Math.imul(twos, 3)) << 23));
    // A line is within 8% of the root from 1/2 to 4, and each of Newton's steps squares the error.
    let root = mad(cube, 0.21875, 0.734375);
    root = f32(f32(f32(root + root) + f32(cube / f32(root * root))) * THIRD);
    root = f32(f32(f32(root + root) + f32(cube / f32(root * root))) * THIRD);
    // Rounded to 12 bits, the root of a perfect cube is exact, and so is any root's square.
    root = f32FromBits(((f32ToBits(root) | 0) + 0x800) & -0x1000);
    const step = f32(f32(f32(cube / f32(root * root)) - root) * THIRD);
    root = f32(root + f32(step - f32(f32(step * step) / root)));
    const value = f32(root * f32FromBits((twos + 127) << 23));
    return flipSign(size > 0 && size < Infinity ? value : size, f32ToBits(x));
  },
]);

export const hypot: Binary = /*#__PURE__*/ libraryFunction('math.hypot', ['f32', 'f32'], () => [
  [f32, f32FromBits, f32ToBits, mad],
  (x: number, y: number) => {
    x = Math.abs(f32(x));
    y = Math.abs(f32(y));
    // A power of two brings the larger near 1, where squares neither overflow nor underflow.
    const exponent = Math.max(Math.min(f32ToBits(x < y ? y : x) & 0x7f800000, 0x7e000000), 0x01000000);
    const inverse = f32FromBits(0x7f000000 - exponent);
    const a = f32(x * inverse);
    const b = f32(y * inverse);
    const value = f32(f32(Math.sqrt(mad(a, a, f32(b * b)))) * f32FromBits(exponent));
    return x === Infinity || y === Infinity ? Infinity : value;
  },
]);
