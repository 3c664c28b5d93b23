import { tessamp } from './index.js';

/** Writes the capture lists of tessamp kernels in a Rollup build. */
const plugin: typeof tessamp.rollup = tessamp.rollup;
export default plugin;
