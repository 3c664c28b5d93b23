// What a tiled kernel receives. In a kernel, the compiler implements it.
import type { ArrayView } from '@tessamp/array';
import { type Extent, extent, type Index, index } from '@tessamp/extent';
import { AmpError, type DataType } from '@tessamp/lang';
import { describeValue, intrinsic } from '@tessamp/lang/internal';
import { kernelOnly, type TileBarrier } from './barrier.js';

/** A work-item's place in a tiled launch. Wherever an index is expected, it stands for its `global`. */
export interface TiledIndex<out N extends number = number> {
  /** The position in the whole domain. */
  readonly global: Index<N>;
  /** The position within the tile. */
  readonly local: Index<N>;
  /** Which tile this is, counted in tiles. */
  readonly tile: Index<N>;
  /** The `global` of the tile's first work-item. */
  readonly tileOrigin: Index<N>;
  /** The lengths of a tile. */
  readonly tileExtent: Extent<N>;
  /** The number of dimensions. */
  readonly rank: N;
  /** The tile's barrier. */
  readonly barrier: TileBarrier;
  /**
   * Declares memory that the work-items of one tile share. It starts as zeros, and its lengths must be
   * known when the kernel is compiled: literals, captured numbers or `tileExtent`.
   */
  tileStatic<T extends DataType, A extends [number, ...number[]]>(type: T, ...lengths: A): ArrayView<T, A['length']>;
  /**
   * Combines the values of all the tile's work-items in row-major order, and gives each the total. `op` must be
   * associative and have no effects. Like every collective, this is a barrier for tile memory, so all must reach it.
   */
  reduce<V>(value: V, op: (left: V, right: V) => V): V;
  /** @internal For a library that has tried `op` itself. */
  reduce<V>(value: V, op: (left: V, right: V) => V, tried: 'tried'): V;
  /** Gives the combination of the values of the tile's work-items up to this one, and including it. */
  inclusiveScan<V>(value: V, op: (left: V, right: V) => V): V;
  /** @internal */
  inclusiveScan<V>(value: V, op: (left: V, right: V) => V, tried: 'tried'): V;
  /** Gives the combination of `initial` and the values of the tile's work-items before this one. */
  exclusiveScan<V>(value: V, op: (left: V, right: V) => V, initial: V): V;
  /** Gives the value of another work-item of the tile: the one at that local index, or at that row-major position. */
  broadcast<V>(value: V, localIndex: number | readonly number[]): V;
}

class HostTiledIndex {
  readonly global: Index;
  readonly local: Index;
  readonly tile: Index;
  readonly tileOrigin: Index;
  readonly barrier: TileBarrier;
  readonly #tileExtent: Extent | undefined;

  constructor(global: Index, local: Index, tile: Index, tileOrigin: Index, barrier: TileBarrier, tileExtent?: Extent) {
    for (const part of [global, local, tile, tileOrigin, tileExtent ?? global]) {
      if (Array.isArray(part) && part.length === global.length && part.length <= 3) continue;
      throw new AmpError(`A tiled index takes four indices of one rank, from 1 to 3, got ${describeValue(part)}.`);
    }
    this.global = index(global);
    this.local = index(local);
    this.tile = index(tile);
    this.tileOrigin = index(tileOrigin);
    this.barrier = barrier;
    this.#tileExtent = tileExtent && extent(tileExtent);
    Object.freeze(this);
  }

  get rank(): number {
    return this.global.rank;
  }

  get tileExtent(): Extent {
    if (this.#tileExtent) return this.#tileExtent;
    throw new AmpError(
      'This tiled index was built on the host without its tile extent. Pass that as the sixth argument.',
      'invalid-operation',
    );
  }

  tileStatic(): never {
    return kernelOnly('tileStatic');
  }

  reduce(): never {
    return kernelOnly('reduce');
  }

  inclusiveScan(): never {
    return kernelOnly('inclusiveScan');
  }

  exclusiveScan(): never {
    return kernelOnly('exclusiveScan');
  }

  broadcast(): never {
    return kernelOnly('broadcast');
  }
}

/**
 * Builds a tiled index from its parts, without checking that they agree. A kernel knows its own tile extent; on the
 * host, pass it last if `tileExtent` will be read.
 */
export const TiledIndex: new <N extends number>(
  global: Index<N>,
  local: Index<NoInfer<N>>,
  tile: Index<NoInfer<N>>,
  tileOrigin: Index<NoInfer<N>>,
  barrier: TileBarrier,
  tileExtent?: Extent<NoInfer<N>>,
) => TiledIndex<N> = /*#__PURE__*/ intrinsic('TiledIndex', HostTiledIndex as never);
