/** The typed array that holds each element type. */
export interface ElementArrays {
  i32: Int32Array;
  u32: Uint32Array;
  f32: Float32Array;
  f64: Float64Array;
  i8: Int8Array;
  u8: Uint8Array;
  u8c: Uint8ClampedArray;
  i16: Int16Array;
  u16: Uint16Array;
}

/** What an array holds. The 8- and 16-bit types are for storage, and a kernel reads them as `i32`. */
export type ElementType = keyof ElementArrays;

/** What a kernel can cast a number to. */
export type NumberType = 'i32' | 'u32' | 'f32' | 'f64';

/** A typed array of any element type. */
export type TypedArray = ElementArrays[ElementType];

export interface TypedArrayConstructor<A extends TypedArray = TypedArray> {
  new (lengthOrValues: number | ArrayLike<number> | Iterable<number>): A;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): A;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

export const ELEMENT_ARRAYS: { readonly [T in ElementType]: TypedArrayConstructor<ElementArrays[T]> } = {
  i32: Int32Array,
  u32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  i8: Int8Array,
  u8: Uint8Array,
  u8c: Uint8ClampedArray,
  i16: Int16Array,
  u16: Uint16Array,
};

const TYPE_BY_TAG: Readonly<Record<string, ElementType>> = {
  Int32Array: 'i32',
  Uint32Array: 'u32',
  Float32Array: 'f32',
  Float64Array: 'f64',
  Int8Array: 'i8',
  Uint8Array: 'u8',
  Uint8ClampedArray: 'u8c',
  Int16Array: 'i16',
  Uint16Array: 'u16',
};

export function isElementType(value: unknown): value is ElementType {
  return typeof value === 'string' && Object.hasOwn(ELEMENT_ARRAYS, value);
}

export function elementSize(type: ElementType): number {
  return ELEMENT_ARRAYS[type].BYTES_PER_ELEMENT;
}

/** The element type of a typed array. It goes by the tag, so `Buffer`s and other realms' arrays count. */
export function elementTypeOf(value: unknown): ElementType | undefined {
  return ArrayBuffer.isView(value) ? TYPE_BY_TAG[(value as TypedArray)[Symbol.toStringTag]] : undefined;
}
