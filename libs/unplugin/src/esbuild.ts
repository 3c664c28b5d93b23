import { tessamp } from './index.js';

/** Writes the capture lists of tessamp kernels in an esbuild build. */
const plugin: typeof tessamp.esbuild = tessamp.esbuild;
export default plugin;
