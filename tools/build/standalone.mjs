// tessamp/dist/standalone.js: one ES module with no imports, for a page that has no bundler. It holds the algorithms and
// both GPU back ends too, since a page could not add packages that import tessamp's parts by name.
import { build } from 'esbuild';

const ENTRY = `
  export * from 'tessamp';
  export * as algorithms from '@tessamp/algorithms';
  export { gpuBufferOf, gpuTextureOf } from '@tessamp/backend-webgpu';`;

/** gpu.js comes from a script element of its own, and the back end finds the global that it defines. */
const withoutGpujs = {
  name: 'without-gpu.js',
  setup(builder) {
    builder.onResolve({ filter: /^gpu\.js$/ }, ({ path }) => ({ path, namespace: 'absent' }));
    builder.onLoad({ filter: /./, namespace: 'absent' }, () => ({ contents: 'export default undefined;' }));
  },
};

export async function standaloneModule(folder) {
  const { outputFiles } = await build({
    stdin: { contents: ENTRY, resolveDir: folder },
    conditions: ['@tessamp/source'],
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    logLevel: 'warning',
    write: false,
    plugins: [withoutGpujs],
  });
  return { path: 'standalone.js', text: outputFiles[0].text };
}
