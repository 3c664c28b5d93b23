import { array, arrayView, copy, copyAsync } from '@tessamp/array';
import { extent } from '@tessamp/extent';
import { OutOfMemoryError } from '@tessamp/lang';
import { beforeEach, describe, expect, it } from 'vitest';
import { Accelerator, parallelForEach, parallelForEachAsync } from '../src/index.js';
import { residentMemory } from '../src/internal.js';
import { blocking, dirtyWasm, queued } from './devices.js';
import { add, assign, fill } from './kernels.js';

let device;
beforeEach(() => void (device = blocking()));

const counting = (length) => Int32Array.from({ length }, (_, k) => k);
const run = (view, kernel, on = device) => parallelForEach(on.defaultView, view.extent, kernel);
/** Just past the size at which results stop coming back unasked. */
const LARGE = 2 ** 14 + 1;

/** The bytes sent and fetched since the last call. */
function moved(on = device) {
  const { bytesUploaded, bytesDownloaded } = on.statistics;
  on.resetStatistics();
  return [bytesUploaded, bytesDownloaded];
}

function withHundredBytes() {
  let used = 0;
  return blocking({}, (inner) => ({
    allocate(bytes) {
      if (used + bytes > 100) throw new OutOfMemoryError('Full.');
      used += bytes;
      return inner.allocate(bytes);
    },
    free: (memory) => void (used -= memory.bytes.length),
  }));
}

describe('transfers', () => {
  it('send data once, and fetch only what was written and is asked for', () => {
    const data = counting(LARGE);
    const [input, output] = [arrayView(counting(LARGE)), arrayView(data)];
    for (let round = 0; round < 3; round++) run(output, assign(input, output));
    run(output, add(output, 10));
    expect([moved(), data[1], input.get(1), moved()]).toEqual([[4 * LARGE, 0], 1, 1, [0, 0]]);
    output.section([2], [2]).synchronize();
    expect([moved(), [...data.subarray(1, 5)]]).toEqual([
      [0, 8],
      [1, 12, 13, 4],
    ]);
    expect([output.get(7), moved()]).toEqual([17, [0, 4 * LARGE - 8]]);
  });

  it.each([
    ['an awaited read', (view) => view.synchronizeAsync()],
    ['a read that a blocking call overtakes', (view) => (view.synchronizeAsync(), view.synchronize())],
  ])('go straight to the host after the launch that they wait for, in %s', async (_, read) => {
    const [data, buffers] = [counting(LARGE), []];
    const spy = (inner) => ({ read: (...args) => (buffers.push(args[2].buffer), inner.read(...args)) });
    const view = arrayView(data);
    void parallelForEachAsync(blocking({}, spy, dirtyWasm()).defaultView, view.extent, add(view, 10));
    await read(view);
    expect([data[7], buffers.map((buffer) => buffer === data.buffer)]).toEqual([17, [true]]);
  });

  it('move exactly the bytes of a strided section', () => {
    const data = counting(64);
    const block = arrayView(extent(4, 4, 4), data).section([1, 1, 1], [2, 2, 2]);
    run(block, add(block, 100));
    data[23] = -1;
    block.synchronize();
    const inside = [21, 22, 25, 26, 37, 38, 41, 42];
    expect(data).toEqual(counting(64).map((k) => (k === 23 ? -1 : inside.includes(k) ? k + 100 : k)));
    expect(moved()).toEqual([32, 32]);
  });

  it.each([blocking, queued])(
    'move one channel of an image in one command, and leave the others alone',
    async (make) => {
      const [on, data] = [make(), counting(4 * 5000)];
      const green = arrayView(extent(5000, 4), data).section([0, 1], [5000, 1]);
      run(green, add(green, 1), on);
      data[2] = -1;
      await green.synchronizeAsync();
      expect(data).toEqual(counting(4 * 5000).map((k) => (k === 2 ? -1 : k % 4 === 1 ? k + 1 : k)));
      expect(on.statistics).toMatchObject({ uploads: 1, downloads: 1 });
    },
  );

  it('send only the few elements that the host set, and all after many', () => {
    const [view, out] = [arrayView(counting(100)), arrayView(extent(100), 'i32')];
    run(out, assign(view, out));
    moved();
    view.set(7, -7);
    run(out, assign(view, out));
    expect([moved()[0], out.get(7)]).toEqual([4, -7]);
    for (let k = 0; k < 90; k++) view.set(k, -k - 1);
    run(out, assign(view, out));
    expect(out.toArray()).toEqual(counting(100).map((k) => (k < 90 ? -k - 1 : k)));
  });

  it('skip discarded data in both directions', () => {
    const data = counting(LARGE);
    const view = arrayView(data);
    view.discardData();
    parallelForEach(device.defaultView, extent(2), fill(view, 9));
    view.discardData();
    view.synchronize();
    expect([moved(), data, view.toArray()]).toEqual([[0, 0], counting(LARGE), counting(LARGE)]);
  });

  it('send the rest of a view that a smaller domain fills', () => {
    const view = arrayView(counting(4));
    parallelForEach(device.defaultView, extent(2), fill(view, 9));
    expect([...view.toArray()]).toEqual([9, 9, 2, 3]);
  });

  it.each(['readWrite', 'write'])("see the source change after synchronize('%s')", (access) => {
    const data = counting(LARGE);
    const view = arrayView(data);
    run(view, add(view, 10));
    view.synchronize(access);
    data[0] = 5;
    run(view, add(view, 1));
    expect([...view.toArray().subarray(0, 2)]).toEqual([6, access === 'write' ? 2 : 12]);
  });

  it.each([blocking, queued])('keep a copy between resident containers on the device', async (make) => {
    const on = make();
    const [a, b] = [array(counting(LARGE), on.defaultView), arrayView(new Int32Array(LARGE))];
    b.synchronizeTo(on.defaultView);
    moved(on);
    copy(a, b);
    await copyAsync(b, a);
    expect([moved(on), await b.toArrayAsync()]).toEqual([[0, 0], counting(LARGE)]);
  });

  it('read a constant table at every launch, and keep no memory for it', () => {
    const [table, out] = [Int32Array.of(1, 2), arrayView(extent(2), 'i32')];
    for (const first of [5, 6]) {
      table[0] = first;
      run(out, () => [[table, out], ([i]) => out.set(i, table[i])]);
      expect([out.get(0), device.statistics.residentBytes]).toEqual([first, 8]);
    }
  });
});

