// What the host does beside launches: direct edits and their notices, loans, timeouts, and work that is left pending.
import { array, arrayView, copy, copyAsync } from '@tessamp/array';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { extent } from '@tessamp/extent';
import { setDebugSink } from '@tessamp/lang';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { Accelerator, ampUninitialize, parallelForEach, parallelForEachAsync } from '../src/index.js';
import { residentMemory } from '../src/internal.js';
import { blocking, dirtyWasm, queued } from './devices.js';
import { add, assign, fail, fill, spin } from './kernels.js';

const LARGE = 2 ** 15;
const lost = expect.objectContaining({ code: 'data-lost' });
const zeros = (length) => arrayView(new Int32Array(length));

let on, notices;
beforeEach(() => {
  on = blocking({}, undefined, dirtyWasm()).defaultView;
  notices = [];
  setDebugSink((text) => notices.push(text));
});
afterEach(() => {
  ampUninitialize();
  setDebugSink();
});

const run = (view, kernel, where = on) => parallelForEach(where, view.extent, kernel);

describe('a large view', () => {
  it('of rows that end inside blocks keeps all of an edit under its results, when another view takes the rows', () => {
    const data = new Int32Array(6 * 4500);
    const rows = arrayView([0, 1, 2, 3, 4, 5].map((row) => data.subarray(row * 4500, (row + 1) * 4500)));
    const flat = arrayView(data);
    run(rows, fill(rows, 1));
    data.fill(2);
    expect(() => flat.synchronize()).toThrow(lost);
    expect(new Set(data)).toEqual(new Set([2]));
  });

  it('is checked at the next read if launches used it unchecked, and one notice names refresh', () => {
    const data = new Int32Array(LARGE);
    const [input, out] = [arrayView(data), array(extent(LARGE), 'i32', on)];
    for (const round of [1, 2]) {
      run(out, assign(input, out));
      data[7] = round;
      run(out, assign(input, out));
      expect(out.get(7)).toBe(round - 1);
    }
    run(out, assign(input, out));
    expect([out.get(7), notices]).toEqual([2, [expect.stringContaining('refresh()')]]);
  });

  it('earns no notice for edits after a read, through the view, or with refresh', () => {
    const data = new Int32Array(LARGE);
    const [input, out] = [arrayView(data), array(extent(LARGE), 'i32', on)];
    const edits = [() => (out.get(0), (data[7] = 1)), () => input.set(7, 2), () => ((data[7] = 3), input.refresh())];
    for (const [k, edit] of edits.entries()) {
      for (let launch = 0; launch < 2; launch++) run(out, assign(input, out));
      edit();
      run(out, assign(input, out));
      expect(out.get(7)).toBe(k + 1);
    }
    expect(notices).toEqual([]);
  });

  it('is checked after a small result is read from its typed array, and after a buffer is taken', () => {
    const [data, first] = [new Int32Array(LARGE), new Int32Array(1)];
    const [input, out, shown] = [arrayView(data), arrayView(first), array(extent(1), 'i32', on)];
    for (const frame of [1, 2, 3, 4]) {
      data[0] = frame;
      run(out, assign(input, out));
      expect(first[0]).toBe(frame);
    }
    run(shown, assign(input, shown));
    residentMemory(shown, on);
    data[0] = 5;
    run(shown, assign(input, shown));
    expect(shown.get(0)).toBe(5);
  });

  it('keeps an edit through eviction, and the next launch throws', () => {
    const tight = blocking({ cacheBytes: 4 * LARGE }, undefined, dirtyWasm()).defaultView;
    const data = new Int32Array(LARGE);
    const [view, other] = [arrayView(data), zeros(LARGE)];
    run(view, add(view, 1), tight);
    data[2000] = 9;
    run(other, add(other, 1), tight);
    expect([data[1023], data[1024], data[2000], data[2048]]).toEqual([1, 0, 9, 1]);
    expect(() => run(view, add(view, 1), tight)).toThrow(lost);
  });

  it('takes an edit after discardData, and may be shared memory or a plain array', () => {
    for (const data of [new Int32Array(new SharedArrayBuffer(4 * LARGE)), Array(LARGE).fill(0)]) {
      const view = arrayView(data);
      run(view, add(view, 1));
      view.discardData();
      data.fill(5);
      run(view, add(view, 1));
      expect(view.get(LARGE - 1)).toBe(6);
    }
  });

  it('starts again from the host in a new view after a failure, unless that would hide the loss of a result', () => {
    const [intact, advanced] = [new Int32Array(LARGE), new Int32Array(LARGE)];
    run(arrayView(advanced), add(arrayView(advanced), 1));
    for (const view of [arrayView(intact), arrayView(advanced)]) expect(() => run(view, fail(view))).toThrow(/abort/);
    expect(arrayView(intact).get(0)).toBe(0);
    expect(() => arrayView(advanced).get(0)).toThrow(lost);
  });
});

