// The IR's operations on four lanes. A `bool` lane is all ones or all zeros, and four `f64` lanes take two vectors.
import { type FloatOp, type IntegerOp, isFloat, type OpName, type ScalarType } from '@tessamp/ir';
import { TO_LOW_BITS, unexpected } from '@tessamp/ir/internal';
import { type Code, constantOf, type Node } from '../wasm/code.js';
import { floatOpcode, scalarOp, signOf, wasmType } from './scalar-ops.js';

export type Vector = readonly Node[];

export interface Operand {
  readonly vector: Vector;
  /** The value of every lane, where they are known to agree. */
  readonly scalar: Node | undefined;
}

export const LANES: readonly number[] = [0, 1, 2, 3];

const SHAPES = { bool: 'i32x4', i32: 'i32x4', u32: 'i32x4', f32: 'f32x4', f64: 'f64x2' } as const;

export function shapeOf(type: ScalarType): 'i32x4' | 'f32x4' | 'f64x2' {
  return SHAPES[type];
}

/** Picks four of the eight words of two vectors. */
export function shuffle(code: Code, a: Node, b: Node, ...words: number[]): Node {
  const bytes = words.flatMap((word) => LANES.map((byte) => 4 * word + byte));
  return code.pure('i8x16.shuffle', bytes, a, b);
}

function constantVector(code: Code, type: ScalarType, value: number): Node {
  if (!isFloat(type)) return code.words(value);
  const [low, high] = new Int32Array((type === 'f32' ? Float32Array.of(value) : Float64Array.of(value)).buffer);
  return code.words(low!, high);
}

export function splat(code: Code, type: ScalarType, scalar: Node): Vector {
  const value = constantOf(scalar);
  const lanes =
    value !== undefined
      ? constantVector(code, type, type === 'bool' ? -value : value)
      : code.op(`${shapeOf(type)}.splat`, type === 'bool' ? code.op('i32.sub', 0, scalar) : scalar);
  return type === 'f64' ? [lanes, lanes] : [lanes];
}

export function extractLane(code: Code, type: ScalarType, vector: Vector, lane: number): Node {
  if (type === 'f64') return code.pure('f64x2.extract_lane', [lane & 1], vector[lane >> 1]!);
  const value = code.pure(`${shapeOf(type)}.extract_lane`, [lane], vector[0]!);
  return type === 'bool' ? code.op('i32.and', value, 1) : value;
}

export function fromLanes(code: Code, type: ScalarType, scalars: readonly Node[]): Vector {
  const shape = shapeOf(type);
  const join = ([first, ...rest]: readonly Node[]): Node =>
    rest.reduce(
      (all, next, k) => code.pure(`${shape}.replace_lane`, [k + 1], all, next),
      code.op(`${shape}.splat`, first!),
    );
  if (type === 'f64') return [join(scalars.slice(0, 2)), join(scalars.slice(2))];
  return [type === 'bool' ? code.op('i32x4.neg', join(scalars)) : join(scalars)];
}

export function blend(code: Code, mask: Node, then: Vector, otherwise: Vector): Vector {
  return (then.length === 1 ? [mask] : widenMask(code, mask)).map((lanes, k) => {
    const [a, b] = [then[k]!, otherwise[k]!];
    const [shape, test] = lanes.op.name.split('.') as [string, string];
    const [p, q] = lanes.args;
    if (test.startsWith('lt') && ((a === p && b === q) || (a === q && b === p))) {
      const op = shape === 'i32x4' ? `${a === p ? 'min' : 'max'}${test.slice(2)}` : a === p ? 'pmin' : 'pmax';
      return code.op(`${shape}.${op}`, b, a);
    }
    if (isWords(b, 0)) return code.op('v128.and', a, lanes);
    if (isWords(a, 0)) return code.op('v128.andnot', b, lanes);
    // A masked `n++` or `n += k`.
    if (a.op.name === 'i32x4.add' && a.args[0] === b) {
      const step = a.args[1]!;
      return isWords(step, 1)
        ? code.op('i32x4.sub', b, lanes)
        : code.op('i32x4.add', b, code.op('v128.and', step, lanes));
    }
    return code.op('v128.bitselect', a, b, lanes);
  });
}

