// Fits a polynomial to a function over one block of a sweep. It costs far less than the binary64 function, and it does
// not come from the evaluation at the input that it judges, so the two cannot share a fault there.
import { f32FromBits } from 'tessamp';

/** A block is the 2^16 inputs that share their upper 16 bits. */
export const BLOCK_SIZE = 65536;

/** How far the function may be from the polynomial, then its coefficients in a variable that runs from -1 to 1. */
export type Fit = [slack: number, c0: number, c1: number, c2: number, c3: number, c4: number, c5: number];
export const FIT_LENGTH = 7;

export interface BlockFit {
  readonly block: number;
  /** The slack is NaN where no polynomial fits. */
  readonly fit: Fit;
}

/** Chebyshev's extrema, which include both ends. The polynomial meets every other one, and is checked at the rest. */
const POINTS = Array.from({ length: 11 }, (_, k) => -Math.cos((Math.PI * k) / 10));
const NODES = POINTS.filter((_, k) => k % 2 === 0);
/** Relative to the function's size in the block. The slack is 16 times as much. */
const TOLERANCE = 2 ** -46;

export function inputOf(block: number, offset: number): number {
  return f32FromBits((block << 16) | offset);
}

export function fitBlock(f: (x: number) => number, block: number): BlockFit {
  const [first, last] = [inputOf(block, 0), inputOf(block, BLOCK_SIZE - 1)];
  const values = POINTS.map((t) => f(first + ((t + 1) / 2) * (last - first)));
  const differences = values.filter((_, k) => k % 2 === 0);
  for (let order = 1; order < NODES.length; order++) {
    for (let k = NODES.length - 1; k >= order; k--) {
      differences[k] = (differences[k]! - differences[k - 1]!) / (NODES[k]! - NODES[k - order]!);
    }
  }
  const coefficients = differences.reduceRight<number[]>(
    (higher, difference, k) => [difference, ...higher].map((lower, power) => lower - NODES[k]! * (higher[power] ?? 0)),
    [],
  );
  const tolerance = TOLERANCE * Math.max(...values.map(Math.abs));
  const at = (t: number): number => coefficients.reduceRight((sum, coefficient) => sum * t + coefficient);
  const fits = POINTS.every((t, k) => Math.abs(at(t) - values[k]!) <= tolerance);
  return { block, fit: [fits ? 16 * tolerance : NaN, ...coefficients] as Fit };
}
