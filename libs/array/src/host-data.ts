// Recognises the forms in which users bring host data.
import { AmpError, type ElementType, type TypedArray } from '@tessamp/lang';
import { describeValue, ELEMENT_ARRAYS, elementTypeOf } from '@tessamp/lang/internal';
import { checkNumbers } from './host.js';
import type { Pixels } from './types.js';

const ACCEPTED =
  'a typed array of 8-, 16- or 32-bit integers or of 32- or 64-bit floats, a buffer, ImageData or an array of numbers';

export function isPixels(value: unknown): value is Pixels {
  const pixels = value as Partial<Pixels> | null | undefined;
  return (
    elementTypeOf(pixels?.data) !== undefined && typeof pixels?.width === 'number' && typeof pixels.height === 'number'
  );
}

function detached(cause: unknown): AmpError {
  const message =
    'This data is gone: its buffer was detached by a transfer, or shrunk. Use the buffer that replaced it.';
  return new AmpError(message, 'invalid-argument', { cause });
}

/** The typed array in `value`, if it is one, has one or is a bare buffer. Other realms' objects count. */
function typedArrayIn(value: unknown): TypedArray | undefined {
  const typed = elementTypeOf(value) ? (value as TypedArray) : isPixels(value) ? value.data : undefined;
  if (typed && typed.length > 0) return typed;
  if (!typed && !/ArrayBuffer]$/.test(Object.prototype.toString.call(value))) return undefined;
  try {
    // These throw if the memory is gone, which tells that from data that is just empty.
    typed?.at(0);
    return typed ?? new Uint8Array(value as ArrayBufferLike);
  } catch (cause) {
    throw detached(cause);
  }
}

/** Memory that can be written in place. */
export function hostMemory(value: unknown): TypedArray | number[] {
  const memory = Array.isArray(value) ? (value as number[]) : typedArrayIn(value);
  if (memory) return memory;
  throw new AmpError(`Expected ${ACCEPTED}, got ${describeValue(value)}.`);
}

/** The element type that host data has by itself. Plain numbers are `f64`, which holds each exactly. */
export function hostElementType(value: unknown): ElementType {
  return elementTypeOf(typedArrayIn(value)) ?? 'f64';
}

/** The numbers of a source as elements of `type`. Throws if there are more than `room`, even if they never end. */
export function hostValues(source: unknown, type: ElementType, room: number): TypedArray {
  const values = typedArrayIn(source) ?? (Array.isArray(source) ? (source as number[]) : take(source, room + 1));
  if (values.length > room) {
    throw new AmpError(`The source has more than the ${room} elements of the destination. Pass a \`subarray\` of it.`);
  }
  if (Array.isArray(values)) checkNumbers(values, 0, values.length);
  return elementTypeOf(values) === type ? (values as TypedArray) : new ELEMENT_ARRAYS[type](values);
}

function take(source: unknown, count: number): number[] {
  if (typeof source !== 'object' || source === null || !(Symbol.iterator in source)) {
    throw new AmpError(`Expected an array, a view, an iterable, ${ACCEPTED}, got ${describeValue(source)}.`);
  }
  const values: number[] = [];
  for (const value of source as Iterable<number>) if (values.push(value) === count) break;
  return values;
}
