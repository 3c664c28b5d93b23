// C++ AMP's eleven atomic functions. In a kernel, the compiler implements them.
import type { Ref } from '@tessamp/array';
import { intrinsic } from '@tessamp/lang/internal';
import {
  type AnyRef,
  checkRef,
  compareExchange,
  holdsBigints,
  INTEGERS,
  NUMBERS,
  type Types,
  update,
  type Value,
} from './host.js';

/** The 32-bit element types that every atomic function takes. */
export type AtomicInteger = 'i32' | 'u32';
/** The 64-bit element types that every atomic function takes, with bigints for operands. */
export type AtomicBigint = 'i64' | 'u64';
/** The element types of numbers that exchange, add, subtract, min and max take. */
export type AtomicNumber = AtomicInteger | 'f32' | 'f64';

interface Update<T extends AtomicNumber> {
  (ref: Ref<AtomicBigint>, value: bigint): bigint;
  (ref: Ref<T>, value: number): number;
}

interface Step {
  (ref: Ref<AtomicBigint>): bigint;
  (ref: Ref<AtomicInteger>): number;
}

function updating(id: string, types: Types, combine: (a: Value, b: Value) => Value): Update<AtomicNumber> {
  return intrinsic(id, (ref: AnyRef, value: unknown) => update(checkRef(id, ref, types), value, combine) as never);
}

function stepping(id: string, step: number): Step {
  return intrinsic(id, (given: AnyRef) => {
    const ref = checkRef(id, given, INTEGERS);
    return update(ref, holdsBigints(ref) ? BigInt(step) : step, (a, b) => a + b) as never;
  });
}

const smaller = (a: Value, b: Value): Value => (typeof a === 'number' ? Math.min(a, b) : b < a ? b : a);
const larger = (a: Value, b: Value): Value => (typeof a === 'number' ? Math.max(a, b) : b > a ? b : a);

/** Stores `value`, and gives the previous value. */
export const atomicExchange: Update<AtomicNumber> = /*#__PURE__*/ updating('atomicExchange', NUMBERS, (_, b) => b);
/** Adds, and gives the previous value. Integers wrap. */
export const atomicFetchAdd: Update<AtomicNumber> = /*#__PURE__*/ updating('atomicFetchAdd', NUMBERS, (a, b) => a + b);
/** Subtracts, and gives the previous value. Integers wrap. */
export const atomicFetchSub: Update<AtomicNumber> = /*#__PURE__*/ updating('atomicFetchSub', NUMBERS, (a, b) => a - b);
/** Keeps the smaller value, compared in the element's type as `Math.min` does, and gives the previous value. */
export const atomicFetchMin: Update<AtomicNumber> = /*#__PURE__*/ updating('atomicFetchMin', NUMBERS, smaller);
/** Keeps the larger value, compared in the element's type as `Math.max` does, and gives the previous value. */
export const atomicFetchMax: Update<AtomicNumber> = /*#__PURE__*/ updating('atomicFetchMax', NUMBERS, larger);
/** Applies bitwise and, and gives the previous value. */
export const atomicFetchAnd: Update<AtomicInteger> = /*#__PURE__*/ updating(
  'atomicFetchAnd',
  INTEGERS,
  (a, b) => a & b,
);
/** Applies bitwise or, and gives the previous value. */
export const atomicFetchOr: Update<AtomicInteger> = /*#__PURE__*/ updating('atomicFetchOr', INTEGERS, (a, b) => a | b);
/** Applies bitwise exclusive or, and gives the previous value. */
export const atomicFetchXor: Update<AtomicInteger> = /*#__PURE__*/ updating(
  'atomicFetchXor',
  INTEGERS,
  (a, b) => a ^ b,
);
/** Adds 1, wrapping, and gives the previous value. */
export const atomicFetchInc: Step = /*#__PURE__*/ stepping('atomicFetchInc', 1);
/** Subtracts 1, wrapping, and gives the previous value. */
export const atomicFetchDec: Step = /*#__PURE__*/ stepping('atomicFetchDec', -1);

/**
 * If the element equals `expected.value`, stores `value` and gives true. Otherwise it puts what it saw in
 * `expected.value` and gives false. It never fails spuriously.
 */
export const atomicCompareExchange: {
  (ref: Ref<AtomicBigint>, expected: { value: bigint }, value: bigint): boolean;
  (ref: Ref<AtomicInteger>, expected: { value: number }, value: number): boolean;
} = /*#__PURE__*/ intrinsic('atomicCompareExchange', (ref: AnyRef, expected: { value: unknown }, value: unknown) =>
  compareExchange(checkRef('atomicCompareExchange', ref, INTEGERS), expected, value),
);
