// Powers and roots. Their results can be exact ties, which no precision decides, so those are found in integers.
import type { Decimal } from 'decimal.js';
import { type Context, real } from '../decimals.js';
import { add, bitLength, type Dyadic, dyadic, exactRoot, multiply } from '../dyadic.js';
import { isRegular, limitsOf, powerOfTwo } from '../format.js';
import type { Definition, HardCase, Parameter } from '../oracle.js';
import type { TrueValue } from '../rounding.js';

/** base^y for a positive base, if it is dyadic and short enough to be a float or a tie. */
function exactPower(base: number, y: number): Dyadic | undefined {
  let root: Dyadic | undefined = dyadic(base);
  for (; root && !Number.isInteger(y); y *= 2) root = exactRoot(root);
  if (root?.mantissa === 1n) return { mantissa: 1n, exponent: root.exponent * y };
  if (!root || y < 0 || bitLength(root.mantissa) * y > 128) return undefined;
  return { mantissa: root.mantissa ** BigInt(y), exponent: root.exponent * y };
}

/** C's `pow`. */
export function power(D: Context, x: number, y: number): TrueValue {
  if (x === 1 || (x === -1 && Math.abs(y) === Infinity)) return 1;
  if (!isRegular(x) || !isRegular(y)) return x ** y;
  if (x < 0 && !Number.isInteger(y)) return NaN;
  const sign = x < 0 && y % 2 !== 0 ? -1 : 1;
  const found = exactPower(Math.abs(x), y);
  if (found) return { mantissa: BigInt(sign) * found.mantissa, exponent: found.exponent };
  return real(D, Math.abs(x)).ln().times(real(D, y)).clamp(-2000, 2000).exp().times(sign);
}

function cubeRoot(D: Context, x: number): Decimal {
  return real(D, x).toSignificantDigits(D.precision).cbrt();
}

/** Bases near 1 and far from it, with results all over the format; and small whole powers, where the ties are. */
const hardPower: HardCase = (random, format) => {
  const { precision, leastExponent, largest } = limitsOf(format);
  const spread = (low: number, high: number): number => low + random() * (high - low);
  if (random() < 0.25) {
    const whole = 2 + Math.floor(random() * 6);
    return [Math.round(spread(-1, 1) * powerOfTwo(Math.ceil((precision + 1) / whole))), whole];
  }
  const x = random() < 0.5 ? 1 + spread(-1, 1) * powerOfTwo(-Math.floor(random() * precision)) : 2 ** spread(-120, 120);
  return [x, spread(leastExponent, Math.log2(largest)) / Math.log2(x)];
};

/** Two arguments of like size, anywhere in the format. */
export const likeSizes: HardCase = (random, format) => {
  const { leastExponent, largest } = limitsOf(format);
  const size = powerOfTwo(Math.floor(leastExponent + random() * (Math.log2(largest) - leastExponent)));
  return [size * (4 * random() - 2), size * (4 * random() - 2) * powerOfTwo(-Math.floor(random() ** 3 * 60))];
};

const positive: Parameter = { domain: [0, Infinity], usual: [0, 100], hard: [1, 2, 4] };
const cubes: Parameter = { usual: [-100, 100], hard: [1, 8, 27] };

export const powers: Record<'pow' | 'sqrt' | 'rsqrt' | 'cbrt' | 'rcbrt' | 'hypot' | 'scalb', Definition> = {
  pow: {
    parameters: [{ usual: [0, 10], hard: [1, -1] }, { domain: [-2000, 2000] }],
    hardCase: hardPower,
    evaluate: (D, [x, y]) => power(D, x, y),
  },
  sqrt: { parameters: [positive], evaluate: (D, [x]) => real(D, x).sqrt() },
  rsqrt: { parameters: [positive], evaluate: (D, [x]) => D.div(1, real(D, x).sqrt()) },
  cbrt: { parameters: [cubes], evaluate: (D, [x]) => (isRegular(x) ? cubeRoot(D, x) : x) },
  rcbrt: { parameters: [cubes], evaluate: (D, [x]) => (isRegular(x) ? D.div(1, cubeRoot(D, x)) : 1 / x) },
  hypot: {
    parameters: [{}, {}],
    hardCase: likeSizes,
    evaluate(D, [x, y]) {
      if (!isRegular(x) || !isRegular(y)) return Math.hypot(x, y);
      const [a, b] = [dyadic(x), dyadic(y)];
      return exactRoot(add(multiply(a, a), multiply(b, b))) ?? D.hypot(real(D, x), real(D, y));
    },
  },
  scalb: {
    parameters: [{}, { domain: [-2200, 2200], hard: [-149, -1074, 127, 1023] }],
    hardCase: (random, format) => [likeSizes(random, format)[0]!, Math.round((random() - 0.5) * 300)],
    evaluate(D, [x, y]) {
      if (!Number.isFinite(y)) return x * 2 ** y;
      if (!isRegular(x)) return x;
      if (Number.isInteger(y)) return multiply(dyadic(x), { mantissa: 1n, exponent: y });
      return (power(D, 2, y) as Decimal).times(real(D, x));
    },
  },
};
