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

export const RUNTIME_FLAGS: readonly string[] = ['-O1', '-pthread'];

export function processorFlags(arch: string = process.arch): string[] {
  if (arch === 'x64') return ['-march=native'];
  // Apple's compiler targets its own processors anyway. Out-of-line atomics would need libgcc.
  return arch === 'arm64' && !IS_APPLE ? ['-mcpu=native', '-mno-outline-atomics'] : [];
}
