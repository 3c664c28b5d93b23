// The table of pure operations: their types, and their meaning as JavaScript. A new name fails the type check here,
// and in each back end's lowering.
import { f32FromBits, f32ToBits, f64FromBits, f64HighBits, f64LowBits, mulHi, umulHi } from '@tessamp/lang';
import { countOnes, countTrailingZeros, reverseBits } from '@tessamp/lang/internal';
import { isFloat, isInteger, NARROW, type ScalarType } from './scalars.js';

/** Added to a whole number below 2^51, it leaves that number's low bits at the bottom of the significand. */
export const TO_LOW_BITS: number = 1.5 * 2 ** 52;

/** Each gives a `bool`. */
export type ComparisonOp = 'eq' | 'ne' | 'lt' | 'le';
/** On integers and floats alike. */
export type NumberOp = 'add' | 'sub' | 'mul' | 'div' | 'neg' | 'abs' | 'min' | 'max' | ComparisonOp;
/** On booleans, and bit by bit on integers. */
export type LogicOp = 'and' | 'or' | 'xor' | 'not';
/** A target may lack these. */
export type BitOp = 'ctz' | 'popcnt' | 'reverse';
/** On operands of one integer type. */
export type IntegerOp = NumberOp | LogicOp | BitOp | 'rem' | 'shl' | 'shr' | 'clz' | 'mulHi';
/** On operands of one float type. */
export type FloatOp = NumberOp | 'sqrt' | 'floor' | 'ceil' | 'trunc' | 'nearest';
/** These choose a value, or carry one to another type. */
export type TransferOp = 'select' | 'convert' | 'bitcast' | 'highBits' | 'lowBits' | 'fromBits';
/** The name of a pure operation. */
export type OpName = IntegerOp | FloatOp | TransferOp;

type Evaluate = (a: number, b: number, c: number) => number;

export interface OpDefinition {
  /** Whether the operation exists for these operand and result types. */
  readonly accepts: (args: readonly ScalarType[], result: ScalarType) => boolean;
  /** The result before it is rounded or wrapped to its type. `type` is the first operand's. */
  readonly meaning: (type: ScalarType, result: ScalarType) => Evaluate;
  /** The result's type. Only `convert` has to be told it. */
  readonly result: (args: readonly ScalarType[]) => ScalarType;
  readonly commutes?: true;
  /** It takes about ten times as long as an addition. */
  readonly slow?: true;
}

type Trait = 'commutes' | 'slow';
type TypeTest = (type: ScalarType) => boolean;
const isNumber: TypeTest = (type) => type !== 'bool';
const hasBits: TypeTest = (type) => !isFloat(type);

/** Operands and result all of one type. */
function closed(arity: number, test: TypeTest, meaning: OpDefinition['meaning'], trait?: Trait): OpDefinition {
  const accepts: OpDefinition['accepts'] = (args, to) =>
    args.length === arity && test(to) && args.every((type) => type === to);
  return { accepts, meaning, result: (args) => args[0]!, ...(trait && { [trait]: true }) };
}

function comparison(holds: (a: number, b: number) => boolean, trait?: Trait): OpDefinition {
  return {
    accepts: (args, to) => args.length === 2 && to === 'bool' && args[0] === args[1] && isNumber(args[0]!),
    meaning: () => (a, b) => (holds(a, b) ? 1 : 0),
    result: () => 'bool',
    ...(trait && { [trait]: true }),
  };
}

/** `signatures` gives the result's type for each list of operand types. */
function fixed(signatures: Readonly<Record<string, ScalarType>>, meaning: OpDefinition['meaning']): OpDefinition {
  return { accepts: (args, to) => signatures[args.join()] === to, meaning, result: (args) => signatures[args.join()]! };
}

function roundToEven(x: number): number {
  const up = Math.round(x);
  return up - x === 0.5 && up % 2 !== 0 ? up - 1 : up;
}

export const OPS: Readonly<Record<OpName, OpDefinition>> = {
  add: closed(2, isNumber, () => (a, b) => a + b, 'commutes'),
  sub: closed(2, isNumber, () => (a, b) => a - b),
  mul: closed(2, isNumber, (type) => (isInteger(type) ? Math.imul : (a, b) => a * b), 'commutes'),
  // Integers truncate, x / 0 and x % 0 are 0, and -2^31 / -1 wraps.
  div: closed(2, isNumber, () => (a, b) => a / b, 'slow'),
  rem: closed(2, isInteger, () => (a, b) => a % b, 'slow'),
  neg: closed(1, isNumber, () => (a) => -a),
  abs: closed(1, isNumber, () => Math.abs),
  // As in JavaScript, NaN wins and -0 is below 0.
  min: closed(2, isNumber, () => (a, b) => Math.min(a, b), 'commutes'),
  max: closed(2, isNumber, () => (a, b) => Math.max(a, b), 'commutes'),
  sqrt: closed(1, isFloat, () => Math.sqrt, 'slow'),
  floor: closed(1, isFloat, () => Math.floor),
  ceil: closed(1, isFloat, () => Math.ceil),
  trunc: closed(1, isFloat, () => Math.trunc),
  nearest: closed(1, isFloat, () => roundToEven),
  and: closed(2, hasBits, () => (a, b) => a & b, 'commutes'),
  or: closed(2, hasBits, () => (a, b) => a | b, 'commutes'),
  xor: closed(2, hasBits, () => (a, b) => a ^ b, 'commutes'),
  not: closed(1, hasBits, () => (a) => ~a),
  // Counts are taken modulo 32. `shr` keeps the sign of an `i32`.
  shl: closed(2, isInteger, () => (a, b) => a << b),
  shr: closed(2, isInteger, (type) => (type === 'i32' ? (a, b) => a >> b : (a, b) => a >>> b)),
  clz: closed(1, isInteger, () => Math.clz32),
  ctz: closed(1, isInteger, () => countTrailingZeros),
  popcnt: closed(1, isInteger, () => countOnes),
  reverse: closed(1, isInteger, () => reverseBits),
  mulHi: closed(2, isInteger, (type) => (type === 'i32' ? mulHi : umulHi)),
  eq: comparison((a, b) => a === b, 'commutes'),
  ne: comparison((a, b) => a !== b, 'commutes'),
  lt: comparison((a, b) => a < b),
  le: comparison((a, b) => a <= b),
  select: {
    accepts: (args, to) => args.length === 3 && args[0] === 'bool' && args[1] === to && args[2] === to,
    meaning: () => (condition, a, b) => (condition ? a : b),
    result: (args) => args[1]!,
  },
  // Between two different number types. A float becomes an integer as in `x | 0`: it is truncated and wrapped
  // modulo 2^32, and NaN and the infinities give 0.
  convert: {
    accepts: (args, to) => args.length === 1 && isNumber(args[0]!) && isNumber(to) && args[0] !== to,
    meaning: () => (a) => a,
    result: (args) => args[0]!,
  },
  bitcast: fixed({ f32: 'u32', u32: 'f32' }, (type) => (type === 'f32' ? f32ToBits : f32FromBits)),
  highBits: fixed({ f64: 'u32' }, () => f64HighBits),
  lowBits: fixed({ f64: 'u32' }, () => f64LowBits),
  fromBits: fixed({ 'u32,u32': 'f64' }, () => f64FromBits),
};

/** The operation as a JavaScript function. `type` is its first operand's. */
export function evaluator(op: OpName, type: ScalarType, result: ScalarType): Evaluate {
  const exact = OPS[op].meaning(type, result);
  const narrow = NARROW[result];
  return (a, b, c) => narrow(exact(a, b, c));
}
