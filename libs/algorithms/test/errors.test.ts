import { getEventListeners } from 'node:events';
import { backendOf } from '@tessamp/runtime/internal';
import {
  Accelerator,
  AmpError,
  array,
  arrayView,
  CompileError,
  extent,
  openAccelerator,
  parallelForEachAsync,
} from 'tessamp';
import { expect, test } from 'vitest';
import { compact, exclusiveScan, fill, histogram, inclusiveScan, map, matmul, reduce } from '../src/index.js';
import { argSort, fft, reduceByKey, sort, sortByKey, topK, transformReduce, transpose } from '../src/index.js';
import { add, expectElements } from './support.js';

Accelerator.setDefault('reference');

const ints = (length: number) => new Int32Array(length).fill(1);
const grid = (rows: number, columns: number) => arrayView(extent(rows, columns), ints(rows * columns));
const shared = ints(6);

function detached() {
  const data = ints(4);
  structuredClone(data.buffer, { transfer: [data.buffer] });
  return data;
}

function disposed() {
  const data = array(extent(4), 'i32');
  data.dispose();
  return data;
}

test.each([
  [/as `src`, got undefined/, () => reduce(undefined, add, 0)],
  [/as `data`/, () => sort(new DataView(new ArrayBuffer(8)))],
  [/"two"/, () => sort([1, 'two'])],
  [/detached/, () => reduce(detached(), add, 0)],
  [/disposed/, () => sort(disposed())],
  [/`dest` is written, and this one is read-only/, () => fill(grid(2, 2).asReadonly(), 1)],
  [/`src` has 3 elements and `dest` has 4/, () => map(ints(3), ints(4), (x) => x)],
  [/`src` has 0 elements and `dest` has 4/, () => inclusiveScan(ints(0), ints(4), add)],
  [/`keys` has 3 elements and `values` has 2/, () => sortByKey(ints(3), ints(2))],
  [/must be equal: reshape/, () => map(grid(2, 3), grid(3, 2), (x) => x)],
  [/share memory/, () => sortByKey(shared.subarray(0, 4), shared.subarray(2))],
  [/function such as .* as `op`, got 0/, () => reduce(ints(0), 0, add)],
  [/function such as .* as `keep`/, () => compact(ints(1), ints(1))],
  [/function such as .* as `binOf`, got 256/, () => histogram(ints(1), ints(1), 256)],
  [/`initial` after `op`, got nothing/, () => reduce(ints(3), add)],
  [/`initial` after `op`, got options/, () => transformReduce(ints(3), (x) => x, add, { reals: 'f64' })],
  [/gets no index/, () => reduce(ints(3), (a, b, i) => a + b * i, 0)],
  [/plain array of objects.*`struct`/, () => sort([{ x: 1 }])],
  [/product is 2 × 4, and `c` has the extent \(4, 2\)/, () => matmul(grid(2, 3), grid(3, 4), grid(4, 2))],
  [/`b` has 4 elements, and needs 3/, () => matmul(grid(2, 3), ints(4), ints(2))],
  [/number as `initial`/, () => exclusiveScan(ints(3), ints(3), add, {})],
  [/number as `value`/, () => fill(ints(3), '1')],
  [/no comparison function.*sortByKey/, () => sort(ints(3), (a, b) => b - a)],
  [/no option `threads`/, () => sort(ints(3), { threads: 1 })],
  [/options such as/, () => sort(ints(3), new Accelerator())],
  [/openAccelerator/, () => sort(ints(3), { accelerator: 'wasm' })],
  [/as `type`, got "u8"/, () => reduce(ints(3), add, 0, { type: 'u8' })],
  [/shape of `src` is unknown/, () => transpose(ints(4), ints(4))],
  [/`dest` to be a matrix of 3 rows and 2 columns/, () => transpose(grid(2, 3), grid(2, 3))],
  [/`src` to be a matrix of 4 rows/, () => transpose(ints(6), ints(6), { rows: 4 })],
  [/2 × 3 by 2 × 3: `a` has 3 columns, and `b` has 2 rows/, () => matmul(grid(2, 3), grid(2, 3), grid(2, 3))],
  [/as `reals`, got "f16"/, () => sort(ints(3), { reals: 'f16' })],
  [/whole number from 0 up as `k`, got 1.5/, () => topK(ints(3), 1.5)],
  [/cannot hold positions up to 299/, () => argSort(ints(300), new Uint8Array(300))],
  [/float2 or double2 elements in `data`, got 'i32'/, () => fft(ints(4))],
  [/real and imaginary parts/, () => fft(new Float32Array(3))],
  [/true or false as `inverse`/, () => fft(new Float32Array(2), { inverse: 1 })],
  [/`keys` has 1 runs, and `destValues` has room for 0/, () => reduceByKey(ints(3), ints(3), ints(1), ints(0), add)],
  [/tuple or an object of numbers, got "0"/, () => transformReduce(ints(3), (x) => x, add, '0')],
  [/No matrices/, () => matmul(ints(6), ints(6), ints(5))],
  [/accepted 3 elements, and `dest` has room for 2/, () => compact(ints(3), ints(2), (x) => x > 0)],
  [/accepted 3 elements, and `dest` has room for 0/, () => compact(ints(3), ints(0), (x) => x > 0)],
])('rejects with %s', async (message, call) => {
  const error = await call().catch((failure) => failure);
  expect(error).toBeInstanceOf(AmpError);
  expect(error.message).toMatch(message);
});

