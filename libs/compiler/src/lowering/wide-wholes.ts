// Whole numbers as floats. Binary64 gives JavaScript's value by definition, and is the last resort: integers and
// binary32 are used wherever they give the same.
import { constant, type Value } from '@tessamp/ir';
import { type ComputedNode, isJoin, isRounding, isSelection, isStatic, isSumOrProduct } from '../frontend/graph.js';
import { fits32, FRACTION, magnitude, MINUS_INFINITY, MINUS_ZERO, PLUS_INFINITY } from '../numbers/intervals.js';
import { declaredType } from '../numbers/kinds.js';
import type { Use } from '../numbers/numbers.js';
import type { Emitter, FloatType } from './emitter.js';
import { floatOperation, staticExponent } from './floats.js';
import { pairToFloat, usesPair } from './pairs.js';
import { asInteger, finiteBits, integerCode, MAX_UNROLLED_POWER, smallDivisor, smallWhole } from './wholes.js';

/** As `f32`, it is rounded once. */
export function wholeToFloat(l: Emitter, use: Use, type: FloatType): Value {
  const { b, numbers } = l;
  const node = use.node as ComputedNode;
  if (declaredType(node)) return b.convert(l.own(node), type);
  if (comesFromInteger(l, use)) return b.convert(smallWhole(l, use).value, type);
  if (computesInSingle(l, node) && (type === 'f32' || numbers.isSingle({ node })))
    return b.convert(inFloat(l, node, 'f32'), type);
  if (isPlain(l, node) && !numbers.isSmall(use) && usesPair(l, use)) return pairToFloat(l, use, type);
  // As an operand of a binary32 fraction, a power need only be as accurate as that is.
  const isRough = type === 'f32' && node.op === 'pow' && l.avoidsDoubles && !numbers.isSingle({ node });
  return b.convert(inFloat(l, node, isRough ? 'f32' : 'f64'), type);
}

/** Whether `wholeToFloat` may give -0. */
export function hasSignedZero(l: Emitter, use: Use): boolean {
  const isComputed = use.node.op !== 'constant' && !declaredType(use.node);
  return isComputed && !!(l.numbers.rangeOf(use).may & MINUS_ZERO) && !comesFromInteger(l, use);
}

function comesFromInteger(l: Emitter, use: Use): boolean {
  const node = use.node as ComputedNode;
  return isPlain(l, node) && l.numbers.isSmall(use) && (isJoin(node) || !!integerCode(l, node));
}

/** Whether its bits as an integer are all that there is to a whole number. */
function isPlain(l: Emitter, node: ComputedNode): boolean {
  return !l.numbers.isRounded(node) && !l.numbers.keepsSign(node) && !l.numbers.roundsFloat(node);
}

/** The narrowest float that holds a whole number exactly. */
export function exactFloat(l: Emitter, use: Use): Value {
  return l.float(use, l.numbers.isSingle(use) ? 'f32' : 'f64');
}

/** Whether binary32 gives the node's value, rounded once. */
function computesInSingle(l: Emitter, node: ComputedNode): boolean {
  const { numbers } = l;
  const operands = numbers.operandsOf(node);
  if (numbers.roundsFloat(node)) return numbers.widthOf(operands[0]!.node) === 'f32';
  if (divisionInIntegers(l, node)) return true;
  if (isJoin(node)) return numbers.isSingle({ node });
  const isExact =
    isSumOrProduct(node) || isSelection(node) || isRounding(node) || node.op === 'sign' || node.op === 'rem';
  return isExact && operands.every((use) => numbers.isWhole(use.node) && numbers.isSingle(use));
}

/** The operands of a division that integers can do, but for a divisor of zero. */
function divisionInIntegers(l: Emitter, node: ComputedNode): [Use, Use] | undefined {
  const { numbers } = l;
  const operands = node.op === 'rem' || (isRounding(node) && l.avoidsDoubles) ? smallDivisor(l, node) : undefined;
  if (!operands || numbers.keepsSign(node) || numbers.keepsSign(operands[1].node)) return undefined;
  return fits32({ ...numbers.rangeOf({ node }), may: 0 }) ? operands : undefined;
}

