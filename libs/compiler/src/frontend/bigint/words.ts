// Unsigned 64-bit arithmetic on pairs of `u32` nodes, which wraps. Signs and overflow belong to operators.ts.
// Whatever is static is decided here, so that a check which cannot fail is never emitted.
import { evaluator, type IntegerOp } from '@tessamp/ir';
import { allConstant, arithmetic, cast, every, fold, logic } from '../arithmetic.js';
import type { Context } from '../context.js';
import { constantNode, isStatic, type Node, sameNode } from '../graph.js';

export interface Words {
  readonly low: Node;
  readonly high: Node;
}

type Operand = Node | number;

export const FALSE: Node = /*#__PURE__*/ constantNode(0);
export const TRUE: Node = /*#__PURE__*/ constantNode(1);
export const ZERO: Words = { low: FALSE, high: FALSE };

const nodeOf = (operand: Operand): Node => (typeof operand === 'number' ? constantNode(operand) : operand);

export function isLiteral(node: Node, value: number): boolean {
  return isStatic(node) && node.value === value;
}

/** An operation on `u32`s. A boolean operand is 0 or 1. */
export function word(cx: Context, name: IntegerOp, ...operands: Operand[]): Node {
  const args = operands.map(nodeOf);
  if (allConstant(args)) return fold(cx, `${name} of words`, evaluator(name, 'u32', 'u32'), args);
  const isCast = (arg: Node): boolean => arg.op === 'constant' || ('type' in arg && arg.type === 'u32');
  const words = args.map((arg) => (isCast(arg) ? arg : cast(cx, arg, 'u32')));
  return cx.emit({ op: 'primitive', name, operand: 'u32', type: 'u32' }, ...words);
}

export function is(cx: Context, a: Operand, op: 'lt' | 'le' | 'eq' | 'ne', b: Operand): Node {
  return arithmetic(cx, op, nodeOf(a), nodeOf(b));
}

export function not(cx: Context, flag: Node): Node {
  return logic(cx, 'not', flag);
}

export function all(cx: Context, ...flags: Node[]): Node {
  const open = flags.filter((flag) => !isLiteral(flag, 1));
  return open.some(isStatic) ? FALSE : every(cx, open);
}

export function any(cx: Context, ...flags: Node[]): Node {
  const open = flags.filter((flag) => !isLiteral(flag, 0));
  if (open.some(isStatic)) return TRUE;
  return open.length === 0 ? FALSE : open.reduce((some, flag) => logic(cx, 'or', some, flag));
}

const choose = (condition: number, a: number, b: number): number => (condition ? a : b);

/** Chooses between two numbers, without a branch. */
export function select(cx: Context, condition: Node, then: Operand, otherwise: Operand): Node {
  const [a, b] = [nodeOf(then), nodeOf(otherwise)];
  if (isStatic(condition) || sameNode(a, b)) return isLiteral(condition, 0) ? b : a;
  const nodes = [condition, a, b];
  if (allConstant(nodes)) return fold(cx, 'choose', choose, nodes);
  return cx.emit({ op: 'pick' }, condition.op === 'constant' ? condition : cast(cx, condition, 'i32'), b, a);
}

export function selectWords(cx: Context, condition: Node, a: Words, b: Words): Words {
  return { low: select(cx, condition, a.low, b.low), high: select(cx, condition, a.high, b.high) };
}

export function bitwise(cx: Context, op: 'and' | 'or' | 'xor', a: Words, b: Words): Words {
  return { low: word(cx, op, a.low, b.low), high: word(cx, op, a.high, b.high) };
}

export function equal(cx: Context, a: Words, b: Words): Node {
  return all(cx, is(cx, a.low, 'eq', b.low), is(cx, a.high, 'eq', b.high));
}

export function below(cx: Context, a: Words, b: Words): Node {
  return any(cx, is(cx, a.high, 'lt', b.high), all(cx, is(cx, a.high, 'eq', b.high), is(cx, a.low, 'lt', b.low)));
}

export function add(cx: Context, a: Words, b: Words): Words {
  const low = word(cx, 'add', a.low, b.low);
  return { low, high: word(cx, 'add', word(cx, 'add', a.high, b.high), is(cx, low, 'lt', b.low)) };
}

export function subtract(cx: Context, a: Words, b: Words): Words {
  const high = word(cx, 'sub', word(cx, 'sub', a.high, b.high), is(cx, a.low, 'lt', b.low));
  return { low: word(cx, 'sub', a.low, b.low), high };
}

export function multiply(cx: Context, a: Words, b: Words): Words {
  const crossed = word(cx, 'add', word(cx, 'mul', a.low, b.high), word(cx, 'mul', a.high, b.low));
  return { low: word(cx, 'mul', a.low, b.low), high: word(cx, 'add', word(cx, 'mulHi', a.low, b.low), crossed) };
}

