// Plumbing between tessamp's packages. It may change in any release.
import { Accelerator } from '@tessamp/runtime';
import { NativeBackend, type Overrides } from './backend.js';

export { KERNEL_FLAGS } from './build/flags.js';

export interface ForcedOptions extends Overrides {
  readonly threads?: number | undefined;
}

/** For tests: a native accelerator whose plans, instruction set, compiler and flags can be chosen. */
export function forcedNativeAccelerator({ threads, ...overrides }: ForcedOptions = {}): Accelerator {
  return new Accelerator(new NativeBackend(threads === undefined ? {} : { threads }, overrides));
}
