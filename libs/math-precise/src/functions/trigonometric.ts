// The public circular and hyperbolic functions, and their inverses.
import { libraryFunction } from '@tessamp/lang/internal';
import { accurately } from '../accurate/settle.js';
import * as binary32 from '../core/binary32.js';
import * as hyperbolic from '../core/hyperbolic.js';
import * as inverse from '../core/inverse-trig.js';
import * as circular from '../core/trig.js';
import { retrying, rounded32, rounded64, roundedBinary32, roundedBinary64, type Unary } from '../define.js';
import * as programs from '../tables/trigonometric-programs.js';

const settleSin = /*#__PURE__*/ retrying('sin', circular.sin, /*#__PURE__*/ accurately('sin', programs.SIN_PROGRAM));
/** The sine of `x` radians, for angles of any size. */
export const sin: Unary = /*#__PURE__*/ rounded64('sin', circular.quickSin, settleSin);
/** `sin` in binary32. */
export const sinf: Unary = /*#__PURE__*/ rounded32('sinf', binary32.quickSinf, settleSin);

const settleCos = /*#__PURE__*/ retrying('cos', circular.cos, /*#__PURE__*/ accurately('cos', programs.COS_PROGRAM));
/** The cosine of `x` radians, for angles of any size. */
export const cos: Unary = /*#__PURE__*/ rounded64('cos', circular.quickCos, settleCos);
/** `cos` in binary32. */
export const cosf: Unary = /*#__PURE__*/ rounded32('cosf', binary32.quickCosf, settleCos);

const settleTan = /*#__PURE__*/ retrying('tan', circular.tan, /*#__PURE__*/ accurately('tan', programs.TAN_PROGRAM));
/** The tangent of `x` radians, for angles of any size. */
export const tan: Unary = /*#__PURE__*/ rounded64('tan', circular.quickTan, settleTan);
/** `tan` in binary32. */
export const tanf: Unary = /*#__PURE__*/ rounded32('tanf', binary32.quickTanf, settleTan);

const settleSinpi = /*#__PURE__*/ accurately('sinpi', programs.SINPI_PROGRAM);
/** `sin(pi * x)`, as if the product were exact. */
export const sinpi: Unary = /*#__PURE__*/ rounded64('sinpi', circular.sinpi, settleSinpi);
/** `sinpi` in binary32. */
export const sinpif: Unary = /*#__PURE__*/ rounded32('sinpif', circular.sinpi, settleSinpi);

const settleCospi = /*#__PURE__*/ accurately('cospi', programs.COSPI_PROGRAM);
/** `cos(pi * x)`, as if the product were exact. */
export const cospi: Unary = /*#__PURE__*/ rounded64('cospi', circular.cospi, settleCospi);
/** `cospi` in binary32. */
export const cospif: Unary = /*#__PURE__*/ rounded32('cospif', circular.cospi, settleCospi);

const settleTanpi = /*#__PURE__*/ accurately('tanpi', programs.TANPI_PROGRAM);
/** `tan(pi * x)`, as if the product were exact. Its poles give infinities. */
export const tanpi: Unary = /*#__PURE__*/ rounded64('tanpi', circular.tanpi, settleTanpi);
/** `tanpi` in binary32. */
export const tanpif: Unary = /*#__PURE__*/ rounded32('tanpif', binary32.tanpif, settleTanpi);

const settleAsin = /*#__PURE__*/ accurately('asin', programs.ASIN_PROGRAM);
/** The angle in [-pi/2, pi/2] whose sine is `x`. */
export const asin: Unary = /*#__PURE__*/ rounded64('asin', inverse.asin, settleAsin);
/** `asin` in binary32. */
export const asinf: Unary = /*#__PURE__*/ rounded32('asinf', inverse.asin, settleAsin);

