import { tessamp } from './index.js';

/** Writes the capture lists of tessamp kernels in a Vite build. */
const plugin: typeof tessamp.vite = tessamp.vite;
export default plugin;
