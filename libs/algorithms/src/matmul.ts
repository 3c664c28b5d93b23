// Matrix products. Except in a product with a vector, each element's terms are added in order, on every accelerator.
import type { Readable, Writable } from '@tessamp/array';
import { extent } from '@tessamp/extent';
import { AmpError, type ElementType, kernelFunction } from '@tessamp/lang';
import { type Call, NOTHING_TO_DO } from './call.js';
import { type AccumulationOptions, castOf, unchanged } from './combination.js';
import type { Job } from './job.js';
import { generate } from './map.js';
import {
  describeShape,
  type Destination,
  destination,
  numbers,
  type Operand,
  type Source,
  source,
} from './operands.js';
import { checkFlag, checkOptions } from './options.js';
import { checkMatrix } from './transpose.js';
import { blocksOn, stridedTotal } from './tree.js';

/** The options of `matmul`. */
export interface MatmulOptions extends AccumulationOptions {
  /** Multiplies by the transpose of `a`. The default is false. */
  readonly transposeA?: boolean | undefined;
  /** Multiplies by the transpose of `b`. The default is false. */
  readonly transposeB?: boolean | undefined;
}

/** An element of one matrix of a batch. */
type Factor = (matrix: number, row: number, column: number) => number;

interface Product {
  readonly a: Factor;
  readonly b: Factor;
  readonly c: Writable<ElementType, 3>;
  readonly inner: number;
  /** The types that hold the elements of `a` and of `b`. */
  readonly types: readonly [ElementType, ElementType];
  readonly cast: (value: number) => number;
}

interface Shape {
  readonly batch: number;
  readonly rows: number;
  readonly inner: number;
  readonly columns: number;
}

const SIDE = 16;
/** A row that is this long is shared by a tile, when it meets a vector. */
const LONG_ROW = 256;
/** From this many elements, a CPU's first-level cache does not keep a panel of `b` whose rows lie apart. */
const WORTH_PACKING = 2 ** 14;

export function matmul(a: Source, b: Source, c: Destination, options: MatmulOptions = {}): Call<void> {
  const operands = [source('a', a), source('b', b), destination('c', c)] as const;
  const [left, right, product] = operands.map(numbers) as [Operand, Operand, Operand];
  checkOptions(options, 'type', 'transposeA', 'transposeB');
  const turned = [checkFlag('transposeA', options.transposeA), checkFlag('transposeB', options.transposeB)] as const;
  const cast = castOf(options.type) ?? unchanged;
  if (product.length === 0 && (left.length === 0 || right.length === 0)) return NOTHING_TO_DO;
  if (left.length === 0 && right.length === 0) {
    return { operands, options, queue: (job) => generate(job, job.output(product), { get: (_position) => 0 }) };
  }
  const { batch, rows, inner, columns } = shapeOf(left, right, product, turned);
  return {
    operands,
    options,
    queue(job) {
      const work: Product = {
        a: factorOf(job, left, rows, inner, turned[0], cast),
        // A column is also a row, and as one its elements are known to be adjacent.
        b: factorOf(job, right, inner, columns, turned[1] || columns === 1, cast),
        c: job.derived(job.output(product).viewAs(extent(batch, rows, columns))),
        types: [options.type ?? left.type, options.type ?? right.type],
        inner,
        cast,
      };
      const isLarge = rows >= SIDE && columns >= SIDE;
      if (columns === 1 && inner >= LONG_ROW && !turned[0]) multiplyByVector(job, work);
      else if (isLarge && !job.runsTilesSerially) multiplyInTiles(job, work);
      else if (isLarge && (turned[1] || inner * columns >= WORTH_PACKING)) multiplyByPanels(job, work);
      else multiplyDirectly(job, work);
    },
  };
}

function factorOf(
  job: Job,
  operand: Operand,
  rows: number,
  columns: number,
  isTurned: boolean,
  cast: Product['cast'],
): Factor {
  const count = operand.length / (rows * columns);
  const lengths = isTurned ? extent(count, columns, rows) : extent(count, rows, columns);
  const view: Readable<ElementType, 3> = job.derived(job.input(operand).viewAs(lengths));
  // A lone matrix serves the whole batch.
  const which = count > 1 ? unchanged<number> : (_matrix: number): number => 0;
  return isTurned
    ? kernelFunction(() => [[view, which, cast], (m: number, i: number, j: number) => cast(view.get(which(m), j, i))])
    : kernelFunction(() => [[view, which, cast], (m: number, i: number, j: number) => cast(view.get(which(m), i, j))]);
}

function multiplyDirectly(job: Job, { a, b, c, inner, cast }: Product): void {
  job.launch(c.extent, () => [
    [a, b, c, inner, cast],
    ([m, i, j]) => {
      let sum = 0;
      for (let k = 0; k < inner; k++) sum = cast(sum + a(m, i, k) * b(m, k, j));
      c.set(m, i, j, sum);
    },
  ]);
}

function multiplyByVector(job: Job, { a, b, c, inner, cast }: Product): void {
  const [batch, rows] = c.extent;
  const { width } = blocksOn(job);
  job.launch(extent(batch, rows, width()).tile(1, 1, width()), () => [
    [a, b, c, inner, cast, width, stridedTotal],
    (t) => {
      const [[m, i], [, , item]] = [t.tile, t.local];
      const term = (k: number): number => cast(a(m, i, k + item) * b(m, k + item, 0));
      const add = (x: number, y: number): number => cast(x + y);
      const sum = t.reduce(stridedTotal(term, item, inner, width(), add), add);
      if (item === 0) c.set(m, i, 0, sum);
    },
  ]);
}

