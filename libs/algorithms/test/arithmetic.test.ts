// Operations, the types that they compute in, and the rounding of long sums.
import { f64, fastMath, kernelFunction, openAccelerator } from 'tessamp';
import { expect, test } from 'vitest';
import { compact, exclusiveScan, fill, histogram, inclusiveScan, map, matmul, reduce } from '../src/index.js';
import { add, compose, elements, expectElements, scanned, stored } from './support.js';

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

test('an initial value keeps its meaning among whole numbers', async () => {
  const src = Int32Array.of(2 ** 31 - 1, 2 ** 30 + 1, 2 ** 30 + 3);
  expect(await reduce(src, Math.min, Infinity, { accelerator })).toBe(2 ** 30 + 1);
  expect(await reduce(src, Math.min, Infinity, { accelerator, type: 'i32' })).toBe(2 ** 30 + 1);
  expect(await reduce(Uint8Array.of(5, 3, 8), add, 0.1, { accelerator })).toBe(16.1);
  expect(await reduce(new Int32Array(0), Math.min, Infinity)).toBe(Infinity);
  const dest = new Float64Array(3);
  await exclusiveScan(src, dest, Math.min, Infinity, { accelerator });
  expectElements(dest, [Infinity, 2 ** 31 - 1, 2 ** 30 + 1]);
  await expect(exclusiveScan(src, src, Math.min, Infinity, { type: 'i32' })).rejects.toThrow(
    /cannot hold the `initial`/,
  );
});

test('whole totals are exact, and wrap only where the option or the destination says so', async () => {
  expect(await reduce(new Int16Array(10_000_000).fill(500), add, 0)).toBe(5e9);
  const src = new Uint32Array(2100).fill(4e9);
  expect(await reduce(src, add, 0, { accelerator })).toBe(8.4e12);
  expect(await reduce(src, add, 0, { accelerator, type: 'u32' })).toBe(8.4e12 % 2 ** 32);
  for (const type of ['u8c', 'i32', 'f32', 'f64']) {
    const dest = elements(type, src.length);
    await inclusiveScan(src, dest, add, { accelerator });
    expectElements(dest, stored(type, scanned(src, add)));
  }
  const words = elements('u32', 2100, (bits) => bits);
  expect(await reduce(words, (a, b) => a ^ b, 0, { accelerator })).toBe([...words].reduce((a, b) => a ^ b));
  const factors = elements('u8', 18, (_, i) => i + 1);
  expect(await reduce(factors, (a, b) => a * b, 1, { accelerator })).toBe(6402373705728000);
  const [odd, products] = [elements('u32', 2100, (bits) => bits | 1), new Int32Array(2100)];
  await inclusiveScan(odd, products, (a, b) => a * b, { accelerator });
  expectElements(products, stored('i32', scanned(odd, Math.imul)));
  const c = new Float64Array(1);
  await matmul(Int32Array.of(2 ** 26 + 1, 3), Int32Array.of(2 ** 26 + 1, 5), c, { accelerator });
  expect(c[0]).toBe((2 ** 26 + 1) ** 2 + 15);
});

test('fractions of whole numbers are not truncated, and `reals` widens those of binary32', async () => {
  expect(await reduce(new Uint8Array(1000).fill(1), Math.hypot, 0, { accelerator })).toBeCloseTo(Math.sqrt(1000), 5);
  const [src, dest] = [Float32Array.of(2 ** 24, 1, 1, 1), new Float64Array(4)];
  expect(await reduce(src, add, 0, { accelerator, reals: 'f64' })).toBe(2 ** 24 + 3);
  await inclusiveScan(src, dest, add, { accelerator });
  expectElements(dest, scanned(src, add));
  await map(src, src, (x) => x + 0.25 - x, { accelerator, reals: 'f64' });
  expectElements(src, [0.25, 0.25, 0.25, 0.25]);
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

test('a running maximum of floats takes one pass where tiles run side by side', async () => {
  const data = elements('f32', 4200, (bits, i) => (bits / 2 ** 32) * i - 50);
  const [maxima, { launches }] = [new Float32Array(data.length), accelerator.statistics];
  await inclusiveScan(data, maxima, Math.max, { accelerator });
  expectElements(maxima, scanned(data, Math.max));
  // The other launch clears the tiles' states.
  expect(accelerator.statistics.launches - launches).toBe(2);
});
