import { intrinsic } from './protocol.js';

type Cast = (x: number) => number;

/** Truncates and wraps to a signed 32-bit integer, as `x | 0` does. */
export const i32: Cast = /*#__PURE__*/ intrinsic('i32', (x: number) => x | 0);
/** Truncates and wraps to an unsigned 32-bit integer, as `x >>> 0` does. */
export const u32: Cast = /*#__PURE__*/ intrinsic('u32', (x: number) => x >>> 0);
/** Rounds to binary32, as `Math.fround` does. */
export const f32: Cast = /*#__PURE__*/ intrinsic('f32', (x: number) => Math.fround(x));
/** Widens to binary64. In a kernel, whatever meets the result is computed in binary64 too. */
export const f64: Cast = /*#__PURE__*/ intrinsic('f64', (x: number) => +x);
