// The gamma function and its logarithm, by Stirling's series, recurrence and reflection.
import type { Decimal } from 'decimal.js';
import { type Context, contextOf, memoize, pi, real, series, widen } from '../decimals.js';
import { isNegative } from '../format.js';
import type { Definition, HardCase } from '../oracle.js';
import { halfTurns, sine } from './trigonometric.js';

/** The tangent numbers 1, 2, 16, 272, …, by the recurrence of Knuth and Buckholtz. */
function tangentNumbers(count: number): bigint[] {
  const numbers = [1n];
  for (let k = 1; k < count; k++) numbers.push(BigInt(k) * numbers[k - 1]!);
  for (let k = 1; k < count; k++) {
    for (let j = k; j < count; j++) numbers[j] = BigInt(j - k) * numbers[j - 1]! + BigInt(j - k + 2) * numbers[j]!;
  }
  return numbers;
}

/** The ratios of successive coefficients B(2k) / (2k (2k - 1)) in Stirling's series. */
const stirlingRatios = /*#__PURE__*/ memoize((D: Context) => {
  const coefficients = tangentNumbers(D.precision + 2).map((tangent, position) => {
    const four = 4n ** BigInt(position + 1);
    return D.div(`${tangent}`, `${four * (four - 1n) * BigInt(2 * position + 1)}`);
  });
  return coefficients.slice(1).map((coefficient, position) => coefficient.div(coefficients[position]!).neg());
});

const lnRootTwoPi = /*#__PURE__*/ memoize((D: Context) => pi(D).times(2).ln().div(2));

/** |Γ| as `factor` × e^`exponent`, so that each caller takes just one more logarithm or exponential. */
interface Gamma {
  readonly exponent: Decimal;
  readonly factor: Decimal;
}

function positiveGamma(x: Decimal): Gamma {
  const D = contextOf(x);
  // The series diverges, but from here up its terms fall below the precision first.
  let [z, product] = [x, new D(1)];
  for (; z.lt(Math.ceil(D.precision * 0.6)); z = z.plus(1)) product = product.times(z);
  const ratios = stirlingRatios(D);
  const square = z.times(z);
  const correction = series(D.div(1, z.times(12)), (term, n) => term.times(ratios[n - 1]!).div(square));
  const exponent = z.minus(0.5).times(z.ln()).minus(z).plus(lnRootTwoPi(D)).plus(correction);
  return { exponent, factor: D.div(1, product) };
}

/** It is good to a number of decimal places. */
export function lnGammaOfPositive(x: Decimal): Decimal {
  const { exponent, factor } = positiveGamma(x);
  return exponent.plus(factor.ln());
}

function gamma(D: Context, x: number): Gamma {
  if (x > 0) return positiveGamma(real(D, x));
  const { exponent, factor } = positiveGamma(D.sub(1, real(D, x)));
  return { exponent: exponent.neg(), factor: pi(D).div(sine(halfTurns(D, x)).abs().times(factor)) };
}

function signOfGamma(x: number): number {
  return x < 0 && Math.floor(x) % 2 !== 0 ? -1 : 1;
}

/** The sum is good to a number of decimal places, so near a zero it is taken again with more. */
function lnGamma(D: Context, x: number): Decimal {
  for (let extra = 0; ; extra += 10) {
    const { exponent, factor } = gamma(widen(D, extra), x);
    const value = exponent.plus(factor.ln());
    if (!value.isZero() && exponent.e - value.e <= extra + 3) return value;
  }
}

const nearPoles: HardCase = (random) => [-Math.floor(random() ** 2 * 190) + (random() - 0.5) * 2 ** (-50 * random())];

/** Where |Γ| is 1 between -2 and -7. Further out, those places crowd against the poles. */
const NEGATIVE_ZEROS = [
  -2.4570247382208006, -2.7476826467274127, -3.14358088834998, -3.955294284858598, -4.039361839740537,
  -4.991544640560048, -5.0082181683225935, -5.998607480080875, -6.001385294453155, -6.999801507890638,
];

export const gammaFunction: Record<'tgamma' | 'lgamma', Definition> = {
  tgamma: {
    parameters: [{ domain: [-190, 172], usual: [-20, 35], hard: [1, 2, 35.0401, 171.6243769563027] }],
    hardCase: nearPoles,
    evaluate(D, [x]) {
      if (x === 0) return 1 / x;
      if (x === Infinity) return x;
      if (!Number.isFinite(x) || (x < 0 && Number.isInteger(x))) return NaN;
      const { exponent, factor } = gamma(D, x);
      return exponent.clamp(-2000, 2000).exp().times(factor).times(signOfGamma(x));
    },
  },
  lgamma: {
    parameters: [{ usual: [-20, 20], hard: [1, 2, ...NEGATIVE_ZEROS, 4.085e36, 2.5599833278516387e305] }],
    outputs: [{ name: 'value' }, { name: 'sign', discrete: true }],
    hardCase: nearPoles,
    evaluate(D, [x]) {
      if (x === 0 || x === Infinity) return [Infinity, isNegative(x) ? -1 : 1];
      if (Number.isNaN(x)) return [NaN, undefined];
      if (x < 0 && x === Math.floor(x)) return [Infinity, undefined];
      return [x === 1 || x === 2 ? 0 : lnGamma(D, x), signOfGamma(x)];
    },
  },
};
