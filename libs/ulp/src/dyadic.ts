// Exact arithmetic on integers times powers of two, for results that may fall exactly between two floats.
import { toOrdinal } from './format.js';

/** `mantissa` × 2^`exponent`. */
export interface Dyadic {
  readonly mantissa: bigint;
  readonly exponent: number;
}

/** A finite number, with an odd mantissa unless it is zero. */
export function dyadic(x: number): Dyadic {
  if (x === 0) return { mantissa: 0n, exponent: 0 };
  const bits = toOrdinal(Math.abs(x), 'f64');
  const biased = Number(bits >> 52n);
  const whole = BigInt.asUintN(52, bits) | (biased > 0 ? 1n << 52n : 0n);
  const zeros = bitLength(whole & -whole) - 1;
  return { mantissa: (x < 0 ? -whole : whole) >> BigInt(zeros), exponent: Math.max(biased, 1) - 1075 + zeros };
}

export function bitLength(positive: bigint): number {
  return positive.toString(2).length;
}

/** Both mantissas over one exponent, and that exponent. */
export function align(a: Dyadic, b: Dyadic): [bigint, bigint, number] {
  const exponent = Math.min(a.exponent, b.exponent);
  return [a.mantissa << BigInt(a.exponent - exponent), b.mantissa << BigInt(b.exponent - exponent), exponent];
}

export function add(a: Dyadic, b: Dyadic): Dyadic {
  const [left, right, exponent] = align(a, b);
  return { mantissa: left + right, exponent };
}

export function multiply(a: Dyadic, b: Dyadic): Dyadic {
  return { mantissa: a.mantissa * b.mantissa, exponent: a.exponent + b.exponent };
}

/** The square root of a positive number, if that is dyadic too. */
export function exactRoot({ mantissa, exponent }: Dyadic): Dyadic | undefined {
  const square = mantissa << BigInt(exponent & 1);
  let root = 1n << BigInt((bitLength(square) + 1) >> 1);
  while (root * root > square) root = (root + square / root) >> 1n;
  return root * root === square ? { mantissa: root, exponent: exponent >> 1 } : undefined;
}
