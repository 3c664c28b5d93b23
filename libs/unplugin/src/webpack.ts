import { tessamp } from './index.js';

/** Writes the capture lists of tessamp kernels in a webpack build. */
const plugin: typeof tessamp.webpack = tessamp.webpack;
export default plugin;
