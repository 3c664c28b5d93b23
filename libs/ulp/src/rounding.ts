// Rounds a true result to a binary format, once, and says whether its digits were enough to decide.
import type { Decimal } from 'decimal.js';
import { bitLength, type Dyadic, dyadic } from './dyadic.js';
import { type Format, isRegular, limitsOf, powerOfTwo, ulp } from './format.js';

/** One true result, as seen from a binary format. */
export interface Expected {
  /** The correctly rounded result: to nearest, ties to even. */
  readonly value: number;
  /** The true result is `value + offset * ulp`, so this lies between -0.5 and 0.5. */
  readonly offset: number;
  /** The unit in the last place of the true result. */
  readonly ulp: number;
  /** Whether only `value` will do: a NaN, an infinity, an exact zero, an integer or a truth value. */
  readonly special: boolean;
  /** Set where the result is zero or far too small to round to anything else, and either sign of zero will do. */
  readonly eitherZero?: boolean;
}

/** A number or a dyadic is exact. A decimal is an approximation. */
export type TrueValue = number | Dyadic | Decimal;

export function exactly(value: number, format: Format): Expected {
  return { value, offset: 0, ulp: ulp(value, format), special: true };
}

/** Gives `undefined` if a decimal that is good to `digits` digits could round either way. */
export function round(value: TrueValue, format: Format, digits: number): Expected | undefined {
  if (typeof value === 'number')
    return isRegular(value) ? round(dyadic(value), format, digits) : exactly(value, format);
  if ('mantissa' in value) {
    const { mantissa, exponent } = value;
    if (mantissa === 0n) return exactly(0, format);
    // Far outside both formats every number rounds alike, and the shifts must stay small.
    const reach = 1200 + bitLength(mantissa);
    return roundRatio(mantissa, 1n, Math.max(-reach, Math.min(exponent, reach)), format, Infinity);
  }
  if (value.isZero() || !value.isFinite()) return exactly(value.toNumber(), format);
  if (Math.abs(value.e) > 400) return round({ mantissa: BigInt(value.s), exponent: 4 * value.e }, format, digits);
  const [significand] = value.toExponential().split('e');
  const whole = BigInt(significand!.replace('.', ''));
  const tens = value.e - value.sd() + 1;
  const fives = 5n ** BigInt(Math.abs(tens));
  return tens < 0
    ? roundRatio(whole, fives, tens, format, digits)
    : roundRatio(whole * fives, 1n, tens, format, digits);
}

/** Rounds `signed` / `divisor` × 2^`exponent`. */
function roundRatio(
  signed: bigint,
  divisor: bigint,
  exponent: number,
  format: Format,
  digits: number,
): Expected | undefined {
  const { precision, leastExponent, largest } = limitsOf(format);
  const sign = signed < 0n ? -1 : 1;
  const magnitude = signed * BigInt(sign);
  const over = (twos: number): [bigint, bigint] =>
    twos < 0 ? [magnitude << BigInt(-twos), divisor] : [magnitude, divisor << BigInt(twos)];

  const estimate = bitLength(magnitude) - bitLength(divisor);
  const [top, bottom] = over(estimate);
  const binade = exponent + (top < bottom ? estimate - 1 : estimate);
  if (binade > 1023) return exactly(sign * Infinity, format);

  const last = Math.max(binade - precision + 1, leastExponent);
  const [numerator, denominator] = over(last - exponent);
  const below = numerator / denominator;
  const pastHalf = 2n * (numerator - below * denominator) - denominator;
  const isLostInError = (distance: bigint): boolean =>
    digits !== Infinity && (distance < 0n ? -distance : distance) * 10n ** BigInt(digits) < 2n * numerator;
  if (isLostInError(pastHalf)) return undefined;

  const units = pastHalf > 0n || (pastHalf === 0n && below % 2n === 1n) ? below + 1n : below;
  const value = Number(units) * powerOfTwo(last);
  if (value > largest) return exactly(sign * Infinity, format);
  const rest = numerator - units * denominator;
  const offset = isLostInError(rest) ? 0 : Number((BigInt(sign) * rest * 2n ** 64n) / denominator) / 2 ** 64;
  return { value: sign * value, offset, ulp: powerOfTwo(last), special: false };
}
