// Sorts, sums, scans and selection.
import { inclusiveScan, reduce, sort, sum, topK } from '@tessamp/algorithms';
import * as blocking from '@tessamp/algorithms/sync';
import { copy, copyAsync, extent, parallelForEach, type TypedArray } from 'tessamp';
import type { Inputs } from '../inputs.js';
import { ISPC, loadIspc } from '../peers/ispc.js';
import { jax, tfjs } from '../peers/libraries.js';
import { type Case, giving, resident, writing } from './case.js';

const LENGTH = 2 ** 22;

function add(a: number, b: number): number {
  return a + b;
}

/** Each run first copies the unsorted keys, on both sides. */
function sorting(input: (inputs: Inputs) => TypedArray): Case {
  return {
    tolerance: 0,
    prepare(inputs) {
      const keys = input(inputs);
      const [sorted, sent] = [keys.slice(), keys.slice()];
      return {
        javascript: writing(sorted, () => (sorted.set(keys), sorted.sort())),
        tessamp: {
          ''(accelerator) {
            const [from, to] = [
              resident(extent(LENGTH), keys, accelerator),
              resident(extent(LENGTH), keys, accelerator),
            ];
            return writing(to, () => copyAsync(from, to).then(() => sort(to)), from, to);
          },
          '-sync'(accelerator) {
            const [from, to] = [0, 1].map(() => resident(extent(LENGTH), keys, accelerator));
            return writing(to!, () => (copy(from!, to!), blocking.sort(to!)), from!, to!);
          },
          '-copies': (accelerator) => writing(sent, () => (sent.set(keys), sort(sent, { accelerator }))),
        },
      };
    },
  };
}

function summing(input: (inputs: Inputs) => TypedArray, loop: (values: TypedArray) => number, tolerance: number): Case {
  return {
    tolerance,
    prepare(inputs) {
      const values = input(inputs);
      return {
        javascript: giving(() => loop(values)),
        tessamp: {
          ''(accelerator) {
            const data = resident(extent(LENGTH), values, accelerator);
            return giving(() => reduce(data, add, 0), data);
          },
          '-copies': (accelerator) => giving(() => reduce(values, add, 0, { accelerator })),
        },
      };
    },
  };
}

function scanning(
  input: (inputs: Inputs) => TypedArray,
  loop: (values: TypedArray, sums: TypedArray) => void,
  tolerance: number,
): Case {
  return {
    tolerance,
    prepare(inputs) {
      const values = input(inputs);
      const [sums, sent] = [values.slice(), values.slice()];
      return {
        javascript: writing(sums, () => loop(values, sums)),
        tessamp: {
          ''(accelerator) {
            const [from, to] = [
              resident(extent(LENGTH), values, accelerator),
              resident(extent(LENGTH), values, accelerator),
            ];
            return writing(to, () => inclusiveScan(from, to, add), from, to);
          },
          '-copies': (accelerator) => writing(sent, () => inclusiveScan(values, sent, add, { accelerator })),
        },
      };
    },
  };
}

// Each element type has a loop of its own, so that the engine sees one kind of array in it.
function sumFloats(values: TypedArray): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i]!;
  return total;
}

function sumWords(values: TypedArray): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i]!;
  return total;
}

function scanFloats(values: TypedArray, sums: TypedArray): void {
  let total = 0;
  for (let i = 0; i < values.length; i++) sums[i] = total += values[i]!;
}

function scanWords(values: TypedArray, sums: TypedArray): void {
  let total = 0;
  for (let i = 0; i < values.length; i++) sums[i] = total = (total + values[i]!) | 0;
}

/** Nearly every element fails the one comparison with the tenth best so far. */
function topTen(values: Float32Array): Float32Array {
  const best = new Float32Array(10).fill(-Infinity);
  let least = -Infinity;
  for (let i = 0; i < values.length; i++) {
    const value = values[i]!;
    if (value <= least) continue;
    let place = 9;
    for (; place > 0 && best[place - 1]! < value; place--) best[place] = best[place - 1]!;
    best[place] = value;
    least = best[9]!;
  }
  return best;
}

