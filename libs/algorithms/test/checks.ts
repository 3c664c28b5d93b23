// Each algorithm against plain JavaScript, for one accelerator and element type.
import type { ElementType } from '@tessamp/lang';
import { expect } from 'vitest';
import * as algorithms from '../src/index.js';
import { add, anything, compose, elements, expectElements, scanned, small, stored } from './support.js';

export type Check = (type: ElementType, length: number, options: algorithms.AlgorithmOptions) => Promise<void>;

/** Two sides whose product is near the length, and neither a multiple of a tile's. */
function sides(length: number): [number, number] {
  const rows = Math.ceil(Math.sqrt(length) / 2);
  return [rows, rows && Math.ceil(length / rows)];
}

/** Odd multipliers, so that no element hides those before it. */
const affineMaps = (length: number) => elements('i32', length, (bits) => bits | 0x10000);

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
    const pool = anything(type, 40);
    const keys = elements(type, length, (bits) => pool[bits % 40]!);
    const values = elements('u32', length, (_, i) => i);
    const ordered = [...pool.toSorted()];
    const ranks = Array.from(keys, (key) => ordered.findIndex((other) => Object.is(other, key)));
    const [sortedKeys, sortedValues] = [keys.toSorted(), [...values].sort((a, b) => ranks[a]! - ranks[b]!)];
    await algorithms.sortByKey(keys, values, options);
    expectElements(keys, sortedKeys);
    expectElements(values, sortedValues);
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
