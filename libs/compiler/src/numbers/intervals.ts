// Interval arithmetic on JavaScript's numbers. The IR's own intervals cannot serve here: they describe values that
// already have a 32-bit type, and these decide whether a value may be given one.
import type { OpName } from '@tessamp/ir';
import type { ArithmeticOp } from '../frontend/graph.js';

export const NAN = 1;
export const PLUS_INFINITY = 2;
export const MINUS_INFINITY = 4;
export const NOT_FINITE: number = NAN | PLUS_INFINITY | MINUS_INFINITY;
export const ZERO = 8;
export const MINUS_ZERO = 16;
export const FRACTION = 32;

/**
 * `min` and `max` bound the finite values, of which there are none if `min > max`. An infinite end means that a sum or
 * a product may overflow. That is kept apart from the infinities in `may`, because an overflow still has low bits.
 */
export interface Range {
  readonly min: number;
  readonly max: number;
  /** What the value may be, as a set of the flags above. */
  readonly may: number;
}

export const EMPTY: Range = { min: Infinity, max: -Infinity, may: 0 };
export const INT32: Range = /*#__PURE__*/ between(-(2 ** 31), 2 ** 31 - 1);
export const UINT32: Range = /*#__PURE__*/ between(0, 2 ** 32 - 1);
export const MAX_BINARY32: number = (2 - 2 ** -23) * 2 ** 127;
export const MIN_NORMAL_BINARY32: number = 2 ** -126;

export function anyUpTo(limit: number): Range {
  return { min: -limit, max: limit, may: NOT_FINITE | ZERO | MINUS_ZERO | FRACTION };
}

/** Makes a range whose flags agree with its ends. */
export function between(min: number, max: number, may: number = ZERO): Range {
  if (!(may & FRACTION)) {
    [min, max] = [Math.ceil(min), Math.floor(max)];
    if (!(may & ZERO)) [min, max] = [min || 1, max || -1];
  }
  if (!(min <= max)) return { ...EMPTY, may: may & NOT_FINITE };
  return { min: min + 0, max: max + 0, may: min > 0 || max < 0 ? may & ~(ZERO | MINUS_ZERO) : may };
}

export function exactly(value: number): Range {
  if (!Number.isFinite(value)) return { ...EMPTY, may: value > 0 ? PLUS_INFINITY : value < 0 ? MINUS_INFINITY : NAN };
  return between(value, value, Number.isInteger(value) ? ZERO | (Object.is(value, -0) ? MINUS_ZERO : 0) : FRACTION);
}

export function hasFinite({ min, max }: Range): boolean {
  return min <= max;
}

export function isEmpty(range: Range): boolean {
  return !hasFinite(range) && range.may === 0;
}

export function magnitude({ min, max }: Range): number {
  return Math.max(-min, max, 0);
}

export function unite(a: Range, b: Range): Range {
  return a === b ? a : { min: Math.min(a.min, b.min), max: Math.max(a.max, b.max), may: a.may | b.may };
}

export function intersect(a: Range, b: Range): Range {
  return between(Math.max(a.min, b.min), Math.min(a.max, b.max), a.may & b.may);
}

export function isWithin(inner: Range, outer: Range): boolean {
  return inner.min >= outer.min && inner.max <= outer.max && (inner.may & ~outer.may) === 0;
}

/** Whether every value is an integer within `outer`. The sign of a zero does not count. */
export function fits(range: Range, outer: Range): boolean {
  return range.min >= outer.min && range.max <= outer.max && !(range.may & (NOT_FINITE | FRACTION));
}

export function fits32(range: Range): boolean {
  return fits(range, INT32) || fits(range, UINT32);
}

/** The range with what an overflow leads to among its flags, for a use that needs more than the low bits. */
export function withOverflow(range: Range): Range {
  return magnitude(range) < Infinity ? range : { ...range, may: range.may | NOT_FINITE };
}

/** The least and the greatest value that is not NaN. */
export function ends({ min, max, may }: Range): [number, number] {
  return [may & MINUS_INFINITY ? -Infinity : min, may & PLUS_INFINITY ? Infinity : max];
}

/** Makes room for rounding to binary32 and for the error of a GPU's functions. */
export function loosened(range: Range): Range {
  if (!hasFinite(range)) return range;
  const outwards = (end: number): number =>
    end > 0 ? Math.max(end * (1 + 2 ** -16), 1e-37) : end > -1e-37 ? 0 : end * (1 - 2 ** -16);
  const loose = { min: -outwards(-range.min), max: outwards(range.max), may: range.may };
  const overflow = magnitude(loose) > MAX_BINARY32 ? NOT_FINITE : 0;
  return between(loose.min, loose.max, range.may | overflow | FRACTION | ZERO | (range.min < 0 ? MINUS_ZERO : 0));
}

