export { type Invocation, KernelCache, type KernelCacheOptions, type MathLibrary } from './cache.js';
export { printKernel } from './ir/print.js';
export type { Kernel } from './ir/types.js';
export { validateKernel } from './ir/validate.js';
