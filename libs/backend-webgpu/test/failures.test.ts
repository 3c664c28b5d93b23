// Kernels that go wrong: each must end, say what happened, and leave its neighbours alone.
import {
  type AcceleratorView,
  arrayView,
  atomicFetchAdd,
  direct3dAbort,
  direct3dErrorf,
  direct3dPrintf,
  extent,
  parallelForEach,
  parallelForEachAsync,
  setDebugSink,
} from 'tessamp';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { webgpuAccelerator } from '../src/index.js';
import { describeOnDevice, numbers } from './support.js';

const failure = (future: PromiseLike<unknown>) =>
  future.then(
    () => expect.unreachable(),
    (error: Error & { code: string }) => error,
  );

describeOnDevice('failures', () => {
  let on: AcceleratorView;
  const printed: string[] = [];
  beforeAll(async () => {
    on = (await webgpuAccelerator()).defaultView;
    setDebugSink((text) => printed.push(text));
  });
  afterAll(() => void setDebugSink());

  it('checks again when the numbers of a launch no longer prove an access safe', async () => {
    const data = arrayView(new Int32Array(64));
    const middle = data.section([16], extent(32));
    const fill = (count: number, step: number) =>
      parallelForEachAsync(on, extent(2), () => [
        [middle, count, step],
        ([i]) => {
          for (let start = 0; start < count; start += 4) middle.set(start + i * step, 1);
        },
      ]);
    await fill(32, 3);
    for (const [count, step, index] of [
      [33, 0, 32],
      [32, 4, 32],
      [32, -1, -1],
    ] as const) {
      // prettier-ignore
      expect((await failure(fill(count, step))).message).toMatch(`Index (${index}) is out of range for \`middle\`, whose extent is (32)`);
    }
    middle.discardData();
    await fill(32, 1);
    for (const start of [0, 48])
      expect([...(await data.section([start], extent(16)).toArrayAsync())]).toEqual(numbers(16, () => 0));
  });

  it('fails only the guilty launch of a batch', async () => {
    const views = numbers(3, (k) => k).map(() => arrayView(new Int32Array(4)));
    const futures = views.map((view, k) => {
      const where = arrayView(new Int32Array([0, 1, 2, k === 1 ? 9 : 3]));
      return parallelForEachAsync(on, view.extent, () => [[view, where], (i) => view.set(where.get(i), 5)]);
    });
    expect((await Promise.allSettled(futures)).map(({ status }) => status)).toEqual([
      'fulfilled',
      'rejected',
      'fulfilled',
    ]);
    expect([...(await views[2]!.toArrayAsync())]).toEqual([5, 5, 5, 5]);
  });

  it('ends a loop that only its failure stops', async () => {
    const ones = arrayView(new Int32Array(8).fill(1));
    const search = parallelForEachAsync(on, extent(4), () => [
      [ones],
      ([i]) => {
        let k = i;
        while (ones.get(k) !== 2) k++;
        ones.set(k, 3);
      },
    ]);
    expect((await failure(search)).message).toMatch('Index (8)');
    const spin = parallelForEachAsync(on, extent(4), () => [
      [direct3dAbort],
      ([i]) => {
        for (let k = 0; ; k++) if (k === i) direct3dAbort();
      },
    ]);
    expect((await failure(spin)).code).toBe('abort');
    const beyond = parallelForEachAsync(on, extent(4), () => [
      [direct3dAbort],
      ([i]) => {
        while (i === 2) direct3dAbort();
        if (i !== 3) return;
        direct3dAbort();
        while (i === 3);
      },
    ]);
    expect((await failure(beyond)).code).toBe('abort');
  });

  it('frees the work-items that wait for a failed one', async () => {
    const steps = arrayView(new Int32Array([1]));
    const atBarriers = parallelForEachAsync(on, extent(32).tile(16), () => [
      [steps],
      (t) => {
        const done = t.tileStatic('i32', 1);
        do {
          t.barrier.wait();
          if (t.local[0] === 9) done.set(0, steps.get(t.local[0]));
          t.barrier.wait();
        } while (done.get(0) === 0);
      },
    ]);
    expect((await failure(atBarriers)).message).toMatch('Index (9)');
    const flag = arrayView(new Int32Array(1));
    const atAtomics = parallelForEachAsync(on, extent(16), () => [
      [flag, steps, atomicFetchAdd],
      ([i]) => {
        if (i === 0) atomicFetchAdd(flag.ref(0), steps.get(i + 1));
        while (atomicFetchAdd(flag.ref(0), 0) === 0);
      },
    ]);
    expect((await failure(atAtomics)).message).toMatch('Index (1)');
  });

  it('prints every type, and counts what it drops', async () => {
    printed.length = 0;
    const [wide, gain] = [arrayView(new Float64Array([1 + 2 ** -52])), 2.5];
    await parallelForEachAsync(on, extent(1), () => [
      [direct3dPrintf, wide, gain],
      ([i]) =>
        direct3dPrintf('*/ %d %u %.1f %.16f %d %g', i - 3, (i - 1) >>> 0, gain * (i + 1), wide.get(i), i === 0, gain),
    ]);
    expect(printed.splice(0)).toEqual(['*/ -3 4294967295 2.5 1.0000000000000002 1 2.5']);
    const flood = parallelForEachAsync(on, extent(12_000), () => [
      [direct3dPrintf, direct3dErrorf],
      ([i]) => (i < 11_999 ? direct3dPrintf('%d', i) : direct3dErrorf('last is %d', i)),
    ]);
    expect((await failure(flood)).message).toBe('last is 11999');
    expect(new Set(printed.filter((line) => /^\d+$/.test(line))).size).toBeGreaterThanOrEqual(9_999);
    expect(printed).toContain('2000 more lines of kernel output were dropped.');
  });

  it('never runs a launch that is cancelled before it is submitted', async () => {
    const controller = new AbortController();
    const flag = arrayView(new Int32Array(1));
    const { signal } = controller;
    const endless = parallelForEachAsync(
      on,
      extent(1),
      () => [
        [flag],
        () => {
          while (flag.get(0) === 0);
        },
      ],
      { signal },
    );
    controller.abort();
    await failure(endless);
    const out = arrayView(new Int32Array(1));
    parallelForEach(on, out.extent, () => [[out], (i) => out.set(i, 7)]);
    expect([...(await out.toArrayAsync())]).toEqual([7]);
  });
});
