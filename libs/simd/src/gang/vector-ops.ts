// The IR's operations on vectors.
import { type FloatOp, type IntegerOp, isFloat, type OpName, type ScalarType } from '@tessamp/ir';
import { unexpected } from '@tessamp/ir/internal';
import { constantOf, type Node } from '../graph/code.js';
import { floatOpName, signOf } from './scalar-ops.js';
import { convert } from './vector-conversions.js';
import { divide, remainder } from './vector-division.js';
import { isWords, type Vector, type VectorUnit } from './vector-unit.js';

export interface Operand {
  readonly vector: Vector;
  /** The value of every lane, where they are known to agree. */
  readonly scalar: Node | undefined;
}

export function blend(unit: VectorUnit, mask: Node, then: Vector, otherwise: Vector): Vector {
  const { code } = unit;
  return (then.length === 1 ? [mask] : unit.widenMask(mask)).map((lanes, k) => {
    const [a, b] = [then[k]!, otherwise[k]!];
    const { family, member: test } = lanes.op;
    const [p, q] = lanes.args;
    if (test.startsWith('lt') && ((a === p && b === q) || (a === q && b === p))) {
      const op = family[0] === 'i' ? `${a === p ? 'min' : 'max'}${test.slice(2)}` : a === p ? 'pmin' : 'pmax';
      return code.op(`${family}.${op}`, b, a);
    }
    if (isWords(b, 0)) return code.op('vec.and', a, lanes);
    if (isWords(a, 0)) return code.op('vec.andnot', b, lanes);
    // A masked `n++` or `n += k`.
    if (a.op.name === `${unit.typeOf('i32')}.add` && a.args[0] === b) {
      const step = a.args[1]!;
      return isWords(step, 1) ? unit.int('sub', b, lanes) : unit.int('add', b, code.op('vec.and', step, lanes));
    }
    return code.op('vec.bitselect', a, b, lanes);
  });
}

/** `type` is the first operand's. */
export function vectorOp(
  unit: VectorUnit,
  op: OpName,
  type: ScalarType,
  result: ScalarType,
  args: readonly Operand[],
): Vector {
  const [a, b, c] = args.map(({ vector }) => vector) as [Vector, Vector, Vector];
  switch (op) {
    case 'select':
      return blend(unit, a[0]!, b, c);
    case 'convert':
      return convert(unit, a, type, result);
    case 'bitcast':
      return a;
    case 'highBits':
      return [unit.shuffle(a[0]!, a[1]!, (word) => 2 * word + 1)];
    case 'lowBits':
      return [unit.lowWords(a)];
    case 'fromBits':
      return [0, unit.width / 2].map((first) =>
        unit.shuffle(b[0]!, a[0]!, (word) => first + (word >> 1) + (word & 1) * unit.width),
      );
  }
  op satisfies IntegerOp | FloatOp;
  if (!isFloat(type)) return [integerOp(unit, op as IntegerOp, type, args)];
  const halves = a.map((_, k) => floatOp(unit, op as FloatOp, type, args, k));
  return result === 'bool' && type === 'f64' ? [unit.lowWords(halves)] : halves;
}

function floatOp(unit: VectorUnit, op: FloatOp, type: ScalarType, args: readonly Operand[], half: number): Node {
  const { code } = unit;
  const family = unit.typeOf(type);
  const nodes = args.map(({ vector }) => vector[half]!);
  const bound = args[1]?.scalar && constantOf(args[1].scalar);
  if ((op === 'min' || op === 'max') && bound !== undefined && !Number.isNaN(bound) && !Object.is(bound, -0)) {
    // One instruction in place of eight: against a constant, only -0 needs care.
    const picked = code.op(`${family}.p${op}`, ...nodes);
    return op === 'max' && bound === 0 ? code.op(`${family}.add`, picked, nodes[1]!) : picked;
  }
  return code.op(floatOpName(family, op), ...nodes);
}

function integerOp(unit: VectorUnit, op: IntegerOp, type: ScalarType, args: readonly Operand[]): Node {
  const { code } = unit;
  const nodes = args.map(({ vector }) => vector[0]!);
  const [a, b] = nodes as [Node, Node];
  const [sign, scalar] = [signOf(type), args[1]?.scalar];
  switch (op) {
    case 'and':
    case 'or':
    case 'xor':
    case 'not':
      return code.op(`vec.${op}`, ...nodes);
    case 'abs':
      return type === 'u32' ? a : unit.int('abs', a);
    case 'min':
    case 'max':
    case 'lt':
    case 'le':
      return unit.int(`${op}_${sign}`, a, b);
    case 'mul': {
      const factor = (scalar && constantOf(scalar)) ?? 0;
      const isPower = factor > 0 && (factor & (factor - 1)) === 0;
      return isPower ? unit.int('shl', a, 31 - Math.clz32(factor)) : unit.int('mul', a, b);
    }
    case 'mulHi':
      return unit.mulHi(sign, a, b);
    case 'div':
      return divide(unit, type, a, b, scalar);
    case 'rem':
      return remainder(unit, type, a, b, scalar);
    case 'shl':
    case 'shr':
      return scalar ? unit.int(op === 'shl' ? op : `shr_${sign}`, a, scalar) : unit.shiftByLane(op, sign, a, b);
    case 'clz':
      return leadingZeros(unit, a);
    case 'ctz':
      return unit.countOnes(code.op('vec.andnot', unit.int('add', a, unit.words(-1)), a));
    case 'popcnt':
      return unit.countOnes(a);
    case 'reverse':
      return unexpected(op);
    default:
      return unit.int(op satisfies 'add' | 'sub' | 'neg' | 'eq' | 'ne', ...nodes);
  }
}

/** Reads the exponent of the word as a float. Clearing the ninth bit from the top keeps that from rounding up. */
function leadingZeros(unit: VectorUnit, a: Node): Node {
  const [float] = convert(unit, [unit.code.op('vec.andnot', a, unit.int('shr_u', a, 8))], 'i32', 'f32');
  // A sign bit makes the count negative, and zero makes it 158.
  const count = unit.int('sub', unit.words(158), unit.int('shr_u', float!, 23));
  return unit.int('min_s', unit.int('max_s', count, unit.words(0)), unit.words(32));
}
