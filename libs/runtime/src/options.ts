// The options object that `parallelForEach`, `parallelForEachAsync` and `explain` take last, and its checks.
import { AmpError } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';

/** The options of a launch. */
export interface LaunchOptions {
  /** Aborting it stops the launch, which fails with an `AmpError` named `AbortError`, of code `'cancelled'`. */
  readonly signal?: AbortSignal | undefined;
  /**
   * Milliseconds from the call, after which the launch is stopped and fails with an `AmpError` named `TimeoutError`, of
   * code `'cancelled'`. Unlike a signal's timer, it works while the thread is blocked. By default there is no limit.
   * Time spent waiting for the `native` accelerator's C compiler does not count.
   */
  readonly timeout?: number | undefined;
  /** With `'f64'`, every fraction that the kernel computes is binary64. The default is `'f32'`. */
  readonly reals?: 'f32' | 'f64' | undefined;
}

interface Rule {
  readonly expected: string;
  accepts(value: unknown): boolean;
}

const RULES: { readonly [Name in keyof LaunchOptions]-?: Rule } = {
  signal: {
    expected: 'an AbortSignal',
    accepts: (value) => typeof (value as AbortSignal | null)?.addEventListener === 'function',
  },
  reals: { expected: "'f32' or 'f64'", accepts: (value) => value === 'f32' || value === 'f64' },
  timeout: {
    expected: 'a positive number of milliseconds',
    accepts: (value) => typeof value === 'number' && value > 0,
  },
};

const DEFAULTS: LaunchOptions = {};

export function parseOptions(given: unknown): LaunchOptions {
  if (given === undefined) return DEFAULTS;
  if (typeof given !== 'object' || given === null || 'aborted' in given) {
    throw new AmpError(`Expected options such as \`{ signal }\` or \`{ timeout }\`, got ${describeValue(given)}.`);
  }
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(RULES, name));
  if (unknown !== undefined) {
    throw new AmpError(`A launch has no option \`${unknown}\`. There are: ${Object.keys(RULES).join(', ')}.`);
  }
  // A copy, since an asynchronous launch reads its options after the call has returned.
  const options: Record<string, unknown> = {};
  for (const [name, { expected, accepts }] of Object.entries(RULES)) {
    const value = (options[name] = (given as Record<string, unknown>)[name]);
    if (value !== undefined && !accepts(value)) {
      throw new AmpError(`Expected ${expected} as \`${name}\`, got ${describeValue(value)}.`);
    }
  }
  return options;
}
