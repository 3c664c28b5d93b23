// The atomic operations as methods of one element. In a kernel, the compiler implements them.
import type { Ref } from '@tessamp/array';
import type { ElementRef } from '@tessamp/array/internal';
import { intrinsic } from '@tessamp/lang/internal';
import {
  atomicCompareExchange,
  atomicExchange,
  atomicFetchAdd,
  atomicFetchAnd,
  atomicFetchOr,
  atomicFetchSub,
  atomicFetchXor,
  type AtomicInteger,
  type AtomicNumber,
} from './functions.js';
import { checkRef, load, NUMBERS } from './host.js';

/** Atomic access to one element, which it does not own. Every `fetch` method gives the previous value. */
export interface Atomic<out T extends AtomicNumber = AtomicNumber> {
  /** The element's type. */
  readonly elementType: T;
  /** The present value. */
  load(): number;
  /** Replaces the value. */
  store(value: number): void;
  /** Replaces the value, and gives the previous one. */
  exchange(value: number): number;
  /** As `atomicCompareExchange`. */
  compareExchangeStrong(this: Ref<AtomicInteger>, expected: { value: number }, desired: number): boolean;
  /** Adds. */
  fetchAdd(value: number): number;
  /** Subtracts. */
  fetchSub(value: number): number;
  /** Applies bitwise and. */
  fetchAnd(this: Ref<AtomicInteger>, value: number): number;
  /** Applies bitwise or. */
  fetchOr(this: Ref<AtomicInteger>, value: number): number;
  /** Applies bitwise exclusive or. */
  fetchXor(this: Ref<AtomicInteger>, value: number): number;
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
export const Atomic: new <T extends AtomicNumber>(ref: Ref<T>) => Atomic<T> = /*#__PURE__*/ intrinsic(
  'Atomic',
  HostAtomic as never,
);