/** A mask for each half of four `f64` lanes. One that came from comparing such lanes has them already. */
function widenMask(code: Code, mask: Node): Vector {
  const compared =
    mask.op.name === 'i8x16.shuffle' && mask.args.every(({ op }) => /^f64x2\.(eq|ne|lt|le)$/.test(op.name));
  return compared ? mask.args : [shuffle(code, mask, mask, 0, 0, 1, 1), shuffle(code, mask, mask, 2, 2, 3, 3)];
}

export function isWords(node: Node, word: number): boolean {
  return node.op.name === 'v128.const' && node.immediates.every((each) => each === word);
}

/** `type` is the first operand's. */
export function vectorOp(
  code: Code,
  op: OpName,
  type: ScalarType,
  result: ScalarType,
  args: readonly Operand[],
): Vector {
  const [a, b, c] = args.map(({ vector }) => vector) as [Vector, Vector, Vector];
  switch (op) {
    case 'select':
      return blend(code, a[0]!, b, c);
    case 'convert':
      return convert(code, a, type, result);
    case 'bitcast':
      return a;
    case 'highBits':
      return [shuffle(code, a[0]!, a[1]!, 1, 3, 5, 7)];
    case 'lowBits':
      return [lowWords(code, a)];
    case 'fromBits':
      return [shuffle(code, b[0]!, a[0]!, 0, 4, 1, 5), shuffle(code, b[0]!, a[0]!, 2, 6, 3, 7)];
  }
  op satisfies IntegerOp | FloatOp;
  if (!isFloat(type)) return [integerOp(code, op as IntegerOp, type, args)];
  const halves = a.map((_, k) => floatOp(code, op as FloatOp, type, args, k));
  return result === 'bool' && type === 'f64' ? [lowWords(code, halves)] : halves;
}

function lowWords(code: Code, [a, b]: Vector): Node {
  return shuffle(code, a!, b!, 0, 2, 4, 6);
}

function floatOp(code: Code, op: FloatOp, type: ScalarType, args: readonly Operand[], half: number): Node {
  const shape = shapeOf(type);
  const nodes = args.map(({ vector }) => vector[half]!);
  const bound = args[1]?.scalar && constantOf(args[1].scalar);
  if ((op === 'min' || op === 'max') && bound !== undefined && !Number.isNaN(bound) && !Object.is(bound, -0)) {
    // One instruction in place of eight: against a constant, only -0 needs care.
    const picked = code.op(`${shape}.p${op}`, ...nodes);
    return op === 'max' && bound === 0 ? code.op(`${shape}.add`, picked, nodes[1]!) : picked;
  }
  return code.op(floatOpcode(shape, op), ...nodes);
}

