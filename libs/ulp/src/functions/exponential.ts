// Exponentials, logarithms and hyperbolic functions, in forms that do not cancel.
import type { Decimal } from 'decimal.js';
import { type Context, lnTen, lnTwo, real, series } from '../decimals.js';
import { isRegular } from '../format.js';
import type { Definition, Parameter } from '../oracle.js';
import { power } from './powers.js';

/** Past this, every exponential has left both formats, and decimal.js would only take long to say so. */
const SATURATED = 1000;

export function expm1(x: Decimal): Decimal {
  if (x.abs().lt(0.5)) return series(x, (term, n) => term.times(x).div(n + 1));
  return x.clamp(-SATURATED, SATURATED).exp().minus(1);
}

export function log1p(x: Decimal): Decimal {
  if (x.abs().gt(0.1)) return x.plus(1).ln();
  const ratio = x.div(x.plus(2));
  const square = ratio.times(ratio);
  return series(ratio.times(2), (term, n) =>
    term
      .times(square)
      .times(2 * n - 1)
      .div(2 * n + 1),
  );
}

/** An odd function, from its values for positive arguments. `limit` is its value at infinity. */
function odd(parameter: Parameter, limit: number, positive: (x: Decimal) => Decimal | number): Definition {
  return {
    parameters: [parameter],
    evaluate(D, [x]) {
      if (!isRegular(x)) return x === 0 ? x : Math.sign(x) * limit;
      const value = positive(real(D, Math.abs(x)));
      return typeof value === 'number' ? Math.sign(x) * value : value.times(Math.sign(x));
    },
  };
}

function logarithm(lnBase: (D: Context) => Decimal | number): Definition {
  return {
    parameters: [{ domain: [0, Infinity], usual: [0, 10], hard: [1, 2, 10, Math.E, Math.SQRT2, Math.SQRT1_2] }],
    evaluate: (D, [x]) => real(D, x).ln().div(lnBase(D)),
  };
}

/** The hard places are where base^x overflows, turns subnormal and reaches zero, in both formats. */
function exponent(log2Base: number): Parameter {
  const hard = [128, -126, -150, 1024, -1022, -1075].map((twos) => twos / log2Base);
  return { domain: [-1080 / log2Base, 1030 / log2Base], usual: [-126 / log2Base, 128 / log2Base], hard };
}

const hyperbolic: Parameter = { domain: [-712, 712], hard: [89.415986, 710.4758600739439, 88.7228, 709.7827] };

type Name = 'exp' | 'exp2' | 'exp10' | 'expm1' | 'log' | 'log2' | 'log10' | 'log1p';
type HyperbolicName = 'sinh' | 'cosh' | 'tanh' | 'asinh' | 'acosh' | 'atanh';

export const exponential: Record<Name | HyperbolicName, Definition> = {
  exp: {
    parameters: [exponent(Math.LOG2E)],
    evaluate: (D, [x]) => (isRegular(x) ? real(D, x).clamp(-SATURATED, SATURATED).exp() : Math.exp(x)),
  },
  exp2: { parameters: [exponent(1)], evaluate: (D, [x]) => power(D, 2, x) },
  exp10: { parameters: [exponent(Math.LN10 / Math.LN2)], evaluate: (D, [x]) => power(D, 10, x) },
  expm1: {
    parameters: [{ domain: [-40, 712], usual: [-2, 2], hard: [88.722839, 709.782712893384, -17.3287, -37.43] }],
    evaluate: (D, [x]) => (isRegular(x) ? expm1(real(D, x)) : Math.expm1(x)),
  },
  log: logarithm(() => 1),
  log2: logarithm(lnTwo),
  log10: logarithm(lnTen),
  log1p: {
    parameters: [{ domain: [-1, Infinity], usual: [-1, 2], hard: [-1, Math.SQRT2 - 1, Math.SQRT1_2 - 1] }],
    evaluate: (D, [x]) => (isRegular(x) ? log1p(real(D, x)) : Math.log1p(x)),
  },
  sinh: odd(hyperbolic, Infinity, (x) => {
    const grown = expm1(x);
    return grown.div(grown.plus(1)).plus(grown).div(2);
  }),
  cosh: {
    parameters: [hyperbolic],
    evaluate(D, [x]) {
      if (!isRegular(x)) return Math.cosh(x);
      const grown = real(D, Math.min(Math.abs(x), SATURATED)).exp();
      return D.div(1, grown).plus(grown).div(2);
    },
  },
  tanh: odd({ domain: [-20, 20], usual: [-3, 3], hard: [9.0109, 19.0615] }, 1, (x) => {
    const grown = expm1(x.times(2));
    return grown.div(grown.plus(2));
  }),
  asinh: odd({ hard: [1] }, Infinity, (x) => {
    const square = x.times(x);
    return log1p(square.div(square.plus(1).sqrt().plus(1)).plus(x));
  }),
  acosh: {
    parameters: [{ domain: [1, Infinity], usual: [1, 10], hard: [1] }],
    evaluate(D, [x]) {
      if (!(x > 1 && x < Infinity)) return Math.acosh(x);
      const excess = real(D, x).minus(1);
      return log1p(excess.times(excess.plus(2)).sqrt().plus(excess));
    },
  },
  atanh: odd({ domain: [-1, 1], hard: [-1, 1] }, NaN, (x) =>
    x.gt(1) ? NaN : log1p(x.times(2).div(x.neg().plus(1).abs())).div(2),
  ),
};
