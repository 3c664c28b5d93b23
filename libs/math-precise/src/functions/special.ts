// The public error, normal distribution and gamma functions.
import { f32, f64 } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { accurately } from '../accurate/settle.js';
import {
  erfcinvf as plainErfcinv,
  erfinvf as plainErfinv,
  probitf as plainProbit,
  quickLgammaf,
  tgammaf as plainTgamma,
} from '../core/binary32-special.js';
import * as gaussian from '../core/erf.js';
import { gammaSign, lgamma as lgammaTo, tgamma as tgammaTo } from '../core/gamma.js';
import { BINARY32, BINARY64 } from '../core/rounding.js';
import { retrying, rounded32, rounded64, type Unary } from '../define.js';
import * as programs from '../tables/special-programs.js';

const settleErf = /*#__PURE__*/ accurately('erf', programs.ERF_PROGRAM);
/** The error function. */
export const erf: Unary = /*#__PURE__*/ rounded64('erf', gaussian.erf, settleErf);
/** `erf` in binary32. */
export const erff: Unary = /*#__PURE__*/ rounded32('erff', gaussian.erf, settleErf);

const settleErfc = /*#__PURE__*/ accurately('erfc', programs.ERFC_PROGRAM);
/** `1 - erf(x)`, accurate in its tail. */
export const erfc: Unary = /*#__PURE__*/ rounded64('erfc', gaussian.erfc, settleErfc);
/** `erfc` in binary32. */
export const erfcf: Unary = /*#__PURE__*/ rounded32('erfcf', gaussian.erfc, settleErfc);

const settleErfinv = /*#__PURE__*/ accurately('erfinv', programs.ERFINV_PROGRAM);
/** The inverse of `erf`, on [-1, 1]. */
export const erfinv: Unary = /*#__PURE__*/ rounded64('erfinv', gaussian.erfinv, settleErfinv);
/** `erfinv` in binary32. */
export const erfinvf: Unary = /*#__PURE__*/ rounded32('erfinvf', plainErfinv, settleErfinv);

const settleErfcinv = /*#__PURE__*/ accurately('erfcinv', programs.ERFCINV_PROGRAM);
/** The inverse of `erfc`, on [0, 2]. */
export const erfcinv: Unary = /*#__PURE__*/ rounded64('erfcinv', gaussian.erfcinv, settleErfcinv);
/** `erfcinv` in binary32. */
export const erfcinvf: Unary = /*#__PURE__*/ rounded32('erfcinvf', plainErfcinv, settleErfcinv);

const settlePhi = /*#__PURE__*/ accurately('phi', programs.PHI_PROGRAM);
/** The standard normal distribution function. */
export const phi: Unary = /*#__PURE__*/ rounded64('phi', gaussian.phi, settlePhi);
/** `phi` in binary32. */
export const phif: Unary = /*#__PURE__*/ rounded32('phif', gaussian.phi, settlePhi);

const settleProbit = /*#__PURE__*/ accurately('probit', programs.PROBIT_PROGRAM);
/** The inverse of `phi`, on [0, 1]. */
export const probit: Unary = /*#__PURE__*/ rounded64('probit', gaussian.probit, settleProbit);
/** `probit` in binary32. */
export const probitf: Unary = /*#__PURE__*/ rounded32('probitf', plainProbit, settleProbit);

const settleTgamma = /*#__PURE__*/ accurately('tgamma', programs.TGAMMA_PROGRAM);
/** The gamma function: `tgamma(n + 1)` is the factorial of `n`. */
export const tgamma: Unary = /*#__PURE__*/ rounded64('tgamma', tgammaTo, settleTgamma);
/** `tgamma` in binary32. */
export const tgammaf: Unary = /*#__PURE__*/ rounded32('tgammaf', plainTgamma, settleTgamma);

/** What `lgamma` returns. */
export interface Lgamma {
  /** The logarithm of the magnitude of gamma. */
  readonly value: number;
  /** The sign of gamma, 1 or -1. */
  readonly sign: number;
}

const settleLgamma = /*#__PURE__*/ accurately('lgamma', programs.LGAMMA_PROGRAM);
/** The logarithm of the magnitude of the gamma function, and its sign. */
export const lgamma: (x: number) => Lgamma = /*#__PURE__*/ libraryFunction('precise.lgamma', ['f64'], () => [
  [f64, lgammaTo, gammaSign, settleLgamma, BINARY64],
  (x: number) => ({ value: lgammaTo(f64(x), BINARY64, settleLgamma), sign: gammaSign(f64(x)) }),
]);
const retryLgamma = /*#__PURE__*/ retrying('lgamma', lgammaTo, settleLgamma);
/** `lgamma` in binary32. */
export const lgammaf: (x: number) => Lgamma = /*#__PURE__*/ libraryFunction('precise.lgammaf', ['f32'], () => [
  [f32, f64, quickLgammaf, gammaSign, retryLgamma, BINARY32],
  (x: number) => ({ value: f32(quickLgammaf(f64(f32(x)), BINARY32, retryLgamma)), sign: gammaSign(f64(f32(x))) }),
]);
