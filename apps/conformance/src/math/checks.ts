// The checks behind the MATH cases: functions run in kernels, against the oracles and against the host.
import { type Range, sampleInputs } from '@tessamp/ulp';
import { CaseFailure, check, same } from '../suite/expect.js';
import type { Check, Context } from '../suite/requirement.js';
import { LIBRARIES, type Subject } from './libraries.js';
import { compare, type Inputs } from './measure.js';
import { callOnDevice } from './on-device.js';
import { findings, sampleText, toResult } from './results.js';

const SAMPLES = 24;
const SMALLEST_NORMAL = 2 ** -126;

/** A GPU's fast functions are held to WGSL's bounds, rounded up: an error relative to the larger of 1 and the result. */
const GPU_ERRORS: readonly (readonly [names: RegExp, error: number, range: Range])[] = [
  [/^(sin|cos|sincos|asin|acos|atan|atan2)$/, 2 ** -10, [-Math.PI, Math.PI]],
  [/^tan$/, 2 ** -8, [-1, 1]],
  [/^(exp.*|log.*|pow|a?(sin|cos|tan)h)$/, 2 ** -15, [-10, 10]],
  [/^(r?sqrt|cbrt|hypot)$/, 2 ** -21, [-1e6, 1e6]],
  [/./, 0, [-1e6, 1e6]],
];

/** The functions of a library by their C names, such as `sin` and `sinf`. A fast one needs no `f`. */
export function subjectsOf(library: keyof typeof LIBRARIES, names: string): Subject[] {
  const all = LIBRARIES[library]();
  const cName = ({ name, format }: Subject): string => (format === 'f32' && library !== 'fast' ? `${name}f` : name);
  return names.split(' ').map((name) => all.find((subject) => cName(subject) === name)!);
}

function values(result: unknown): unknown[] {
  return typeof result === 'object' ? Object.entries(result as object).sort() : [result];
}

async function keepsCpuBound({ on, seed }: Context, subject: Subject): Promise<void> {
  const { oracle, format, range, source, name } = subject;
  const drawn = sampleInputs(oracle, { format, range, seed, samples: SAMPLES });
  // JavaScript's power differs from C's only for these bases.
  const inputs = source === 'Math' && name === 'pow' ? drawn.filter(([x]) => Math.abs(x!) !== 1) : drawn;
  const maxUlp = subject.maxUlp ?? (format === 'f32' ? 3.5 : 0.501);
  const { figures } = compare(subject, inputs, await callOnDevice(on, subject, inputs));
  const result = toResult({ ...subject, maxUlp }, '', 'sampled', figures);
  if (result.status === 'pass') return;
  throw new CaseFailure(
    [`${source} ${name} in ${format} must be within ${maxUlp} ULP.`, ...findings(result)].join('\n'),
  );
}

async function keepsGpuBound({ on, seed }: Context, subject: Subject): Promise<void> {
  const { oracle, format, source, name } = subject;
  const [, error, range] = GPU_ERRORS.find(([names]) => names.test(name))!;
  // A GPU may flush subnormals.
  const inputs = sampleInputs(oracle, { format, range, seed, samples: 2 * SAMPLES }).filter((args) =>
    args.every((x) => x === 0 || Math.abs(x) > 2 ** -60),
  );
  for (const sample of compare(subject, inputs, await callOnDevice(on, subject, inputs)).samples) {
    const { actual, expected } = sample;
    const allowed = error * Math.max(Math.abs(expected), 1) + SMALLEST_NORMAL;
    const isClose = !Number.isFinite(expected) || Math.abs(actual - expected) <= allowed;
    check(isClose, `${source} is within ${error} of the true value, but ${sampleText(name, sample)}`);
  }
}

/** Each function is within its bound on sampled inputs, which on a CPU include the special values. */
export function accurate(library: keyof typeof LIBRARIES, names: string): Check {
  return async (context) => {
    for (const subject of subjectsOf(library, names)) {
      const isExact = context.exactFloats || library === 'precise' || subject.format === 'f64';
      await (isExact ? keepsCpuBound : keepsGpuBound)(context, subject);
    }
  };
}

/** Each function gives in a kernel the bits that it gives on the host. */
export function likeTheHost(library: 'precise' | 'fast', names: string): Check {
  return async (context) => {
    for (const subject of subjectsOf(library, names)) {
      const { oracle, format, f, name } = subject;
      if (library === 'fast' && !context.exactFloats) {
        await keepsGpuBound(context, subject);
        continue;
      }
      const inputs = sampleInputs(oracle, { format, seed: context.seed, samples: 8 * SAMPLES });
      for (const [row, actual] of (await callOnDevice(context.on, subject, inputs)).entries()) {
        same(
          values(actual),
          values(f(...(inputs[row] as never[]))),
          `${name}(${inputs[row]!.join(', ')}) in ${format}`,
        );
      }
    }
  };
}

/** In a kernel, each function gives these results for these inputs. */
export function gives(library: 'precise' | 'fast', names: string, inputs: Inputs, expected: readonly unknown[]): Check {
  return async ({ on }) => {
    for (const subject of subjectsOf(library, names)) {
      same(await callOnDevice(on, subject, inputs), expected, `${subject.name} in ${subject.format}`);
    }
  };
}
