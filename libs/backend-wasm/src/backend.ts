// The `wasm` accelerator's side of the back-end interface.
import type { Backend } from '@tessamp/runtime';

export interface WasmOptions {
  /** How many threads a launch may use, the caller's included. The default is one for each core. */
  readonly threads?: number;
}

export function createBackend(options: WasmOptions): Backend {
  throw new Error(`The wasm back end cannot run on ${options.threads} threads yet.`);
}
