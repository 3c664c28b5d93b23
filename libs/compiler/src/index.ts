export { type Kernel, print as printKernel, validate as validateKernel } from '@tessamp/ir';
export { type Invocation, KernelCache, type KernelCacheOptions } from './cache.js';
export type { MathLibrary } from './math.js';
