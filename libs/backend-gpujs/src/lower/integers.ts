// Lowers one integer operation: to a single float operation where the ranges allow, and to halves otherwise.
import type { BitOp, IntegerOp, Value } from '@tessamp/ir';
import { intersect, isWithin, type Range, rangeOf, unexpected } from '@tessamp/ir/internal';
import * as halves from './halves.js';
import { HALF, type Halves } from './halves.js';
import { fitsOneFloat, type Whole, whole, type Wholes } from './wholes.js';

/** An integer in one float, or in its low and its high half. */
export interface Word {
  readonly signed: boolean;
  readonly range: Range;
  readonly parts: readonly Value[];
}

/** The word's range must fit one float, however it is held. */
export function asWhole(w: Wholes, word: Word): Whole {
  const { parts, range } = word;
  return whole(parts.length === 1 ? parts[0]! : halves.join(w, asHalves(w, word), range.min < 0).value, range);
}

export function asHalves(w: Wholes, word: Word): Halves {
  const { parts, range } = word;
  if (parts.length === 1) return halves.wrap(w, asWhole(w, word));
  const half = (value: Value, max: number): Whole =>
    value.kind === 'constant' ? w.of(value.value) : whole(value, rangeOf(0, Math.min(max, HALF - 1)));
  const largest = range.min < 0 ? Infinity : range.max;
  return { low: half(parts[0]!, largest), high: half(parts[1]!, Math.floor(largest / HALF)) };
}

/** The floats that hold a result known to be in `range`: one if that is enough, and otherwise two. */
export function partsOf(w: Wholes, result: Whole | Halves, range: Range): Value[] {
  if (fitsOneFloat(range)) return [('value' in result ? result : halves.join(w, result, range.min < 0)).value];
  const { low, high } = 'value' in result ? halves.wrap(w, result) : result;
  return [low.value, high.value];
}

/** The word in whichever form it has. */
export function contentOf(w: Wholes, word: Word): Whole | Halves {
  return word.parts.length === 1 ? asWhole(w, word) : asHalves(w, word);
}

export function compareIntegers(w: Wholes, op: 'eq' | 'ne' | 'lt' | 'le', a: Word, b: Word): Value {
  if (op === 'ne') return w.builder.op('not', compareIntegers(w, 'eq', a, b));
  if (fitsOneFloat(a.range) && fitsOneFloat(b.range)) return w[op](asWhole(w, a), asWhole(w, b));
  const [x, y] = [asHalves(w, a), asHalves(w, b)];
  return op === 'eq' ? halves.equal(w, x, y) : halves.compare(w, op, x, y, a.signed);
}

/** An operation whose operands and result are all integers. */
export function integerOperation(
  w: Wholes,
  op: IntegerOp | 'convert',
  args: readonly Word[],
  result: Range,
): Whole | Halves {
  const [a, b = a] = args as [Word, Word?];
  if (op === 'shl' || op === 'shr') return shift(w, op, a, b, result);
  const isNarrow = fitsOneFloat(result) && args.every(({ range }) => fitsOneFloat(range));
  const narrow = isNarrow ? narrowOperation(w, op, asWhole(w, a), asWhole(w, b)) : undefined;
  return narrow ?? wideOperation(w, op, asHalves(w, a), asHalves(w, b), a.signed);
}

/** A result that fits one float has not wrapped. */
function narrowOperation(w: Wholes, op: IntegerOp | 'convert', a: Whole, b: Whole): Whole | undefined {
  switch (op) {
    case 'convert':
      return a;
    case 'add':
    case 'sub':
    case 'mul':
      return w[op](a, b);
    case 'min':
    case 'max':
      return w.extreme(op, a, b);
    case 'neg':
      return w.sub(0, a);
    case 'not':
      return w.sub(-1, a);
    case 'abs':
      return w.abs(a);
    case 'div':
    case 'rem': {
      const [x, y] = [w.abs(a), w.extreme('max', w.abs(b), 1)];
      const quotient = w.quotient(x, y);
      const sign = (operand: Whole): Whole => w.select(w.lt(operand, 0), -1, 1);
      if (op === 'rem') return w.mul(w.sub(x, w.mul(quotient, y)), sign(a));
      return w.mul(w.mul(quotient, sign(a)), w.select(w.eq(b, 0), 0, sign(b)));
    }
    default:
      return undefined;
  }
}

function wideOperation(w: Wholes, op: IntegerOp | 'convert', a: Halves, b: Halves, signed: boolean): Whole | Halves {
  switch (op) {
    case 'convert':
      return a;
    case 'add':
      return halves.add(w, a, b);
    case 'sub':
      return halves.subtract(w, a, b);
    case 'mul':
      return halves.multiply(w, a, b);
    case 'mulHi':
      return halves.multiplyHigh(w, a, b, signed);
    case 'div':
      return halves.divide(w, a, b, signed).quotient;
    case 'rem':
      return halves.divide(w, a, b, signed).remainder;
    case 'min':
      return halves.choose(w, halves.compare(w, 'lt', a, b, signed), a, b);
    case 'max':
      return halves.choose(w, halves.compare(w, 'lt', a, b, signed), b, a);
    case 'neg':
      return halves.subtract(w, halves.wrap(w, w.of(0)), a);
    case 'abs':
      return signed ? halves.negateIf(w, halves.isNegative(w, a), a) : a;
    case 'not':
      return { low: w.sub(HALF - 1, a.low), high: w.sub(HALF - 1, a.high) };
    case 'and':
    case 'or':
    case 'xor':
      return halves.bitwise(w, op, a, b);
    case 'clz':
      return halves.leadingZeros(w, a);
    default:
      return unexpected(op satisfies BitOp | 'shl' | 'shr' | 'eq' | 'ne' | 'lt' | 'le');
  }
}

function shift(w: Wholes, op: 'shl' | 'shr', a: Word, b: Word, result: Range): Whole | Halves {
  const count = isWithin(b.range, rangeOf(0, 31)) ? asWhole(w, b) : w.mod(asHalves(w, b).low, 32);
  if (fitsOneFloat(a.range) && fitsOneFloat(result)) {
    const scaled = w.mul(asWhole(w, a), w.power(op === 'shl' ? 2 : 0.5, count));
    return op === 'shl' ? scaled : w.floor(scaled);
  }
  const bits = asHalves(w, a);
  return op === 'shl' ? halves.shiftLeft(w, bits, count) : halves.shiftRight(w, bits, count, a.signed);
}

/** Truncates and wraps. From 2^55 up every float is a multiple of 2^32, and NaN fails the comparison too. */
export function integerFromFloat(w: Wholes, x: Value): Halves {
  const { builder } = w;
  const kept = builder.op('select', builder.op('lt', builder.op('abs', x), 2 ** 55), builder.op('trunc', x), 0);
  return halves.wrap(w, whole(builder.convert(kept, 'f64'), rangeOf(-(2 ** 55), 2 ** 55)));
}

export function floatFromInteger(w: Wholes, word: Word): Value {
  const { builder } = w;
  const content = contentOf(w, word);
  const { value } = 'value' in content ? content : halves.join(w, content, word.signed);
  const zeros = intersect(word.range, rangeOf(0));
  if (zeros.min > zeros.max) return builder.convert(value, 'f32');
  // A product may have left -0, which is no integer. A shader compiler would drop the addition.
  const positive = w.dialect.isGl
    ? builder.op('select', builder.op('eq', value, 0), 0, value)
    : builder.op('add', value, 0);
  return builder.convert(positive, 'f32');
}