/** The hull of a function that is monotonic in each argument. */
function corners(a: Range, b: Range, f: (x: number, y: number) => number, may: number): Range {
  if (!hasFinite(a) || !hasFinite(b)) return { ...EMPTY, may: may & NOT_FINITE };
  // Only an infinite end gives NaN here, as in 0 * Infinity, and it stands for a large finite number.
  const values = [f(a.min, b.min) || 0, f(a.min, b.max) || 0, f(a.max, b.min) || 0, f(a.max, b.max) || 0];
  return between(Math.min(...values, Number.MAX_VALUE), Math.max(...values, -Number.MAX_VALUE), may);
}

/** The flags that a sum or a product takes from its operands. */
function inherited(a: Range, b: Range): number {
  const may = a.may | b.may;
  return (may & (PLUS_INFINITY | MINUS_INFINITY) ? NOT_FINITE : may & NAN) | (may & FRACTION) | ZERO;
}

function mayBeNegative({ min, may }: Range): boolean {
  return min < 0 || !!(may & (MINUS_ZERO | MINUS_INFINITY));
}

export function negate({ min, max, may }: Range): Range {
  const infinities = (may & PLUS_INFINITY ? MINUS_INFINITY : 0) | (may & MINUS_INFINITY ? PLUS_INFINITY : 0);
  return between(-max, -min, (may & (NAN | ZERO | FRACTION)) | infinities | (may & ZERO ? MINUS_ZERO : 0));
}

export function add(a: Range, b: Range): Range {
  return corners(a, b, (x, y) => x + y, inherited(a, b) | (a.may & b.may & MINUS_ZERO));
}

export function multiply(a: Range, b: Range): Range {
  const may = inherited(a, b);
  const canVanish = (a.may | b.may) & (ZERO | FRACTION);
  const signed = mayBeNegative(a) || mayBeNegative(b) ? MINUS_ZERO : 0;
  return corners(a, b, (x, y) => x * y, canVanish ? may | signed : may & ~ZERO);
}

function absolute(a: Range): Range {
  const may = (a.may & (NAN | ZERO | FRACTION)) | (a.may & (PLUS_INFINITY | MINUS_INFINITY) ? PLUS_INFINITY : 0);
  return hasFinite(a) ? between(Math.max(a.min, -a.max, 0), magnitude(a), may) : { ...EMPTY, may };
}

export function square(a: Range): Range {
  return multiply(absolute(a), absolute(a));
}

function divide(a: Range, b: Range): Range {
  // An integer that is not zero is at least 1 in magnitude.
  const least = b.may & FRACTION ? Number.MIN_VALUE : 1;
  const sides = [between(Math.max(b.min, least), b.max, FRACTION), between(b.min, Math.min(b.max, -least), FRACTION)];
  const isFinite = !((a.may | b.may) & NOT_FINITE) && !(b.may & ZERO);
  const may = (isFinite ? 0 : NOT_FINITE) | FRACTION | ZERO | (mayBeNegative(a) || mayBeNegative(b) ? MINUS_ZERO : 0);
  const byInfinity = b.may & (PLUS_INFINITY | MINUS_INFINITY) ? between(0, 0, may) : EMPTY;
  return sides.map((side) => corners(a, side, (x, y) => x / y, may)).reduce(unite, byInfinity);
}

function remainder(a: Range, b: Range): Range {
  const fraction = (a.may | b.may) & FRACTION;
  const limit = b.may & (PLUS_INFINITY | MINUS_INFINITY) ? Infinity : Math.max(magnitude(b) - (fraction ? 0 : 1), 0);
  const nan = a.may & NOT_FINITE || b.may & (NAN | ZERO) ? NAN : 0;
  const may = nan | fraction | ZERO | (mayBeNegative(a) ? MINUS_ZERO : 0);
  return between(Math.max(Math.min(a.min, 0), -limit), Math.min(Math.max(a.max, 0), limit), may);
}

function minimum(a: Range, b: Range): Range {
  const may = ((a.may | b.may) & ~PLUS_INFINITY) | (a.may & b.may & PLUS_INFINITY);
  const max = Math.min(ends(a)[1], ends(b)[1], Math.max(a.max, b.max));
  return between(Math.min(a.min, b.min), max, may);
}

function maximum(a: Range, b: Range): Range {
  const mirrored = negate(minimum(negate(a), negate(b)));
  return { ...mirrored, may: mirrored.may & (a.may | b.may) };
}

function power(a: Range, b: Range): Range {
  if (!hasFinite(a) || !hasFinite(b) || (a.may | b.may) & NOT_FINITE) return anyUpTo(Number.MAX_VALUE);
  const fraction = (a.may | b.may) & FRACTION || b.min < 0 ? FRACTION : 0;
  const isEven = b.min === b.max && b.min % 2 === 0;
  const size = withOverflow(corners(absolute(a), b, Math.pow, ZERO | fraction));
  // The host's `**` may be off in its last place.
  const slack = size.max < 2 ** 50 && !fraction ? size : between(size.min * 0.999, size.max * 1.001, size.may);
  if (!mayBeNegative(a) || isEven) return slack;
  return between(-slack.max, slack.max, slack.may | ZERO | MINUS_ZERO | (b.may & FRACTION ? NAN : 0));
}

