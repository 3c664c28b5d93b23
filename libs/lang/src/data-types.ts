// The public types of element types that are more than a scalar: vectors, `norm`, `unorm` and structs.
import type { ElementType } from './elements.js';

/** An element type whose values are `Value`s, and whose fields have the types in `Fields`. */
export interface CompositeType<out Value = unknown, out Fields = unknown> {
  /** The size of one element, with its padding. */
  readonly byteLength: number;
  /** Only `tsc` sees this. */
  readonly '~types': { readonly value: Value; readonly fields: Fields };
}

/** IEEE 754 binary16, which reads as `f32`, and the 64-bit integers, which read as bigints. */
export type WideType = 'f16' | 'i64' | 'u64';

/** Anything that an array can hold: a scalar type's name, a vector type, `norm`, `unorm` or a struct. */
export type DataType = ElementType | WideType | CompositeType;

/** What `get` gives for an element type: `ValueOf<typeof Body>`. */
export type ValueOf<T> = T extends CompositeType ? T['~types']['value'] : T extends 'i64' | 'u64' ? bigint : number;
