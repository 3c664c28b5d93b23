// Transposes through tile memory, so that rows are what is both read and written.
import { extent } from '@tessamp/extent';
import { AmpError, type ElementType } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import { type Call, NOTHING_TO_DO } from './call.js';
import type { Job } from './job.js';
import { describeShape, type Destination, destination, type Operand, type Source, source } from './operands.js';
import { type AlgorithmOptions, checkOptions } from './options.js';

/** The options of `transpose`. One of the lengths is needed if neither operand has rank 2. */
export interface TransposeOptions extends AlgorithmOptions {
  /** The rows of `src`. */
  readonly rows?: number | undefined;
  /** The columns of `src`. */
  readonly columns?: number | undefined;
}

const SIDE = 16;

export function transpose(src: Source, dest: Destination, options: TransposeOptions = {}): Call<void> {
  const [from, to] = [source('src', src), destination('dest', dest)];
  checkOptions(options, 'rows', 'columns');
  if (from.length === 0 && to.length === 0) return NOTHING_TO_DO;
  const knownRows = options.rows ?? lengthOf(from, 0) ?? lengthOf(to, 1);
  if (knownRows === undefined && options.columns === undefined) {
    throw new AmpError('The shape of `src` is unknown. Pass a view of rank 2, or the option `{ rows, columns }`.');
  }
  const rows = knownRows ?? from.length / options.columns!;
  const columns = options.columns ?? from.length / rows;
  checkMatrix(from, rows, columns);
  checkMatrix(to, columns, rows);
  const queue = (job: Job): void => {
    const input = job.inputAs(from, extent(rows, columns));
    const output = job.outputAs(to, extent(columns, rows));
    // A GPU's tile memory has whole words, in which narrow elements would need atomics.
    const type = ['i8', 'u8', 'u8c', 'i16', 'u16'].includes(from.type) ? 'i32' : (from.dataType as ElementType);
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
  };
  return { operands: [from, to], options, queue };
}

function lengthOf({ shape }: Operand, dimension: number): number | undefined {
  return shape?.length === 2 ? shape[dimension] : undefined;
}

function isLength(value: number): boolean {
  return Number.isInteger(value) && value > 0;
}

function checkMatrix(operand: Operand, rows: number, columns: number): void {
  const { name, shape, length } = operand;
  const fits = shape && shape.length > 1 ? shape.join() === `${rows},${columns}` : length === rows * columns;
  if (fits && isLength(rows) && isLength(columns)) return;
  throw new AmpError(
    `Expected \`${name}\` to be a matrix of ${describeValue(rows)} rows and ${describeValue(columns)} columns, ` +
      `and it has ${describeShape(operand)}.`,
  );
}
