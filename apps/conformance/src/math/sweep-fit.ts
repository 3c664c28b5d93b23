// Fits a polynomial to a function over one block of a sweep. It costs far less than the binary64 function, and it does
// not come from the evaluation at the input that it judges, so the two cannot share a fault there.
import { ulp } from '@tessamp/ulp';
import { f32FromBits } from 'tessamp';

/** A block is the 2^16 inputs that share their upper 16 bits. */
export const BLOCK_SIZE = 65536;

/** What the kernel knows of a block. */
export type Fit = [
  /** The inverse of the results' ULP. */
  perUlp: number,
  /** A result that is fewer ULP than this from the polynomial is right. It is 0 where no polynomial fits. */
  limit: number,
  /** 1 if every result is `c0`, which is then a zero, an infinity or NaN. */
  isConstant: number,
  /** The coefficients, in a variable that runs from -1 to 1. */
  ...[c0: number, c1: number, c2: number, c3: number, c4: number, c5: number],
];
export const FIT_LENGTH = 9;

export interface BlockFit {
  readonly block: number;
  readonly fit: Fit;
}

/** Chebyshev's extrema, which include both ends. The polynomial meets every other one, and is checked at the rest. */
const POINTS = Array.from({ length: 11 }, (_, k) => -Math.cos((Math.PI * k) / 10));
const NODES = POINTS.filter((_, k) => k % 2 === 0);
/** Relative to the function's size in the block. It is at most 2^-22 ULP, and the limit leaves 16 times as much. */
const TOLERANCE = 2 ** -46;

export function inputOf(block: number, offset: number): number {
  return f32FromBits((block << 16) | offset);
}

export function fitBlock(f: (x: number) => number, block: number): BlockFit {
  const [first, last] = [inputOf(block, 0), inputOf(block, BLOCK_SIZE - 1)];
  const values = POINTS.map((t) =>
    f(Math.abs(t) === 1 ? (t < 0 ? first : last) : first + ((t + 1) / 2) * (last - first)),
  );
  const rounded = Math.fround(values[0]!);
  const isOutOfRange = (value: number): boolean => !(Math.abs(value) > 2 ** -170 && Math.abs(value) < 2 ** 128);
  if (values.every((value) => isOutOfRange(value) && Object.is(Math.fround(value), rounded))) {
    return { block, fit: [0, 0, 1, rounded, 0, 0, 0, 0, 0] };
  }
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
  const unit = ulp(values[0]!, 'f32');
  // Under a power of two the numbers are twice as close, so a block that touches one from above has half the limit.
  const limit = values.some((value) => Math.abs(value) < unit * (2 ** 23 + 1)) && unit > 2 ** -149 ? 0.25 : 0.5;
  // Across a power of two the ULP changes, and next to zero a result could have the wrong sign.
  const isAlike = (value: number): boolean => Math.abs(value) >= 2 ** -149 && ulp(value, 'f32') === unit;
  const fits = POINTS.every((t, k) => Math.abs(at(t) - values[k]!) <= tolerance && isAlike(values[k]!));
  return { block, fit: [1 / unit, fits ? limit - 2 ** -18 : 0, 0, ...coefficients] as Fit };
}
