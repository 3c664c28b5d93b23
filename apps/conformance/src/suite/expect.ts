// The assertions that cases use. They need no test runner, so the suite also runs in a page.
import fc from 'fast-check';
import { AmpError, type ErrorCode } from 'tessamp';
import type { Context } from './requirement.js';

/** An assertion did not hold. */
export class CaseFailure extends Error {
  override readonly name: string = 'CaseFailure';
}

export function check(condition: boolean, what: string): asserts condition {
  if (!condition) throw new CaseFailure(`Expected that ${what}.`);
}

function isList(value: unknown): value is Iterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.iterator in value;
}

export function show(value: unknown): string {
  if (isList(value)) {
    const items = [...value];
    return `[${items.slice(0, 12).map(show).join(', ')}${items.length > 12 ? `, … ${items.length} in all` : ''}]`;
  }
  return typeof value === 'string' ? JSON.stringify(value) : Object.is(value, -0) ? '-0' : String(value);
}

function difference(actual: unknown, expected: unknown): string | undefined {
  if (Object.is(actual, expected)) return undefined;
  if (isList(actual) && isList(expected)) {
    const [got, wanted] = [[...actual], [...expected]];
    if (got.length !== wanted.length) return `expected ${show(wanted)}, got ${show(got)}`;
    const at = got.findIndex((item, k) => difference(item, wanted[k]));
    return at < 0 ? undefined : `at [${at}] of ${show(got)}, ${difference(got[at], wanted[at])}`;
  }
  return `expected ${show(expected)}, got ${show(actual)}`;
}

/** Compares as `Object.is` does, and arrays, indices and extents item by item. */
export function same(actual: unknown, expected: unknown, what: string = 'The result'): void {
  const found = difference(actual, expected);
  if (found) throw new CaseFailure(`${what}: ${found}.`);
}

type ErrorKind = ErrorCode | typeof AmpError | (abstract new (...args: never[]) => Error);

/** The action must throw or reject with an `AmpError` of this code, or an error of this class. */
export async function fails(action: () => unknown, kind: ErrorKind = AmpError, ...texts: RegExp[]): Promise<AmpError> {
  const wanted = typeof kind === 'string' ? `an error with the code ${kind}` : kind.name;
  try {
    await action();
  } catch (error) {
    const matches = typeof kind === 'string' ? error instanceof AmpError && error.code === kind : error instanceof kind;
    if (!matches) throw new CaseFailure(`Expected ${wanted} from ${source(action)}, got ${String(error)}`);
    const { message } = error as AmpError;
    for (const text of texts) check(text.test(message), `the message matches ${text}: ${message}`);
    return error as AmpError;
  }
  throw new CaseFailure(`Expected ${wanted} from ${source(action)}, and nothing was thrown.`);
}

/** A function's text on one line, to say which of a case's steps went wrong. */
export function source(fn: (...args: never[]) => unknown): string {
  const text = String(fn)
    .replace(/\(0,\s*__\w+__\.(\w+)\)|__\w+__\./g, '$1')
    .replace(/\s+/g, ' ');
  return `\`${text.length > 160 ? `${text.slice(0, 160)}…` : text}\``;
}

/** Checks a law on generated inputs. A failure is shrunk, and the run's seed replays it. */
export async function holds<T>(
  { seed }: Context,
  inputs: fc.Arbitrary<T>,
  law: (input: T) => void | Promise<void>,
  numRuns: number = 100,
): Promise<void> {
  const property = fc.asyncProperty(inputs, async (input) => law(input));
  const { failed, counterexample, errorInstance } = await fc.check(property, { seed, numRuns });
  if (failed) throw new CaseFailure(`For ${fc.stringify(counterexample?.[0])}: ${String(errorInstance)}`);
}

/** Passes a value that the types rule out, to check that it is refused at run time too. */
export function illTyped(value: unknown): never {
  return value as never;
}
