import * as functions from './functions.js';

export * from './functions.js';

/** C++ AMP's `direct3d` namespace. A kernel may capture it whole, and pays only for the functions that it calls. */
export const direct3d: typeof functions = /*#__PURE__*/ (() => Object.freeze({ ...functions }))();
