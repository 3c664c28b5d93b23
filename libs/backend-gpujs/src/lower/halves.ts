// 32-bit integer arithmetic on pairs of 16-bit halves, exact in binary32. No step has a loop, since a GPU driver
// may count loop iterations against a limit.
import type { Value } from '@tessamp/ir';
import { rangeOf } from '@tessamp/ir/internal';
import { EXACT_LIMIT, type Whole, whole, type Wholes } from './wholes.js';

export const HALF: number = 65536;

/** The bits of an `i32` or a `u32`. Each half is from 0 to 65535. */
export interface Halves {
  readonly low: Whole;
  readonly high: Whole;
}

/** Wraps `high` × 65536 + `low` to 32 bits. */
export function wrap(w: Wholes, low: Whole, high: Whole = w.of(0)): Halves {
  const [carry, rest] = w.split(low, HALF);
  return { low: rest, high: w.mod(w.add(high, carry), HALF) };
}

export function isNegative(w: Wholes, a: Halves): Value {
  return w.le(HALF / 2, a.high);
}

function highPart(w: Wholes, a: Halves, signed: boolean): Whole {
  if (!signed || a.high.max < HALF / 2) return a.high;
  return whole(w.sub(a.high, w.select(isNegative(w, a), HALF, 0)).value, rangeOf(-HALF / 2, HALF / 2 - 1));
}

/** The number itself, rounded once if it needs more than 24 bits. */
export function join(w: Wholes, a: Halves, signed: boolean): Whole {
  return w.add(w.mul(highPart(w, a, signed), HALF), a.low);
}

export function choose(w: Wholes, condition: Value, a: Halves, b: Halves): Halves {
  return { low: w.select(condition, a.low, b.low), high: w.select(condition, a.high, b.high) };
}

export function add(w: Wholes, a: Halves, b: Halves): Halves {
  return wrap(w, w.add(a.low, b.low), w.add(a.high, b.high));
}

export function subtract(w: Wholes, a: Halves, b: Halves): Halves {
  return wrap(w, w.sub(a.low, b.low), w.sub(a.high, b.high));
}

export function negateIf(w: Wholes, condition: Value, a: Halves): Halves {
  return choose(w, condition, subtract(w, wrap(w, w.of(0)), a), a);
}

/** The product of two halves. Splitting one at bit 8 keeps each partial product within 24 bits. */
function multiplyHalves(w: Wholes, a: Whole, b: Whole): Halves {
  if (a.max * b.max <= EXACT_LIMIT) return wrap(w, w.mul(a, b));
  if (a.value.kind === 'constant' && b.value.kind !== 'constant') return multiplyHalves(w, b, a);
  const [upper, lower] = w.split(b, 256);
  const [high, middle] = w.split(w.mul(a, upper), 256);
  const [carry, low] = w.split(w.add(w.mul(a, lower), w.mul(middle, 256)), HALF);
  return { low, high: whole(w.add(high, carry).value, rangeOf(0, Math.floor((a.max * b.max) / HALF))) };
}

export function multiply(w: Wholes, a: Halves, b: Halves): Halves {
  const { low, high } = multiplyHalves(w, a.low, b.low);
  const cross = w.add(multiplyHalves(w, a.low, b.high).low, multiplyHalves(w, a.high, b.low).low);
  return wrap(w, low, w.add(high, cross));
}

export function multiplyHigh(w: Wholes, a: Halves, b: Halves, signed: boolean): Halves {
  const [left, right] = [multiplyHalves(w, a.low, b.high), multiplyHalves(w, a.high, b.low)];
  const [carry] = w.split(w.add(w.add(left.low, right.low), multiplyHalves(w, a.low, b.low).high), HALF);
  const top = multiplyHalves(w, a.high, b.high);
  const unsigned = wrap(w, w.add(w.add(top.low, carry), w.add(left.high, right.high)), top.high);
  if (!signed) return unsigned;
  const ifNegative = (test: Halves, value: Halves): Halves => choose(w, isNegative(w, test), value, wrap(w, w.of(0)));
  return subtract(w, subtract(w, unsigned, ifNegative(a, b)), ifNegative(b, a));
}