function integerOp(code: Code, op: IntegerOp, type: ScalarType, args: readonly Operand[]): Node {
  const nodes = args.map(({ vector }) => vector[0]!);
  const [a, b] = nodes as [Node, Node];
  const [sign, scalar] = [signOf(type), args[1]?.scalar];
  switch (op) {
    case 'and':
    case 'or':
    case 'xor':
    case 'not':
      return code.op(`v128.${op}`, ...nodes);
    case 'abs':
      return type === 'u32' ? a : code.op('i32x4.abs', a);
    case 'min':
    case 'max':
    case 'lt':
    case 'le':
      return code.op(`i32x4.${op}_${sign}`, a, b);
    case 'mul': {
      const factor = (scalar && constantOf(scalar)) ?? 0;
      return factor > 0 && (factor & (factor - 1)) === 0
        ? code.op('i32x4.shl', a, 31 - Math.clz32(factor))
        : code.op('i32x4.mul', a, b);
    }
    case 'mulHi':
      return mulHi(code, sign, a, b);
    case 'div':
      return divide(code, type, a, b, scalar);
    case 'rem':
      return remainder(code, type, a, b, scalar);
    case 'shl':
      return scalar ? code.op('i32x4.shl', a, scalar) : code.op('i32x4.mul', a, powerOfTwo(code, b));
    case 'shr':
      return scalar ? code.op(`i32x4.shr_${sign}`, a, scalar) : byLane(code, op, type, nodes);
    case 'clz':
      return leadingZeros(code, a);
    case 'ctz':
      return countOnes(code, code.op('v128.andnot', code.op('i32x4.add', a, code.words(-1)), a));
    case 'popcnt':
      return countOnes(code, a);
    case 'reverse':
      return unexpected(op);
    default:
      return code.op(`i32x4.${op satisfies 'add' | 'sub' | 'neg' | 'eq' | 'ne'}`, ...nodes);
  }
}

function countOnes(code: Code, a: Node): Node {
  const bytes = code.op('i8x16.popcnt', a);
  return code.op('i32x4.extadd_pairwise_i16x8_u', code.op('i16x8.extadd_pairwise_i8x16_u', bytes));
}

/** Reads the exponent of the word as a float. Clearing the ninth bit from the top keeps that from rounding up. */
function leadingZeros(code: Code, a: Node): Node {
  const float = code.op('f32x4.convert_i32x4_s', code.op('v128.andnot', a, code.op('i32x4.shr_u', a, 8)));
  // A sign bit makes the count negative, and zero makes it 158.
  const count = code.op('i32x4.sub', code.words(158), code.op('i32x4.shr_u', float, 23));
  return code.op('i32x4.min_s', code.op('i32x4.max_s', count, code.words(0)), code.words(32));
}

/** Builds -2^n as a float, since 2^31 itself would saturate. */
function powerOfTwo(code: Code, n: Node): Node {
  const exponent = code.op('i32x4.shl', code.op('v128.and', n, code.words(31)), 23);
  return code.op(
    'i32x4.neg',
    code.op('i32x4.trunc_sat_f32x4_s', code.op('i32x4.add', exponent, code.words(0xbf800000))),
  );
}

function byLane(code: Code, op: OpName, type: ScalarType, nodes: readonly Node[]): Node {
  const lane = (k: number): Node[] => nodes.map((node) => extractLane(code, type, [node], k));
  const scalars = LANES.map((k) => scalarOp(code, op, type, type, lane(k)));
  return fromLanes(code, type, scalars)[0]!;
}

function mulHi(code: Code, sign: 's' | 'u', a: Node, b: Node): Node {
  const [low, high] = ['low', 'high'].map((half) => code.op(`i64x2.extmul_${half}_i32x4_${sign}`, a, b));
  return shuffle(code, low!, high!, 1, 3, 5, 7);
}

function remainder(code: Code, type: ScalarType, a: Node, b: Node, scalar: Node | undefined): Node {
  const rest = code.op('i32x4.sub', a, code.op('i32x4.mul', divide(code, type, a, b, scalar), b));
  return scalar && constantOf(scalar) ? rest : code.op('v128.andnot', rest, code.op('i32x4.eq', b, code.words(0)));
}

