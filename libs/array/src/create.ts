// `array` and `arrayView`: from their arguments to a storage and a layout.
import type { Extent } from '@tessamp/extent';
import { AmpError, type DataType, type ElementType, type TypedArray, type ValueOf } from '@tessamp/lang';
import {
  compositeOf,
  COORDINATES,
  describeValue,
  ELEMENT_ARRAYS,
  elementSize,
  HOST_STAGE,
  intrinsic,
} from '@tessamp/lang/internal';
import { createArray, createView } from './containers.js';
import { copy, copyFromHost } from './copy.js';
import { alignmentOf, compositeFor, nameOf, type Resolved, resolveType, sizeOfType, widthOf } from './element-types.js';
import {
  checkRowShape,
  flatMemory,
  type HostMemory,
  hostMemory,
  hostSource,
  typedArrayIn,
  valuesMemory,
} from './host-data.js';
import { Layout, layoutOf, shapeOf } from './layout.js';
import { type AccessType, checkAccessType, type MemorySpace, memorySpaceOf, type Placement } from './placement.js';
import { Storage } from './storage.js';
import type {
  ArrayView,
  DeviceArray,
  ElementTypeOf,
  HostData,
  HostSource,
  Pixels,
  RankOf,
  Readable,
  ReadonlyArrayView,
  WideData,
  Writable,
} from './types.js';

function ownLayout(shape: Extent, given: unknown, kind: 'array' | 'sourceless'): Layout {
  const type = resolveType(given);
  return new Layout(Storage.own(kind, shape.size * sizeOfType(type)), type, shape);
}

function hostLayout(shape: Extent, memory: HostMemory): Layout {
  const { size } = shape;
  const type = resolveType(memory.wide ?? memory.elementType);
  const width = widthOf(type);
  checkRowShape(memory, shape);
  if (memory.size < size * width) {
    throw new AmpError(`The extent ${shape} needs ${size} elements, and the data has ${memory.size / width}.`);
  }
  return new Layout(watchedStorage(memory, size * width), type, shape);
}

function watchedStorage(memory: HostMemory, size: number): Storage {
  memory.checkNumbers(size);
  const storage = memory.storage(size);
  // A new view shows the memory as it is now, so its first launch looks for edits.
  storage.directory.watch!.recheck(storage.whole);
  return storage;
}

/** The bytes of a typed array in the widest words that a type allows, since there may be too many to count singly. */
function wordsOf({ buffer, byteOffset, byteLength }: TypedArray, type: Resolved): TypedArray {
  const alignment = alignmentOf(type);
  if (byteOffset % alignment !== 0) {
    throw new AmpError(
      `To hold \`${nameOf(type)}\`, data must start at a multiple of ${alignment} bytes in its buffer, got ${byteOffset}. Copy it with \`slice()\`.`,
    );
  }
  const Words = ELEMENT_ARRAYS[alignment >= 4 ? 'u32' : alignment === 2 ? 'u16' : 'u8'];
  return new Words(buffer, byteOffset, Math.floor(byteLength / Words.BYTES_PER_ELEMENT));
}

/** Lays an element type over a view's or the host's bytes, or over a plain array of its values. */
function typedLayout(shape: Extent, given: unknown, data: unknown): Layout {
  const type = resolveType(given);
  const parent = layoutOf(data);
  if (parent) return parent.reinterpretAs(given).viewAs(shape);
  if (Array.isArray(data) && type === 'f64') return hostLayout(shape, hostMemory(data));
  const typed = typedArrayIn(data);
  if (!typed && !Array.isArray(data))
    throw new AmpError(`Expected a typed array, a buffer or a plain array of values, got ${describeValue(data)}.`);
  const memory = typed ? flatMemory(wordsOf(typed, type)) : valuesMemory(data as unknown[], compositeFor(type));
  const [size, unit] = [sizeOfType(type), elementSize(memory.elementType)];
  const room = Math.floor((memory.size * unit) / size);
  if (room < shape.size) {
    throw new AmpError(
      `The extent ${shape} needs ${shape.size} elements of \`${nameOf(type)}\`, ${size} bytes each, and the data has ${room}.`,
    );
  }
  return new Layout(watchedStorage(memory, (shape.size * size) / unit), type, shape);
}

function isType(given: unknown): boolean {
  return typeof given === 'string' || compositeOf(given) !== undefined;
}

