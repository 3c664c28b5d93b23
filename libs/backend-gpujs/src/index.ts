import { Accelerator } from '@tessamp/runtime';
import { createBackend, type GpujsOptions } from './backend.js';

export type { GpujsMode } from './dialect.js';
export type { GpujsOptions };

/** Makes an accelerator that runs kernels through gpu.js, in the best mode that works unless one is named. */
export function gpujsAccelerator(options: GpujsOptions = {}): Accelerator {
  return new Accelerator(createBackend(options));
}
