// The algorithms on row-major matrices. Both pass blocks through tile memory, so that rows are what is read and written.
import type { Readable } from '@tessamp/array';
import { extent } from '@tessamp/extent';
import { AmpError, type ElementType } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import { type AccumulationOptions, arithmeticOf } from './arithmetic.js';
import { runJob } from './job.js';
import { generate } from './map.js';
import { type Destination, destination, type Operand, type Source, source } from './operands.js';
import { type AlgorithmOptions, checkOptions } from './options.js';

/** The options of `transpose`. One of the lengths is needed if neither operand has rank 2. */
export interface TransposeOptions extends AlgorithmOptions {
  /** The rows of `src`. */
  readonly rows?: number | undefined;
  /** The columns of `src`. */
  readonly columns?: number | undefined;
}

const SIDE = 16;

/** Sets `dest[j][i]` to `src[i][j]`. The two may be the same memory. */
export async function transpose(src: Source, dest: Destination, options: TransposeOptions = {}): Promise<void> {
  const [from, to] = [source('src', src), destination('dest', dest)];
  checkOptions(options, 'rows', 'columns');
  if (from.length === 0 && to.length === 0) return;
  const knownRows = options.rows ?? lengthOf(from, 0) ?? lengthOf(to, 1);
  if (knownRows === undefined && options.columns === undefined) {
    throw new AmpError('The shape of `src` is unknown. Pass a view of rank 2, or the option `{ rows, columns }`.');
  }
  const rows = knownRows ?? from.length / options.columns!;
  const columns = options.columns ?? from.length / rows;
  checkMatrix(from, rows, columns);
  checkMatrix(to, columns, rows);
  await runJob([from, to], options, (job) => {
    const input = job.derived(job.input(from).viewAs(extent(rows, columns)));
    const output = job.derived(job.output(to).viewAs(extent(columns, rows)));
    const { type } = arithmeticOf([from]);
    job.launch(input.extent.tile(SIDE, SIDE).pad(), () => [
      [input, output, type, SIDE],
      (t) => {
        // The spare column keeps a column's elements in different banks of a GPU's tile memory.
        const block = t.tileStatic(type, SIDE, SIDE + 1);
        const [y, x] = t.local;
        if (input.extent.contains(t.global)) block.set(y, x, input.get(t.global));
        t.barrier.waitWithTileStaticMemoryFence();
        const [row, column] = [t.tileOrigin[1] + y, t.tileOrigin[0] + x];
        if (row < output.extent[0] && column < output.extent[1]) output.set(row, column, block.get(x, y));
      },
    ]);
  });
}

/**
 * Sets `c` to the matrix product of `a` and `b`, adding each element's terms in order. The shapes of operands that have
 * no rank 2 follow from the three sizes. `c` may be the same memory as `a` or `b`.
 */
export async function matmul(a: Source, b: Source, c: Destination, options: AccumulationOptions = {}): Promise<void> {
  const operands = [source('a', a), source('b', b), destination('c', c)] as const;
  const [left, right, product] = operands;
  checkOptions(options, 'type');
  const { type, cast } = arithmeticOf(operands, options.type);
  if (product.length === 0 && (left.length === 0 || right.length === 0)) return;
  if (left.length === 0 && right.length === 0) {
    return runJob(operands, options, (job) => generate(job, job.output(product), () => 0));
  }
  const [rows, inner, columns] = productShape(left, right, product);
  await runJob(operands, options, (job) => {
    const first = job.derived(job.input(left).viewAs(extent(rows, inner)));
    const second = job.derived(job.input(right).viewAs(extent(inner, columns)));
    const result = job.derived(job.output(product).viewAs(extent(rows, columns)));
    job.launch(result.extent.tile(SIDE, SIDE).pad(), () => [
      [first, second, result, inner, type, cast, elementOrZero, SIDE],
      (t) => {
        const [blockA, blockB] = [t.tileStatic(type, SIDE, SIDE), t.tileStatic(type, SIDE, SIDE)];
        const [y, x] = t.local;
        let sum = cast(0);
        for (let start = 0; start < inner; start += SIDE) {
          blockA.set(y, x, elementOrZero(first, t.global[0], start + x));
          blockB.set(y, x, elementOrZero(second, start + y, t.global[1]));
          t.barrier.waitWithTileStaticMemoryFence();
          for (let k = 0; k < SIDE; k++) sum += blockA.get(y, k) * blockB.get(k, x);
          t.barrier.waitWithTileStaticMemoryFence();
        }
        if (result.extent.contains(t.global)) result.set(t.global, sum);
      },
    ]);
  });
}

function elementOrZero(matrix: Readable<ElementType, 2>, row: number, column: number): number {
  return row < matrix.extent[0] && column < matrix.extent[1] ? matrix.get(row, column) : 0;
}

function productShape(a: Operand, b: Operand, c: Operand): [rows: number, inner: number, columns: number] {
  const inner =
    lengthOf(a, 1) ?? lengthOf(b, 0) ?? a.length / (lengthOf(c, 0) ?? Math.sqrt((a.length * c.length) / b.length));
  const [rows, columns] = [a.length / inner, lengthOf(b, 1) ?? b.length / inner];
  if (![rows, inner, columns].every(isLength)) {
    throw new AmpError(
      `No matrices of m × k, k × n and m × n fit \`a\`, \`b\` and \`c\`, which have ${[a, b, c].map(describe).join(', ')}.`,
    );
  }
  checkMatrix(b, inner, columns);
  checkMatrix(c, rows, columns);
  return [rows, inner, columns];
}

function lengthOf({ shape }: Operand, dimension: number): number | undefined {
  return shape?.length === 2 ? shape[dimension] : undefined;
}

function isLength(value: number): boolean {
  return Number.isInteger(value) && value > 0;
}

function describe({ shape, length }: Operand): string {
  return shape && shape.length > 1 ? `the extent ${describeValue(shape)}` : `${length} elements`;
}

function checkMatrix(operand: Operand, rows: number, columns: number): void {
  const { name, shape, length } = operand;
  const fits = shape && shape.length > 1 ? shape.join() === `${rows},${columns}` : length === rows * columns;
  if (fits && isLength(rows) && isLength(columns)) return;
  throw new AmpError(
    `Expected \`${name}\` to be a matrix of ${describeValue(rows)} rows and ${describeValue(columns)} columns, ` +
      `and it has ${describe(operand)}.`,
  );
}
