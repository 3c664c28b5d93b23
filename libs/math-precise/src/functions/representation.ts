// The public functions that classify a number, take it apart or put it together.
import { f32, f64 } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import * as exact from '../core/exact.js';
import { withSignOf } from '../core/exact.js';
import { exponentOf, hasSignBit, scale, scaleByReal, SMALLEST_NORMAL } from '../core/scale.js';
import { FP_ILOGB0, FP_ILOGBNAN, FP_INFINITE, FP_NAN, FP_NORMAL, FP_SUBNORMAL, FP_ZERO } from '../classes.js';
import { type Binary, binary32, binary64, type Unary, unary32, unary64 } from '../define.js';

type Predicate = (x: number) => boolean;
type Scaling = (x: number, exponent: number) => number;

/** Whether `x` is neither infinite nor NaN. */
export const isfinite: Predicate = /*#__PURE__*/ libraryFunction('precise.isfinite', ['f64'], () => [
  [f64],
  (x: number) => Math.abs(f64(x)) < Infinity,
]);

/** Whether `x` is infinite, of either sign. */
export const isinf: Predicate = /*#__PURE__*/ libraryFunction('precise.isinf', ['f64'], () => [
  [f64],
  (x: number) => Math.abs(f64(x)) === Infinity,
]);

/** Whether `x` is NaN. */
export const isnan: Predicate = /*#__PURE__*/ libraryFunction('precise.isnan', ['f64'], () => [
  [f64],
  (x: number) => Number.isNaN(f64(x)),
]);

/** The class of `x` as a binary64 number: `FP_NAN`, `FP_INFINITE`, `FP_ZERO`, `FP_SUBNORMAL` or `FP_NORMAL`. */
export const fpclassify: Unary = /*#__PURE__*/ libraryFunction('precise.fpclassify', ['f64'], () => [
  [f64, FP_INFINITE, FP_NAN, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, SMALLEST_NORMAL],
  (x: number) => {
    const size = Math.abs(f64(x));
    if (size < SMALLEST_NORMAL) return size === 0 ? FP_ZERO : FP_SUBNORMAL;
    return size < Infinity ? FP_NORMAL : size === Infinity ? FP_INFINITE : FP_NAN;
  },
]);

/** Whether `x`, as a binary64 number, is finite and neither zero nor subnormal. */
export const isnormal: Predicate = /*#__PURE__*/ libraryFunction('precise.isnormal', ['f64'], () => [
  [fpclassify, FP_NORMAL],
  (x: number) => fpclassify(x) === FP_NORMAL,
]);

/** Whether the sign bit is set, as it is in -0. */
export const signbit: Predicate = /*#__PURE__*/ libraryFunction('precise.signbit', ['f64'], () => [
  [f64, hasSignBit],
  (x: number) => hasSignBit(f64(x)),
]);
/** `signbit` in binary32. */
export const signbitf: Predicate = /*#__PURE__*/ libraryFunction('precise.signbitf', ['f32'], () => [
  [f32, signbit],
  (x: number) => signbit(f32(x)),
]);

/** A quiet NaN. JavaScript keeps no payload, so the tag is ignored. */
export const nan: (tag: number) => number = /*#__PURE__*/ libraryFunction('precise.nan', ['i32'], () => [
  [f64],
  (_tag: number) => f64(NaN),
]);
/** `nan` in binary32. */
export const nanf: (tag: number) => number = /*#__PURE__*/ libraryFunction('precise.nanf', ['i32'], () => [
  [f32],
  (_tag: number) => f32(NaN),
]);

/** The magnitude of `x` with the sign of `y`. */
export const copysign: Binary = /*#__PURE__*/ binary64('copysign', exact.copysign);
/** `copysign` in binary32. */
export const copysignf: Binary = /*#__PURE__*/ binary32('copysignf', exact.copysign);