export const PRIMITIVES: Readonly<Record<string, Case>> = {
  sort_f32: sorting((inputs) => inputs.floats(LENGTH, -1, 2)),
  sort_u32: sorting((inputs) => inputs.words(LENGTH)),
  sort_f64: sorting((inputs) => Float64Array.from(inputs.words(LENGTH), (word) => word / 7 - 3e8)),
  reduce_f32: summing((inputs) => inputs.floats(LENGTH), sumFloats, 1e-6),
  reduce_u32: summing((inputs) => inputs.words(LENGTH, 28), sumWords, 0),
  scan_f32: scanning((inputs) => inputs.floats(LENGTH), scanFloats, 1e-6),
  scan_u32: scanning((inputs) => inputs.words(LENGTH, 8), scanWords, 0),

  // A typed array goes in, and a number comes out.
  sum_1024: {
    tolerance: 1e-6,
    calls: 2000,
    prepare(inputs) {
      const values = inputs.floats(1024);
      return {
        javascript: giving(() => sumFloats(values)),
        tessamp: {
          '-copies': (accelerator) => giving(() => sum(values, { accelerator })),
          '-sync': (accelerator) => giving(() => blocking.sum(values, { accelerator })),
        },
        peers: {
          'tfjs-wasm': () => tfjs().then((tf) => giving(() => tf.tidy(() => tf.sum(tf.tensor1d(values)).dataSync()))),
          'jax-js': () =>
            jax().then(({ numpy }) =>
              giving(() => numpy.sum(numpy.array(values as Float32Array<ArrayBuffer>)).dataSync()),
            ),
        },
      };
    },
  },

  top_10: {
    tolerance: 0,
    prepare(inputs) {
      const values = inputs.floats(10_000_000);
      return {
        javascript: giving(() => topTen(values)),
        tessamp: {
          ''(accelerator) {
            const data = resident(extent(values.length), values, accelerator);
            return giving(async () => (await topK(data, 10)).values, data);
          },
          '-sync'(accelerator) {
            const data = resident(extent(values.length), values, accelerator);
            return giving(() => blocking.topK(data, 10).values, data);
          },
          '-copies': (accelerator) => giving(async () => (await topK(values, 10, { accelerator })).values),
        },
        // The `topK` of jax-js sorts everything, which takes seconds here.
        peers: {
          async 'tfjs-wasm'() {
            const tf = await tfjs();
            const tensor = tf.tensor1d(values);
            return giving(() => tf.tidy(() => tf.topk(tensor, 10).values.dataSync()), tensor);
          },
        },
      };
    },
  },

  // The standard `reduce` workload, with a collective in the place of its barriers.
  reduce_collective: {
    tolerance: 1e-6,
    prepare(inputs) {
      const [values, sums] = [inputs.floats(LENGTH), new Float32Array(LENGTH / 256)];
      const loop = (): void => {
        for (let tile = 0; tile < sums.length; tile++) {
          let total = 0;
          for (let k = 0; k < 256; k++) total += values[tile * 256 + k]!;
          sums[tile] = total;
        }
      };
      return {
        javascript: writing(sums, loop),
        tessamp: {
          '-sync'(accelerator) {
            const [from, to] = [
              resident(extent(LENGTH), values, accelerator),
              resident(extent(sums.length), new Float32Array(sums.length), accelerator),
            ];
            const launch = (): void =>
              parallelForEach(from.extent.tile(256), () => [
                [from, to],
                (t) => {
                  const total = t.reduce(from.get(t.global), (a, b) => a + b);
                  if (t.local[0] === 0) to.set(t.tile, total);
                },
              ]);
            return writing(to, launch, from, to);
          },
        },
        peers: {
          async [ISPC](session) {
            const entry = (await loadIspc(session))?.('reduce', [values], new Float32Array(sums.length));
            return entry && writing(await entry.result(), entry.run);
          },
        },
      };
    },
  },
};
