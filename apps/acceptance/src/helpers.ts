// What a user's other modules export: constants and helpers, in the forms that bundlers fold, inline and rename.
import { sqrt } from '@tessamp/math-fast';
import { kernelFunction } from 'tessamp';

export const OFFSET = 40;
export const HALF = 0.5;
export const PRIMES: Int32Array = Int32Array.of(2, 3, 5, 7);
export const settings = { gain: 3, window: { width: 2 } };

export function triple(x: number): number {
  return 3 * x;
}

export default function clamp(x: number, low: number, high: number = 10): number {
  if (x < low) return low;
  return x > high ? high : x;
}

/** Neither function has a name, in any build. */
const [twice] = [(x: number): number => 2 * x];
export const twicePlusOne: (x: number) => number = kernelFunction(() => [[twice], (x) => twice(x) + 1]);

export const distance: (x: number, y: number) => number = kernelFunction(() => [[sqrt], (x, y) => sqrt(x * x + y * y)]);