/** The next number after `x` in the direction of `y`. */
export const nextafter: Binary = /*#__PURE__*/ binary64('nextafter', exact.nextafter);
/** `nextafter` in binary32. */
export const nextafterf: Binary = /*#__PURE__*/ binary32('nextafterf', exact.nextafter);

/** The exponent of `x`, `floor(log2 |x|)`, as a real number. */
export const logb: Unary = /*#__PURE__*/ unary64('logb', exact.logb);
/** `logb` in binary32. */
export const logbf: Unary = /*#__PURE__*/ unary32('logbf', exact.logb);

/** The exponent of `x` as an integer: `FP_ILOGB0` for zero, and `FP_ILOGBNAN` for NaN or an infinity. */
export const ilogb: Unary = /*#__PURE__*/ libraryFunction('precise.ilogb', ['f64'], () => [
  [f64, isfinite, exponentOf, FP_ILOGB0, FP_ILOGBNAN],
  (x: number) => (f64(x) === 0 ? FP_ILOGB0 : isfinite(x) ? exponentOf(f64(x)) : FP_ILOGBNAN),
]);
/** `ilogb` in binary32. */
export const ilogbf: Unary = /*#__PURE__*/ libraryFunction('precise.ilogbf', ['f32'], () => [
  [f32, ilogb],
  (x: number) => ilogb(f32(x)),
]);

/** `x` times 2 to the power `exponent`, whose fraction is dropped. */
export const ldexp: Scaling = /*#__PURE__*/ libraryFunction('precise.ldexp', ['f64', 'f64'], () => [
  [f64, scaleByReal],
  (x: number, exponent: number) => scaleByReal(f64(x), f64(exponent)),
]);
/** `ldexp` in binary32. */
export const ldexpf: Scaling = /*#__PURE__*/ libraryFunction('precise.ldexpf', ['f32', 'f64'], () => [
  [f32, ldexp],
  (x: number, exponent: number) => f32(ldexp(f32(x), exponent)),
]);

/** The same function as `ldexp`. */
export const scalbn: Scaling = ldexp;
/** `scalbn` in binary32. */
export const scalbnf: Scaling = ldexpf;

/** What `frexp` returns. */
export interface Frexp {
  /** In [1/2, 1) by magnitude, unless it is zero, infinite or NaN. */
  readonly fraction: number;
  readonly exponent: number;
}

/** Splits `x` into `fraction * 2^exponent`. */
export const frexp: (x: number) => Frexp = /*#__PURE__*/ libraryFunction('precise.frexp', ['f64'], () => [
  [f64, isfinite, exponentOf, scale],
  (x: number) => {
    const value = f64(x);
    const exponent = value !== 0 && isfinite(value) ? exponentOf(value) + 1 : 0;
    return { fraction: scale(value, -exponent), exponent };
  },
]);
/** `frexp` in binary32. */
export const frexpf: (x: number) => Frexp = /*#__PURE__*/ libraryFunction('precise.frexpf', ['f32'], () => [
  [f32, frexp],
  (x: number) => {
    const parts = frexp(f32(x));
    return { fraction: f32(parts.fraction), exponent: parts.exponent };
  },
]);

/** What `modf` returns. Both parts have the sign of the argument. */
export interface Modf {
  readonly fraction: number;
  readonly whole: number;
}

/** Splits `x` into `whole + fraction`. */
export const modf: (x: number) => Modf = /*#__PURE__*/ libraryFunction('precise.modf', ['f64'], () => [
  [f64, withSignOf],
  (x: number) => {
    const value = f64(x);
    const whole = Math.trunc(value);
    return { fraction: withSignOf(value === whole ? f64(0) : value - whole, value), whole };
  },
]);
/** `modf` in binary32. */
export const modff: (x: number) => Modf = /*#__PURE__*/ libraryFunction('precise.modff', ['f32'], () => [
  [f32, modf],
  (x: number) => {
    const parts = modf(f32(x));
    return { fraction: f32(parts.fraction), whole: f32(parts.whole) };
  },
]);
