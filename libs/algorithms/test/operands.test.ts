// What may be passed as data, where it runs, and what happens when operands share memory.
import fc from 'fast-check';
import { Accelerator, array, arrayView, extent, KernelError, openAccelerator, parallelForEach } from 'tessamp';
import { expect, test } from 'vitest';
import { compact, exclusiveScan, fill, histogram, inclusiveScan, map, matmul, reduce } from '../src/index.js';
import { sort, sortByKey, transpose } from '../src/index.js';
import { add, elements, expectElements, scanned, small } from './support.js';

Accelerator.setDefault('reference');

const counting = (length: number) => elements('i32', length, (_, i) => i);

/** Each gives what `dest` must become, from copies of the two. */
const BINARY = [
  [(src, dest) => map(src, dest, (x, i) => 2 * x + i), (src) => src.map((x, i) => 2 * x + i)],
  [(src, dest) => inclusiveScan(src, dest, add), (src) => scanned(src, add)],
  [(src, dest) => exclusiveScan(src, dest, add), (src) => scanned(src, add, 0)],
  [(src, dest) => compact(src, dest, (x) => x > 0), (src, dest) => (dest.set(src.filter((x) => x > 0)), dest)],
  [(src, dest) => histogram(src, dest), (src) => src.map((_, k) => src.filter((x) => x === k).length)],
] as const;

test('a source and a destination may overlap in any way, as typed arrays, sections or separately made views', async () => {
  const offset = fc.nat(5);
  const form = fc.constantFrom('typed', 'view', 'section');
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...BINARY), offset, offset, form, form, async (pair, from, to, ...forms) => {
      const [run, oracle] = pair;
      const data = small('i32', 45);
      const expected = data.slice();
      expected.set(oracle(data.slice(from, from + 40), data.slice(to, to + 40)), to);
      const whole = arrayView(data);
      const [src, dest] = [from, to].map((start, k) => {
        const part = data.subarray(start, start + 40);
        return forms[k] === 'typed' ? part : forms[k] === 'view' ? arrayView(part) : whole.section([start], [40]);
      });
      await run(src, dest);
      await dest.synchronizeAsync?.();
      expectElements(data, expected);
    }),
    { numRuns: 150 },
  );
});

test('a section with gaps is read and written in row-major order, and its surroundings stay', async () => {
  const inside = (i: number) => i >= 7 && i < 28 && i % 7 >= 2 && i % 7 < 6;
  const inPlace = [
    ...BINARY,
    [(data) => sort(data), (src) => src.sort()],
    [(data) => fill(data, 4), (src) => src.fill(4)],
  ];
  for (const [run, oracle] of inPlace) {
    for (const make of [arrayView, array]) {
      const data = small('i32', 35);
      const grid = make(extent(5, 7), data.slice());
      const box = grid.section([1, 2], [3, 4]);
      const before = data.filter((_, i) => inside(i));
      const after = [...oracle(before.slice(), before.slice())];
      await run(box, box);
      expectElements(
        await grid.toArrayAsync(),
        data.map((x, i) => (inside(i) ? after.shift() : x)),
      );
    }
  }
});

test('sections of one array are sorted together, narrow elements included', async () => {
  const table = array(extent(2, 5), Uint8Array.of(3, 1, 3, 0, 1, 10, 11, 12, 13, 14));
  await sortByKey(table.project(0), table.project(1));
  expectElements(table.toArray(), [0, 1, 1, 3, 3, 13, 11, 14, 10, 12]);
  const bytes = Buffer.from([9, 8, 7, 6, 5]);
  await sort(bytes.subarray(1, 4));
  expectElements(bytes, [9, 6, 7, 8, 5]);
  const [keys, values] = [Int8Array.of(1, -1), Float64Array.of(0.1, 1e300)];
  await sortByKey(keys, values);
  expectElements(values, [1e300, 0.1]);
});

test('plain arrays hold f64', async () => {
  const numbers = [2 ** 53, 0.1, -0, 0, -7];
  await sort(numbers);
  expect(numbers).toEqual([-7, -0, 0, 0.1, 2 ** 53]);
  await map([1, 2, 3, 4, 5], numbers, (x) => x / 3);
  expect(numbers).toEqual([1 / 3, 2 / 3, 1, 4 / 3, 5 / 3]);
  expect(await reduce(Object.freeze([0.1, 0.2]), add, 0)).toBe(0.1 + 0.2);
});

test('matrices take their shapes from views or from their sizes, and may be their own destinations', async () => {
  const wide = arrayView(extent(3, 5), counting(15)).section([1, 1], [2, 3]);
  const tall = arrayView(extent(3, 2), 'i32');
  await transpose(wide.asReadonly(), tall);
  expectElements(tall.toArray(), [6, 11, 7, 12, 8, 13]);
  const square = new Int32Array(4);
  await matmul(wide, tall, square);
  expectElements(square, [149, 254, 254, 434]);
  const data = counting(6);
  await transpose(data, data, { columns: 3 });
  expectElements(data, [0, 3, 1, 4, 2, 5]);
  const matrix = arrayView(extent(2, 2), counting(4));
  await matmul(matrix, matrix, matrix);
  expectElements(matrix.toArray(), [2, 3, 6, 11]);
  await matmul([], [], square);
  expectElements(square, [0, 0, 0, 0]);
});

test('a call runs where its arrays are, among the launches around it, and leaves the data there', async () => {
  using cpu = await openAccelerator('wasm', { threads: 1 });
  const data = array(extent(20_000), counting(20_000), cpu.defaultView);
  const view = arrayView(counting(20_000));
  const negate = () => [[data], (i) => data.set(i, -data.get(i))];
  parallelForEach(data.extent, negate);
  const calls = [map(data, view, (x) => x + 1), map(view, data, (x) => 2 * x)];
  parallelForEach(data.extent, negate);
  await Promise.all(calls);
  expect(cpu.statistics).toMatchObject({ launches: 4, bytesDownloaded: 0 });
  expectElements(
    data.toArray(),
    counting(20_000).map((x) => 2 * x - 2),
  );
});

test('concurrent calls may read one typed array', async () => {
  const data = counting(3000);
  expect(await Promise.all([reduce(data, add, 0), reduce(data, Math.max, 0)])).toEqual([4498500, 2999]);
});

test('a view that is filled is not sent, and is good again after a failure', async () => {
  using accelerator = await openAccelerator('wasm', { threads: 1 });
  const [view, table] = [arrayView(extent(3, 7), counting(21)), Int32Array.of(1)];
  await fill(view, 2, { accelerator });
  expect(accelerator.statistics.bytesUploaded).toBe(0);
  await expect(map(view, view, () => [[table], (x) => table[x]], { accelerator })).rejects.toThrow(KernelError);
  await fill(view, 3, { accelerator });
  expectElements(await view.toArrayAsync(), counting(21).fill(3));
});
