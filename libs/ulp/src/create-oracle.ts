// Oracles from users' own formulas, which may cancel any number of digits.
import type { Decimal } from 'decimal.js';
import { type Context, contextAt, exact, newContext } from './decimals.js';
import { defineOracle, type Oracle, type Parameter } from './oracle.js';
import type { TrueValue } from './rounding.js';

type Formula = (...args: Decimal[]) => Decimal;

/** A tie never becomes decided, so a result that this many digits leave unchanged is taken as exact. */
const TIE_DIGITS = 150;

function settle(formula: Formula, D: Context, args: readonly number[]): TrueValue {
  const run = (precision: number): Decimal => {
    // When decimal.js throws, it leaves the constructor's settings changed, so none is shared.
    const Own = newContext(precision);
    return formula(...args.map((x) => exact(Own, x).toSignificantDigits()));
  };
  // This many more digits keep a tiny x in 1 + x, and the 1 beside a huge x.
  const span = Math.max(...args.map((x) => Math.abs(new D(x).e) || 0));
  let value = run(D.precision + span);
  for (let more = 20; more < 4000; more *= 2) {
    const previous = value;
    value = run(D.precision + span + more);
    if (value.isZero() || !value.isFinite()) {
      // Total cancellation looks like this too, until there is room for the higher powers of x.
      if (more > 3 * span && Object.is(value.toNumber(), previous.toNumber())) return value;
    } else if (D.precision > TIE_DIGITS && value.eq(previous)) {
      return { mantissa: BigInt(contextAt(2000).pow(2, 1100).times(value).toFixed(0)), exponent: -1100 };
    } else if (value.minus(previous).div(value).abs().lt(`1e-${D.precision}`)) return value;
  }
  throw new RangeError('it does not settle as the precision rises');
}

/**
 * Makes an oracle from a decimal.js formula, such as `(x) => x.neg().exp().plus(1).pow(-1)`. The arguments carry
 * the working precision, so start each operation from one of them. The formula is run at rising precision until
 * two runs agree. `parameters` says where to sample; by default, each argument everywhere.
 */
export function createOracle(
  name: string,
  formula: (...args: Decimal[]) => Decimal,
  parameters: readonly Parameter[] = Array.from({ length: formula.length }, () => ({})),
): Oracle {
  if (parameters.length === 0) throw new TypeError(`Expected the formula for ${name} to have parameters, got none.`);
  return defineOracle(name, {
    parameters,
    evaluate(D, args) {
      try {
        return settle(formula, D, args);
      } catch (cause) {
        const reason = cause instanceof Error ? cause.message : String(cause);
        const remedy = 'Rewrite the formula, or measure a narrower range.';
        throw new RangeError(`The formula for ${name}(${args.join(', ')}) failed: ${reason}. ${remedy}`, { cause });
      }
    },
  });
}
