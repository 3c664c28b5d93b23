// Interval arithmetic for the IR's integer and boolean operations.
import type { ElementType } from '@tessamp/lang';
import { evaluator, type OpName } from '../ops.js';
import { isFloat, scalarColumn, type ScalarType } from '../scalars.js';

/** Both ends are included. A `bool` is 0 or 1. */
export interface Range {
  readonly min: number;
  readonly max: number;
}

const ANY: Range = { min: -Infinity, max: Infinity };

/** Every value of each type. Floats are not tracked. */
export const TYPE_RANGES: Readonly<Record<ScalarType | ElementType, Range>> = {
  ...scalarColumn(({ min, max }) => ({ min, max })),
  i8: { min: -128, max: 127 },
  u8: { min: 0, max: 255 },
  u8c: { min: 0, max: 255 },
  i16: { min: -32768, max: 32767 },
  u16: { min: 0, max: 65535 },
};

/** The smallest range that holds these numbers. */
export function rangeOf(...numbers: number[]): Range {
  return { min: Math.min(...numbers), max: Math.max(...numbers) };
}

export function unite(a: Range, b: Range): Range {
  return a === b ? a : { min: Math.min(a.min, b.min), max: Math.max(a.max, b.max) };
}

/** Empty if its `min` is above its `max`. */
export function intersect(a: Range, b: Range): Range {
  return { min: Math.max(a.min, b.min), max: Math.min(a.max, b.max) };
}

export function isWithin(inner: Range, outer: Range): boolean {
  return inner.min >= outer.min && inner.max <= outer.max;
}

export function magnitude({ min, max }: Range): number {
  return Math.max(-min, max);
}

/** The range of a function that is monotonic in each argument. */
export function corners(a: Range, b: Range, f: (x: number, y: number) => number): Range {
  return rangeOf(f(a.min, b.min), f(a.min, b.max), f(a.max, b.min), f(a.max, b.max));
}

/** An operation that may wrap gives its whole type, so any smaller result shows that it does not. */
export function operationRange(op: OpName, from: ScalarType, to: ScalarType, args: readonly Range[]): Range {
  const all = TYPE_RANGES[to];
  if (isFloat(from) || isFloat(to)) return all;
  const exact = (from === 'bool' ? logicRange : integerRange)(op, args[0]!, args[1]!, args[2]!);
  return isWithin(exact, all) ? exact : all;
}

function logicRange(op: OpName, a: Range, b: Range, c: Range): Range {
  if (op === 'select') return a.min === 1 ? b : a.max === 0 ? c : unite(b, c);
  if (op === 'not') return rangeOf(1 - a.min, 1 - a.max);
  return corners(a, b, (x, y) => evaluator(op, 'bool', 'bool')(x, y, 0));
}

function integerRange(op: OpName, a: Range, b: Range): Range {
  switch (op) {
    case 'convert':
      return a;
    case 'add':
      return corners(a, b, (x, y) => x + y);
    case 'sub':
      return corners(a, b, (x, y) => x - y);
    case 'mul':
      return corners(a, b, (x, y) => x * y);
    case 'min':
    case 'max':
      return corners(a, b, Math[op]);
    case 'neg':
      return rangeOf(-a.min, -a.max);
    case 'not':
      return rangeOf(-1 - a.min, -1 - a.max);
    case 'abs':
      return rangeOf(Math.max(0, a.min, -a.max), magnitude(a));
    case 'div':
      if (b.min > 0 || b.max < 0) return corners(a, b, (x, y) => Math.trunc(x / y));
      return b.min === 0 ? rangeOf(0, a.min, a.max) : rangeOf(-magnitude(a), magnitude(a));
    case 'rem': {
      const limit = Math.max(0, magnitude(b) - 1);
      return intersect(rangeOf(0, a.min, a.max), rangeOf(-limit, limit));
    }
    case 'and':
      return a.min < 0 && b.min < 0 ? ANY : rangeOf(0, Math.min(...[a, b].map((r) => (r.min < 0 ? Infinity : r.max))));
    case 'or':
    case 'xor': {
      const power = 2 ** (32 - Math.clz32(magnitude(unite(a, b))));
      return rangeOf(a.min < 0 || b.min < 0 ? -power : 0, power - 1);
    }
    case 'shl':
    case 'shr': {
      const counts = isWithin(b, rangeOf(0, 31)) ? b : rangeOf(0, 31);
      return corners(a, counts, (x, k) => (op === 'shl' ? x * 2 ** k : Math.floor(x / 2 ** k)));
    }
    case 'clz':
    case 'ctz':
    case 'popcnt':
      return rangeOf(0, 32);
    case 'lt':
      return corners(a, b, (x, y) => +(x < y));
    case 'le':
      return corners(a, b, (x, y) => +(x <= y));
    case 'eq':
    case 'ne': {
      const both = unite(a, b);
      if (both.min === both.max) return rangeOf(+(op === 'eq'));
      return a.max < b.min || b.max < a.min ? rangeOf(+(op === 'ne')) : ANY;
    }
    default:
      return ANY;
  }
}
