// Operations, the types that they compute in, and the rounding of long sums.
import { f64, fastMath, kernelFunction, openAccelerator } from 'tessamp';
import { expect, test } from 'vitest';
import { compact, exclusiveScan, fill, histogram, inclusiveScan, map, matmul, reduce } from '../src/index.js';
import { add, compose, elements, expectElements, scanned } from './support.js';

// It compiles fastest, and would report a race.
const accelerator = await openAccelerator('reference');

test('an operation may be bare, listed, a kernel function or a library function', async () => {
  const [gain, src, dest] = [3, Float32Array.of(1, 4, 9), new Float32Array(3)];
  const scale = kernelFunction(() => [[gain], (x: number) => x * gain]);
  for (const [f, expected] of [
    [scale, [3, 12, 27]],
    [() => [[scale, gain], (x, i) => scale(x) + gain * i], [3, 15, 33]],
    [Math.sqrt, [1, 2, 3]],
    [fastMath.sqrt, [1, 2, 3]],
    [(x) => x > 2, [0, 1, 1]],
    [() => [[f64], (x) => f64(x) + 2 ** 30 - 2 ** 30], [1, 4, 9]],
    [() => 7, [7, 7, 7]],
  ]) {
    await map(src, dest, f, { accelerator });
    expectElements(dest, expected);
  }
  expect(await reduce(src, () => [[gain], (a, b) => a + b + gain], 0, { accelerator })).toBe(23);
  expect(await reduce(src, Math.max, -Infinity, { accelerator })).toBe(9);
});

test('an initial value that the integers cannot hold keeps its meaning, or is refused', async () => {
  const src = Int32Array.of(5, 3, 8);
  expect(await reduce(src, Math.min, Infinity, { accelerator })).toBe(3);
  expect(await reduce(src, add, 0.5, { accelerator })).toBe(16.5);
  expect(await reduce(new Int32Array(0), Math.min, Infinity)).toBe(Infinity);
  await expect(exclusiveScan(src, src, Math.min, Infinity)).rejects.toThrow(/cannot hold the `initial` value Infinity/);
});

test('integers wrap at 32 bits, unless the type is wider', async () => {
  const src = new Uint32Array(5).fill(4e9);
  expect(await reduce(src, add, 0)).toBe(2e10 % 2 ** 32);
  expect(await reduce(src, add, 0, { accelerator, type: 'f64' })).toBe(2e10);
  const sums = new Float64Array(5);
  await inclusiveScan(src, sums, add, { accelerator });
  expectElements(sums, [4e9, 8e9, 12e9, 16e9, 2e10]);
});

test('a scan of signed elements compares them as signed, whatever it writes', async () => {
  const dest = new Uint32Array(3);
  await inclusiveScan(Int8Array.of(2, -1, 3), dest, Math.max, { accelerator });
  expectElements(dest, [2, 2, 3]);
});

test('NaN, infinities and -0 survive', async () => {
  const options = { accelerator };
  expect(await reduce(Float32Array.of(-0, -0), add, -0, options)).toBe(-0);
  expect(await reduce(Float32Array.of(1, NaN, 2), Math.max, 0, options)).toBe(NaN);
  const dest = new Float32Array(2);
  for (const value of [-0, NaN, -Infinity]) {
    await fill(dest, value, options);
    expectElements(dest, [value, value]);
  }
  const special = Float32Array.of(NaN, Infinity, -Infinity, -0, -0.5, 1.5, 2, 2 ** 32);
  const bins = new Int32Array(2);
  await histogram(special, bins, options);
  expectElements(bins, [1, 1]);
  expect(await compact(special, new Float32Array(8), (x) => x, options)).toBe(6);
  await matmul(Float32Array.of(Infinity, 1), Float32Array.of(2), dest, options);
  expectElements(dest, [Infinity, 2]);
});

test('a histogram takes its bins from a function', async () => {
  const [src, bins] = [elements('i16', 500, (bits) => (bits % 130) - 15), new Float32Array(10)];
  await histogram(src, bins, (x) => x / 10, { accelerator });
  expectElements(
    bins,
    bins.map((_, k) => src.filter((x) => x >= 10 * k && x < 10 * k + 10).length),
  );
});

test('a long float sum keeps its digits, and its bits on any number of threads', async () => {
  const src = elements('f32', 5_000_011, (bits) => bits / 2 ** 32);
  let exact = 0;
  for (let i = 0; i < src.length; i++) exact += src[i];
  const sums: number[] = [];
  for (const threads of [1, 3]) {
    using cpu = await openAccelerator('wasm', { threads });
    sums.push(await reduce(src, add, 0, { accelerator: cpu }));
  }
  expect(sums[1]).toBe(sums[0]);
  expect(Math.abs(sums[0] / exact - 1)).toBeLessThan(2 ** -22);
  const part = src.subarray(0, 9001);
  expect(await reduce(part, add, 0)).toBe(await reduce(part, add, 0, { accelerator }));
});

test('a scan of three levels of tiles keeps its order', async () => {
  const data = elements('i32', 2048 * 2048 + 77, (bits) => bits | 0x10000);
  const expected = scanned(data, compose, 0x30007);
  await exclusiveScan(data, data, compose, 0x30007);
  expectElements(data, expected);
});