function divide(code: Code, type: ScalarType, a: Node, b: Node, scalar: Node | undefined): Node {
  // A reciprocal pays only if it is computed outside the loop.
  if (!scalar || (scalar.scope.loopDepth === code.scope.loopDepth && scalar.scope.depth > 0)) {
    // A quotient of 32-bit integers in binary64 never rounds up to a whole number.
    const [x, y] = [convert(code, [a], type, 'f64'), convert(code, [b], type, 'f64')];
    const quotients = x.map((half, k) => code.op('f64x2.trunc', code.op('f64x2.div', half, y[k]!)));
    return code.op('v128.andnot', wholeToBits(code, quotients), code.op('i32x4.eq', b, code.words(0)));
  }
  if (type === 'u32') return divideUnsigned(code, a, scalar);
  const known = constantOf(scalar);
  const size = known === undefined ? scalarOp(code, 'abs', type, type, [scalar]) : code.int(Math.abs(known));
  const sign = code.op('i32x4.shr_s', known !== undefined && known > 0 ? a : code.op('v128.xor', a, b), 31);
  return code.op('i32x4.sub', code.op('v128.xor', divideUnsigned(code, code.op('i32x4.abs', a), size), sign), sign);
}

/**
 * Multiplies by a 33-bit reciprocal, after Granlund and Montgomery. What depends on the divisor alone is pure, so
 * it is computed outside the loops over work-items.
 */
function divideUnsigned(code: Code, a: Node, divisor: Node): Node {
  const known = constantOf(divisor);
  if (known && (known & (known - 1)) === 0) return code.op('i32x4.shr_u', a, 31 - Math.clz32(known));
  const wide = (value: number): Node => code.constant('i64', value);
  const nonzero = code.op('select', divisor, 1, divisor);
  const bits = known
    ? code.int(32 - Math.clz32(known - 1))
    : code.op('i32.sub', 32, code.op('i32.clz', code.op('i32.sub', nonzero, 1)));
  const d = code.op('i64.extend_i32_u', nonzero);
  const excess = code.op('i64.sub', code.op('i64.shl', wide(1), code.op('i64.extend_i32_u', bits)), d);
  const reciprocal = code.op('i32.wrap_i64', code.op('i64.div_u', code.op('i64.shl', excess, wide(32)), d));
  const high = mulHi(code, 'u', a, code.op('i32x4.splat', code.op('i32.add', reciprocal, 1)));
  const first = known ? code.int(1) : code.op('i32.ne', bits, 0);
  const mean = code.op('i32x4.add', high, code.op('i32x4.shr_u', code.op('i32x4.sub', a, high), first));
  const quotient = code.op('i32x4.shr_u', mean, known ? constantOf(bits)! - 1 : code.op('i32.sub', bits, first));
  return known ? quotient : code.op('v128.and', quotient, splat(code, 'bool', code.op('i32.ne', divisor, 0))[0]!);
}

/** The low 32 bits of whole numbers below 2^51. */
function wholeToBits(code: Code, wholes: Vector): Node {
  const bias = constantVector(code, 'f64', TO_LOW_BITS);
  const biased = wholes.map((half) => code.op('f64x2.add', half, bias));
  return lowWords(code, biased);
}

function convert(code: Code, value: Vector, from: ScalarType, to: ScalarType): Vector {
  const [a] = value as [Node];
  if (wasmType(from) === wasmType(to)) return value;
  // The unsigned conversions take eight instructions, and `x >>> 8` needs none of them.
  const isShifted = a.op.name === 'i32x4.shr_u' && ((constantOf(a.args[1]!) ?? 0) & 31) > 0;
  const sign = isShifted ? 's' : signOf(from);
  if (to === 'f64') {
    const widen = from === 'f32' ? 'f64x2.promote_low_f32x4' : `f64x2.convert_low_i32x4_${sign}`;
    return [code.op(widen, a), code.op(widen, shuffle(code, a, a, 2, 3, 2, 3))];
  }
  if (to === 'f32' && from !== 'f64') return [code.op(`f32x4.convert_i32x4_${sign}`, a)];
  if (to === 'f32') {
    const [low, high] = value.map((half) => code.op('f32x4.demote_f64x2_zero', half));
    return [shuffle(code, low!, high!, 0, 1, 4, 5)];
  }
  return [toInteger(code, value, from)];
}

