// Recognises the forms in which users bring host data, and lays a storage over each.
import { AmpError, type ElementType, type TypedArray, type WideType } from '@tessamp/lang';
import {
  type Composite,
  describeValue,
  ELEMENT_ARRAYS,
  elementSize,
  elementTypeOf,
  flatTypeOf,
  wideTypeOf,
  wordsIn,
} from '@tessamp/lang/internal';
import { backingOf, directoriesOfValues, directoryOf, directoryOfValues } from './coherence/directories.js';
import { Directory } from './coherence/directory.js';
import { RowClaims } from './coherence/shared-rows.js';
import { checkNumbers, type Elements } from './memory/host.js';
import { hasRows, RowsHost } from './memory/rows.js';
import { rangeOf } from './ranges.js';
import { Storage } from './storage.js';
import type { Pixels } from './types.js';

const ACCEPTED = 'a typed array, a buffer, ImageData, an array of numbers or an array of rows';

/** Host memory that can be read and written in place. */
export interface HostMemory {
  readonly elementType: ElementType;
  /** What the elements are, where `elementType` and `size` count only the words that hold them. */
  readonly wide?: WideType | undefined;
  /** The number of elements, and the shape that they have by themselves. */
  readonly size: number;
  readonly lengths: readonly number[];
  /** The flat data, unless it is in rows. */
  readonly flat: Elements | undefined;
  /** Throws unless the first `size` elements are numbers. */
  checkNumbers(size: number): void;
  /** A storage over the first `size` elements. */
  storage(size: number): Storage;
}

/** By the outer array. The storage is kept for its generation and its claims. */
const viewsOfRows = /*#__PURE__*/ new WeakMap<unknown[], Storage>();

function isPixels(value: unknown): value is Pixels {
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
export function typedArrayIn(value: unknown): TypedArray | undefined {
  const typed =
    elementTypeOf(value) || wideTypeOf(value) ? (value as TypedArray) : isPixels(value) ? value.data : undefined;
  const asWords = (array: TypedArray): TypedArray => (wideTypeOf(array) ? wordsIn(array) : array);
  if (typed && typed.length > 0) return asWords(typed);
  if (!typed && !/ArrayBuffer]$/.test(Object.prototype.toString.call(value))) return undefined;
  try {
    // These throw if the memory is gone, which tells that from data that is just empty.
    typed?.at(0);
    return typed ? asWords(typed) : new Uint8Array(value as ArrayBufferLike);
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw detached(cause);
    const message =
      'This engine cannot count the bytes of so large a buffer. Pass a `Float32Array` or the like over it.';
    throw new AmpError(message, 'invalid-argument', { cause });
  }
}

/** The user has handed over the memory itself, so it counts as it is now, apart from results that are still to come. */
function restarted(storage: Storage): Storage {
  storage.open(storage.whole).restart(storage.whole);
  return storage;
}

export function flatMemory(flat: Elements, lengths: readonly number[] = [flat.length]): HostMemory {
  const elementType = elementTypeOf(flat) ?? 'f64';
  return {
    elementType,
    size: flat.length,
    lengths,
    flat,
    checkNumbers: (size) => void (Array.isArray(flat) && checkNumbers(flat, 0, size)),
    storage(size) {
      const backing = backingOf(flat);
      const start = Array.isArray(flat) ? 0 : flat.byteOffset;
      return restarted(
        new Storage(directoryOf(backing), 'hostData', start, start + size * elementSize(elementType), backing),
      );
    },
  };
}

function rowsMemory(rows: unknown[]): HostMemory {
  const host = new RowsHost(rows);
  const { elementType, lengths } = host;
  host.checkRows(false);
  return {
    elementType,
    size: host.byteLength / elementSize(elementType),
    lengths,
    flat: undefined,
    checkNumbers: () => host.checkRows(true),
    storage(size) {
      const earlier = viewsOfRows.get(rows);
      const known = earlier?.isRetired ? undefined : (earlier?.source as RowClaims | undefined);
      const claims = known?.host.hasShapeOf(host) ? known : new RowClaims(host, new Directory(host, true));
      const storage = new Storage(claims.directory, 'hostData', 0, size * elementSize(elementType), claims);
      viewsOfRows.set(rows, storage);
      return restarted(storage);
    },
  };
}

