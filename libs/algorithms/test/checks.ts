// Each algorithm against plain JavaScript, for one accelerator and element type.
import type { ElementType } from '@tessamp/lang';
import { expect } from 'vitest';
import * as algorithms from '../src/index.js';
import {
  add,
  anything,
  compose,
  elements,
  expectElements,
  fourier,
  relativeError,
  scanned,
  small,
  stored,
} from './support.js';

export type Check = (type: ElementType, length: number, options: algorithms.AlgorithmOptions) => Promise<void>;

/** Two sides whose product is near the length, and neither a multiple of a tile's. */
function sides(length: number): [number, number] {
  const rows = Math.ceil(Math.sqrt(length) / 2);
  return [rows, rows && Math.ceil(length / rows)];
}

/** Odd multipliers, so that no element hides those before it. */
const affineMaps = (length: number) => elements('i32', length, (bits) => bits | 0x10000);

/** Elements with many ties, and the place of each in the order of a typed array's `sort`. */
function ranked(type: ElementType, length: number, distinct = 40) {
  const pool = anything(type, distinct).sort();
  const places = elements('i32', length, (bits) => bits % distinct);
  const firsts = [0];
  for (let k = 1; k < distinct; k++) firsts.push(Object.is(pool[k], pool[k - 1]) ? firsts[k - 1]! : k);
  return [elements(type, length, (_, i) => pool[places[i]!]!), Array.from(places, (place) => firsts[place]!)] as const;
}

