// Plumbing between tessamp's packages. It may change in any release.
export { countOnes, countTrailingZeros, reverseBits } from './bits.js';
export { ABORT_MESSAGE, writeDebug } from './debug.js';
export { describeValue } from './describe.js';
export {
  ELEMENT_ARRAYS,
  elementSize,
  elementTypeOf,
  isElementType,
  type NumberType,
  type TypedArrayConstructor,
} from './elements.js';
export { environmentVariable } from './environment.js';
export { inlineFunction } from './inline-function.js';
export { checkFormat, formatMessage } from './format.js';
export { HOST_STAGE, hostOnly, staged } from './host-stage.js';
export {
  type AnyFunction,
  brandOf,
  type CaptureList,
  COORDINATES,
  type CoordinatesKind,
  DESCRIBE,
  FUNCTION,
  type FunctionBrand,
  intrinsic,
  isClass,
  libraryFunction,
  PROTOCOL_VERSION,
  rareFunction,
  readOrigin,
  sourceOf,
  textOf,
  VIEW,
  type ViewLayout,
  writeOrigin,
} from './protocol.js';
export { nearestName } from './spelling.js';
export {
  COMPOSITE,
  type Composite,
  compositeOf,
  describeVector,
  type Field,
  flatTypeOf,
  type Stage,
  type Staged,
  type StagedOp,
  VECTOR,
  type VectorKind,
} from './stage.js';
export { WIDE_ARRAYS, wideComposite, wideTypeOf, wordsIn } from './wide-types.js';
