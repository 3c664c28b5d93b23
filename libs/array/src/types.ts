// The public types of arrays and views. Rank, element type and read-only-ness are all in them.
/// <reference lib="esnext.disposable" preserve="true" />
import type { Coords, Extent, IndexLike } from '@tessamp/extent';
import type { ElementArrays, ElementType, TypedArray } from '@tessamp/lang';
import type { CompletionFuture } from './future.js';
import type { AccessType, Placement } from './placement.js';

interface TypesByTag {
  Int32Array: 'i32';
  Uint32Array: 'u32';
  Float32Array: 'f32';
  Float64Array: 'f64';
  Int8Array: 'i8';
  Uint8Array: 'u8';
  Uint8ClampedArray: 'u8c';
  Int16Array: 'i16';
  Uint16Array: 'u16';
}

interface LowerRanks {
  1: never;
  2: 1;
  3: 2;
  4: 3;
  5: 4;
  6: 5;
  7: 6;
  8: 7;
  [rank: number]: number;
}

/** The pixels of a canvas, as `ImageData` holds them. */
export interface Pixels {
  readonly data: Uint8ClampedArray;
  readonly width: number;
  readonly height: number;
}

/** Nested plain arrays, whose innermost arrays hold numbers or are typed arrays. All rows have one length and type. */
export type Rows = (TypedArray | number[] | Rows)[];

/** Host memory that a view can lie over. */
export type HostData = TypedArray | ArrayBufferLike | Pixels | number[] | Rows;

/** The element type of some host data. A bare buffer holds `'u8'`, and plain numbers are `'f64'`. */
export type ElementTypeOf<D> = D extends TypedArray
  ? TypesByTag[D[typeof Symbol.toStringTag]]
  : D extends Pixels
    ? 'u8c'
    : D extends ArrayBufferLike
      ? 'u8'
      : D extends number[]
        ? 'f64'
        : Rows extends D
          ? ElementType
          : D extends (infer Row)[]
            ? ElementTypeOf<Row>
            : 'f64';

/** The rank that host data has by itself: 3 for an image, the depth of rows, and otherwise 1. */
export type RankOf<D, Outer extends unknown[] = [unknown]> = D extends Pixels
  ? 3
  : D extends number[]
    ? Outer['length']
    : Rows extends D
      ? number
      : D extends (infer Row)[]
        ? RankOf<Row, [...Outer, unknown]>
        : Outer['length'];

/** Where `copy` can take numbers from on the host. */
export type HostSource = HostData | Iterable<number>;

/** One element of an array or a view, for the atomic functions. */
export interface Ref<out T extends ElementType = ElementType> {
  /** The element's type. */
  readonly elementType: T;
}

/** What every array and view can do. */
export interface Readable<out T extends ElementType = ElementType, out N extends number = number>
  extends Disposable, AsyncDisposable {
  /** The shape. */
  readonly extent: Extent<N>;
  /** The number of dimensions. */
  readonly rank: N;
  /** What the elements are. */
  readonly elementType: T;

  /** Reads an element. On the host it first fetches what kernels wrote. */
  get(index: IndexLike<N>): number;
  /** Reads the element at these coordinates, one for each dimension. */
  get(...index: Coords<N>): number;
  /** A view of part of the elements: from `origin` to the end or for `extent`, or from zero for a lone extent. */
  section(origin: IndexLike<N> | Coords<N>, extent?: Extent<N> | Coords<N>): ReadonlyArrayView<T, N>;
  /** A view of the first `extent` elements in each dimension. */
  section(extent: Extent<N>): ReadonlyArrayView<T, N>;
  /** The view of one rank lower that has dimension 0 fixed at `row`. */
  project(row: number): ReadonlyArrayView<T, LowerRanks[N]>;
  /** The same elements in another shape, which may have fewer. They must be contiguous. */
  viewAs<M extends number>(extent: Extent<M>): ReadonlyArrayView<T, M>;
  /** The same bits as elements of another type, at rank 1. They must be contiguous. */
  reinterpretAs<U extends ElementType>(type: U): ReadonlyArrayView<U, 1>;
  /** A view that cannot write. It still sees what other views of the same bytes write. */
  asReadonly(): ReadonlyArrayView<T, N>;

  /**
   * The elements themselves, which must be contiguous, brought up to date. Changes to them count until the next launch
   * or copy that uses this data. It is `null` for an array that the host has no access to.
   */
  data(): ElementArrays[T] | null;
  /** A row-major copy of the elements. */
  toArray(): ElementArrays[T];
  /** A row-major copy of the elements as they are once the work submitted so far has ended. */
  toArrayAsync(): Promise<ElementArrays[T]>;
  /** The same as `copy(this, destination)`. */
  copyTo(destination: Writable<T, N> | HostData): void;
  /** Writes pending results back to host memory and releases what no other view needs. It may be repeated. */
  dispose(): void;
}