export const CHECKS = {
  async map(type, length, options) {
    const [src, dest] = [small(type, length), elements(type, length)];
    const f = (x: number, i: number) => x * 40 + (i % 7);
    await algorithms.map(src, dest, f, options);
    expectElements(dest, src.map(f));
  },

  async fill(type, length, options) {
    const dest = small(type, length);
    await algorithms.fill(dest, -300.7, options);
    expectElements(dest, elements(type, length).fill(-300.7));
  },

  async reduce(type, length, options) {
    const src = small(type, length);
    expect(await algorithms.reduce(src, add, 1000, options)).toBe([...src].reduce(add, 1000));
  },

  async inclusiveScan(type, length, options) {
    const [src, dest] = [small(type, length), elements(type, length)];
    await algorithms.inclusiveScan(src, dest, add, options);
    expectElements(dest, stored(type, scanned(src, add)));
  },

  async exclusiveScan(type, length, options) {
    const data = small(type, length);
    const expected = stored(type, scanned(data, add, 5));
    await algorithms.exclusiveScan(data, data, add, 5, options);
    expectElements(data, expected);
  },

  async order(_type, length, options) {
    const [src, dest] = [affineMaps(length), elements('i32', length)];
    const initial = 0x30007;
    expect(await algorithms.reduce(src, compose, initial, options)).toBe([...src].reduce(compose, initial));
    await algorithms.inclusiveScan(src, dest, compose, options);
    expectElements(dest, scanned(src, compose));
    await algorithms.exclusiveScan(src, dest, compose, initial, options);
    expectElements(dest, scanned(src, compose, initial));
  },

  async compact(type, length, options) {
    const [src, dest] = [small(type, length), elements(type, length).fill(99)];
    const keep = (x: number, i: number) => x > 4 || i % 5 === 0;
    const [kept, expected] = [src.filter(keep), dest.slice()];
    expected.set(kept);
    expect(await algorithms.compact(src, dest, keep, options)).toBe(kept.length);
    expectElements(dest, expected);
  },

  async histogram(type, length, options) {
    // The bins fit tile memory, and then they do not.
    for (const count of [7, 3000]) {
      const src = elements(type, length, (bits) => (bits % (4 * count + 12)) / 4 - 1);
      const [bins, expected] = [new Uint32Array(count).fill(9), new Uint32Array(count)];
      for (const value of src) expected[Math.floor(value)]++;
      await algorithms.histogram(src, bins, options);
      expectElements(bins, expected);
    }
  },

  async sort(type, length, options) {
    const data = anything(type, length);
    const expected = data.toSorted();
    await algorithms.sort(data, options);
    expectElements(data, expected);
  },

  async sortByKey(type, length, options) {
    const [keys, ranks] = ranked(type, length);
    const values = elements('u32', length, (_, i) => i);
    const [sortedKeys, sortedValues] = [keys.toSorted(), [...values].sort((a, b) => ranks[a]! - ranks[b]!)];
    await algorithms.sortByKey(keys, values, options);
    expectElements(keys, sortedKeys);
    expectElements(values, sortedValues);
  },

  async totals(type, length, options) {
    const [a, b] = [small(type, length), small(type, length + 1).subarray(1)];
    expect(await algorithms.sum(a, options)).toBe([...a].reduce(add, 0));
    expect(await algorithms.dot(a, b, options)).toBe([...a].reduce((all, x, i) => all + x * b[i]!, 0));
  },

  async positions(type, length, options) {
    const src = elements(type, length, (bits) => (bits % 251) - (type.startsWith('u') ? 0 : 125));
    const sorted = src.toSorted();
    expect(await algorithms.argMin(src, options)).toBe(src.indexOf(sorted[0]!));
    expect(await algorithms.argMax(src, options)).toBe(src.indexOf(sorted.at(-1)!));
    if (!type.startsWith('f') || length < 3) return;
    src[length - 1] = src[length >> 1] = NaN;
    expect(await algorithms.argMin(src, options)).toBe(length >> 1);
  },

  async transformReduce(type, length, options) {
    const src = small(type, length);
    const f = (x: number, i: number) => ({ squares: x * x, span: [i, i], isPositive: x > 0 });
    const op = (a, b) => ({
      squares: a.squares + b.squares,
      span: [a.span[0], b.span[1]],
      isPositive: a.isPositive && b.isPositive,
    });
    const initial = { squares: 1, span: [-1, -1], isPositive: true };
    expect(await algorithms.transformReduce(src, f, op, initial, options)).toEqual([...src].map(f).reduce(op, initial));
  },

  async runs(type, length, options) {
    const [keys, values] = [
      elements(type, length, (bits, i) => (i < 2070 && i > 1000 ? 1 : bits % 3)),
      affineMaps(length),
    ];
    const [runKeys, totals]: number[][] = [[], []];
    keys.forEach((key, i) => {
      if (key === keys[i - 1]) totals.push(compose(totals.pop()!, values[i]!));
      else [runKeys[runKeys.length], totals[totals.length]] = [key, values[i]!];
    });
    const [destKeys, destValues] = [elements(type, runKeys.length), new Int32Array(runKeys.length)];
    expect(await algorithms.reduceByKey(keys, values, destKeys, destValues, compose, options)).toBe(runKeys.length);
    expectElements(destKeys, runKeys);
    expectElements(destValues, totals);
    expect(await algorithms.unique(keys, keys, options)).toBe(runKeys.length);
    expectElements(keys.subarray(0, runKeys.length), runKeys);
  },

  async weights(type, length, options) {
    const [src, weights] = [elements('i16', length, (bits) => (bits % 12) - 1), small(type, length)];
    const [bins, expected] = [new Float32Array(10).fill(9), new Float32Array(10)];
    src.forEach((bin, i) => (expected[bin] += weights[i]!));
    await algorithms.histogram(src, bins, { ...options, weights });
    expectElements(bins, expected);
  },

  async argSort(type, length, options) {
    const [src, ranks] = ranked(type, length);
    const dest = new Int32Array(length);
    await algorithms.argSort(src, dest, options);
    expectElements(
      dest,
      [...ranks.keys()].sort((a, b) => ranks[a]! - ranks[b]!),
    );
  },

  async topK(type, length, options) {
    const [src, ranks] = ranked(type, length, 3000);
    for (const [k, smallest] of [
      [3, false],
      [4, true],
      [length + 1, false],
    ] as const) {
      const expected = [...ranks.keys()].sort((a, b) => (ranks[a]! - ranks[b]!) * (smallest ? 1 : -1)).slice(0, k);
      const { values, indices } = await algorithms.topK(src, k, { ...options, smallest });
      expectElements(indices, expected);
      expectElements(
        values,
        expected.map((i) => src[i]!),
      );
    }
  },

  async fft(type, length, options) {
    // Long data takes the passes of 8 and 4, and short data those of Bluestein's method.
    const data = small(type, 2 * (length > 2000 ? 128 : Math.min(length, 7)));
    const expected = fourier(data);
    await algorithms.fft(data, options);
    expect(relativeError(data, expected)).toBeLessThan(type === 'f32' ? 1e-6 : 1e-14);
  },

  async transpose(type, length, options) {
    const [rows, columns] = sides(length);
    const [src, dest] = [elements(type, rows * columns, (bits) => bits | 0), elements(type, rows * columns)];
    await algorithms.transpose(src, dest, { ...options, rows, columns });
    expectElements(
      dest,
      src.map((_, i) => src[(i % rows) * columns + Math.floor(i / rows)]!),
    );
  },

  async matmul(type, length, options) {
    const [inner, rows] = sides(Math.min(length, 5000));
    const columns = 19;
    const [a, b] = [small(type, rows * inner), small(type, inner * columns)];
    const c = elements(type, rows * columns);
    const expected = c.map((_, i) => {
      let sum = 0;
      for (let k = 0; k < inner; k++) sum += a[Math.floor(i / columns) * inner + k]! * b[k * columns + (i % columns)]!;
      return sum;
    });
    await algorithms.matmul(a, b, c, options);
    expectElements(c, expected);
  },
} satisfies Record<string, Check>;
