// The factory, and the way from an array to its `GPUBuffer`.
import { AmpError } from '@tessamp/lang';
import { Accelerator } from '@tessamp/runtime';
import { WebgpuBackend } from './backend.js';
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
  return new Accelerator(new WebgpuBackend(device ?? (await openDevice()), device !== undefined));
}
