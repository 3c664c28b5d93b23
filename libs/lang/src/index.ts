export { f32FromBits, f32ToBits, f64FromBits, f64HighBits, f64LowBits, mulHi, umulHi } from './bits.js';
export { f32, f64, i32, u32 } from './casts.js';
export type { CompositeType, DataType, ValueOf, WideType } from './data-types.js';
export { type DebugSink, direct3dAbort, direct3dErrorf, direct3dPrintf, setDebugSink } from './debug.js';
export type { ElementArrays, ElementType, TypedArray } from './elements.js';
export {
  AcceleratorViewRemovedError,
  AmpError,
  CompileError,
  type ErrorCode,
  InvalidComputeDomainError,
  KernelError,
  type KernelErrorCode,
  OutOfMemoryError,
  type SourceLocation,
  UnsupportedFeatureError,
} from './errors.js';
export { kernelFunction } from './kernel-function.js';
