// The public exponentials, logarithms, powers and roots.
import * as exponentials from '../core/exp.js';
import * as logarithms from '../core/log.js';
import * as powers from '../core/pow.js';
import * as roots from '../core/roots.js';
import { type Binary, binary32, binary64, type Unary, unary32, unary64 } from '../define.js';

/** e to the power `x`, correctly rounded. */
export const exp: Unary = /*#__PURE__*/ unary64('exp', exponentials.exp);
/** `exp` in binary32. */
export const expf: Unary = /*#__PURE__*/ unary32('expf', exponentials.exp);

/** 2 to the power `x`, correctly rounded. */
export const exp2: Unary = /*#__PURE__*/ unary64('exp2', exponentials.exp2);
/** `exp2` in binary32. */
export const exp2f: Unary = /*#__PURE__*/ unary32('exp2f', exponentials.exp2);

/** 10 to the power `x`. */
export const exp10: Unary = /*#__PURE__*/ unary64('exp10', exponentials.exp10);
/** `exp10` in binary32. */
export const exp10f: Unary = /*#__PURE__*/ unary32('exp10f', exponentials.exp10);

/** `exp(x) - 1`, accurate near zero. */
export const expm1: Unary = /*#__PURE__*/ unary64('expm1', exponentials.expm1);
/** `expm1` in binary32. */
export const expm1f: Unary = /*#__PURE__*/ unary32('expm1f', exponentials.expm1);

/** The natural logarithm, correctly rounded. */
export const log: Unary = /*#__PURE__*/ unary64('log', logarithms.log);
/** `log` in binary32. */
export const logf: Unary = /*#__PURE__*/ unary32('logf', logarithms.log);

/** The logarithm to base 2, correctly rounded. */
export const log2: Unary = /*#__PURE__*/ unary64('log2', logarithms.log2);
/** `log2` in binary32. */
export const log2f: Unary = /*#__PURE__*/ unary32('log2f', logarithms.log2);

/** The logarithm to base 10. */
export const log10: Unary = /*#__PURE__*/ unary64('log10', logarithms.log10);
/** `log10` in binary32. */
export const log10f: Unary = /*#__PURE__*/ unary32('log10f', logarithms.log10);

/** `log(1 + x)`, accurate near zero. */
export const log1p: Unary = /*#__PURE__*/ unary64('log1p', logarithms.log1p);
/** `log1p` in binary32. */
export const log1pf: Unary = /*#__PURE__*/ unary32('log1pf', logarithms.log1p);

/** `x` to the power `y`. As in C, and unlike `**`, `pow(1, NaN)` and `pow(-1, Infinity)` are 1. */
export const pow: Binary = /*#__PURE__*/ binary64('pow', powers.pow);
/** `pow` in binary32. */
export const powf: Binary = /*#__PURE__*/ binary32('powf', powers.pow);

/** `x` times 2 to the power `y`, which need not be whole. */
export const scalb: Binary = /*#__PURE__*/ binary64('scalb', powers.scalb);
/** `scalb` in binary32. */
export const scalbf: Binary = /*#__PURE__*/ binary32('scalbf', powers.scalb);

/** `1 / sqrt(x)`. */
export const rsqrt: Unary = /*#__PURE__*/ unary64('rsqrt', roots.rsqrt);
/** `rsqrt` in binary32. */
export const rsqrtf: Unary = /*#__PURE__*/ unary32('rsqrtf', roots.rsqrt);

/** The real cube root. */
export const cbrt: Unary = /*#__PURE__*/ unary64('cbrt', roots.cbrt);
/** `cbrt` in binary32. */
export const cbrtf: Unary = /*#__PURE__*/ unary32('cbrtf', roots.cbrt);

/** `1 / cbrt(x)`. */
export const rcbrt: Unary = /*#__PURE__*/ unary64('rcbrt', roots.rcbrt);
/** `rcbrt` in binary32. */
export const rcbrtf: Unary = /*#__PURE__*/ unary32('rcbrtf', roots.rcbrt);

/** `sqrt(x * x + y * y)`, with no overflow or underflow on the way. */
export const hypot: Binary = /*#__PURE__*/ binary64('hypot', roots.hypot);
/** `hypot` in binary32. */
export const hypotf: Binary = /*#__PURE__*/ binary32('hypotf', roots.hypot);
