// Further workloads that are mostly arithmetic: integer hashing, transcendental functions and binary64.
import { arrayView, parallelForEach } from 'tessamp';
import type { Workload } from '../workload.js';

/** MurmurHash3's finaliser. */
function scramble(key: number): number {
  let h = Math.imul(key ^ (key >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return h ^ (h >>> 16);
}

function hashLoop(out: Uint32Array, keys: Uint32Array, rounds: number, buckets: number): void {
  for (let i = 0; i < out.length; i++) {
    let h = keys[i]! | 0;
    for (let round = 0; round < rounds; round++) h = scramble((h + round) | 0);
    out[i] = (h >>> 0) % buckets;
  }
}

/** Several rounds of mixing, and a remainder by a prime. */
export const hash: Workload = {
  name: 'hash',
  exact: true,
  prepare(inputs) {
    const [rounds, buckets] = [4, 1_000_003];
    const keys = arrayView(inputs.words(2_000_001));
    const out = arrayView(new Uint32Array(keys.extent.size));
    return {
      inputs: [keys],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [
          [keys, out, rounds, buckets, scramble],
          (i) => {
            let h = keys.get(i) | 0;
            for (let round = 0; round < rounds; round++) h = scramble((h + round) | 0);
            out.set(i, (h >>> 0) % buckets);
          },
        ]),
      javascript: () => hashLoop(out.data(), keys.data(), rounds, buckets),
    };
  },
};

function wave(x: number): number {
  return Math.exp(-0.1 * x) * Math.sin(3 * x) + Math.log(1 + x) * Math.tanh(Math.cos(x));
}

function waveLoop(out: Float32Array, x: Float32Array): void {
  for (let i = 0; i < out.length; i++) out[i] = wave(x[i]!);
}

export const transcendental: Workload = {
  name: 'transcendental',
  prepare(inputs) {
    const x = arrayView(inputs.floats(1_000_001, 0, 20));
    const out = arrayView(new Float32Array(x.extent.size));
    return {
      inputs: [x],
      output: out,
      launch: (on) => parallelForEach(on, out.extent, () => [[x, out, wave], (i) => out.set(i, wave(x.get(i)))]),
      javascript: () => waveLoop(out.data(), x.data()),
    };
  },
};

function hornerLoop(out: Float64Array, x: Float64Array, coefficients: Float64Array): void {
  for (let i = 0; i < out.length; i++) {
    const point = x[i]!;
    let sum = 0;
    for (let k = 0; k < coefficients.length; k++) sum = sum * point + coefficients[k]!;
    out[i] = sum;
  }
}

/** A polynomial of degree 31 in binary64. */
export const horner: Workload = {
  name: 'horner_f64',
  prepare(inputs) {
    const terms = 32;
    const coefficients = arrayView(new Float64Array(inputs.floats(terms, -1, 2)));
    const x = arrayView(new Float64Array(inputs.floats(1_000_001, -1, 2)));
    const out = arrayView(new Float64Array(x.extent.size));
    return {
      inputs: [coefficients, x],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [
          [coefficients, x, out, terms],
          (i) => {
            const point = x.get(i);
            let sum = 0;
            for (let k = 0; k < terms; k++) sum = sum * point + coefficients.get(k);
            out.set(i, sum);
          },
        ]),
      javascript: () => hornerLoop(out.data(), x.data(), coefficients.data()),
    };
  },
};
