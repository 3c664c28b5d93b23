// Arcsine, arccosine and the arctangents.
import { f32, f32ToBits, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { flipSign, mad, oddPolynomial, type Unary } from './arithmetic.js';
import { asinTail, atanTail, HALF_PI, HALF_PI_REST } from './generated.js';

/** `count` right angles less `angle`. */
const complement = /*#__PURE__*/ kernelFunction(() => [
  [f32, HALF_PI, HALF_PI_REST],
  (count: number, angle: number) => f32(count * HALF_PI - f32(angle - count * HALF_PI_REST)),
]);

/** asin |x| up to 1/2, and acos |x| beyond, where asin is too steep for a polynomial. */
const gentleAngle = /*#__PURE__*/ kernelFunction(() => [
  [asinTail, f32, mad],
  (size: number) => {
    const own = f32(size * size);
    const ofHalfAngle = f32(f32(1 - size) * 0.5);
    const chord = f32(f32(Math.sqrt(ofHalfAngle)) * 2);
    const square = size > 0.5 ? ofHalfAngle : own;
    const leading = size > 0.5 ? chord : size;
    return mad(f32(asinTail(square) * square), leading, leading);
  },
]);

/** The arcsine, from -π/2 to π/2. */
export const asin: Unary = /*#__PURE__*/ libraryFunction('fast.asin', ['f32'], () => [
  [complement, f32, f32ToBits, flipSign, gentleAngle],
  (x: number) => {
    const size = Math.abs(f32(x));
    const angle = gentleAngle(size);
    const steep = complement(1, angle);
    return flipSign(size > 0.5 ? steep : angle, f32ToBits(x));
  },
]);

/** The arccosine, from 0 to π. */
export const acos: Unary = /*#__PURE__*/ libraryFunction('fast.acos', ['f32'], () => [
  [complement, f32, f32ToBits, flipSign, gentleAngle],
  (x: number) => {
    x = f32(x);
    const angle = gentleAngle(Math.abs(x));
    const middle = complement(1, flipSign(angle, f32ToBits(x)));
    const obtuse = complement(2, angle);
    return x > 0.5 ? angle : x < -0.5 ? obtuse : middle;
  },
]);

/** The arctangent, from -π/2 to π/2. */
export const atan: Unary = /*#__PURE__*/ libraryFunction('fast.atan', ['f32'], () => [
  [atanTail, complement, f32, f32ToBits, flipSign, oddPolynomial],
  (x: number) => {
    const size = Math.abs(f32(x));
    const inverse = f32(1 / size);
    const angle = oddPolynomial(size > 1 ? inverse : size, atanTail);
    const steep = complement(1, angle);
    return flipSign(size > 1 ? steep : angle, f32ToBits(x));
  },
]);

/** The angle of the point (x, y), from -π to π. */
export const atan2: (y: number, x: number) => number = /*#__PURE__*/ libraryFunction(
  'fast.atan2',
  ['f32', 'f32'],
  () => [
    [atanTail, complement, f32, f32ToBits, flipSign, oddPolynomial],
    (y: number, x: number) => {
      const rise = Math.abs(f32(y));
      const run = Math.abs(f32(x));
      const ratio = f32((rise > run ? run : rise) / (rise > run ? rise : run));
      // Two zeros and two infinities have no ratio.
      const ofEquals = f32(run === 0 ? 0 : 1);
      const angle = oddPolynomial(rise === run ? ofEquals : ratio, atanTail);
      const steep = complement(1, flipSign(angle, f32ToBits(x)));
      const obtuse = complement(2, angle);
      const shallow = (f32ToBits(x) | 0) < 0 ? obtuse : angle;
      return flipSign(rise > run ? steep : shallow, f32ToBits(y));
    },
  ],
);
