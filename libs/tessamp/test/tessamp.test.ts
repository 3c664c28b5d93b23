import * as runtime from '@tessamp/runtime';
import { afterEach, expect, it, vi } from 'vitest';
import {
  Accelerator,
  AmpError,
  ampUninitialize,
  arrayView,
  extent,
  fastMath,
  openAccelerator,
  parallelForEach,
} from '../src/index.js';

afterEach(() => {
  ampUninitialize();
  vi.unstubAllEnvs();
  vi.doUnmock('@tessamp/backend-webgpu');
});

it('runs a tiled kernel on wasm with no set-up, and again after ampUninitialize', () => {
  for (let round = 0; round < 2; round++) {
    const view = arrayView(Float32Array.of(1, 4, 9, 16));
    parallelForEach(view.extent.tile(2), () => [
      [view, fastMath],
      (t) => {
        const pair = t.tileStatic('f32', 2);
        pair.set(t.local, view.get(t));
        t.barrier.wait();
        view.set(t, fastMath.sqrt(pair.get(1 - t.local[0])));
      },
    ]);
    expect([[...view.toArray()], new Accelerator('wasm').statistics.launches]).toEqual([[2, 1, 4, 3], 1]);
    ampUninitialize();
  }
});

it("shares its accelerators with code that uses the runtime's package", () => {
  expect(Accelerator).toBe(runtime.Accelerator);
  expect(runtime.Accelerator.getAll().map((one) => one.devicePath)).toEqual(['wasm', 'reference', 'cpu']);
});

it('runs a program under the checker when TESSAMP_ACCELERATOR says so', async () => {
  vi.stubEnv('TESSAMP_ACCELERATOR', 'reference');
  const view = arrayView(new Int32Array(1));
  expect(() => parallelForEach(extent(2), () => [[view], ([i]) => view.set(i >> 1, i)])).toThrow(/race/);
  expect((await openAccelerator('best')).devicePath).toBe('reference');
});

it('opens the shared accelerator without options, and a new one with them', async () => {
  const [shared, own] = [await openAccelerator('wasm'), await openAccelerator('wasm', { threads: 1 })];
  expect([shared === new Accelerator(), own === shared, Accelerator.getAll().includes(own)]).toEqual([
    true,
    false,
    true,
  ]);
  expect((await openAccelerator('reference', { seed: 7 })).description).toMatch(/seed 7/);
  await expect(openAccelerator('cuda')).rejects.toThrow(/"cuda"/);
});

it.each([
  [false, true, 'webgpu'],
  [true, true, 'native'],
  [true, false, 'wasm'],
])("'best' where the GPU's isEmulated is %s and a C compiler's presence %s is %s", async (isEmulated, hasCc, name) => {
  const { blocking } = await import('../../runtime/test/devices.js');
  vi.doMock('@tessamp/backend-webgpu', () => ({
    webgpuAccelerator: async () => blocking({ devicePath: 'webgpu', isEmulated }),
  }));
  vi.doMock('@tessamp/backend-native', () => ({
    nativeAccelerator() {
      if (!hasCc) throw new AmpError('There is no C compiler.', 'accelerator-unavailable');
      return blocking({ devicePath: 'native' });
    },
  }));
  const best = await openAccelerator('best');
  expect(best.devicePath).toBe(name);
  if (!hasCc) return expect(openAccelerator('native')).rejects.toThrow('There is no C compiler.');
  const shared = await openAccelerator('native');
  expect([shared === best, shared === (await openAccelerator('native', {}))]).toEqual([name === 'native', false]);
  shared.dispose();
  expect(await openAccelerator('native')).not.toBe(shared);
});

it('exports every value of the packages that it gathers', async () => {
  const everything = await import('../src/index.js');
  for (const name of ['lang', 'extent', 'array', 'tiling', 'atomics', 'vector', 'graphics', 'runtime']) {
    for (const [key, value] of Object.entries(await import(`../../${name}/src/index.ts`)))
      expect(everything[key], key).toBe(value);
  }
});
