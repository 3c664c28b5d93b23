// Further workloads whose whole numbers pass 32 bits, which show what exactness costs.
import { arrayView, extent, parallelForEach } from 'tessamp';
import type { Workload } from '../workload.js';

function sumSquaresLoop(out: Float64Array, samples: Int16Array, length: number): void {
  for (let row = 0; row < out.length; row++) {
    let sum = 0;
    for (let k = 0; k < length; k++) {
      const x = samples[row * length + k]!;
      sum += x * x;
    }
    out[row] = sum;
  }
}

/** The energy of each frame of 16-bit samples. Every total is near 2^38. */
export const sumSquares: Workload = {
  name: 'sum_squares_i16',
  exact: true,
  prepare(inputs) {
    const [rows, length] = [4001, 1024];
    const samples = arrayView(extent(rows, length), new Int16Array(inputs.words(rows * length, 16)));
    const out = arrayView(new Float64Array(rows));
    return {
      inputs: [samples],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [
          [samples, out, length],
          ([row]) => {
            let sum = 0;
            for (let k = 0; k < length; k++) {
              const x = samples.get(row, k);
              sum += x * x;
            }
            out.set(row, sum);
          },
        ]),
      javascript: () => sumSquaresLoop(out.data(), samples.data(), length),
    };
  },
};

function mulModLoop(out: Uint32Array, a: Uint32Array, b: Uint32Array, m: number): void {
  for (let i = 0; i < out.length; i++) out[i] = (a[i]! * b[i]!) % m;
}

/** Products of up to 52 bits, modulo the largest prime below 2^26. */
export const mulMod: Workload = {
  name: 'mulmod',
  exact: true,
  prepare(inputs) {
    const [length, m] = [2_000_001, 67_108_859];
    const [a, b] = [arrayView(inputs.words(length, 26)), arrayView(inputs.words(length, 26))];
    const out = arrayView(new Uint32Array(length));
    return {
      inputs: [a, b],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [[a, b, out, m], (i) => out.set(i, (a.get(i) * b.get(i)) % m)]),
      javascript: () => mulModLoop(out.data(), a.data(), b.data(), m),
    };
  },
};
