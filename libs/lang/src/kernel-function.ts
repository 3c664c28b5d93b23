import { AmpError } from './errors.js';
import { type AnyFunction, brand, brandOf, type CaptureList, isClass, PROTOCOL_VERSION } from './protocol.js';

/** Tried first, so that a parameter without an annotation is a number. */
type NumberFunction = (...args: number[]) => unknown;

type AnyClass = abstract new (...args: never[]) => unknown;

/**
 * Gives a helper the outer variables that it uses, so that kernels can call it:
 * `kernelFunction(() => [[sqrt], (x: number, y: number) => sqrt(x * x + y * y)])`.
 * It returns the inner function, which the host can call too. The list is read again at every launch.
 */
export function kernelFunction<F extends NumberFunction>(captures: CaptureList<F>): F;
/** Accepts a helper that takes more than numbers: views, indices, objects or functions. */
export function kernelFunction<F extends AnyFunction>(captures: CaptureList<F>): F;
/** Gives a class the outer variables that its members use: `kernelFunction(() => [[Point], class Line {…}])`. */
export function kernelFunction<C extends AnyClass>(captures: CaptureList<C>): C;
/** Accepts a helper that uses nothing outer, or whose list the build plugin writes. */
export function kernelFunction<F extends AnyFunction | AnyClass>(helper: F): F;
export function kernelFunction(given: AnyFunction): AnyFunction | AnyClass {
  if (typeof given !== 'function') {
    throw new AmpError(`kernelFunction expected a function, got ${typeof given}.`);
  }
  // The build plugin brands a hand-written list with itself, and any other function with the list that it wrote.
  const written = brandOf(given);
  if (written && (written.kind !== 'helper' || written.captures !== given)) return given;
  if (given.length > 0 || isClass(given) || !startsWithList(given)) return given;
  const captures = given as CaptureList<AnyFunction>;
  const pair: unknown = captures();
  if (!Array.isArray(pair) || !Array.isArray(pair[0]) || typeof pair[1] !== 'function') return given;
  return brand(pair[1] as AnyFunction, {
    protocol: PROTOCOL_VERSION,
    kind: 'helper',
    captures,
    source: written?.source,
  });
}

/** A helper without parameters must not be run just to learn that it is no capture list. */
function startsWithList(fn: AnyFunction): boolean {
  return /\[(?:\s|\/\/[^\n]*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*\[/.test(fn.toString());
}
