export { type Kernel, print as printKernel, validate as validateKernel } from '@tessamp/ir';
export { type Invocation, KernelCache, type KernelCacheOptions, type LaunchContext } from './cache.js';
export type { MathLibrary } from './math.js';
export type { WordRange } from './data-ranges.js';
