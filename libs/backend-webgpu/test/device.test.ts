// What the back end asks of its device, and what it makes of the device's failures.
import { execFileSync } from 'node:child_process';
import {
  AcceleratorViewRemovedError,
  type AcceleratorView,
  array,
  arrayView,
  extent,
  OutOfMemoryError,
  parallelForEach,
  parallelForEachAsync,
} from 'tessamp';
import { expect, it } from 'vitest';
import { gpuBufferOf, webgpuAccelerator } from '../src/index.js';
import { describeOnDevice, numbers, watchedDevice } from './support.js';

async function squares(on: AcceleratorView, length: number) {
  using out = arrayView(extent(length), 'i32');
  parallelForEach(on, out.extent, () => [[out], ([i]) => out.set(i, i * i)]);
  return [...(await out.toArrayAsync())];
}

describeOnDevice('the device', () => {
  it('gets no data, buffer or pipeline for 1,000 ping-pong launches, and one submission', async () => {
    const { device, calls } = await watchedDevice();
    const accelerator = await webgpuAccelerator({ device });
    let [from, to] = [arrayView(new Int32Array(20_000)), arrayView(new Int32Array(20_000))];
    const step = (amount: number) => {
      parallelForEach(accelerator.defaultView, to.extent, () => [
        [from, to, amount],
        (i) => to.set(i, from.get(i) + amount),
      ]);
      [from, to] = [to, from];
    };
    step(0);
    step(0);
    await accelerator.defaultView.createMarker();
    for (const list of Object.values(calls)) list.length = 0;
    accelerator.resetStatistics();
    for (let k = 0; k < 1000; k++) step(k);
    await accelerator.defaultView.createMarker();
    // The one write is the launches' parameters.
    expect(Object.entries(calls).flatMap(([name, list]) => list.map(() => name))).toEqual(['submit', 'writeBuffer']);
    expect(accelerator.statistics).toMatchObject({ bytesUploaded: 0, bytesDownloaded: 0 });
    expect([...(await from.toArrayAsync())]).toEqual(numbers(20_000, () => 499_500));
  });

  it('reuses buffers and pipelines as extents vary', async () => {
    const { device, calls } = await watchedDevice();
    const { defaultView } = await webgpuAccelerator({ device });
    calls['createComputePipelineAsync']!.length = 0;
    for (let length = 1; length <= 300; length++)
      expect((await squares(defaultView, length)).at(-1)).toBe((length - 1) ** 2);
    expect(calls['createComputePipelineAsync']).toHaveLength(1);
    expect(calls['createBuffer']!.length).toBeLessThan(16);
  });

  it('is given a head start, if it is a real GPU', async () => {
    const { device, calls } = await watchedDevice();
    Object.defineProperty(device, 'adapterInfo', { value: { vendor: 'any', isFallbackAdapter: false } });
    const on = (await webgpuAccelerator({ device })).defaultView;
    const count = arrayView(new Int32Array(1));
    calls['submit']!.length = 0;
    for (let k = 0; k < 7; k++) {
      parallelForEach(on, extent(2 ** 16), () => [
        [count],
        ([i]) => {
          for (let step = 1000 * i; step < 1000; step++) if (step === 0) count.set(0, count.get(0) + 1);
        },
      ]);
    }
    expect([...(await count.toArrayAsync())]).toEqual([7]);
    // One launch, then two, then four, and the read.
    expect(calls['submit']!.length).toBeGreaterThanOrEqual(3);
  });

  it("shares buffers with its user's commands, both ways, and leaves their error scopes alone", async () => {
    const { device } = await watchedDevice();
    const accelerator = await webgpuAccelerator({ device });
    const on = accelerator.defaultView;
    device.pushErrorScope('validation');
    const [points, copied] = [array(extent(8), 'i32', on), array(extent(4), 'i32', on)];
    parallelForEach(on, points.extent, () => [[points], ([i]) => points.set(i, 10 * i)]);
    const source = await gpuBufferOf(points.section([4], extent(4)), on);
    const target = await gpuBufferOf(copied, on, 'readWrite');
    expect([source.device === device, source.offset, source.size, source.buffer.usage & 32]).toEqual([
      true,
      16,
      16,
      32,
    ]);
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(source.buffer, source.offset, target.buffer, target.offset, source.size);
    device.queue.submit([encoder.finish()]);
    expect([...(await copied.toArrayAsync())]).toEqual([40, 50, 60, 70]);
    expect(await device.popErrorScope()).toBeNull();
    accelerator.dispose();
    expect(await squares((await webgpuAccelerator({ device })).defaultView, 3)).toEqual([0, 1, 4]);
  });

  it('refuses what is no device, and what is no WebGPU view', async () => {
    await expect(webgpuAccelerator({ device: {} as GPUDevice })).rejects.toThrow(/must be a GPUDevice/);
    await expect(gpuBufferOf(array(extent(1), 'f32'), undefined!)).rejects.toThrow(/view of a `webgpu` accelerator/);
  });

  it('reports a loss, and opens another for the next launch', async () => {
    const on = (await webgpuAccelerator()).defaultView;
    const kept = array(extent(4), new Int32Array([1, 2, 3, 4]), on);
    const { device } = await gpuBufferOf(kept, on);
    device.destroy();
    await expect(parallelForEachAsync(on, kept.extent, () => [[kept], (i) => kept.set(i, 0)])).rejects.toThrow(
      AcceleratorViewRemovedError,
    );
    await expect(kept.toArrayAsync()).rejects.toThrow();
    expect(await squares(on, 3)).toEqual([0, 1, 4]);
  });

  it('stays lost if it is shared', async () => {
    const { device } = await watchedDevice();
    const on = (await webgpuAccelerator({ device })).defaultView;
    await squares(on, 3);
    device.destroy();
    for (let k = 0; k < 2; k++) await expect(squares(on, 3)).rejects.toThrow(/lost[^]*Request a new device/);
  });

  it('fails only the work that needs a buffer it had no memory for', async () => {
    const { device } = await watchedDevice();
    const on = (await webgpuAccelerator({ device })).defaultView;
    // A driver with no memory left is not to be had on demand, so this one says so of any large buffer.
    const { createBuffer, popErrorScope } = device;
    const verdicts: (object | null)[] = [];
    device.createBuffer = (descriptor) => {
      if (descriptor.size > 2 ** 22) verdicts.push(null, { message: 'Out of device memory' });
      return createBuffer.call(device, descriptor);
    };
    const value = () =>
      popErrorScope.call(device).then(
        (
          (verdict) => (error) =>
            verdict ?? error
        )(verdicts.shift()),
      );
    Object.defineProperty(device, 'popErrorScope', { value });
    const large = array(extent(2 ** 21), 'f32', on);
    const failing = parallelForEachAsync(on, extent(1), () => [[large], (i) => large.set(i, 1)]);
    const outcomes = await Promise.allSettled([failing, squares(on, 3)]);
    expect(outcomes).toEqual([
      { status: 'rejected', reason: expect.any(OutOfMemoryError) },
      { status: 'fulfilled', value: [0, 1, 4] },
    ]);
    expect(() => array(extent(device.limits.maxStorageBufferBindingSize / 8 + 1), 'f64', on)).toThrow(OutOfMemoryError);
  });

  it('never has a validation error swallowed', async () => {
    const { device } = await watchedDevice();
    const on = (await webgpuAccelerator({ device })).defaultView;
    const data = array(extent(4), 'i32', on);
    (await gpuBufferOf(data, on)).buffer.destroy();
    await expect(parallelForEachAsync(on, data.extent, () => [[data], (i) => data.set(i, 1)])).rejects.toThrow(
      /destroyed/,
    );
    const { createShaderModule } = device;
    device.createShaderModule = () => createShaderModule.call(device, { code: 'fn broken(' });
    await expect(squares(on, 3)).rejects.toThrow(/failed to compile a kernel[^]*broken/);
  });

  it('lets a script that never disposes exit', () => {
    const script = `
      import { webgpuAccelerator } from '@tessamp/backend-webgpu';
      import { arrayView } from '@tessamp/array';
      import { parallelForEach } from '@tessamp/runtime';
      const [on, out] = [(await webgpuAccelerator()).defaultView, arrayView(new Int32Array(3))];
      parallelForEach(on, out.extent, () => [[out], ([i]) => out.set(i, i + 1)]);
      console.log((await out.toArrayAsync()).join());
      parallelForEach(on, out.extent, () => [[out], ([i]) => out.set(i, 0)]);`;
    const options = ['--import=tsx', '--conditions=@tessamp/source', '--input-type=module', '--eval', script];
    expect(execFileSync(process.execPath, options, { encoding: 'utf8', timeout: 60_000 })).toBe('1,2,3\n');
  });
});
