// The elementary functions on balls. The machines track rounding errors, so each formula only has to cover what it
// leaves out, and to cancel little enough for the sign to show.
import * as real from '../fixed.js';
import { above, ball, type Ball, choose, constant, larger, numberAt, repeat, tolerance } from './assembler.js';

/**
 * Sums `1 + next(1, first) + …`, where the counter that `next` gets rises by `stride`. With a `weight`, each term but
 * the first is weighted before it is added. Once the terms are negligible they must at least halve at each step.
 */
export function series(
  [first, stride]: readonly [number, number],
  next: (term: Ball, counter: Ball) => Ball,
  weight: (term: Ball, counter: Ball) => Ball = (term) => term,
): Ball {
  const [sum, term, counter, step, limit] = [ball(1), ball(1), ball(first), ball(stride), tolerance()];
  repeat(() => {
    term.set(next(term, counter));
    sum.set(sum.plus(weight(term, counter)));
    counter.set(counter.plus(step));
    return larger(term, limit);
  });
  return sum.widenedBy(term);
}

/** One value for the double-double machine, one for the wide machine's first run, and one for its second. */
export function byPrecision(pairs: number, few: number, all: number): Ball {
  const wide = (): Ball =>
    choose(
      above(tolerance(), 1e-60),
      () => few,
      () => all,
    );
  return choose(above(tolerance(), 1e-30), () => pairs, wide);
}

export const abs = (t: Ball): Ball =>
  choose(
    above(0, t),
    () => t.negated(),
    () => t,
  );

export function reciprocal(t: Ball): Ball {
  const guess = t.nearInverse();
  const excess = ball(1).minus(guess.times(t));
  return series([0, 0], (term) => term.times(excess)).times(guess);
}

/** `exp(t)` as `power * (1 + rest)`. */
function expParts(t: Ball): { power: Ball; rest: Ball } {
  const octaves = t.times(Math.LOG2E).nearWhole();
  const r = t.minus(octaves.times(constant(real.LN2)));
  const rest = series([2, 1], (term, k) => term.times(r).overWhole(k)).times(r);
  return { power: octaves.twoTo(), rest };
}

export function exp(t: Ball): Ball {
  const { power, rest } = expParts(t);
  return rest.plus(1).times(power);
}

export function expm1(t: Ball): Ball {
  const { power, rest } = expParts(t);
  return power.minus(1).plus(rest.times(power));
}

/** `log t`, as twice the inverse hyperbolic tangent of `(m - 1) / (m + 1)` for a significand `m` near 1. */
export function log(t: Ball): Ball {
  const octaves = t.nearOctave();
  const m = t.times(octaves.negated().twoTo());
  const ratio = reciprocal(m.plus(1)).times(m.minus(1));
  const square = ratio.times(ratio);
  const sum = series(
    [3, 2],
    (term) => term.times(square),
    (term, odd) => term.overWhole(odd),
  );
  return sum
    .times(ratio)
    .times(2)
    .plus(octaves.times(constant(real.LN2)));
}

/** `sin(pi * h)`. */
export function sinpi(h: Ball): Ball {
  const whole = h.nearWhole();
  const odd = whole.minus(whole.times(0.5).nearWhole().times(2));
  const r = h.minus(whole).times(constant(real.PI)).times(odd.times(odd).times(-2).plus(1));
  const z = r.times(r).negated();
  return series([2, 2], (term, k) => term.times(z).overWhole(k.times(k).plus(k))).times(r);
}

export const cospi = (h: Ball): Ball => sinpi(h.plus(0.5));

/** `t / pi`. */
export const halfTurns = (t: Ball): Ball => t.times(constant(real.div(real.ONE, real.PI)));

/** `t / pi` modulo 2, for any binary64 number, by Payne and Hanek's method: whole turns drop out of exact products. */
export function reducedHalfTurns(t: Ball): Ball {
  const count = 28;
  const bits = real.inversePiBits(BigInt(48 * count)) >> 1n;
  const chunks = Array.from({ length: count }, (_, k) =>
    Number(BigInt.asUintN(48, bits >> BigInt(48 * (count - 1 - k)))),
  );
  const reduce = (): Ball => {
    const [turns, scaled, index] = [ball(0), t.copy(), ball(0)];
    repeat(() => {
      scaled.set(scaled.times(2 ** -48));
      const product = scaled.times(numberAt(chunks, index));
      // A product has 101 bits, and one rounding takes away 53.
      const rest = product.minus(product.nearWhole());
      turns.set(turns.plus(rest.minus(rest.nearWhole())));
      index.set(index.plus(1));
      return above(count, index);
    });
    return turns.widenedBy(scaled).times(2);
  };
  return choose(larger(t, 2 ** 21), reduce, () => halfTurns(t));
}
