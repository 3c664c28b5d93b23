// The IR's operations on one value. A `bool` is an `i32` that is 0 or 1.
import { type FloatOp, type IntegerOp, isFloat, type OpName, type ScalarType } from '@tessamp/ir';
import { TO_LOW_BITS, unexpected } from '@tessamp/ir/internal';
import { type Code, constantOf, type Node } from '../graph/code.js';

export function machineType(type: ScalarType): 'i32' | 'f32' | 'f64' {
  return type === 'bool' || type === 'u32' ? 'i32' : type;
}

export function signOf(type: ScalarType): 's' | 'u' {
  return type === 'i32' ? 's' : 'u';
}

/** `type` is the first operand's. */
export function scalarOp(code: Code, op: OpName, type: ScalarType, result: ScalarType, args: readonly Node[]): Node {
  const [a, b, c] = args as [Node, Node, Node];
  switch (op) {
    case 'select':
      return code.op('select', b, c, a);
    case 'convert':
      return convert(code, a, type, result);
    case 'bitcast':
      return code.op(type === 'f32' ? 'i32.reinterpret_f32' : 'f32.reinterpret_i32', a);
    case 'highBits':
      return highWord(code, code.op('i64.reinterpret_f64', a));
    case 'lowBits':
      return code.op('i32.wrap_i64', code.op('i64.reinterpret_f64', a));
    case 'fromBits':
      return code.op('f64.reinterpret_i64', joinWords(code, a, b));
    default:
      op satisfies IntegerOp | FloatOp;
      return isFloat(type)
        ? code.op(floatOpName(type, op as FloatOp), ...args)
        : integerOp(code, op as IntegerOp, type, args);
  }
}

/** The graph has each of these under the IR's name and with its meaning, for scalars and vectors. */
export function floatOpName(family: string, op: FloatOp): string {
  type Arithmetic = 'add' | 'sub' | 'mul' | 'div' | 'neg' | 'abs' | 'min' | 'max' | 'sqrt';
  return `${family}.${op satisfies Arithmetic | 'floor' | 'ceil' | 'trunc' | 'nearest' | 'eq' | 'ne' | 'lt' | 'le'}`;
}

function widen(code: Code, value: Node, sign: 's' | 'u'): Node {
  return code.op(`i64.extend_i32_${sign}`, value);
}

export function joinWords(code: Code, high: Node, low: Node): Node {
  return code.op('i64.or', code.op('i64.shl', widen(code, high, 'u'), code.constant('i64', 32)), widen(code, low, 'u'));
}

export function highWord(code: Code, value: Node): Node {
  return code.op('i32.wrap_i64', code.op('i64.shr_u', value, code.constant('i64', 32)));
}

function integerOp(code: Code, op: IntegerOp, type: ScalarType, args: readonly Node[]): Node {
  const [a, b] = args as [Node, Node];
  const sign = signOf(type);
  switch (op) {
    case 'neg':
      return code.op('i32.sub', 0, a);
    case 'abs':
      return type === 'u32' ? a : code.op('select', code.op('i32.sub', 0, a), a, code.op('i32.lt_s', a, 0));
    case 'min':
    case 'max':
      return code.op('select', a, b, code.op(`i32.${op === 'min' ? 'lt' : 'gt'}_${sign}`, a, b));
    case 'not':
      return type === 'bool' ? code.op('i32.eqz', a) : code.op('i32.xor', a, -1);
    case 'mulHi':
      return highWord(code, code.op('i64.mul', widen(code, a, sign), widen(code, b, sign)));
    case 'div':
    case 'rem':
      return divide(code, op, sign, a, b);
    case 'shr':
    case 'lt':
    case 'le':
      return code.op(`i32.${op}_${sign}`, a, b);
    case 'reverse':
      return unexpected(op);
    default:
      return code.op(
        `i32.${op satisfies 'add' | 'sub' | 'mul' | 'and' | 'or' | 'xor' | 'shl' | 'clz' | 'ctz' | 'popcnt' | 'eq' | 'ne'}`,
        ...args,
      );
  }
}

/** A processor traps on a zero divisor and on -2^31 / -1. In both cases the quotient is the product. */
function divide(code: Code, op: 'div' | 'rem', sign: 's' | 'u', a: Node, b: Node): Node {
  const divisor = constantOf(b);
  if (divisor && divisor !== -1) return code.op(`i32.${op}_${sign}`, a, b);
  const ordinary = sign === 's' ? code.op('i32.gt_u', code.op('i32.add', b, 1), 1) : b;
  const exact = code.op(`i32.${op}_${sign}`, a, code.op('select', b, 1, ordinary));
  return op === 'rem' ? exact : code.op('i32.mul', exact, code.op('select', 1, b, ordinary));
}

function convert(code: Code, value: Node, from: ScalarType, to: ScalarType): Node {
  if (!isFloat(from)) return isFloat(to) ? code.op(`${to}.convert_i32_${signOf(from)}`, value) : value;
  if (to === 'f32') return code.op('f32.demote_f64', value);
  const wide = from === 'f32' ? code.op('f64.promote_f32', value) : value;
  if (to === 'f64') return wide;
  // Takes off the multiple of 2^32, exactly. NaN is what the infinities become.
  const by = (op: string, x: Node, y: number): Node => code.op(`f64.${op}`, x, code.constant('f64', y));
  const turns = by('mul', code.op('f64.trunc', by('mul', wide, 2 ** -32)), 2 ** 32);
  const rest = code.op('f64.sub', code.op('f64.trunc', wide), turns);
  const bits = code.op('i32.wrap_i64', code.op('i64.reinterpret_f64', by('add', rest, TO_LOW_BITS)));
  return code.op('select', bits, 0, code.op('f64.eq', rest, rest));
}
