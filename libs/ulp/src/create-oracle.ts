// Oracles from users' own formulas. A formula runs on intervals, at rising precision, until all of its interval rounds
// to one number. So the answer is proved, or there is none.
import { Decimal } from 'decimal.js';
import { contextAt, exact } from './decimals.js';
import { type Format, ulp } from './format.js';
import { Interval, Undecided } from './formula/interval.js';
import { intervalOf, Misuse, type Real, realAt } from './formula/real.js';
import { castArguments, type Oracle, type Parameter } from './oracle.js';
import { exactly, type Expected, round } from './rounding.js';

type Formula = (...args: Real[]) => Decimal;

/** The last holds any product of two binary64 numbers, so that the ties of arithmetic are exact. */
const DIGITS = [30, 60, 120, 240, 400, 800, 1600];
/** The share of an ULP to which the true result is found. */
const RESOLUTION = 1e-7;

function enclose(formula: Formula, args: readonly number[], digits: number): Interval {
  const result: unknown = formula(...args.map((x) => realAt(digits, exact(contextAt(digits), x))));
  const interval = intervalOf(result);
  if (interval) return interval;
  if (!Decimal.isDecimal(result)) {
    throw new Misuse(`it returned ${typeof result}, not the result of a method. For a constant, return x.of(value)`);
  }
  return new Interval(result, result, digits);
}

/** The rounding of every number in the interval, if they agree. */
function decide({ lo, hi, isPoint }: Interval, format: Format): Expected | undefined {
  const [low, high] = [round(lo, format, Infinity)!, round(hi, format, Infinity)!];
  if (isPoint) return high;
  if (low.value !== high.value) return undefined;
  if (!Number.isFinite(low.value)) return exactly(low.value, format);
  if (high.offset - low.offset > RESOLUTION) return undefined;
  const mayBeExact = low.offset <= 0 && high.offset >= 0;
  const found = { value: high.value, offset: mayBeExact ? 0 : (low.offset + high.offset) / 2, special: false };
  // No precision can tell a zero such as `ln(exp(x)) - x` from a tiny number of either sign.
  if (lo.lte(0) && hi.gte(0)) return { ...found, value: hi.isZero() ? -0 : 0, ulp: ulp(0, format), eitherZero: true };
  return { ...found, ulp: Math.max(low.ulp, high.ulp) };
}

/**
 * Makes an oracle from a formula, such as `(x) => x.neg().exp().plus(1).pow(-1)`. The arguments have the methods of
 * decimal.js and the special functions, and track every rounding error, so start each operation from one of them. The
 * oracle gives the right value, or throws a `RangeError` that says that it cannot decide. `parameters` says where to
 * sample; by default, each argument everywhere.
 */
export function createOracle(
  name: string,
  formula: (...args: Real[]) => Decimal,
  parameters: readonly Parameter[] = Array.from({ length: formula.length }, () => ({})),
): Oracle {
  if (parameters.length === 0) throw new TypeError(`Expected the formula for ${name} to have parameters, got none.`);
  const expected: Oracle['expected'] = (given, format = 'f64') => {
    const args = castArguments({ name, parameters }, given, format);
    const call = `${name}(${args.join(', ')})`;
    for (const digits of DIGITS) {
      try {
        const result = decide(enclose(formula, args, digits), format);
        if (result) return [result];
      } catch (cause) {
        if (cause instanceof Undecided) continue;
        const reason = cause instanceof Error ? cause.message : String(cause);
        const remedy = /is not a function/.test(reason)
          ? " The methods are those of decimal.js and C's special functions, such as ln, erf and tgamma."
          : ' Start each operation from an argument, as in x.of(1).div(x).';
        throw new RangeError(`The formula for ${call} failed: ${reason}.${cause instanceof Misuse ? '' : remedy}`, {
          cause,
        });
      }
    }
    throw new RangeError(
      `The oracle cannot decide ${call}: with ${DIGITS.at(-1)} digits, the formula's rounding errors still leave the ` +
        'result open. Rewrite it so that it does not cancel or overflow, as with log1p and expm1, or measure a narrower range.',
    );
  };
  return Object.freeze({ name, parameters, outputs: [{ name: 'value' }], expected });
}
