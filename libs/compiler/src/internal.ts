// The IR, and the analyses and passes that back ends share. It may change in any release.
export * from './ir/builder.js';
export * from './ir/ops.js';
export * from './ir/print.js';
export type * from './ir/types.js';
export * from './ir/validate.js';
export * from './ir/walk.js';
export * from './reports.js';
export * from './source.js';
export * from './analysis/effects.js';
export * from './analysis/liveness.js';
export * from './analysis/uniformity.js';
export * from './passes/dead-code.js';
export * from './passes/inline.js';
export * from './passes/simplify.js';
export * from './passes/remove-labels.js';
