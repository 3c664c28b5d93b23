// A long launch goes to the device in slices, which must add up to it, and between which it can be cancelled.
import fc from 'fast-check';
import { arrayView, atomicFetchAdd, direct3dPrintf, extent, parallelForEach, parallelForEachAsync } from 'tessamp';
import { setDebugSink } from 'tessamp';
import { afterEach, describe, expect, it } from 'vitest';
import { product } from '../src/grid.js';
import { webgpuAccelerator } from '../src/index.js';
import { Pace, sliceAt } from '../src/slices.js';
import { describeOnDevice, numbers, watchedDevice } from './support.js';

describe('slices', () => {
  it('are boxes that cover a grid once, in order', () => {
    const count = fc.integer({ min: 1, max: 7 });
    fc.assert(
      fc.property(fc.tuple(count, count, count), fc.infiniteStream(fc.integer({ min: 1, max: 120 })), (grid, sizes) => {
        const seen: number[] = [];
        while (seen.length < product(grid)) {
          const most = sizes.next().value as number;
          const { origin, counts } = sliceAt(grid, seen.length, most);
          expect(product(counts)).toBeLessThanOrEqual(most);
          const [xs, ys, zs] = counts.map((length, axis) => numbers(length, (k) => origin[axis]! + k));
          for (const z of zs!) for (const y of ys!) for (const x of xs!) seen.push(x + grid[0] * (y + grid[1] * z));
        }
        expect(seen).toEqual(numbers(product(grid), (k) => k));
      }),
    );
  });

  /** The time of each slice, on a device that takes `cost(n)` milliseconds for workgroup `n`. */
  function simulate(pace: Pace, groups: number, work: number, cost: (group: number) => number) {
    const times: number[] = [];
    for (const { first, counts, timed } of pace.slices([groups], work, groups)) {
      times.push(numbers(counts[0]!, (k) => cost(first + k)).reduce((a, b) => a + b, 0.1));
      timed(times.at(-1)!);
    }
    return times;
  }

  it('stay far below the watchdog on a slow GPU, even where cheap rows come first', () => {
    const times = simulate(new Pace(false, 64), 2 ** 16, 2 ** 41, (group) => (group < 2 ** 13 ? 0.01 : 0.3));
    expect(Math.max(...times)).toBeLessThan(2000);
    expect(times.length).toBeLessThan(200);
  });

  it('are given up once a GPU proves fast, and taken up again when a launch is slow', () => {
    const pace = new Pace(false, 64);
    expect(pace.allows(2 ** 36, 2 ** 16)).toBe(false);
    simulate(pace, 2 ** 16, 2 ** 36, () => 1e-4);
    expect(pace.allows(2 ** 36, 2 ** 16)).toBe(true);
    pace.timer(2 ** 36)!(900);
    expect(pace.allows(2 ** 36, 2 ** 16)).toBe(false);
  });
});

describeOnDevice('a launch that may be long', () => {
  afterEach(() => void setDebugSink());

  // In these kernels a loop may run for millions of passes, by the numbers of the launch, but the data ends it at once.
  const passes = 2 ** 24;
  const stop = arrayView(new Int32Array(1));

  it.each([[[5000]], [[37, 150]], [[3, 20, 70]], [[4000, 1]], [[2, 3, 4, 200]]])(
    'runs each work-item of %j once, before the next launch',
    async (lengths) => {
      const { device, calls } = await watchedDevice();
      const on = (await webgpuAccelerator({ device })).defaultView;
      const counts = arrayView(extent(...lengths), 'i32');
      calls['submit']!.length = 0;
      parallelForEach(on, counts.extent, () => [
        [counts, stop, passes],
        (i) => {
          for (let k = 0; k < passes; k++) if (k === stop.get(0)) return counts.set(i, counts.get(i) + 1);
        },
      ]);
      parallelForEach(on, counts.extent, () => [[counts], (i) => counts.set(i, 7 * counts.get(i))]);
      expect(new Set(await counts.toArrayAsync())).toEqual(new Set([7]));
      expect(calls['submit']!.length).toBeGreaterThan(3);
    },
  );

  it('numbers tiles across slices', async () => {
    const on = (await webgpuAccelerator()).defaultView;
    const out = arrayView(extent(40, 48), 'i32');
    parallelForEach(on, out.extent.tile(4, 8), () => [
      [out, stop, passes],
      (t) => {
        let k = 0;
        while (k < passes && k !== stop.get(0)) k++;
        out.set(t.global, t.reduce(k + 1, (a, b) => a + b) + 100 * t.tile[0] + 10_000 * t.tile[1]); // prettier-ignore
      },
    ]);
    const expected = numbers(40 * 48, (k) => 32 + 100 * Math.floor(k / 192) + 10_000 * ((k % 48) >> 3));
    expect([...(await out.toArrayAsync())]).toEqual(expected);
  });

  it('prints no more lines than one launch may, and reports a failure in any slice', async () => {
    const on = (await webgpuAccelerator()).defaultView;
    const printed: string[] = [];
    setDebugSink((text) => printed.push(text));
    const launch = (bad: number) =>
      parallelForEachAsync(on, extent(10_500), () => [
        [stop, passes, bad, direct3dPrintf],
        ([i]) => {
          for (let k = 0; k < passes; k++) if (k === stop.get(i === bad ? 9 : 0)) return direct3dPrintf('%d', i);
        },
      ]);
    await launch(-1);
    expect([new Set(printed).size, printed.at(-1)]).toEqual([10_001, '500 more lines of kernel output were dropped.']);
    await expect(launch(3000)).rejects.toThrow('Index (9)');
  });

  it('submits no more once its signal is aborted', async () => {
    const { device } = await watchedDevice();
    const on = (await webgpuAccelerator({ device })).defaultView;
    const controller = new AbortController();
    const { submit } = device.queue;
    let submissions = 0;
    device.queue.submit = (buffers) => {
      if (++submissions === 3) controller.abort();
      return submit(buffers);
    };
    const count = arrayView(new Int32Array(1));
    // All of this would take hours.
    const launch = parallelForEachAsync(
      on,
      extent(2 ** 30),
      () => [
        [count, atomicFetchAdd],
        ([i]) => {
          let hash = i;
          for (let k = 0; k < 20_000; k++) hash = Math.imul(hash, hash) + k;
          if ((hash | 0) === 0) atomicFetchAdd(count.ref(0), 1);
        },
      ],
      { signal: controller.signal },
    );
    await expect(launch).rejects.toMatchObject({ name: 'AbortError' });
    const out = arrayView(new Int32Array(1));
    parallelForEach(on, out.extent, () => [[out], (i) => out.set(i, 7)]);
    expect([...(await out.toArrayAsync())]).toEqual([7]);
  });
});