function inFloat(l: Emitter, node: ComputedNode, type: FloatType): Value {
  const { b, numbers } = l;
  if (type === 'f64') l.wide.set(node, type);
  if (isJoin(node)) return l.joined(node, type, type, (arm) => l.float(arm, type));
  return l.form(node, type, type, () => {
    const uses = numbers.usesOf(node);
    const [x, y] = uses as [Use, Use];
    const division = divisionInIntegers(l, node);
    if (division) {
      const [dividend, divisor] = division.map((use) => smallWhole(l, use).value) as [Value, Value];
      const finite = b.convert(asInteger(l, finiteBits(l, node), numbers.rangeOf({ node })).value, type);
      const signed = (): Value => b.op('select', b.op('lt', dividend, 0), -Infinity, constant(type, Infinity));
      const byZero = node.op === 'rem' ? NaN : b.op('select', b.op('eq', dividend, 0), NaN, signed());
      return b.op('select', b.op('eq', divisor, 0), byZero, finite);
    }
    if (!numbers.isWhole(x.node) && node.op !== 'pow') {
      return floatOperation(l, node, [numbers.hasExactForm(x.node) ? l.exact(x) : l.own(x.node)]);
    }
    const args = uses.map((use) => l.float(use, type));
    if (isRounding(node) && !(numbers.rangeOf(x).may & FRACTION)) return args[0]!;
    if (node.op === 'rem' && !numbers.keepsSign(node)) return wholeRemainder(l, node, [x, y], args as [Value, Value]);
    const range = numbers.rangeOf({ node });
    const count =
      node.op === 'pow' && !(range.may & FRACTION) && magnitude(range) < 2 ** 53 ? staticExponent(node) : NaN;
    if (count >= 1 && count <= MAX_UNROLLED_POWER)
      return Array<Value>(count)
        .fill(args[0]!)
        .reduce((p, q) => b.op('mul', p, q));
    return floatOperation(l, node, args);
  });
}

/** The library's `fmod` has a loop, which keeps it off vectors. */
function wholeRemainder(
  l: Emitter,
  node: ComputedNode,
  [x, y]: [Use, Use],
  [dividend, divisor]: [Value, Value],
): Value {
  const { b, numbers } = l;
  const [top, bottom] = [numbers.rangeOf(x), numbers.rangeOf(y)];
  const byDivision = (): Value =>
    b.op('sub', dividend, b.op('mul', b.op('trunc', b.op('div', dividend, divisor)), divisor));
  const byLibrary = (): Value => floatOperation(l, node, [dividend, divisor]);
  const isPowerOfTwo =
    isStatic(y.node) &&
    y.node.value >= 1 &&
    y.node.value <= 2 ** 64 &&
    Number.isInteger(Math.log2(y.node.value)) &&
    2 ** Math.log2(y.node.value) === y.node.value;
  // In software, the library's remainder is no longer than a division alone.
  if (dividend.type === 'f64' && l.avoidsDoubles) return byLibrary();
  if (isPowerOfTwo) return byDivision();
  if (dividend.type === 'f32' || (top.may | bottom.may) & FRACTION) return byLibrary();
  // Below 2^53, the quotient of two integers never rounds up to an integer.
  const tests = [
    ...(magnitude(top) < 2 ** 53 ? [] : [b.op('lt', b.op('abs', dividend), 2 ** 53)]),
    ...(bottom.may & (PLUS_INFINITY | MINUS_INFINITY) || magnitude(bottom) === Infinity
      ? [b.op('lt', b.op('abs', divisor), Infinity)]
      : []),
  ];
  if (tests.length === 0) return byDivision();
  const result = { type: dividend.type };
  b.set(result, byDivision());
  b.if(
    b.op(
      'not',
      tests.reduce((all, one) => b.op('and', all, one)),
    ),
    () => b.set(result, byLibrary()),
  );
  return b.get(result);
}
