// `array` and `arrayView`: from their arguments to a storage and a layout.
import type { Extent } from '@tessamp/extent';
import { AmpError, type ElementType } from '@tessamp/lang';
import { elementSize, elementTypeOf, intrinsic } from '@tessamp/lang/internal';
import { createArray, createView } from './containers.js';
import { copy, layoutOf } from './copy.js';
import { ByteHost, ListHost } from './host.js';
import { hostElementType, hostMemory, isPixels } from './host-data.js';
import { checkElementType, Layout, shapeOf } from './layout.js';
import { type AccessType, checkAccessType, type Placement, siteOf, type StorageSite } from './placement.js';
import { Storage } from './storage.js';
import type {
  ArrayView,
  DeviceArray,
  ElementTypeOf,
  HostData,
  HostSource,
  Pixels,
  Readable,
  ReadonlyArrayView,
  Writable,
} from './types.js';

function emptyLayout(shape: Extent, type: unknown, kind: Storage['kind']): Layout {
  checkElementType(type);
  return new Layout(new Storage(new ByteHost(shape.size * elementSize(type)), kind), type, shape);
}

function hostLayout(shape: Extent, data: unknown): Layout {
  const memory = hostMemory(data);
  const { size } = shape;
  if (memory.length < size) {
    throw new AmpError(`The extent ${shape} needs ${size} elements, and the data has ${memory.length}.`);
  }
  const host = Array.isArray(memory)
    ? new ListHost(memory, size)
    : new ByteHost(size * memory.BYTES_PER_ELEMENT, memory);
  return new Layout(new Storage(host, 'hostData'), elementTypeOf(memory) ?? 'f64', shape);
}

function viewLayout(first: unknown, second: unknown): Layout {
  if (typeof second === 'string') return emptyLayout(shapeOf(first), second, 'sourceless');
  if (second !== undefined) return layoutOf(second)?.viewAs(first) ?? hostLayout(shapeOf(first), second);
  const related = layoutOf(first);
  if (related) return related.copy(related.readonly);
  if (Array.isArray(first) && 'rank' in first) {
    throw new AmpError("After an extent, `arrayView` needs data or an element type: `arrayView(extent, 'f32')`.");
  }
  const { length } = hostMemory(first);
  const lengths = isPixels(first) ? [first.height, first.width, length / (first.height * first.width)] : [length];
  return hostLayout(shapeOf(lengths), first);
}

/** Makes a view, without copying anything. */
export const arrayView: {
  /** A view with no source. Its contents start undefined, and its storage appears at first use. */
  <T extends ElementType, N extends number>(extent: Extent<N>, type: T): ArrayView<T, N>;
  /** A view of the start of some host memory. A plain array is seen as `'f64'`, and a bare buffer as `'u8'`. */
  <D extends HostData, N extends number>(extent: Extent<N>, data: D): ArrayView<ElementTypeOf<D>, N>;
  /** The same as `source.viewAs(extent)`. */
  <T extends ElementType, N extends number>(extent: Extent<N>, source: Writable<T>): ArrayView<T, N>;
  /** Another view of an array's or a view's elements. */
  <T extends ElementType, N extends number>(source: Writable<T, N>): ArrayView<T, N>;
  /** Another view of a read-only view's elements. */
  <T extends ElementType, N extends number>(source: Readable<T, N>): ReadonlyArrayView<T, N>;
  /** A view of an image, with the extent (height, width, 4). */
  (image: Pixels): ArrayView<'u8c', 3>;
  /** A view of all of some host memory, at rank 1. */
  <D extends HostData>(data: D): ArrayView<ElementTypeOf<D>, 1>;
} = /*#__PURE__*/ intrinsic(
  'arrayView',
  (first: unknown, second?: unknown) => createView(viewLayout(first, second)) as never,
);

/** An array's last argument: the device view that a staging array serves, or the host's access to the elements. */
export type ArrayOption = Placement | AccessType | 'auto';

/**
 * Makes an array whose contents start undefined. Without an accelerator view, it goes to that of its first launch.
 * On the `cpu` accelerator's view and with a second view, it is a staging array.
 */
export function array<T extends ElementType, N extends number>(
  extent: Extent<N>,
  type: T,
  acceleratorView?: Placement,
  associatedViewOrAccess?: ArrayOption,
): DeviceArray<T, N>;
/** Makes an array that holds a copy of an array or a view of the same extent. */
export function array<T extends ElementType, N extends number>(
  extent: Extent<N>,
  source: Readable<T, N>,
  acceleratorView?: Placement,
  associatedViewOrAccess?: ArrayOption,
): DeviceArray<T, N>;
/** Makes an array that holds a copy of host data, by the rules of `copy`. Plain numbers give `'f64'`. */
export function array<D extends HostSource, N extends number>(
  extent: Extent<N>,
  data: D,
  acceleratorView?: Placement,
  associatedViewOrAccess?: ArrayOption,
): DeviceArray<ElementTypeOf<D>, N>;
/** Makes a deep copy of an array or a view. That of an array stays where the array is, unless a view is given. */
export function array<T extends ElementType, N extends number>(
  source: Readable<T, N>,
  acceleratorView?: Placement,
  associatedViewOrAccess?: ArrayOption,
): DeviceArray<T, N>;
export function array(...given: unknown[]): DeviceArray {
  const original = layoutOf(given[0]);
  if (original?.isArray && given[1] === undefined) {
    const { acceleratorView, associatedAcceleratorView, cpuAccessType } = given[0] as DeviceArray;
    const option = associatedAcceleratorView === acceleratorView ? cpuAccessType : associatedAcceleratorView;
    given = acceleratorView ? [given[0], acceleratorView, option] : given;
  }
  const [extent, typeOrData, view, option = 'auto'] = original ? [original.extent, ...given] : given;
  const shape = shapeOf(extent);
  const hasData = typeof typeOrData === 'object';
  const type = hasData ? (layoutOf(typeOrData)?.elementType ?? hostElementType(typeOrData)) : typeOrData;
  const layout = emptyLayout(shape, type, 'array');
  const result = createArray(layout, place(layout.storage, view, option));
  try {
    if (hasData) copy(typeOrData as HostSource, result);
  } catch (error) {
    result.dispose();
    throw error;
  }
  return result;
}

/** Binds a new array to its view, if it has one. Gives the site that it stages data for, if it is a staging array. */
function place(storage: Storage, view: unknown, option: unknown): StorageSite | undefined {
  if (view === undefined) {
    if (option === 'auto') return undefined;
    throw new AmpError('An access type or an associated view needs an accelerator view before it.');
  }
  const site = siteOf(view);
  const associated = typeof option === 'string' ? undefined : siteOf(option);
  const access = associated ? 'auto' : option;
  if (access !== 'auto') checkAccessType(access);
  storage.bind(site, access);
  return site.device ? undefined : associated;
}
