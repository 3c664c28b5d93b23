// The workloads and the timing method, which load in a browser too. The command is cli.ts.
export { type Contender, plainJavaScript, tessampContenders } from './contenders.js';
export { Inputs } from './inputs.js';
export { measure } from './kernel-suite.js';
export { fastest } from './timing.js';
export { agrees, checksum, type Job, type Workload } from './workload.js';
export { STANDARD_WORKLOADS, VARIED_WORKLOADS } from './workloads/index.js';
