// Arrays for a library's intermediate results, which it writes before it reads, never shows, and always disposes of. A
// short call would spend most of its time on what those do not need: clearing, a finalizer, and a new buffer to read into.
import type { Extent } from '@tessamp/extent';
import type { DataType, ElementType, TypedArray } from '@tessamp/lang';
import { ELEMENT_ARRAYS, elementSize } from '@tessamp/lang/internal';
import { createArray } from './containers.js';
import { resolveType, sizeOfType } from './element-types.js';
import { Layout, layoutOf } from './layout.js';
import { bytesOf } from './memory/host.js';
import { memorySpaceOf, type Placement } from './placement.js';
import { Storage } from './storage.js';
import { isPending } from './task.js';
import type { DeviceArray, Readable, Writable } from './types.js';

interface Reading {
  readonly type: ElementType;
  readonly elements: TypedArray;
  readonly bytes: Uint8Array;
}

/** A new buffer takes longer to make than a short array takes to read. */
const readings: (Reading | undefined)[] = [undefined, undefined];

/** Its contents start undefined. */
export function scratchArray(shape: Extent<1>, given: DataType, view: Placement): DeviceArray<ElementType, 1> {
  const type = resolveType(given);
  const storage = Storage.own('array', shape[0] * sizeOfType(type));
  storage.bindUndefined(memorySpaceOf(view));
  return createArray(new Layout(storage, type, shape), undefined) as unknown as DeviceArray<ElementType, 1>;
}

const aliases = /*#__PURE__*/ new WeakMap<Readable, Writable>();

/**
 * As `viewAs`, for use only while `source` itself is. It keeps no data alive and is never disposed of, so the next call
 * with that extent gets the same one.
 */
export function aliasOf(source: Writable, shape: Extent): Writable {
  let alias = aliases.get(source);
  if (alias?.extent !== shape) {
    aliases.set(source, (alias = source.viewAs(shape)));
    layoutOf(alias)!.storage.users--;
  }
  return alias;
}

/**
 * The numbers of a short array, unless reading them would have to wait or would fail. They are good until the next call
 * for the same place.
 */
export function readIfReady(source: Readable, place: 0 | 1): TypedArray | undefined {
  const { storage, elementType: type, composite, region, isField } = layoutOf(source)!;
  const device = storage.home?.device;
  const replica = device?.canBlock && !composite && !isField && region.length === 2 ? storage.hold(device) : undefined;
  if (!replica?.valid.covers(region) || isPending(replica.tail) || !storage.directory.writes.isEmpty) return undefined;
  let reading = readings[place];
  const size = region[1]! - region[0]!;
  if (reading?.type !== type || reading.bytes.length !== size) {
    const buffer = reading && reading.bytes.buffer.byteLength >= size ? reading.bytes.buffer : new ArrayBuffer(size);
    const elements = new ELEMENT_ARRAYS[type](buffer, 0, size / elementSize(type));
    readings[place] = reading = { type, elements, bytes: bytesOf(elements) };
  }
  void replica.read(region[0]!, reading.bytes);
  storage.noteRead();
  return reading.elements;
}
