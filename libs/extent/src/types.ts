// The public types of indices and extents. The rank is a type parameter, so a wrong count fails in `tsc`.

/** A table, since a recursive tuple builder is too deep for `tsc`. Other ranks are checked at run time only. */
interface TuplesByRank {
  1: readonly [number];
  2: readonly [number, number];
  3: readonly [number, number, number];
  4: readonly [number, number, number, number];
  5: readonly [number, number, number, number, number];
  6: readonly [number, number, number, number, number, number];
  7: readonly [number, number, number, number, number, number, number];
  8: readonly [number, number, number, number, number, number, number, number];
  [rank: number]: readonly number[];
}

/** One number for each of `N` dimensions, most significant first. */
export type Coords<N extends number> = TuplesByRank[N];

/** An index, or a tiled index, which stands for its `global`. */
export type IndexLike<N extends number = number> = Index<N> | { readonly global: Index<N> };

/** The members of an {@link Index}. Arithmetic works on each component and wraps at 32 bits. */
export interface IndexMembers<out N extends number> {
  /** The number of dimensions. */
  readonly rank: N;
  /** Keeps an extent from passing for an index. */
  readonly size?: undefined;
  /** Whether every component matches. */
  equals(other: IndexLike<N>): boolean;
  /** Adds an index of the same rank, or one integer to every component. */
  add(other: IndexLike<N> | number): Index<N>;
  /** Subtracts an index of the same rank, or one integer from every component. */
  sub(other: IndexLike<N> | number): Index<N>;
  /** Multiplies every component by an integer. */
  mul(factor: number): Index<N>;
  /** Divides every component, truncating toward zero. Dividing by zero gives 0, as in a kernel. */
  div(divisor: number): Index<N>;
  /** The remainders of `div`, each with its component's sign. */
  mod(divisor: number): Index<N>;
}

/** A point: a frozen array of `N` signed 32-bit integers. */
export type Index<N extends number = number> = IndexMembers<N> & Coords<N>;

/** The members of an {@link Extent}. Arithmetic works on each length and wraps at 32 bits. */
export interface ExtentMembers<out N extends number> {
  /** The number of dimensions. */
  readonly rank: N;
  /** The product of the lengths. It does not wrap. */
  readonly size: number;
  /** The index whose components are all zero. */
  readonly origin: Index<N>;
  /** Whether every length matches. */
  equals(other: Extent<N>): boolean;
  /** Whether `0 <= point[k] < this[k]` in every dimension. */
  contains(point: IndexLike<N>): boolean;
  /** Every contained index, in row-major order. Host only. */
  indices(): IterableIterator<Index<N>>;
  /** Adds an extent or index of the same rank, or one integer to every length. */
  add(other: Extent<N> | IndexLike<N> | number): Extent<N>;
  /** Subtracts an extent or index of the same rank, or one integer from every length. */
  sub(other: Extent<N> | IndexLike<N> | number): Extent<N>;
  /** Multiplies every length by an integer. */
  mul(factor: number): Extent<N>;
  /** Divides every length, truncating toward zero. Dividing by zero gives 0, as in a kernel. */
  div(divisor: number): Extent<N>;
  /** The remainders of `div`, each with its length's sign. */
  mod(divisor: number): Extent<N>;
  /** Divides an extent of rank 1, 2 or 3 into tiles. Divisibility and limits are checked at the launch. */
  tile(this: { readonly rank: 1 }, length: number): TiledExtent<1>;
  /** Divides an extent of rank 2 into tiles of `rows` by `columns`. */
  tile(this: { readonly rank: 2 }, rows: number, columns: number): TiledExtent<2>;
  /** Divides an extent of rank 3 into tiles of `layers` by `rows` by `columns`. */
  tile(this: { readonly rank: 3 }, layers: number, rows: number, columns: number): TiledExtent<3>;
}

/** A shape: a frozen array of `N` signed 32-bit lengths. */
export type Extent<N extends number = number> = ExtentMembers<N> & Coords<N>;

/** The members of a {@link TiledExtent}. */
export interface TiledExtentMembers<out N extends number> extends ExtentMembers<N> {
  /** The lengths of one tile. */
  readonly tileExtent: Extent<N>;
  /** Raises each length to a multiple of the tile's. The kernel must guard the extra work-items. */
  pad(): TiledExtent<N>;
  /** Lowers each length to a multiple of the tile's, which may be 0. */
  truncate(): TiledExtent<N>;
}

/** An extent that is divided into tiles. */
export type TiledExtent<N extends number = number> = TiledExtentMembers<N> & Coords<N>;
