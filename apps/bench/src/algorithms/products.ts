// Matrix products, beside the kernel that a user would write first, and beside two libraries.
import { matmul } from '@tessamp/algorithms';
import * as blocking from '@tessamp/algorithms/sync';
import { type AcceleratorView, extent, parallelForEach, type Writable } from 'tessamp';
import { jax, tfjs } from '../peers/libraries.js';
import { type Case, type Contender, giving, resident, writing } from './case.js';

type Batch = Writable<'f32', 3>;

function naively(a: Batch, b: Batch, c: Batch): void {
  parallelForEach(c.extent, () => [
    [a, b, c],
    ([m, i, j]) => {
      let sum = 0;
      for (let k = 0; k < a.extent[2]; k++) sum += a.get(m, i, k) * b.get(m, k, j);
      c.set(m, i, j, sum);
    },
  ]);
}

function multiplying(batch: number, rows: number, inner: number, columns: number): Case {
  return {
    tolerance: 1e-5,
    prepare(inputs) {
      const [a, b] = [inputs.floats(batch * rows * inner), inputs.floats(batch * inner * columns)];
      const c = new Float32Array(batch * rows * columns);
      const loop = (): void => {
        for (let row = 0; row < batch * rows; row++) {
          const start = Math.floor(row / rows) * inner * columns;
          // Long rows of `b` are read in order, and short ones are not worth a pass over the result for each.
          if (columns >= 64) {
            c.fill(0, row * columns, (row + 1) * columns);
            for (let k = 0; k < inner; k++) {
              const factor = a[row * inner + k]!;
              for (let j = 0; j < columns; j++) c[row * columns + j]! += factor * b[start + k * columns + j]!;
            }
            continue;
          }
          for (let j = 0; j < columns; j++) {
            let sum = 0;
            for (let k = 0; k < inner; k++) sum += a[row * inner + k]! * b[start + k * columns + j]!;
            c[row * columns + j] = sum;
          }
        }
      };
      const placed =
        (multiply: (a: Batch, b: Batch, c: Batch) => unknown) =>
        (on: AcceleratorView): Contender => {
          const [left, right] = [
            resident(extent(batch, rows, inner), a, on),
            resident(extent(batch, inner, columns), b, on),
          ];
          const product = resident(extent(batch, rows, columns), new Float32Array(c.length), on);
          return writing(product, () => multiply(left, right, product), left, right, product);
        };
      return {
        javascript: writing(c, loop),
        tessamp: { '': placed(matmul), '-sync': placed(blocking.matmul), '-kernel': placed(naively) },
        peers: {
          async 'tfjs-wasm'() {
            const tf = await tfjs();
            const [left, right] = [tf.tensor3d(a, [batch, rows, inner]), tf.tensor3d(b, [batch, inner, columns])];
            return giving(() => tf.tidy(() => tf.matMul(left, right).dataSync()), left, right);
          },
          async 'jax-js'() {
            const { numpy } = await jax();
            const matrices = (data: Float32Array, ...shape: number[]): ReturnType<typeof numpy.array> =>
              numpy.array(data as Float32Array<ArrayBuffer>).reshape(batch > 1 ? [batch, ...shape] : shape);
            const [left, right] = [matrices(a, rows, inner), matrices(b, inner, columns)];
            return giving(() => numpy.matmul(left.ref, right.ref).data(), left, right);
          },
        },
      };
    },
  };
}

export const PRODUCTS: Readonly<Record<string, Case>> = {
  matvec_1024: multiplying(1, 1024, 1024, 1),
  matmul_batch_4: multiplying(16_384, 4, 4, 4),
  matmul_batch_16: multiplying(1024, 16, 16, 16),
  matmul_1024: multiplying(1, 1024, 1024, 1024),
};
