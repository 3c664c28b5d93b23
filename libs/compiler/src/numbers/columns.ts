// What the number rules may ask about a column of a table: the same as about a constant, for all of its values at once.
import { MAX_BINARY32, MIN_NORMAL_BINARY32 } from './intervals.js';
import { FRACTION, MINUS_INFINITY, MINUS_ZERO, NAN, PLUS_INFINITY, ZERO } from './intervals.js';

export interface ColumnFacts {
  readonly whole: number;
  readonly beyond: number;
  /** The parts of a range. The ends are coarse, so that changing data seldom changes them. */
  readonly min: number;
  readonly max: number;
  readonly may: number;
}

const known = /*#__PURE__*/ new WeakMap<Float64Array, ColumnFacts>();

export function factsOf(column: Float64Array): ColumnFacts {
  if (!known.has(column)) known.set(column, examine(column));
  return known.get(column)!;
}

function examine(column: Float64Array): ColumnFacts {
  let [least, greatest, smallest, may] = [Infinity, 0, Infinity, ZERO];
  for (let k = 0; k < column.length; k++) {
    const value = column[k]!;
    if (!Number.isFinite(value)) {
      may |= value > 0 ? PLUS_INFINITY : value < 0 ? MINUS_INFINITY : NAN;
      continue;
    }
    if (value < least) least = value;
    if (value > greatest) greatest = value;
    if (value !== Math.floor(value)) {
      may |= FRACTION;
      smallest = Math.min(smallest, Math.abs(value));
    } else if (value === 0 && 1 / value < 0) may |= MINUS_ZERO;
  }
  return {
    whole: +!(may & FRACTION),
    beyond: +(Math.max(greatest, -least) > MAX_BINARY32 || smallest < MIN_NORMAL_BINARY32),
    min: least >= 1 ? 1 : least >= 0 ? 0 : -Math.min(powerFrom(-least), Number.MAX_VALUE),
    max: Math.min(Math.max(powerFrom(greatest + 1) - 1, 1), Number.MAX_VALUE),
    may,
  };
}

/** The least power of two, from 1 on, that is not below `value`. */
function powerFrom(value: number): number {
  let power = 1;
  while (power < value) power *= 2;
  return power;
}
