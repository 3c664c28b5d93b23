// The public names. C++ AMP gives each function an alias that ends in `f`, but for the three that test a class.
import type { Binary, Unary } from './arithmetic.js';
import {
  ceil,
  fabs,
  floor,
  fmax,
  fmin,
  fmod,
  frac,
  frexp,
  isfinite,
  isinf,
  isnan,
  ldexp,
  modf,
  round,
  signbit,
  trunc,
  type Predicate,
} from './exact.js';
import { cosh, exp, exp2, sinh, tanh } from './exponential.js';
import { acos, asin, atan, atan2 } from './inverse-trigonometric.js';
import { log, log10, log2 } from './logarithm.js';
import { pow, rsqrt, sqrt } from './power.js';
import { cos, sin, sincos, tan } from './trigonometric.js';

// prettier-ignore
export {
  acos, asin, atan, atan2, ceil, cos, cosh, exp, exp2, fabs, floor, fmax, fmin, fmod, frac, frexp, isfinite, isinf,
  isnan, ldexp, log, log10, log2, modf, pow, round, rsqrt, signbit, sin, sincos, sinh, sqrt, tan, tanh, trunc,
  acos as acosf, asin as asinf, atan as atanf, atan2 as atan2f, ceil as ceilf, cos as cosf, cosh as coshf, exp as expf,
  exp2 as exp2f, fabs as fabsf, floor as floorf, fmax as fmaxf, fmin as fminf, fmod as fmodf, frac as fracf,
  frexp as frexpf, ldexp as ldexpf, log as logf, log10 as log10f, log2 as log2f, modf as modff, pow as powf,
  round as roundf, rsqrt as rsqrtf, signbit as signbitf, sin as sinf, sincos as sincosf, sinh as sinhf, sqrt as sqrtf,
  tan as tanf, tanh as tanhf, trunc as truncf,
};

type Aliased<Name extends string, F> = Readonly<Record<Name | `${Name}f`, F>>;

/** The type of `fastMath`. */
export type FastMath = Aliased<'acos' | 'asin' | 'atan' | 'cos' | 'cosh' | 'sin' | 'sinh' | 'tan' | 'tanh', Unary> &
  Aliased<'exp' | 'exp2' | 'log' | 'log10' | 'log2' | 'rsqrt' | 'sqrt', Unary> &
  Aliased<'ceil' | 'fabs' | 'floor' | 'frac' | 'round' | 'trunc', Unary> &
  Aliased<'fmax' | 'fmin' | 'fmod' | 'pow', Binary> &
  Aliased<'atan2', typeof atan2> &
  Aliased<'frexp', typeof frexp> &
  Aliased<'ldexp', typeof ldexp> &
  Aliased<'modf', typeof modf> &
  Aliased<'sincos', typeof sincos> &
  Aliased<'signbit', Predicate> &
  Readonly<Record<'isfinite' | 'isinf' | 'isnan', Predicate>>;

/** Every function of this package, by name: C++ AMP's `fast_math`. */
// prettier-ignore
export const fastMath: FastMath = /*#__PURE__*/ Object.freeze({
  acos, asin, atan, atan2, ceil, cos, cosh, exp, exp2, fabs, floor, fmax, fmin, fmod, frac, frexp, isfinite, isinf,
  isnan, ldexp, log, log10, log2, modf, pow, round, rsqrt, signbit, sin, sincos, sinh, sqrt, tan, tanh, trunc,
  acosf: acos, asinf: asin, atanf: atan, atan2f: atan2, ceilf: ceil, cosf: cos, coshf: cosh, expf: exp, exp2f: exp2,
  fabsf: fabs, floorf: floor, fmaxf: fmax, fminf: fmin, fmodf: fmod, fracf: frac, frexpf: frexp, ldexpf: ldexp,
  logf: log, log10f: log10, log2f: log2, modff: modf, powf: pow, roundf: round, rsqrtf: rsqrt, signbitf: signbit,
  sinf: sin, sincosf: sincos, sinhf: sinh, sqrtf: sqrt, tanf: tan, tanhf: tanh, truncf: trunc,
});
