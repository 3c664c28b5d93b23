import { AmpError } from '@tessamp/lang';
import { environmentVariable } from '@tessamp/lang/internal';
import { Accelerator } from '@tessamp/runtime';
import { ReferenceBackend } from './backend.js';

/** How a reference accelerator runs kernels. */
export interface ReferenceOptions {
  /**
   * Chooses the order of tiles and work-items: a whole number from 0 to 2^32 - 1, where 0 is ascending order. A program
   * and a seed always give the same run. The default is the environment variable `TESSAMP_SEED`, or else 1.
   */
  readonly seed?: number | undefined;
}

/**
 * Makes an accelerator that runs one work-item at a time and checks every access. It fails a launch on a data race, a
 * read before any write, an access out of range or an integer division by zero, and warns of integer wrap-around.
 */
export function referenceAccelerator(options: ReferenceOptions = {}): Accelerator {
  const fromEnvironment = environmentVariable('TESSAMP_SEED') || '1';
  const seed = options.seed ?? Number(fromEnvironment);
  if (typeof seed !== 'number' || seed !== seed >>> 0) {
    const [name, given] = options.seed === undefined ? ['TESSAMP_SEED', fromEnvironment] : ['The seed', String(seed)];
    throw new AmpError(`${name} must be a whole number from 0 to 4294967295, got ${given}.`);
  }
  return new Accelerator(new ReferenceBackend(seed));
}
