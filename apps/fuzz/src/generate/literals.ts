// Numbers at the edges of each type, for source text and for data.
import type { Scope, Type } from './scope.js';

const INTEGERS = [0, 1, 2, 3, 4, 5, 7, 8, 16, 31, 32, 33, 100, 127, 128, 255, 256, 32767, 32768, 65535, 65536];
const NEAR_LIMITS = [2 ** 24 - 1, 2 ** 24 + 1, 2 ** 30, 0x5bd1e995, 2 ** 31 - 2, 2 ** 31 - 1];
const SIGNED = [...INTEGERS, ...NEAR_LIMITS, -1, -2, -3, -7, -8, -128, -129, -32769, -65536, 1 - 2 ** 31, -(2 ** 31)];
const UNSIGNED = [...INTEGERS, ...NEAR_LIMITS, 2 ** 31, 2 ** 31 + 1, 0x9e3779b9, 2 ** 32 - 2, 2 ** 32 - 1];
const DYADIC = [0, 1, -1, 2, 3, 0.5, -0.5, 0.25, 1.5, 2.5, -2.5, -7.75, 100, 254.5, 255.5, 256, -256];
const FINE = [0.1, -0.3, 1 / 3, Math.PI, 0.49999997, 2 ** -126, 2 ** -149, 1e-20];
const WIDE = [2 ** 23 + 1, 2 ** 24, 2 ** 31, -(2 ** 31), 2 ** 32, 3e9, -5e9, 2 ** 63, 1e20, 3.4028234e38];
const SINGLES = [...DYADIC, ...FINE, ...WIDE, -0, NaN, Infinity, -Infinity].map(Math.fround);
const DOUBLES = [...SINGLES, ...FINE, 2 ** 31 - 0.5, 2 ** 32 - 1, 2 ** 52 + 1, 2 ** 53, 0.5 - 2 ** -54, 5e-324, 1e308];

export function edgeValues(type: Type, dyadic: boolean): readonly number[] {
  if (type === 'f32') return dyadic ? DYADIC : SINGLES;
  if (type === 'f64') return DOUBLES;
  if (type === 'any') return [...SIGNED, ...UNSIGNED, ...DOUBLES];
  return type === 'u32' ? UNSIGNED : SIGNED;
}

/** A bare number whose value the type holds. */
export function literal({ dice, traits }: Scope, type: Type): string {
  if (type === 'bool') return dice.pick(['false', 'true']);
  const value = dice.pick(edgeValues(type, traits.dyadic));
  return value < 0 || Object.is(value, -0) ? `(-${-value})` : String(value);
}

/** A constant as an expression of the type. A real needs a cast, or it would have no width. */
export function pinned(type: Type, constant: string): string {
  return type === 'f32' || type === 'f64' ? `${type}(${constant})` : constant;
}
