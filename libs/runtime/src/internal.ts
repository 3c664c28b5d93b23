// Plumbing between tessamp's packages. It may change in any release.
import type { AccessType, Readable } from '@tessamp/array';
import { layoutOf, pin } from '@tessamp/array/internal';
import { AmpError, type DataType } from '@tessamp/lang';
import { describeValue, elementSize } from '@tessamp/lang/internal';
import { type Accelerator, connectArrays } from './accelerator.js';
import { type AcceleratorView, type Target, targetOf } from './accelerator-view.js';
import type { Backend } from './backend.js';
import type { Engine } from './engine.js';
import { offer } from './registry.js';

export { BackgroundLaunch } from './background.js';
export { resolveKernel } from './kernels.js';
export { launchStep } from './parallel-for-each.js';

function engineOf({ engine }: Target): Engine {
  if (engine) return engine;
  throw new AmpError('The "cpu" accelerator is host memory, and has no back end.', 'invalid-operation');
}

export function backendOf(accelerator: Accelerator): Backend {
  return engineOf(targetOf(accelerator.defaultView)).backend;
}

export interface ResidentMemory {
  /** What the back end's `allocate` gave. */
  readonly memory: unknown;
  readonly byteOffset: number;
  readonly byteLength: number;
}

/**
 * Makes a contiguous array or view current on an accelerator, and gives its memory there, which is not evicted until
 * the data is disposed. With `'readWrite'`, what the caller then writes to that memory counts as the contents.
 */
export function residentMemory(
  data: Readable<DataType>,
  view: AcceleratorView,
  access: AccessType = 'read',
): ResidentMemory {
  const layout = layoutOf(data);
  if (!layout) throw new AmpError(`Expected an array or a view, got ${describeValue(data)}.`);
  layout.checkContiguous('Access to device memory');
  const target = targetOf(view);
  const { device } = engineOf(target);
  if (layout.storage.kind === 'array' && !layout.storage.home) layout.storage.bind(target);
  const size = elementSize(layout.elementType);
  const { memory } = pin(layout, device, access);
  return { memory, byteOffset: layout.offset * size, byteLength: layout.byteLength };
}

/** Names accelerators to be made at first use, and again after `ampUninitialize`. The first becomes the default. */
export function offerAccelerators(factories: Readonly<Record<string, () => Accelerator>>): void {
  offer(factories);
  connectArrays();
}
