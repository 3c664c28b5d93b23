// What a workload is, and how its result is summed up and checked.
import type { AcceleratorView, TypedArray } from 'tessamp';
import type { Inputs } from './inputs.js';

/** What timing needs of an `ArrayView`, whatever its rank and element type. */
export interface Operand {
  data(): TypedArray;
  refresh(): void;
  discardData(): void;
  synchronizeAsync(): PromiseLike<unknown>;
  dispose(): void;
}

/** A workload's data, and two ways to compute `output` from `inputs`. */
export interface Job {
  readonly inputs: readonly Operand[];
  readonly output: Operand;
  launch(on: AcceleratorView): void;
  javascript(): void;
}

export interface Workload {
  readonly name: string;
  /** Whether every contender must give the very same checksum. Otherwise they agree to `TOLERANCE`. */
  readonly exact?: boolean;
  prepare(inputs: Inputs): Job;
}

/** JavaScript computes in binary64, and native code fuses multiply-adds. */
export const TOLERANCE = 1e-4;

/** The weights make it depend on where each value is. */
export function checksum(values: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += Math.abs(values[i]!) * (1 + (i % 7));
  return sum;
}

export function agrees(workload: Workload, actual: number, expected: number): boolean {
  return Math.abs(actual - expected) <= (workload.exact ? 0 : TOLERANCE * expected);
}
