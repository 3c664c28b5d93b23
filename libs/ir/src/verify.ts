// Validation after every pass. Tests and the fuzzer turn it on, so that a fault is reported by the pass that made it.
import type { Body, IrFunction } from './types.js';
import { validateFragment } from './validate.js';
import { freeNamesOf } from './walk.js';

type Unit = Body | (Pick<IrFunction, 'body' | 'results'> & Partial<IrFunction>);

let verify: ((pass: string, before: Unit, after: Unit) => void) | undefined;

/** From now on, a pass throws if it leaves invalid IR. Until this is called, bundlers can drop the validator. */
export function verifyEveryPass(): void {
  const parts = (code: Unit): Exclude<Unit, Body> => ('body' in code ? code : { body: code, results: [] });
  verify = (pass, before, after) => {
    const { body, results, parameters } = parts(after);
    try {
      validateFragment(body, parameters ?? freeNamesOf(parts(before).body, parts(before).results), results);
    } catch (cause) {
      throw new TypeError(`${(cause as Error).message} It was left by the pass \`${pass}\`.`, { cause });
    }
  };
}

/** Every pass returns through this. Its output may use only those outer temps and labels that its input used. */
export function verified<T extends Unit>(pass: string, before: Unit, after: T): T {
  verify?.(pass, before, after);
  return after;
}
