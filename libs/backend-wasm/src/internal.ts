// Plumbing between tessamp's packages. It may change in any release.
import { Accelerator } from '@tessamp/runtime';
import { WasmBackend } from './backend.js';

/** For tests: it plans a short launch as a long one, and uses that many vectors even where they would not pay. */
export function forcedWasmAccelerator(threads: number, vectors: number): Accelerator {
  return new Accelerator(new WasmBackend({ threads }, vectors));
}
