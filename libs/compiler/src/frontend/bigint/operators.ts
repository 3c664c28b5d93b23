// JavaScript's operators on bigints. Each gives the low 64 bits, and works out whether those are the whole value.
// That part is dead code unless something later needs the whole value, so a hash pays nothing for it.
import { arithmetic, cast, ensure, knownNumber } from '../arithmetic.js';
import type { Context } from '../context.js';
import { constantNode, type Node } from '../graph.js';
import type { Bigint } from '../terms.js';
import { ALL_BITS, constantBigint, ensureKept, exactly, lowBitsOf, onHost, signOf, signWord, whole } from './values.js';
import * as words from './words.js';
import { all, any, FALSE, is, isLiteral, not, select, word, type Words, ZERO } from './words.js';

type Operator = (cx: Context, a: Bigint, b: Bigint) => Bigint;

/** A result that is whole if both operands are and it `fits`, and whose low bits depend only on theirs. */
function combined(cx: Context, a: Bigint, b: Bigint, result: Words, negative: Node, ...fits: Node[]): Bigint {
  const validBits = word(cx, 'min', a.validBits, b.validBits);
  return { ...exactly(result, negative), fits: all(cx, a.fits, b.fits, ...fits), validBits };
}

const add: Operator = (cx, a, b) => {
  const sum = words.add(cx, a, b);
  const carries = words.below(cx, sum, a);
  const [both, either] = [all(cx, a.negative, b.negative), any(cx, a.negative, b.negative)];
  const negative = any(cx, both, all(cx, either, not(cx, all(cx, carries, a.fits, b.fits))));
  return combined(cx, a, b, sum, negative, any(cx, either, not(cx, carries)), any(cx, not(cx, both), carries));
};

const subtract: Operator = (cx, a, b) => {
  const borrows = words.below(cx, a, b);
  const [falls, rises] = [all(cx, a.negative, not(cx, b.negative)), all(cx, b.negative, not(cx, a.negative))];
  const negative = any(cx, falls, all(cx, borrows, not(cx, rises)), not(cx, all(cx, a.fits, b.fits)));
  const fits = [not(cx, all(cx, falls, borrows)), any(cx, not(cx, rises), borrows)];
  return combined(cx, a, b, words.subtract(cx, a, b), negative, ...fits);
};

const isZero = (cx: Context, a: Words): Node => words.equal(cx, a, ZERO);

function negatedIf(cx: Context, condition: Node, a: Words): Words {
  return words.selectWords(cx, condition, words.subtract(cx, ZERO, a), a);
}

/** It means something only where it fits, which that of -2^64 does not. */
function magnitude(cx: Context, a: Bigint): Bigint {
  const fits = all(cx, a.fits, not(cx, all(cx, a.negative, isZero(cx, a))));
  return { ...exactly(negatedIf(cx, a.negative, a)), fits };
}

function withSign(cx: Context, size: Words, negative: Node): Bigint {
  const result = exactly(negatedIf(cx, negative, size), all(cx, negative, not(cx, isZero(cx, size))));
  if (!isLiteral(size.high, 0)) return result;
  return { ...result, number: select(cx, negative, arithmetic(cx, 'sub', FALSE, size.low), size.low) };
}

function signsDiffer(cx: Context, a: Bigint, b: Bigint): Node {
  return all(cx, any(cx, a.negative, b.negative), not(cx, all(cx, a.negative, b.negative, a.fits, b.fits)));
}

const multiply: Operator = (cx, a, b) => {
  const [product, x, y] = [words.multiply(cx, a, b), magnitude(cx, a), magnitude(cx, b)];
  const fits = all(cx, x.fits, y.fits, words.productFits(cx, x, y));
  return combined(cx, a, b, product, all(cx, signsDiffer(cx, a, b), not(cx, all(cx, fits, isZero(cx, product)))), fits);
};

