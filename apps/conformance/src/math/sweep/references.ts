// What a sweep takes for the truth: each result of each function in binary64, with a bound on its error. None of it
// calls tessamp's math libraries, so a fault in those cannot hide itself.
import type { OracleName } from '@tessamp/ulp';
import * as exact from './exact.js';
import * as textbook from './textbook.js';

type Unary = (x: number) => number;

/** A circular function, as a sine and a cosine of its argument and what it makes of them. */
export interface Circle {
  readonly sin: Unary;
  readonly cos: Unary;
  readonly takes: 'sin' | 'cos' | 'tan';
}

export interface Reference {
  readonly at: Unary;
  /** A bound on the error of a finite `value = at(x)`. */
  readonly error: (value: number, x: number) => number;
  /** Whether `at` is exact and in the kernel language, so that the kernel can call it for every input. */
  readonly isFormula?: boolean;
  /** Whether the inputs from `low` to `high` may have poles or waves that a few samples would miss. Default: never. */
  readonly isRough?: (low: number, high: number) => boolean;
  readonly circle?: Circle;
}

/** 16 to 32 binary64 ULP. Engines keep `Math` within 2. In samples, no reference here used a third of its bound. */
const RELATIVE_ERROR = 2 ** -48;

const smooth = (at: Unary): Reference => ({ at, error: (value) => RELATIVE_ERROR * Math.abs(value) });
/** Its steps come between 1 and 2^24, where numbers have both a whole part and a fraction. */
const formula = (at: exact.Formula): Reference => ({
  at,
  error: () => 0,
  isFormula: true,
  isRough: (low) => Math.abs(low) >= 1 && Math.abs(low) < 2 ** 24,
});

/** From `end` up, every input is a whole number of turns. */
function circular(sin: Unary, cos: Unary, end: number): Record<Circle['takes'], Reference> {
  const isRough = (low: number): boolean => Math.abs(low) >= 0.25 && Math.abs(low) < end;
  return {
    sin: { ...smooth(sin), isRough, circle: { sin, cos, takes: 'sin' } },
    cos: { ...smooth(cos), isRough, circle: { sin, cos, takes: 'cos' } },
    tan: { ...smooth((x) => sin(x) / cos(x)), isRough, circle: { sin, cos, takes: 'tan' } },
  };
}

const radians = circular(Math.sin, Math.cos, Infinity);
const halfTurns = circular(textbook.sinpi, textbook.cospi, 2 ** 24);

/** From -2^23 down every input is a pole, so the results are alike again. */
const hasPole = (low: number, high: number): boolean => low < 0 && high > -(2 ** 23) && Math.ceil(low) <= high;

/** Stirling's formula has the relative error of any other, which is an absolute one after the terms cancel. */
const stirlingError = (x: number): number => 2 ** -50 * Math.max(Math.abs(x), 10) * Math.log(Math.max(Math.abs(x), 10));

/** One for each output, in the oracle's order. */
export const REFERENCES: Readonly<Partial<Record<OracleName, readonly Reference[]>>> = {
  acos: [smooth(Math.acos)],
  acosh: [smooth(Math.acosh)],
  asin: [smooth(Math.asin)],
  asinh: [smooth(Math.asinh)],
  atan: [smooth(Math.atan)],
  atanh: [smooth(Math.atanh)],
  cbrt: [smooth(Math.cbrt)],
  ceil: [formula(exact.ceil)],
  cos: [radians.cos],
  cosh: [smooth(Math.cosh)],
  cospi: [halfTurns.cos],
  erf: [smooth(textbook.erf)],
  erfc: [smooth(textbook.erfc)],
  erfcinv: [smooth(textbook.erfcinv)],
  erfinv: [smooth(textbook.erfinv)],
  exp: [smooth(Math.exp)],
  exp10: [smooth((x) => 10 ** x)],
  exp2: [smooth((x) => 2 ** x)],
  expm1: [smooth(Math.expm1)],
  fabs: [formula(exact.fabs)],
  floor: [formula(exact.floor)],
  frac: [formula(exact.frac)],
  frexp: [formula(exact.frexpFraction), formula(exact.frexpExponent)],
  ilogb: [formula(exact.ilogb)],
  lgamma: [
    {
      at: textbook.lgamma,
      error: (value, x) => (value === 0 ? 0 : stirlingError(x) + 2 ** -51 * Math.abs(value)),
      isRough: hasPole,
    },
    formula(exact.gammaSign),
  ],
  log: [smooth(Math.log)],
  log10: [smooth(Math.log10)],
  log1p: [smooth(Math.log1p)],
  log2: [smooth(Math.log2)],
  logb: [formula(exact.logb)],
  modf: [formula(exact.modfFraction), formula(exact.trunc)],
  nearbyint: [formula(exact.nearbyint)],
  phi: [smooth((x) => textbook.erfc(-x * Math.SQRT1_2, (x * x) / 2) / 2)],
  probit: [smooth((p) => 0 - Math.SQRT2 * textbook.erfcinv(2 * p))],
  rcbrt: [smooth((x) => 1 / Math.cbrt(x))],
  round: [formula(exact.round)],
  rsqrt: [smooth((x) => 1 / Math.sqrt(x))],
  signbit: [formula(exact.signbit)],
  sin: [radians.sin],
  sincos: [radians.sin, radians.cos],
  sinh: [smooth(Math.sinh)],
  sinpi: [halfTurns.sin],
  sqrt: [smooth(Math.sqrt)],
  tan: [radians.tan],
  tanh: [smooth(Math.tanh)],
  tanpi: [halfTurns.tan],
  tgamma: [
    {
      at: textbook.tgamma,
      error: (value, x) => (value === 0 ? 0 : stirlingError(x) * Math.abs(value)),
      isRough: hasPole,
    },
  ],
  trunc: [formula(exact.trunc)],
};

/** The bound on the error of `value = reference.at(x)`. An infinity or NaN has none. */
export function errorOf(reference: Reference, value: number, x: number): number {
  return Number.isFinite(value) ? reference.error(value, x) : 0;
}

/** Whether a value is so far outside binary32's range that its error, in ULP, does not matter. */
export function isOutOfRange(value: number): boolean {
  return !(Math.abs(value) > 2 ** -170 && Math.abs(value) < 2 ** 128);
}