function toInteger(code: Code, value: Vector, from: ScalarType): Node {
  const shape = shapeOf(from);
  const by = (op: string, x: Node, y: number): Node => code.op(`${shape}.${op}`, x, constantVector(code, from, y));
  const { low, high, nan, whole } = boundsOf(value[0]!, from);
  const size = Math.max(-low, high);
  const truncated = whole ? value : value.map((half) => code.op(`${shape}.trunc`, half));
  // Takes off the nearest multiple of 2^32, exactly. NaN is what the infinities become.
  const wrap = (x: Node): Node =>
    code.op(`${shape}.sub`, x, by('mul', code.op(`${shape}.nearest`, by('mul', x, 2 ** -32)), 2 ** 32));
  const number = (x: Node): Node => code.op('v128.and', x, code.op(`${shape}.eq`, x, x));
  if (from === 'f64')
    return wholeToBits(
      code,
      truncated.map((x) => (size >= 2 ** 51 ? number(wrap(x)) : nan ? number(x) : x)),
    );
  if (size < 2 ** 22) {
    const bias = 1.5 * 2 ** 23;
    return code.op(
      'i32x4.sub',
      by('add', nan ? number(truncated[0]!) : truncated[0]!, bias),
      constantVector(code, from, bias),
    );
  }
  const rest = wrap(value[0]!);
  return code.op('v128.xor', code.op('i32x4.trunc_sat_f32x4_s', rest), by('eq', rest, 2 ** 31));
}

/** What the last few operations show of a float vector: its bounds, whether it may be NaN, and whether it is whole. */
function boundsOf(
  { op, args, immediates }: Node,
  type: ScalarType,
): { low: number; high: number; nan: boolean; whole: boolean } {
  const [shape, name] = op.name.split('.') as [string, string];
  if (op.name === 'v128.const') {
    const [value, ...others] = new (type === 'f32' ? Float32Array : Float64Array)(Int32Array.from(immediates).buffer);
    if (others.every((other) => other === value))
      return { low: value!, high: value!, nan: false, whole: Number.isInteger(value) };
  } else if (shape === shapeOf(type) && ['floor', 'ceil', 'trunc', 'nearest'].includes(name)) {
    const { low, high, nan } = boundsOf(args[0]!, type);
    return { low: Math.floor(low), high: Math.ceil(high), nan, whole: true };
  } else if (
    shape === shapeOf(type) &&
    (name === 'pmin' || name === 'pmax') &&
    args.some((arg) => arg.args.length === 0)
  ) {
    // The first operand is kept when either is NaN, and the second then bounds nothing.
    const [a, b] = [boundsOf(args[0]!, type), boundsOf(args[1]!, type)];
    const pick = name === 'pmin' ? Math.min : Math.max;
    const [low, high] = [pick(a.low, b.low), pick(a.high, b.high)];
    return {
      low: b.nan ? Math.min(low, a.low) : low,
      high: b.nan ? Math.max(high, a.high) : high,
      nan: a.nan,
      whole: false,
    };
  } else if (op.name === `${shapeOf(type)}.add` && isWords(args[1]!, 0)) return boundsOf(args[0]!, type);
  else if (shape === shapeOf(type) && (name === 'add' || name === 'mul') && args.some((arg) => arg.args.length === 0)) {
    // A clamped value that is scaled, as a colour is on its way to a byte.
    const [a, b] = [boundsOf(args[0]!, type), boundsOf(args[1]!, type)];
    const ends = [a.low, a.high].flatMap((x) => [b.low, b.high].map((y) => (name === 'add' ? x + y : x * y)));
    const rounded = type === 'f32' ? ends.map(Math.fround) : ends;
    if (rounded.every(Number.isFinite))
      return { low: Math.min(...rounded), high: Math.max(...rounded), nan: a.nan || b.nan, whole: false };
  }
  return { low: -Infinity, high: Infinity, nan: true, whole: false };
}