/** An array, or a view that can write. */
export interface Writable<out T extends ElementType = ElementType, out N extends number = number> extends Readable<
  T,
  N
> {
  /** Writes an element, converting the value as a typed array does. */
  set(index: IndexLike<N>, value: number): void;
  /** Writes the element at these coordinates, one for each dimension. The value comes last. */
  set(...indexAndValue: [...Coords<N>, number]): void;
  /** Names an element for an atomic function. */
  ref(index: IndexLike<N>): Ref<T>;
  /** Names the element at these coordinates for an atomic function. */
  ref(...index: Coords<N>): Ref<T>;
  section(origin: IndexLike<N> | Coords<N>, extent?: Extent<N> | Coords<N>): ArrayView<T, N>;
  section(extent: Extent<N>): ArrayView<T, N>;
  project(row: number): ArrayView<T, LowerRanks[N]>;
  viewAs<M extends number>(extent: Extent<M>): ArrayView<T, M>;
  reinterpretAs<U extends ElementType>(type: U): ArrayView<U, 1>;
}

/** A view that cannot write: C++ AMP's `array_view<const T>`. */
export interface ReadonlyArrayView<
  out T extends ElementType = ElementType,
  out N extends number = number,
> extends Readable<T, N> {
  /** The array's accelerator view, or the `cpu` accelerator's for host memory. Throws if there is no source. */
  readonly sourceAcceleratorView: Placement;
  data(): ElementArrays[T];
  /** Blocks until the source holds this view's contents. */
  synchronize(): void;
  /** As `synchronize`, without blocking. Afterwards the host can read the view on every accelerator. */
  synchronizeAsync(): CompletionFuture;
  /** Sends this view's contents to an accelerator ahead of a launch. */
  synchronizeTo(acceleratorView: Placement): void;
  /** As `synchronizeTo`, without blocking. */
  synchronizeToAsync(acceleratorView: Placement): CompletionFuture;
  /** Declares that the host memory was changed directly, so the next launch uses it. Unread results are dropped. */
  refresh(): void;
}

/** A window on host memory, on an array or on nothing, whose data follows the kernels that use it. */
export interface ArrayView<out T extends ElementType = ElementType, out N extends number = number>
  extends Writable<T, N>, Pick<ReadonlyArrayView<T, N>, 'sourceAcceleratorView' | 'refresh'> {
  data(): ElementArrays[T];
  /**
   * Blocks until the source holds this view's contents. After `'readWrite'` or `'write'` the source may be changed
   * directly, and `'write'` fetches nothing. The default is `'read'`.
   */
  synchronize(access?: AccessType): void;
  /** As `synchronize`, without blocking. Afterwards the host can read the view on every accelerator. */
  synchronizeAsync(access?: AccessType): CompletionFuture;
  /** Sends this view's contents to an accelerator ahead of a launch. */
  synchronizeTo(acceleratorView: Placement, access?: AccessType): void;
  /** As `synchronizeTo`, without blocking. */
  synchronizeToAsync(acceleratorView: Placement, access?: AccessType): CompletionFuture;
  /** Declares that the present contents do not matter, so they are neither sent nor written back. */
  discardData(): void;
}

/** Dense storage that stays on one accelerator view: C++ AMP's `array`. */
export interface DeviceArray<out T extends ElementType = ElementType, out N extends number = number> extends Writable<
  T,
  N
> {
  /** Where the array lives. One that was made without a view has none until its first launch. */
  readonly acceleratorView: Placement | undefined;
  /** The view that a staging array exchanges data with. For other arrays it is `acceleratorView`. */
  readonly associatedAcceleratorView: Placement | undefined;
  /** Whether the host may `get` and `set` elements. Copies and views work whatever it is. */
  readonly cpuAccessType: AccessType;
  /** Declares that the present contents do not matter, as after a launch that failed. */
  discardData(): void;
  /**
   * Lends the elements to `use` for the length of the call, and gives what it returns. On `wasm` they are the
   * accelerator's own memory, so nothing is copied. The array itself cannot be used meanwhile.
   */
  withData<R>(use: (elements: ElementArrays[T]) => R): R;
}
