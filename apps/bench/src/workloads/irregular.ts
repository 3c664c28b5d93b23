// Further workloads whose addresses or trip counts depend on the data.
import { arrayView, parallelForEach } from 'tessamp';
import type { Workload } from '../workload.js';

function gatherLoop(out: Float32Array, table: Float32Array, picks: Uint32Array): void {
  for (let i = 0; i < out.length; i++) out[i] = table[picks[i]!]!;
}

/** Random reads from a table of 4 MiB. */
export const gather: Workload = {
  name: 'gather',
  exact: true,
  prepare(inputs) {
    const table = arrayView(inputs.floats(2 ** 20));
    const picks = arrayView(inputs.words(3_000_001, 20));
    const out = arrayView(new Float32Array(picks.extent.size));
    return {
      inputs: [table, picks],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [[table, picks, out], (i) => out.set(i, table.get(picks.get(i)))]),
      javascript: () => gatherLoop(out.data(), table.data(), picks.data()),
    };
  },
};

function spmvLoop(
  out: Float32Array,
  starts: Int32Array,
  columns: Int32Array,
  values: Float32Array,
  x: Float32Array,
): void {
  for (let row = 0; row < out.length; row++) {
    let sum = 0;
    for (let k = starts[row]!, end = starts[row + 1]!; k < end; k++) sum += values[k]! * x[columns[k]!]!;
    out[row] = sum;
  }
}

/** A sparse matrix in compressed rows of 0 to 31 entries, times a vector. */
export const spmv: Workload = {
  name: 'spmv',
  prepare(inputs) {
    const rows = 200_001;
    const offsets = new Int32Array(rows + 1);
    inputs.words(rows, 5).forEach((count, row) => (offsets[row + 1] = offsets[row]! + count));
    const starts = arrayView(offsets);
    const columns = arrayView(new Int32Array(inputs.words(offsets[rows]!, 17)));
    const values = arrayView(inputs.floats(offsets[rows]!));
    const x = arrayView(inputs.floats(2 ** 17));
    const out = arrayView(new Float32Array(rows));
    return {
      inputs: [starts, columns, values, x],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [
          [starts, columns, values, x, out],
          ([row]) => {
            let sum = 0;
            for (let k = starts.get(row), end = starts.get(row + 1); k < end; k++) {
              sum += values.get(k) * x.get(columns.get(k));
            }
            out.set(row, sum);
          },
        ]),
      javascript: () => spmvLoop(out.data(), starts.data(), columns.data(), values.data(), x.data()),
    };
  },
};

function searchLoop(out: Int32Array, sorted: Float32Array, keys: Float32Array): void {
  for (let i = 0; i < out.length; i++) {
    const key = keys[i]!;
    let low = 0;
    let high = sorted.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sorted[middle]! < key) low = middle + 1;
      else high = middle;
    }
    out[i] = low;
  }
}

/** A binary search for each key. */
export const search: Workload = {
  name: 'search',
  exact: true,
  prepare(inputs) {
    const length = 100_003;
    const sorted = arrayView(inputs.floats(length).sort());
    const keys = arrayView(inputs.floats(500_001));
    const out = arrayView(new Int32Array(keys.extent.size));
    return {
      inputs: [sorted, keys],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [
          [sorted, keys, out, length],
          (i) => {
            const key = keys.get(i);
            let low = 0;
            let high = length;
            while (low < high) {
              const middle = (low + high) >> 1;
              if (sorted.get(middle) < key) low = middle + 1;
              else high = middle;
            }
            out.set(i, low);
          },
        ]),
      javascript: () => searchLoop(out.data(), sorted.data(), keys.data()),
    };
  },
};

function collatzSteps(start: number): number {
  let steps = 0;
  for (let n = start; n !== 1; steps++) n = n & 1 ? 3 * n + 1 : n >> 1;
  return steps;
}

function collatzLoop(out: Int32Array): void {
  for (let i = 0; i < out.length; i++) out[i] = collatzSteps(i + 1);
}

/** Neighbouring work-items loop for very different times. No value on the way passes 2^31. */
export const collatz: Workload = {
  name: 'collatz',
  exact: true,
  prepare() {
    const out = arrayView(new Int32Array(110_001));
    return {
      inputs: [],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [[out, collatzSteps], ([i]) => out.set(i, collatzSteps(i + 1))]),
      javascript: () => collatzLoop(out.data()),
    };
  },
};
