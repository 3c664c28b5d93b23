// Functions that need no approximation: rounding, remainders, scaling, signs and classes.
import { add, align, type Dyadic, dyadic, multiply } from '../dyadic.js';
import { exponentOf, fromOrdinal, isNegative, isRegular, limitsOf, toOrdinal, withSign } from '../format.js';
import type { Definition, HardCase, Output, Parameter } from '../oracle.js';
import { likeSizes } from './powers.js';

const nearHalves: HardCase = (random) => [Math.round((2 * random() - 1) * 2 ** (54 * random() ** 2)) / 2];
const nearHalfMultiples: HardCase = (random) => {
  const divisor = Math.ceil(random() * 1000) / 64;
  return [nearHalves(random, 'f64')[0]! * divisor, divisor];
};

const DISCRETE: readonly Output[] = [{ name: 'value', discrete: true }];
const twos: Parameter = { integer: true, domain: [-2200, 2200], usual: [-150, 150] };

function rounding(toWhole: (x: number) => number): Definition {
  return {
    parameters: [{ hard: [0.5, -0.5, 2 ** 23, 2 ** 52] }],
    hardCase: nearHalves,
    evaluate: (_, [x]) => toWhole(x),
  };
}

function binary(evaluate: Definition['evaluate'], hardCase: HardCase = likeSizes): Definition {
  return { parameters: [{}, {}], hardCase, evaluate };
}

function predicate(holds: (x: number, smallestNormal: number) => boolean): Definition {
  return { outputs: DISCRETE, evaluate: (_, [x], format) => Number(holds(x, limitsOf(format).smallestNormal)) };
}

/** IEEE's remainder, and the low three bits of its quotient with the quotient's sign. */
function remquo(x: number, y: number): [Dyadic | number, number | undefined] {
  if (Number.isNaN(x % y)) return [NaN, undefined];
  if (x === 0 || !Number.isFinite(y)) return [x, 0];
  const [dividend, divisor, exponent] = align(dyadic(Math.abs(x)), dyadic(Math.abs(y)));
  let quotient = dividend / divisor;
  if (2n * (dividend % divisor) + (quotient % 2n) > divisor) quotient++;
  const mantissa = (dividend - quotient * divisor) * BigInt(Math.sign(x));
  return [mantissa ? { mantissa, exponent } : withSign(0, x), Number(quotient % 8n) * Math.sign(x) * Math.sign(y)];
}

const ldexp: Definition = {
  parameters: [{}, twos],
  evaluate: (_, [x, n]) => (isRegular(x) ? multiply(dyadic(x), { mantissa: 1n, exponent: n }) : x),
};

type Rounding = 'ceil' | 'floor' | 'trunc' | 'round' | 'nearbyint' | 'frac' | 'modf' | 'fmod' | 'remainder' | 'remquo';
type Scaling = 'ldexp' | 'scalbn' | 'frexp' | 'logb' | 'ilogb';
type Arithmetic = 'fabs' | 'copysign' | 'fmin' | 'fmax' | 'fdim' | 'fma' | 'nextafter' | 'nan';
type Classes = 'fpclassify' | 'isfinite' | 'isinf' | 'isnan' | 'isnormal' | 'signbit';

export const exactFunctions: Record<Rounding | Scaling | Arithmetic | Classes, Definition> = {
  ceil: rounding(Math.ceil),
  floor: rounding(Math.floor),
  trunc: rounding(Math.trunc),
  round: rounding((x) => withSign(Math.round(Math.abs(x)), x)),
  nearbyint: rounding((x) => withSign(Math.round(Math.abs(x)) - Number(Math.abs(x % 2) === 0.5), x)),
  frac: {
    hardCase: nearHalves,
    evaluate: (_, [x]) => (Number.isFinite(x) ? add(dyadic(x), dyadic(-Math.floor(x))) : NaN),
  },
  modf: {
    outputs: [{ name: 'fraction' }, { name: 'whole' }],
    hardCase: nearHalves,
    evaluate: (_, [x]) => [Math.abs(x) === Infinity ? withSign(0, x) : x % 1, Math.trunc(x)],
  },
  fmod: binary((_, [x, y]) => x % y),
  remainder: binary((_, [x, y]) => remquo(x, y)[0], nearHalfMultiples),
  remquo: {
    ...binary((_, [x, y]) => remquo(x, y), nearHalfMultiples),
    outputs: [{ name: 'remainder' }, { name: 'quotient', discrete: true, modulus: 8 }],
  },

  ldexp,
  scalbn: ldexp,
  frexp: {
    outputs: [{ name: 'fraction' }, { name: 'exponent', discrete: true }],
    evaluate(_, [x]) {
      if (!isRegular(x)) return [x, x === 0 ? 0 : undefined];
      const exponent = exponentOf(x) + 1;
      return [multiply(dyadic(x), { mantissa: 1n, exponent: -exponent }), exponent];
    },
  },
  logb: { evaluate: (_, [x]) => (isRegular(x) ? exponentOf(x) : Math.log2(Math.abs(x))) },
  ilogb: { outputs: DISCRETE, evaluate: (_, [x]) => (isRegular(x) ? exponentOf(x) : x ? 2 ** 31 - 1 : undefined) },

  fabs: { evaluate: (_, [x]) => Math.abs(x) },
  // JavaScript does not keep the sign of a NaN.
  copysign: binary((_, [x, y]) => (Number.isNaN(y) && !Number.isNaN(x) ? undefined : withSign(Math.abs(x), y))),
  fmin: binary((_, [x, y]) => (Number.isNaN(x) ? y : Number.isNaN(y) ? x : Math.min(x, y))),
  fmax: binary((_, [x, y]) => (Number.isNaN(x) ? y : Number.isNaN(y) ? x : Math.max(x, y))),
  fdim: binary((_, [x, y]) => (x <= y ? 0 : isRegular(x) && isRegular(y) ? add(dyadic(x), dyadic(-y)) : x - y)),
  fma: {
    parameters: [{}, {}, {}],
    hardCase(random, format) {
      const [x, y] = [likeSizes(random, format)[0]!, 4 * random() - 2];
      return [x, y, -x * y * (random() < 0.5 ? 1 : 2 ** Math.round(120 * random() - 60))];
    },
    evaluate(_, [x, y, z]) {
      if (!isRegular(x) || !isRegular(y)) return x * y + z;
      return Number.isFinite(z) ? add(multiply(dyadic(x), dyadic(y)), dyadic(z)) : z;
    },
  },
  nextafter: binary((_, [x, y], format) => {
    if (!(x < y || x > y)) return x === y ? y : NaN;
    return fromOrdinal(toOrdinal(x, format) + (x < y ? 1n : -1n), format) || withSign(0, x);
  }),
  nan: { parameters: [{ integer: true }], evaluate: () => NaN },

  // The classes are numbered NaN, infinite, zero, subnormal, normal.
  fpclassify: {
    outputs: DISCRETE,
    evaluate(_, [x], format) {
      if (!isRegular(x)) return Number.isNaN(x) ? 0 : x === 0 ? 2 : 1;
      return Math.abs(x) < limitsOf(format).smallestNormal ? 3 : 4;
    },
  },
  isfinite: predicate(Number.isFinite),
  isinf: predicate((x) => Math.abs(x) === Infinity),
  isnan: predicate(Number.isNaN),
  isnormal: predicate((x, smallestNormal) => Number.isFinite(x) && Math.abs(x) >= smallestNormal),
  signbit: { outputs: DISCRETE, evaluate: (_, [x]) => (Number.isNaN(x) ? undefined : Number(isNegative(x))) },
};
