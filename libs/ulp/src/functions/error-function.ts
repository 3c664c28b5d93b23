// The error function, the normal distribution and their inverses, none of which decimal.js has.
import type { Decimal } from 'decimal.js';
import { type Context, contextAt, contextOf, real, rootPi, rootTwo, series, widen } from '../decimals.js';
import { isRegular } from '../format.js';
import type { Definition } from '../oracle.js';

/** erfc of this is below 10^-690. */
const SATURATED = 40;

/** The derivative of erf. */
function slope(x: Decimal): Decimal {
  return x
    .times(x)
    .neg()
    .exp()
    .times(2)
    .div(rootPi(contextOf(x)));
}

/** Maclaurin's series. Its terms grow to e^(x²) before they shrink, which costs that many digits. */
function erfBySeries(x: Decimal, extraDigits: number): Decimal {
  const Wide = widen(contextOf(x), Math.ceil(x.toNumber() ** 2 * Math.LOG10E) + extraDigits);
  const square = Wide.mul(x, x);
  const sum = series(new Wide(x), (term, n) =>
    term
      .times(square)
      .times(1 - 2 * n)
      .div(n * (2 * n + 1)),
  );
  return sum.times(2).div(rootPi(Wide));
}

/** Laplace's fraction 1 / (x + (1/2) / (x + (2/2) / (x + …))). Its convergents fall on alternate sides of the limit. */
function erfcByFraction(x: Decimal): Decimal {
  const D = contextOf(x);
  let [top, lastTop, bottom, lastBottom] = [new D(1), new D(0), x, new D(1)];
  // The last two convergents differ by 10^gap / (bottom × lastBottom).
  for (let n = 1, gap = 0; gap - top.e - lastBottom.e > -D.precision; n++) {
    [top, lastTop] = [top.times(x).plus(lastTop.times(n / 2)), top];
    [bottom, lastBottom] = [bottom.times(x).plus(lastBottom.times(n / 2)), bottom];
    gap += Math.log10(n / 2);
  }
  return slope(x).times(top).div(bottom.times(2));
}

function isInTail(x: Decimal): boolean {
  return x.toNumber() ** 2 > contextOf(x).precision * 0.6;
}

export function erf(x: Decimal): Decimal {
  const D = contextOf(x);
  return isInTail(x) ? D.sub(1, erfc(x.abs())).times(x.s) : new D(erfBySeries(x, 0));
}

export function erfc(x: Decimal, saturated: number = SATURATED): Decimal {
  const D = contextOf(x);
  if (!isInTail(x)) return D.sub(1, erfBySeries(x, Math.ceil(x.toNumber() ** 2 * Math.LOG10E) + 1));
  const tail = erfcByFraction(D.min(x.abs(), saturated));
  return x.isNegative() ? D.sub(2, tail) : tail;
}

/** Halley's iteration for erf(x) = constant, where `excess` gives erf(x) minus that constant. It triples the digits. */
function solve(guess: Decimal, excess: (x: Decimal) => Decimal): Decimal {
  const { precision } = contextOf(guess);
  for (let x = guess; ;) {
    const newton = excess(x).div(slope(x));
    const step = newton.div(newton.times(x).plus(1));
    x = x.minus(step);
    if (step.isZero() || 3 * (step.e - x.e + 3) < -precision + 4) return x;
  }
}

/** For |y| up to 1/2. */
export function erfinv(y: Decimal): Decimal {
  if (y.isZero()) return y;
  const linear = y.times(rootPi(contextOf(y))).div(2);
  const square = linear.toNumber() ** 2;
  return solve(linear.times(1 + square / 3 + (7 * square ** 2) / 30), (x) => erf(x).minus(y));
}

/** For y from 0 to 1/2, without the ends. */
export function erfcinvOfTail(y: Decimal): Decimal {
  const logOfTail = new (contextAt(20))(y).toSignificantDigits().ln().toNumber();
  // erfc(x) is close to 2 e^(-x²) / (√π (x + √(x² + 1.5))).
  let guess = 1;
  for (let round = 0; round < 60; round++) {
    const factor = (Math.sqrt(Math.PI) * (guess + Math.sqrt(guess * guess + 1.5))) / 2;
    guess = (guess + Math.sqrt(Math.max(-logOfTail - Math.log(factor), 0))) / 2;
  }
  return solve(new (contextOf(y))(guess), (x) => y.minus(erfc(x, Infinity)));
}

/** For y from 0 to 2. */
function erfcinv(D: Context, y: number): Decimal | number {
  if (!(y > 0 && y < 2)) return y === 0 ? Infinity : y === 2 ? -Infinity : NaN;
  if (y === 1) return 0;
  // Only here is 1 - y exact in binary64.
  if (y >= 0.5 && y <= 1.5) return erfinv(real(D, 1 - y));
  return erfcinvOfTail(real(D, Math.min(y, 2 - y))).times(Math.sign(1 - y));
}

export const errorFunction: Record<'erf' | 'erfc' | 'erfinv' | 'erfcinv' | 'phi' | 'probit', Definition> = {
  erf: {
    parameters: [{ domain: [-6, 6], usual: [-4, 4], hard: [3.9192, 5.9216] }],
    evaluate: (D, [x]) => (isRegular(x) ? erf(real(D, x)) : Math.sign(x)),
  },
  erfc: {
    parameters: [{ domain: [-6, 28], usual: [-3, 28], hard: [9.1945, 10.0542, 26.5433, 27.226] }],
    evaluate: (D, [x]) => (isRegular(x) ? erfc(real(D, x)) : 1 - Math.sign(x)),
  },
  phi: {
    parameters: [{ domain: [-39, 9], usual: [-39, 6], hard: [-12.9499, -14.1702, -37.5194, -38.4854] }],
    evaluate: (D, [x]) => (isRegular(x) ? erfc(real(D, -x).div(rootTwo(D))).div(2) : (1 + Math.sign(x)) / 2),
  },
  erfinv: {
    parameters: [{ domain: [-1, 1], hard: [-1, 0.5, 1] }],
    evaluate: (D, [x]) => (Math.abs(x) <= 0.5 ? erfinv(real(D, x)) : D.mul(erfcinv(D, 1 - Math.abs(x)), Math.sign(x))),
  },
  erfcinv: { parameters: [{ domain: [0, 2], hard: [0, 0.5, 1, 1.5, 2] }], evaluate: (D, [x]) => erfcinv(D, x) },
  probit: {
    parameters: [{ domain: [0, 1], hard: [0, 0.25, 0.5, 1] }],
    evaluate: (D, [x]) =>
      x === 0.5
        ? 0
        : rootTwo(D)
            .times(erfcinv(D, 2 * x))
            .neg(),
  },
};
