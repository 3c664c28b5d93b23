// What both of the package's entries export unchanged.
export type { AccumulationOptions } from './combination.js';
export type { FftOptions } from './fft.js';
export type { ElementFunction, KernelFunction, Operation } from './functions.js';
export type { HistogramOptions } from './histogram.js';
export type { MatmulOptions } from './matmul.js';
export type { Destination, ElementOf, Source } from './operands.js';
export type { AlgorithmOptions } from './options.js';
export { philox, type PhiloxBlock, type Random, random, uniformFloat } from './random.js';
export type { TopK, TopKOptions } from './top-k.js';
export type { TransposeOptions } from './transpose.js';
