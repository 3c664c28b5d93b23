// decimal.js at a chosen precision: constructors, exact conversion, constants and power series.
import { Decimal } from 'decimal.js';
import { dyadic } from './dyadic.js';
import { isRegular } from './format.js';

/** A decimal.js constructor. Operations round to the precision of their receiver's constructor. */
export type Context = Decimal.Constructor;

export function memoize<K, V>(compute: (key: K) => V): (key: K) => V {
  const known = new Map<K, V>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key)!;
  };
}

/** `defaults` keeps out whatever the user has set on their own `Decimal`. */
export const contextAt: (precision: number) => Context = /*#__PURE__*/ memoize((precision) =>
  Decimal.clone({ defaults: true, precision, rounding: Decimal.ROUND_HALF_EVEN }),
);

export function contextOf(x: Decimal): Context {
  return x.constructor as Context;
}

export function widen(D: Context, digits: number): Context {
  return contextAt(D.precision + digits);
}

/** Every digit of `x`. decimal.js itself would read the shortest decimal that rounds to it. */
export function exact(D: Context, x: number): Decimal {
  if (!isRegular(x)) return new D(x);
  const { mantissa, exponent } = dyadic(x);
  return new D(exponent < 0 ? `${mantissa * 5n ** BigInt(-exponent)}e${exponent}` : `${mantissa << BigInt(exponent)}`);
}

/** `x` without the hundreds of digits that only cost time. 25 spare ones cover any cancellation between floats. */
export function real(D: Context, x: number): Decimal {
  return exact(D, x).toSignificantDigits(D.precision + 25);
}

type Constant = (D: Context) => Decimal;

export const pi: Constant = /*#__PURE__*/ memoize((D) => D.acos(-1));
export const rootPi: Constant = /*#__PURE__*/ memoize((D) => pi(D).sqrt());
export const rootTwo: Constant = /*#__PURE__*/ memoize((D) => D.sqrt(2));
export const lnTwo: Constant = /*#__PURE__*/ memoize((D) => D.ln(2));
export const lnTen: Constant = /*#__PURE__*/ memoize((D) => D.ln(10));

/** Sums `first`, `next(first, 1)`, … until a term no longer counts. The terms must end by shrinking quickly. */
export function series(first: Decimal, next: (term: Decimal, n: number) => Decimal): Decimal {
  const { precision } = contextOf(first);
  let sum = first;
  for (let n = 1, term = first; !term.isZero() && term.e >= sum.e - precision; n++) {
    term = next(term, n);
    sum = sum.plus(term);
  }
  return sum;
}
