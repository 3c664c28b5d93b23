// The atomic operations on the host. They go through `Atomics`, so over a `SharedArrayBuffer` they are atomic
// between threads too.
import type { Ref } from '@tessamp/array';
import type { ElementRef } from '@tessamp/array/internal';
import { AmpError, type ElementType, f32FromBits, f32ToBits } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';

export const INTEGERS: readonly ElementType[] = ['i32', 'u32'];
export const NUMBERS: readonly ElementType[] = ['i32', 'u32', 'f32'];

type Words = Int32Array | Uint32Array;

/** Atomics has no float forms, so floats are reached as their bits. */
const bitsOfFloats = /*#__PURE__*/ new WeakMap<object, Uint32Array>();

export function checkRef(name: string, given: Ref, types: readonly ElementType[]): ElementRef {
  const ref = given as ElementRef | undefined;
  if (typeof ref?.open !== 'function') {
    throw new AmpError(`\`${name}\` expected an element, as \`view.ref(i)\` gives it, got ${describeValue(given)}.`);
  }
  if (types.includes(ref.elementType)) return ref;
  throw new AmpError(
    `\`${name}\` works on ${types.map((type) => `'${type}'`).join(', ')} elements, got '${ref.elementType}'.`,
  );
}

function wordsOf(ref: ElementRef, writes: boolean): Words {
  const elements = ref.open(writes);
  if (ref.elementType !== 'f32') return elements as Words;
  let bits = bitsOfFloats.get(elements);
  if (!bits)
    bitsOfFloats.set(elements, (bits = new Uint32Array(elements.buffer, elements.byteOffset, elements.length)));
  return bits;
}

/** Converts an operand as a store to the element would. */
function convert({ elementType }: Ref, value: unknown): number {
  if (typeof value !== 'number') throw new AmpError(`Expected a number as the operand, got ${describeValue(value)}.`);
  return elementType === 'f32' ? Math.fround(value) : elementType === 'u32' ? value >>> 0 : value | 0;
}

export function load(ref: ElementRef): number {
  const word = Atomics.load(wordsOf(ref, false), ref.position);
  return ref.elementType === 'f32' ? f32FromBits(word) : word;
}

/** Replaces the element by `combine(element, value)` in one step, and gives what it held. */
export function update(ref: ElementRef, value: number, combine: (element: number, operand: number) => number): number {
  const operand = convert(ref, value);
  const words = wordsOf(ref, true);
  const isFloat = ref.elementType === 'f32';
  for (let word = Atomics.load(words, ref.position); ;) {
    const previous = isFloat ? f32FromBits(word) : word;
    const next = combine(previous, operand);
    const seen = Atomics.compareExchange(words, ref.position, word, isFloat ? f32ToBits(next) : next);
    if (seen === word) return previous;
    word = seen;
  }
}

export function compareExchange(ref: ElementRef, expected: { value: number }, value: number): boolean {
  if (typeof expected !== 'object' || expected === null) {
    throw new AmpError(`Expected \`{ value }\` as the value to compare with, got ${describeValue(expected)}.`);
  }
  const [wanted, next] = [convert(ref, expected.value), convert(ref, value)];
  const seen = Atomics.compareExchange(wordsOf(ref, true), ref.position, wanted, next);
  if (seen !== wanted) expected.value = seen;
  return seen === wanted;
}
