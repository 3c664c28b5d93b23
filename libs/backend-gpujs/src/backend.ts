// The `gpujs` accelerator's side of the back-end interface.
import { AmpError } from '@tessamp/lang';
import type { Backend } from '@tessamp/runtime';

export interface GpujsOptions {
  readonly mode?: 'webgl2' | 'webgl' | 'headlessgl' | 'webasm' | 'cpu';
  readonly gpu?: object;
}

export function createBackend(options: GpujsOptions): Backend {
  throw new AmpError(`The gpu.js back end cannot run in mode ${options.mode} yet.`, 'accelerator-unavailable');
}
