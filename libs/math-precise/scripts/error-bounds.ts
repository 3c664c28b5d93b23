// Bounds the error of a polynomial piece: how far the polynomial is from its function, and what evaluating it loses.
import { fixed, type Fixed, mul, toNumber } from './fixed.js';

export const UNIT_ROUNDOFF: number = 2 ** -53;

/**
 * The largest distance between `f` and a polynomial in `x - centre`, and the least size of `f`. The distance is a
 * polynomial of one degree more, but for terms far smaller, and such a one peaks at under 1.42 times its largest value at
 * twice as many Chebyshev nodes (Ehlich and Zeller).
 */
export function approximationError(
  f: (x: Fixed) => Fixed,
  coefficients: readonly Fixed[],
  centre: number,
  radius: number,
): { largest: number; leastValue: number } {
  const nodes = 2 * coefficients.length;
  let [largest, leastValue] = [0, Infinity];
  for (let k = 0; k < nodes; k++) {
    const t = fixed(radius * Math.fround(Math.cos((Math.PI * (k + 0.5)) / nodes)));
    const value = f(fixed(centre) + t);
    const polynomial = coefficients.reduceRight((sum, coefficient) => mul(sum, t) + coefficient, 0n);
    largest = Math.max(largest, Math.abs(toNumber(polynomial - value)));
    leastValue = Math.min(leastValue, Math.abs(toNumber(value)));
  }
  return { largest: 1.45 * largest, leastValue: 0.99 * leastValue };
}

/** A computed number is at most `size`, and at most `error` from what exact arithmetic would give. */
export interface Computed {
  readonly size: number;
  readonly error: number;
}

const exact = (value: number): Computed => ({ size: Math.abs(value), error: 0 });
const rounded = (size: number, error: number): Computed => ({ size, error: error + UNIT_ROUNDOFF * size });
const sum = (...terms: Computed[]): Computed => terms.reduce((a, b) => rounded(a.size + b.size, a.error + b.error));
const product = (a: Computed, b: Computed): Computed => rounded(a.size * b.size, a.size * b.error + b.size * a.error);

/** A running error analysis of the `lo` of `piecewiseParts`, operation for operation, at the worst argument of a row. */
export function roundingError(
  heads: readonly number[],
  tails: readonly number[],
  radius: number,
  grid: number,
): Computed {
  const tail = (k: number): Computed => exact(tails[k]!);
  const tTail = rounded(0.501 * grid, 0);
  const t = sum(exact(radius), tTail);
  const square = product(t, t);
  let rest = sum(tail(12), product(t, tail(13)));
  for (let k = 10; k >= 4; k -= 2) rest = sum(tail(k), product(t, tail(k + 1)), product(square, rest));
  const head3 = exact(heads[3]!);
  const head2 = exact(Math.abs(heads[2]!) + radius * head3.size);
  const head1 = exact(Math.abs(heads[1]!) + radius * head2.size);
  const tail2 = sum(tail(2), product(tTail, head3), product(t, sum(tail(3), product(t, rest))));
  const tail0 = sum(tail(0), product(tTail, head1), product(t, sum(tail(1), product(tTail, head2))));
  return sum(tail0, product(square, tail2));
}
