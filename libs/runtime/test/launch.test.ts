import { array, arrayView, copy, copyAsync } from '@tessamp/array';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { extent, index } from '@tessamp/extent';
import {
  AcceleratorViewRemovedError,
  AmpError,
  CompileError,
  InvalidComputeDomainError,
  KernelError,
  OutOfMemoryError,
  UnsupportedFeatureError,
} from '@tessamp/lang';
import { describe, expect, it } from 'vitest';
import { explain, parallelForEach, parallelForEachAsync } from '../src/index.js';
import { blocking, queued } from './devices.js';
import { add, assign, fail, fill, setFirst, spin } from './kernels.js';

const zeros = (length) => arrayView(new Int32Array(length));
const nothing = () => {};

describe('limits', () => {
  const { defaultView: on } = blocking({}, () => ({ dispatch: nothing }));

  it.each([
    [extent(0, -1), /dimension 1 is -1/],
    [extent(-2, -2), /dimension 0 is -2/],
    [extent(65536, 65536), /4294967296 work-items/],
    [extent(8, 9).tile(2, 2), /dimension 1 is 9, which is not a multiple of the tile's 2.*pad/],
    [extent(1025).tile(1025), /limit is 1024/],
    [extent(65, 1, 1).tile(65, 1, 1), /limit of 64/],
  ])('refuse the domain %s', (domain, message) => {
    expect(() => parallelForEach(on, domain, nothing)).toThrow(InvalidComputeDomainError);
    expect(() => parallelForEach(on, domain, nothing)).toThrow(message);
  });

  it('accept a domain at each limit', () => {
    const domains = [
      extent(65535, 65537),
      extent(1024).tile(1024),
      extent(64, 1, 1).tile(64, 1, 1),
      extent(70000).tile(1),
    ];
    for (const domain of domains) parallelForEach(on, domain, nothing);
    expect(on.accelerator.statistics.launches).toBe(4);
  });

  it('name arguments of the wrong kind', () => {
    for (const domain of [4, [4], index(4), undefined])
      expect(() => parallelForEach(on, domain, nothing)).toThrow(/Expected an extent/);
    expect(() => parallelForEach(on.accelerator, extent(1), nothing)).toThrow(/accelerator\.defaultView/);
    expect(() => parallelForEach(on, extent(1), [[], nothing])).toThrow(/Expected a kernel/);
    expect(() => parallelForEach(extent(1), [[], nothing])).toThrow(/Expected a kernel/);
  });

  it('refuse what the accelerator lacks, with the limit and the remedy, and accept what just fits', () => {
    const small = blocking({
      supportsDoublePrecision: false,
      maxTileSize: 4,
      maxTileMemoryBytes: 64,
      maxAllocationBytes: 16,
    });
    const run = (domain, kernel) => () => parallelForEach(small.defaultView, domain, kernel);
    const view = zeros(4);
    const shared = (n) => () => [[n], (t) => t.tileStatic('i32', n).set(t.local, 1)];
    const refusals = [
      [run(extent(1), add(arrayView([1]), 1)), UnsupportedFeatureError, /no double precision[^]*fastMath/],
      [run(extent(5).tile(5), nothing), UnsupportedFeatureError, /limit of 4.*smaller tile/],
      [run(extent(4).tile(4), shared(17)), UnsupportedFeatureError, /68 bytes.*is 64/],
      [run(extent(1), add(zeros(5), 1)), OutOfMemoryError, /20 bytes is over the limit of 16.*Split/],
    ];
    for (const [launch, type, message] of refusals) {
      expect(launch).toThrow(type);
      expect(launch).toThrow(message);
    }
    run(extent(4).tile(4), shared(16))();
    run(extent(4), add(view, 1))();
    expect(view.get(3)).toBe(1);
  });
});

describe('a failed launch', () => {
  const { defaultView: on } = blocking();

  it.each([
    ['refresh', (view) => view.refresh(), [0, 0]],
    ['a copy', (view) => copy([1, 2], view), [1, 2]],
    ['a kernel that fills it', (view) => parallelForEach(on, view.extent, fill(view, 3)), [3, 3]],
    ['setting every element', (view) => [0, 1].forEach((k) => view.set(k, 4)), [4, 4]],
    ['discardData', (view) => view.discardData(), [0, 0]],
  ])('spoils what it wrote until %s, and nothing else', (_, repair, contents) => {
    const parent = zeros(4);
    const [view, rest] = [parent.section([0], [2]), parent.section([2])];
    parallelForEach(on, rest.extent, fill(rest, 7));
    expect(() => parallelForEach(on, view.extent, fail(view))).toThrow(KernelError);
    parallelForEach(on, view.extent, setFirst(view, 1));
    const reads = [
      () => view.get(1),
      () => view.data(),
      () => view.synchronize(),
      () => copy(view, zeros(2)),
      () => parallelForEach(on, view.extent, add(view, 1)),
    ];
    for (const read of reads) {
      expect(read).toThrow(expect.objectContaining({ code: 'data-lost', cause: expect.any(KernelError) }));
    }
    repair(view);
    expect([...parent.toArray()]).toEqual([...contents, 7, 7]);
  });

  it('spoils nothing if it never started', () => {
    const view = zeros(1);
    const refusing = blocking({}, () => ({
      dispatch() {
        throw new UnsupportedFeatureError('No.');
      },
    }));
    expect(() => parallelForEach(refusing.defaultView, view.extent, fill(view, 1))).toThrow('No.');
    expect(() => parallelForEach(on, view.extent, (i) => view.set(i, 1))).toThrow(CompileError);
    expect(view.get(0)).toBe(0);
  });

  it.each([
    (view) => view.synchronizeAsync(),
    (view) => view.toArrayAsync(),
    (view) => copyAsync(view, []),
    (view) => view[Symbol.asyncDispose](),
    (_, on) => on.createMarker(),
  ])('on a device that cannot block is reported once, by the next synchronisation', async (synchronize) => {
    const { defaultView: remote } = queued();
    const [bad, derived, good] = [zeros(1), zeros(1), zeros(1)];
    parallelForEach(remote, bad.extent, fail(bad));
    parallelForEach(remote, bad.extent, assign(bad, derived));
    parallelForEach(remote, good.extent, fill(good, 5));
    await expect(synchronize(bad, remote)).rejects.toBeInstanceOf(KernelError);
    await expect(derived.toArrayAsync()).rejects.toMatchObject({ code: 'data-lost' });
    expect([...(await good.toArrayAsync())]).toEqual([5]);
  });

  it('after a device was lost, resends what the host has and fails only what was on the device alone', () => {
    const memories = new Map();
    const { defaultView: flaky } = blocking({}, (inner) => ({
      allocate: (bytes) => [...memories.set(inner.allocate(bytes), undefined).keys()].at(-1),
      lossOf: (memory) => memories.get(memory),
    }));
    const [input, before, afterwards] = [arrayView(Int32Array.of(4)), arrayView(extent(1), 'i32'), zeros(1)];
    parallelForEach(flaky, input.extent, assign(input, before));
    for (const memory of memories.keys()) {
      memory.bytes.fill(0);
      memories.set(memory, new AcceleratorViewRemovedError('Gone.'));
    }
    parallelForEach(flaky, input.extent, assign(input, afterwards));
    expect(afterwards.get(0)).toBe(4);
    expect(() => before.get(0)).toThrow(AcceleratorViewRemovedError);
  });

  it('reports a lost device from a read, and keeps what the host has', async () => {
    const gone = blocking({ canBlock: false }, () => ({
      read: () => Promise.reject(new AcceleratorViewRemovedError('Gone.')),
    }));
    const [input, output] = [zeros(1), zeros(1)];
    parallelForEach(gone.defaultView, input.extent, assign(input, output));
    await expect(output.synchronizeAsync()).rejects.toBeInstanceOf(AcceleratorViewRemovedError);
    expect(() => output.get(0)).toThrow(AcceleratorViewRemovedError);
    expect(input.get(0)).toBe(0);
  });
});

describe.each([
  ['reference', blocking],
  ['wasm', wasmAccelerator],
])('parallelForEachAsync on %s', (_, make) => {
  const { defaultView: on } = make();

  it('runs launches in order, with the values and host data of the time of each call', async () => {
    const [data, total] = [new Int32Array(1), zeros(1)];
    const futures = [1, 2, 3].map((digit) => {
      data[0] = digit;
      const input = arrayView(data);
      return parallelForEachAsync(on, total.extent, () => [
        [input, total, digit],
        (i) => total.set(i, total.get(i) * 100 + input.get(i) * 10 + digit),
      ]);
    });
    expect(total.get(0)).toBe(112233);
    await Promise.all(futures);
  });

  it('rejects only its own future, and never throws', async () => {
    const [bad, good] = [zeros(1), zeros(1)];
    const results = await Promise.allSettled([
      parallelForEachAsync(on, bad.extent, fail(bad)),
      parallelForEachAsync(on, extent(-1), nothing),
      parallelForEachAsync(on, extent(1), nothing, new AbortController().signal),
      parallelForEachAsync(on, good.extent, add(good, 1)),
      on.createMarker(),
    ]);
    expect(results.map(({ reason }) => reason?.code)).toEqual([
      'abort',
      'invalid-compute-domain',
      'invalid-argument',
      undefined,
      undefined,
    ]);
    expect(good.get(0)).toBe(1);
  });

  it('leaves the event loop free, and stops a kernel that never ends', async () => {
    const [input, out, waiting, untouched, later] = [1, 1, 1, 1, 1].map(zeros);
    const [first, second] = [new AbortController(), new AbortController()];
    const endless = parallelForEachAsync(on, out.extent, spin(input, out), { signal: first.signal });
    const behind = parallelForEachAsync(on, out.extent, add(waiting, 1), { signal: second.signal });
    const last = parallelForEachAsync(on, out.extent, add(later, 1));
    await new Promise((resolve) => setTimeout(resolve, 30));
    expect([endless.waitFor(1), input.get(0)]).toEqual(['timeout', 0]);
    second.abort();
    await expect(behind).rejects.toMatchObject({ name: 'AbortError' });
    first.abort('enough');
    await expect(endless).rejects.toMatchObject({ code: 'cancelled', cause: 'enough' });
    await expect(parallelForEachAsync(on, out.extent, add(untouched, 1), first)).rejects.toBeInstanceOf(AmpError);
    await last;
    expect(() => out.get(0)).toThrow(/aborted/);
    expect([untouched.get(0), later.get(0)]).toEqual([0, 1]);
  });

  it('lets get rethrow a failure at every call, and wait at none', () => {
    const view = zeros(1);
    const future = parallelForEachAsync(on, view.extent, fail(view));
    future.wait();
    expect(() => future.get()).toThrow(KernelError);
    expect(() => future.get()).toThrow(KernelError);
  });

  it('queues more launches than the stack is deep', () => {
    const view = zeros(1);
    for (let k = 0; k < 12_000; k++) parallelForEachAsync(on, view.extent, add(view, 1));
    on.wait();
    expect(view.get(0)).toBe(12_000);
  });
});

describe('a device that cannot block', () => {
  it('names the Async form wherever the host would have to wait', async () => {
    const { defaultView: on } = queued();
    const [view, owned] = [zeros(1), array(extent(1), Int32Array.of(1), on)];
    const future = parallelForEachAsync(on, view.extent, assign(owned, view));
    expect(future.waitFor(0)).toBe('timeout');
    expect(() => future.get()).toThrow(/await future/);
    expect(() => on.wait()).toThrow(/createMarker/);
    expect(() => view.get(0)).toThrow(/synchronizeAsync/);
    expect(() => owned.toArray()).toThrow(/toArrayAsync/);
    expect(() => copy(view, [])).toThrow(/copyAsync/);
    expect(() => parallelForEach(blocking().defaultView, view.extent, add(view, 1))).toThrow(
      /parallelForEachAsync.*synchronizeAsync/,
    );
    await view.synchronizeAsync();
    expect(view.get(0)).toBe(1);
  });

  it.each([
    ['automatic', 1],
    ['immediate', 101],
  ])('in %s mode submits 100 launches and a read in %i batch(es)', async (mode, batches) => {
    const device = queued();
    const [on, view] = [device.createView(mode), zeros(1)];
    for (let k = 0; k < 100; k++) parallelForEach(on, view.extent, add(view, 1));
    expect([(await view.toArrayAsync())[0], device.batches]).toEqual([100, batches]);
  });
});

describe('what a user can read', () => {
  it('counts one compilation for any views, extents and integers, and times each launch', async () => {
    const device = blocking();
    const records = [];
    const stop = device.onLaunch((record) => records.push(record));
    const [a, b] = [zeros(2), zeros(3)];
    parallelForEach(device.defaultView, a.extent, add(a, 1));
    await parallelForEachAsync(device.defaultView, b.extent, add(b, 2));
    stop();
    parallelForEach(device.defaultView, b.extent, add(b, 3));
    expect(records).toMatchObject([
      { domain: [2], compiled: true, uploads: 1, bytesUploaded: 8, failed: false },
      { domain: [3], compiled: false, bytesUploaded: 12 },
    ]);
    expect(
      records[0].compileMilliseconds * records[0].transferMilliseconds * records[0].runMilliseconds,
    ).toBeGreaterThan(0);
    expect(device.statistics).toMatchObject({ launches: 3, compilations: 1, programs: 1, residentBytes: 20 });
  });

  it('explains a kernel without running it', () => {
    const device = blocking({}, () => ({
      explain: (_, { domain }) => ({ remarks: [`Over ${domain}.`], code: 'CODE' }),
    }));
    const owned = array(extent(3), 'i32');
    const explanation = explain(device.defaultView, owned.extent, add(owned, 1));
    expect(explanation).toMatchObject({ remarks: ['Over 3.'], code: 'CODE', ir: expect.stringContaining('store') });
    expect(String(explanation)).toMatch(/Over 3[^]*store[^]*CODE/);
    expect([device.statistics.launches, device.statistics.allocations, owned.acceleratorView]).toEqual([
      0,
      0,
      undefined,
    ]);
  });

  it('releases programs that leave the kernel cache', () => {
    let released = 0;
    const device = blocking({}, () => ({ release: () => released++ }));
    for (let n = 1; n <= 300; n++) {
      parallelForEach(device.defaultView, extent(1).tile(1), () => [[n], (t) => t.tileStatic('i32', n).set(0, 1)]);
    }
    expect(released).toBeGreaterThan(0);
    expect(device.statistics.programs).toBe(300 - released);
  });
});
