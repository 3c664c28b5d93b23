// Measures one function on a list of inputs, on the host or on an accelerator.
import { measure, type Oracle, type Sample } from '@tessamp/ulp';
import { type Accelerator, AmpError, UnsupportedFeatureError } from 'tessamp';
import { show } from '../suite/expect.js';
import type { Subject } from './libraries.js';
import { callOnDevice } from './on-device.js';
import { type Figures, type Measured, type Result, toResult } from './results.js';

export interface Comparison {
  readonly figures: Figures;
  readonly samples: Sample[];
}

export type Inputs = readonly (readonly number[])[];

/** The oracle is the slow part, and several sources are measured on the same inputs. */
export function remembering(oracle: Oracle): Oracle {
  const known = new Map<string, ReturnType<Oracle['expected']>>();
  const expected: Oracle['expected'] = (args, format) => {
    const key = `${format} ${args.map(show).join()}`;
    if (!known.has(key)) known.set(key, oracle.expected(args, format));
    return known.get(key)!;
  };
  return { ...oracle, expected };
}

/** Calls the function on the host. If it throws, the error names the input. */
export function callOnHost({ f, source }: Subject, args: readonly number[]): unknown {
  try {
    return f(...(args as never[]));
  } catch (error) {
    throw new AmpError(`${source} threw at (${args.map(show).join(', ')}): ${String(error)}`);
  }
}

/** Compares results that were computed elsewhere, one for each input, with the oracle. */
export function compare(subject: Subject, inputs: Inputs, actual: readonly unknown[]): Comparison {
  const samples: Sample[] = [];
  const options = { format: subject.format, inputs, onSample: (sample: Sample) => samples.push(sample) };
  let row = 0;
  try {
    const measurement = measure(() => actual[row++], subject.oracle, options);
    const { count, maxUlp, meanUlp, correctlyRounded, worst, wrongSpecialCount, wrongSpecials } = measurement;
    return { figures: { count, maxUlp, meanUlp, correctlyRounded, worst, wrongSpecialCount, wrongSpecials }, samples };
  } catch (error) {
    throw new AmpError(`${subject.source}: ${(error as Error).message}`);
  }
}

export async function measureSubject(
  subject: Subject,
  inputs: Inputs,
  method: Result['method'],
  accelerator?: Accelerator,
): Promise<Measured> {
  const device = accelerator?.description ?? 'host';
  let actual: unknown[];
  try {
    actual = accelerator
      ? await callOnDevice(accelerator.defaultView, subject, inputs)
      : inputs.map((args) => callOnHost(subject, args));
  } catch (error) {
    const needsDoubles = subject.format === 'f64' || subject.source === 'precise';
    const isDeclared =
      error instanceof UnsupportedFeatureError && needsDoubles && !accelerator?.supportsDoublePrecision;
    if (!isDeclared) throw error;
    return { result: { ...toResult(subject, device, method), message: error.message }, samples: [] };
  }
  const { figures, samples } = compare(subject, inputs, actual);
  return { result: toResult(subject, device, method, figures), samples };
}
