// Whole numbers as 32-bit integers. The low bits of any whole number can be had, and they are its value where its
// range fits. A whole number that needs more is a float (wide-wholes.ts) or a pair of words (pairs.ts).
import { constant, type Value } from '@tessamp/ir';
import { TO_LOW_BITS } from '@tessamp/ir/internal';
import {
  type ComputedNode,
  isJoin,
  isRounding,
  isStatic,
  isSumOrProduct,
  type Node,
  type RoundingOp,
} from '../frontend/graph.js';
import { between, fits, FRACTION, INT32, magnitude, NOT_FINITE, type Range, UINT32 } from '../numbers/intervals.js';
import { declaredType } from '../numbers/kinds.js';
import type { Use } from '../numbers/numbers.js';
import type { Emitter } from './emitter.js';
import { staticExponent } from './floats.js';
import { extremum, type Integer, magnitudeOf, remainder } from './integers.js';

/** A higher power is left to the math library. */
export const MAX_UNROLLED_POWER = 8;

export function integerType({ min, max }: Range): 'i32' | 'u32' {
  return min >= 0 && max > INT32.max && max <= UINT32.max ? 'u32' : 'i32';
}

/** Bits as the integer that they stand for, whose finite values are in `range`. */
export function asInteger({ b }: Emitter, bits: Value, range: Range): Integer {
  return { value: b.convert(bits, integerType(range)), isNatural: range.min >= 0 && range.max <= INT32.max };
}

/** The value of a whole number that fits 32 bits. */
export function smallWhole(l: Emitter, use: Use): Integer {
  return asInteger(l, valueBits(l, use), l.numbers.rangeOf(use));
}

/** The low bits of JavaScript's value, which past 2^53 has been rounded. */
export function valueBits(l: Emitter, use: Use): Value {
  return l.numbers.isRounded(use.node) ? floatBits(l, l.float(use, 'f64'), l.numbers.rangeOf(use)) : lowBits(l, use);
}

/** The true low bits, even of a sum or a product past 2^53. The infinities and NaN give 0. */
export function lowBits(l: Emitter, use: Use): Value {
  const { node } = use;
  const bits = finiteBits(l, node);
  const needsTest = (isSumOrProduct(node) || isJoin(node)) && l.numbers.rangeOf(use).may & NOT_FINITE;
  return needsTest ? l.b.op('select', isFinite(l, use), bits, 0) : bits;
}

/** The low bits of a float that is in `range`. */
export function floatBits(l: Emitter, x: Value, range: Range): Value {
  const { b } = l;
  // Such a number need not be truncated or wrapped, which would take nine operations.
  const isPlain = x.type === 'f64' && fits(range, between(-(2 ** 51), 2 ** 51)) && !l.avoidsDoubles;
  return isPlain ? b.op('lowBits', b.op('add', x, TO_LOW_BITS)) : b.convert(x, 'i32');
}

/** The true low bits where the number is finite, and anything where a sum, a product or a join is not. */
export function finiteBits(l: Emitter, node: Node): Value {
  const { numbers } = l;
  if (node.op === 'constant') return l.constant('i32', node);
  if (declaredType(node)) return l.b.convert(l.own(node), declaredType(node) === 'u32' ? 'u32' : 'i32');
  const range = numbers.rangeOf({ node });
  const type = integerType(range);
  if (isJoin(node)) return l.joined(node, 'bits', type, (arm) => finiteBits(l, arm.node));
  const viaFloat = (): Value => floatBits(l, l.float({ node }, numbers.isSingle({ node }) ? 'f32' : 'f64'), range);
  return l.form(node, 'bits', type, integerCode(l, node) ?? viaFloat);
}

