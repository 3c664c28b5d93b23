// What a back end needs: the IR's types, ways to read and rewrite it, and the messages that every back end gives.
export { Builder, constant, temp } from './builder.js';
export { childrenOf, effectOf, operandsOf, resultsOf } from './kinds.js';
export { type Features, legalize } from './legalize.js';
export { evaluator } from './ops.js';
export type { BitOp, ComparisonOp, FloatOp, IntegerOp, LogicOp, NumberOp, OpName, TransferOp } from './ops.js';
export { inlineCalls } from './passes/inline.js';
export { simplify } from './passes/simplify.js';
export { deliverReport, MAX_PRINTED_LINES, outOfRangeError, reportDropped } from './reports.js';
export { rewrite, type Rule } from './rewrite.js';
export { type FloatType, type IntegerType, isFloat, isInteger, type ScalarType, valueType } from './scalars.js';
export { describePosition, locate, type Position, type Source } from './source.js';
export { parse } from './text/parse.js';
export { print, type PrintOptions } from './text/print.js';
export type * from './types.js';
export { validate } from './validate.js';
export { buffersOf, contains, functionsOf, variablesOf, walk } from './walk.js';
export type { Copies } from './soft-float/sharing.js';
export type { SoftFloatOptions } from './soft-float/soften.js';
