// The numbers that a formula computes with. They have decimal.js's methods and the special functions, and each holds an
// interval. They are no `Decimal`s, so decimal.js refuses one in an operation that would round it unseen.
import { Decimal } from 'decimal.js';
import { contextAt, exact, memoize } from '../decimals.js';
import { FUNCTIONS, isInteger } from './functions.js';
import { Interval } from './interval.js';

/** The methods of decimal.js that compute a number. */
type Computing = {
  [Name in keyof Decimal]-?: Decimal[Name] extends (...args: never[]) => Decimal ? Name : never;
}[keyof Decimal];
type DecimalMethods = { [Name in Computing]: (...args: Parameters<Decimal[Name]> | [Decimal.Value?]) => Real };

// prettier-ignore
type SpecialName =
  | 'cospi' | 'erf' | 'erfc' | 'erfcinv' | 'erfinv' | 'exp10' | 'exp2' | 'expm1' | 'lgamma' | 'log10' | 'log1p' | 'log2'
  | 'phi' | 'probit' | 'rcbrt' | 'rsqrt' | 'sinpi' | 'tanpi' | 'tgamma';

/** A real number in a formula. It has the methods of a `Decimal`, and those of C's functions that decimal.js lacks. */
export type Real = DecimalMethods &
  Record<SpecialName, () => Real> &
  Record<'hypot' | 'min' | 'max', (...others: Decimal.Value[]) => Real> & {
    /** The angle of the point `(x, this)`. */
    atan2(x: Decimal.Value): Real;
    /** An exact constant to compute on, as in `x.of(2).sqrt()`. */
    of(value: Decimal.Value): Real;
    /** π. */
    pi(): Real;
  } & Decimal;

type Method = (x: Interval, ...args: never[]) => unknown;

const INTERVAL = Symbol('interval');

export function intervalOf(value: unknown): Interval | undefined {
  return (value as { [INTERVAL]?: Interval } | undefined)?.[INTERVAL];
}

const operand = (like: Interval, value: unknown): Interval => intervalOf(value) ?? like.of(value as Decimal.Value);

function comparison(holds: (order: number) => unknown): Method {
  return (x, other) => holds(x.compare(operand(x, other)));
}

/** A mistake in a formula. Its message has the remedy. */
export class Misuse extends TypeError {}

/** Only a value that a number holds exactly may leave the formula, since the oracle would not see it round. */
function toNumber(x: Interval): number {
  const value = x.lo.toNumber();
  if (x.isPoint && (x.lo.isNaN() || exact(contextAt(x.digits), value).eq(x.lo))) return value;
  throw new Misuse('it rounded a value to a JavaScript number. Use methods throughout, such as times, exp and gt');
}

/** By one of their names in decimal.js. Its other methods round or test a number, and must agree at both ends. */
function methods(): Record<string, Method> {
  const computing = Object.entries(FUNCTIONS).map(([name, f]): [string, Method] => [
    name,
    (x, ...args) => f(x, ...args.map((value) => operand(x, value))),
  ]);
  return {
    ...Object.fromEntries(computing),
    of: operand,
    cmp: comparison((order) => order),
    eq: comparison((order) => order === 0),
    gt: comparison((order) => order > 0),
    gte: comparison((order) => order >= 0),
    lt: comparison((order) => order < 0),
    lte: comparison((order) => order <= 0),
    isZero: (x) => x.compare(0) === 0,
    isFinite: (x) => !x.isPoint || x.lo.isFinite(),
    isInt: isInteger,
    toNumber,
    toString: (x: Interval) => (x.isPoint ? String(x.lo) : `[${String(x.lo)}, ${String(x.hi)}]`),
  };
}

/** The class of the numbers at one precision. As in decimal.js, `x.constructor` makes others and has the functions too. */
const classAt = /*#__PURE__*/ memoize((digits: number) => {
  const zero = new (contextAt(digits))(0);
  const like = new Interval(zero, zero, digits);
  class RealNumber {
    static readonly precision = digits;
    readonly [INTERVAL]: Interval;

    constructor(value: unknown) {
      this[INTERVAL] = operand(like, value);
    }

    [Symbol.toPrimitive](hint: string): number | string {
      // decimal.js gets here too, while it words its own refusal.
      if (hint === 'default') {
        throw new Misuse(
          'it gave a value to an operator or to decimal.js. Start each operation from an argument, as in x.plus(1) or x.of(1).div(x)',
        );
      }
      return hint === 'number' ? toNumber(this[INTERVAL]) : this.toString();
    }

    get s(): number {
      return this[INTERVAL].step((end) => end.s);
    }

    get e(): number {
      return this[INTERVAL].step((end) => end.e);
    }
  }

  const own = methods();
  const inherited = Decimal.prototype as unknown as Record<string, (...args: unknown[]) => unknown>;
  const known = Object.keys(inherited).filter(
    (name) => name !== 'constructor' && typeof inherited[name] === 'function',
  );
  for (const name of new Set([...known, ...Object.keys(own)])) {
    const alias = Object.keys(own).find(
      (key) => key === name || (inherited[name] && inherited[key] === inherited[name]),
    );
    const method: Method = alias ? own[alias]! : (x, ...args) => x.step((end) => inherited[name]!.apply(end, args));
    const call = (x: unknown, ...args: never[]): unknown => {
      const result = method(operand(like, x), ...args);
      return result instanceof Interval || Decimal.isDecimal(result) ? new RealNumber(result) : result;
    };
    Object.assign(RealNumber.prototype, {
      [name](this: RealNumber, ...args: never[]) {
        return call(this, ...args);
      },
    });
    if (!(name in RealNumber)) Object.assign(RealNumber, { [name]: call });
  }
  return RealNumber;
});

export function realAt(digits: number, value: Decimal): Real {
  return new (classAt(digits))(value) as unknown as Real;
}
