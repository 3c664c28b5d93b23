// Compares a function with an oracle, and sums up or asserts the result.
import { type Format, roundTo } from './format.js';
import { castArguments, type Oracle, type Output } from './oracle.js';
import type { Expected } from './rounding.js';
import { newSeed, sampleInputs, type SampleOptions } from './sample.js';

/** Takes numbers. It returns a number or a boolean, or an object with a key for each of the oracle's outputs. */
export type Measurable = (...args: never[]) => unknown;

/** One result, beside the right one. */
export interface Sample {
  readonly args: readonly number[];
  /** The name of the output. */
  readonly output: string;
  readonly actual: number;
  /** The correctly rounded result. */
  readonly expected: number;
  /** The distance from the true result in ULP: at most 0.5 if correctly rounded, `Infinity` for a wrong special value. */
  readonly error: number;
}

/** How to measure. */
export interface MeasureOptions extends SampleOptions {
  /** Measures exactly these inputs instead of drawing any. A number stands for a list of one argument. */
  readonly inputs?: Iterable<number | readonly number[]> | undefined;
  /** How many of the worst results, and of the wrong special values, to keep. Default: 5. */
  readonly keep?: number | undefined;
  /** Sees every result, for a plot or a progress bar. */
  readonly onSample?: ((sample: Sample) => void) | undefined;
}

/** How accurate a function was. */
export interface Measurement {
  /** The oracle's name. */
  readonly name: string;
  readonly format: Format;
  /** Pass it back, with the same options, to draw the same inputs. */
  readonly seed: number;
  /** How many results were compared. */
  readonly count: number;
  /** The largest error in ULP, wrong special values aside. */
  readonly maxUlp: number;
  /** The mean error in ULP, wrong special values aside. */
  readonly meanUlp: number;
  /** The share of all results that were correctly rounded, from 0 to 1. */
  readonly correctlyRounded: number;
  /** The largest errors, worst first. */
  readonly worst: readonly Sample[];
  /** How many results had a NaN, an infinity, a zero, its sign, an integer or a truth value wrong. */
  readonly wrongSpecialCount: number;
  /** The first of those. */
  readonly wrongSpecials: readonly Sample[];
}

/** What `assertUlp` demands. */
export interface AssertOptions extends MeasureOptions {
  /** The largest error allowed. 0.5 demands correct rounding, ties to even included. */
  readonly maxUlp: number;
  /** Lets wrong special values pass. Default: false. */
  readonly ignoreSpecials?: boolean | undefined;
}

function errorOf(actual: number, { value, offset, ulp, special }: Expected): number {
  if (Object.is(actual, value)) return Math.abs(offset);
  if (special || !Number.isFinite(actual) || actual === value) return Infinity;
  // A wild result can be more ULP away than a number can count, and is still no special value.
  return Math.min(Math.abs(actual / ulp - value / ulp - offset), Number.MAX_VALUE);
}

function show(x: number): string {
  return Object.is(x, -0) ? '-0' : String(x);
}

function readOutput(result: unknown, { name, discrete, modulus }: Output, format: Format, call: () => string): number {
  const isRecord = typeof result === 'object' && result !== null;
  const value = isRecord ? (result as Record<string, unknown>)[name] : result;
  if (typeof value !== 'number' && typeof value !== 'boolean') {
    const got =
      result instanceof Promise ? 'a promise' : isRecord ? `an object with no number "${name}"` : typeof value;
    throw new TypeError(`Expected ${call()} to return a number, got ${got}.`);
  }
  return discrete ? (Number(value) % (modulus ?? Infinity)) + 0 : roundTo(Number(value), format);
}

/**
 * Measures the error of `f` in units in the last place (ULP) of the true result. `f` is called once for each input,
 * in order, and its result is rounded to the format. A bare number is compared with the oracle's first output.
 */
