// Any number made an integer: by a bit operator, a store, a function such as `Math.floor`, or its use as an index.
import { constant, type Value } from '@tessamp/ir';
import { escapeFormat, TO_LOW_BITS } from '@tessamp/ir/internal';
import { type ComputedNode, constantNode, isJoin, type OperatorNode } from '../frontend/graph.js';
import * as interval from '../numbers/intervals.js';
import { between, fits, FRACTION, INT32, UINT32 } from '../numbers/intervals.js';
import type { Use } from '../numbers/numbers.js';
import type { Emitter, IntegerMode } from './emitter.js';
import { clampToByte, roundHalfUp } from './floats.js';
import { divide, dividesEvenly, divideToByte, type Integer, squareRoot } from './integers.js';
import { highWord, usesPair } from './pairs.js';
import { finiteBits, floatBits, isFinite, lowBits, smallWhole, valueBits } from './wholes.js';
import { exactFloat } from './wide-wholes.js';

const ON_HOST: Readonly<Record<IntegerMode, (value: number) => number>> = {
  wrap: Number,
  clamp: (value) => Uint8ClampedArray.of(value)[0]!,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  round: Math.round,
};

export function toInteger(l: Emitter, use: Use, mode: IntegerMode): Value {
  const { numbers } = l;
  const { node } = use;
  if (node.op === 'constant')
    return l.hosted('i32', { name: mode === 'wrap' ? '' : mode, evaluate: ON_HOST[mode] }, node);
  if (numbers.isWhole(node)) {
    if (mode === 'clamp') return clampWhole(l, use);
    if (mode === 'wrap') return lowBits(l, use);
    return numbers.rangeOf(use).may & FRACTION ? fromFloat(l, l.float(use, 'f64'), use, mode) : valueBits(l, use);
  }
  if (numbers.kinds.isQuotient(node)) return inIntegers(l, node, mode) ?? fromFloat(l, l.exact(use), use, mode);
  if (!numbers.hasExactForm(node)) return fromFloat(l, l.own(node), use, mode);
  return isJoin(node)
    ? l.joined(node, mode, 'i32', (arm) => toInteger(l, arm, mode))
    : fromFloat(l, l.exact(use), use, mode);
}

function fromFloat(l: Emitter, x: Value, use: Use, mode: IntegerMode): Value {
  const { b } = l;
  if (mode === 'clamp') return clampToByte(b, x);
  if (mode === 'wrap') return b.convert(x, 'i32');
  const whole = mode === 'round' ? roundHalfUp(b, x) : b.op(mode, x);
  return x.type === 'f32'
    ? b.convert(whole, 'i32')
    : floatBits(l, whole, interval.arithmeticRange(mode, l.numbers.rangeOf(use)));
}

function clampWhole(l: Emitter, use: Use): Value {
  const { b, numbers } = l;
  if (numbers.isSmall(use)) return clampToByte(b, smallWhole(l, use).value);
  if (!usesPair(l, use))
    return clampToByte(b, numbers.rangeOf(use).may & FRACTION ? l.float(use, 'f64') : l.float(use, 'f32'));
  const bound = (value: number): Use => ({ node: constantNode(value) });
  const capped = b.op('select', l.compare('lt', use, bound(255)), b.convert(finiteBits(l, use.node), 'i32'), 255);
  return b.op('select', l.compare('lt', bound(0), use), capped, 0);
}

/** The operands of a quotient, a root or a logarithm, if they all fit 32 bits. */
function smallOperands(l: Emitter, node: ComputedNode): [Integer, Integer] | undefined {
  const uses = l.numbers.usesOf(node);
  return uses.every((use) => l.numbers.isSmall(use))
    ? (uses.map((use) => smallWhole(l, use)) as [Integer, Integer])
    : undefined;
}

