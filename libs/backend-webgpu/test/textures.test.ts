import { extent } from '@tessamp/extent';
import { texture, textureView } from '@tessamp/graphics';
import { parallelForEach } from '@tessamp/runtime';
import { float3, uint2 } from '@tessamp/vector';
import { expect, it } from 'vitest';
import { gpuBufferOf, gpuTextureOf, webgpuAccelerator } from '../src/index.js';
import { describeOnDevice } from './support.js';

const [MAP_READ, COPY_DST] = [1, 8];

async function readBack(device, size, encode) {
  const buffer = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encode(encoder, buffer);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(MAP_READ);
  return [...new Uint8Array(buffer.getMappedRange())];
}

describeOnDevice('a renderer', () => {
  it('gets the levels that kernels wrote, as a buffer or as a GPUTexture', async () => {
    const accelerator = await webgpuAccelerator();
    const on = accelerator.defaultView;
    // Only the first level has rows that WebGPU can copy together.
    const image = texture(extent(4, 128), uint2, { bits: 8, mipLevels: 2 });
    const levels = [0, 1].map((level) => {
      const view = textureView(image, { level });
      parallelForEach(on, view.extent, () => [
        [view, level, uint2],
        ([y, x]) => view.set(y, x, uint2(x, 10 * level + y)),
      ]);
      return [...view.extent.indices()].flatMap(([y, x]) => [x, 10 * level + y]);
    });
    const { device, buffer, offset, size } = await gpuBufferOf(image, on);
    expect(
      await readBack(device, size, (encoder, to) => encoder.copyBufferToBuffer(buffer, offset, to, 0, size)),
    ).toEqual(levels.flat());

    const made = await gpuTextureOf(image, on);
    expect([made.format, made.width, made.height, made.mipLevelCount]).toEqual(['rg8uint', 128, 4, 2]);
    for (const mipLevel of [0, 1]) {
      const bytes = await readBack(device, 1024 >> mipLevel, (encoder, to) =>
        encoder.copyTextureToBuffer({ texture: made, mipLevel }, { buffer: to, bytesPerRow: 256 }, [
          128 >> mipLevel,
          4 >> mipLevel,
        ]),
      );
      expect(bytes.filter((_, k) => k % 256 < 256 >> mipLevel)).toEqual(levels[mipLevel]);
    }
    await expect(gpuTextureOf(texture(extent(2), float3), on)).rejects.toThrow(/32-bit float3.*gpuBufferOf/);
    await expect(gpuTextureOf(texture(extent(2), 'f32', { mipLevels: 2 }), on)).rejects.toThrow(/WebGPU cannot hold/);
    accelerator.dispose();
  });
});
