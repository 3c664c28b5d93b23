import { nativeAccelerator } from '@tessamp/backend-native';
import { forcedNativeAccelerator } from '@tessamp/backend-native/internal';
import {
  array,
  arrayView,
  atomicFetchAdd,
  atomicFetchAnd,
  atomicFetchMax,
  atomicFetchMin,
  atomicFetchOr,
} from 'tessamp';
import { atomicFetchXor, direct3dErrorf, direct3dPrintf, extent, parallelForEach } from 'tessamp';
import { copy, parallelForEachAsync, setDebugSink } from 'tessamp';
import { afterEach, describe, expect, test } from 'vitest';
import { pause } from './sandbox.js';

const many = nativeAccelerator({ threads: 5 }).defaultView;
const zeros = (length) => arrayView(new Int32Array(length));
/** A timeout sends a blocking launch to the workers alone. */
const LAUNCHERS = {
  blocking: async (domain, kernel) => parallelForEach(many, domain, kernel),
  'blocking with a timeout': async (domain, kernel) => parallelForEach(many, domain, kernel, { timeout: 100_000 }),
  async: async (domain, kernel) => await parallelForEachAsync(many, domain, kernel),
};

afterEach(() => void setDebugSink());

describe.each(Object.entries(LAUNCHERS))('a launch, %s,', (_, launch) => {
  test('has all its threads running at once', async () => {
    const arrived = zeros(1);
    await launch(extent(3), () => [
      [arrived, atomicFetchAdd],
      ([i]) => {
        // Enough work that the launch is shared from the start.
        for (let k = 0; k < 100_000; k++) atomicFetchAdd(arrived.ref(0), i >> 8);
        atomicFetchAdd(arrived.ref(0), 1);
        for (let k = 0; k < 1e9; k++) if (atomicFetchAdd(arrived.ref(0), 0) >= 3) return;
        atomicFetchAdd(arrived.ref(0), 100);
      },
    ]);
    expect(arrived.get(0)).toBe(3);
  });

  test.each([Int32Array, Uint32Array])("merges the threads' copies of %o", async (Type) => {
    const data = Type.from({ length: 400_003 }, (_, k) => Math.imul(k, 0x9e3779b1) ^ (k >> 3));
    const steps = [(a, x) => a + x, Math.min, Math.max, (a, x) => a & (x | 64), (a, x) => a | (x & 9), (a, x) => a ^ x];
    // The last two bins are never updated, so they show a wrong identity.
    const expected = steps.map(() => Type.from({ length: 9 }, (_, k) => [77, -77, 0x55aa][k % 3]));
    const views = expected.map((bins) => arrayView(bins.slice()));
    data.forEach((x, k) => steps.forEach((step, n) => (expected[n][k % 7] = step(expected[n][k % 7], x))));
    const [v, sum, least, most, all, any, odd] = [arrayView(data), ...views];
    const atomics = { atomicFetchAdd, atomicFetchMin, atomicFetchMax, atomicFetchAnd, atomicFetchOr, atomicFetchXor };
    await launch(v.extent, () => [
      [v, sum, least, most, all, any, odd, atomics],
      ([i]) => {
        const [x, bin] = [v.get(i), i % 7];
        atomics.atomicFetchAdd(sum.ref(bin), x);
        atomics.atomicFetchMin(least.ref(bin), x);
        atomics.atomicFetchMax(most.ref(bin), x);
        atomics.atomicFetchAnd(all.ref(bin), x | 64);
        atomics.atomicFetchOr(any.ref(bin), x & 9);
        atomics.atomicFetchXor(odd.ref(bin), x);
      },
    ]);
    expect(views.map((view) => view.toArray())).toEqual(expected);
  });

  test("reports any thread's failure with its own values", async () => {
    for (const bad of [0, 499_999, 999_999]) {
      const [where, out] = [zeros(1_000_000), zeros(1_000_000)];
      where.set(bad, -1 - bad);
      const launching = launch(out.extent, () => [[where, out], (i) => out.set(i, where.get(where.get(i)))]);
      await expect(launching).rejects.toMatchObject({
        code: 'out-of-range',
        message: expect.stringContaining(`${-1 - bad}`),
      });
    }
  });

  test('cuts off a flood of lines, and still fails on an error after it', async () => {
    const seen = { output: [], warning: [] };
    setDebugSink((text, kind) => seen[kind].push(text));
    const launching = launch(extent(50_000), () => [
      [direct3dPrintf, direct3dErrorf],
      ([i]) => (i === 49_999 ? direct3dErrorf('last %d', i) : direct3dPrintf('%d', i)),
    ]);
    await expect(launching).rejects.toThrow('last 49999');
    expect(new Set(seen.output).size).toBe(seen.output.length);
    expect(seen.warning).toEqual([`${50_000 - seen.output.length} more lines of kernel output were dropped.`]);
  });
});

