export { type Kernel, print as printKernel, validate as validateKernel } from '@tessamp/ir';
export { type Invocation, KernelCache, type KernelCacheOptions, type MathLibrary } from './cache.js';
