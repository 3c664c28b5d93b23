// The error function and the gamma function on balls.
import { CONSTANT } from '../../src/accurate/instructions.js';
import { approximationError } from '../error-bounds.js';
import { interpolate } from '../fit.js';
import * as real from '../fixed.js';
import {
  above,
  Ball,
  ball,
  branch,
  choose,
  constant,
  constantAt,
  constantOf,
  larger,
  type Operand,
  repeat,
  tolerance,
} from './assembler.js';
import { abs, byPrecision, exp, log, reciprocal, series, sinpi } from './elementary.js';

const INVERSE_ROOT_PI = real.div(real.ONE, real.SQRT_PI);

/** Maclaurin's series, whose terms grow to `exp(t^2)` before they shrink. */
function erfBySeries(t: Ball): Ball {
  const z = t.times(t).times(-2);
  // The counter is 2k + 1.
  const sum = series(
    [3, 2],
    (term, odd) => term.times(z).overWhole(odd.minus(1)),
    (term, odd) => term.overWhole(odd),
  );
  return sum.times(t).times(constant(2n * INVERSE_ROOT_PI));
}

/** Laplace's fraction `1 / (1 + u / (1 + 2u / (1 + …)))` with `u = 1 / (2 t^2)`. The limit lies between any two convergents in a row. */
function erfcByFraction(t: Ball): Ball {
  const u = reciprocal(t.times(t).times(2));
  const [top, lastTop, bottom, lastBottom, gap, numerator] = [ball(1), ball(0), ball(1), ball(1), ball(1), ball(0)];
  const advance = (older: readonly [Ball, Ball], newer: readonly [Ball, Ball]): void => {
    numerator.set(numerator.plus(u));
    older.forEach((value, k) => value.set(value.times(numerator).plus(newer[k]!)));
    gap.set(gap.times(numerator));
  };
  repeat(() => {
    advance([lastTop, lastBottom], [top, bottom]);
    advance([top, bottom], [lastTop, lastBottom]);
    // The last two convergents are `gap / (bottom * lastBottom)` apart.
    return larger(gap.times(bottom.times(lastBottom).nearInverse()), tolerance());
  });
  const error = gap.times(lastBottom.nearInverse()).times(2);
  const fraction = top.widenedBy(error).times(reciprocal(bottom.times(t)));
  return fraction.times(exp(t.times(t).negated())).times(constant(INVERSE_ROOT_PI));
}

/** Whichever of the two is small keeps its relative accuracy. */
export function errorFunction(signed: Ball): { erf: Ball; erfc: Ball } {
  const [erf, erfc] = [new Ball(), new Ball()];
  const t = abs(signed);
  const bySeries = (): void => {
    erf.set(erfBySeries(t));
    erfc.set(ball(1).minus(erf));
  };
  const byFraction = (): void => {
    erfc.set(erfcByFraction(t));
    erf.set(ball(1).minus(erfc));
  };
  branch(above(byPrecision(3, 3, 4.5), t), bySeries, byFraction);
  branch(above(0, signed), () => {
    erfc.set(erf.plus(1));
    erf.set(erf.negated());
  });
  return { erf, erfc };
}

/** From here up, Stirling's series falls below the least tolerance within the terms listed. */
const STIRLING_FROM = 106;

/** `log gamma(z)`. The series alternates, so the error is under its last term. */
function stirling(z: Ball): Ball {
  const coefficients = real.STIRLING.flatMap((value, k) => constantOf(value, 2 ** -295 * STIRLING_FROM ** (2 * k + 1)));
  const sum = log(z).times(z.minus(0.5)).minus(z).plus(constant(real.LOG_SQRT_TWO_PI));
  const power = reciprocal(z);
  const [square, offset, term] = [power.times(power), ball(0), new Ball()];
  repeat(() => {
    term.set(constantAt(coefficients, offset).times(power));
    sum.set(sum.plus(term));
    power.set(power.times(square));
    offset.set(offset.plus(CONSTANT.end));
    return larger(term, tolerance());
  });
  return sum.widenedBy(term);
}

/** `1 / gamma(z)` for `z` in (0, 1], to 92 bits. It takes a third of the time of Stirling's formula. */
function inverseGammaByPolynomial(z: Ball): Ball {
  const f = (t: real.Fixed): real.Fixed => real.exp(-real.lgamma(real.ONE + t));
  const coefficients = interpolate(f, 0, 1, 22, 0.5);
  const t = z.minus(0.5);
  const term = (k: number): Ball => constantAt(constantOf(coefficients[k]!, 2 ** (k - 98)), 0);
  let sum = term(coefficients.length - 1);
  for (let k = coefficients.length - 2; k >= 0; k--) sum = sum.times(t).plus(term(k));
  return sum.widenedBy(approximationError(f, coefficients, 0.5, 0.5).largest).times(z);
}

function whileAbove(a: Operand, b: Operand, body: () => void): void {
  branch(above(a, b), () =>
    repeat(() => {
      body();
      return above(a, b);
    }),
  );
}

/** `|gamma(t)|` as `factor * exp(exponent)`, by the recurrence and the reflection formula. */
export function gamma(argument: () => Ball): { factor: Ball; exponent: Ball } {
  const z = choose(above(0, argument()), () => ball(1).minus(argument()), argument);
  const [top, bottom, exponent] = [new Ball(), new Ball(), new Ball()];
  const byPolynomial = (): void => {
    top.set(ball(1));
    exponent.set(ball(0));
    const one = ball(1);
    whileAbove(z, one, () => {
      z.set(z.minus(one));
      top.set(top.times(z));
    });
    bottom.set(inverseGammaByPolynomial(z));
  };
  const byStirling = (): void => {
    bottom.set(ball(1));
    whileAbove(byPrecision(0, 24, STIRLING_FROM), z, () => {
      bottom.set(bottom.times(z));
      z.set(z.plus(1));
    });
    exponent.set(stirling(z));
    top.set(ball(1));
  };
  // The polynomial is for the double-double machine, for which Stirling's series is short enough from 50 up.
  branch(above(byPrecision(50, 0, 0), z), byPolynomial, byStirling);
  branch(above(0, argument()), () => {
    exponent.set(exponent.negated());
    const product = abs(sinpi(argument())).times(top);
    top.set(bottom.times(constant(real.PI)));
    bottom.set(product.copy());
  });
  return { factor: reciprocal(bottom).times(top), exponent };
}
