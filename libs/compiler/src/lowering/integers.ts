// Integer operations that go by values, whatever mix of `i32` and `u32` they are given.
import { type Builder, constant, type Operation, type Value } from '@tessamp/ir';
import type { ComparisonOp } from '../frontend/graph.js';

/** An integer, and whether it is known to fit both signednesses. */
export interface Integer {
  readonly value: Value;
  readonly isNatural: boolean;
}

type Audit = Operation['audit'];

/** Both operands in one type that holds their values, if there is one. */
function unify(b: Builder, x: Integer, y: Integer): [Value, Value] | undefined {
  const type = x.isNatural ? y.value.type : x.value.type;
  return y.isNatural || y.value.type === type ? [b.convert(x.value, type), b.convert(y.value, type)] : undefined;
}

function isNegative(b: Builder, { value, isNatural }: Integer): Value {
  return value.type === 'u32' || isNatural ? constant('bool', 0) : b.op('lt', value, 0);
}

function magnitude(b: Builder, { value }: Integer): Value {
  return b.convert(value.type === 'i32' ? b.op('abs', value) : value, 'u32');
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

export function remainder(b: Builder, x: Integer, y: Integer, audit: Audit): Value {
  const same = unifyForDivision(b, x, y);
  if (same) return b.operation('rem', same[0].type, same, audit);
  const size = b.operation('rem', 'u32', [magnitude(b, x), magnitude(b, y)], audit);
  return b.op('select', isNegative(b, x), b.op('neg', size), size);
}

/** The quotient, and what is left over. Both are 0 for a divisor of 0. */
function divideWithRest(b: Builder, [x, y]: [Value, Value], audit: Audit): [Value, Value] {
  const quotient = b.operation('div', x.type, [x, y], audit);
  return [quotient, b.op('select', b.op('ne', y, 0), b.op('sub', x, b.op('mul', quotient, y)), 0)];
}

export function divide(b: Builder, rounding: 'floor' | 'ceil' | 'trunc', x: Integer, y: Integer, audit: Audit): Value {
  const same = unifyForDivision(b, x, y);
  if (!same) {
    const [quotient, rest] = divideWithRest(b, [magnitude(b, x), magnitude(b, y)], audit);
    const negative = b.op('or', isNegative(b, x), isNegative(b, y));
    const away = rounding === 'trunc' ? constant('bool', 0) : rounding === 'floor' ? negative : b.op('not', negative);
    const size = b.op('add', quotient, b.convert(b.op('and', away, b.op('ne', rest, 0)), 'u32'));
    return b.op('select', negative, b.op('neg', size), size);
  }
  const [dividend, divisor] = same;
  const { type } = dividend;
  if (rounding === 'trunc' || (rounding === 'floor' && type === 'u32')) return b.operation('div', type, same, audit);
  if (
    rounding === 'floor' &&
    divisor.kind === 'constant' &&
    divisor.value > 0 &&
    (divisor.value & (divisor.value - 1)) === 0
  ) {
    return b.op('shr', dividend, 31 - Math.clz32(divisor.value));
  }
  const [quotient, rest] = divideWithRest(b, same, audit);
  const [below, above] = [b.op('lt', rest, 0), b.op('lt', 0, rest)];
  // The true quotient is `quotient + rest / divisor`.
  const [ifPositive, ifNegative] = rounding === 'floor' ? [below, above] : [above, below];
  const step = b.convert(b.op('select', isNegative(b, y), ifNegative, ifPositive), type);
  return b.op(rounding === 'floor' ? 'sub' : 'add', quotient, step);
}

/** Whether `x / y` is a whole number. */
export function dividesEvenly(b: Builder, x: Integer, y: Integer): Value {
  return b.op('and', b.op('ne', y.value, 0), b.op('eq', remainder(b, x, y, undefined), 0));
}

/** `x / y` as a `Uint8ClampedArray` rounds it, halves to even, before it is clamped above. */
export function divideToNearest(b: Builder, x: Integer, y: Integer, audit: Audit): Value {
  const divisor = magnitude(b, y);
  const [quotient, rest] = divideWithRest(b, [magnitude(b, x), divisor], audit);
  const up = b.op('lt', b.op('sub', divisor, rest), b.op('add', rest, b.op('and', quotient, 1)));
  const negative = b.op('xor', isNegative(b, x), isNegative(b, y));
  return b.op('select', negative, 0, b.op('add', quotient, b.convert(up, 'u32')));
}
