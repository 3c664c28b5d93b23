// Data as users bring it, on the default accelerator.
import { runInNewContext } from 'node:vm';
import { describe, expect, it } from 'vitest';
import { AmpError, array, arrayView, copy, extent, parallelForEach } from '../src/index.js';

function double(view) {
  parallelForEach(view.extent, () => [[view], (i) => view.set(i, view.get(i) * 2)]);
}

it.each([
  ['a SharedArrayBuffer', () => Object.assign(new Float32Array(new SharedArrayBuffer(12)), [1, 2, 3])],
  ['a plain array', () => [1, 2, 3]],
  ["another realm's typed array", () => runInNewContext('Int16Array.of(1, 2, 3)')],
  ["another realm's plain array", () => runInNewContext('[1, 2, 3]')],
  ['a resizable buffer', () => Object.assign(new Int32Array(new ArrayBuffer(12, { maxByteLength: 64 })), [1, 2, 3])],
])('works in place on %s, and copies from and to it', (_, make) => {
  const data = make();
  const [view, owned] = [arrayView(data), array(extent(3), data)];
  double(view);
  view.synchronize();
  expect([...data]).toEqual([2, 4, 6]);
  double(owned);
  double(owned);
  copy(owned, data);
  expect([...data]).toEqual([4, 8, 12]);
});

it("keeps Buffers from Node's pool, and subarrays at odd offsets, apart", () => {
  const bytes = Uint8Array.of(9, 1, 2, 3, 9);
  const all = [Buffer.from([1, 2, 3]), Buffer.from([4, 5, 6]), bytes.subarray(1, 4)];
  const views = all.map((data) => arrayView(data));
  views.forEach(double);
  views.forEach((view) => view.dispose());
  expect([...all[0], ...all[1], ...bytes]).toEqual([2, 4, 6, 8, 10, 12, 9, 2, 4, 6, 9]);
});

it('sees an image as rows of pixels, and a bare buffer as bytes', () => {
  const image = { width: 2, height: 1, data: Uint8ClampedArray.of(1, 200, 3, 4, 5, 6, 7, 8) };
  const pixels = arrayView(image);
  double(pixels.section([0, 0, 0], [1, 2, 3]));
  pixels.synchronize();
  expect([[...pixels.extent], [...image.data]]).toEqual([
    [1, 2, 4],
    [2, 255, 6, 4, 10, 12, 14, 8],
  ]);
  expect(arrayView(new SharedArrayBuffer(8)).reinterpretAs('f32').extent.size).toBe(2);
});

it('holds plain numbers exactly, and sees changes to them after refresh', () => {
  const data = [2 ** 40 + 1, 0.1];
  const view = arrayView(data);
  double(view);
  view.set(1, 0.3);
  expect(data).toEqual([2 ** 41 + 2, 0.3]);
  data[0] = 5;
  view.refresh();
  double(view);
  expect([...view.toArray()]).toEqual([10, 0.6]);
  expect(() => view.data()).toThrow(/plain array/);
  data.pop();
  expect(() => double(view)).toThrow(/shrunk from 2 to 1/);
});

it('names data that it cannot use', () => {
  for (const data of [new DataView(new ArrayBuffer(4)), null, 4, {}, [1, 'x'], [[1], 2], Array(2)]) {
    expect(() => arrayView(data)).toThrow(AmpError);
  }
});

describe.each([
  ['detached', () => new ArrayBuffer(16), (buffer) => structuredClone(buffer, { transfer: [buffer] })],
  ['shrunk', () => new ArrayBuffer(16, { maxByteLength: 16 }), (buffer) => buffer.resize(8)],
])('a buffer that was %s', (word, make, spoil) => {
  it.each([false, true])('is a clear error (result pending: %s)', (pending) => {
    const data = new Int32Array(make(), 0, 4);
    const view = arrayView(data);
    view.set(0, view.get(0));
    if (pending) double(view);
    spoil(data.buffer);
    const uses = [
      () => view.get(0),
      () => view.set(0, 1),
      () => view.synchronize(),
      () => double(view),
      () => arrayView(data),
      () => arrayView(extent(4), data),
      () => copy(data, array(extent(4), 'i32')),
      () => copy(array(extent(4), 'i32'), data),
    ];
    for (const use of uses) expect(use).toThrow(word);
    view.dispose();
  });
});
