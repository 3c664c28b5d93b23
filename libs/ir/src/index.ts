// What a back end needs: the IR's types, ways to read and rewrite it, and the messages that every back end gives.
export { Builder, constant, temp } from './builder.js';
export { evaluator, isFloat, isInteger, type OpName, valueType } from './ops.js';
export { inlineCalls } from './passes/inline.js';
export { simplify } from './passes/simplify.js';
export { print } from './print.js';
export { deliverReport, MAX_PRINTED_LINES, outOfRangeError, reportDropped } from './reports.js';
export { describePosition, locate, type Position, type Source } from './source.js';
export type * from './types.js';
export { validate } from './validate.js';
export {
  buffersOf,
  childrenOf,
  contains,
  functionsOf,
  operandsOf,
  resultsOf,
  rewrite,
  variablesOf,
  walk,
} from './walk.js';
