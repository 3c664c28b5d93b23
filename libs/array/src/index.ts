export { copy, copyAsync } from './copy.js';
export { array, type ArrayOption, arrayView } from './create.js';
export { CompletionFuture, type FutureStatus } from './future.js';
export type { AccessType, Placement, PlacementTypes, StorageProvider } from './placement.js';
export { struct, type StructType } from './struct.js';
export type {
  ArrayView,
  CopySource,
  CopyTarget,
  DeviceArray,
  ElementTypeOf,
  Float16Data,
  HostData,
  HostSource,
  Pixels,
  RankOf,
  Readable,
  ReadonlyArrayView,
  Ref,
  Rows,
  WideData,
  Writable,
} from './types.js';
