// The public exponentials, logarithms, powers and roots.
import { f32, kernelFunction } from '@tessamp/lang';
import { accurately } from '../accurate/settle.js';
import * as binary32 from '../core/binary32.js';
import * as exponentials from '../core/exp.js';
import { hypot as hypotPath, hypotOfList, settleHypot } from '../core/hypot.js';
import * as logarithms from '../core/log.js';
import * as powers from '../core/pow.js';
import * as roots from '../core/roots.js';
import { BINARY32, BINARY64 } from '../core/rounding.js';
import {
  type Binary,
  retrying,
  rounded32,
  rounded64,
  roundedBinary32,
  roundedBinary64,
  type Unary,
} from '../define.js';
import * as programs from '../tables/exponential-programs.js';

const settleExp = /*#__PURE__*/ accurately('exp', programs.EXP_PROGRAM);
/** e to the power `x`. */
export const exp: Unary = /*#__PURE__*/ rounded64('exp', exponentials.exp, settleExp);
/** `exp` in binary32. */
export const expf: Unary = /*#__PURE__*/ rounded32('expf', exponentials.exp, settleExp);

const settleExp2 = /*#__PURE__*/ accurately('exp2', programs.EXP2_PROGRAM);
/** 2 to the power `x`. */
export const exp2: Unary = /*#__PURE__*/ rounded64('exp2', exponentials.exp2, settleExp2);
/** `exp2` in binary32. */
export const exp2f: Unary = /*#__PURE__*/ rounded32('exp2f', exponentials.exp2, settleExp2);

const settleExp10 = /*#__PURE__*/ accurately('exp10', programs.EXP10_PROGRAM);
/** 10 to the power `x`. */
export const exp10: Unary = /*#__PURE__*/ rounded64('exp10', exponentials.exp10, settleExp10);
/** `exp10` in binary32. */
export const exp10f: Unary = /*#__PURE__*/ rounded32('exp10f', exponentials.exp10, settleExp10);

const settleExpm1 = /*#__PURE__*/ accurately('expm1', programs.EXPM1_PROGRAM);
/** `exp(x) - 1`, accurate near zero. */
export const expm1: Unary = /*#__PURE__*/ rounded64('expm1', exponentials.expm1, settleExpm1);
/** `expm1` in binary32. */
export const expm1f: Unary = /*#__PURE__*/ rounded32('expm1f', exponentials.expm1, settleExpm1);

const settleLog = /*#__PURE__*/ accurately('log', programs.LOG_PROGRAM);
const retryLog = /*#__PURE__*/ retrying('log', logarithms.log, settleLog);
/** The natural logarithm. */
export const log: Unary = /*#__PURE__*/ rounded64('log', logarithms.quickLog, retryLog);
/** `log` in binary32. */
export const logf: Unary = /*#__PURE__*/ rounded32('logf', binary32.logf, settleLog);

const settleLog2 = /*#__PURE__*/ accurately('log2', programs.LOG2_PROGRAM);
/** The logarithm to base 2. */
export const log2: Unary = /*#__PURE__*/ rounded64('log2', logarithms.log2, settleLog2);
/** `log2` in binary32. */
export const log2f: Unary = /*#__PURE__*/ rounded32('log2f', binary32.log2f, settleLog2);

const settleLog10 = /*#__PURE__*/ accurately('log10', programs.LOG10_PROGRAM);
/** The logarithm to base 10. */
export const log10: Unary = /*#__PURE__*/ rounded64('log10', logarithms.log10, settleLog10);
/** `log10` in binary32. */
export const log10f: Unary = /*#__PURE__*/ rounded32('log10f', binary32.log10f, settleLog10);

const settleLog1p = /*#__PURE__*/ accurately('log1p', programs.LOG1P_PROGRAM);
/** `log(1 + x)`, accurate near zero. */
export const log1p: Unary = /*#__PURE__*/ rounded64('log1p', logarithms.log1p, settleLog1p);
/** `log1p` in binary32. */
export const log1pf: Unary = /*#__PURE__*/ rounded32('log1pf', binary32.log1pf, settleLog1p);

const settlePow = /*#__PURE__*/ accurately('pow', programs.POW_PROGRAM);
/** `x` to the power `y`. As in C, and unlike `**`, `pow(1, NaN)` and `pow(-1, Infinity)` are 1. */
export const pow: Binary = /*#__PURE__*/ roundedBinary64('pow', powers.pow, settlePow);
/** `pow` in binary32. */
export const powf: Binary = /*#__PURE__*/ roundedBinary32('powf', powers.pow, settlePow);

const settleScalb = /*#__PURE__*/ accurately('scalb', programs.SCALB_PROGRAM);
/** `x` times 2 to the power `y`, which need not be whole. */
export const scalb: Binary = /*#__PURE__*/ roundedBinary64('scalb', powers.scalb, settleScalb);
/** `scalb` in binary32. */
export const scalbf: Binary = /*#__PURE__*/ roundedBinary32('scalbf', powers.scalb, settleScalb);

const settleRsqrt = /*#__PURE__*/ accurately('rsqrt', programs.RSQRT_PROGRAM);
/** `1 / sqrt(x)`. */
export const rsqrt: Unary = /*#__PURE__*/ rounded64('rsqrt', roots.rsqrt, settleRsqrt);
/** `rsqrt` in binary32. */
export const rsqrtf: Unary = /*#__PURE__*/ rounded32('rsqrtf', roots.rsqrt, settleRsqrt);

const settleCbrt = /*#__PURE__*/ accurately('cbrt', programs.CBRT_PROGRAM);
/** The real cube root. */
export const cbrt: Unary = /*#__PURE__*/ rounded64('cbrt', roots.cbrt, settleCbrt);
/** `cbrt` in binary32. */
export const cbrtf: Unary = /*#__PURE__*/ rounded32('cbrtf', binary32.cbrtf, settleCbrt);

const settleRcbrt = /*#__PURE__*/ accurately('rcbrt', programs.RCBRT_PROGRAM);
/** `1 / cbrt(x)`. */
export const rcbrt: Unary = /*#__PURE__*/ rounded64('rcbrt', roots.rcbrt, settleRcbrt);
/** `rcbrt` in binary32. */
export const rcbrtf: Unary = /*#__PURE__*/ rounded32('rcbrtf', binary32.rcbrtf, settleRcbrt);

const hypotOfTwo = /*#__PURE__*/ roundedBinary64('hypot', hypotPath, settleHypot);
const hypotOfTwo32 = /*#__PURE__*/ roundedBinary32('hypotf', hypotPath, settleHypot);
/** The square root of the sum of the squares of any number of values, with no overflow or underflow on the way. */
export const hypot: (...values: number[]) => number = /*#__PURE__*/ kernelFunction(() => [
  [hypotOfList, hypotOfTwo, BINARY64],
  (...values: number[]) => (values.length === 2 ? hypotOfTwo(values[0]!, values[1]!) : hypotOfList(values, BINARY64)),
]);
/** `hypot` in binary32. */
export const hypotf: (...values: number[]) => number = /*#__PURE__*/ kernelFunction(() => [
  [f32, hypotOfList, hypotOfTwo32, BINARY32],
  (...values: number[]) =>
    values.length === 2 ? hypotOfTwo32(values[0]!, values[1]!) : f32(hypotOfList(values, BINARY32)),
]);
