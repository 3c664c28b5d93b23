import { nativeAccelerator } from '@tessamp/backend-native';
import { backendOf } from '@tessamp/runtime/internal';
import { array, arrayView, extent, OutOfMemoryError, parallelForEach, parallelForEachAsync } from 'tessamp';
import { UnsupportedFeatureError } from 'tessamp';
import { expect, test } from 'vitest';
import './sandbox.js';

const accelerator = nativeAccelerator();
const on = accelerator.defaultView;
const backend = backendOf(accelerator);
const GIB = 2 ** 30;
// The pages are never touched, but the machine must have room for them.
const hasRoom = accelerator.capabilities.maxAllocationBytes >= 6 * GIB;

test.runIf(hasRoom)('an array of 6 GiB reads as zero, and is written and gathered from past 4 GiB', () => {
  const length = 1.5 * GIB;
  const [large, out] = [array(extent(length), 'i32', on), arrayView(new Int32Array(1500))];
  const step = length / 1500;
  const places = arrayView(Int32Array.from({ length: 1500 }, (_, k) => (k % 100 === 99 ? Math.floor(k * step) : 1)));
  parallelForEach(on, places.extent, () => [
    [large, places],
    ([i]) => {
      if (i % 100 === 99) large.set(places.get(i), i);
    },
  ]);
  parallelForEach(on, out.extent, () => [[large, places, out], (i) => out.set(i, large.get(places.get(i)))]);
  expect(out.toArray()).toEqual(Int32Array.from({ length: 1500 }, (_, k) => (k % 100 === 99 ? k : 0)));
  large.dispose();
});

test.runIf(hasRoom)('bytes are moved at offsets past 4 GiB, and nowhere outside a block', () => {
  const [block, far] = [backend.allocate(6 * GIB), 5 * GIB + 1];
  const read = (offset) => {
    const bytes = new Uint8Array(4);
    backend.read(block, offset, bytes);
    return [...bytes];
  };
  backend.write(block, far, Uint8Array.of(1, 2, 3, 4));
  backend.copy(block, far, block, 6 * GIB - 4, 4);
  backend.clear(block, far + 1, 2);
  expect([read(far), read(6 * GIB - 4), read(far % 2 ** 32)].join(' ')).toBe('1,0,0,4 1,2,3,4 0,0,0,0');
  expect(() => read(6 * GIB - 3)).toThrow(/outside/);
  backend.free(block);
});

test.runIf(hasRoom)('an array with more elements than a kernel can count is refused, and left as it was', () => {
  const bytes = new Uint8Array(2 ** 31);
  const view = arrayView(extent(2, 2 ** 30), bytes);
  const launch = () => parallelForEach(on, extent(1), () => [[view], ([i]) => view.set(1, i, 1)]);
  expect(launch).toThrow(UnsupportedFeatureError);
  expect(launch).toThrow(/at most 2147483647 numbers, and `view` lies in one of 2147483648/);
  expect(view.get(1, 0)).toBe(0);
});

test('what the machine cannot hold is an OutOfMemoryError', () => {
  const most = Math.floor(0.6 * accelerator.capabilities.maxAllocationBytes);
  const held = backend.allocate(most);
  expect(() => backend.allocate(most)).toThrow(OutOfMemoryError);
  backend.free(held);
  backend.free(backend.allocate(most));
});

test('memory that is used again reads as zero', () => {
  for (let round = 0; round < 3; round++) {
    const data = array(extent(100_000 - round), 'i32', on);
    parallelForEach(on, data.extent, () => [[data], (i) => data.set(i, data.get(i) + 1)]);
    expect(new Set(data.toArray())).toEqual(new Set([1]));
    data.dispose();
  }
});

test("a loan copies nothing, and a typed array kept from it never shows another array's data", () => {
  const fill = (data, value) => parallelForEach(on, data.extent, () => [[data, value], (i) => data.set(i, value)]);
  const first = array(extent(100_000), 'i32', on);
  const kept = first.withData((elements) => elements);
  fill(first, 1);
  expect(kept[99_999]).toBe(1);
  first.dispose();
  const second = array(extent(100_000), 'i32', on);
  fill(second, 2);
  expect(kept.includes(2)).toBe(false);
  kept.fill(3);
  expect(new Set(second.toArray())).toEqual(new Set([2]));
});

test('an async launch that fails leaves the typed array as it was, however quick it is known to be', async () => {
  const [data, steps] = [new Int32Array(100_000), new Int32Array(100_000)];
  const [view, offsets] = [arrayView(data), arrayView(steps)];
  const launch = () =>
    parallelForEachAsync(on, view.extent, () => [[view, offsets], ([i]) => view.set(i + offsets.get(i), 7)]);
  for (let round = 0; round < 3; round++) await launch().then(() => view.synchronizeAsync());
  data.fill(5);
  steps[99_999] = 1;
  for (const each of [view, offsets]) each.refresh();
  await expect(launch()).rejects.toThrow('out of range');
  view.refresh();
  expect(new Set(view.toArray())).toEqual(new Set([5]));
});

const MISHAPS = {
  transferred: (buffer) => structuredClone(buffer, { transfer: [buffer] }),
  shrunk: (buffer) => buffer.resize(0),
};

test.each(Object.entries(MISHAPS))('a buffer that is %s during an async launch does no harm', async (name, mishap) => {
  const bytes = 4 * 2 ** 20;
  const buffer = name === 'shrunk' ? new ArrayBuffer(bytes, { maxByteLength: bytes }) : new ArrayBuffer(bytes);
  const [from, to] = [arrayView(new Int32Array(buffer, 0, 2 ** 20).fill(50)), arrayView(new Int32Array(2 ** 20))];
  const launch = parallelForEachAsync(on, to.extent, () => [
    [from, to],
    (i) => {
      let count = 0;
      for (let left = from.get(i); left !== 0; left = (left - 1) | 0) count = (count + 2) | 0;
      to.set(i, count);
    },
  ]);
  mishap(buffer);
  await launch;
  expect(new Set(to.toArray())).toEqual(new Set([100]));
});

test.each(Object.entries(MISHAPS))('borrowed memory that has been %s is never touched', (name, mishap) => {
  const buffer = name === 'shrunk' ? new ArrayBuffer(64, { maxByteLength: 64 }) : new ArrayBuffer(64);
  const block = backend.borrow(buffer, 8, 8);
  mishap(buffer);
  expect(() => backend.read(block, 0, new Uint8Array(8))).toThrow(/transferred or shrunk/);
});
