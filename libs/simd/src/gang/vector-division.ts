// Integer division on vectors, which no instruction does. A zero divisor gives zero.
import type { ScalarType } from '@tessamp/ir';
import { constantOf, type Node } from '../graph/code.js';
import { scalarOp } from './scalar-ops.js';
import { convert, wholeToBits } from './vector-conversions.js';
import type { VectorUnit } from './vector-unit.js';

/** `scalar` is the divisor, where all lanes have the same. */
export function remainder(unit: VectorUnit, type: ScalarType, a: Node, b: Node, scalar: Node | undefined): Node {
  const rest = unit.int('sub', a, unit.int('mul', divide(unit, type, a, b, scalar), b));
  return scalar && constantOf(scalar) ? rest : unit.code.op('vec.andnot', rest, unit.int('eq', b, unit.words(0)));
}

export function divide(unit: VectorUnit, type: ScalarType, a: Node, b: Node, scalar: Node | undefined): Node {
  const { code } = unit;
  // A reciprocal pays only if it is computed outside the loop.
  if (!scalar || (scalar.scope.loopDepth === code.scope.loopDepth && scalar.scope.depth > 0)) {
    // A quotient of 32-bit integers in binary64 never rounds up to a whole number.
    const [x, y, doubles] = [convert(unit, [a], type, 'f64'), convert(unit, [b], type, 'f64'), unit.typeOf('f64')];
    const quotients = x.map((half, k) => code.op(`${doubles}.trunc`, code.op(`${doubles}.div`, half, y[k]!)));
    return code.op('vec.andnot', wholeToBits(unit, quotients), unit.int('eq', b, unit.words(0)));
  }
  if (type === 'u32') return divideUnsigned(unit, a, scalar);
  const known = constantOf(scalar);
  const size = known === undefined ? scalarOp(code, 'abs', type, type, [scalar]) : code.int(Math.abs(known));
  const sign = unit.int('shr_s', known !== undefined && known > 0 ? a : code.op('vec.xor', a, b), 31);
  return unit.int('sub', code.op('vec.xor', divideUnsigned(unit, unit.int('abs', a), size), sign), sign);
}

/**
 * Multiplies by a 33-bit reciprocal, after Granlund and Montgomery. What depends on the divisor alone is pure, so
 * it is computed outside the loops over work-items.
 */
function divideUnsigned(unit: VectorUnit, a: Node, divisor: Node): Node {
  const { code } = unit;
  const known = constantOf(divisor);
  if (known && (known & (known - 1)) === 0) return unit.int('shr_u', a, 31 - Math.clz32(known));
  const wide = (value: number): Node => code.constant('i64', value);
  const nonzero = code.op('select', divisor, 1, divisor);
  const bits = known
    ? code.int(32 - Math.clz32(known - 1))
    : code.op('i32.sub', 32, code.op('i32.clz', code.op('i32.sub', nonzero, 1)));
  const d = code.op('i64.extend_i32_u', nonzero);
  const excess = code.op('i64.sub', code.op('i64.shl', wide(1), code.op('i64.extend_i32_u', bits)), d);
  const reciprocal = code.op('i32.wrap_i64', code.op('i64.div_u', code.op('i64.shl', excess, wide(32)), d));
  const high = unit.mulHi('u', a, unit.int('splat', code.op('i32.add', reciprocal, 1)));
  const first = known ? code.int(1) : code.op('i32.ne', bits, 0);
  const mean = unit.int('add', high, unit.int('shr_u', unit.int('sub', a, high), first));
  const quotient = unit.int('shr_u', mean, known ? constantOf(bits)! - 1 : code.op('i32.sub', bits, first));
  return known ? quotient : code.op('vec.and', quotient, unit.splat('bool', code.op('i32.ne', divisor, 0))[0]!);
}