function checkIsNoExtent(given: unknown, caller: string): void {
  if (!Array.isArray(given) || !(COORDINATES in given)) return;
  throw new AmpError(`After an extent, \`${caller}\` needs data or an element type: \`${caller}(extent, 'f32')\`.`);
}

/** Whether results could not go back into a plain array, or into its rows. An object that is not frozen takes its own. */
function isFrozen(data: unknown, inRows: boolean): boolean {
  if (!Array.isArray(data)) return false;
  if (inRows && typeof data[0] === 'object') return data.some((row) => isFrozen(row, true));
  return Object.isFrozen(data) && data.some((item) => Object.isFrozen(item));
}

/** A view of frozen data is read-only, so that a write is refused before any work. */
function guarded(layout: Layout, data: unknown): Layout {
  return isFrozen(data, layout.storage.hasRows) ? layout.copy(true) : layout;
}

function viewLayout(first: unknown, second: unknown, third: unknown): Layout {
  if (third !== undefined) return guarded(typedLayout(shapeOf(first), second, third), third);
  if (isType(second)) return ownLayout(shapeOf(first), second, 'sourceless');
  const data = second ?? first;
  const kind = Array.isArray(data) && HOST_STAGE.vectorKindOf(data[0]);
  // They would pass for rows, but are immutable.
  if (kind) throw new AmpError(`A view of vectors needs their type: \`arrayView(extent, ${kind.name}, list)\`.`);
  if (second !== undefined)
    return layoutOf(second)?.viewAs(first) ?? guarded(hostLayout(shapeOf(first), hostMemory(second)), second);
  const parent = layoutOf(first);
  if (parent) return parent.copy(parent.readonly);
  checkIsNoExtent(first, 'arrayView');
  const memory = hostMemory(first);
  return guarded(hostLayout(shapeOf(memory.lengths), memory), first);
}

/** Makes a view, without copying anything. */
export const arrayView: {
  /** A view with no source. It reads as zero, and its storage appears at first use. */
  <T extends DataType, N extends number>(extent: Extent<N>, type: T): ArrayView<T, N>;
  /**
   * Lays an element type over the bytes of host memory or of a view, or over a plain array of its values, to which
   * results are written back.
   */
  <T extends DataType, N extends number>(
    extent: Extent<N>,
    type: T,
    data: TypedArray | WideData | ArrayBufferLike | Pixels | Writable<DataType> | NoInfer<ValueOf<T>[]>,
  ): ArrayView<T, N>;
  /** A view of the start of some host memory. A plain array is seen as `'f64'`, and a bare buffer as `'u8'`. */
  <D extends HostData | WideData, N extends number>(extent: Extent<N>, data: D): ArrayView<ElementTypeOf<D>, N>;
  /** The same as `source.viewAs(extent)`. */
  <T extends DataType, N extends number>(extent: Extent<N>, source: Writable<T>): ArrayView<T, N>;
  /** Another view of an array's or a view's elements. */
  <T extends DataType, N extends number>(source: Writable<T, N>): ArrayView<T, N>;
  /** Another view of a read-only view's elements. */
  <T extends DataType, N extends number>(source: Readable<T, N>): ReadonlyArrayView<T, N>;
  /** A view of an image, with the extent (height, width, 4). */
  (image: Pixels): ArrayView<'u8c', 3>;
  /** A view of all of some host memory. Rows give their own extent, and flat data has rank 1. */
  <D extends HostData | WideData>(data: D): ArrayView<ElementTypeOf<D>, RankOf<D>>;
} = /*#__PURE__*/ intrinsic(
  'arrayView',
  (first: unknown, second?: unknown, third?: unknown) => createView(viewLayout(first, second, third)) as never,
);

/** An array's last argument: the device view that a staging array serves, or the host's access to the elements. */
export type ArrayOption = Placement | AccessType | 'auto';

/**
 * Makes an array of zeros. Without an accelerator view, it goes to that of its first launch.
 * On the `cpu` accelerator's view and with a second view, it is a staging array.
 */
