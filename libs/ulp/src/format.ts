// The two binary formats: their limits, their spacing and the order of their numbers.

/** IEEE 754 binary32 or binary64. */
export type Format = 'f32' | 'f64';

export interface FormatLimits {
  /** Significant bits, the hidden one included. */
  readonly precision: number;
  /** The smallest subnormal is 2 to this power. */
  readonly leastExponent: number;
  readonly smallestNormal: number;
  readonly largest: number;
}

const LIMITS: Record<Format, FormatLimits> = {
  f32: { precision: 24, leastExponent: -149, smallestNormal: 1.1754943508222875e-38, largest: 3.4028234663852886e38 },
  f64: { precision: 53, leastExponent: -1074, smallestNormal: 2.2250738585072014e-308, largest: Number.MAX_VALUE },
};

const scratch = /*#__PURE__*/ new DataView(/*#__PURE__*/ new ArrayBuffer(8));

export function limitsOf(format: Format): FormatLimits {
  if (!Object.hasOwn(LIMITS, format)) throw new RangeError(`Expected the format 'f32' or 'f64', got ${format}.`);
  return LIMITS[format];
}

export function roundTo(x: number, format: Format): number {
  return format === 'f32' ? Math.fround(x) : x;
}

export function isNegative(x: number): boolean {
  return x < 0 || Object.is(x, -0);
}

/** `magnitude`, negated if `sign` is negative or -0. */
export function withSign(magnitude: number, sign: number): number {
  return isNegative(sign) ? -magnitude : magnitude;
}

/** Neither zero, infinite nor NaN. */
export function isRegular(x: number): boolean {
  return x !== 0 && Number.isFinite(x);
}

/** 2^n for n from -1074 to 1023. Engines need not make `2 ** n` exact. */
export function powerOfTwo(n: number): number {
  return fromOrdinal(n < -1022 ? 1n << BigInt(n + 1074) : BigInt(n + 1023) << 52n, 'f64');
}

/** The floor of log2 |x|, for a regular `x`. */
export function exponentOf(x: number): number {
  const bits = toOrdinal(Math.abs(x), 'f64');
  return bits >> 52n ? Number(bits >> 52n) - 1023 : bits.toString(2).length - 1075;
}

/** Counts the format's numbers outwards from zero, where both zeros stand. */
export function toOrdinal(x: number, format: Format): bigint {
  if (format === 'f32') scratch.setFloat32(0, Math.abs(x));
  else scratch.setFloat64(0, Math.abs(x));
  const magnitude = format === 'f32' ? BigInt(scratch.getUint32(0)) : scratch.getBigUint64(0);
  return x < 0 ? -magnitude : magnitude;
}

export function fromOrdinal(ordinal: bigint, format: Format): number {
  if (ordinal < 0n) return -fromOrdinal(-ordinal, format);
  if (format === 'f32') scratch.setUint32(0, Number(ordinal));
  else scratch.setBigUint64(0, ordinal);
  return format === 'f32' ? scratch.getFloat32(0) : scratch.getFloat64(0);
}

/**
 * The unit in the last place of `x`: the spacing of the format's numbers from the power of two at or below
 * `|x|` upwards. It is the smallest subnormal at zero, `Infinity` at an infinity and NaN at NaN.
 */
export function ulp(x: number, format: Format = 'f64'): number {
  const { precision, leastExponent } = limitsOf(format);
  if (!Number.isFinite(x)) return Math.abs(x);
  return powerOfTwo(x === 0 ? leastExponent : Math.max(exponentOf(x) - precision + 1, leastExponent));
}

/**
 * How many steps apart two numbers are, once rounded to the format. The zeros are 0 apart, and an infinity is one
 * step past the largest number. NaN is 0 from NaN and infinitely far from all else. Counts above 2^53 are rounded.
 */
export function ulpDistance(a: number, b: number, format: Format = 'f64'): number {
  limitsOf(format);
  if (Number.isNaN(a) || Number.isNaN(b)) return Object.is(a, b) ? 0 : Infinity;
  return Math.abs(Number(toOrdinal(a, format) - toOrdinal(b, format)));
}