/** Brings a plain array up to date with its views of element types, and says whether it was not. */
export function fetchValues(list: unknown[], except?: Directory): boolean {
  let hasFetched = false;
  for (const directory of directoriesOfValues(list)) {
    const unread = directory === except ? [] : directory.unreadIn(rangeOf(0, directory.host.byteLength));
    if (unread.length > 0) directory.read(unread, 'view.synchronizeAsync()');
    hasFetched ||= unread.length > 0;
  }
  return hasFetched;
}

/** A plain array of values, as the flat numbers that they make. */
export function valuesMemory(list: unknown[], type: Composite): HostMemory {
  const elementType = flatTypeOf(type);
  const unit = elementSize(elementType);
  const directory = directoryOfValues(list, type);
  const size = directory.host.byteLength / unit;
  return {
    elementType,
    size,
    lengths: [size],
    flat: list as number[],
    checkNumbers: (count) => void directory.host.peek(0, count * unit),
    storage(count) {
      fetchValues(list, directory);
      return restarted(new Storage(directory, 'hostData', 0, count * unit));
    },
  };
}

/** Host memory that holds elements of a vector type or a struct: a plain array of such values, flat numbers, or bytes. */
export function memoryOfComposites(value: unknown, type: Composite, limit?: number): HostMemory {
  const typed = typedArrayIn(value);
  if (typed) {
    const flatType = flatTypeOf(type);
    const isBytes = type.scalars.some(([scalar]) => scalar !== flatType) || !(elementTypeOf(value) || isPixels(value));
    if (!isBytes) return flatMemory(typed);
    if (wideTypeOf(value) === 'f16' && flatType === type.unit) return hostMemory(value);
    const Values = ELEMENT_ARRAYS[flatType];
    return flatMemory(
      new Values(typed.buffer, typed.byteOffset, Math.floor(typed.byteLength / Values.BYTES_PER_ELEMENT)),
    );
  }
  if (Array.isArray(value)) return valuesMemory(value, type);
  if (limit === undefined || typeof value !== 'object' || value === null || !(Symbol.iterator in value)) {
    throw new AmpError(
      `Expected a plain array of \`${type.name}\` values, a typed array or a buffer, got ${describeValue(value)}.`,
    );
  }
  const values: unknown[] = [];
  for (const item of value as Iterable<unknown>) if (values.push(item) === limit) break;
  return valuesMemory(values, type);
}

function findMemory(value: unknown): HostMemory | undefined {
  if (Array.isArray(value)) return hasRows(value) ? rowsMemory(value) : flatMemory(value as number[]);
  const typed = typedArrayIn(value);
  const wide = wideTypeOf(value);
  if (wide) return { ...flatMemory(typed!, [(value as ArrayLike<unknown>).length]), wide };
  if (!typed || !isPixels(value)) return typed && flatMemory(typed);
  const pixels = value.height * value.width;
  return flatMemory(typed, [value.height, value.width, pixels > 0 ? typed.length / pixels : 4]);
}

export function hostMemory(value: unknown): HostMemory {
  const memory = findMemory(value);
  if (memory) return memory;
  throw new AmpError(`Expected ${ACCEPTED}, got ${describeValue(value)}.`);
}

/** As `hostMemory`, for data that is only read, which may be any iterable. It takes at most `limit` values from one. */
export function hostSource(value: unknown, limit: number): HostMemory {
  const memory = findMemory(value);
  if (memory) return memory;
  if (typeof value !== 'object' || value === null || !(Symbol.iterator in value)) {
    throw new AmpError(`Expected an array, a view, an iterable, ${ACCEPTED}, got ${describeValue(value)}.`);
  }
  const values: number[] = [];
  for (const item of value as Iterable<number>) if (values.push(item) === limit) break;
  return flatMemory(values);
}

/** Throws if rows are given an extent of their own rank and other lengths, which would shift elements between rows. */
export function checkRowShape({ flat, lengths }: HostMemory, shape: readonly number[]): void {
  if (flat || lengths.length !== shape.length || shape.every((length, k) => k === 0 || length === lengths[k])) return;
  throw new AmpError(
    `Expected rows that fit the extent (${shape.join(', ')}), got rows of the extent (${lengths.join(', ')}). ` +
      'Use `section` for a part of them, or `viewAs` for another shape.',
  );
}
