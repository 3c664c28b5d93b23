// The factory, and the way from an array to its `GPUBuffer`.
import type { CopySource, Readable } from '@tessamp/array';
import { AmpError, type DataType } from '@tessamp/lang';
import { Accelerator, type AcceleratorView } from '@tessamp/runtime';
import { backendOf, residentMemory } from '@tessamp/runtime/internal';
import { WebgpuBackend } from './backend.js';
import { cutsLoops } from './device/loop-limit.js';
import type { Memory } from './device/memory.js';
import { openDevice } from './device/open.js';

/** Options of `webgpuAccelerator`. */
export interface WebgpuOptions {
  /**
   * A device to share, for example with a renderer. Its limits are the accelerator's, and tessamp never destroys it.
   * By default the accelerator opens a device of its own, with the adapter's full compute limits.
   */
  readonly device?: GPUDevice | undefined;
}

/** Opens an accelerator that runs kernels as WGSL compute shaders: in a browser, or in Node with the `webgpu` package. */
export async function webgpuAccelerator({ device }: WebgpuOptions = {}): Promise<Accelerator> {
  if (device !== undefined && typeof device?.createComputePipelineAsync !== 'function') {
    throw new AmpError('`device` must be a GPUDevice: what `await adapter.requestDevice()` gives.');
  }
  const opened = device ?? (await openDevice());
  return new Accelerator(new WebgpuBackend(opened, device !== undefined, await cutsLoops(opened)));
}

/** Where an array or a view lies on its device. */
export interface GpuBufferRange {
  readonly device: GPUDevice;
  /** It can be bound as storage, vertex, index or indirect data, and copied. It stays tessamp's: do not destroy it. */
  readonly buffer: GPUBuffer;
  /** In bytes. The buffer may be larger than the range. */
  readonly offset: number;
  readonly size: number;
}

/**
 * Makes a contiguous array or view current on a WebGPU accelerator and gives its buffer, which is valid until the data
 * is disposed. It settles once all earlier launches are submitted, so commands that you submit then see their results.
 * With `'readWrite'`, what those commands write becomes the data's contents. A texture gives its packed levels, end to end.
 */
export async function gpuBufferOf(
  data: Readable<DataType> | CopySource,
  acceleratorView: AcceleratorView,
  access: 'read' | 'readWrite' = 'read',
): Promise<GpuBufferRange> {
  const backend = acceleratorView?.accelerator?.devicePath === 'webgpu' && backendOf(acceleratorView.accelerator);
  if (!(backend instanceof WebgpuBackend)) {
    throw new AmpError('The second argument must be a view of a `webgpu` accelerator, such as its `defaultView`.');
  }
  // A texture keeps its levels in one view.
  const elements = (data as { chain?: Readable } | undefined)?.chain ?? (data as Readable);
  if (access !== 'read' && (data as { access?: string } | undefined)?.access === 'read')
    throw new AmpError('This texture view is read-only. Pass the one it came from.', 'invalid-operation');
  const { memory, byteOffset, byteLength } = residentMemory(elements, acceleratorView, access);
  return { ...(await backend.expose(memory as Memory)), offset: byteOffset, size: byteLength };
}