export function equal(w: Wholes, a: Halves, b: Halves): Value {
  return w.builder.op('and', w.eq(a.low, b.low), w.eq(a.high, b.high));
}

export function compare(w: Wholes, op: 'lt' | 'le', a: Halves, b: Halves, signed: boolean): Value {
  const [x, y] = [highPart(w, a, signed), highPart(w, b, signed)];
  return w.builder.op('or', w.lt(x, y), w.builder.op('and', w.eq(x, y), w[op](a.low, b.low)));
}

/** Truncates. Dividing by zero gives 0 for both. */
export function divide(w: Wholes, a: Halves, b: Halves, signed: boolean): { quotient: Halves; remainder: Halves } {
  if (signed) {
    const [x, y] = [isNegative(w, a), isNegative(w, b)];
    const { quotient, remainder } = divide(w, negateIf(w, x, a), negateIf(w, y, b), false);
    return { quotient: negateIf(w, w.builder.op('xor', x, y), quotient), remainder: negateIf(w, x, remainder) };
  }
  const [zero, one] = [wrap(w, w.of(0)), wrap(w, w.of(1))];
  const byZero = equal(w, b, zero);
  const divisor = w.extreme('max', join(w, b, false), 1);
  let [quotient, remainder] = [zero, a];
  // The first estimate leaves a quotient below 2^14, and the second leaves one below 2.
  for (const limit of [2 ** 32 - 1, 2 ** 14]) {
    const estimate = wrap(w, w.underestimate(join(w, remainder, false), divisor, rangeOf(0, limit)));
    quotient = add(w, quotient, estimate);
    remainder = subtract(w, remainder, multiply(w, estimate, b));
  }
  const isShort = compare(w, 'le', b, remainder, false);
  return {
    quotient: choose(w, byZero, zero, add(w, quotient, choose(w, isShort, one, zero))),
    remainder: choose(w, byZero, zero, subtract(w, remainder, choose(w, isShort, b, zero))),
  };
}

export function bitwise(w: Wholes, op: 'and' | 'or' | 'xor', a: Halves, b: Halves): Halves {
  const combine = (x: Whole, y: Whole): Whole => {
    const shared = w.and(x, y);
    if (op === 'and') return shared;
    const { value, max } = w.sub(w.add(x, y), w.mul(shared, op === 'or' ? 1 : 2));
    return whole(value, rangeOf(0, Math.min(max, HALF - 1)));
  };
  return { low: combine(a.low, b.low), high: combine(a.high, b.high) };
}

/** `count` is from 0 to 31. */
export function shiftLeft(w: Wholes, a: Halves, count: Whole): Halves {
  const factor = w.power(2, w.mod(count, 16));
  const shifted = wrap(w, w.mul(a.low, factor), w.mod(w.mul(a.high, factor), HALF));
  return choose(w, w.lt(count, 16), shifted, { low: w.of(0), high: shifted.low });
}

export function shiftRight(w: Wholes, a: Halves, count: Whole, signed: boolean): Halves {
  const factor = w.power(0.5, w.mod(count, 16));
  const scaled = w.mul(highPart(w, a, signed), factor);
  const kept = w.floor(scaled);
  const { value } = w.add(w.mul(w.sub(scaled, kept), HALF), w.floor(w.mul(a.low, factor)));
  return choose(
    w,
    w.lt(count, 16),
    { low: whole(value, rangeOf(0, HALF - 1)), high: w.mod(kept, HALF) },
    wrap(w, kept),
  );
}

export function leadingZeros(w: Wholes, a: Halves): Whole {
  const isSmall = w.eq(a.high, 0);
  let [count, rest] = [w.select(isSmall, 16, 0), w.select(isSmall, a.low, a.high)];
  for (let bits = 8; bits >= 1; bits /= 2) {
    const hasRoom = w.lt(rest, HALF / 2 ** bits);
    count = w.add(count, w.select(hasRoom, bits, 0));
    rest = w.mul(rest, w.select(hasRoom, 2 ** bits, 1));
  }
  return w.add(count, w.select(w.eq(rest, 0), 1, 0));
}
