export * from '@tessamp/atomics';
export * from '@tessamp/extent';
export * from '@tessamp/lang';
export * from '@tessamp/tiling';
export { CompletionFuture, copy, copyAsync } from '@tessamp/array';
export type {
  AccessType,
  ArrayOption,
  ArrayView,
  DeviceArray,
  ElementTypeOf,
  FutureStatus,
  HostData,
  HostSource,
  Pixels,
  Readable,
  ReadonlyArrayView,
  Ref,
  Writable,
} from '@tessamp/array';
export { fastMath } from '@tessamp/math-fast';
export { FP_INFINITE, FP_NAN, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, preciseMath } from '@tessamp/math-precise';
export { AcceleratorView, ampUninitialize } from '@tessamp/runtime';
export type {
  Backend,
  Capabilities,
  Explanation,
  KernelOf,
  Launch,
  Launcher,
  LaunchListener,
  LaunchOptions,
  LaunchRecord,
  Pending,
  QueuingMode,
  Statistics,
} from '@tessamp/runtime';
export { type AcceleratorName, type AcceleratorOptions, openAccelerator } from './open.js';
export { Accelerator, array, arrayView, explain, parallelForEach, parallelForEachAsync } from './stock.js';