describe('disposal', () => {
  it('writes results back and frees memory, whatever sections were left about', () => {
    const data = counting(4);
    const view = arrayView(data);
    run(view, add(view.section([0]), 1));
    view.dispose();
    expect([[...data], device.statistics.residentBytes]).toEqual([[1, 2, 3, 4], 0]);
  });

  it('of a section writes that section back', () => {
    const data = counting(4);
    const tail = arrayView(data).section([2]);
    run(tail, add(tail, 1));
    tail.dispose();
    expect([...data]).toEqual([0, 1, 3, 4]);
  });

  it('of an array keeps its data for its views, until they go too', () => {
    const owned = array(extent(4), counting(4), device.defaultView);
    const view = arrayView(owned);
    owned.dispose();
    run(view, add(view, 1));
    expect(view.get(3)).toBe(4);
    view.dispose();
    expect(device.statistics.residentBytes).toBe(0);
  });

  it('on a device that cannot block delivers later, or when awaited', async () => {
    const on = queued();
    const [a, b] = [counting(1), counting(1)];
    const views = [arrayView(a), arrayView(b)];
    for (const view of views) run(view, add(view, 5), on);
    views[0].dispose();
    await views[1][Symbol.asyncDispose]();
    expect([a[0], b[0]]).toEqual([5, 5]);
  });
});

