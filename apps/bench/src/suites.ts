import { algorithmsSuite } from './algorithms/suite.js';
import { gpujsSuite } from './gpujs.js';
import { kernelSuite } from './kernel-suite.js';
import { gpujsContenders } from './peers/gpujs.js';
import { ispcContenders } from './peers/ispc.js';
import { runNativePeers } from './peers/native.js';
import type { Suite } from './suite.js';
import { webgpuSuite } from './webgpu.js';
import { STANDARD_WORKLOADS, VARIED_WORKLOADS } from './workloads/index.js';

/** The first runs when the command names nothing. */
export const SUITES: readonly Suite[] = [
  kernelSuite('standard', 'The ten standard workloads', STANDARD_WORKLOADS, {
    peers: async (session) => [...(await ispcContenders(session)), ...gpujsContenders],
    external: runNativePeers,
  }),
  kernelSuite('varied', 'Kernels of other shapes', VARIED_WORKLOADS),
  gpujsSuite,
  webgpuSuite,
  algorithmsSuite,
];
