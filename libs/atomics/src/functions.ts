// C++ AMP's eleven atomic functions. In a kernel, the compiler implements them.
import type { Ref } from '@tessamp/array';
import type { ElementType } from '@tessamp/lang';
import { intrinsic } from '@tessamp/lang/internal';
import { checkRef, compareExchange, INTEGERS, NUMBERS, update } from './host.js';

/** The element types that every atomic function takes. */
export type AtomicInteger = 'i32' | 'u32';
/** The element types that exchange, add, subtract, min and max take. */
export type AtomicNumber = AtomicInteger | 'f32';

type Update<T extends ElementType> = (ref: Ref<T>, value: number) => number;

function updating(
  id: string,
  types: readonly ElementType[],
  combine: (a: number, b: number) => number,
): Update<ElementType> {
  return intrinsic(id, (ref: Ref, value: number) => update(checkRef(id, ref, types), value, combine));
}

function stepping(id: string, step: number): (ref: Ref) => number {
  return intrinsic(id, (ref: Ref) => update(checkRef(id, ref, INTEGERS), step, (a, b) => a + b));
}

/** Stores `value`, and gives the previous value. */
export const atomicExchange: Update<AtomicNumber> = /*#__PURE__*/ updating('atomicExchange', NUMBERS, (_, b) => b);
/** Adds, and gives the previous value. Integers wrap at 32 bits. */
export const atomicFetchAdd: Update<AtomicNumber> = /*#__PURE__*/ updating('atomicFetchAdd', NUMBERS, (a, b) => a + b);
/** Subtracts, and gives the previous value. Integers wrap at 32 bits. */
export const atomicFetchSub: Update<AtomicNumber> = /*#__PURE__*/ updating('atomicFetchSub', NUMBERS, (a, b) => a - b);
/** Keeps the smaller value, compared in the element's type as `Math.min` does, and gives the previous value. */
export const atomicFetchMin: Update<AtomicNumber> = /*#__PURE__*/ updating('atomicFetchMin', NUMBERS, Math.min);
/** Keeps the larger value, compared in the element's type as `Math.max` does, and gives the previous value. */
export const atomicFetchMax: Update<AtomicNumber> = /*#__PURE__*/ updating('atomicFetchMax', NUMBERS, Math.max);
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
/** Adds 1, wrapping at 32 bits, and gives the previous value. */
export const atomicFetchInc: (ref: Ref<AtomicInteger>) => number = /*#__PURE__*/ stepping('atomicFetchInc', 1);
/** Subtracts 1, wrapping at 32 bits, and gives the previous value. */
export const atomicFetchDec: (ref: Ref<AtomicInteger>) => number = /*#__PURE__*/ stepping('atomicFetchDec', -1);

/**
 * If the element equals `expected.value`, stores `value` and gives true. Otherwise it puts what it saw in
 * `expected.value` and gives false. It never fails spuriously.
 */
export const atomicCompareExchange: (ref: Ref<AtomicInteger>, expected: { value: number }, value: number) => boolean =
  /*#__PURE__*/ intrinsic('atomicCompareExchange', (ref: Ref, expected: { value: number }, value: number) =>
    compareExchange(checkRef('atomicCompareExchange', ref, INTEGERS), expected, value),
  );