test('an operation that does not compile leaves the destination as it was', async () => {
  const unlisted = ints(1);
  for (const dest of [ints(3), arrayView(ints(3))]) {
    const failure = await map(ints(3), dest, (x) => x * unlisted.length).catch((error) => error);
    expect(failure).toBeInstanceOf(CompileError);
    expect(failure.message).toMatch(/`unlisted`[^]*kernelFunction/);
    expectElements(dest.toArray?.() ?? dest, [1, 1, 1]);
  }
});

test.each(['wasm', 'reference'])('on %s, a fault or an abort keeps typed arrays and frees memory', async (name) => {
  using accelerator = await openAccelerator(name, {});
  const [table, data] = [Int32Array.of(5, 6), ints(200_000).fill(2, -3)];
  const before = data.slice();
  const lookUp = map(data, data, () => [[table], (x) => table[x]], { accelerator });
  await expect(lookUp).rejects.toMatchObject({ code: 'out-of-range' });
  // Workers can end a sort as fast as it is queued, so it goes behind a launch that never ends.
  const [controller, gate] = [new AbortController(), new AbortController()];
  const endless = parallelForEachAsync(
    accelerator.defaultView,
    extent(1),
    () => {
      for (;;);
    },
    { signal: gate.signal },
  );
  const sorting = sort(data.reverse(), { accelerator, signal: controller.signal });
  expect(getEventListeners(controller.signal, 'abort')).toHaveLength(1);
  controller.abort();
  gate.abort();
  await Promise.all([sorting, endless].map((work) => expect(work).rejects.toMatchObject({ name: 'AbortError' })));
  await expect(fill(data, 0, { accelerator, signal: controller.signal })).rejects.toMatchObject({ name: 'AbortError' });
  expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
  expectElements(data, before.reverse());
  expect(await reduce(ints(5), add, 0, { accelerator })).toBe(5);
  expect(accelerator.statistics.residentBytes).toBe(0);
});

test('an accelerator without doubles refuses to compute in them', async () => {
  const backend = backendOf(await openAccelerator('reference', {}));
  Object.assign(backend.capabilities, { supportsDoublePrecision: false });
  using accelerator = new Accelerator(backend);
  await expect(reduce([1, 2], add, 0, { accelerator })).rejects.toThrow(/double precision/);
});
