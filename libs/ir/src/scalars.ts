// The table of scalar types. A new name fails the type check here, and wherever a back end represents types.
import type { ElementType } from '@tessamp/lang';
import type { NumberType } from '@tessamp/lang/internal';

/** The type of a value. */
export type ScalarType = IntegerType | FloatType | 'bool';
/** Two's complement, and wrapping. */
export type IntegerType = 'i32' | 'u32';
/** IEEE 754 binary32 and binary64. */
export type FloatType = 'f32' | 'f64';

interface Scalar<T extends ScalarType> {
  readonly family: T extends IntegerType ? 'integer' : T extends FloatType ? 'float' : 'bool';
  /** The element type that holds a value in memory. */
  readonly element: NumberType;
  /** The least and the greatest value. */
  readonly min: number;
  readonly max: number;
  /** Rounds or wraps a number to this type. */
  readonly narrow: (x: number) => number;
}

export const SCALARS: { readonly [T in ScalarType]: Scalar<T> } = {
  bool: { family: 'bool', element: 'i32', min: 0, max: 1, narrow: (x) => x & 1 },
  i32: { family: 'integer', element: 'i32', min: -0x80000000, max: 0x7fffffff, narrow: (x) => x | 0 },
  u32: { family: 'integer', element: 'u32', min: 0, max: 0xffffffff, narrow: (x) => x >>> 0 },
  f32: { family: 'float', element: 'f32', min: -Infinity, max: Infinity, narrow: (x) => Math.fround(x) },
  f64: { family: 'float', element: 'f64', min: -Infinity, max: Infinity, narrow: (x) => x },
};

/** One column of the table, by type. */
export function scalarColumn<T>(read: (row: (typeof SCALARS)[ScalarType]) => T): Readonly<Record<ScalarType, T>> {
  return Object.fromEntries(Object.entries(SCALARS).map(([type, row]) => [type, read(row)])) as Record<ScalarType, T>;
}

export const NARROW: Readonly<Record<ScalarType, (x: number) => number>> = /*#__PURE__*/ scalarColumn(
  (row) => row.narrow,
);

/** Whether a type is `i32` or `u32`. */
export function isInteger(type: ScalarType): type is IntegerType {
  return SCALARS[type].family === 'integer';
}

/** Whether a type is `f32` or `f64`. */
export function isFloat(type: ScalarType): type is FloatType {
  return SCALARS[type].family === 'float';
}

// prettier-ignore
const VALUE_TYPES: Readonly<Record<ElementType, NumberType>> = {
  i8: 'i32', u8: 'i32', u8c: 'i32', i16: 'i32', u16: 'i32', i32: 'i32', u32: 'u32', f32: 'f32', f64: 'f64',
};

/** The type that a kernel reads an element as. */
export function valueType(element: ElementType): NumberType {
  return VALUE_TYPES[element];
}
