// For each function, a formula with the sign of `f(x, y) - tie`. An inverse function is judged by its forward one.
import * as real from '../fixed.js';
import { above, ball, type Ball, branch, choose, constant, larger, repeat, tie, x, y } from './assembler.js';
import { abs, cospi, exp, expm1, halfTurns, log, reducedHalfTurns, sinpi } from './elementary.js';
import { errorFunction, gamma } from './special.js';

const LN10 = real.log(10n * real.ONE);

const square = (t: Ball): Ball => t.times(t);
const cube = (t: Ball): Ball => square(t).times(t);
const sinh = (t: Ball): Ball => expm1(t).minus(expm1(t.negated())).times(0.5);
const coshLessOne = (t: Ball): Ball => expm1(t).plus(expm1(t.negated())).times(0.5);
const twicePhi = (t: Ball): Ball => errorFunction(t.times(constant(-real.sqrt(real.HALF)))).erfc;

/** Has the sign of `tanh(t) - value`. */
function tanhLess(t: Ball, value: () => Ball): Ball {
  const growth = expm1(t.times(2));
  return growth.minus(growth.plus(2).times(value()));
}

/** Has the sign of `tan(pi * h) - tie`. */
function tanLessTie(h: Ball): Ball {
  const cosine = cospi(h);
  return sinpi(h).minus(cosine.times(tie())).times(cosine);
}

/** The height of a point after it is turned back by the tie. */
function heightOf(rise: () => Ball, run: () => Ball): Ball {
  const h = halfTurns(tie());
  return cospi(h).times(rise()).minus(sinpi(h).times(run()));
}

/** Most exact ties have a small exponent that is whole or half, and then `x^(2y) - tie^2` takes no series. */
function pow(): Ball {
  const count = y().times(2);
  const byProducts = (): Ball => {
    const [power, base, one] = [ball(1), x(), ball(1)];
    repeat(() => {
      power.set(power.times(base));
      count.set(count.minus(one));
      return above(count, 0);
    });
    return power.minus(square(tie()));
  };
  branch(larger(count.minus(count.nearWhole()), 0), () => count.set(ball(0)));
  return choose(larger(35, count.minus(35)), byProducts, () => exp(log(x()).times(y())).minus(tie()));
}

function tgamma(): Ball {
  const { factor, exponent } = gamma(x);
  return exp(exponent).times(factor).minus(abs(tie())).times(tie().nearInverse());
}

function lgamma(): Ball {
  const { factor, exponent } = gamma(x);
  return log(factor).plus(exponent).minus(tie());
}

/** By the file that they are written to. */
export const RESIDUALS: Record<string, Record<string, () => Ball>> = {
  'exponential-programs': {
    exp: () => exp(x()).minus(tie()),
    exp2: () => exp(x().times(constant(real.LN2))).minus(tie()),
    exp10: () => exp(x().times(constant(LN10))).minus(tie()),
    expm1: () => expm1(x()).minus(tie()),
    log: () => log(x()).minus(tie()),
    log2: () => log(x()).minus(tie().times(constant(real.LN2))),
    log10: () => log(x()).minus(tie().times(constant(LN10))),
    log1p: () => x().minus(expm1(tie())),
    pow,
    scalb: () =>
      exp(y().times(constant(real.LN2)))
        .times(x())
        .minus(tie()),
    rsqrt: () => ball(1).minus(square(tie()).times(x())),
    cbrt: () => x().minus(cube(tie())),
    rcbrt: () => ball(1).minus(cube(tie()).times(x())).times(x()),
  },
  'trigonometric-programs': {
    sin: () => sinpi(reducedHalfTurns(x())).minus(tie()),
    cos: () => cospi(reducedHalfTurns(x())).minus(tie()),
    tan: () => tanLessTie(reducedHalfTurns(x())),
    sinpi: () => sinpi(x()).minus(tie()),
    cospi: () => cospi(x()).minus(tie()),
    tanpi: () => tanLessTie(x()),
    asin: () => x().minus(sinpi(halfTurns(tie()))),
    acos: () => cospi(halfTurns(tie())).minus(x()),
    atan: () => heightOf(x, () => ball(1)),
    atan2: () => heightOf(x, y),
    sinh: () => sinh(x()).minus(tie()),
    cosh: () => coshLessOne(x()).minus(tie().minus(1)),
    tanh: () => tanhLess(x(), tie),
    asinh: () => x().minus(sinh(tie())),
    acosh: () => x().minus(1).minus(coshLessOne(tie())),
    atanh: () => tanhLess(tie(), x).negated(),
  },
  'special-programs': {
    erf: () => errorFunction(x()).erf.minus(tie()),
    erfc: () => errorFunction(x()).erfc.minus(tie()),
    phi: () => twicePhi(x()).minus(tie().times(2)),
    erfinv: () => errorFunction(tie()).erf.minus(x()).negated(),
    erfcinv: () => errorFunction(tie()).erfc.minus(x()),
    probit: () => twicePhi(tie()).minus(x().times(2)).negated(),
    tgamma,
    lgamma,
  },
};
