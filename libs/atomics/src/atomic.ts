// The atomic operations as methods of one element. In a kernel, the compiler implements them.
import type { Ref } from '@tessamp/array';
import type { ElementRef } from '@tessamp/array/internal';
import type { ValueOf } from '@tessamp/lang';
import { intrinsic } from '@tessamp/lang/internal';
import {
  atomicCompareExchange,
  atomicExchange,
  atomicFetchAdd,
  atomicFetchAnd,
  atomicFetchOr,
  atomicFetchSub,
  atomicFetchXor,
  type AtomicBigint,
  type AtomicInteger,
  type AtomicNumber,
} from './functions.js';
import { checkRef, load, NUMBERS } from './host.js';

/** Atomic access to one element, which it does not own. Every `fetch` method gives the previous value. */
export interface Atomic<out T extends AtomicNumber | AtomicBigint = AtomicNumber> {
  /** The element's type. */
  readonly elementType: T;
  /** The present value. */
  load(): ValueOf<T>;
  /** Replaces the value. */
  store(value: ValueOf<T>): void;
  /** Replaces the value, and gives the previous one. */
  exchange(value: ValueOf<T>): ValueOf<T>;
  /** As `atomicCompareExchange`. */
  compareExchangeStrong(
    this: Ref<AtomicInteger | AtomicBigint>,
    expected: { value: ValueOf<T> },
    desired: ValueOf<T>,
  ): boolean;
  /** Adds. */
  fetchAdd(value: ValueOf<T>): ValueOf<T>;
  /** Subtracts. */
  fetchSub(value: ValueOf<T>): ValueOf<T>;
  /** Applies bitwise and. */
  fetchAnd(this: Ref<AtomicInteger | AtomicBigint>, value: ValueOf<T>): ValueOf<T>;
  /** Applies bitwise or. */
  fetchOr(this: Ref<AtomicInteger | AtomicBigint>, value: ValueOf<T>): ValueOf<T>;
  /** Applies bitwise exclusive or. */
  fetchXor(this: Ref<AtomicInteger | AtomicBigint>, value: ValueOf<T>): ValueOf<T>;
}

class HostAtomic implements Atomic {
  /** Typed for the narrowest functions, each of which checks the real type. */
  readonly #ref: ElementRef & Ref<AtomicInteger>;

  constructor(ref: Ref) {
    this.#ref = checkRef('Atomic', ref, NUMBERS) as ElementRef & Ref<AtomicInteger>;
  }

  get elementType(): AtomicNumber {
    return this.#ref.elementType;
  }

  load(): number {
    return load(this.#ref);
  }

  store(value: number): void {
    atomicExchange(this.#ref, value);
  }

  exchange(value: number): number {
    return atomicExchange(this.#ref, value);
  }

  compareExchangeStrong(expected: { value: number }, desired: number): boolean {
    return atomicCompareExchange(this.#ref, expected, desired);
  }

  fetchAdd(value: number): number {
    return atomicFetchAdd(this.#ref, value);
  }

  fetchSub(value: number): number {
    return atomicFetchSub(this.#ref, value);
  }

  fetchAnd(value: number): number {
    return atomicFetchAnd(this.#ref, value);
  }

  fetchOr(value: number): number {
    return atomicFetchOr(this.#ref, value);
  }

  fetchXor(value: number): number {
    return atomicFetchXor(this.#ref, value);
  }
}

/** Wraps an element for atomic access, in a kernel or on the host: `new Atomic(view.ref(i))`. */
export const Atomic: new <T extends AtomicNumber | AtomicBigint>(ref: Ref<T>) => Atomic<T> = /*#__PURE__*/ intrinsic(
  'Atomic',
  HostAtomic as never,
);
