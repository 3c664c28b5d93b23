// A back end for the conformance suite's `--backend`, for processors that this machine may not have. It runs each
// launch on `wasm`, and has GCC and Clang compile the kernel for AArch64 and for AVX-512.
import { execFileSync } from 'node:child_process';
import { forcedNativeAccelerator, KERNEL_FLAGS } from '@tessamp/backend-native/internal';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import type { Kernel } from '@tessamp/ir';
import type { Backend } from '@tessamp/runtime';
import { backendOf } from '@tessamp/runtime/internal';

const COMMANDS = {
  neon: ['aarch64-linux-gnu-gcc', 'clang --target=aarch64-linux-gnu'],
  avx512: ['gcc -march=skylake-avx512', 'clang -march=skylake-avx512 -mprefer-vector-width=512'],
} as const;

export default function open(): Backend {
  const wasm = backendOf(wasmAccelerator());
  const [compile, dispatch] = [wasm.compile.bind(wasm), wasm.dispatch.bind(wasm)];
  const unbuilt = new Map<unknown, Kernel>();
  wasm.compile = (kernel) => {
    const program = compile(kernel);
    unbuilt.set(program, kernel);
    return program;
  };
  wasm.dispatch = (program, launch) => {
    const kernel = unbuilt.get(program);
    unbuilt.delete(program);
    for (const set of kernel ? (['neon', 'avx512'] as const) : []) {
      const native = backendOf(forcedNativeAccelerator({ set, vectors: 1 }));
      const input = native.explain!(native.compile(kernel!), launch).code;
      for (const [name, ...args] of COMMANDS[set].map((command) => command.split(' ')))
        execFileSync(name!, [...args, ...KERNEL_FLAGS, '-w', '-c', '-x', 'c', '-', '-o', '/dev/null'], { input });
    }
    return dispatch(program, launch);
  };
  return wasm;
}
