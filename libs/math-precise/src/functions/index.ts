export * from './arithmetic.js';
export * from './elementary.js';
export * from './representation.js';
export * from './special.js';
export * from './trigonometric.js';
