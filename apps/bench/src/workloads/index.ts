import type { Workload } from '../workload.js';
import { hash, horner, transcendental } from './arithmetic.js';
import { fnv1a64, splitmix64 } from './bigints.js';
import { heat, life, sepia, transpose } from './grids.js';
import { collatz, gather, search, spmv } from './irregular.js';
import { blackScholes, blur, mandelbrot, nbody, saxpy } from './maps.js';
import { matmul, matmulTiled } from './matrices.js';
import { histogram, histogramTiled, reduce } from './reductions.js';
import { nbodyStruct, sepiaTexture } from './vectors.js';
import { mulMod, sumSquares } from './whole-numbers.js';

/** The ten workloads that the peers run too. */
export const STANDARD_WORKLOADS: readonly Workload[] = [
  saxpy,
  matmul,
  matmulTiled,
  blur,
  mandelbrot,
  nbody,
  blackScholes,
  reduce,
  histogram,
  histogramTiled,
];

/** Kernels of other shapes, which show whether the speed is general. */
export const VARIED_WORKLOADS: readonly Workload[] = [
  heat,
  life,
  transpose,
  sepia,
  hash,
  gather,
  spmv,
  search,
  collatz,
  transcendental,
  horner,
  sumSquares,
  mulMod,
  nbodyStruct,
  sepiaTexture,
  splitmix64,
  fnv1a64,
];
