// The native accelerator on the caller's own memory, up to 6 GiB of it. Those tests touch few pages, so the system
// never commits the rest.
import {
  array,
  arrayView,
  copy,
  extent,
  float4,
  openAccelerator,
  parallelForEach,
  parallelForEachAsync,
} from 'tessamp';
import { expect, it } from 'vitest';
import * as awaited from '../src/index.js';
import * as blocking from '../src/sync.js';

const accelerator = await openAccelerator('native');
const on = accelerator.defaultView;
const GIB = 2 ** 30;

it('runs the blocking algorithms on typed arrays with no copy', () => {
  const values = Int32Array.from({ length: 100_000 }, (_, k) => (k * 7919) % 1009);
  const [sums, doubled] = [new Int32Array(values.length), values.slice()];
  accelerator.resetStatistics();
  blocking.inclusiveScan(values, sums, (a, b) => a + b, { accelerator });
  blocking.map(doubled, doubled, (x) => 2 * x, { accelerator });
  let total = 0;
  expect(values.every((x, k) => sums[k] === (total += x) && doubled[k] === 2 * x)).toBe(true);
  expect(accelerator.statistics.bytesUploaded + accelerator.statistics.bytesDownloaded).toBeLessThan(100);
});

it.each([blocking, awaited])('reads a source before it writes a destination that overlaps it (%#)', async ({ map }) => {
  const data = Int32Array.from({ length: 100_001 }, (_, k) => k);
  await map(data.subarray(0, -1), data.subarray(1), (x) => 2 * x, { accelerator });
  expect(data.every((x, k) => x === 2 * Math.max(k - 1, 0))).toBe(true);
});

/** Each work-item adds to one element, `step` on from the last one's. */
const touch = (view, step) => () => [[view, step], ([k]) => view.set(k * step, view.get(k * step) + k + 1)];

it.each([
  ['f32', Float32Array],
  ['f64', Float64Array],
])('reaches all of 6 GiB of %s, in place and as an array', async (type, Values) => {
  const data = new Values((6 * GIB) / Values.BYTES_PER_ELEMENT);
  const [count, step] = [64, Math.floor((data.length - 1) / 63)];
  const sampled = (get) => Array.from({ length: count }, (_, k) => get(k * step));
  const view = arrayView(data);
  parallelForEach(on, extent(count), touch(view, step));
  expect(sampled((at) => data[at])).toEqual(sampled((at) => at / step + 1));

  using owned = array(view.extent, type, on);
  const tail = (whole) => whole.section([63 * step - 2], [3]);
  await parallelForEachAsync(on, extent(count), touch(owned, step));
  expect(sampled((at) => owned.section([at], [1]).toArray()[0])).toEqual(sampled((at) => data[at]));
  copy([5, 6, 7], tail(owned));
  parallelForEach(on, extent(count), touch(owned, step));
  copy(tail(owned), tail(view));
  expect([...data.subarray(63 * step - 2, 63 * step + 1)]).toEqual([5, 6, 71]);
  expect(blocking.sum(view.section([62 * step]), { accelerator })).toBe(63 + 5 + 6 + 71);
});

it('lays vectors over 6 GiB', () => {
  const data = new Float32Array((6 * GIB) / 4);
  const view = arrayView(extent(data.length / 4), float4, data);
  parallelForEach(on, extent(1), () => [[view, float4], () => view.set(view.extent[0] - 1, float4(1, 2, 3, 4))]);
  expect([...data.subarray(-4)]).toEqual([1, 2, 3, 4]);
});

it('refuses a view of 2^31 elements, and leaves it usable', async () => {
  const view = arrayView(extent(2 ** 16, 2 ** 15), new Uint8Array(2 ** 31));
  const kernel = () => [[view], () => view.set(0, 0, 1)];
  expect(() => parallelForEach(on, extent(1), kernel)).toThrow('at most 2147483647');
  await expect(parallelForEachAsync(on, extent(1), kernel)).rejects.toThrow('at most 2147483647');
  expect(view.get(0, 0)).toBe(0);
});
