// The public circular and hyperbolic functions, and their inverses.
import { libraryFunction } from '@tessamp/lang/internal';
import * as hyperbolic from '../core/hyperbolic.js';
import * as inverse from '../core/inverse-trig.js';
import * as circular from '../core/trig.js';
import { binary32, binary64, type Unary, unary32, unary64 } from '../define.js';

/** The sine of `x` radians, correctly rounded for angles of any size. */
export const sin: Unary = /*#__PURE__*/ unary64('sin', circular.sin);
/** `sin` in binary32. */
export const sinf: Unary = /*#__PURE__*/ unary32('sinf', circular.sin);

/** The cosine of `x` radians, correctly rounded for angles of any size. */
export const cos: Unary = /*#__PURE__*/ unary64('cos', circular.cos);
/** `cos` in binary32. */
export const cosf: Unary = /*#__PURE__*/ unary32('cosf', circular.cos);

/** The tangent of `x` radians, correctly rounded for angles of any size. */
export const tan: Unary = /*#__PURE__*/ unary64('tan', circular.tan);
/** `tan` in binary32. */
export const tanf: Unary = /*#__PURE__*/ unary32('tanf', circular.tan);

/** `sin(pi * x)`, as if the product were exact. */
export const sinpi: Unary = /*#__PURE__*/ unary64('sinpi', circular.sinpi);
/** `sinpi` in binary32. */
export const sinpif: Unary = /*#__PURE__*/ unary32('sinpif', circular.sinpi);

/** `cos(pi * x)`, as if the product were exact. */
export const cospi: Unary = /*#__PURE__*/ unary64('cospi', circular.cospi);
/** `cospi` in binary32. */
export const cospif: Unary = /*#__PURE__*/ unary32('cospif', circular.cospi);

/** `tan(pi * x)`, as if the product were exact. Its poles give infinities. */
export const tanpi: Unary = /*#__PURE__*/ unary64('tanpi', circular.tanpi);
/** `tanpi` in binary32. */
export const tanpif: Unary = /*#__PURE__*/ unary32('tanpif', circular.tanpi);

/** The angle in [-pi/2, pi/2] whose sine is `x`. */
export const asin: Unary = /*#__PURE__*/ unary64('asin', inverse.asin);
/** `asin` in binary32. */
export const asinf: Unary = /*#__PURE__*/ unary32('asinf', inverse.asin);

/** The angle in [0, pi] whose cosine is `x`. */
export const acos: Unary = /*#__PURE__*/ unary64('acos', inverse.acos);
/** `acos` in binary32. */
export const acosf: Unary = /*#__PURE__*/ unary32('acosf', inverse.acos);

/** The angle in [-pi/2, pi/2] whose tangent is `x`. */
export const atan: Unary = /*#__PURE__*/ unary64('atan', inverse.atan);
/** `atan` in binary32. */
export const atanf: Unary = /*#__PURE__*/ unary32('atanf', inverse.atan);

/** The angle of the point `(x, y)`, in [-pi, pi]. `y` comes first. */
export const atan2: (y: number, x: number) => number = /*#__PURE__*/ binary64('atan2', inverse.atan2);
/** `atan2` in binary32. */
export const atan2f: (y: number, x: number) => number = /*#__PURE__*/ binary32('atan2f', inverse.atan2);

/** The hyperbolic sine. */
export const sinh: Unary = /*#__PURE__*/ unary64('sinh', hyperbolic.sinh);
/** `sinh` in binary32. */
export const sinhf: Unary = /*#__PURE__*/ unary32('sinhf', hyperbolic.sinh);

/** The hyperbolic cosine. */
export const cosh: Unary = /*#__PURE__*/ unary64('cosh', hyperbolic.cosh);
/** `cosh` in binary32. */
export const coshf: Unary = /*#__PURE__*/ unary32('coshf', hyperbolic.cosh);

/** The hyperbolic tangent. */
export const tanh: Unary = /*#__PURE__*/ unary64('tanh', hyperbolic.tanh);
/** `tanh` in binary32. */
export const tanhf: Unary = /*#__PURE__*/ unary32('tanhf', hyperbolic.tanh);

/** The inverse hyperbolic sine. */
export const asinh: Unary = /*#__PURE__*/ unary64('asinh', hyperbolic.asinh);
/** `asinh` in binary32. */
export const asinhf: Unary = /*#__PURE__*/ unary32('asinhf', hyperbolic.asinh);

/** The inverse hyperbolic cosine. */
export const acosh: Unary = /*#__PURE__*/ unary64('acosh', hyperbolic.acosh);
/** `acosh` in binary32. */
export const acoshf: Unary = /*#__PURE__*/ unary32('acoshf', hyperbolic.acosh);

/** The inverse hyperbolic tangent. */
export const atanh: Unary = /*#__PURE__*/ unary64('atanh', hyperbolic.atanh);
/** `atanh` in binary32. */
export const atanhf: Unary = /*#__PURE__*/ unary32('atanhf', hyperbolic.atanh);

/** What `sincos` returns. */
export interface Sincos {
  readonly sin: number;
  readonly cos: number;
}

/** The sine and the cosine of `x` radians. */
export const sincos: (x: number) => Sincos = /*#__PURE__*/ libraryFunction('precise.sincos', ['f64'], () => [
  [sin, cos],
  (x: number) => ({ sin: sin(x), cos: cos(x) }),
]);
/** `sincos` in binary32. */
export const sincosf: (x: number) => Sincos = /*#__PURE__*/ libraryFunction('precise.sincosf', ['f32'], () => [
  [sinf, cosf],
  (x: number) => ({ sin: sinf(x), cos: cosf(x) }),
]);
