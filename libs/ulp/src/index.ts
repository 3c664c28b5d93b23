export { createOracle } from './create-oracle.js';
export { type Format, ulp, ulpDistance } from './format.js';
export type { Real } from './formula/real.js';
export {
  type AssertOptions,
  assertUlp,
  type Measurable,
  measure,
  type Measurement,
  type MeasureOptions,
  type Sample,
} from './measure.js';
export type { Oracle, Output, Parameter, Range } from './oracle.js';
export { type OracleName, oracles } from './oracles.js';
export type { Expected } from './rounding.js';
export { sampleInputs, type SampleOptions } from './sample.js';