/** Whether a product is below 2^64. */
export function productFits(cx: Context, a: Words, b: Words): Node {
  const isZero = (node: Node): Node => is(cx, node, 'eq', 0);
  return all(
    cx,
    any(cx, isZero(a.high), isZero(b.high)),
    isZero(word(cx, 'or', word(cx, 'mulHi', a.low, b.high), word(cx, 'mulHi', a.high, b.low))),
    is(cx, word(cx, 'mulHi', a.low, b.low), 'le', multiply(cx, a, b).high),
  );
}

/** Shifts `moved` by a count below 32, and fills it from its neighbour `from`. */
function funnel(cx: Context, op: 'shl' | 'shr', moved: Node, from: Node, count: Node): Node {
  if (isLiteral(count, 0)) return moved;
  const back = op === 'shl' ? 'shr' : 'shl';
  // Counts are taken modulo 32, so one that may be 0 needs two steps.
  const carried = isStatic(count)
    ? word(cx, back, from, 32 - count.value)
    : word(cx, back, word(cx, back, from, 1), word(cx, 'sub', 31, count));
  return word(cx, 'or', word(cx, op, moved, count), carried);
}

/** By any count. The word `fill` supplies the bits that come in. */
export function shift(cx: Context, op: 'shl' | 'shr', a: Words, count: Node, fill: Node = FALSE): Words {
  const within = word(cx, 'and', count, 31);
  const [leading, trailing] = op === 'shl' ? [a.high, a.low] : [a.low, a.high];
  const [first, second] = [funnel(cx, op, leading, trailing, within), funnel(cx, op, trailing, fill, within)];
  const isShort = is(cx, count, 'lt', 32);
  const ahead = select(cx, isShort, first, select(cx, is(cx, count, 'lt', 64), second, fill));
  const behind = select(cx, isShort, second, fill);
  return op === 'shl' ? { low: behind, high: ahead } : { low: ahead, high: behind };
}

/** Two steps of Knuth's long division, with 16-bit digits. The divisor has its top bit set, and exceeds `high`. */
function divideNormalised(cx: Context, { low, high }: Words, divisor: Node): Node {
  const w = word.bind(undefined, cx);
  const [top, bottom] = [w('shr', divisor, 16), w('and', divisor, 0xffff)];
  let [quotient, rest] = [FALSE, high];
  for (const next of [w('shr', low, 16), w('and', low, 0xffff)]) {
    const guess = w('div', rest, top);
    const [needed, left] = [w('mul', guess, bottom), w('or', w('shl', w('sub', rest, w('mul', guess, top)), 16), next)];
    // The guess is at most 2 too large.
    const excess = select(
      cx,
      is(cx, left, 'lt', needed),
      w('add', is(cx, divisor, 'lt', w('sub', needed, left)), 1),
      0,
    );
    const digit = w('sub', guess, excess);
    rest = w('sub', w('or', w('shl', rest, 16), next), w('mul', digit, divisor));
    quotient = w('or', w('shl', quotient, 16), digit);
  }
  return quotient;
}

/** It has no loop, so it runs on vectors. The method is that of Hacker's Delight, section 9-5. */
export function divide(cx: Context, a: Words, b: Words): { readonly quotient: Words; readonly remainder: Words } {
  const w = word.bind(undefined, cx);
  const isShort = is(cx, b.high, 'eq', 0);
  const count = w('clz', select(cx, isShort, b.low, b.high));
  // A one-word divisor first divides the high word. A longer one gives its leading word to an estimate.
  const high = select(cx, isShort, w('div', a.high, b.low), 0);
  const shifted = (words: Words): Words => ({
    low: w('shl', words.low, count),
    high: funnel(cx, 'shl', words.high, words.low, count),
  });
  const rest = shifted({ low: a.low, high: w('sub', a.high, w('mul', high, b.low)) });
  const divisor = shifted(b);
  const digits = divideNormalised(
    cx,
    selectWords(cx, isShort, rest, shift(cx, 'shr', a, TRUE)),
    select(cx, isShort, divisor.low, divisor.high),
  );
  // A longer divisor's estimate is the quotient, or 1 less.
  const low = select(cx, isShort, digits, w('sub', w('max', w('shr', digits, w('sub', 31, count)), 1), 1));
  const left = subtract(cx, a, multiply(cx, { low, high }, b));
  const isLow = all(cx, not(cx, isShort), not(cx, below(cx, left, b)));
  const remainder = selectWords(cx, isLow, subtract(cx, left, b), left);
  return {
    quotient: { low: w('add', low, isLow), high },
    remainder: { low: remainder.low, high: select(cx, isShort, 0, remainder.high) },
  };
}
