// Standard workloads in which work-items combine their results: a barrier tree, and two histograms.
import { type AcceleratorView, type ArrayView, arrayView, atomicFetchAdd, extent, parallelForEach } from 'tessamp';
import type { Workload } from '../workload.js';

const LENGTH = 2 ** 22;

function reduceLoop(sums: Float32Array, values: Float32Array): void {
  for (let tile = 0; tile < sums.length; tile++) {
    let sum = 0;
    for (let k = 0; k < 256; k++) sum += values[tile * 256 + k]!;
    sums[tile] = sum;
  }
}

export const reduce: Workload = {
  name: 'reduce',
  prepare(inputs) {
    const values = arrayView(inputs.floats(LENGTH));
    const sums = arrayView(new Float32Array(LENGTH / 256));
    return {
      inputs: [values],
      output: sums,
      launch: (on) =>
        parallelForEach(on, values.extent.tile(256), () => [
          [values, sums],
          (t) => {
            const [local] = t.local;
            const partial = t.tileStatic('f32', 256);
            partial.set(local, values.get(t.global));
            t.barrier.wait();
            for (let stride = 128; stride > 0; stride >>= 1) {
              if (local < stride) partial.set(local, partial.get(local) + partial.get(local + stride));
              t.barrier.wait();
            }
            if (local === 0) sums.set(t.tile, partial.get(0));
          },
        ]),
      javascript: () => reduceLoop(sums.data(), values.data()),
    };
  },
};

type Words = ArrayView<'u32', 1>;

function launchHistogram(on: AcceleratorView, counts: Words, values: Words): void {
  parallelForEach(on, values.extent, () => [
    [values, counts, atomicFetchAdd],
    (i) => {
      atomicFetchAdd(counts.ref(values.get(i)), 1);
    },
  ]);
}

function launchTiledHistogram(on: AcceleratorView, counts: Words, values: Words): void {
  const perItem = 64;
  parallelForEach(on, extent(values.extent.size / perItem).tile(256), () => [
    [values, counts, perItem, atomicFetchAdd],
    (t) => {
      const [local] = t.local;
      const bins = t.tileStatic('u32', 256);
      bins.set(local, 0);
      t.barrier.wait();
      const start = t.tileOrigin[0] * perItem + local;
      for (let k = 0; k < perItem; k++) atomicFetchAdd(bins.ref(values.get(start + k * 256)), 1);
      t.barrier.wait();
      atomicFetchAdd(counts.ref(local), bins.get(local));
    },
  ]);
}

function histogramLoop(counts: Uint32Array, values: Uint32Array): void {
  counts.fill(0);
  for (let i = 0; i < values.length; i++) counts[values[i]!]!++;
}

function tiledHistogramLoop(counts: Uint32Array, values: Uint32Array): void {
  const perTile = 16_384;
  const bins = new Uint32Array(256);
  counts.fill(0);
  for (let tile = 0; tile * perTile < values.length; tile++) {
    bins.fill(0);
    for (let k = 0; k < perTile; k++) bins[values[tile * perTile + k]!]!++;
    for (let bin = 0; bin < 256; bin++) counts[bin]! += bins[bin]!;
  }
}

function counting(name: string, launch: typeof launchHistogram, loop: typeof histogramLoop): Workload {
  return {
    name,
    exact: true,
    prepare(inputs) {
      const values = arrayView(inputs.words(LENGTH, 8));
      const counts = arrayView(new Uint32Array(256));
      return {
        inputs: [values],
        output: counts,
        launch(on) {
          parallelForEach(on, counts.extent, () => [[counts], (bin) => counts.set(bin, 0)]);
          launch(on, counts, values);
        },
        javascript: () => loop(counts.data(), values.data()),
      };
    },
  };
}

export const histogram: Workload = counting('histogram', launchHistogram, histogramLoop);
export const histogramTiled: Workload = counting('histogram_tiled', launchTiledHistogram, tiledHistogramLoop);
