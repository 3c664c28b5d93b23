// The one kernel cache. It holds typed IR, which every accelerator compiles for itself.
import { type Invocation, KernelCache, type LaunchContext } from '@tessamp/compiler';
import { AmpError } from '@tessamp/lang';
import { type AnyFunction, describeValue } from '@tessamp/lang/internal';
import { javascriptMath32 } from '@tessamp/math-fast/internal';
import { javascriptMath64 } from '@tessamp/math-precise/internal';
import { engines } from './engine.js';
import type { Domain } from './limits.js';

let cache: KernelCache | undefined;

/** Reads the kernel's captures, and compiles it to IR unless that is cached. */
export function resolveKernel(kernel: unknown, { lengths, tile }: Domain, launch: LaunchContext): Invocation {
  if (typeof kernel !== 'function') {
    throw new AmpError(`Expected a kernel, \`() => [[captures], (index) => {…}]\`, got ${describeValue(kernel)}.`);
  }
  cache ??= new KernelCache({
    math: { f32: javascriptMath32, f64: javascriptMath64 },
    onEvict: (evicted) => engines.forEach((engine) => engine.forget(evicted)),
  });
  return cache.resolve(kernel as AnyFunction, lengths.length, tile, launch);
}

export function clearKernels(): void {
  cache = undefined;
}