/** Specialises the kernel on a captured mask's or divisor's sign and size, which decide what else is computed. */
function settled(cx: Context, a: Bigint): Bigint {
  if (!a.constant) return a;
  const pinned = (flag: Node): Node => constantNode(knownNumber(cx, flag, 'A constant'));
  const high = isLiteral(pinned(is(cx, a.high, 'eq', 0)), 1) ? FALSE : a.high;
  return { ...a, high, negative: pinned(a.negative), fits: pinned(a.fits) };
}

const and: Operator = (cx, ...operands) => {
  const [a, b] = operands.map((operand) => settled(cx, operand)) as [Bigint, Bigint];
  const masks = (mask: Bigint, { validBits }: Bigint): Node =>
    all(cx, mask.fits, not(cx, mask.negative), isZero(cx, words.shift(cx, 'shr', mask, validBits)));
  const result = combined(cx, a, b, words.bitwise(cx, 'and', a, b), all(cx, a.negative, b.negative));
  const fits = any(cx, result.fits, masks(a, b), masks(b, a));
  return { ...result, fits, validBits: select(cx, fits, 64, result.validBits) };
};

function shiftLeft(cx: Context, a: Bigint, count: Node): Bigint {
  const result = words.shift(cx, 'shl', a, count);
  const returns = words.equal(cx, words.shift(cx, 'shr', result, count, signWord(cx, a)), a);
  return {
    ...exactly(result, a.negative),
    fits: all(cx, a.fits, returns, any(cx, not(cx, a.negative), is(cx, count, 'le', 64))),
    validBits: isLiteral(a.validBits, 64) ? ALL_BITS : word(cx, 'min', word(cx, 'add', a.validBits, count), 64),
  };
}

function shiftRight(cx: Context, a: Bigint, count: Node): Bigint {
  const left = word(cx, 'sub', a.validBits, word(cx, 'min', a.validBits, count));
  const result = words.shift(cx, 'shr', a, count, signWord(cx, a));
  return { ...exactly(result, a.negative), fits: a.fits, validBits: select(cx, a.fits, 64, left) };
}

/** A negative count shifts the other way. */
function shifting(forward: typeof shiftLeft, backward: typeof shiftLeft): Operator {
  return (cx, a, b) => {
    const size = whole(cx, magnitude(cx, b));
    // Every count past 64 does the same.
    const count = select(cx, is(cx, size.high, 'eq', 0), word(cx, 'min', size.low, 65), 65);
    return cx.branch(
      b.negative,
      () => backward(cx, a, count),
      () => forward(cx, a, count),
    ) as Bigint;
  };
}

function divide(cx: Context, a: Bigint, b: Bigint): { readonly quotient: Words; readonly remainder: Words } {
  const [x, y] = [whole(cx, magnitude(cx, a)), whole(cx, magnitude(cx, settled(cx, b)))];
  ensure(cx, not(cx, isZero(cx, y)), 'A bigint is divided by zero. Test the divisor first.');
  return words.divide(cx, x, y);
}

/** `k` for 2^k up to 2^64, and otherwise -1. */
function exponentOf(x: bigint): number {
  return x > 0n && x <= 1n << 64n && (x & (x - 1n)) === 0n ? x.toString(2).length - 1 : -1;
}

function truncated(cx: Context, a: Words, count: number): Words {
  const masked = (node: Node, bits: number): Node =>
    bits <= 0 ? FALSE : bits < 32 ? word(cx, 'and', node, 2 ** bits - 1) : node;
  return { low: masked(a.low, count), high: masked(a.high, count - 32) };
}

const remainder: Operator = (cx, a, b) => {
  const { value = 0n, slot } = b.constant ?? {};
  const count = slot === undefined ? exponentOf(value) : cx.recorder.guard(slot, 'exponent', exponentOf);
  if (count < 0) return withSign(cx, divide(cx, a, b).remainder, a.negative);
  // `x % 2n ** 64n` is another way to wrap, which needs only the sign and the low bits.
  ensureKept(cx, all(cx, any(cx, not(cx, a.negative), a.fits), is(cx, count, 'le', a.validBits)));
  return withSign(cx, truncated(cx, magnitude(cx, a), count), a.negative);
};

