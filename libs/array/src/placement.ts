// What arrays and views need from an accelerator view, which the runtime implements.
import { AmpError } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import type { Device } from './device.js';

/** How the host may touch data: C++ AMP's `access_type`. */
export type AccessType = 'none' | 'read' | 'write' | 'readWrite';

/** An accelerator view's storage. It is plumbing between tessamp's packages, and may change in any release. */
export interface StorageSite {
  readonly view: Placement;
  /** Absent on the `cpu` accelerator, whose memory is the host's. */
  readonly device: Device | undefined;
  /** The host's access to a new array. Throws if the accelerator cannot give what was asked. */
  grantAccess(wanted: AccessType | 'auto'): AccessType;
}

/** Somewhere to keep an array. `AcceleratorView` implements it. */
export interface StorageProvider {
  /** For tessamp's own use. */
  storageSite(): StorageSite;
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

export function siteOf(view: unknown): StorageSite {
  const provider = view as Partial<StorageProvider> | undefined;
  if (typeof provider?.storageSite === 'function') return provider.storageSite();
  throw new AmpError(`Expected an accelerator view, such as \`accelerator.defaultView\`, got ${describeValue(view)}.`);
}

let findHostView: (() => Placement) | undefined;

/** Tells views where to find the `cpu` accelerator's default view. */
export function provideHostView(find: () => Placement): void {
  findHostView = find;
}

export function hostView(): Placement {
  if (findHostView) return findHostView();
  throw new AmpError(
    'There is no accelerator yet. Import `arrayView` from `tessamp`, or make an accelerator first.',
    'accelerator-unavailable',
  );
}
