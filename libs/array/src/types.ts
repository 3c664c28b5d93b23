// The public types of arrays and views. Rank, element type and read-only-ness are all in them.
/// <reference lib="esnext.disposable" preserve="true" />
import type { Coords, Extent, IndexLike } from '@tessamp/extent';
import type { CompositeType, DataType, ElementArrays, ElementType, TypedArray, ValueOf, WideType } from '@tessamp/lang';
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
  Float16Array: 'f16';
  BigInt64Array: 'i64';
  BigUint64Array: 'u64';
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

/** A `Float16Array`, which not every engine or `lib` setting has. */
export interface Float16Data extends ArrayBufferView, Iterable<number> {
  /** Its name. */
  readonly [Symbol.toStringTag]: 'Float16Array';
  /** The number of elements. */
  readonly length: number;
  [index: number]: number;
}

/** A typed array of `'f16'`, `'i64'` or `'u64'` elements. */
export type WideData = Float16Data | BigInt64Array | BigUint64Array;

/** Host memory that a view can lie over. */
export type HostData = TypedArray | ArrayBufferLike | Pixels | number[] | Rows;

/** The element type of some host data. A bare buffer holds `'u8'`, and plain numbers are `'f64'`. */
export type ElementTypeOf<D> = D extends TypedArray | WideData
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
export interface Ref<out T extends ElementType | WideType = ElementType> {
  /** The element's type. */
  readonly elementType: T;
}

type Numbers<T> = ElementArrays[Extract<T, ElementType>];

// Methods are overloaded on `this`, since a conditional type would hide the numbers from code that is generic in an
// `ElementType`.
interface OfComposites {
  readonly elementType: CompositeType;
}

interface OfWide<T extends WideType = WideType> {
  readonly elementType: T;
}

type Wide<T, Half> = { f16: Half; i64: BigInt64Array; u64: BigUint64Array }[Extract<T, WideType>];

interface OfNumbers {
  readonly elementType: ElementType;
}

type FieldsOf<T> = T extends CompositeType ? T['~types']['fields'] : unknown;
type FieldOf<T, K> =
  T extends CompositeType<unknown, infer Fields> ? Extract<Fields[K & keyof Fields], DataType> : DataType;

/** A texture, a view or a section of one, as the source of a copy. */
export interface CopySource<out T = unknown, out N = number> {
  /** Only `tsc` sees this. */
  readonly '~source': readonly [T, N];
}

/** The same, as the destination. */
export interface CopyTarget<out T = unknown, out N = number> {
  /** Only `tsc` sees this. */
  readonly '~target': readonly [T, N];
}

/** What every array and view can do. */
export interface Readable<out T extends DataType = ElementType, out N extends number = number>
  extends Disposable, AsyncDisposable {
  /** The shape. */
  readonly extent: Extent<N>;
  /** The number of dimensions. */
  readonly rank: N;
  /** What the elements are. */
  readonly elementType: T;

  /** Reads an element. On the host it first fetches what kernels wrote. */
  get(index: IndexLike<N>): ValueOf<T>;
  /** Reads the element at these coordinates, one for each dimension. */
  get(...index: Coords<N>): ValueOf<T>;
  /** A view of one field of a struct, or of one component of a vector. */
  field<K extends keyof FieldsOf<T> & string>(name: K): ReadonlyArrayView<FieldOf<T, K>, N>;
  /** A view of part of the elements: from `origin` to the end or for `extent`, or from zero for a lone extent. */
  section(origin: IndexLike<N> | Coords<N>, extent?: Extent<N> | Coords<N>): ReadonlyArrayView<T, N>;
  /** A view of the first `extent` elements in each dimension. */
  section(extent: Extent<N>): ReadonlyArrayView<T, N>;
  /** The view of one rank lower that has dimension 0 fixed at `row`. */
  project(row: number): ReadonlyArrayView<T, LowerRanks[N]>;
  /** The same elements in another shape, which may have fewer. They must be contiguous. */
  viewAs<M extends number>(extent: Extent<M>): ReadonlyArrayView<T, M>;
  /** The same bits as elements of another type, at rank 1. They must be contiguous. */
  reinterpretAs<U extends DataType>(type: U): ReadonlyArrayView<U, 1>;
  /** A view that cannot write. It still sees what other views of the same bytes write. */
  asReadonly(): ReadonlyArrayView<T, N>;

  /** `'i64'` or `'u64'` elements where they lie, or `'f16'` ones if the engine has `Float16Array`. */
  data(this: OfWide): Wide<T, Float16Data> | null;
  /** Vectors or structs where they lie: their flat numbers, or their bytes if their scalars differ in type. */
  data(this: OfComposites): TypedArray | null;
  /**
   * The elements themselves, which must be contiguous, brought up to date. Changes to them count until the next launch
   * or copy that uses this data. It is `null` for an array that the host has no access to.
   */
  data(): Numbers<T> | null;
  /** A row-major copy of 64-bit integers, or of `'f16'` elements as a `Float32Array`. */
  toArray(this: OfWide): Wide<T, Float32Array>;
  /** A row-major copy of vectors or structs, as a plain array. */
  toArray(this: OfComposites): ValueOf<T>[];
  /** A row-major copy of the elements. */
  toArray(): Numbers<T>;
  /** As `toArray`, once the work submitted so far has ended. */
  toArrayAsync(this: OfWide): Promise<Wide<T, Float32Array>>;
  /** As `toArray`, once the work submitted so far has ended. */
  toArrayAsync(this: OfComposites): Promise<ValueOf<T>[]>;
  /** A row-major copy of the elements as they are once the work submitted so far has ended. */
  toArrayAsync(): Promise<Numbers<T>>;
  /** The same as `copy(this, destination)`. */
  copyTo(destination: Writable<T, N> | HostData | WideData | ValueOf<T>[]): void;
  /** Writes pending results back to host memory and releases what no other view needs. It may be repeated. */
  dispose(): void;
}

