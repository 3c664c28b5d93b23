// Numbers a launch's work-items tile by tile, and finds their coordinates. Without tiles, each is a tile of its own.

function product(lengths: readonly number[]): number {
  return lengths.reduce((size, length) => size * length, 1);
}

export function formatIndex(components: ArrayLike<number>): string {
  return `(${Array.from(components).join(', ')})`;
}

export class Geometry {
  readonly tileSize: number;
  readonly tileCount: number;
  private readonly tiled: boolean;
  private readonly tile: readonly number[];
  private readonly grid: readonly number[];

  constructor(domain: readonly number[], tile: readonly number[] | undefined) {
    this.tiled = tile !== undefined;
    this.tile = tile ?? domain.map(() => 1);
    this.grid = domain.map((length, d) => length / this.tile[d]!);
    this.tileSize = product(this.tile);
    this.tileCount = product(this.grid);
  }

  /** Writes a work-item's global, local and tile indices, one after another. */
  locate(tileNumber: number, localNumber: number, into: Float64Array, at: number): void {
    const rank = this.tile.length;
    for (let d = rank - 1; d >= 0; d--) {
      const tileLength = this.tile[d]!;
      const gridLength = this.grid[d]!;
      // `%` is a slow library call once a number has left the small integers.
      const localsAbove = Math.floor(localNumber / tileLength);
      const tilesAbove = Math.floor(tileNumber / gridLength);
      const local = (into[at + rank + d] = localNumber - localsAbove * tileLength);
      const tile = (into[at + 2 * rank + d] = tileNumber - tilesAbove * gridLength);
      into[at + d] = tile * tileLength + local;
      localNumber = localsAbove;
      tileNumber = tilesAbove;
    }
  }

  tileOf(item: number): number {
    return Math.floor(item / this.tileSize);
  }

  /** How work-items relate, for choosing a remedy. */
  relation(first: number, second: number): 'untiled' | 'same-tile' | 'other-tile' {
    return !this.tiled ? 'untiled' : this.tileOf(first) === this.tileOf(second) ? 'same-tile' : 'other-tile';
  }

  describe(item: number): string {
    const rank = this.tile.length;
    const indices = new Float64Array(3 * rank);
    this.locate(this.tileOf(item), item % this.tileSize, indices, 0);
    const [global, local, tile] = [0, 1, 2].map((k) => formatIndex(indices.subarray(k * rank, (k + 1) * rank)));
    return this.tiled ? `${global}, local ${local} of tile ${tile},` : global!;
  }
}
