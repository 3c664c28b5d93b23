// Where bigints come from and where they go: constants, numbers, and the check that a use has the bits that it needs.
import { arithmetic, cast, ensure } from '../arithmetic.js';
import type { Context } from '../context.js';
import { constantNode, type Node } from '../graph.js';
import type { Bigint, HostValue } from '../terms.js';
import { all, FALSE, is, isLiteral, select, TRUE, word, type Words } from './words.js';

export const ALL_BITS: Node = /*#__PURE__*/ constantNode(64);

/** The bigint that these words and this sign stand for. */
export function exactly({ low, high }: Words, negative: Node = FALSE): Bigint {
  return { kind: 'bigint', low, high, negative, fits: TRUE, validBits: ALL_BITS };
}

/** Whether the top bit is set. */
export function signOf(cx: Context, { high }: Words): Node {
  return is(cx, 0x7fffffff, 'lt', high);
}

/** An element of one of the 64-bit types. */
export function fromWords(cx: Context, type: 'i64' | 'u64', words: Words): Bigint {
  return exactly(words, type === 'i64' ? signOf(cx, words) : FALSE);
}

/** Applies a function to constants: now, and at each launch if one is captured. It gives nothing if the function throws. */
export function onHost<T, R>(
  cx: Context,
  name: string,
  evaluate: (...args: T[]) => R,
  ...args: HostValue<T>[]
): HostValue<R> | undefined {
  const compute = applying(evaluate, args);
  if (args.every(({ slot }) => slot === undefined)) {
    const value = compute([]);
    return value === undefined ? undefined : { value };
  }
  const key = args.map(({ slot, value }) => (slot === undefined ? String(value) : `@${slot}`));
  const slot = cx.recorder.derive(`bigint ${name}(${key.join()})`, compute);
  const text = `${name}(${args.map((arg) => arg.name ?? arg.value).join(', ')})`;
  return cx.recorder.guard(slot, 'defined', isDefined)
    ? { value: cx.recorder.valueOf(slot), slot, name: text.length > 60 ? `${name}(…)` : text }
    : undefined;
}

const isDefined = (value: unknown): boolean => value !== undefined;

function applying<T, R>(evaluate: (...args: T[]) => R, args: HostValue<T>[]): (values: unknown[]) => R | undefined {
  return (values) => {
    try {
      return evaluate(...args.map(({ slot, value }) => (slot === undefined ? value : (values[slot] as T))));
    } catch (error) {
      // The work-item that reaches it faults, and code that none reaches is no error.
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  };
}

/** As `onHost`, for a number or a boolean. */
export function hostNode<T>(
  cx: Context,
  name: string,
  evaluate: (...args: T[]) => number | boolean,
  ...args: HostValue<T>[]
): Node {
  const result = onHost(cx, name, evaluate, ...args)!;
  return { ...result, ...constantNode(+result.value) };
}

export const PARTS = {
  low: (x: bigint): number => Number(BigInt.asUintN(32, x)),
  high: (x: bigint): number => Number(BigInt.asUintN(32, x >> 32n)),
  negative: (x: bigint): boolean => x < 0n,
  fits: (x: bigint): boolean => BigInt.asIntN(65, x) === x,
};

/** A literal, a captured bigint or what the host made of those. It is exact whatever its size. */
export function constantBigint(cx: Context, constant: HostValue<bigint>): Bigint {
  const part = (name: keyof typeof PARTS): Node => hostNode(cx, name, PARTS[name], constant);
  return { ...exactly({ low: part('low'), high: part('high') }, part('negative')), fits: part('fits'), constant };
}

/** Fails the work-item unless `condition` holds, for a use that needs bits which were lost. */
export function ensureKept(cx: Context, condition: Node): void {
  const message =
    'This needs more of a bigint than the 64 bits that a kernel keeps. ' +
    'Wrap it first with `BigInt.asUintN(64, …)` or `BigInt.asIntN(64, …)`, or keep the value smaller.';
  ensure(cx, condition, message);
}

/** Checks that a bigint has its low `count` bits. */
export function lowBitsOf(cx: Context, a: Bigint, count: number = 64): Words {
  ensureKept(cx, is(cx, count, 'le', a.validBits));
  return a;
}

/** Checks that a bigint has its whole value. */
export function whole(cx: Context, a: Bigint): Bigint {
  ensureKept(cx, a.fits);
  return { ...a, fits: TRUE, validBits: ALL_BITS };
}

/** A word of copies of the sign. */
export function signWord(cx: Context, { negative }: Bigint): Node {
  return word(cx, 'neg', negative);
}

/** From a number that was rounded to a whole one. Its sign is certain even where it does not fit. */
export function fromRounded(cx: Context, x: Node): Bigint {
  const constant = x.op === 'constant' && onHost(cx, 'BigInt', BigInt, x);
  if (constant) return constantBigint(cx, constant);
  const words = { low: cast(cx, x, 'u32'), high: cx.emit({ op: 'highWord', type: 'u32' }, x) };
  const fits = all(cx, is(cx, -(2 ** 64), 'le', x), is(cx, x, 'lt', 2 ** 64));
  return { ...exactly(words, is(cx, x, 'lt', 0)), fits, number: x };
}

/** `BigInt(x)`. */
export function fromNumber(cx: Context, x: Node): Bigint {
  // Past 2^53, a sum or a product under `trunc` is rounded as in JavaScript, and does not give its true low bits.
  const rounded = arithmetic(cx, 'trunc', x);
  const isWhole = all(cx, is(cx, rounded, 'eq', x), is(cx, -Infinity, 'lt', x), is(cx, x, 'lt', Infinity));
  ensure(cx, isWhole, '`BigInt` expected a whole number, got %.9g. Round it, for example with `Math.trunc`.', x);
  return fromRounded(cx, rounded);
}

/** `Number(a)`. */
export function numberOf(cx: Context, a: Bigint): Node {
  if (a.constant) return hostNode(cx, 'Number', Number, a.constant);
  if (a.number) return a.number;
  const { low, high, negative } = whole(cx, a);
  const signed = isLiteral(negative, 0) ? high : arithmetic(cx, 'sub', high, select(cx, negative, 2 ** 32, 0));
  return arithmetic(cx, 'trunc', arithmetic(cx, 'add', arithmetic(cx, 'mul', signed, constantNode(2 ** 32)), low));
}
