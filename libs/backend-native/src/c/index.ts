// The C side of the accelerator: a target for the vectoriser, and the printing of what that generates.
export { printUnit } from './print.js';
export { type InstructionSet, type NativeTarget, targetFor } from './target.js';