function panelWidth(): number {
  return 8;
}

/** Copies `b` into narrow panels whose rows are adjacent, each of which then meets every row of `a` from the cache. */
function multiplyByPanels(job: Job, { a, b, c, inner, types, cast }: Product): void {
  const [batch, rows, columns] = c.extent;
  const count = Math.ceil(columns / panelWidth());
  const cells = job.temporary(count * inner * panelWidth(), types[1]);
  const panels = job.derived(cells.viewAs(extent(count, inner, panelWidth())));
  for (let m = 0; m < batch; m++) {
    job.launch(panels.extent, () => [
      [b, panels, m, columns, panelWidth],
      ([panel, k, lane]) => {
        const j = panel * panelWidth() + lane;
        panels.set(panel, k, lane, j < columns ? b(m, k, j) : 0);
      },
    ]);
    job.launch(extent(count, rows, panelWidth()), () => [
      [a, panels, c, m, inner, columns, cast, panelWidth],
      ([panel, i, lane]) => {
        let sum = 0;
        for (let k = 0; k < inner; k++) sum = cast(sum + a(m, i, k) * panels.get(panel, k, lane));
        const j = panel * panelWidth() + lane;
        if (j < columns) c.set(m, i, j, sum);
      },
    ]);
  }
}

function multiplyInTiles(job: Job, { a, b, c, inner, types: [typeA, typeB], cast }: Product): void {
  const [, rows, columns] = c.extent;
  job.launch(c.extent.tile(1, SIDE, SIDE).pad(), () => [
    [a, b, c, rows, inner, columns, typeA, typeB, cast, SIDE],
    (t) => {
      const [blockA, blockB] = [t.tileStatic(typeA, SIDE, SIDE), t.tileStatic(typeB, SIDE, SIDE)];
      const [[m, i, j], [, y, x]] = [t.global, t.local];
      let sum = 0;
      for (let start = 0; start < inner; start += SIDE) {
        blockA.set(y, x, i < rows && start + x < inner ? a(m, i, start + x) : 0);
        blockB.set(y, x, start + y < inner && j < columns ? b(m, start + y, j) : 0);
        t.barrier.waitWithTileStaticMemoryFence();
        for (let k = 0; k < SIDE; k++) sum = cast(sum + blockA.get(y, k) * blockB.get(k, x));
        t.barrier.waitWithTileStaticMemoryFence();
      }
      if (i < rows && j < columns) c.set(m, i, j, sum);
    },
  ]);
}

/** Views of rank 2 and 3 state their shapes, and the others' follow from the sizes. A factor without a batch is shared. */
function shapeOf(a: Operand, b: Operand, c: Operand, [turnsA, turnsB]: readonly [boolean, boolean]): Shape {
  const batch = [c, a, b].reduce((most, { shape }) => Math.max(most, shape?.length === 3 ? shape[0]! : 1), 1);
  const counts = ({ shape }: Operand): number[] =>
    shape?.length === 3 ? [shape[0] === 1 ? 1 : batch] : shape?.length === 2 ? [1, batch] : [batch, 1];
  const side = ({ shape, length }: Operand, count: number, dimension: number): number | undefined =>
    shape && shape.length > 1 && shape.at(-1)! * shape.at(-2)! * count === length ? shape.at(dimension - 2) : undefined;
  for (const [countA, countB] of counts(a).flatMap((first) => counts(b).map((second) => [first, second] as const))) {
    const [sizeA, sizeB, sizeC] = [a.length / countA, b.length / countB, c.length / batch];
    const inner =
      side(a, countA, +!turnsA) ??
      side(b, countB, +turnsB) ??
      sizeA / (side(c, batch, 0) ?? Math.sqrt((sizeA * sizeC) / sizeB));
    const [rows, columns] = [sizeA / inner, side(b, countB, +!turnsB) ?? sizeB / inner];
    if (![rows, inner, columns].every((length) => Number.isInteger(length) && length > 0)) continue;
    const expected: [Operand, number, number, number][] = [
      turnsA ? [a, countA, inner, rows] : [a, countA, rows, inner],
      turnsB ? [b, countB, columns, inner] : [b, countB, inner, columns],
      [c, batch, rows, columns],
    ];
    if (batch === 1)
      for (const [operand, , ...sides] of expected) if (operand.shape?.length !== 3) checkMatrix(operand, ...sides);
    // In a batch, a vector for each matrix has rank 2.
    const fits = ([{ shape, length }, count, m, n]: (typeof expected)[number]): boolean =>
      length === count * m * n &&
      (!shape ||
        shape.length === 1 ||
        [`${count},${m},${n}`, count === 1 ? `${m},${n}` : `${count},${Math.min(m, n) === 1 && m * n}`].includes(
          shape.join(),
        ));
    if (expected.every(fits)) return { batch, rows, inner, columns };
  }
  throw new AmpError(
    `No matrices of m × k, k × n and m × n fit \`a\`, \`b\` and \`c\`, which have ${[a, b, c].map(describeShape).join(', ')}.`,
  );
}
