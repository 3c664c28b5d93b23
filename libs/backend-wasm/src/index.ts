import { Accelerator } from '@tessamp/runtime';
import { WasmBackend, type WasmOptions } from './backend.js';

export type { WasmOptions };

/** Makes an accelerator that runs kernels as WebAssembly, on SIMD lanes and every core. Nothing starts until it is used. */
export function wasmAccelerator(options: WasmOptions = {}): Accelerator {
  return new Accelerator(new WasmBackend(options));
}