function rounded(a: Range, round: (x: number) => number): Range {
  if (!hasFinite(a) || !(a.may & FRACTION)) return a;
  const signed = a.min < 0 && round !== Math.floor ? MINUS_ZERO : 0;
  return between(round(a.min), round(a.max), (a.may & ~FRACTION) | ZERO | signed);
}

/** The range of a function that rises from `from` on, and is NaN below that. */
function rising(a: Range, f: (x: number) => number, from: number = -Infinity): Range {
  const [low, high] = ends(a);
  // Of all integers only 0 has a logarithm of minus infinity, which says nothing of the finite results.
  const lowest = f(Math.max(low, from));
  const next = lowest === -Infinity && !(a.may & FRACTION) ? f(Math.max(low, from) + 1) : lowest;
  const isFinite = low >= from && Number.isFinite(lowest + f(high)) && !(a.may & NOT_FINITE);
  const signed = low < 0 || a.may & MINUS_ZERO ? MINUS_ZERO : 0;
  return between(Math.min(next, Number.MAX_VALUE), f(high), (isFinite ? 0 : NOT_FINITE) | FRACTION | ZERO | signed);
}

export function arithmeticRange(op: ArithmeticOp, first: Range, second: Range = EMPTY): Range {
  const [a, b] = [withOverflow(first), withOverflow(second)];
  switch (op) {
    case 'add':
      return add(first, second);
    case 'sub': {
      const difference = add(first, negate(second));
      return first.may & MINUS_ZERO ? difference : { ...difference, may: difference.may & ~MINUS_ZERO };
    }
    case 'mul':
      return multiply(first, second);
    case 'neg':
      return negate(first);
    case 'div':
      return withOverflow(divide(a, b));
    case 'rem':
      return remainder(a, b);
    case 'pow':
      return power(a, b);
    case 'min':
      return minimum(a, b);
    case 'max':
      return maximum(a, b);
    case 'abs':
      return absolute(a);
    case 'sign':
      return between(
        Math.sign(Math.min(ends(a)[0], 1)),
        Math.sign(Math.max(ends(a)[1], -1)),
        a.may & (NAN | ZERO | MINUS_ZERO),
      );
    case 'sqrt':
      return rising(a, Math.sqrt, 0);
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'round':
      return rounded(a, Math[op]);
  }
}

/** Where each rising function of `Math` starts to be defined. */
const RISING: Readonly<Record<string, number>> = {
  ...{ log: 0, log2: 0, log10: 0, log1p: -1, acosh: 1 },
  ...{ exp: -Infinity, expm1: -Infinity, cbrt: -Infinity, atan: -Infinity, tanh: -Infinity },
  ...{ sinh: -Infinity, asinh: -Infinity },
};
const BOUNDED: Readonly<Record<string, number>> = { sin: 1.001, cos: 1.001, atan2: 3.15, asin: 1.58, acos: 3.15 };

export function mathRange(name: string, operands: readonly Range[]): Range {
  const [a, b] = operands.map(withOverflow) as [Range, Range];
  if (name in RISING) return rising(a, Math[name as 'log'], RISING[name]);
  if (name === 'hypot') return corners(absolute(a), absolute(b), Math.hypot, inherited(a, b) | FRACTION);
  const range = anyUpTo(BOUNDED[name] ?? Number.MAX_VALUE);
  if (!(name in BOUNDED)) return range;
  const isDefined = operands.every(({ may }) => !(may & NOT_FINITE)) && magnitude(a) < Infinity;
  return { ...range, may: (range.may & ~NOT_FINITE) | (isDefined && name !== 'asin' && name !== 'acos' ? 0 : NAN) };
}

/** The range of a bit operator on 32-bit operands. Anything outside the result's type means all of that type. */
export function bitwiseRange(op: OpName, a: Range, b: Range): Range | undefined {
  switch (op) {
    case 'and':
      return a.min < 0 && b.min < 0
        ? undefined
        : between(0, Math.min(...[a, b].map((r) => (r.min < 0 ? Infinity : r.max))));
    case 'or':
    case 'xor': {
      if (b.min === 0 && b.max === 0) return a;
      const power = 2 ** (32 - Math.clz32(magnitude(unite(a, b))));
      return between(a.min < 0 || b.min < 0 ? -power : 0, power - 1);
    }
    case 'not':
      return between(-1 - a.max, -1 - a.min);
    case 'shl':
    case 'shr': {
      const counts = b.min >= 0 && b.max < 32 ? b : between(0, 31);
      return corners(a, counts, (x, k) => (op === 'shl' ? x * 2 ** k : Math.floor(x / 2 ** k)), ZERO);
    }
    case 'mul':
      return corners(a, b, (x, y) => x * y, ZERO);
    case 'clz':
    case 'ctz':
    case 'popcnt':
      return between(0, 32);
    default:
      return undefined;
  }
}