/** An array, or a view that can write. */
export interface Writable<out T extends DataType = ElementType, out N extends number = number> extends Readable<T, N> {
  /** Writes an element, converting the value as a typed array does. */
  set(this: OfNumbers, index: IndexLike<N>, value: number): void;
  /** Writes the element at these coordinates, one for each dimension. The value comes last. */
  set(this: OfNumbers, ...indexAndValue: [...Coords<N>, number]): void;
  /** Stores a copy of a value. A struct's needs every field. */
  set(index: IndexLike<N>, value: ValueOf<T>): void;
  /** Stores a copy of a value at these coordinates. */
  set(...indexAndValue: [...Coords<N>, ValueOf<T>]): void;
  /** Names a 64-bit integer for an atomic function. */
  ref(this: OfWide<'i64' | 'u64'>, ...index: [IndexLike<N>] | Coords<N>): Ref<Extract<T, WideType>>;
  /** Names an element for an atomic function. */
  ref(this: OfNumbers, index: IndexLike<N>): Ref<Extract<T, ElementType>>;
  /** Names the element at these coordinates for an atomic function. */
  ref(this: OfNumbers, ...index: Coords<N>): Ref<Extract<T, ElementType>>;
  field<K extends keyof FieldsOf<T> & string>(name: K): ArrayView<FieldOf<T, K>, N>;
  section(origin: IndexLike<N> | Coords<N>, extent?: Extent<N> | Coords<N>): ArrayView<T, N>;
  section(extent: Extent<N>): ArrayView<T, N>;
  project(row: number): ArrayView<T, LowerRanks[N]>;
  viewAs<M extends number>(extent: Extent<M>): ArrayView<T, M>;
  reinterpretAs<U extends DataType>(type: U): ArrayView<U, 1>;
}

/** A view that cannot write: C++ AMP's `array_view<const T>`. */
export interface ReadonlyArrayView<
  out T extends DataType = ElementType,
  out N extends number = number,
> extends Readable<T, N> {
  /** The array's accelerator view, or the `cpu` accelerator's for host memory. Throws if there is no source. */
  readonly sourceAcceleratorView: Placement;
  data(this: OfWide): Wide<T, Float16Data>;
  data(this: OfComposites): TypedArray;
  data(): Numbers<T>;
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
export interface ArrayView<out T extends DataType = ElementType, out N extends number = number>
  extends Writable<T, N>, Pick<ReadonlyArrayView<T, N>, 'sourceAcceleratorView' | 'refresh'> {
  data(this: OfWide): Wide<T, Float16Data>;
  data(this: OfComposites): TypedArray;
  data(): Numbers<T>;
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
export interface DeviceArray<out T extends DataType = ElementType, out N extends number = number> extends Writable<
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
  /** Lends 64-bit integers, or `'f16'` elements if the engine has `Float16Array`. */
  withData<R>(this: OfWide, use: (elements: Wide<T, Float16Data>) => R): R;
  /** Lends vectors or structs as `data` gives them. */
  withData<R>(this: OfComposites, use: (elements: TypedArray) => R): R;
  /**
   * Lends the elements to `use` for the length of the call, and gives what it returns. On `wasm` they are the
   * accelerator's own memory, so nothing is copied. The array itself cannot be used meanwhile.
   */
  withData<R>(use: (elements: Numbers<T>) => R): R;
}
