import { wasmAccelerator } from '@tessamp/backend-wasm';
import {
  array,
  arrayView,
  atomicCompareExchange,
  atomicExchange,
  atomicFetchAdd,
  atomicFetchAnd,
  atomicFetchMax,
  atomicFetchMin,
  atomicFetchOr,
  atomicFetchSub,
  atomicFetchXor,
  direct3dAbort,
  direct3dErrorf,
  direct3dPrintf,
  extent,
  OutOfMemoryError,
  parallelForEach,
  parallelForEachAsync,
  setDebugSink,
} from 'tessamp';
import { afterEach, describe, expect, test } from 'vitest';
import { failureOf, filled, WASM_LAUNCHERS, many, zeros } from '../../simd/test/support.js';

afterEach(() => void setDebugSink());

describe('atomics on real threads', () => {
  test('lose none of 10^8 contended updates', async () => {
    // Results are read, so no thread can keep a count of its own.
    const [counter, last] = [zeros(Uint32Array, 1), zeros(Uint32Array, 1)];
    await parallelForEachAsync(many, extent(1e8), () => [
      [counter, last, atomicFetchAdd],
      () => {
        if (atomicFetchAdd(counter.ref(0), 1) === 99_999_999) atomicFetchAdd(last.ref(0), 1);
      },
    ]);
    expect([counter.get(0), last.get(0)]).toEqual([1e8, 1]);
  });

  test.each([Int32Array, Uint32Array])(
    "merge each thread's copy of %o with the operation's own identity",
    async (Type) => {
      const v = filled(Type, [400_003]);
      const make = () => filled(Type, [9], (_, k) => [77, -77, 0x55aa][k % 3]);
      const [sum, least, most, all, any, odd] = Array.from({ length: 6 }, make);
      const expected = [sum, least, most, all, any, odd].map((view) => view.toArray());
      for (const [k, x] of v.toArray().entries()) {
        const steps = [
          (a) => a + x - 3,
          (a) => Math.min(a, x),
          (a) => Math.max(a, x),
          (a) => a & (x | 64),
          (a) => a | (x & 9),
          (a) => a ^ x,
        ];
        steps.forEach((step, n) => (expected[n][k % 7] = step(expected[n][k % 7])));
      }
      await parallelForEachAsync(many, v.extent, () => [
        [
          v,
          sum,
          least,
          most,
          all,
          any,
          odd,
          atomicFetchAdd,
          atomicFetchSub,
          atomicFetchMin,
          atomicFetchMax,
          atomicFetchAnd,
          atomicFetchOr,
          atomicFetchXor,
        ],
        ([i]) => {
          const [x, bin] = [v.get(i), i % 7];
          atomicFetchAdd(sum.ref(bin), x);
          atomicFetchSub(sum.ref(bin), 3);
          atomicFetchMin(least.ref(bin), x);
          atomicFetchMax(most.ref(bin), x);
          atomicFetchAnd(all.ref(bin), x | 64);
          atomicFetchOr(any.ref(bin), x & 9);
          atomicFetchXor(odd.ref(bin), x);
        },
      ]);
      expect([sum, least, most, all, any, odd].map((view) => view.toArray())).toEqual(expected);
    },
  );

  test('combine the lanes that a branch leaves running, and add floats', async () => {
    const [v, counts, total] = [
      filled(Int32Array, [300_001], (word) => word % 5),
      arrayView(Int32Array.of(0, 9)),
      zeros(Float32Array, 1),
    ];
    await parallelForEachAsync(many, v.extent, () => [
      [v, counts, total, atomicFetchAdd, atomicFetchMin],
      (i) => {
        if (v.get(i) < 2) return;
        atomicFetchAdd(counts.ref(0), v.get(i));
        atomicFetchMin(counts.ref(1), v.get(i));
        atomicFetchAdd(total.ref(0), 0.5);
      },
    ]);
    const kept = v.toArray().filter((x) => x >= 2);
    expect([...counts.toArray(), total.get(0)]).toEqual([kept.reduce((a, b) => a + b), 2, kept.length / 2]);
  });

  test('make a lock that neighbours can share', async () => {
    const [lock, count] = [zeros(Int32Array, 1), zeros(Int32Array, 1)];
    await parallelForEachAsync(many, extent(20_000), () => [
      [lock, count, atomicCompareExchange, atomicExchange],
      () => {
        while (!atomicCompareExchange(lock.ref(0), { value: 0 }, 1));
        count.set(0, count.get(0) + 1);
        atomicExchange(lock.ref(0), 0);
      },
    ]);
    expect(count.get(0)).toBe(20_000);
  });
});

