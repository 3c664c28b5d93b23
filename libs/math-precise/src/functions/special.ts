// The public error, normal distribution and gamma functions.
import { f32, f64 } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import * as gaussian from '../core/erf.js';
import { gammaSign, lgamma as lgammaTo, tgamma as tgammaTo } from '../core/gamma.js';
import { BINARY32, BINARY64 } from '../core/rounding.js';
import { type Unary, unary32, unary64 } from '../define.js';

/** The error function. */
export const erf: Unary = /*#__PURE__*/ unary64('erf', gaussian.erf);
/** `erf` in binary32. */
export const erff: Unary = /*#__PURE__*/ unary32('erff', gaussian.erf);

/** `1 - erf(x)`, accurate in its tail. */
export const erfc: Unary = /*#__PURE__*/ unary64('erfc', gaussian.erfc);
/** `erfc` in binary32. */
export const erfcf: Unary = /*#__PURE__*/ unary32('erfcf', gaussian.erfc);

/** The inverse of `erf`, on [-1, 1]. */
export const erfinv: Unary = /*#__PURE__*/ unary64('erfinv', gaussian.erfinv);
/** `erfinv` in binary32. */
export const erfinvf: Unary = /*#__PURE__*/ unary32('erfinvf', gaussian.erfinv);

/** The inverse of `erfc`, on [0, 2]. */
export const erfcinv: Unary = /*#__PURE__*/ unary64('erfcinv', gaussian.erfcinv);
/** `erfcinv` in binary32. */
export const erfcinvf: Unary = /*#__PURE__*/ unary32('erfcinvf', gaussian.erfcinv);

/** The standard normal distribution function. */
export const phi: Unary = /*#__PURE__*/ unary64('phi', gaussian.phi);
/** `phi` in binary32. */
export const phif: Unary = /*#__PURE__*/ unary32('phif', gaussian.phi);

/** The inverse of `phi`, on [0, 1]. */
export const probit: Unary = /*#__PURE__*/ unary64('probit', gaussian.probit);
/** `probit` in binary32. */
export const probitf: Unary = /*#__PURE__*/ unary32('probitf', gaussian.probit);

/** The gamma function: `tgamma(n + 1)` is the factorial of `n`. */
export const tgamma: Unary = /*#__PURE__*/ unary64('tgamma', tgammaTo);
/** `tgamma` in binary32. */
export const tgammaf: Unary = /*#__PURE__*/ unary32('tgammaf', tgammaTo);

/** What `lgamma` returns. */
export interface Lgamma {
  /** The logarithm of the magnitude of gamma. */
  readonly value: number;
  /** The sign of gamma, 1 or -1. */
  readonly sign: number;
}

/** The logarithm of the magnitude of the gamma function, and its sign. */
export const lgamma: (x: number) => Lgamma = /*#__PURE__*/ libraryFunction('precise.lgamma', ['f64'], () => [
  [f64, lgammaTo, gammaSign, BINARY64],
  (x: number) => ({ value: lgammaTo(f64(x), BINARY64), sign: gammaSign(f64(x)) }),
]);
/** `lgamma` in binary32. */
export const lgammaf: (x: number) => Lgamma = /*#__PURE__*/ libraryFunction('precise.lgammaf', ['f32'], () => [
  [f32, f64, lgammaTo, gammaSign, BINARY32],
  (x: number) => ({ value: f32(lgammaTo(f64(f32(x)), BINARY32)), sign: gammaSign(f64(f32(x))) }),
]);
