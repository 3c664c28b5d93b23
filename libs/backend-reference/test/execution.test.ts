import fc from 'fast-check';
import {
  arrayView,
  atomicFetchInc,
  direct3dAbort,
  direct3dErrorf,
  direct3dPrintf,
  extent,
  parallelForEach,
  parallelForEachAsync,
  preciseMath,
} from 'tessamp';
import { describe, expect, test, vi } from 'vitest';
import { referenceAccelerator } from '../src/index.js';
import { captureDebug, failureOf, open } from './support.js';

describe('the order of work-items', () => {
  /** When each work-item ran. */
  function turns(seed: number, tiles: number, tileSize: number) {
    const [next, out] = [arrayView(new Int32Array(1)), arrayView(new Int32Array(tiles * tileSize))];
    parallelForEach(open(seed), out.extent.tile(tileSize), () => [
      [next, out, atomicFetchInc],
      (t) => out.set(t.global, atomicFetchInc(next.ref(0))),
    ]);
    return [...out.data()];
  }
  const ascending = (length: number) => Array.from({ length }, (_, k) => k);

  test('takes each once, and is the same for the same seed', () => {
    const seeds = fc.integer({ min: 0, max: 2 ** 32 - 1 });
    fc.assert(
      fc.property(seeds, fc.integer({ min: 1, max: 70 }), fc.constantFrom(1, 2, 5, 16), (seed, tiles, tileSize) => {
        const order = turns(seed, tiles, tileSize);
        expect(order.toSorted((a, b) => a - b)).toEqual(ascending(tiles * tileSize));
        expect(turns(seed, tiles, tileSize)).toEqual(order);
      }),
    );
  });

  test('is ascending for seed 0, and differs between other seeds, among tiles and within them', () => {
    expect(turns(0, 4, 5)).toEqual(ascending(20));
    expect(new Set(ascending(10).map((seed) => turns(seed, 16, 1).join())).size).toBe(10);
    expect(new Set(ascending(10).map((seed) => turns(seed, 1, 16).join())).size).toBe(10);
  });

  test('takes its seed from the option, or else from TESSAMP_SEED, and refuses a bad one', () => {
    for (const seed of [-1, 1.5, NaN, 2 ** 32]) expect(() => referenceAccelerator({ seed })).toThrow(/whole number/);
    vi.stubEnv('TESSAMP_SEED', '77');
    expect(referenceAccelerator().description).toContain('seed 77');
    expect(referenceAccelerator({ seed: 5 }).description).toContain('seed 5');
    vi.stubEnv('TESSAMP_SEED', 'soon');
    expect(() => referenceAccelerator()).toThrow(/TESSAMP_SEED .* got soon/);
    vi.unstubAllEnvs();
  });
});

test('variables, local arrays and library calls stay each work-item’s own across barriers', () => {
  const out = arrayView(extent(2, 4, 6), new Float64Array(48));
  parallelForEach(open(), out.extent.tile(1, 2, 3), () => [
    [out, preciseMath],
    (t) => {
      const [z, y, x] = t.global;
      const before = preciseMath.exp(x);
      const history = new Int32Array(3);
      for (let k = 0; k < 3; k++) {
        const mine = 100 * z + 10 * y + k;
        t.barrier.wait();
        history[(k + x) % 3] = mine;
      }
      out.set(t.global, before + preciseMath.exp(y) + history[x % 3]! + history[(x + 2) % 3]!);
    },
  ]);
  for (const [z, y, x] of out.extent.indices()) {
    const mine = 100 * z + 10 * y;
    expect(out.get(z, y, x)).toBe(preciseMath.exp(x) + preciseMath.exp(y) + mine + (mine + 2));
  }
});

test('an access outside a section is out of range, though its parent has the element', () => {
  const whole = arrayView(extent(4, 4), new Int32Array(16));
  const corner = whole.section([0, 0], extent(2, 2));
  const failure = failureOf((on) => parallelForEach(on, extent(3), () => [[corner], ([i]) => corner.set(0, i, 1)]), 9);
  expect(failure?.code).toBe('out-of-range');
  expect(failure?.message).toMatch(/Index \(0, 2\) is out of range for `corner`[^]*Work-item \(2\) .* seed 9/);
});

describe('debug output', () => {
  test('DBG-01: each work-item prints, and a flood is cut off with a count', () => {
    const { output, warning } = captureDebug();
    failureOf(
      (on) => parallelForEach(on, extent(10_007), () => [[direct3dPrintf], ([i]) => direct3dPrintf('%d', i)]),
      0,
    );
    expect(output).toEqual(Array.from({ length: 10_000 }, (_, k) => String(k)));
    expect(warning).toEqual(['7 more lines of kernel output were dropped.']);
  });

  test('DBG-02: the first direct3dErrorf is the failure, whatever follows it', () => {
    const { output } = captureDebug();
    const v = arrayView(new Int32Array(2));
    const failure = failureOf((on) => {
      parallelForEach(on, extent(3), () => [[v, direct3dErrorf], ([i]) => (direct3dErrorf('bad %d', i), v.set(i, 1))]);
    }, 0);
    expect([failure?.code, failure?.message]).toEqual(['errorf', 'bad 0']);
    expect(output).toEqual(['bad 0', 'bad 1', 'bad 2']);
  });

  test('DBG-03: direct3dAbort ends even an endless loop', () => {
    const failure = failureOf((on) => {
      parallelForEach(on, extent(3), () => [
        [direct3dAbort],
        () => {
          for (;;) direct3dAbort();
        },
      ]);
    });
    expect(failure?.message).toBe('Reference Rasterizer: Shader abort instruction hit');
  });
});

describe('a background launch', () => {
  function countTo(limit: number, signal?: AbortSignal) {
    const [on, out] = [open(), arrayView(new Int32Array(4))];
    const future = parallelForEachAsync(
      on,
      out.extent.tile(2),
      () => [
        [out, limit],
        (t) => {
          let count = 0;
          while (count !== limit) count = (count + 1) & 0xfffff;
          t.barrier.wait();
          out.set(t.global, count + t.global[0]);
        },
      ],
      signal ? { signal } : {},
    );
    return { on, out, future };
  }

  test('can be awaited, or blocked on', async () => {
    const awaited = countTo(200_000);
    await awaited.future;
    const blocked = countTo(200_000);
    blocked.future.wait();
    for (const { out } of [awaited, blocked]) expect([...out.data()]).toEqual([200_000, 200_001, 200_002, 200_003]);
  });

  test('leaves the event loop free, and can be cancelled in an endless loop', async () => {
    const controller = new AbortController();
    const { on, future } = countTo(-1, controller.signal);
    await new Promise((resolve) => setTimeout(resolve, 30));
    controller.abort();
    await expect(Promise.resolve(future)).rejects.toThrow();
    const next = arrayView(new Int32Array(2));
    parallelForEach(on, next.extent, () => [[next], ([i]) => next.set(i, i + 1)]);
    expect([...next.data()]).toEqual([1, 2]);
  });

  test('rejects its future with what the checker finds', async () => {
    const flag = arrayView(new Int32Array(1));
    const future = parallelForEachAsync(open(), extent(2), () => [[flag], ([i]) => flag.set(i >> 1, i)]);
    await expect(Promise.resolve(future)).rejects.toMatchObject({ code: 'race' });
  });
});
