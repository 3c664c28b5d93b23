// Each name is spelled out, since a namespace object would keep every function in every bundle.
import type * as functions from './functions.js';
// prettier-ignore
import {
  abs, clamp, countbits, firstbithigh, firstbitlow, imax, imin, mad, msad4, noise,
  radians, rcp, reversebits, saturate, sign, smoothstep, step, umax, umin,
} from './functions.js';

export * from './functions.js';

/** C++ AMP's `direct3d` namespace. A kernel may capture it whole, and pays only for the functions that it calls. */
// prettier-ignore
export const direct3d: typeof functions = /*#__PURE__*/ Object.freeze({
  abs, clamp, countbits, firstbithigh, firstbitlow, imax, imin, mad, msad4, noise,
  radians, rcp, reversebits, saturate, sign, smoothstep, step, umax, umin,
});