/** How to compute a node's low bits without its value as a float, if there is a way. */
export function integerCode(l: Emitter, node: ComputedNode): (() => Value) | undefined {
  const { b, numbers } = l;
  const range = numbers.rangeOf({ node });
  const uses = numbers.usesOf(node);
  const [x, y] = uses as [Use, Use];
  if (isRounding(node)) return () => l.integer(x, node.op as RoundingOp);
  if (range.may & FRACTION) return undefined;
  const bits = (use: Use): Value => b.convert(finiteBits(l, use.node), integerType(range));
  if (isSumOrProduct(node)) return () => b.op(node.op as 'add', ...uses.map(bits));
  if (node.op === 'pow') return powerCode(l, node, range);
  const small = (use: Use): Integer => smallWhole(l, use);
  const areSmall = uses.every((use) => numbers.isSmall(use));
  const arePairs = (): boolean => l.avoidsDoubles && uses.every((use) => numbers.isPair(use));
  switch (node.op) {
    case 'rem':
      return areSmall ? () => remainder(b, small(x), small(y)) : undefined;
    case 'min':
    case 'max': {
      const { op } = node;
      if (areSmall) return () => extremum(b, op, small(x), small(y));
      return arePairs() ? () => b.op('select', takesFirst(l, node), bits(x), bits(y)) : undefined;
    }
    case 'abs':
      if (areSmall) return () => magnitudeOf(b, small(x));
      return arePairs() ? () => b.op('select', takesFirst(l, node), bits(x), b.op('neg', bits(x))) : undefined;
    case 'sign':
      if (!areSmall) return undefined;
      return () => {
        const { value } = small(x);
        return b.op('sub', b.convert(b.op('lt', 0, value), 'i32'), b.convert(b.op('lt', value, 0), 'i32'));
      };
    default:
      return undefined;
  }
}

/** Whether a `min`, a `max` or an `abs` gives its first operand. */
export function takesFirst(l: Emitter, node: ComputedNode): Value {
  const [x, y = { node: { op: 'constant', args: [], value: 0 } }] = l.numbers.usesOf(node) as [Use, Use?];
  return l.form(node, 'first', 'bool', () => (node.op === 'min' ? l.compare('lt', x, y) : l.compare('lt', y, x)));
}

function powerCode(l: Emitter, node: ComputedNode, range: Range): (() => Value) | undefined {
  const { b, numbers } = l;
  const [base, exponent] = numbers.usesOf(node) as [Use, Use];
  if (range.may & NOT_FINITE || magnitude(range) >= 2 ** 53 || !numbers.isSmall(exponent)) return undefined;
  const one = constant('i32', 1);
  const times = (x: Value, y: Value): Value => b.op('mul', x, y);
  const bitsOf = (use: Use): Value => b.convert(valueBits(l, use), 'i32');
  const { max } = numbers.rangeOf(exponent);
  if (isStatic(base.node) && base.node.value === 2 && max < 32) return () => b.op('shl', one, bitsOf(exponent));
  const count = staticExponent(node);
  if (count <= MAX_UNROLLED_POWER) return () => Array<Value>(count).fill(bitsOf(base)).reduce(times, one);
  // By squaring, with one step for each bit that the exponent can have.
  return () => {
    const power = bitsOf(exponent);
    let [square, product]: Value[] = [bitsOf(base), one] as Value[];
    for (let bit = 1; bit <= max; bit *= 2, square = times(square!, square!)) {
      product = times(product!, b.op('select', b.op('ne', b.op('and', power, bit), 0), square!, 1));
    }
    return product!;
  };
}

/** The divisor of a remainder or a rounded quotient of small whole numbers, which alone can make that not finite. */
export function smallDivisor({ numbers }: Emitter, node: ComputedNode): [dividend: Use, divisor: Use] | undefined {
  const division = isRounding(node) ? numbers.graph.argsOf(node)[0]! : node;
  if (division.op !== (division === node ? 'rem' : 'div')) return undefined;
  const uses = numbers.usesOf(division as ComputedNode) as [Use, Use];
  return uses.every((use) => numbers.isSmall(use)) ? uses : undefined;
}

/** A sum or a product that overflowed counts as finite, since it still has low bits. */
export function isFinite(l: Emitter, use: Use): Value {
  const { b, numbers } = l;
  const { node } = use;
  if (!(numbers.rangeOf(use).may & NOT_FINITE)) return constant('bool', 1);
  if (node.op === 'constant') return l.hosted('bool', { name: 'isFinite', evaluate: Number.isFinite }, node);
  if (isJoin(node)) return l.joined(node, 'finite', 'bool', (arm) => isFinite(l, arm));
  return l.form(node, 'finite', 'bool', () => {
    if (isSumOrProduct(node) && integerCode(l, node)) {
      return numbers
        .usesOf(node)
        .map((operand) => isFinite(l, operand))
        .reduce((all, one) => b.op('and', all, one));
    }
    const divisor = smallDivisor(l, node)?.[1];
    if (divisor) return b.op('ne', smallWhole(l, divisor).value, 0);
    return b.op('lt', b.op('abs', l.float({ node }, numbers.isSingle({ node }) ? 'f32' : 'f64')), Infinity);
  });
}
