// The kernels of matrix products. Except where a long row meets a vector, each element's terms are added in order, on
// every accelerator.
import type { Readable, Writable } from '@tessamp/array';
import { extent } from '@tessamp/extent';
import type { ElementType } from '@tessamp/lang';
import { batchOf, rowsOf } from './extents.js';
import { literal } from './functions.js';
import type { Job } from './job.js';
import { blocksOn, chainedTotal } from './tree.js';

type Cast = (value: number) => number;
type Matrix = (i: number, j: number) => number;

/** A batch of matrices, or one that serves the whole batch. Its strings are such that a kernel is compiled for their values. */
export interface Factor<N extends number = 3> {
  readonly view: Readable<ElementType, N>;
  /** The type that holds its elements, once they are cast. */
  readonly type: ElementType;
  readonly order: 'rows' | 'columns';
  readonly serves: 'one' | 'all';
}

export interface Sizes {
  readonly batch: number;
  readonly rows: number;
  readonly inner: number;
  readonly columns: number;
}

export interface Product<N extends number = 3> extends Sizes {
  readonly a: Factor<N>;
  readonly b: Factor<N>;
  readonly c: Writable<ElementType, N>;
  readonly cast: Cast;
}

const SIDE = 16;
/** A row that is this long is shared by a tile, when it meets a vector. */
const LONG_ROW = 256;
/** From this many elements, a CPU's first-level cache does not keep a panel of `b` whose rows lie apart. */
const WORTH_PACKING = 2 ** 14;
/** A batch of matrices up to this side is compiled for its sizes, if it has enough terms to repay that. */
const SMALL_SIDE = 32;
const WORTH_COMPILING = 2 ** 17;
/** Up to this many terms, a column of `b` stays in registers, and a column of `c` is written out in full. */
const TINY_SIDE = 8;

function at({ view, order, serves }: Factor, matrix: number, i: number, j: number): number {
  const m = serves === 'all' ? 0 : matrix;
  return order === 'rows' ? view.get(m, i, j) : view.get(m, j, i);
}

/** Whether a product is one for `multiplySmall`. */
export function isSmallBatch(job: Job, { batch, rows, inner, columns }: Sizes): boolean {
  const terms = batch * rows * inner * columns;
  return job.runsTilesSerially && Math.max(rows, inner, columns) <= SMALL_SIDE && terms >= WORTH_COMPILING;
}

export function multiply(job: Job, work: Product): void {
  const { a, b, rows, inner, columns } = work;
  const isLarge = rows >= SIDE && columns >= SIDE;
  if (columns === 1 && inner >= LONG_ROW && a.order === 'rows') multiplyByVector(job, work);
  else if (isLarge && !job.runsTilesSerially) multiplyInTiles(job, work);
  else if (isLarge && (b.order === 'columns' || inner * columns >= WORTH_PACKING)) multiplyByPanels(job, work);
  else multiplyDirectly(job, work);
}

function multiplyDirectly(job: Job, { a, b, c, inner, cast }: Product): void {
  job.launch(c.extent, () => [
    [a, b, c, inner, cast, at],
    ([m, i, j]) => {
      let sum = 0;
      for (let k = 0; k < inner; k++) sum = cast(sum + cast(at(a, m, i, k)) * cast(at(b, m, k, j)));
      c.set(m, i, j, sum);
    },
  ]);
}

/** One matrix of a flat batch. With literals as its sizes, most of each address is a constant. */
function matrixIn({ view, order, serves }: Factor<1>, m: number, rows: number, columns: number): Matrix {
  const first = serves === 'all' ? 0 : m * rows * columns;
  return (i, j) => view.get(first + (order === 'rows' ? i * columns + j : j * rows + i));
}