const settleAcos = /*#__PURE__*/ accurately('acos', programs.ACOS_PROGRAM);
/** The angle in [0, pi] whose cosine is `x`. */
export const acos: Unary = /*#__PURE__*/ rounded64('acos', inverse.acos, settleAcos);
/** `acos` in binary32. */
export const acosf: Unary = /*#__PURE__*/ rounded32('acosf', inverse.acos, settleAcos);

const settleAtan = /*#__PURE__*/ accurately('atan', programs.ATAN_PROGRAM);
/** The angle in [-pi/2, pi/2] whose tangent is `x`. */
export const atan: Unary = /*#__PURE__*/ rounded64('atan', inverse.atan, settleAtan);
/** `atan` in binary32. */
export const atanf: Unary = /*#__PURE__*/ rounded32('atanf', inverse.atan, settleAtan);

const settleAtan2 = /*#__PURE__*/ accurately('atan2', programs.ATAN2_PROGRAM);
/** The angle of the point `(x, y)`, in [-pi, pi]. `y` comes first. */
export const atan2: (y: number, x: number) => number = /*#__PURE__*/ roundedBinary64(
  'atan2',
  inverse.atan2,
  settleAtan2,
);
/** `atan2` in binary32. */
export const atan2f: (y: number, x: number) => number = /*#__PURE__*/ roundedBinary32(
  'atan2f',
  inverse.atan2,
  settleAtan2,
);

const settleSinh = /*#__PURE__*/ accurately('sinh', programs.SINH_PROGRAM);
/** The hyperbolic sine. */
export const sinh: Unary = /*#__PURE__*/ rounded64('sinh', hyperbolic.sinh, settleSinh);
/** `sinh` in binary32. */
export const sinhf: Unary = /*#__PURE__*/ rounded32('sinhf', hyperbolic.sinh, settleSinh);

const settleCosh = /*#__PURE__*/ accurately('cosh', programs.COSH_PROGRAM);
/** The hyperbolic cosine. */
export const cosh: Unary = /*#__PURE__*/ rounded64('cosh', hyperbolic.cosh, settleCosh);
/** `cosh` in binary32. */
export const coshf: Unary = /*#__PURE__*/ rounded32('coshf', hyperbolic.cosh, settleCosh);

const settleTanh = /*#__PURE__*/ accurately('tanh', programs.TANH_PROGRAM);
/** The hyperbolic tangent. */
export const tanh: Unary = /*#__PURE__*/ rounded64('tanh', hyperbolic.tanh, settleTanh);
/** `tanh` in binary32. */
export const tanhf: Unary = /*#__PURE__*/ rounded32('tanhf', hyperbolic.tanh, settleTanh);

const settleAsinh = /*#__PURE__*/ accurately('asinh', programs.ASINH_PROGRAM);
/** The inverse hyperbolic sine. */
export const asinh: Unary = /*#__PURE__*/ rounded64('asinh', hyperbolic.asinh, settleAsinh);
/** `asinh` in binary32. */
export const asinhf: Unary = /*#__PURE__*/ rounded32('asinhf', binary32.asinhf, settleAsinh);

const settleAcosh = /*#__PURE__*/ accurately('acosh', programs.ACOSH_PROGRAM);
/** The inverse hyperbolic cosine. */
export const acosh: Unary = /*#__PURE__*/ rounded64('acosh', hyperbolic.acosh, settleAcosh);
/** `acosh` in binary32. */
export const acoshf: Unary = /*#__PURE__*/ rounded32('acoshf', binary32.acoshf, settleAcosh);

const settleAtanh = /*#__PURE__*/ accurately('atanh', programs.ATANH_PROGRAM);
/** The inverse hyperbolic tangent. */
export const atanh: Unary = /*#__PURE__*/ rounded64('atanh', hyperbolic.atanh, settleAtanh);
/** `atanh` in binary32. */
export const atanhf: Unary = /*#__PURE__*/ rounded32('atanhf', binary32.atanhf, settleAtanh);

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
