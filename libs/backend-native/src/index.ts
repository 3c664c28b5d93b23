import { Accelerator } from '@tessamp/runtime';
import { NativeBackend, type NativeOptions } from './backend.js';

export type { NativeOptions };

/**
 * Makes an accelerator that runs kernels as machine code, at the processor's full vector width and on every core.
 * The compiler that `CC` names builds them, or else `cc`. Without one that works, it throws `UnsupportedFeatureError`.
 */
export function nativeAccelerator(options: NativeOptions = {}): Accelerator {
  return new Accelerator(new NativeBackend(options));
}
