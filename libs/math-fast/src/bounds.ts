// The error bounds that this package promises on a CPU. Tests and the accuracy tool hold it to them.

export interface Bound {
  /** 0.5 means correctly rounded, which is exact wherever the result fits. */
  readonly maxUlp: number;
  /** Where the bound holds. Default: everywhere. */
  readonly range?: readonly [number, number];
  /** The function in `@tessamp/ulp` that defines it, where that has another name. */
  readonly oracle?: string;
}

const ROUNDED: Bound = { maxUlp: 0.5 };
const ANGLES = [-8192, 8192] as const;

// prettier-ignore
export const FAST_BOUNDS: Readonly<Record<string, Bound>> = {
  acos: { maxUlp: 1.5 }, asin: { maxUlp: 2.5 }, atan: { maxUlp: 1.5 }, atan2: { maxUlp: 2 },
  cos: { maxUlp: 2, range: ANGLES }, sin: { maxUlp: 2, range: ANGLES },
  sincos: { maxUlp: 2, range: ANGLES }, tan: { maxUlp: 3, range: ANGLES },
  cosh: { maxUlp: 2 }, sinh: { maxUlp: 2 }, tanh: { maxUlp: 1.5 },
  exp: { maxUlp: 1.5 }, exp2: { maxUlp: 1.5 }, pow: { maxUlp: 1.5 }, rsqrt: { maxUlp: 1.5 },
  log: { maxUlp: 1.5 }, log10: { maxUlp: 2.5 }, log2: { maxUlp: 2 },
  round: { maxUlp: 0.5, oracle: 'nearbyint' },
  ceil: ROUNDED, fabs: ROUNDED, floor: ROUNDED, fmax: ROUNDED, fmin: ROUNDED, fmod: ROUNDED, frac: ROUNDED,
  frexp: ROUNDED, isfinite: ROUNDED, isinf: ROUNDED, isnan: ROUNDED, ldexp: ROUNDED, modf: ROUNDED,
  signbit: ROUNDED, sqrt: ROUNDED, trunc: ROUNDED,
};
