// Further workloads: 64-bit hashes, written with bigints as they would be in plain JavaScript.
import { arrayView, extent, parallelForEach } from 'tessamp';
import type { Workload } from '../workload.js';

function splitmix(seed: bigint, count: number): bigint {
  let z = BigInt.asUintN(64, seed + BigInt(count) * 0x9e3779b97f4a7c15n);
  z = BigInt.asUintN(64, (z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
  z = BigInt.asUintN(64, (z ^ (z >> 27n)) * 0x94d049bb133111ebn);
  return z ^ (z >> 31n);
}

function splitmixLoop(out: BigUint64Array, seed: bigint): void {
  for (let i = 0; i < out.length; i++) out[i] = splitmix(seed, i);
}

/** The checksum takes the results as 32-bit words. */
export const splitmix64: Workload = {
  name: 'splitmix64',
  exact: true,
  prepare() {
    const seed = 0x0123456789abcdefn;
    const out = arrayView(new BigUint64Array(500_001));
    return {
      inputs: [],
      output: out.reinterpretAs('u32'),
      launch: (on) =>
        parallelForEach(on, out.extent, () => [[out, splitmix, seed], ([i]) => out.set(i, splitmix(seed, i))]),
      javascript: () => splitmixLoop(out.data(), seed),
    };
  },
};

function fnvLoop(out: BigUint64Array, keys: Uint8Array, length: number): void {
  for (let row = 0; row < out.length; row++) {
    let h = 0xcbf29ce484222325n;
    for (let k = 0; k < length; k++) h = BigInt.asUintN(64, (h ^ BigInt(keys[row * length + k]!)) * 0x100000001b3n);
    out[row] = h;
  }
}

/** FNV-1a of keys of 16 bytes. */
export const fnv1a64: Workload = {
  name: 'fnv1a64',
  exact: true,
  prepare(inputs) {
    const [rows, length] = [200_001, 16];
    const keys = arrayView(extent(rows, length), new Uint8Array(inputs.words(rows * length, 8)));
    const out = arrayView(new BigUint64Array(rows));
    return {
      inputs: [keys],
      output: out.reinterpretAs('u32'),
      launch: (on) =>
        parallelForEach(on, out.extent, () => [
          [keys, out, length],
          ([row]) => {
            let h = 0xcbf29ce484222325n;
            for (let k = 0; k < length; k++) h = BigInt.asUintN(64, (h ^ BigInt(keys.get(row, k))) * 0x100000001b3n);
            out.set(row, h);
          },
        ]),
      javascript: () => fnvLoop(out.data(), keys.data(), length),
    };
  },
};
