// Plumbing between tessamp's packages. It may change in any release.
import type { Binary, Unary } from './arithmetic.js';
import { javascriptRemainder } from './exact.js';
import { cosh, exp, expm1, sinh, tanh } from './exponential.js';
import { acos, asin, atan, atan2 } from './inverse-trigonometric.js';
import { acosh, asinh, atanh, log, log10, log1p, log2 } from './logarithm.js';
import { cbrt, hypot, javascriptPow } from './power.js';
import { javascriptCos, javascriptSin, javascriptTan } from './trigonometric.js';

export { type Bound, FAST_BOUNDS } from './bounds.js';

/** What `Math.*`, `**` and `%` (as `fmod`) mean on `f32`: JavaScript's special cases, and 3.5 ULP on every input. */
// prettier-ignore
export const javascriptMath32: Readonly<Record<string, Unary | Binary>> = {
  acos, acosh, asin, asinh, atan, atan2, atanh, cbrt, cosh, exp, expm1, hypot, log, log10, log1p, log2, sinh, tanh,
  cos: javascriptCos, fmod: javascriptRemainder, pow: javascriptPow, sin: javascriptSin, tan: javascriptTan,
};