it('fetches a captured plain array that has results pending, or names synchronizeAsync', async () => {
  const [list, rows, out] = [[1, 2], [[3, 4]], zeros(1)];
  const kernel = () => [[list, rows, out], (i) => out.set(i, 100 * list[1] + rows[0][1])];
  const pending = [arrayView(list), arrayView(rows)].map((view) =>
    parallelForEachAsync(on, view.extent, add(view, 10)),
  );
  run(out, kernel);
  expect(out.get(0)).toBe(1214);
  await Promise.all(pending);
  run(arrayView(list), add(arrayView(list), 1), queued().defaultView);
  expect(() => run(out, kernel)).toThrow(/synchronizeAsync/);
});

it('reads a synchronized section while a transfer of another is pending on a device that cannot block', async () => {
  const remote = queued().defaultView;
  const [whole, other] = [zeros(8), zeros(4)];
  const [near, far] = [whole.section([0], [4]), whole.section([4])];
  await near.synchronizeAsync();
  run(other, fill(other, 3), remote);
  const copying = copyAsync(other, far);
  whole.synchronizeTo(remote);
  expect([near.get(0), ...near.toArray()]).toEqual([0, 0, 0, 0, 0]);
  await copying;
  expect(whole.get(7)).toBe(3);
});

it('clears no storage that a kernel or a copy fills', () => {
  let cleared = 0;
  const counted = blocking({}, (inner) => ({
    clear: (...args) => ((cleared += args[2]), inner.clear(...args)),
  })).defaultView;
  const [filled, copied, read] = [1, 2, 3].map(() => array(extent(10), 'i32', counted));
  run(filled, fill(filled, 1), counted);
  copy(filled, copied);
  run(copied, add(copied, 1), counted);
  expect(cleared).toBe(0);
  run(read, add(read, 1), counted);
  expect(cleared).toBe(40);
});

describe('withData', () => {
  it('copies nothing on wasm, even before the array has an accelerator view', () => {
    const wasm = Accelerator.register(wasmAccelerator());
    const owned = array(extent(LARGE), 'i32');
    owned.withData((elements) => elements.fill(2));
    parallelForEach(owned.extent, add(owned, 1));
    expect(owned.withData((elements) => elements.reduce((a, b) => a + b))).toBe(3 * LARGE);
    expect(wasm.statistics).toMatchObject({ bytesUploaded: 0, bytesDownloaded: 0 });
  });

  it('keeps the array from other uses, and refuses an async callback', () => {
    const owned = array(extent(2), 'i32', wasmAccelerator().defaultView);
    owned.get(0);
    expect(() => owned.withData(() => owned.get(0))).toThrow(/lent/);
    expect(() => owned.withData(async () => {})).toThrow(/promise/);
    expect(() => owned.withData()).toThrow(/function/);
    expect(owned.get(0)).toBe(0);
  });
});

describe.each([
  ['reference', blocking],
  ['wasm', wasmAccelerator],
])('behind an endless launch on %s', (_, make) => {
  const timedOut = expect.objectContaining({ name: 'TimeoutError', code: 'cancelled' });
  function endless(options) {
    const [{ defaultView: view }, out] = [make(), zeros(1)];
    const outcome = parallelForEachAsync(view, out.extent, spin(zeros(1), out), options).catch((error) => error);
    return { view, out, outcome };
  }

  it('a blocking launch runs once that has timed out, and can time out itself', async () => {
    const { view, out, outcome } = endless({ timeout: 200 });
    const next = zeros(1);
    expect(() => parallelForEach(view, next.extent, add(next, 1), { timeout: 1 })).toThrow(timedOut);
    run(next, add(next, 1), view);
    expect([next.get(0), await outcome]).toEqual([1, timedOut]);
    expect(() => parallelForEach(view, out.extent, spin(zeros(1), out), { timeout: 100 })).toThrow(timedOut);
  });

  it('disposing of its view or of the accelerator returns', async () => {
    const { view, out, outcome } = endless({ signal: AbortSignal.timeout(600_000) });
    out.dispose();
    view.accelerator.dispose();
    expect([(await outcome).code, notices]).toEqual(['cancelled', [expect.stringContaining('await using')]]);
  });
});

it('refuses bad options by name', () => {
  expect(() => parallelForEach(on, extent(1), () => {}, { timeout: 0 })).toThrow(/positive number.*`timeout`/);
  expect(() => parallelForEach(on, extent(1), () => {}, { timout: 1 })).toThrow(/no option `timout`/);
});

it('takes 8,000 pending launches on the rows of one view', async () => {
  const view = arrayView(extent(8000, 2), new Int32Array(16_000));
  const rows = Array.from({ length: 8000 }, (_, k) => view.project(k));
  const futures = rows.map((row, k) => parallelForEachAsync(on, row.extent, add(row, k)));
  on.wait();
  await Promise.all(futures);
  expect(view.toArray().every((value, k) => value === k >> 1)).toBe(true);
});
