// The `fastMath` functions that a GPU has hardware for. Each takes the built-in on the ordinary inputs where WGSL
// bounds it, and the library's own code on the rest, which so keeps every special case and exact result.

export interface BuiltIn {
  /** Both are WGSL, of the parameters `x` and `y`. */
  readonly when: string;
  readonly results: readonly string[];
}

/** A range of |x| tested on the bits, where a NaN cannot slip through. */
function size(low: number, high: number): string {
  return `(bitcast<u32>(x) & 0x7fffffffu) - bitcast<u32>(${low}f) <= bitcast<u32>(${high}f) - bitcast<u32>(${low}f)`;
}

// The built-ins' error is absolute, which would swamp a small sine.
const ANGLE = size(0.0625, 8192);
const POSITIVE = '(bitcast<u32>(x) - 0x00800000u < 0x7f000000u)';
/** The logarithm of a power of two is exact, or 0. */
const LOGARITHM = `${POSITIVE} & ((bitcast<u32>(x) & 0x7fffffu) != 0u)`;
const [SINE, COSINE] = ['sin(reduce_angle(x))', 'cos(reduce_angle(x))'];

export const BUILT_INS: Readonly<Record<string, BuiltIn>> = {
  'fast.sin': { when: ANGLE, results: [SINE] },
  'fast.cos': { when: ANGLE, results: [COSINE] },
  'fast.sincos': { when: ANGLE, results: [COSINE, SINE] },
  'fast.exp': { when: size(2 ** -20, 87), results: ['exp(x)'] },
  'fast.exp2': { when: `(${size(2 ** -20, 125)}) & (x != trunc(x))`, results: ['exp2(x)'] },
  'fast.log': { when: LOGARITHM, results: ['log(x)'] },
  'fast.log2': { when: LOGARITHM, results: ['log2(x)'] },
  'fast.rsqrt': { when: POSITIVE, results: ['inverseSqrt(x)'] },
  'fast.sinh': { when: size(1, 87), results: ['sinh(x)'] },
  'fast.cosh': { when: size(1, 87), results: ['cosh(x)'] },
  'fast.tanh': { when: size(0.625, 5), results: ['tanh(x)'] },
  // A large exponent magnifies the logarithm's absolute error, and a whole one may have an exact result.
  'fast.pow': {
    when: `${POSITIVE} & is_normal(y) & (abs(y) < 32f) & (y != trunc(y)) & (x != 1f) & (abs(y * log2(x)) < 120f)`,
    results: ['pow(x, y)'],
  },
};
