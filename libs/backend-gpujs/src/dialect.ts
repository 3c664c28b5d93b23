// What differs between gpu.js's modes, as far as generated code cares.
import type { Features } from '@tessamp/ir';

/** The gpu.js modes that can run kernels, best first. */
export const MODES = ['webgl2', 'webgl', 'headlessgl', 'webasm', 'cpu'] as const;

/** A gpu.js mode that can run kernels. */
export type GpujsMode = (typeof MODES)[number];

export interface Dialect {
  readonly mode: GpujsMode;
  /** Whether kernels become GLSL, where division is approximate and `min`, `max` and literals know no NaN. */
  readonly isGl: boolean;
  /** The loop iterations of one thread after which the driver may silently end its loops. */
  readonly loopLimit: number;
  /** Array arguments to one kernel. */
  readonly maxArrays: number;
}

/** By the time that code is printed, only its labels are left to remove. Its `f64` is a mark, or plain bits. */
export const PRINTED_FEATURES: Required<Features> = {
  binary64: true,
  calls: true,
  boundsChecks: true,
  bitOps: [],
  wideAtomics: false,
  fastArrays: true,
  labels: false,
};
