import { Accelerator } from '@tessamp/runtime';
import { ReferenceBackend } from './backend.js';

/** How a reference accelerator runs kernels. */
export interface ReferenceOptions {
  /**
   * Chooses the order of tiles and work-items: a whole number from 0 to 2^32 - 1. A program and a seed always give
   * the same run. The default is 1; 0 runs everything in ascending order.
   */
  readonly seed?: number;
}

/**
 * Makes an accelerator that runs one work-item at a time and checks every access. It fails a launch on a data race, a
 * read before any write, an access out of range or an integer division by zero, and warns of integer wrap-around.
 */
export function referenceAccelerator(options: ReferenceOptions = {}): Accelerator {
  return new Accelerator(new ReferenceBackend(options.seed ?? 1));
}
