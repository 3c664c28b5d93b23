import { AmpError } from './errors.js';
import { type AnyFunction, brand, type CaptureList, PROTOCOL_VERSION } from './protocol.js';

/**
 * Defines a library's function in the kernel language. It is inlined at each call, so its types follow its arguments.
 * The host refuses a missing argument, as the compiler does.
 */
export function inlineFunction<F extends AnyFunction>(captures: CaptureList<F>): F {
  const body = captures()[1];
  const host = (...args: never[]): unknown => {
    if (args.length >= body.length) return body(...args);
    throw new AmpError(`Expected ${body.length} argument(s), got ${args.length}. Check the call.`);
  };
  return brand(host as F, { protocol: PROTOCOL_VERSION, kind: 'helper', captures, isOpaque: true });
}
