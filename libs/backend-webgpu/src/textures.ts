// The way from a texture to a `GPUTexture`, for a renderer's own samplers.
import type { CopySource } from '@tessamp/array';
import { AmpError, UnsupportedFeatureError } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import type { AcceleratorView } from '@tessamp/runtime';
import { gpuBufferOf } from './accelerator.js';

/** What this package reads of a texture or a view. */
interface Levels {
  readonly format: string;
  readonly bitsPerScalarElement: number;
  readonly elementType: string | { readonly valueType: string; readonly size: number };
  readonly extents: readonly (readonly number[])[];
}

const CHANNELS: Readonly<Record<number, string>> = { 1: 'r', 2: 'rg', 4: 'rgba' };
const KINDS: Readonly<Record<string, string>> = {
  i32: 'sint',
  int: 'sint',
  u32: 'uint',
  uint: 'uint',
  f32: 'float',
  float: 'float',
  norm: 'snorm',
  unorm: 'unorm',
};
/** WebGPU copies several rows at once only at this pitch. */
const ROW_ALIGNMENT = 256;
/** The flags of `GPUTextureUsage`, which is no global in Node. */
const [COPY_SRC, COPY_DST, TEXTURE_BINDING] = [1, 2, 4];

/**
 * Copies a texture's or a view's levels into a new `GPUTexture` of the matching format, without leaving the device. It
 * holds the results of all earlier launches, and is yours to destroy. `usage` adds to binding and copying.
 */
export async function gpuTextureOf(
  texture: CopySource,
  acceleratorView: AcceleratorView,
  usage: GPUTextureUsageFlags = 0,
): Promise<GPUTexture> {
  const { format: name, bitsPerScalarElement: bits, elementType, extents } = (texture ?? {}) as unknown as Levels;
  if (!Array.isArray(extents)) throw new AmpError(`Expected a texture or its view, got ${describeValue(texture)}.`);
  const { valueType, size } = typeof elementType === 'string' ? { valueType: elementType, size: 1 } : elementType;
  const refusal = (reason: string): Error =>
    new UnsupportedFeatureError(`WebGPU cannot hold this texture of ${name}: ${reason} Use \`gpuBufferOf\`.`);
  if (!CHANNELS[size] || !KINDS[valueType]) throw refusal('it has no formats of three components or of doubles.');
  const { device, buffer, offset } = await gpuBufferOf(texture, acceleratorView);
  const sizes = (extents as Levels['extents']).map((lengths) => [...lengths].reverse() as [number, number?, number?]);
  const format = `${CHANNELS[size]}${bits}${KINDS[valueType]}` as GPUTextureFormat;
  if (/16.norm/.test(format) && !device.features.has('texture-formats-tier1'))
    throw refusal(`'${format}' needs a device with the feature 'texture-formats-tier1'.`);

  device.pushErrorScope('validation');
  const made = device.createTexture({
    size: sizes[0] as number[],
    dimension: `${sizes[0]!.length}d`,
    format,
    mipLevelCount: sizes.length,
    usage: usage | COPY_SRC | COPY_DST | TEXTURE_BINDING,
  });
  const encoder = device.createCommandEncoder();
  let at = offset;
  sizes.forEach(([width, height = 1, depth = 1], mipLevel) => {
    const bytesPerRow = (width * size * bits) / 8;
    if (bytesPerRow % ROW_ALIGNMENT === 0) {
      encoder.copyBufferToTexture(
        { buffer, offset: at, bytesPerRow, rowsPerImage: height },
        { texture: made, mipLevel },
        [width, height, depth],
      );
    } else {
      for (let row = 0; row < height * depth; row++) {
        const origin = [0, row % height, Math.floor(row / height)];
        encoder.copyBufferToTexture({ buffer, offset: at + row * bytesPerRow }, { texture: made, mipLevel, origin }, [
          width,
        ]);
      }
    }
    at += bytesPerRow * height * depth;
  });
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (!error) return made;
  made.destroy();
  throw refusal(error.message.split('\n')[0]!);
}
