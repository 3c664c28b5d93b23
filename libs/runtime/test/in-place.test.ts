// Launches on a back end that borrows the host's memory. state-machine.test.ts mixes them with everything else.
import { array, arrayView, copy } from '@tessamp/array';
import { extent } from '@tessamp/extent';
import { setDebugSink, UnsupportedFeatureError } from '@tessamp/lang';
import { expect, it, onTestFinished } from 'vitest';
import { parallelForEach, parallelForEachAsync } from '../src/index.js';
import { backendOf } from '../src/internal.js';
import { blocking, dirtyWasm, inPlace, queued } from './devices.js';
import { add, assign, fail, fill, spin } from './kernels.js';

const LARGE = 20_000;
const lost = expect.objectContaining({ code: 'data-lost' });

function open(milliseconds?) {
  const accelerator = inPlace(milliseconds, dirtyWasm());
  onTestFinished(() => accelerator[Symbol.asyncDispose]());
  return accelerator;
}

const run = ({ defaultView }, view, kernel, options?) => parallelForEach(defaultView, view.extent, kernel, options);
const start = ({ defaultView }, view, kernel, options?) =>
  parallelForEachAsync(defaultView, view.extent, kernel, options);

it.each([ArrayBuffer, SharedArrayBuffer])('sees every edit, and leaves results in an %o with no copy', (Buffer) => {
  const accelerator = open();
  const [data, table] = [new Int32Array(new Buffer(4 * LARGE + 4), 4), Int32Array.of(0, 10)];
  const view = arrayView(data);
  for (let step = 1; step <= 3; step++) {
    [data[7], table[1]] = [step, 10 * step];
    run(accelerator, view, () => [[view, table], (i) => view.set(i, view.get(i) + table[i[0] & 1])]);
    expect([data[0], data[7]]).toEqual([0, 11 * step]);
  }
  expect(accelerator.statistics).toMatchObject({ uploads: 0, downloads: 0, allocations: 0 });
});

it('copies a table that the kernel overwrites, plain arrays and rows, and keeps arrays in its own memory', () => {
  const accelerator = open();
  const data = Int32Array.of(1, 2, 3, 4);
  const [view, list, rows] = [arrayView(data), [0, 0, 0, 0], [Int32Array.of(0, 0, 0, 0)]];
  run(accelerator, view, () => [[view, data], ([i]) => view.set(i, data[3 - i])]);
  const owned = array(extent(4), 'i32', accelerator.defaultView);
  for (const to of [arrayView(list), arrayView(rows).project(0), owned]) run(accelerator, to, assign(view, to));
  expect([data, list, rows[0], owned.toArray()].map(String)).toEqual(Array(4).fill('4,3,2,1'));
  expect(accelerator.statistics.allocations).toBe(4);
});

it("takes up another accelerator's unread results, and that one then sees its own", () => {
  const [accelerator, other] = [open(), blocking({}, undefined, dirtyWasm())];
  const data = new Int32Array(LARGE);
  const view = arrayView(data);
  for (const device of [other, accelerator, other, accelerator]) run(device, view, add(view, 1));
  expect(new Set(data)).toEqual(new Set([4]));
});

it('does not take its writes for edits to unread results in the same block', () => {
  const [accelerator, other] = [open(), blocking({}, undefined, dirtyWasm())];
  const data = new Int32Array(2 * LARGE);
  const whole = arrayView(data);
  const part = whole.section([LARGE], [3]);
  run(other, whole, fill(whole, 1));
  run(accelerator, part, add(part, 1));
  expect([...whole.toArray().subarray(LARGE - 1, LARGE + 4)]).toEqual([1, 2, 2, 2, 1]);
});

it('overwrites data whose results are on a device that cannot block, and names the remedy if it must read them', async () => {
  const [accelerator, gpu] = [open(), queued({}, dirtyWasm())];
  const [view, needed] = [arrayView(new Int32Array(LARGE)), arrayView(new Int32Array(LARGE))];
  for (const one of [view, needed]) run(gpu, one, fill(one, 1));
  expect(() => run(accelerator, needed, add(needed, 1))).toThrow(/synchronizeAsync/);
  run(accelerator, view, fill(view, 5));
  expect(new Set(await view.toArrayAsync())).toEqual(new Set([5]));
});

it.each([
  ['discarding, refilling and refreshing', (view, data) => (view.discardData(), data.fill(3), view.refresh())],
  ['a copy', (view) => copy(new Int32Array(LARGE).fill(3), view)],
  ['a kernel that fills it', (view, _, accelerator) => run(accelerator, view, fill(view, 3))],
  ["synchronize('write')", (view, data) => (view.synchronize('write'), data.fill(3))],
  ['disposing of the view', (view, data) => (view.dispose(), data.fill(3))],
])('keeps data lost after a failure, through refresh() and new views, until %s', (_, mend) => {
  const accelerator = open();
  const data = new Int32Array(LARGE);
  const view = arrayView(data);
  expect(() => run(accelerator, view, fail(view))).toThrow(expect.objectContaining({ code: 'abort' }));
  view.refresh();
  arrayView(data).dispose();
  expect(() => view.get(0)).toThrow(/discardData\(\)[^]*refill/);
  expect(() => arrayView(data).toArray()).toThrow(lost);
  expect(() => run(accelerator, view, add(view, 1))).toThrow(lost);
  mend(view, data, accelerator);
  const again = arrayView(data);
  run(accelerator, again, add(again, 1));
  expect(new Set(data)).toEqual(new Set([4]));
});