const power: Operator = (cx, a, b) => {
  const exponent = whole(cx, b);
  ensure(cx, not(cx, exponent.negative), 'A bigint is raised to a negative power. Convert it with `Number` first.');
  const { state } = cx;
  const cells = [constantBigint(cx, { value: 1n }), a, exactly(exponent)].map((term) => state.cell(term));
  cx.loop(cells, (exit) => {
    const [product, square, left] = cells.map(({ term }) => term) as [Bigint, Bigint, Bigint];
    cx.jumpUnless(not(cx, isZero(cx, left)), exit);
    cx.branch(is(cx, word(cx, 'and', left.low, 1), 'eq', 1), () =>
      state.write(cells[0]!, multiply(cx, product, square)),
    );
    state.write(cells[1]!, multiply(cx, square, square));
    state.write(cells[2]!, exactly(words.shift(cx, 'shr', left, constantNode(1))));
  });
  for (const cell of cells) cell.dead = true;
  return cells[0]!.term as Bigint;
};

/** The host would take too long over a larger count or exponent, and the kernel's own code gives the low bits. */
function modest(count: bigint): bigint {
  if (count > 4096n || count < -4096n) throw new RangeError();
  return count;
}

const OPERATORS: Readonly<Record<string, readonly [Operator, (a: bigint, b: bigint) => bigint]>> = {
  '+': [add, (a, b) => a + b],
  '-': [subtract, (a, b) => a - b],
  '*': [multiply, (a, b) => a * b],
  '/': [(cx, a, b) => withSign(cx, divide(cx, a, b).quotient, signsDiffer(cx, whole(cx, a), b)), (a, b) => a / b],
  '%': [remainder, (a, b) => a % b],
  '**': [power, (a, b) => a ** modest(b)],
  '&': [and, (a, b) => a & b],
  '|': [
    (cx, a, b) => combined(cx, a, b, words.bitwise(cx, 'or', a, b), any(cx, a.negative, b.negative)),
    (a, b) => a | b,
  ],
  '^': [(cx, a, b) => combined(cx, a, b, words.bitwise(cx, 'xor', a, b), signsDiffer(cx, a, b)), (a, b) => a ^ b],
  '<<': [(cx, a, b) => shifting(shiftLeft, shiftRight)(cx, a, b), (a, b) => a << modest(b)],
  '>>': [(cx, a, b) => shifting(shiftRight, shiftLeft)(cx, a, b), (a, b) => a >> modest(b)],
};

export function operate(cx: Context, operator: string, a: Bigint, b: Bigint): Bigint {
  const [inKernel, host] =
    OPERATORS[operator] ?? cx.fail(`A bigint has no \`${operator}\` operator.`, 'Write `BigInt.asUintN(64, …) >> …`.');
  const constant = a.constant && b.constant && onHost(cx, operator, host, a.constant, b.constant);
  return constant ? constantBigint(cx, constant) : inKernel(cx, a, b);
}

const wrapping =
  (name: 'asIntN' | 'asUintN', count: number) =>
  (x: bigint): bigint =>
    BigInt[name](count, x);

/** `BigInt.asIntN` and `BigInt.asUintN`. */
export function wrap(cx: Context, name: 'asIntN' | 'asUintN', count: number, a: Bigint): Bigint {
  const constant = a.constant && count <= 4096 && onHost(cx, `${name} ${count}`, wrapping(name, count), a.constant);
  if (constant) return constantBigint(cx, constant);
  if (count > 64) {
    const { fits, negative, validBits } = a;
    if (name === 'asIntN') return { ...exactly(a, any(cx, negative, not(cx, fits))), fits, validBits };
    return { ...exactly(a), fits: all(cx, fits, not(cx, negative)), validBits };
  }
  const bits = lowBitsOf(cx, a, count);
  if (name === 'asUintN') return exactly(truncated(cx, bits, count));
  const unused = constantNode(64 - count);
  const raised = words.shift(cx, 'shl', bits, unused);
  const result = shiftRight(cx, exactly(raised, signOf(cx, raised)), unused);
  return count <= 32 ? { ...result, number: cast(cx, result.low, 'i32') } : result;
}
