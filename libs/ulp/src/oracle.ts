// What an oracle is, and the loop that raises its precision until the rounding is decided.
import { type Context, contextAt } from './decimals.js';
import { type Format, limitsOf, roundTo } from './format.js';
import { exactly, type Expected, round, type TrueValue } from './rounding.js';

/** The numbers from `low` to `high`, both included. */
export type Range = readonly [low: number, high: number];

/** Where to sample one argument. */
export interface Parameter {
  /** Whether it takes 32-bit integers only. Default: false. */
  readonly integer?: boolean;
  /** Where the result is neither NaN nor saturated. It is sampled over all its exponents. Default: everywhere. */
  readonly domain?: Range;
  /** Where most calls fall. It is sampled evenly. Default: -10 to 10. */
  readonly usual?: Range;
  /** Zeros, poles and thresholds. Samples crowd around each. */
  readonly hard?: readonly number[];
}

/** One result of a function. */
export interface Output {
  /** Its key, where the function returns an object. */
  readonly name: string;
  /** Whether it is an integer or a truth value, and so either right or wrong. */
  readonly discrete?: boolean;
  /** If present, only the sign and the remainder by this number are compared. */
  readonly modulus?: number;
}

/** Draws arguments that are hard only in combination. `random` gives numbers from 0 up to 1. */
export type HardCase = (random: () => number, format: Format) => number[];

/** The true values of one function, and where it is worth testing. */
export interface Oracle {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly outputs: readonly Output[];
  readonly hardCase?: HardCase | undefined;
  /**
   * The true results for these arguments, which are first rounded to the format (default `'f64'`). There is one
   * for each output, and it is `undefined` where C leaves the result open.
   */
  expected(args: readonly number[], format?: Format): (Expected | undefined)[];
}

/** Decimal results may have lost `GUARD_DIGITS` of the context's precision. `undefined` leaves a result open. */
export type Evaluate = (
  D: Context,
  args: Arguments,
  format: Format,
) => TrueValue | undefined | (TrueValue | undefined)[];
export type Arguments = readonly [number, number, number];

export interface Definition {
  readonly evaluate: Evaluate;
  /** Default: one real, sampled everywhere. */
  readonly parameters?: readonly Parameter[];
  /** Default: one real. */
  readonly outputs?: readonly Output[];
  readonly hardCase?: HardCase;
}

const GUARD_DIGITS = 8;
// The first rung decides all but one call in 10^5. atan2 needs the last: a subnormal result can lie within
// 10^-647 of a tie. decimal.js knows π and ln 10 to 1,025 digits.
const FIRST_DIGITS: Record<Format, number> = { f32: 13, f64: 22 };
const MORE_DIGITS = [45, 90, 180, 360, 700];

export function defineOracle(name: string, definition: Definition): Oracle {
  const { evaluate, parameters = [{}], outputs = [{ name: 'value' }], hardCase } = definition;
  const expected: Oracle['expected'] = (given, format = 'f64') => {
    const args = castArguments({ name, parameters }, given, format) as unknown as Arguments;
    for (const digits of [FIRST_DIGITS[format], ...MORE_DIGITS]) {
      const values = [evaluate(contextAt(digits + GUARD_DIGITS), args, format)].flat();
      const results = values.map((value, position) => {
        if (value === undefined) return undefined;
        return outputs[position]!.discrete ? exactly(Number(value) + 0, format) : round(value, format, digits);
      });
      if (results.every((result, position) => result !== undefined || values[position] === undefined)) return results;
    }
    throw new RangeError(
      `${name}(${args.join(', ')}) is too close to a tie to round with ${MORE_DIGITS.at(-1)} digits.`,
    );
  };
  return Object.freeze({ name, parameters, outputs, hardCase, expected });
}

export function castArguments(
  { name, parameters }: Pick<Oracle, 'name' | 'parameters'>,
  args: readonly number[],
  format: Format,
): number[] {
  limitsOf(format);
  if (!Array.isArray(args) || args.length !== parameters.length || args.some((x) => typeof x !== 'number')) {
    throw new TypeError(
      `Expected an array of ${parameters.length} number(s) for ${name}, got ${JSON.stringify(args)}.`,
    );
  }
  return args.map((x: number, position) => (parameters[position]!.integer ? x | 0 : roundTo(x, format)));
}
