import gpujs from 'gpu.js';
import {
  ampUninitialize,
  arrayView,
  explain,
  extent,
  openAccelerator,
  parallelForEach,
  parallelForEachAsync,
} from 'tessamp';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { gpujsAccelerator } from '../src/index.js';

const { GPU, CPUKernel, WebAssemblyKernel } = gpujs;

function double(on, length = 4) {
  const data = arrayView(Float32Array.from({ length }, (_, k) => k));
  parallelForEach(on, data.extent, () => [[data], (i) => data.set(i, 2 * data.get(i))]);
  const result = data.toArray();
  data.dispose();
  return result;
}

describe('opening', () => {
  test('takes webasm where there is no GL, and says so', () => {
    expect(gpujsAccelerator()).toMatchObject({ description: 'gpu.js in webasm mode, on the CPU', isEmulated: true });
  });

  test.each(['webgl2', 'webgl', 'headlessgl', 'gpu', 'webgpu'])('never gives another mode for %s', (mode) => {
    expect(() => gpujsAccelerator({ mode })).toThrow(expect.objectContaining({ code: 'accelerator-unavailable' }));
  });

  test('names a wrong option', () => {
    expect(() => gpujsAccelerator({ mode: 'fast' })).toThrow(/one of gpu, webgl2, .* but got fast/);
    expect(() => gpujsAccelerator({ gpu: {} })).toThrow(/instance of gpu.js's `GPU`/);
    expect(() => gpujsAccelerator({ gpu: new GPU({ mode: 'async' }) })).toThrow(/other than dev or async/);
    expect(() => gpujsAccelerator({ gpu: new GPU({ mode: 'cpu' }), mode: 'webasm' })).toThrow(/is in mode cpu/);
  });
});

describe.each([
  ['cpu', CPUKernel],
  ['webasm', WebAssemblyKernel],
])('a shared instance in %s mode', (mode, Kernel) => {
  test('runs that kernel class, and keeps its own kernels after disposal', () => {
    const gpu = new GPU({ mode });
    const own = gpu.createKernel('function () { return this.thread.x; }', { output: [2] });
    const accelerator = gpujsAccelerator({ gpu });
    expect([...double(accelerator.defaultView)]).toEqual([0, 2, 4, 6]);
    expect(gpu.kernels.length).toBeGreaterThan(1);
    expect(new Set(gpu.kernels.map((kernel) => kernel.constructor))).toEqual(new Set([Kernel]));
    accelerator.dispose();
    expect(gpu.kernels).toEqual([own.kernel]);
    expect([...own()]).toEqual([0, 1]);
  });

  test('loses its kernels to ampUninitialize', async () => {
    const gpu = new GPU({ mode });
    double((await openAccelerator('gpujs', { gpu })).defaultView);
    ampUninitialize();
    expect(gpu.kernels).toEqual([]);
  });
});

test('compiled kernels level off over varying extents', () => {
  const gpu = new GPU({ mode: 'cpu' });
  const on = gpujsAccelerator({ gpu }).defaultView;
  const created = vi.spyOn(gpu, 'createKernel');
  for (let length = 1; length <= 1000; length++) expect(double(on, length).at(-1)).toBe(2 * length - 2);
  expect(created.mock.calls.length).toBeLessThanOrEqual(2);
});

test('a kernel that never ends can be cancelled', async () => {
  const [on, out] = [gpujsAccelerator().defaultView, arrayView(new Int32Array(4))];
  const spin = () => [
    [out],
    (i) => {
      let n = 1;
      while (n !== out.get(i)) n |= 2;
      out.set(i, n);
    },
  ];
  await expect(parallelForEachAsync(on, out.extent, spin, { signal: AbortSignal.timeout(50) })).rejects.toThrow();
  expect([...double(on)]).toEqual([0, 2, 4, 6]);
});

describe('range analysis', () => {
  /** The number of gpu.js kernels that a launch runs, and whether any splits an integer into halves. */
  function cost(kernel, domain) {
    const gpu = new GPU({ mode: 'cpu' });
    const on = gpujsAccelerator({ gpu }).defaultView;
    const created = vi.spyOn(gpu, 'createKernel');
    parallelForEach(on, domain, kernel);
    on.wait();
    return {
      kernels: created.mock.calls.length,
      halves: created.mock.calls.some(([source]) => source.includes('65536')),
    };
  }

  let cells, out;
  beforeEach(() => {
    cells = arrayView(extent(3000, 50), new Uint8Array(150_000));
    out = arrayView(cells.extent, new Int32Array(150_000));
  });

  test('keeps a guarded stencil and its count in one kernel of single floats', () => {
    const kernel = () => [
      [cells, out],
      ([row, col]) => {
        let sum = 0;
        for (let y = row - 1; y <= row + 1; y++) {
          for (let x = col - 1; x <= col + 1; x++) if (y >= 0 && y < 3000 && x >= 0 && x < 50) sum += cells.get(y, x);
        }
        out.set(row, col, sum);
      },
    ];
    expect(cost(kernel, out.extent)).toEqual({ kernels: 1, halves: false });
  });

  test('adds a kernel for an access that it cannot prove, and halves for a hash', () => {
    const kernel = () => [[cells, out], (i) => out.set(i, Math.imul(cells.get(i[0], cells.get(i)) + i[1], 0x9e3779b9))];
    expect(cost(kernel, out.extent)).toEqual({ kernels: 2, halves: true });
  });

  test('explain says why a kernel needs passes', () => {
    const on = gpujsAccelerator().defaultView;
    const own = explain(on, out.extent, () => [[out], (i) => out.set(i, 1)]);
    const other = explain(on, out.extent, () => [[out], ([y, x]) => out.set(y, 49 - x, 1)]);
    expect(own.remarks.join()).toMatch(/one gpu.js kernel for each output/);
    expect(other.remarks.join()).toMatch(/because it writes `out` at other than its own index/);
    expect(other.code).toContain('this.thread.x');
  });
});

test('an integer that folds to a constant keeps no wider range', () => {
  const out = arrayView(new Int32Array(8));
  const { defaultView } = gpujsAccelerator({ mode: 'cpu' });
  parallelForEach(defaultView, out.extent, () => [[out], ([i]) => out.set(i, i | (i >>> 53))]);
  expect([...out.toArray()]).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});