describe.each(Object.entries(WASM_LAUNCHERS))('reports, on %s', (_, launch) => {
  test('a flood is cut off with a count, and an error after it still fails the launch', async () => {
    const seen = { output: [], warning: [] };
    setDebugSink((text, kind) => seen[kind].push(text));
    const failure = await failureOf(
      launch(extent(50_000), () => [
        [direct3dPrintf, direct3dErrorf],
        ([i]) => (i === 49_999 ? direct3dErrorf('last %d %.1f', i, 0.5) : direct3dPrintf('%d', i)),
      ]),
    );
    expect(failure.message).toBe('last 49999 0.5');
    expect(new Set(seen.output).size).toBe(seen.output.length);
    expect(seen.output.length).toBeGreaterThanOrEqual(10_000);
    expect(seen.warning).toEqual([`${50_000 - seen.output.length} more lines of kernel output were dropped.`]);
  });

  test('an abort ends the launch, though its other work-items would wait for ever', async () => {
    const [flag, order] = [zeros(Int32Array, 1), filled(Int32Array, [1000], (_, k) => k)];
    const failure = await failureOf(
      launch(extent(1000), () => [
        [flag, order, direct3dAbort, atomicFetchAdd],
        ([i]) => {
          if (order.get(i) === 0) direct3dAbort();
          while (atomicFetchAdd(flag.ref(0), 0) === 0);
        },
      ]),
    );
    expect(failure.code).toBe('abort');
  });
});

describe('a background launch', () => {
  const endless = (on, v, signal?) =>
    parallelForEachAsync(
      on,
      v.extent,
      () => [
        [v],
        (i) => {
          while (v.get(i) >= 0) v.set(i, ((v.get(i) + 1) & 0xffff) | 1);
        },
      ],
      { signal },
    );
  const started = () => new Promise((resolve) => setTimeout(resolve, 200));

  test('leaves the event loop free, can be cancelled in an endless loop, and spares other data', async () => {
    const [kept, controller] = [zeros(Int32Array, 100), new AbortController()];
    parallelForEach(many, kept.extent, () => [[kept], ([i]) => kept.set(i, i)]);
    const launch = endless(many, zeros(Int32Array, 100), controller.signal);
    await started();
    expect(launch.waitFor(5)).not.toBe('ready');
    controller.abort();
    await expect(launch).rejects.toThrow();
    await parallelForEachAsync(many, kept.extent, () => [[kept], (i) => kept.set(i, kept.get(i) + 1)]);
    expect(kept.get(99)).toBe(100);
  });

  test('can be blocked on, before and after its workers have started', () => {
    const on = wasmAccelerator({ threads: 2 });
    const out = zeros(Int32Array, 500_000);
    for (let round = 1; round <= 40; round++) {
      const launch = parallelForEachAsync(on.defaultView, out.extent, () => [[out], (i) => out.set(i, out.get(i) + 1)]);
      if (round % 2) launch.waitFor(2);
      launch.get();
    }
    expect(new Set(out.toArray())).toEqual(new Set([40]));
    on.dispose();
  });

  test('fails when a worker dies, and the next one works', async () => {
    const workers = [];
    const note = (worker) => workers.push(worker);
    process.on('worker', note);
    const on = wasmAccelerator({ threads: 2 });
    const launch = endless(on.defaultView, zeros(Int32Array, 100));
    await started();
    process.off('worker', note);
    void workers.at(-1).terminate();
    await expect(launch).rejects.toMatchObject({ code: 'backend-failure', message: /worker thread/ });
    const out = zeros(Int32Array, 300_000);
    await parallelForEachAsync(on.defaultView, out.extent, () => [[out], ([i]) => out.set(i, i)]);
    expect(out.get(299_999)).toBe(299_999);
    on.dispose();
  });
});

describe('memory', () => {
  test('works above 2 GiB, refuses what is past 4 GiB, and reuses what is freed', () => {
    const on = wasmAccelerator({ threads: 1 });
    const gibibytes = (count) => array(extent(count * 2 ** 28), 'i32', on.defaultView);
    const touch = (data) => {
      const [end, out] = [data.section([data.extent[0] - 999], [999]), zeros(Int32Array, 999)];
      parallelForEach(on.defaultView, end.extent, () => [[end], ([i]) => end.set(i, i)]);
      parallelForEach(on.defaultView, out.extent, () => [[end, out], ([i]) => out.set(i, end.get((i * 7) % 999))]);
      return out.get(998);
    };
    const held = [gibibytes(1), gibibytes(1), gibibytes(1.5)];
    expect(held.map(touch)).toEqual([992, 992, 992]);
    expect(() => touch(gibibytes(1))).toThrow(OutOfMemoryError);
    held.slice(0, 2).forEach((data) => data.dispose());
    expect(touch(gibibytes(2))).toBe(992);
    on.dispose();
  });
});

test('bad options are refused by name', () => {
  expect(() => wasmAccelerator({ threads: 0 })).toThrow(/`threads`.*from 1 to 256, got 0/);
  expect(() => wasmAccelerator({ thread: 1 })).toThrow(/no option `thread`/);
});
