// Whole numbers below 2^53 as two 32-bit words, for accelerators whose binary64 is in software. The low word is the
// one that wholes.ts computes anyway, and this adds the signed high word.
import { constant, type Value } from '@tessamp/ir';
import { TO_LOW_BITS } from '@tessamp/ir/internal';
import { type ComparisonOp, type ComputedNode, isJoin } from '../frontend/graph.js';
import { magnitude } from '../numbers/intervals.js';
import type { Use } from '../numbers/numbers.js';
import type { Emitter, FloatType } from './emitter.js';
import { finiteBits, smallWhole, takesFirst } from './wholes.js';

const HIGH_WORD = { name: 'high word', evaluate: (value: number): number => Math.floor(value / 2 ** 32) };

export function usesPair(l: Emitter, use: Use): boolean {
  return l.avoidsDoubles && l.numbers.isWhole(use.node) && l.numbers.isPair(use);
}

function lowWord(l: Emitter, { node }: Use): Value {
  return l.b.convert(finiteBits(l, node), 'u32');
}

export function highWord(l: Emitter, use: Use): Value {
  const { node } = use;
  if (l.numbers.isSmall(use)) {
    const { value, isNatural } = smallWhole(l, use);
    return isNatural || value.type === 'u32' ? constant('i32', 0) : l.b.op('shr', value, 31);
  }
  if (node.op === 'constant') return l.hosted('i32', HIGH_WORD, node);
  if (!l.wide.has(node)) l.wide.set(node, 'pair');
  if (isJoin(node)) return l.joined(node, 'high', 'i32', (arm) => highWord(l, arm));
  return l.form(node, 'high', 'i32', () => computeHigh(l, node));
}

/** As `highWord`, for a whole number of any size. */
export function anyHighWord(l: Emitter, use: Use): Value {
  if (l.numbers.isSmall(use) || usesPair(l, use)) return highWord(l, use);
  const { b } = l;
  return b.convert(b.op('floor', b.op('mul', l.float(use, l.numbers.isSingle(use) ? 'f32' : 'f64'), 2 ** -32)), 'i32');
}

function computeHigh(l: Emitter, node: ComputedNode): Value {
  const { b } = l;
  const uses = l.numbers.usesOf(node);
  const [[x, y], [xHigh, yHigh]] = [uses.map((use) => lowWord(l, use)), uses.map((use) => highWord(l, use))] as [
    [Value, Value],
    [Value, Value],
  ];
  const signed = (value: Value): Value => b.convert(value, 'i32');
  const negated = (): Value => b.op('sub', b.op('neg', xHigh), signed(b.op('ne', x, 0)));
  switch (node.op) {
    case 'add':
      return b.op('add', b.op('add', xHigh, yHigh), signed(b.op('lt', lowWord(l, { node }), x)));
    case 'sub':
      return b.op('sub', b.op('sub', xHigh, yHigh), signed(b.op('lt', x, y)));
    case 'mul': {
      const crossed = b.op('add', b.op('mul', signed(x), yHigh), b.op('mul', xHigh, signed(y)));
      return b.op('add', signed(b.op('mulHi', x, y)), crossed);
    }
    case 'neg':
      return negated();
    default:
      return b.op('select', takesFirst(l, node), xHigh, node.op === 'abs' ? negated() : yHigh);
  }
}

export function comparePairs(l: Emitter, op: ComparisonOp, x: Use, y: Use): Value {
  const { b } = l;
  const [xHigh, yHigh] = [highWord(l, x), highWord(l, y)];
  const byLow = b.op(op, lowWord(l, x), lowWord(l, y));
  return b.op('select', b.op('eq', xHigh, yHigh), byLow, b.op(op, xHigh, yHigh));
}

export function pairToFloat(l: Emitter, use: Use, type: FloatType): Value {
  const { b } = l;
  const [high, low] = [highWord(l, use), lowWord(l, use)];
  if (type === 'f64' && magnitude(l.numbers.rangeOf(use)) < 2 ** 51) {
    // Adding the pair to the bits of a large constant leaves one subtraction to be done in software.
    return b.op('sub', b.op('fromBits', b.convert(b.op('add', high, 0x43380000), 'u32'), low), TO_LOW_BITS);
  }
  // With a signed low word, a small negative number is not the difference of two large ones.
  const carried = b.op('add', high, b.convert(b.op('shr', low, 31), 'i32'));
  return b.op('add', b.op('mul', b.convert(carried, type), 2 ** 32), b.convert(b.convert(low, 'i32'), type));
}
