export { copy, copyAsync } from './copy.js';
export { array, type ArrayOption, arrayView } from './create.js';
export { CompletionFuture, type FutureStatus } from './future.js';
export type { AccessType, Placement, PlacementTypes, StorageProvider } from './placement.js';
export type {
  ArrayView,
  DeviceArray,
  ElementTypeOf,
  HostData,
  HostSource,
  Pixels,
  Readable,
  ReadonlyArrayView,
  Ref,
  Writable,
} from './types.js';
