// The atomic operations on the host. They go through `Atomics`, so over a `SharedArrayBuffer` they are atomic
// between threads too.
import type { Ref } from '@tessamp/array';
import type { ElementRef } from '@tessamp/array/internal';
import { AmpError, f32FromBits, f32ToBits, type TypedArray } from '@tessamp/lang';
import { describeValue, ELEMENT_ARRAYS } from '@tessamp/lang/internal';

export type AnyRef = Ref<ElementRef['elementType']>;
export type Types = readonly AnyRef['elementType'][];

export const INTEGERS: Types = ['i32', 'u32', 'i64', 'u64'];
export const NUMBERS: Types = ['i32', 'u32', 'i64', 'u64', 'f32', 'f64'];

/** An element's value or its bits. JavaScript's operators take two bigints as they take two numbers, so it is typed as one. */
export type Value = number;

interface Format {
  /** The typed array that `ElementRef.open` gives, and how many of its elements one of these takes. */
  readonly unit: 'i32' | 'u32' | 'f32' | 'f64';
  readonly width: 1 | 2;
  /** `Atomics` has no float forms, so every element is reached as its bits. */
  readonly Bits: Uint32ArrayConstructor | BigUint64ArrayConstructor;
  decode(bits: never): number | bigint;
  encode(value: never): number | bigint;
}

const double = /*#__PURE__*/ new Float64Array(1);
const doubleBits = /*#__PURE__*/ (() => new BigUint64Array(double.buffer))();
const toWord = (x: number): number => x >>> 0;
const toWideWord = (x: bigint): bigint => BigInt.asUintN(64, x);

const FORMATS: Readonly<Record<string, Format>> = {
  i32: { unit: 'i32', width: 1, Bits: Uint32Array, decode: (bits: number) => bits | 0, encode: toWord },
  u32: { unit: 'u32', width: 1, Bits: Uint32Array, decode: toWord, encode: toWord },
  f32: { unit: 'f32', width: 1, Bits: Uint32Array, decode: f32FromBits, encode: f32ToBits },
  i64: { unit: 'u32', width: 2, Bits: BigUint64Array, decode: (bits) => BigInt.asIntN(64, bits), encode: toWideWord },
  u64: { unit: 'u32', width: 2, Bits: BigUint64Array, decode: toWideWord, encode: toWideWord },
  f64: {
    unit: 'f64',
    width: 1,
    Bits: BigUint64Array,
    decode: (bits) => ((doubleBits[0] = bits), double[0]!),
    encode: (value) => ((double[0] = value), doubleBits[0]!),
  },
};

const bitsOfArrays = /*#__PURE__*/ new WeakMap<object, Uint32Array | BigUint64Array>();

export function checkRef(name: string, given: AnyRef, types: Types): ElementRef {
  const ref = given as ElementRef | undefined;
  if (typeof ref?.open !== 'function') {
    throw new AmpError(`\`${name}\` expected an element, as \`view.ref(i)\` gives it, got ${describeValue(given)}.`);
  }
  if (types.includes(ref.elementType)) return ref;
  throw new AmpError(
    `\`${name}\` works on ${types.map((type) => `'${type}'`).join(', ')} elements, got '${ref.elementType}'.`,
  );
}

export function holdsBigints({ elementType }: AnyRef): boolean {
  return FORMATS[elementType]!.width === 2;
}

const decode = ({ elementType }: AnyRef, bits: Value): Value => FORMATS[elementType]!.decode(bits as never) as Value;
const encode = ({ elementType }: AnyRef, value: Value): Value => FORMATS[elementType]!.encode(value as never) as Value;

function bitsOf(elements: TypedArray, { Bits }: Format): Uint32Array {
  let bits = bitsOfArrays.get(elements);
  if (!(bits instanceof Bits)) {
    const length = Math.floor(elements.byteLength / Bits.BYTES_PER_ELEMENT);
    bitsOfArrays.set(elements, (bits = new Bits(elements.buffer as ArrayBuffer, elements.byteOffset, length)));
  }
  return bits as Uint32Array;
}

function withBits<R>(ref: ElementRef, writes: boolean, use: (bits: Uint32Array, position: number) => R): R {
  const [format, elements, { position }] = [FORMATS[ref.elementType]!, ref.open(writes), ref];
  if (ArrayBuffer.isView(elements)) return use(bitsOf(elements, format), position / format.width);
  // No other thread can reach a plain array, so a copy of the element will do.
  const list = elements as number[];
  const copy = new ELEMENT_ARRAYS[format.unit](Array.from({ length: format.width }, (_, k) => list[position + k]!));
  const result = use(bitsOf(copy, format), 0);
  if (writes) copy.forEach((value, k) => (list[position + k] = value));
  return result;
}

/** Gives an operand's bits, as a store to the element would leave them. */
function convert(ref: AnyRef, value: unknown): Value {
  const wanted = holdsBigints(ref) ? 'bigint' : 'number';
  if (typeof value !== wanted) throw new AmpError(`Expected a ${wanted} as the operand, got ${describeValue(value)}.`);
  return encode(ref, value as Value);
}

export function load(ref: ElementRef): Value {
  return decode(
    ref,
    withBits(ref, false, (bits, position) => Atomics.load(bits, position)),
  );
}

/** Replaces the element by `combine(element, value)` in one step, and gives what it held. */
export function update(ref: ElementRef, value: unknown, combine: (element: Value, operand: Value) => Value): Value {
  const operand = decode(ref, convert(ref, value));
  return withBits(ref, true, (bits, position) => {
    for (let old = Atomics.load(bits, position); ;) {
      const previous = decode(ref, old);
      const seen = Atomics.compareExchange(bits, position, old, encode(ref, combine(previous, operand)));
      if (seen === old) return previous;
      old = seen;
    }
  });
}

export function compareExchange(ref: ElementRef, expected: { value: unknown }, value: unknown): boolean {
  if (typeof expected !== 'object' || expected === null) {
    throw new AmpError(`Expected \`{ value }\` as the value to compare with, got ${describeValue(expected)}.`);
  }
  const [wanted, next] = [convert(ref, expected.value), convert(ref, value)];
  const seen = withBits(ref, true, (bits, position) => Atomics.compareExchange(bits, position, wanted, next));
  if (seen !== wanted) expected.value = decode(ref, seen);
  return seen === wanted;
}
