// Says how an outcome differs from the reference accelerator's.
import { KernelError } from 'tessamp';
import type { Outcome } from './execute.js';

/** The loosest of WGSL's bounds is 2^-11 absolute, for a sine, and a tangent divides two such values. */
const TOLERANCE = 2 ** -9;

export interface Difference {
  /** What a shrunk program must still show. */
  readonly kind: string;
  readonly detail: string;
}

export function isOutOfRange(outcome: Outcome): boolean {
  return outcome instanceof KernelError && /out.of.range/.test(`${outcome.code} ${outcome.message}`);
}

export function describeError(error: Error): Difference {
  return { kind: `${error.name}: ${error.message.replace(/[\d`(][^]*/, '')}`, detail: error.stack ?? error.message };
}

const show = (value: number): string => (Object.is(value, -0) ? '-0' : String(value));

export function compare(
  expected: Outcome,
  actual: Outcome,
  isApproximate: boolean,
  oracle: string = 'on reference',
): Difference | undefined {
  if (actual instanceof Error)
    return isOutOfRange(expected) && isOutOfRange(actual) ? undefined : describeError(actual);
  if (expected instanceof Error) return { kind: 'no error', detail: `Expected ${expected.message}` };
  if (actual.length !== expected.length) return { kind: 'arrays', detail: 'The number of arrays differs.' };
  for (const [array, { values, isRounded }] of expected.entries()) {
    const others = actual[array]!.values;
    const ignoresSign = isApproximate && values instanceof Float32Array;
    const at = values.findIndex((value, k) => {
      const other = others[k]!;
      if (Object.is(value, other) || (ignoresSign && value === other)) return false;
      return !(isRounded && Math.abs(value - other) <= TOLERANCE * Math.max(Math.abs(value), 1));
    });
    if (at < 0) continue;
    const detail = `Element ${at} of array ${array} is ${show(others[at]!)}, and ${show(values[at]!)} ${oracle}.`;
    return { kind: 'value', detail };
  }
  return undefined;
}

/** As `compare`, with no allowance for rounding. Only the bits within a NaN may differ, which IEEE 754 leaves open. */
export function compareBits(expected: Outcome, actual: Outcome, oracle: string): string | undefined {
  if (expected instanceof Error && actual instanceof Error && expected.name === actual.name) return undefined;
  const exact = expected instanceof Error ? expected : expected.map(({ values }) => ({ values, isRounded: false }));
  return compare(exact, actual, false, oracle)?.detail;
}
