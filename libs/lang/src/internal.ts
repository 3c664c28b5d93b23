// Plumbing between tessamp's packages. It may change in any release.
export { ABORT_MESSAGE, writeDebug } from './debug.js';
export { describeValue } from './describe.js';
export { ELEMENT_ARRAYS, elementSize, elementTypeOf, isElementType, type TypedArrayConstructor } from './elements.js';
export { checkFormat, formatMessage } from './format.js';
export {
  type AnyFunction,
  brandOf,
  type CaptureList,
  COORDINATES,
  type CoordinatesKind,
  FUNCTION,
  type FunctionBrand,
  intrinsic,
  libraryFunction,
  type NumberType,
  PROTOCOL_VERSION,
  rareFunction,
  readOrigin,
  sourceOf,
  VIEW,
  type ViewLayout,
  writeOrigin,
} from './protocol.js';
