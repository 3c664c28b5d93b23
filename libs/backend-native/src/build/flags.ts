// The compiler's flags. GCC and Clang both take all of them.

const IS_APPLE = process.platform === 'darwin';

/** For everything that is built. Its undefined symbols are found in the Node process when it is loaded. */
export const LIBRARY_FLAGS: readonly string[] = [
  '-pipe',
  '-w',
  '-fPIC',
  '-shared',
  // CC may carry -ffast-math or -Ofast, which would change results.
  '-fno-fast-math',
  ...(IS_APPLE ? ['-undefined', 'dynamic_lookup'] : []),
];

export const KERNEL_FLAGS: readonly string[] = [
  '-O2',
  // A fused multiply-add rounds once, so its bits would not be those of the other accelerators.
  '-ffp-contract=off',
  '-fno-math-errno',
  '-fno-trapping-math',
  '-fno-stack-protector',
  '-fno-asynchronous-unwind-tables',
  // Linking with the C library is a quarter of the time of a small build.
  ...(IS_APPLE ? [] : ['-nostdlib']),
];

/** Past this length, GCC's time at -O2 outgrows the source: 2 MB took over 25 seconds, and 7 at -O1. */
const LARGE_SOURCE = 512 * 1024;

/** These follow the others. */
export function sizeFlags(sources: readonly string[]): string[] {
  return sources.reduce((sum, { length }) => sum + length, 0) > LARGE_SOURCE ? ['-O1'] : [];
}

/** Tried in turn after a compiler has crashed. GCC 12's optimiser does on about one generated kernel in 10,000. */
export const FALLBACK_FLAGS: readonly string[] = ['-O1', '-O0'];

export const RUNTIME_FLAGS: readonly string[] = ['-O1', '-pthread'];

/** Apple's compiler targets its own processors anyway. */
export function processorFlags(): string[] {
  // On Intel's processors Clang would otherwise split each 512-bit vector in two.
  if (process.arch === 'x64') return ['-march=native', '-mprefer-vector-width=512'];
  return process.arch === 'arm64' && !IS_APPLE ? ['-mcpu=native'] : [];
}

/** From these releases on, an atomic operation on AArch64 calls libgcc, which kernels are not linked with. */
const OUTLINES_ATOMICS = { GCC: 10, Clang: 12 } as const;

export function kernelFlags(family: 'GCC' | 'Clang', version: number): string[] {
  const outlines = process.arch === 'arm64' && !IS_APPLE && version >= OUTLINES_ATOMICS[family];
  return [...processorFlags(), ...KERNEL_FLAGS, ...(outlines ? ['-mno-outline-atomics'] : [])];
}
