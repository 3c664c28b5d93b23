// What a launch runs with, and the running of one pass.
import type { Buffer } from '@tessamp/ir';
import type { Cells, Device } from '../device.js';
import { scalarValue } from '../lower/primitives.js';
import type { Pass } from '../lower/print.js';
import type { Memory } from '../memory.js';
import { UnsupportedFeatureError } from '@tessamp/lang';
import type { Dialect } from '../dialect.js';
import { EXACT_LIMIT } from '../lower/wholes.js';

export interface Job {
  readonly device: Device;
  readonly dialect: Dialect;
  readonly domain: readonly number[];
  readonly parameters: readonly number[];
  readonly background: boolean;
  /** Of a global or a constant buffer. */
  readonly memoryOf: (buffer: Buffer) => Memory;
}

export type Sizes = Pick<Job, 'domain' | 'parameters'>;

/** A launch in progress. It yields wherever the event loop may have a turn. */
export type Steps<Result = void> = Generator<void, Result, void>;

export function product(numbers: readonly number[]): number {
  return numbers.reduce((a, b) => a * b, 1);
}

/** The arguments of a pass, in the order that it declares them. */
export function argumentsOf(
  pass: Pass,
  job: Job,
  cellsOf: (source: number) => Cells,
  parameters: readonly number[],
): (Cells | number)[] {
  return [
    ...[...pass.tables, ...pass.arrays].map(cellsOf),
    ...(pass.packed.length > 0 ? pack(job, pass.packed.map(cellsOf)) : []),
    ...pass.scalars.map((scalar) => scalarValue(scalar, parameters)),
  ];
}

/** One array that holds them all, and where each starts in it. */
function pack({ device, dialect }: Job, arrays: readonly Cells[]): (Cells | number)[] {
  let length = 0;
  const starts = arrays.map((cells) => (length += cells.length) - cells.length);
  if (length > EXACT_LIMIT) {
    throw new UnsupportedFeatureError(
      `In gpu.js's ${dialect.mode} mode, the arrays that a kernel reads after its first ${dialect.maxArrays - 1} may hold ` +
        `${EXACT_LIMIT} floats together, but these hold ${length}. Split the kernel, or use sections of one array.`,
    );
  }
  const packed = new Float32Array(length);
  arrays.forEach((cells, k) => packed.set(device.download(cells), starts[k]));
  return [packed, ...starts];
}