test('large copies are shared among the threads, even after a failed launch or beside a running one', async () => {
  const data = Int32Array.from({ length: 2 ** 20 + 3 }, (_, k) => Math.imul(k, 0x9e3779b1));
  const [first, second] = [array(extent(data.length), 'i32', many), array(extent(data.length), 'i32', many)];
  const roundTrip = (source) => {
    copy(source, first);
    copy(first, second);
    expect(Buffer.from(second.toArray().buffer).equals(Buffer.from(source.buffer))).toBe(true);
  };
  roundTrip(data);
  const [flag, stop] = [zeros(1), new AbortController()];
  expect(() => parallelForEach(many, extent(1e6), () => [[flag], (i) => flag.get(i)])).toThrow('out of range');
  roundTrip(data.reverse());
  const endless = () => [
    [flag],
    () => {
      while (flag.get(0) === 0);
    },
  ];
  const running = parallelForEachAsync(many, extent(64), endless, { signal: stop.signal });
  await pause(300);
  roundTrip(data.reverse());
  stop.abort();
  await expect(running).rejects.toMatchObject({ code: 'cancelled' });
});

test('each work-item runs once, however launches of different kinds and sizes follow each other', async () => {
  const on = forcedNativeAccelerator({ threads: 7, vectors: 1 });
  const [counts, expected] = [zeros(65_536), new Int32Array(65_536)];
  const kernel = () => [[counts], (i) => counts.set(i, counts.get(i) + 1)];
  for (let round = 0; round < 1500; round++) {
    const length = [65_536, 64, 20_480, 256][round % 4];
    if (round % 3 === 0) parallelForEach(on.defaultView, extent(length), kernel);
    else if (round % 3 === 1) parallelForEach(on.defaultView, extent(length), kernel, { timeout: 100_000 });
    else await parallelForEachAsync(on.defaultView, extent(length), kernel);
    for (let k = 0; k < length; k++) expected[k]++;
  }
  expect(counts.toArray().findIndex((count, k) => count !== expected[k])).toBe(-1);
  on.dispose();
});

describe('an endless loop', () => {
  const endless = (v) => () => [
    [v],
    (i) => {
      while (v.get(i) >= 0) v.set(i, (v.get(i) + 1) & 0xffff);
    },
  ];
  /** With its code built, the next launch starts at once. */
  const warmUp = (on) => parallelForEach(on, extent(100), endless(arrayView(new Int32Array(100).fill(-1))));

  test('is stopped by a timeout, after which its memory stays still', async () => {
    const data = new Int32Array(100);
    warmUp(many);
    expect(() => parallelForEach(many, extent(100), endless(arrayView(data)), { timeout: 30 })).toThrow(/timeout/);
    const stopped = data.slice();
    await pause(20);
    expect(data).toEqual(stopped);
  });

  test("holds none of libuv's threads on six accelerators at once, and is stopped by a signal or disposal", async () => {
    const accelerators = Array.from({ length: 6 }, () => nativeAccelerator({ threads: 1 }));
    const controller = new AbortController();
    accelerators.forEach(({ defaultView }) => warmUp(defaultView));
    const launches = accelerators.map(({ defaultView }, k) =>
      parallelForEachAsync(defaultView, extent(100), endless(zeros(100)), k % 2 ? { signal: controller.signal } : {}),
    );
    expect((await process.getBuiltinModule('node:fs/promises').stat('.')).isDirectory()).toBe(true);
    expect(launches.map((launch) => launch.waitFor(1))).not.toContain('ready');
    controller.abort();

    const out = zeros(300_000);
    accelerators.filter((_, k) => k % 2 === 0).forEach((accelerator) => accelerator.dispose());
    for (const launch of launches) await expect(launch).rejects.toMatchObject({ code: 'cancelled' });
    await parallelForEachAsync(accelerators[1].defaultView, out.extent, () => [[out], ([i]) => out.set(i, i)]);
    expect(out.get(299_999)).toBe(299_999);
    accelerators.forEach((accelerator) => accelerator.dispose());
  });
});

test('a launch that nobody awaits is built, runs and prints', async () => {
  const on = forcedNativeAccelerator({ cache: false }).defaultView;
  const printed = new Promise((resolve) => setDebugSink(resolve));
  void parallelForEachAsync(on, extent(1), () => [[direct3dPrintf], () => direct3dPrintf('ran')]);
  expect(await printed).toBe('ran');
});