describe('eviction', () => {
  it.each([blocking, queued])(
    'bounds the memory of views that are never disposed, and loses no result',
    async (make) => {
      const on = make({ cacheBytes: 1000 });
      const all = Array.from({ length: 40 }, () => counting(50));
      for (const data of all) {
        const view = arrayView(data);
        run(view, add(view, 1), on);
        expect(on.statistics.residentBytes).toBeLessThanOrEqual(1000);
      }
      await on[Symbol.asyncDispose]();
      expect(all.map((data) => data[49])).toEqual(Array(40).fill(50));
    },
  );

  it('bounds the number of tiny views', () => {
    const data = new Int32Array(5000);
    for (let k = 0; k < data.length; k++) {
      const view = arrayView(data.subarray(k, k + 1));
      run(view, fill(view, k));
    }
    expect(device.statistics.residentBytes).toBeLessThanOrEqual(4 * 4096);
    device.dispose();
    expect(data).toEqual(counting(5000));
  });

  it('lets a working set that comes back grow past what garbage may take', () => {
    const on = blocking({ cacheBytes: 2 ** 30 }, () => ({ allocate: () => ({}), clear() {}, discard: undefined }));
    const views = Array.from({ length: 6 }, () => arrayView(extent(100 * 2 ** 20), 'u8'));
    const resident = [0, 1, 2].map(() => {
      for (const view of views) view.synchronizeTo(on.defaultView);
      return on.statistics.residentBytes / 2 ** 20;
    });
    expect(resident).toEqual([200, 600, 600]);
  });

  it('counts the whole buffer that a view of a subarray keeps alive', () => {
    for (let k = 0; k < 20; k++) {
      const view = arrayView(new Int32Array(2 ** 24).subarray(0, 4));
      run(view, add(view, 1));
    }
    // Each buffer has 64 MiB, and the limit is 256 MiB beside the buffer in use.
    expect(device.statistics.residentBytes).toBeLessThanOrEqual(5 * 16);
  });

  it('keeps many small views of one huge buffer', () => {
    const data = new Int32Array(2 ** 27);
    const views = [0, 2 ** 20, 2 ** 26].map((start) => arrayView(data.subarray(start, start + 4)));
    for (const view of [...views, ...views]) run(view, add(view, 1));
    expect([device.statistics.evictions, data[2 ** 26]]).toEqual([0, 2]);
  });

  it('moves arrays from before an await to the host when the device is full, and loses nothing', async () => {
    const on = withHundredBytes();
    const arrays = [];
    for (let k = 0; k < 10; k++) {
      arrays.push(array(counting(10), on.defaultView));
      run(arrays[k], add(arrays[k], k), on);
      await null;
    }
    run(arrays[0], add(arrays[0], 100), on);
    expect(arrays.map((owned) => owned.get(1))).toEqual([101, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  });

  it('spares what a launch needs, arrays, and memory that was handed out', () => {
    const on = blocking({ cacheBytes: 1 });
    const [owned, pinned] = [array(extent(2), counting(2), on.defaultView), arrayView(counting(4))];
    const { memory, ...range } = residentMemory(pinned.section([1]), on.defaultView);
    const [a, b] = [arrayView(counting(2)), arrayView(new Int32Array(2))];
    run(b, assign(a, b), on);
    expect([b.get(1), owned.get(1), on.statistics.evictions, range]).toEqual([
      1,
      1,
      0,
      { byteOffset: 4, byteLength: 12 },
    ]);
    expect(residentMemory(pinned, on.defaultView).memory).toBe(memory);
  });

  it('makes room when an allocation fails, and otherwise reports it and carries on', () => {
    const on = withHundredBytes();
    const [a, b, large] = [counting(20), counting(20), counting(30)].map((data) => arrayView(data));
    for (const view of [a, b, a]) run(view, add(view, 1), on);
    expect(() => run(large, add(large, 1), on)).toThrow(OutOfMemoryError);
    expect(() => array(extent(30), 'i32', on.defaultView)).toThrow(OutOfMemoryError);
    run(b, add(b, 1), on);
    expect([a.get(0), b.get(0), large.get(0)]).toEqual([2, 2, 0]);
  });
});

describe('arrays', () => {
  it('go to the view of their first launch, and draw later launches there', () => {
    const owned = array(extent(2), counting(2));
    const view = device.createView();
    parallelForEach(view, owned.extent, add(owned, 1));
    parallelForEach(owned.extent, add(owned, 1));
    parallelForEach(extent(1), add(owned.section([1]), 1));
    expect([owned.acceleratorView, array(owned).acceleratorView, arrayView(owned).sourceAcceleratorView]).toEqual([
      view,
      view,
      view,
    ]);
    expect([[...owned.toArray()], device.statistics.launches]).toEqual([[2, 4], 3]);
    expect(() => run(owned, add(owned, 1))).toThrow(/`view` is on a view of "blocking"/);
  });

  it('allow the host the access that they were given', async () => {
    const [none, readable] = ['none', 'read'].map((access) =>
      array(extent(2), counting(2), device.defaultView, access),
    );
    expect([none.data(), none.toArray()[1], arrayView(none).get(1), readable.get(1)]).toEqual([null, 1, 1, 1]);
    expect(() => none.get(0)).toThrow(/cannot read/);
    expect(() => readable.set(0, 1)).toThrow(/cannot write/);
    const remote = queued().defaultView;
    expect(array(extent(1), 'i32', remote).cpuAccessType).toBe('none');
    expect(() => array(extent(1), 'i32', remote, 'read')).toThrow(
      expect.objectContaining({ code: 'unsupported-feature' }),
    );
  });

  it('stage data on the host, and cannot be captured there', () => {
    const host = new Accelerator('cpu').defaultView;
    const [staging, ordinary] = [host, device.createView()].map((view) =>
      array(extent(2), 'i32', view, device.defaultView),
    );
    expect(staging.associatedAcceleratorView).toBe(device.defaultView);
    expect(ordinary.associatedAcceleratorView).toBe(ordinary.acceleratorView);
    staging.data().set([3, 4]);
    copy(staging, ordinary);
    expect(() => parallelForEach(staging.extent, add(staging, 1))).toThrow(/only holds data/);
    run(staging, add(arrayView(staging), 1));
    expect([ordinary.get(1), staging.get(1)]).toEqual([4, 5]);
    expect(arrayView(counting(1)).sourceAcceleratorView).toBe(host);
  });
});

describe.each([parallelForEach, parallelForEachAsync])('a program that streams through large views', (launch) => {
  async function stream() {
    const [on, buffer] = [blocking({}, undefined, dirtyWasm()), new Int32Array(2 * LARGE + 8)];
    const [from, to, neighbour] = [counting(LARGE), buffer.subarray(5, LARGE + 5), buffer.subarray(LARGE + 5)];
    const [input, output, beside] = [arrayView(from), arrayView(to), arrayView(neighbour)];
    run(beside, fill(beside, 7), on);
    await beside.synchronizeAsync();
    on.resetStatistics();
    for (let round = 0; round < 6; round++) {
      from.fill(round);
      input.refresh();
      output.discardData();
      launch(on.defaultView, output.extent, assign(input, output));
      await output.synchronizeAsync();
      expect([to.every((value) => value === round), moved(on)]).toEqual([true, [4 * LARGE, 4 * LARGE]]);
    }
    return { on, from, to, input, output, beside };
  }

  it('has its edits seen when it stops calling refresh, and is then watched again', async () => {
    const { on, from, to, input, output } = await stream();
    from[9000] = -1;
    for (const uploaded of [4 * LARGE, 0]) {
      run(output, assign(input, output), on);
      await output.synchronizeAsync();
      expect([to[9000], moved(on)[0]]).toEqual([-1, uploaded]);
    }
  });

  it('can edit a result and use it, and leaves its neighbours alone', async () => {
    const { on, to, output, beside } = await stream();
    to[9000] = 40;
    for (const view of [output, beside]) run(view, add(view, 2), on);
    expect(moved(on)[0]).toBe(4 * LARGE);
    await output.synchronizeAsync();
    expect([to[0], to[9000], (await beside.toArrayAsync())[0]]).toEqual([7, 42, 9]);
  });

  it('still hears of an edit to unread results', async () => {
    const { on, to, input, output } = await stream();
    output.discardData();
    run(output, assign(input, output), on);
    to[9000] = -1;
    await expect(output.synchronizeAsync()).rejects.toMatchObject({ code: 'data-lost' });
    expect(to[9000]).toBe(-1);
  });
});
