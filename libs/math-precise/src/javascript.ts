// `Math.*` on binary64 values in kernels. These take the fast paths' estimates as they are, which is within 0.501 ULP
// and keeps the accurate paths out of shaders.
import { f64, kernelFunction } from '@tessamp/lang';
import { libraryFunction, rareFunction } from '@tessamp/lang/internal';
import * as exponentials from './core/exp.js';
import * as hyperbolic from './core/hyperbolic.js';
import { hypot } from './core/hypot.js';
import * as inverse from './core/inverse-trig.js';
import * as logarithms from './core/log.js';
import { cbrt } from './core/roots.js';
import {
  type BinaryPath,
  roundScaled,
  type Settle,
  SETTLE_PARAMETERS,
  type UnaryPath,
  UNTESTED,
} from './core/rounding.js';
import { powerOfTwo } from './core/scale.js';
import * as circular from './core/trig.js';
import { type Binary, rounded64, type Unary } from './define.js';
import { fmod } from './functions/arithmetic.js';
import { pow } from './functions/elementary.js';

const roundExtreme: (hi: number, lo: number, exponent: number) => number = /*#__PURE__*/ rareFunction(
  'precise.roundExtreme',
  ['f64', 'f64', 'i32'],
  () => [
    [roundScaled, UNTESTED],
    (hi: number, lo: number, exponent: number) => roundScaled(hi, lo, exponent, UNTESTED),
  ],
);

/** A scaled estimate is 1/2 or more, so scaling it this far cannot round it again. */
const roundEstimate: Settle = /*#__PURE__*/ kernelFunction(() => [
  [powerOfTwo, roundExtreme],
  (_x: number, _y: number, hi: number, lo: number, _error: number, exponent: number) =>
    exponent > -1022 && exponent < 1024 ? (hi + lo) * powerOfTwo(exponent) : roundExtreme(hi, lo, exponent),
]);

function unary(name: string, path: UnaryPath): Unary {
  return libraryFunction(`precise.javascript.${name}`, ['f64'], () => [
    [f64, path, roundEstimate, UNTESTED],
    (x: number) => f64(path(f64(x), UNTESTED, roundEstimate)),
  ]);
}

function binary(name: string, path: BinaryPath): Binary {
  return libraryFunction(`precise.javascript.${name}`, ['f64', 'f64'], () => [
    [f64, path, roundEstimate, UNTESTED],
    (x: number, y: number) => f64(path(f64(x), f64(y), UNTESTED, roundEstimate)),
  ]);
}

/** A quick path's estimate can be far off, so it is tested, and `path` makes the one that is taken as it is. */
function twoStep(name: string, quick: UnaryPath, path: UnaryPath): Unary {
  const retry: Settle = rareFunction(`precise.javascript.${name}.retry`, SETTLE_PARAMETERS, () => [
    [path, roundEstimate, UNTESTED],
    (x: number) => path(x, UNTESTED, roundEstimate),
  ]);
  return rounded64(`javascript.${name}`, quick, retry);
}

/**
 * This one is correctly rounded, since its estimate can miss 0.501 ULP, and `10 ** 23` is an exact tie. JavaScript differs
 * from C in giving NaN for a base of 1 or -1 with an exponent that is not finite.
 */
const javascriptPow: Binary = /*#__PURE__*/ libraryFunction('precise.javascript.pow', ['f64', 'f64'], () => [
  [f64, pow],
  (x: number, y: number) => (Math.abs(f64(x)) === 1 && !Number.isFinite(f64(y)) ? NaN : pow(x, y)),
]);

/** What the compiler calls for `Math.*` and `%` on binary64 values, with JavaScript's special cases. */
export const javascriptMath64: Readonly<Record<string, (...args: number[]) => number>> = /*#__PURE__*/ (() => ({
  acos: unary('acos', inverse.acos),
  acosh: unary('acosh', hyperbolic.acosh),
  asin: unary('asin', inverse.asin),
  asinh: unary('asinh', hyperbolic.asinh),
  atan: unary('atan', inverse.atan),
  atan2: binary('atan2', inverse.atan2),
  atanh: unary('atanh', hyperbolic.atanh),
  cbrt: unary('cbrt', cbrt),
  cos: twoStep('cos', circular.quickCos, circular.cos),
  cosh: unary('cosh', hyperbolic.cosh),
  exp: unary('exp', exponentials.exp),
  expm1: unary('expm1', exponentials.expm1),
  fmod,
  hypot: binary('hypot', hypot),
  log: twoStep('log', logarithms.quickLog, logarithms.log),
  log10: unary('log10', logarithms.log10),
  log1p: unary('log1p', logarithms.log1p),
  log2: unary('log2', logarithms.log2),
  pow: javascriptPow,
  sin: twoStep('sin', circular.quickSin, circular.sin),
  sinh: unary('sinh', hyperbolic.sinh),
  tan: twoStep('tan', circular.quickTan, circular.tan),
  tanh: unary('tanh', hyperbolic.tanh),
}))();