export function measure(f: Measurable, oracle: Oracle, options: MeasureOptions = {}): Measurement {
  if (typeof f !== 'function') throw new TypeError(`Expected a function to measure, got ${typeof f}.`);
  if (typeof oracle?.expected !== 'function') {
    throw new TypeError(`Expected one of \`oracles\`, or the result of \`createOracle\`, got ${typeof oracle}.`);
  }
  const { format = 'f64', seed = newSeed(), keep = 5, onSample } = options;
  const worst: Sample[] = [];
  const wrongSpecials: Sample[] = [];
  let [count, right, wrongSpecialCount, maxUlp, totalUlp] = [0, 0, 0, 0, 0];

  const record = (sample: Sample): void => {
    count++;
    if (Object.is(sample.actual, sample.expected)) right++;
    if (sample.error === Infinity) {
      if (wrongSpecialCount++ < keep) wrongSpecials.push(sample);
      return;
    }
    maxUlp = Math.max(maxUlp, sample.error);
    totalUlp += sample.error;
    worst.splice(worst.findLastIndex((other) => !isWorse(sample, other)) + 1, 0, sample);
    worst.length = Math.min(worst.length, keep);
  };

  for (const input of options.inputs ?? sampleInputs(oracle, { ...options, seed })) {
    const args = castArguments(oracle, typeof input === 'number' ? [input] : input, format);
    const result = f(...(args as never[]));
    for (const [position, expected] of oracle.expected(args, format).entries()) {
      if (expected === undefined || (position > 0 && typeof result !== 'object')) continue;
      const output = oracle.outputs[position]!;
      const actual = readOutput(result, output, format, () => callText(oracle.name, args));
      const truth = expected.eitherZero && actual === 0 ? { ...expected, value: actual } : expected;
      const sample = { args, output: output.name, actual, expected: truth.value, error: errorOf(actual, truth) };
      record(sample);
      onSample?.(sample);
    }
  }
  if (count === 0) throw new RangeError(`Expected at least one input on which ${oracle.name} is defined, got none.`);
  const meanUlp = totalUlp / Math.max(count - wrongSpecialCount, 1);
  const correctlyRounded = right / count;
  const { name } = oracle;
  return { name, format, seed, count, maxUlp, meanUlp, correctlyRounded, worst, wrongSpecialCount, wrongSpecials };
}

/** Both sides of a tie are 0.5 away, and the misrounded one is the worse. */
function isWorse(a: Sample, b: Sample): boolean {
  return a.error > b.error || (a.error === b.error && a.actual !== a.expected && b.actual === b.expected);
}

function callText(name: string, args: readonly number[]): string {
  return `${name}(${args.map(show).join(', ')})`;
}

/**
 * Measures `f`, and throws an `Error` if it is off by more than `maxUlp` or gets a special value wrong. The message
 * has the worst inputs and the seed. It works in any test runner, and returns the measurement.
 */
export function assertUlp(f: Measurable, oracle: Oracle, options: AssertOptions): Measurement {
  const limit = options?.maxUlp;
  if (typeof limit !== 'number' || !(limit >= 0))
    throw new RangeError(`Expected maxUlp to be 0 or more, got ${limit}.`);
  const measurement = measure(f, oracle, options);
  const { name, format, seed, count, maxUlp, correctlyRounded, worst, wrongSpecialCount, wrongSpecials } = measurement;
  const describe = ({ args, output, actual, expected, error }: Sample): string =>
    `  ${callText(name, args)}${oracle.outputs.length > 1 ? `.${output}` : ''} gave ${show(actual)}, ` +
    `expected ${show(expected)}${error === Infinity ? '' : ` (${error.toPrecision(4)} ULP)`}`;

  const lines: string[] = [];
  if (maxUlp > limit || (limit <= 0.5 && Math.round(correctlyRounded * count) + wrongSpecialCount < count)) {
    const over = worst.filter((sample) => sample.error > limit || sample.actual !== sample.expected);
    lines.push(`${name} in ${format} is off by ${maxUlp.toPrecision(4)} ULP, expected at most ${limit}:`);
    lines.push(...over.filter((sample) => sample.error >= limit).map(describe));
  }
  if (wrongSpecialCount > 0 && !options.ignoreSpecials) {
    lines.push(
      `${name} in ${format} gets ${wrongSpecialCount} special value(s) wrong:`,
      ...wrongSpecials.map(describe),
    );
  }
  if (lines.length === 0) return measurement;
  if (!options.inputs) lines.push(`Replay with { seed: ${seed} }.`);
  throw new Error(lines.join('\n'));
}
