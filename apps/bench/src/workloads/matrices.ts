// The standard matrix products: one work-item for each cell, without tiles and with them.
import { type AcceleratorView, type ArrayView, arrayView, extent, parallelForEach } from 'tessamp';
import type { Workload } from '../workload.js';

type Matrix = ArrayView<'f32', 2>;

function launchProduct(on: AcceleratorView, c: Matrix, a: Matrix, b: Matrix): void {
  const w = a.extent[1];
  parallelForEach(on, c.extent, () => [
    [a, b, c, w],
    ([row, col]) => {
      let sum = 0;
      for (let k = 0; k < w; k++) sum += a.get(row, k) * b.get(k, col);
      c.set(row, col, sum);
    },
  ]);
}

export function launchTiledProduct(on: AcceleratorView, c: Matrix, a: Matrix, b: Matrix): void {
  const w = a.extent[1];
  parallelForEach(on, c.extent.tile(16, 16), () => [
    [a, b, c, w],
    (t) => {
      const [row, col] = t.local;
      const blockA = t.tileStatic('f32', 16, 16);
      const blockB = t.tileStatic('f32', 16, 16);
      let sum = 0;
      for (let start = 0; start < w; start += 16) {
        blockA.set(row, col, a.get(t.global[0], start + col));
        blockB.set(row, col, b.get(start + row, t.global[1]));
        t.barrier.wait();
        for (let k = 0; k < 16; k++) sum += blockA.get(row, k) * blockB.get(k, col);
        t.barrier.wait();
      }
      c.set(t.global, sum);
    },
  ]);
}

function productLoop(c: Float32Array, a: Float32Array, b: Float32Array): void {
  const n = 512;
  for (let row = 0; row < n; row++) {
    for (let col = 0; col < n; col++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += a[row * n + k]! * b[k * n + col]!;
      c[row * n + col] = sum;
    }
  }
}

function tiledProductLoop(c: Float32Array, a: Float32Array, b: Float32Array): void {
  const n = 512;
  const blockA = new Float32Array(256);
  const blockB = new Float32Array(256);
  c.fill(0);
  for (let top = 0; top < n; top += 16) {
    for (let left = 0; left < n; left += 16) {
      for (let start = 0; start < n; start += 16) {
        for (let cell = 0; cell < 256; cell++) {
          blockA[cell] = a[(top + (cell >> 4)) * n + start + (cell & 15)]!;
          blockB[cell] = b[(start + (cell >> 4)) * n + left + (cell & 15)]!;
        }
        for (let row = 0; row < 16; row++) {
          for (let col = 0; col < 16; col++) {
            let sum = 0;
            for (let k = 0; k < 16; k++) sum += blockA[row * 16 + k]! * blockB[k * 16 + col]!;
            c[(top + row) * n + left + col]! += sum;
          }
        }
      }
    }
  }
}

function product(name: string, launch: typeof launchProduct, loop: typeof productLoop): Workload {
  return {
    name,
    prepare(inputs) {
      const square = extent(512, 512);
      const a = arrayView(square, inputs.floats(square.size));
      const b = arrayView(square, inputs.floats(square.size));
      const c = arrayView(square, new Float32Array(square.size));
      return {
        inputs: [a, b],
        output: c,
        launch: (on) => launch(on, c, a, b),
        javascript: () => loop(c.data(), a.data(), b.data()),
      };
    },
  };
}

export const matmul: Workload = product('matmul', launchProduct, productLoop);
export const matmulTiled: Workload = product('matmul_tiled', launchTiledProduct, tiledProductLoop);
