// Whole jobs, each built from several of the library's functions or from one large one.
import { fft, histogram } from '@tessamp/algorithms';
import { dot, fft as blockingFft, fill, map } from '@tessamp/algorithms/sync';
import { type AcceleratorView, copy, copyAsync, extent, parallelForEach, type Writable } from 'tessamp';
import { fftJs, jax, tfjs } from '../peers/libraries.js';
import { type Case, type Contender, giving, resident, writing } from './case.js';

const STEPS = 100;

/** Solves Poisson's equation on a square grid, with zero on its border. */
function solveInLoops(b: Float64Array, side: number): Float64Array {
  const n = b.length;
  const [x, r, p, q] = [new Float64Array(n), b.slice(), b.slice(), new Float64Array(n)];
  let residual = r.reduce((total, value) => total + value * value, 0);
  for (let step = 0; step < STEPS; step++) {
    let curvature = 0;
    for (let row = 0, i = 0; row < side; row++) {
      for (let column = 0; column < side; column++, i++) {
        const vertical = (row > 0 ? p[i - side]! : 0) + (row < side - 1 ? p[i + side]! : 0);
        q[i] = 4 * p[i]! - vertical - (column > 0 ? p[i - 1]! : 0) - (column < side - 1 ? p[i + 1]! : 0);
      }
    }
    for (let i = 0; i < n; i++) curvature += p[i]! * q[i]!;
    const [alpha, before] = [residual / curvature, residual];
    for (let i = 0; i < n; i++) {
      x[i]! += alpha * p[i]!;
      r[i]! -= alpha * q[i]!;
    }
    residual = 0;
    for (let i = 0; i < n; i++) residual += r[i]! * r[i]!;
    for (let i = 0, beta = residual / before; i < n; i++) p[i] = r[i]! + beta * p[i]!;
  }
  return x;
}

function solveWithLibrary(values: Float64Array, side: number, on: AcceleratorView): Contender {
  const grid = extent(side, side);
  const make = (): Writable<'f64', 2> => resident(grid, values, on);
  const [b, x, r, p, q] = [make(), make(), make(), make(), make()];
  const solve = (): void => {
    fill(x, 0);
    for (const start of [r, p]) map(b, start, (value) => value);
    let residual = dot(r, r);
    for (let step = 0; step < STEPS; step++) {
      parallelForEach(grid, () => [
        [p, q, side],
        ([i, j]) => {
          const vertical = (i > 0 ? p.get(i - 1, j) : 0) + (i < side - 1 ? p.get(i + 1, j) : 0);
          q.set(
            i,
            j,
            4 * p.get(i, j) - vertical - (j > 0 ? p.get(i, j - 1) : 0) - (j < side - 1 ? p.get(i, j + 1) : 0),
          );
        },
      ]);
      const [alpha, before] = [residual / dot(p, q), residual];
      parallelForEach(grid, () => [
        [x, r, p, q, alpha],
        (i) => {
          x.set(i, x.get(i) + alpha * p.get(i));
          r.set(i, r.get(i) - alpha * q.get(i));
        },
      ]);
      residual = dot(r, r);
      const beta = residual / before;
      parallelForEach(grid, () => [[r, p, beta], (i) => p.set(i, r.get(i) + beta * p.get(i))]);
    }
  };
  return writing(x, solve, b, x, r, p, q);
}

function conjugateGradients(side: number): Case {
  return {
    tolerance: 1e-6,
    prepare(inputs) {
      const b = Float64Array.from(inputs.floats(side * side));
      return {
        javascript: giving(() => solveInLoops(b, side)),
        tessamp: { '-sync': (on) => solveWithLibrary(b, side, on) },
      };
    },
  };
}

/** `js` is fft.js, a radix-4 library. It leaves its input alone, so tessamp's runs first copy theirs. */
function transforming(type: typeof Float32Array | typeof Float64Array, tolerance: number): Case {
  const length = 2 ** 20;
  return {
    tolerance,
    prepare(inputs) {
      const signal = type.from(inputs.floats(2 * length, -1, 2));
      const [spectrum, sent, library] = [signal.slice(), signal.slice(), fftJs(length)];
      return {
        javascript: writing(spectrum, () => library.transform(spectrum, signal)),
        tessamp: {
          ''(accelerator) {
            const [from, to] = [
              resident(extent(2 * length), signal, accelerator),
              resident(extent(2 * length), signal, accelerator),
            ];
            return writing(to, () => copyAsync(from, to).then(() => fft(to)), from, to);
          },
          '-sync'(accelerator) {
            const [from, to] = [0, 1].map(() => resident(extent(2 * length), signal, accelerator));
            return writing(to!, () => (copy(from!, to!), blockingFft(to!)), from!, to!);
          },
          '-copies': (accelerator) => writing(sent, () => (sent.set(signal), fft(sent, { accelerator }))),
        },
        peers:
          type === Float64Array
            ? {}
            : {
                async 'jax-js'() {
                  const { numpy } = await jax();
                  const [real, imag] = [0, 1].map((part) =>
                    numpy.array(signal.filter((_, i) => i % 2 === part) as Float32Array<ArrayBuffer>),
                  );
                  let parts: ArrayLike<number>[] = [];
                  const run = (): void => {
                    const result = numpy.fft.fft({ real: real!.ref, imag: imag!.ref });
                    parts = [result.real.dataSync(), result.imag.dataSync()];
                  };
                  return writing(
                    { toArrayAsync: async () => signal.map((_, i) => parts[i % 2]![i >> 1]!) },
                    run,
                    real!,
                    imag!,
                  );
                },
              },
      };
    },
  };
}

function addByKey(sums: Float64Array, keys: Int32Array, values: Float32Array): void {
  sums.fill(0);
  for (let i = 0; i < keys.length; i++) sums[keys[i]!]! += values[i]!;
}

export const JOBS: Readonly<Record<string, Case>> = {
  cg_1024: conjugateGradients(32),
  cg_10000: conjugateGradients(100),
  fft_f32: transforming(Float32Array, 1e-5),
  fft_f64: transforming(Float64Array, 1e-10),
  group_by: {
    tolerance: 1e-4,
    prepare(inputs) {
      const length = 10_000_000;
      const [keys, values] = [Int32Array.from(inputs.words(length, 24), (word) => word % 1000), inputs.floats(length)];
      const [sums, sent] = [new Float64Array(1000), new Float64Array(1000)];
      return {
        javascript: writing(sums, () => addByKey(sums, keys, values)),
        tessamp: {
          ''(accelerator) {
            const [labels, weights] = [
              resident(extent(length), keys, accelerator),
              resident(extent(length), values, accelerator),
            ];
            return writing(sent, () => histogram(labels, sent, { weights }), labels, weights);
          },
          '-copies': (accelerator) => writing(sent, () => histogram(keys, sent, { accelerator, weights: values })),
        },
        peers: {
          async 'tfjs-wasm'() {
            const tf = await tfjs();
            const [labels, weights] = [tf.tensor1d(keys, 'int32'), tf.tensor1d(values)];
            return giving(() => tf.tidy(() => tf.bincount(labels, weights, 1000).dataSync()), labels, weights);
          },
        },
      };
    },
  },
};
