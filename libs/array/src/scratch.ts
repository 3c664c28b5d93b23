// Arrays for a library's intermediate results, which it writes before it reads, never shows, and always disposes of. A
// short call would spend most of its time on what those do not need: clearing, a finalizer, and a buffer for one number.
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
import type { DeviceArray, Readable } from './types.js';

const cells: Record<string, readonly [element: TypedArray, bytes: Uint8Array]> = {};

/** Its contents start undefined. */
export function scratchArray(shape: Extent<1>, given: DataType, view: Placement): DeviceArray<ElementType, 1> {
  const type = resolveType(given);
  const storage = Storage.own('array', shape[0] * sizeOfType(type));
  storage.bindUndefined(memorySpaceOf(view));
  return createArray(new Layout(storage, type, shape), undefined) as unknown as DeviceArray<ElementType, 1>;
}

/** The first number of a scratch array, unless reading it would have to wait or would fail. */
export function firstIfReady(scratch: Readable): number | undefined {
  const { storage, elementType, composite } = layoutOf(scratch)!;
  const device = storage.home?.device;
  const replica = device?.canBlock && !composite ? storage.hold(device) : undefined;
  if (!replica?.valid.covers(storage.whole) || isPending(replica.tail) || !storage.directory.writes.isEmpty)
    return undefined;
  if (!cells[elementType]) {
    const element = new ELEMENT_ARRAYS[elementType](new ArrayBuffer(elementSize(elementType)));
    cells[elementType] = [element, bytesOf(element)];
  }
  const [element, bytes] = cells[elementType];
  void replica.read(0, bytes);
  storage.noteRead();
  return element[0];
}
