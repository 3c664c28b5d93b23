// Evaluates a table of polynomial pieces to about 66 bits, at little more than the cost of plain binary64.
// scripts/error-bounds.ts follows these operations one by one to bound each table's error, so change both together.
import { f64HighBits, kernelFunction } from '@tessamp/lang';
import { pair, type Pair } from './pair.js';

export const DEGREE = 13;
export const EXACT_TERMS = 4;

type Piecewise = (table: Float64Array, row: number, x: number, xLo: number) => Pair;

/**
 * A row holds a centre, a shifter, the heads of the first four coefficients, and all 14 coefficients less their heads.
 * Adding the shifter rounds the argument to a few bits, so that Horner's rule on the heads is exact. All that rounds
 * is then in `lo`, which is about 2^-15 of `hi`.
 */
export const piecewiseParts: Piecewise = (table: Float64Array, row: number, x: number, xLo: number) => {
  const at = row * 20;
  const shifter = table[at + 1]!;
  const rounded = x + shifter - shifter;
  const tHead = rounded - table[at]!;
  const tTail = x - rounded + xLo;
  const t = tHead + tTail;
  const square = t * t;
  let rest = table[at + 18]! + t * table[at + 19]!;
  rest = table[at + 16]! + t * table[at + 17]! + square * rest;
  rest = table[at + 14]! + t * table[at + 15]! + square * rest;
  rest = table[at + 12]! + t * table[at + 13]! + square * rest;
  rest = table[at + 10]! + t * table[at + 11]! + square * rest;
  const head3 = table[at + 5]!;
  const head2 = table[at + 4]! + tHead * head3;
  const head1 = table[at + 3]! + tHead * head2;
  const tail2 = table[at + 8]! + tTail * head3 + t * (table[at + 9]! + t * rest);
  const tail0 = table[at + 6]! + tTail * head1 + t * (table[at + 7]! + tTail * head2);
  return { hi: table[at + 2]! + tHead * head1, lo: tail0 + square * tail2 };
};

/** The same, as a proper pair. */
export const piecewise: Piecewise = /*#__PURE__*/ kernelFunction(() => [
  [pair, piecewiseParts],
  (table: Float64Array, row: number, x: number, xLo: number) => {
    const { hi, lo } = piecewiseParts(table, row, x, xLo);
    return pair(hi, lo);
  },
]);

/** Counts pieces from `x = 1`, at eight to the octave. */
export const octaveRow: (x: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64HighBits],
  (x: number) => (f64HighBits(x) >> 17) - 8 * 1023,
]);