it('does not go back to spoiled memory after a second failure elsewhere', () => {
  const view = arrayView(new Int32Array(4));
  for (const device of [open(), blocking()]) expect(() => run(device, view, fail(view))).toThrow();
  view.refresh();
  expect(() => view.get(0)).toThrow(lost);
});

it('loses nothing to a launch that is refused', () => {
  const [accelerator, other] = [open(), blocking({}, undefined, dirtyWasm())];
  const view = arrayView(new Int32Array(LARGE));
  run(other, view, fill(view, 1));
  backendOf(accelerator).dispatch = () => {
    throw new UnsupportedFeatureError('Too long.');
  };
  expect(() => run(accelerator, view, fill(view, 2))).toThrow('Too long.');
  expect(new Set(view.toArray())).toEqual(new Set([1]));
});

it('returns from a timeout only once the launch has left the memory', () => {
  const accelerator = inPlace();
  const data = new Int32Array(1);
  const out = arrayView(data);
  expect(() => run(accelerator, out, spin(arrayView(new Int32Array(1)), out), { timeout: 200 })).toThrow(/timeout/);
  expect(data[0]).toBe(1);
  expect(() => out.get(0)).toThrow(lost);
});

it.each(['view', 'table'])('refuses a %s whose buffer goes between reading the captures and the launch', (kind) => {
  const accelerator = open();
  const [data, list] = [new Int32Array(4), [0, 0, 0, 0]];
  const [input, out] = [kind === 'view' ? arrayView(data) : data, arrayView(list)];
  const kernel =
    kind === 'view'
      ? () => [[input, out], (i) => out.set(i, out.get(i) + input.get(i))]
      : () => [[input, out], ([i]) => out.set(i, out.get(i) + input[i])];
  const backend = backendOf(accelerator);
  const { write } = backend;
  backend.write = (...args) => (structuredClone(data.buffer, { transfer: [data.buffer] }), write(...args));
  expect(() => run(accelerator, out, kernel)).toThrow(/detached or shrunk/);
});

it('refuses a buffer that was shrunk after an earlier launch, and works once it has grown again', () => {
  const accelerator = open();
  const buffer = new ArrayBuffer(16, { maxByteLength: 16 });
  const view = arrayView(new Int32Array(buffer, 0, 4));
  run(accelerator, view, fill(view, 1));
  buffer.resize(8);
  expect(() => run(accelerator, view, add(view, 1))).toThrow(/detached or shrunk/);
  buffer.resize(16);
  run(accelerator, view, add(view, 1));
  expect([...new Int32Array(buffer)]).toEqual([2, 2, 1, 1]);
});

it('gives a long asynchronous launch the data as of the call, in its own memory', async () => {
  const accelerator = open();
  const [data, out] = [new Int32Array(new SharedArrayBuffer(4 * LARGE)).fill(1), arrayView(new Int32Array(LARGE))];
  const previous = setDebugSink(() => {});
  onTestFinished(() => void setDebugSink(previous));
  const future = start(accelerator, out, assign(arrayView(data), out));
  data.fill(2);
  await future;
  run(accelerator, out, add(out, 10));
  expect(new Set(out.toArray())).toEqual(new Set([11]));
});

it('runs an asynchronous launch at once if that is quicker than its copies, unless it can be cancelled', async () => {
  const accelerator = open(1);
  const uploadsOf = async (length, options?) => {
    const view = arrayView(new Int32Array(length));
    accelerator.resetStatistics();
    await start(accelerator, view, add(view, 1), options);
    expect(view.get(length - 1)).toBe(1);
    return accelerator.statistics.uploads;
  };
  const { signal } = new AbortController();
  const large = 2 ** 19;
  expect([await uploadsOf(LARGE), await uploadsOf(large), await uploadsOf(large, { signal })]).toEqual([1, 0, 1]);
});

it('lets the event loop turn between awaited launches that run at once, and bounds a burst of them', async () => {
  const accelerator = open(1);
  const view = arrayView(new Int32Array(2 ** 19));
  let turns = 0;
  for (let k = 1; k <= 3; k++) {
    setImmediate(() => turns++);
    await start(accelerator, view, add(view, 1));
    expect([turns, accelerator.statistics.uploads]).toEqual([k, 0]);
  }
  await Promise.all(Array.from({ length: 40 }, () => start(accelerator, view, add(view, 1))));
  expect([view.get(0), accelerator.statistics.uploads]).toEqual([43, 1]);
});

it('copies 6 GiB in pieces that a Uint8Array can hold', () => {
  const data = new Float64Array(0.75 * 2 ** 30);
  const moved = { write: [], read: [] };
  const record = (name) => (_, offset, bytes) => {
    expect([bytes.buffer === data.buffer, bytes.byteOffset]).toEqual([true, offset]);
    moved[name].push([offset / 2 ** 30, bytes.length / 2 ** 30]);
  };
  const change = () => ({ allocate: () => ({}), free() {}, write: record('write'), read: record('read') });
  using owned = array(data, blocking({ maxAllocationBytes: Infinity }, change).defaultView);
  copy(owned, data);
  const pieces = [0, 1, 2, 3, 4, 5].map((k) => [k, 1]);
  expect(moved).toEqual({ write: pieces, read: pieces });
});
