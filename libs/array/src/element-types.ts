// Element types as arrays see them: recognising one, and moving its values between bytes and the host.
import { AmpError, type ElementType, type TypedArray, type WideType } from '@tessamp/lang';
import {
  type Composite,
  compositeOf,
  describeValue,
  elementSize,
  HOST_STAGE,
  isElementType,
  wideComposite,
} from '@tessamp/lang/internal';
import { inPlace, type WideArray, wideContents } from './wide-data.js';

export type Resolved = ElementType | Composite;

/** `where` says what the type is for, after a space. */
export function resolveType(type: unknown, where: string = ''): Resolved {
  const resolved = compositeOf(type) ?? wideComposite(type) ?? (isElementType(type) && type);
  if (resolved) return resolved;
  throw new AmpError(
    `Expected an element type (i32, u32, f32, f64, i8, u8, u8c, i16, u16, f16, i64, u64, a vector type or a struct)${where}, ` +
      `got ${describeValue(type)}.`,
  );
}

export function nameOf(type: Resolved): string {
  return typeof type === 'string' ? type : type.name;
}

export function wideTypeIn(type: Resolved): WideType | undefined {
  return typeof type !== 'string' && typeof type.type === 'string' ? (type.type as WideType) : undefined;
}

/** The multiple of bytes at which an element must start. */
export function alignmentOf(type: Resolved): number {
  return typeof type === 'string' ? elementSize(type) : type.alignment;
}

export function sizeOfType(type: Resolved): number {
  return typeof type === 'string' ? elementSize(type) : type.size;
}

/** How many of its widest scalar would fill one element. */
export function widthOf(type: Resolved): number {
  return typeof type === 'string' ? 1 : type.size / elementSize(type.unit);
}

/** Lets code that reads and writes values treat a scalar type like any other. */
export function compositeFor(type: Resolved): Composite {
  if (typeof type !== 'string') return type;
  return {
    name: type,
    type,
    size: elementSize(type),
    alignment: elementSize(type),
    unit: type,
    scalars: [[type, 0]],
    field: () => undefined,
    load: (_stage, read) => read(type, 0),
    store(stage, value, write, path) {
      if (!stage.isNumber(value))
        stage.fail(`Expected a number as ${path}, got ${stage.describe(value)}.`, 'Pass one.');
      write(type, 0, value!);
    },
  };
}

const ACCESSORS = {
  i32: ['getInt32', 'setInt32'],
  u32: ['getUint32', 'setUint32'],
  f32: ['getFloat32', 'setFloat32'],
  f64: ['getFloat64', 'setFloat64'],
  i8: ['getInt8', 'setInt8'],
  u8: ['getUint8', 'setUint8'],
  u8c: ['getUint8', 'setUint8'],
  i16: ['getInt16', 'setInt16'],
  u16: ['getUint16', 'setUint16'],
} as const satisfies Record<ElementType, unknown>;

export function dataViewOf({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

export function readValue(type: Composite, bytes: DataView, at: number): unknown {
  return type.load(HOST_STAGE, (scalar, offset) => bytes[ACCESSORS[scalar][0]](at + offset, true));
}

/** What `toArray` gives for some packed elements. */
export function contentsOf(type: Resolved, bytes: TypedArray): TypedArray | WideArray | unknown[] {
  if (typeof type === 'string') return bytes;
  const wide = wideTypeIn(type);
  if (wide) return wideContents(wide, bytes);
  const view = dataViewOf(bytes);
  return Array.from({ length: bytes.byteLength / type.size }, (_, k) => readValue(type, view, k * type.size));
}

/** It may have written part of a value that it then rejects. `path` names the value in errors. */
export function writeValue(type: Composite, value: unknown, bytes: DataView, at: number, path: string): void {
  const write = (scalar: ElementType, offset: number, number: unknown): void =>
    bytes[ACCESSORS[scalar][1]](
      at + offset,
      scalar === 'u8c' ? Uint8ClampedArray.of(number as number)[0]! : (number as number),
      true,
    );
  type.store(HOST_STAGE, value, write, path);
}

/** What `data` gives for a type's flat numbers. */
export function elementsIn(type: Resolved, flat: TypedArray): TypedArray | WideArray {
  const wide = wideTypeIn(type);
  return wide ? inPlace(wide, flat) : flat;
}
