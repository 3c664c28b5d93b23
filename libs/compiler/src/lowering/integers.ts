// Integer operations that go by values, whatever mix of `i32` and `u32` they are given.
import { type Builder, constant, type Value } from '@tessamp/ir';
import type { ComparisonOp, RoundingOp } from '../frontend/graph.js';

/** An integer, and whether it is known to fit both signednesses. */
export interface Integer {
  readonly value: Value;
  readonly isNatural: boolean;
}

/** Both operands in one type that holds their values, if there is one. */
function unify(b: Builder, x: Integer, y: Integer): [Value, Value] | undefined {
  const type = x.isNatural ? y.value.type : x.value.type;
  return y.isNatural || y.value.type === type ? [b.convert(x.value, type), b.convert(y.value, type)] : undefined;
}

function isNegative(b: Builder, { value, isNatural }: Integer): Value {
  return value.type === 'u32' || isNatural ? constant('bool', 0) : b.op('lt', value, 0);
}

export function magnitudeOf(b: Builder, { value, isNatural }: Integer): Value {
  return b.convert(value.type === 'i32' && !isNatural ? b.op('abs', value) : value, 'u32');
}

export function compareIntegers(b: Builder, op: ComparisonOp, x: Integer, y: Integer): Value {
  const same = unify(b, x, y);
  if (same) return b.op(op, ...same);
  const byBits = b.op(op, b.convert(x.value, 'u32'), b.convert(y.value, 'u32'));
  const signedFirst = x.value.type === 'i32';
  const negative = isNegative(b, signedFirst ? x : y);
  const holdsIfNegative = op === 'ne' || (op !== 'eq' && signedFirst);
  return holdsIfNegative ? b.op('or', negative, byBits) : b.op('and', b.op('not', negative), byBits);
}

/** The result has the right bits, and the caller gives it its type. So too for the functions below. */
export function extremum(b: Builder, op: 'min' | 'max', x: Integer, y: Integer): Value {
  const same = unify(b, x, y);
  if (same) return b.op(op, ...same);
  const [first, second] = op === 'min' ? [x, y] : [y, x];
  return b.op('select', compareIntegers(b, 'lt', x, y), b.convert(first.value, 'u32'), b.convert(second.value, 'u32'));
}

/** Unsigned division is the cheaper, so it is used wherever it is right. */
function unifyForDivision(b: Builder, x: Integer, y: Integer): [Value, Value] | undefined {
  return x.isNatural && y.isNatural ? [b.convert(x.value, 'u32'), b.convert(y.value, 'u32')] : unify(b, x, y);
}

export function remainder(b: Builder, x: Integer, y: Integer): Value {
  const same = unifyForDivision(b, x, y);
  if (same) return b.op('rem', ...same);
  const size = b.op('rem', magnitudeOf(b, x), magnitudeOf(b, y));
  return b.op('select', isNegative(b, x), b.op('neg', size), size);
}

/** The quotient, and what is left over. Both are 0 for a divisor of 0. */
function divideWithRest(b: Builder, [x, y]: [Value, Value]): [Value, Value] {
  const quotient = b.op('div', x, y);
  return [quotient, b.op('select', b.op('ne', y, 0), b.op('sub', x, b.op('mul', quotient, y)), 0)];
}

export function divide(b: Builder, rounding: RoundingOp, x: Integer, y: Integer): Value {
  if (rounding === 'round') return divideToNearest(b, x, y);
  const same = unifyForDivision(b, x, y);
  if (!same) {
    const [quotient, rest] = divideWithRest(b, [magnitudeOf(b, x), magnitudeOf(b, y)]);
    const negative = b.op('or', isNegative(b, x), isNegative(b, y));
    const away = rounding === 'trunc' ? constant('bool', 0) : rounding === 'floor' ? negative : b.op('not', negative);
    const size = b.op('add', quotient, b.convert(b.op('and', away, b.op('ne', rest, 0)), 'u32'));
    return b.op('select', negative, b.op('neg', size), size);
  }
  const [dividend, divisor] = same;
  const { type } = dividend;
  if (rounding === 'trunc' || (rounding === 'floor' && type === 'u32')) return b.op('div', ...same);
  if (
    rounding === 'floor' &&
    divisor.kind === 'constant' &&
    divisor.value > 0 &&
    (divisor.value & (divisor.value - 1)) === 0
  ) {
    return b.op('shr', dividend, 31 - Math.clz32(divisor.value));
  }
  const [quotient, rest] = divideWithRest(b, same);
  const [below, above] = [b.op('lt', rest, 0), b.op('lt', 0, rest)];
  // The true quotient is `quotient + rest / divisor`.
  const [ifPositive, ifNegative] = rounding === 'floor' ? [below, above] : [above, below];
  const step = b.convert(b.op('select', isNegative(b, y), ifNegative, ifPositive), type);
  return b.op(rounding === 'floor' ? 'sub' : 'add', quotient, step);
}

/** Whether `x / y` is a whole number. */
export function dividesEvenly(b: Builder, x: Integer, y: Integer): Value {
  return b.op('and', b.op('ne', y.value, 0), b.op('eq', remainder(b, x, y), 0));
}

/** As `Math.round(x / y)`, which takes halves upwards. */
function divideToNearest(b: Builder, x: Integer, y: Integer): Value {
  const divisor = magnitudeOf(b, y);
  const [quotient, rest] = divideWithRest(b, [magnitudeOf(b, x), divisor]);
  const negative = b.op('xor', isNegative(b, x), isNegative(b, y));
  const toNext = b.op('sub', divisor, rest);
  const away = b.op(
    'select',
    negative,
    b.op('lt', toNext, rest),
    b.op('and', b.op('le', toNext, rest), b.op('ne', rest, 0)),
  );
  const size = b.op('add', quotient, b.convert(away, 'u32'));
  return b.op('select', negative, b.op('neg', size), size);
}

/** `x / y` as a `Uint8ClampedArray` stores it: clamped, and with halves rounded to even. */
export function divideToByte(b: Builder, x: Integer, y: Integer): Value {
  const [dividend, divisor] = [magnitudeOf(b, x), magnitudeOf(b, y)];
  const [quotient, rest] = divideWithRest(b, [dividend, divisor]);
  const up = b.op('lt', b.op('sub', divisor, rest), b.op('add', rest, b.op('and', quotient, 1)));
  const isInfinite = b.op('and', b.op('eq', divisor, 0), b.op('ne', dividend, 0));
  const size = b.op('select', isInfinite, 255, b.op('min', b.op('add', quotient, b.convert(up, 'u32')), 255));
  return b.op('select', b.op('xor', isNegative(b, x), isNegative(b, y)), 0, size);
}

/** The rounded root of a `u32`. Binary32 gives it to within 1, and the square tells which way. */
export function squareRoot(b: Builder, rounding: 'floor' | 'ceil' | 'round', n: Value): Value {
  const count = (condition: Value): Value => b.convert(condition, 'u32');
  const square = (x: Value): Value => b.op('mul', x, x);
  const guess = b.op('min', b.convert(b.op('sqrt', b.convert(n, 'f32')), 'u32'), 65535);
  const low = b.op('sub', guess, count(b.op('lt', n, square(guess))));
  const root = b.op('add', low, count(b.op('lt', b.op('add', low, low), b.op('sub', n, square(low)))));
  if (rounding === 'floor') return root;
  return b.op('add', root, count(b.op('lt', rounding === 'ceil' ? 0 : root, b.op('sub', n, square(root)))));
}