/** The binary64 answer made an integer, by integer arithmetic alone. */
function inIntegers(l: Emitter, node: ComputedNode, mode: IntegerMode): Value | undefined {
  const { b, numbers } = l;
  const uses = numbers.usesOf(node);
  const rounding = mode === 'wrap' ? 'trunc' : mode;
  if (node.op === 'div') {
    // Only here does the sign of an infinity show.
    const operands = rounding === 'clamp' && numbers.keepsSign(uses[1]!.node) ? undefined : smallOperands(l, node);
    return operands && (rounding === 'clamp' ? divideToByte(b, ...operands) : divide(b, rounding, ...operands));
  }
  const name = node.op === 'math' ? node.name : node.op;
  const isDown = rounding === 'floor' || rounding === 'trunc';
  const squares = (): boolean =>
    fits(uses.map((use) => interval.square(numbers.rangeOf(use))).reduce(interval.add), UINT32);
  if (!l.avoidsDoubles || !(name === 'sqrt' || (name === 'log2' && isDown) || (name === 'hypot' && squares())))
    return undefined;
  const operands = smallOperands(l, node)?.map(({ value }) => value);
  if (!operands) return undefined;
  const unsigned = operands.map((value) => b.convert(value, 'u32'));
  // The root of a negative number and the logarithm of 0 are not finite, so they become 0, as those of 0 and 1 do.
  const n =
    name === 'hypot'
      ? unsigned.map((side) => b.op('mul', side, side)).reduce((sum, square) => b.op('add', sum, square))
      : b.convert(b.op('max', operands[0]!, name === 'log2' ? 1 : 0), 'u32');
  if (name === 'log2') return b.op('sub', 31, b.op('clz', n));
  const root = squareRoot(b, isDown ? 'floor' : rounding === 'ceil' ? 'ceil' : 'round', n);
  return rounding === 'clamp' ? b.op('min', root, 255) : root;
}

/** The low bits of an index in this range are negative, and so out of range, unless they are its value. */
const SAFE_TO_WRAP = /*#__PURE__*/ between(INT32.min - 1, UINT32.max);

export function lowerIndex(l: Emitter, node: OperatorNode, of: string): Value {
  const { b, numbers } = l;
  const [use] = numbers.usesOf(node) as [Use];
  const operand = use.node;
  const bits = (): Value => b.convert(l.integer(use, 'trunc'), 'i32');
  if (numbers.isLibrary) return bits();
  const fault = (valid: Value, format: string, args: Value[], index: Value = bits()): Value => {
    const text = `Index ${format} of \`${escapeFormat(of)}\` is fractional or out of range. Round it, for example with \`Math.floor\`.`;
    b.if(b.op('not', valid), () =>
      b.emit({ kind: 'report', severity: 'fault', format: text, args, position: node.position }),
    );
    return index;
  };
  if (operand.op === 'constant') return fault(constant('bool', 0), '%.9g', [l.constant('f32', operand)]);
  const limits = numbers.graph.usersOf(node).every((user) => 'place' in user) ? SAFE_TO_WRAP : INT32;
  const range = numbers.rangeOf(use);
  const isWhole = numbers.isWhole(operand);
  if (isWhole && fits(range, limits)) return bits();
  if (isWhole && fits({ ...range, may: range.may & FRACTION }, limits) && !numbers.isRounded(operand)) {
    return fault(isFinite(l, use), 'NaN', [], b.convert(finiteBits(l, operand), 'i32'));
  }
  if (usesPair(l, use))
    return fault(b.op('eq', highWord(l, use), b.op('shr', bits(), 31)), '%.9g', [l.float(use, 'f32')]);
  const division = operand.op === 'div' && !isWhole && fits({ ...range, may: 0 }, limits) && smallOperands(l, operand);
  if (division)
    return fault(
      dividesEvenly(b, ...division),
      '%d / %d',
      division.map(({ value }) => value),
    );
  const real = isWhole ? exactFloat(l, use) : numbers.hasExactForm(operand) ? l.exact(use) : l.own(operand);
  // Only a whole number passes the check, so the conversion need not truncate or wrap, which would take nine operations.
  const index = b.convert(real.type === 'f64' ? b.op('lowBits', b.op('add', real, TO_LOW_BITS)) : real, 'i32');
  return fault(b.op('eq', b.convert(index, real.type), real), '%.9g', [real], index);
}
