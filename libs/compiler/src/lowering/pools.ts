// A kernel's columns of one type lie end to end in one typed array, since devices bind few buffers.
import type { ScalarType } from '@tessamp/ir';
import { NARROW } from '@tessamp/ir/internal';
import type { TypedArray } from '@tessamp/lang';
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import type { ConstantNode } from '../frontend/graph.js';

/** One form of a column: a function of each of its values and of other constants. */
export interface PooledColumn {
  /** Equal for two that have the same contents in every launch. */
  readonly key: string;
  readonly type: ScalarType;
  readonly column: ConstantNode;
  readonly args: readonly ConstantNode[];
  /** Absent for the values themselves. */
  readonly evaluate: ((...args: number[]) => number | boolean) | undefined;
}

export interface Pool {
  readonly element: 'i32' | 'f32' | 'f64';
  readonly columns: PooledColumn[];
}

export function fillPool({ element, columns }: Pool, values: readonly unknown[]): TypedArray {
  const sources = columns.map(({ column }) => values[column.slot!] as Float64Array);
  const pool = new ELEMENT_ARRAYS[element](sources.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  columns.forEach(({ type, column, args, evaluate }, n) => {
    const source = sources[n]!;
    if (!evaluate && type !== 'bool') pool.set(source, offset);
    else {
      const given = args.map((arg) =>
        arg.slot === undefined || arg === column ? arg.value : +(values[arg.slot] as number),
      );
      const [position, narrow] = [args.indexOf(column), NARROW[type]];
      for (let k = 0; k < source.length; k++) {
        given[position] = source[k]!;
        pool[offset + k] = narrow(+(evaluate ?? Number)(...given));
      }
    }
    offset += source.length;
  });
  return pool;
}