export function multiplySmall(job: Job, work: Product<1>): void {
  const { batch, rows, inner, columns } = work;
  if (Math.max(rows, inner) > TINY_SIDE) {
    return job.launch(batchOf(batch, rows, columns), () => [
      [work, matrixIn, literal],
      ([m, i, j]) => {
        const { cast } = work;
        const [height, depth, width] = [literal(work.rows), literal(work.inner), literal(work.columns)];
        const [a, b] = [matrixIn(work.a, m, height, depth), matrixIn(work.b, m, depth, width)];
        let sum = 0;
        for (let k = 0; k < depth; k++) sum = cast(sum + cast(a(i, k)) * cast(b(k, j)));
        work.c.set((m * height + i) * width + j, sum);
      },
    ]);
  }
  job.launch(batchOf(batch, 1, columns), () => [
    [work, matrixIn, literal],
    ([m, , j]) => {
      const { cast } = work;
      const [height, depth, width] = [literal(work.rows), literal(work.inner), literal(work.columns)];
      const [a, b] = [matrixIn(work.a, m, height, depth), matrixIn(work.b, m, depth, width)];
      const column = Array.from({ length: depth }, (_, k) => cast(b(k, j)));
      const storeRow = (_: unknown, i: number): number => {
        const sum = column.reduce((total, value, k) => cast(total + cast(a(i, k)) * value), 0);
        return (work.c.set((m * height + i) * width + j, sum), 0);
      };
      // Unlike a loop, this is sure to be written out.
      Array.from({ length: height }, storeRow);
    },
  ]);
}

/** A tile takes a row. Its work-items are the lanes of a few vectors on a CPU, which then reads memory in order. */
function multiplyByVector(job: Job, { a, b, c, batch, rows, inner, cast }: Product): void {
  const width = blocksOn(job).width();
  job.launch(rowsOf(batch, rows, width), () => [
    [a, b, c, inner, cast, at, chainedTotal],
    (t) => {
      const [[m, i], [, , item], [, , step]] = [t.tile, t.local, t.tileExtent];
      const term = (k: number): number => cast(cast(at(a, m, i, k + item)) * cast(at(b, m, k + item, 0)));
      const add = (x: number, y: number): number => cast(x + y);
      const sum = t.reduce(chainedTotal(term, item, inner, step, add), add, 'tried');
      if (item === 0) c.set(m, i, 0, sum);
    },
  ]);
}

function panelWidth(): number {
  return 8;
}

/** Copies `b` into narrow panels whose rows are adjacent, each of which then meets every row of `a` from the cache. */
function multiplyByPanels(job: Job, { a, b, c, batch, rows, inner, columns, cast }: Product): void {
  const count = Math.ceil(columns / panelWidth());
  const cells = job.temporary(count * inner * panelWidth(), b.type);
  const panels = job.derived(cells.viewAs(extent(count, inner, panelWidth())));
  for (let m = 0; m < batch; m++) {
    job.launch(panels.extent, () => [
      [b, panels, m, columns, cast, at, panelWidth],
      ([panel, k, lane]) => {
        const j = panel * panelWidth() + lane;
        panels.set(panel, k, lane, j < columns ? cast(at(b, m, k, j)) : 0);
      },
    ]);
    job.launch(extent(count, rows, panelWidth()), () => [
      [a, panels, c, m, inner, columns, cast, at, panelWidth],
      ([panel, i, lane]) => {
        let sum = 0;
        for (let k = 0; k < inner; k++) sum = cast(sum + cast(at(a, m, i, k)) * panels.get(panel, k, lane));
        const j = panel * panelWidth() + lane;
        if (j < columns) c.set(m, i, j, sum);
      },
    ]);
  }
}

function multiplyInTiles(job: Job, { a, b, c, rows, inner, columns, cast }: Product): void {
  job.launch(c.extent.tile(1, SIDE, SIDE).pad(), () => [
    [a, b, c, rows, inner, columns, cast, at, SIDE],
    (t) => {
      const [blockA, blockB] = [t.tileStatic(a.type, SIDE, SIDE), t.tileStatic(b.type, SIDE, SIDE)];
      const [[m, i, j], [, y, x]] = [t.global, t.local];
      let sum = 0;
      for (let start = 0; start < inner; start += SIDE) {
        blockA.set(y, x, i < rows && start + x < inner ? cast(at(a, m, i, start + x)) : 0);
        blockB.set(y, x, start + y < inner && j < columns ? cast(at(b, m, start + y, j)) : 0);
        t.barrier.waitWithTileStaticMemoryFence();
        for (let k = 0; k < SIDE; k++) sum = cast(sum + blockA.get(y, k) * blockB.get(k, x));
        t.barrier.waitWithTileStaticMemoryFence();
      }
      if (i < rows && j < columns) c.set(m, i, j, sum);
    },
  ]);
}
