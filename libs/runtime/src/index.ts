export { Accelerator, ampUninitialize } from './accelerator.js';
export { AcceleratorView, type QueuingMode } from './accelerator-view.js';
export type { Backend, Capabilities, Launch, Pending } from './backend.js';
export type { LaunchOptions } from './options.js';
export {
  explain,
  type Explanation,
  type KernelOf,
  type Launcher,
  parallelForEach,
  parallelForEachAsync,
} from './parallel-for-each.js';
export type { LaunchListener, LaunchRecord, Statistics } from './statistics.js';
