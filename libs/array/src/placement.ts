// What arrays and views need from an accelerator view, which the runtime implements.
import { AmpError } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import type { Device } from './memory/device.js';

/** How the host may touch data: C++ AMP's `access_type`. */
export type AccessType = 'none' | 'read' | 'write' | 'readWrite';

/** Where an accelerator view keeps arrays. It is plumbing between tessamp's packages, and may change in any release. */
export interface MemorySpace {
  readonly view: Placement;
  /** Absent on the `cpu` accelerator, whose memory is the host's. */
  readonly device: Device | undefined;
  /** The host's access to a new array. Throws if the accelerator cannot give what was asked. */
  grantAccess(wanted: AccessType | 'auto'): AccessType;
}

/** Somewhere to keep an array. `AcceleratorView` implements it. */
export interface StorageProvider {
  /** For tessamp's own use. */
  memorySpace(): MemorySpace;
}

/** `@tessamp/runtime` adds `view` to this, so that a {@link Placement} is an `AcceleratorView` wherever that exists. */
export interface PlacementTypes {
  provider: StorageProvider;
}

/** An `AcceleratorView`, which this package knows only as a {@link StorageProvider}. */
export type Placement = PlacementTypes extends { view: infer View } ? View : StorageProvider;

const ACCESS_TYPES: readonly unknown[] = ['none', 'read', 'write', 'readWrite'];

export function checkAccessType(value: unknown): asserts value is AccessType {
  if (ACCESS_TYPES.includes(value)) return;
  throw new AmpError(`Expected the access type 'none', 'read', 'write' or 'readWrite', got ${describeValue(value)}.`);
}

export function memorySpaceOf(view: unknown): MemorySpace {
  const provider = view as Partial<StorageProvider> | undefined;
  if (typeof provider?.memorySpace === 'function') return provider.memorySpace();
  throw new AmpError(`Expected an accelerator view, such as \`accelerator.defaultView\`, got ${describeValue(view)}.`);
}

/** What arrays and views ask of the runtime when they were given no accelerator view. */
export interface Defaults {
  /** The `cpu` accelerator's default view. */
  hostView(): Placement;
  /** The default accelerator's device, if there is one. Asking does not fix the default. */
  device(): Device | undefined;
  /** What `setDefaultCpuAccessType` chose on the default accelerator, if it was called. */
  chosenAccess(): AccessType | undefined;
}

export const runtime: { defaults: Defaults | undefined } = { defaults: undefined };

export function provideDefaults(defaults: Defaults): void {
  runtime.defaults = defaults;
}

export function hostView(): Placement {
  if (runtime.defaults) return runtime.defaults.hostView();
  throw new AmpError(
    'There is no accelerator yet. Import `arrayView` from `tessamp`, or make an accelerator first.',
    'accelerator-unavailable',
  );
}
