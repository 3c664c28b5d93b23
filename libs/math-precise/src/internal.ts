// Plumbing between tessamp's packages. It may change in any release.
import { f64 } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import type { Binary } from './define.js';
import { pow } from './functions/elementary.js';
import * as functions from './functions/index.js';

/** JavaScript differs from C in giving NaN for a base of 1 or -1 with an exponent that is not finite. */
const javascriptPow: Binary = /*#__PURE__*/ libraryFunction('precise.javascriptPow', ['f64', 'f64'], () => [
  [f64, pow],
  (x: number, y: number) => (Math.abs(f64(x)) === 1 && !Number.isFinite(f64(y)) ? NaN : pow(x, y)),
]);

/** What the compiler calls for `Math.*` and `%` on binary64 values, with JavaScript's special cases. */
export const javascriptMath64: Readonly<Record<string, (...args: number[]) => number>> = {
  acos: functions.acos,
  acosh: functions.acosh,
  asin: functions.asin,
  asinh: functions.asinh,
  atan: functions.atan,
  atan2: functions.atan2,
  atanh: functions.atanh,
  cbrt: functions.cbrt,
  cos: functions.cos,
  cosh: functions.cosh,
  exp: functions.exp,
  expm1: functions.expm1,
  fmod: functions.fmod,
  hypot: functions.hypot,
  log: functions.log,
  log10: functions.log10,
  log1p: functions.log1p,
  log2: functions.log2,
  pow: javascriptPow,
  sin: functions.sin,
  sinh: functions.sinh,
  tan: functions.tan,
  tanh: functions.tanh,
};