export function array<T extends DataType, N extends number>(
  extent: Extent<N>,
  type: T,
  acceleratorView?: Placement,
  associatedViewOrAccess?: ArrayOption,
): DeviceArray<T, N>;
/** Makes an array that holds a copy of an array or a view of the same extent. */
export function array<T extends DataType, N extends number>(
  extent: Extent<N>,
  source: Readable<T, N>,
  acceleratorView?: Placement,
  associatedViewOrAccess?: ArrayOption,
): DeviceArray<T, N>;
/** Makes an array that holds a copy of host data, by the rules of `copy`. Plain numbers give `'f64'`. */
export function array<D extends HostSource | WideData, N extends number>(
  extent: Extent<N>,
  data: D,
  acceleratorView?: Placement,
  associatedViewOrAccess?: ArrayOption,
): DeviceArray<ElementTypeOf<D>, N>;
/** Makes a deep copy of an array or a view. That of an array stays where the array is, unless a view is given. */
export function array<T extends DataType, N extends number>(
  source: Readable<T, N>,
  acceleratorView?: Placement,
  associatedViewOrAccess?: ArrayOption,
): DeviceArray<T, N>;
/** Makes an array that holds a copy of host data, with the extent that `arrayView(data)` would have. */
export function array<D extends HostData | WideData>(
  data: D,
  acceleratorView?: Placement,
  associatedViewOrAccess?: ArrayOption,
): DeviceArray<ElementTypeOf<D>, RankOf<D>>;
/** Makes an array of a type from host data. Numbers are converted, as `copy` does, and a bare buffer gives its bytes. */
export function array<T extends DataType, N extends number>(
  extent: Extent<N>,
  type: T,
  data: TypedArray | WideData | ArrayBufferLike | Pixels | NoInfer<ValueOf<T>[]>,
  acceleratorView?: Placement,
  associatedViewOrAccess?: ArrayOption,
): DeviceArray<T, N>;
export function array(...given: unknown[]): DeviceArray {
  if (isType(given[1]) && (Array.isArray(given[2]) || typedArrayIn(given[2]))) {
    const [extent, type, data, view, option] = given as [Extent, DataType, HostSource, Placement, ArrayOption];
    if (!ArrayBuffer.isView(data)) return array(createView(typedLayout(shapeOf(extent), type, data)), view, option);
    // A view would show the typed array's bytes as the type, where a copy converts its numbers.
    const result = array(extent, type as ElementType, view, option);
    try {
      copy(data, result);
    } catch (error) {
      result.dispose();
      throw error;
    }
    return result;
  }
  const [extent, contents, view, option = 'auto'] = withExtent(given);
  const shape = shapeOf(extent);
  const container = layoutOf(contents);
  const memory =
    typeof contents === 'object' && !container && !isType(contents) ? hostSource(contents, shape.size + 1) : undefined;
  const layout = ownLayout(
    shape,
    memory?.wide ?? ((container && (contents as Readable)) ?? memory)?.elementType ?? contents,
    'array',
  );
  const result = createArray(layout, place(layout.storage, view, option));
  try {
    if (container) copy(contents as Readable, result);
    else if (memory) copyFromHost(memory, layout);
  } catch (error) {
    result.dispose();
    throw error;
  }
  return result;
}

/** The arguments of any form of `array`, as extent, contents, accelerator view and option. */
function withExtent(given: unknown[]): unknown[] {
  const [first, second] = given;
  const original = layoutOf(first);
  if (original?.isArray && second === undefined) {
    const { acceleratorView, associatedAcceleratorView, cpuAccessType } = first as DeviceArray;
    const option = associatedAcceleratorView === acceleratorView ? cpuAccessType : associatedAcceleratorView;
    if (acceleratorView) return [original.extent, first, acceleratorView, option];
  }
  if (original) return [original.extent, ...given];
  if (second !== undefined && typeof (second as Partial<Placement> | null)?.memorySpace !== 'function') return given;
  checkIsNoExtent(first, 'array');
  return [hostMemory(first).lengths, ...given];
}

/** Binds a new array to its view, if it has one. Gives the memory space that it stages data for, if it is a staging array. */
function place(storage: Storage, view: unknown, option: unknown): MemorySpace | undefined {
  if (view === undefined) {
    if (option === 'auto') return undefined;
    throw new AmpError('An access type or an associated view needs an accelerator view before it.');
  }
  const space = memorySpaceOf(view);
  const associated = typeof option === 'string' ? undefined : memorySpaceOf(option);
  const access = associated ? 'auto' : option;
  if (access !== 'auto') checkAccessType(access);
  storage.bind(space, access);
  return space.device ? undefined : associated;
}
