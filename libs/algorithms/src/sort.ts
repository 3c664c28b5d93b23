// The algorithms that put all the elements in order.
import { AmpError } from '@tessamp/lang';
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import { type Call, NOTHING_TO_DO } from './call.js';
import type { Reader } from './functions.js';
import type { Job, Vector } from './job.js';
import { columnOf, keyWordsOf } from './keys.js';
import { generate } from './map.js';
import {
  checkSameSize,
  type Destination,
  destination,
  numbers,
  type Operand,
  ordered,
  type Source,
  source,
} from './operands.js';
import { type AlgorithmOptions, checkOptions } from './options.js';
import { radixSort } from './radix-sort.js';

/** Up to this many keys, the engine's own sort, whose order is the same, ends before the passes would have started. */
const HOST_LENGTH = 2048;

export const POSITIONS: Reader = { get: (position) => position };

export function sort(data: Destination, options: AlgorithmOptions = {}): Call<void> {
  return sortTogether([destination('data', data)], options);
}

export function sortByKey(keys: Destination, values: Destination, options: AlgorithmOptions = {}): Call<void> {
  const operands = [destination('keys', keys), destination('values', values)] as const;
  checkSameSize(...operands);
  return sortTogether(operands, options);
}

export function argSort(src: Source, dest: Destination, options: AlgorithmOptions = {}): Call<void> {
  const [from, to] = [ordered(source('src', src)), numbers(destination('dest', dest))];
  checkSameSize(from, to);
  checkSortOptions(options);
  if (to.length === 0) return NOTHING_TO_DO;
  const last = to.length - 1;
  if (
    to.dataType !== to.type ||
    [...new ELEMENT_ARRAYS[to.type]([last, last - 1])].some((stored, k) => last >= k && stored !== last - k)
  ) {
    throw new AmpError(`\`dest\` has elements that cannot hold positions up to ${last}. Pass an Int32Array.`);
  }
  return {
    operands: [from, to],
    options,
    isLong: true,
    queue(job) {
      const keys = job.temporary(from.length, from.dataType);
      job.copy(job.input(from, true), keys);
      const positions = job.output(to);
      generate(job, positions, POSITIONS);
      sortColumns(job, [keys, positions]);
    },
  };
}

function checkSortOptions(options: AlgorithmOptions): void {
  if (typeof options !== 'function') return checkOptions(options);
  throw new AmpError(
    'A radix sort takes no comparison function. For another order, `map` to keys and use `sortByKey`.',
  );
}

function sortTogether(
  operands: readonly [Operand] | readonly [Operand, Operand],
  options: AlgorithmOptions,
): Call<void> {
  checkSortOptions(options);
  const [keys, values] = operands;
  if (ordered(keys).length === 0) return NOTHING_TO_DO;
  return {
    operands,
    options,
    isLong: true,
    queue(job) {
      if (values) job.checkApart(keys, values);
      const isShort = !values && keys.isHostData && keys.length <= HOST_LENGTH && job.runsTilesSerially;
      const short = isShort && job.onHost(keys, 0);
      if (short) return job.copy(short.toSorted(), job.output(keys));
      sortColumns(
        job,
        operands.map((operand) => job.update(operand)),
      );
    },
  };
}

/** The first column holds the keys. */
export function sortColumns(job: Job, columns: readonly Vector[]): void {
  const { extent } = columns[0]!;
  const words = keyWordsOf(columns[0]!).map(([word, bits]) => [0, word, bits] as const);
  radixSort(
    job,
    columns.map((column) => columnOf(job, column)),
    extent[0],
    words,
  );
}
