// Finds the items that overlap a range, among thousands that may overlap one another. It is a hierarchical grid: an
// item is filed by its start, in the finest grid whose cells are at least as long as it is.

export interface Interval {
  readonly start: number;
  readonly end: number;
}

interface Grid<T> {
  readonly cellLength: number;
  /** Only those that hold an item. */
  readonly cells: Map<number, T[]>;
}

export class IntervalIndex<T extends Interval> {
  size = 0;
  private readonly grids: Grid<T>[] = [];

  add(item: T): void {
    const { cells, cellLength } = this.gridOf(item);
    const number = Math.floor(item.start / cellLength);
    const cell = cells.get(number);
    if (cell) cell.push(item);
    else cells.set(number, [item]);
    this.size++;
  }

  /** Says whether the item was there. */
  delete(item: T): boolean {
    const { cells, cellLength } = this.gridOf(item);
    const number = Math.floor(item.start / cellLength);
    const cell = cells.get(number);
    const at = cell?.indexOf(item) ?? -1;
    if (at < 0) return false;
    if (cell!.length === 1) cells.delete(number);
    else cell!.splice(at, 1);
    this.size--;
    return true;
  }

  /** A new list, so the index may change while it is read. */
  overlapping(start: number, end: number): T[] {
    const found: T[] = [];
    if (this.size === 0) return found;
    for (const { cells, cellLength } of this.grids) {
      // An item reaches at most into the cell after its own.
      const [first, last] = [Math.floor(start / cellLength) - 1, Math.floor((end - 1) / cellLength)];
      if (last - first >= cells.size) for (const cell of cells.values()) collect(cell, start, end, found);
      else for (let number = first; number <= last; number++) collect(cells.get(number), start, end, found);
    }
    return found;
  }

  /** The items that overlap the span from a region's first byte to its last. */
  near(region: readonly number[]): T[] {
    return region.length > 0 ? this.overlapping(region[0]!, region[region.length - 1]!) : [];
  }

  private gridOf({ start, end }: T): Grid<T> {
    let cellLength = 1;
    while (cellLength < end - start) cellLength *= 4;
    for (const grid of this.grids) if (grid.cellLength === cellLength) return grid;
    this.grids.push({ cellLength, cells: new Map() });
    return this.grids.at(-1)!;
  }
}

function collect<T extends Interval>(cell: readonly T[] | undefined, start: number, end: number, found: T[]): void {
  if (cell) for (const item of cell) if (item.start < end && item.end > start) found.push(item);
}
