// Circular functions and their inverses. decimal.js sees only reduced angles: it runs out of π on huge ones, and
// loses digits in `tan` near a pole and in `asin` near 1.
import type { Decimal } from 'decimal.js';
import { type Context, contextOf, exact, pi, real, series, widen } from '../decimals.js';
import { isRegular, withSign } from '../format.js';
import type { Definition, HardCase, Parameter } from '../oracle.js';
import { likeSizes } from './powers.js';

/** `quarters` right angles and `rest`, which is at most half of one. */
interface Angle {
  readonly quarters: number;
  readonly rest: Decimal;
}

function radians(D: Context, x: number): Angle {
  if (Math.abs(x) < 0.78) return { quarters: 0, rest: real(D, x) };
  // No float is within 10^-19 of a multiple of π/2. Whole multiples of 20 digits keep the contexts few.
  const Wide = widen(D, 20 * Math.ceil(Math.log10(Math.abs(x)) / 20 + 1.1));
  const right = pi(Wide).div(2);
  const angle = exact(Wide, x);
  const quarters = angle.div(right).round();
  const rest = new D(angle.minus(quarters.times(right))).toSignificantDigits();
  return { quarters: quarters.mod(4).toNumber(), rest };
}

/** The angle πx. Both steps in binary64 are exact. */
export function halfTurns(D: Context, x: number): Angle {
  const quarters = Math.round(2 * (x % 2));
  return { quarters, rest: real(D, (x % 2) - quarters / 2).times(pi(D)) };
}

export function sine({ quarters, rest }: Angle): Decimal {
  const square = rest.times(rest).neg();
  const first = quarters & 1 ? new (contextOf(rest))(1) : rest;
  const shift = 1 - (quarters & 1);
  const value = series(first, (term, n) => term.times(square).div((2 * n + shift) * (2 * n + shift - 1)));
  return quarters & 2 ? value.neg() : value;
}

function cosine({ quarters, rest }: Angle): Decimal {
  return sine({ quarters: quarters + 1, rest });
}

function tangent(angle: Angle): Decimal {
  return sine(angle).div(cosine(angle));
}

export function arctangent(x: Decimal): Decimal {
  const D = contextOf(x);
  if (x.abs().gt(1))
    return pi(D)
      .div(2 * x.s)
      .minus(arctangent(D.div(1, x)));
  const square = x.times(x);
  if (square.gt(0.04)) return arctangent(x.div(square.plus(1).sqrt().plus(1))).times(2);
  return series(x, (term, n) =>
    term
      .times(square)
      .times(1 - 2 * n)
      .div(2 * n + 1),
  );
}

const nearRightAngles: HardCase = (random) => [Math.round((2 * random() - 1) * 2 ** (40 * random())) * (Math.PI / 2)];
const nearQuarters: HardCase = (random) => [
  Math.round((2 * random() - 1) * 2 ** (24 * random())) / 4 + (random() - 0.5) * 2 ** (-60 * random()),
];

// The two large numbers are the binary32 and the binary64 number nearest to a multiple of π/2.
const angle: Parameter = { hard: [Math.PI / 4, Math.PI / 2, Math.PI, 16367173 * 2 ** 72, 6381956970095103 * 2 ** 797] };
const inRadians = { parameters: [angle], hardCase: nearRightAngles };
const inHalfTurns = {
  parameters: [{ domain: [-(2 ** 54), 2 ** 54], usual: [-2, 2], hard: [0.25, 0.5, 1, 2 ** 23, 2 ** 52] }],
  hardCase: nearQuarters,
} as const;
const unit: Parameter = { domain: [-1, 1], hard: [-1, -0.5, 0.5, 1] };

type Name = 'sin' | 'cos' | 'tan' | 'sincos' | 'sinpi' | 'cospi' | 'tanpi' | 'asin' | 'acos' | 'atan' | 'atan2';

export const trigonometric: Record<Name, Definition> = {
  sin: { ...inRadians, evaluate: (D, [x]) => (isRegular(x) ? sine(radians(D, x)) : Math.sin(x)) },
  cos: { ...inRadians, evaluate: (D, [x]) => (isRegular(x) ? cosine(radians(D, x)) : Math.cos(x)) },
  tan: { ...inRadians, evaluate: (D, [x]) => (isRegular(x) ? tangent(radians(D, x)) : Math.tan(x)) },
  sincos: {
    ...inRadians,
    outputs: [{ name: 'sin' }, { name: 'cos' }],
    evaluate: (D, [x]) => (isRegular(x) ? [sine, cosine].map((f) => f(radians(D, x))) : [Math.sin(x), Math.cos(x)]),
  },
  sinpi: {
    ...inHalfTurns,
    evaluate(D, [x]) {
      if (!Number.isFinite(x)) return NaN;
      return Number.isInteger(x) ? withSign(0, x) : sine(halfTurns(D, x));
    },
  },
  cospi: {
    ...inHalfTurns,
    evaluate(D, [x]) {
      if (!Number.isFinite(x)) return NaN;
      return Math.abs(x % 1) === 0.5 ? 0 : cosine(halfTurns(D, x));
    },
  },
  tanpi: {
    ...inHalfTurns,
    evaluate(D, [x]) {
      if (!Number.isFinite(x)) return NaN;
      const onAxis = [0, Infinity, -0, -Infinity][2 * Math.abs(x % 2)];
      return onAxis === undefined ? tangent(halfTurns(D, x)) : withSign(onAxis, x);
    },
  },
  asin: {
    parameters: [unit],
    evaluate(D, [x]) {
      if (x === 0 || !(Math.abs(x) <= 1)) return Math.asin(x);
      const sin = real(D, x);
      return arctangent(sin.div(D.sub(1, sin).times(sin.plus(1)).sqrt().plus(1))).times(2);
    },
  },
  acos: {
    parameters: [unit],
    evaluate(D, [x]) {
      if (!(Math.abs(x) <= 1)) return NaN;
      const cos = real(D, x);
      return arctangent(D.sub(1, cos).div(cos.plus(1)).abs().sqrt()).times(2);
    },
  },
  atan: { parameters: [{ hard: [-1, 1] }], evaluate: (D, [x]) => (x ? arctangent(real(D, x)) : x) },
  atan2: {
    parameters: [{}, {}],
    hardCase: likeSizes,
    evaluate(D, [y, x]) {
      if (!isRegular(x) || !isRegular(y)) return D.atan2(y, x);
      const acute = arctangent(real(D, y).div(real(D, x)));
      return x > 0 ? acute : acute.plus(pi(D).times(Math.sign(y)));
    },
  },
};
