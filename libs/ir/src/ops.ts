// The table of pure operations: their types, and their meaning as JavaScript. Adding one is a row here and a
// lowering in each back end.
import { f32FromBits, f32ToBits, f64FromBits, f64HighBits, f64LowBits, mulHi, umulHi } from '@tessamp/lang';
import type { ElementType } from '@tessamp/lang';
import type { NumberType } from '@tessamp/lang/internal';
import type { ScalarType } from './types.js';

/** Added to a whole number below 2^51, it leaves that number's low bits at the bottom of the significand. */
export const TO_LOW_BITS: number = 1.5 * 2 ** 52;

export type OpName =
  | 'add'
  | 'sub'
  | 'mul'
  | 'div'
  | 'rem'
  | 'neg'
  | 'abs'
  | 'min'
  | 'max'
  | 'sqrt'
  | 'floor'
  | 'ceil'
  | 'trunc'
  | 'nearest'
  | 'and'
  | 'or'
  | 'xor'
  | 'not'
  | 'shl'
  | 'shr'
  | 'clz'
  | 'mulHi'
  | 'eq'
  | 'ne'
  | 'lt'
  | 'le'
  | 'select'
  | 'convert'
  | 'bitcast'
  | 'highBits'
  | 'lowBits'
  | 'fromBits';

type Evaluate = (a: number, b: number, c: number) => number;

export interface OpDefinition {
  /** Whether the operation exists for these operand and result types. */
  readonly accepts: (args: readonly ScalarType[], result: ScalarType) => boolean;
  /** The result before it is rounded or wrapped to its type. `type` is the first operand's. */
  readonly meaning: (type: ScalarType, result: ScalarType) => Evaluate;
}

export function isInteger(type: ScalarType): type is 'i32' | 'u32' {
  return type === 'i32' || type === 'u32';
}

export function isFloat(type: ScalarType): type is 'f32' | 'f64' {
  return type === 'f32' || type === 'f64';
}

/** The type that a kernel reads an element as. */
export function valueType(element: ElementType): NumberType {
  return element === 'u32' || element === 'f32' || element === 'f64' ? element : 'i32';
}

/** Rounds or wraps a number to each type. */
export const NARROW: Readonly<Record<ScalarType, (x: number) => number>> = {
  i32: (x) => x | 0,
  u32: (x) => x >>> 0,
  f32: (x) => Math.fround(x),
  f64: (x) => x,
  bool: (x) => x & 1,
};

type TypeTest = (type: ScalarType) => boolean;
const isNumber: TypeTest = (type) => type !== 'bool';
const hasBits: TypeTest = (type) => !isFloat(type);

/** Operands and result all of one type. */
function closed(arity: number, test: TypeTest, meaning: OpDefinition['meaning']): OpDefinition {
  return { accepts: (args, to) => args.length === arity && test(to) && args.every((type) => type === to), meaning };
}

function comparison(test: TypeTest, holds: (a: number, b: number) => boolean): OpDefinition {
  return {
    accepts: (args, to) => args.length === 2 && to === 'bool' && args[0] === args[1] && test(args[0]!),
    meaning: () => (a, b) => (holds(a, b) ? 1 : 0),
  };
}

function fixed(signatures: readonly string[], meaning: OpDefinition['meaning']): OpDefinition {
  return { accepts: (args, to) => signatures.includes(`${args.join(' ')} > ${to}`), meaning };
}

function roundToEven(x: number): number {
  const up = Math.round(x);
  return up - x === 0.5 && up % 2 !== 0 ? up - 1 : up;
}

export const OPS: Readonly<Record<OpName, OpDefinition>> = {
  add: closed(2, isNumber, () => (a, b) => a + b),
  sub: closed(2, isNumber, () => (a, b) => a - b),
  mul: closed(2, isNumber, (type) => (isInteger(type) ? Math.imul : (a, b) => a * b)),
  // Integers truncate, x / 0 and x % 0 are 0, and -2^31 / -1 wraps.
  div: closed(2, isNumber, () => (a, b) => a / b),
  rem: closed(2, isInteger, () => (a, b) => a % b),
  neg: closed(1, isNumber, () => (a) => -a),
  abs: closed(1, isNumber, () => Math.abs),
  // As in JavaScript, NaN wins and -0 is below 0.
  min: closed(2, isNumber, () => (a, b) => Math.min(a, b)),
  max: closed(2, isNumber, () => (a, b) => Math.max(a, b)),
  sqrt: closed(1, isFloat, () => Math.sqrt),
  floor: closed(1, isFloat, () => Math.floor),
  ceil: closed(1, isFloat, () => Math.ceil),
  trunc: closed(1, isFloat, () => Math.trunc),
  nearest: closed(1, isFloat, () => roundToEven),
  and: closed(2, hasBits, () => (a, b) => a & b),
  or: closed(2, hasBits, () => (a, b) => a | b),
  xor: closed(2, hasBits, () => (a, b) => a ^ b),
  not: closed(1, hasBits, () => (a) => ~a),
  // Counts are taken modulo 32. `shr` keeps the sign of an `i32`.
  shl: closed(2, isInteger, () => (a, b) => a << b),
  shr: closed(2, isInteger, (type) => (type === 'i32' ? (a, b) => a >> b : (a, b) => a >>> b)),
  clz: closed(1, isInteger, () => Math.clz32),
  mulHi: closed(2, isInteger, (type) => (type === 'i32' ? mulHi : umulHi)),
  eq: comparison(isNumber, (a, b) => a === b),
  ne: comparison(isNumber, (a, b) => a !== b),
  lt: comparison(isNumber, (a, b) => a < b),
  le: comparison(isNumber, (a, b) => a <= b),
  select: {
    accepts: (args, to) => args.length === 3 && args[0] === 'bool' && args[1] === to && args[2] === to,
    meaning: () => (condition, a, b) => (condition ? a : b),
  },
  // Between two different number types. A float becomes an integer as in `x | 0`: it is truncated and wrapped
  // modulo 2^32, and NaN and the infinities give 0.
  convert: {
    accepts: (args, to) => args.length === 1 && isNumber(args[0]!) && isNumber(to) && args[0] !== to,
    meaning: () => (a) => a,
  },
  bitcast: fixed(['f32 > u32', 'u32 > f32'], (type) => (type === 'f32' ? f32ToBits : f32FromBits)),
  highBits: fixed(['f64 > u32'], () => f64HighBits),
  lowBits: fixed(['f64 > u32'], () => f64LowBits),
  fromBits: fixed(['u32 u32 > f64'], () => f64FromBits),
};

/** The operation as a JavaScript function. `type` is its first operand's. */
export function evaluator(op: OpName, type: ScalarType, result: ScalarType): Evaluate {
  const exact = OPS[op].meaning(type, result);
  const narrow = NARROW[result];
  return (a, b, c) => narrow(exact(a, b, c));
}

/** The result type of every operation but `convert`, which must be told. */
export function resultType(op: Exclude<OpName, 'convert'>, args: readonly ScalarType[]): ScalarType {
  switch (op) {
    case 'eq':
    case 'ne':
    case 'lt':
    case 'le':
      return 'bool';
    case 'select':
      return args[1]!;
    case 'bitcast':
      return args[0] === 'f32' ? 'u32' : 'f32';
    case 'highBits':
    case 'lowBits':
      return 'u32';
    case 'fromBits':
      return 'f64';
    default:
      return args[0]!;
  }
}
