// How values lie in gpu.js's floats. An `f32` is itself, and so is an integer of up to 24 bits. Anything wider is its
// 16-bit halves, the lowest first: two for an integer, and four for an `f64`.
import type { ScalarType } from '@tessamp/ir';
import type { Range } from '@tessamp/ir/internal';
import { type ElementType, f64FromBits } from '@tessamp/lang';
import { HALF } from './halves.js';
import { fitsOneFloat } from './wholes.js';

export const MAX_CELLS_OF_VALUE: number = 4;

export function cellCount(type: ElementType | ScalarType, range: Range): number {
  return type === 'f64' ? MAX_CELLS_OF_VALUE : type === 'f32' || fitsOneFloat(range) ? 1 : 2;
}

/** The value in `count` cells that lie `stride` apart. An integer in halves comes out unsigned. */
export function readCells(cells: Float32Array, at: number, count: number, stride: number): number {
  if (count === 1) return cells[at]!;
  const low = cells[at]! + cells[at + stride]! * HALF;
  return count === 2 ? low : f64FromBits(readCells(cells, at + 2 * stride, 2, stride), low);
}
