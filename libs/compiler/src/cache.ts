// Finds the compiled form of a kernel function, by its source text and the types of what it captures.
import type { AnyFunction } from '@tessamp/lang/internal';
import type { Kernel } from './ir/types.js';

/** The library functions behind `Math.*`, `**` (`pow`) and `%` on reals (`fmod`), by name, for each width. */
export interface MathLibrary {
  readonly f32: Readonly<Record<string, AnyFunction>>;
  readonly f64: Readonly<Record<string, AnyFunction>>;
}

/** A kernel and the values that one launch gives it. */
export interface Invocation {
  /** The same object for as long as it stays in the cache. */
  readonly kernel: Kernel;
  /** One for each of `kernel.parameters`. */
  readonly parameters: readonly number[];
  /** One for each of `kernel.views`: the captured array or view, or a typed array that is a read-only table. */
  readonly views: readonly object[];
}

export interface KernelCacheOptions {
  readonly math?: MathLibrary;
  /** Called when a kernel leaves the cache, so that what was made from it can go too. */
  readonly onEvict?: (kernel: Kernel) => void;
}

export declare class KernelCache {
  constructor(options?: KernelCacheOptions);
  /** Reads the function's captures, and compiles it unless it is cached. Throws `CompileError`. */
  resolve(fn: AnyFunction, rank: number, tile?: readonly number[]): Invocation;
  clear(): void;
}
