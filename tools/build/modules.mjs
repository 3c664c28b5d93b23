// A package's ES modules. Node takes about a millisecond for each module that it opens, so a package with an `/internal`
// entry is all in that one file, and its siblings import nothing else.
import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { build } from 'esbuild';

const [INDEX, INTERNAL] = ['./src/index.ts', './src/internal.ts'];

function hasInternalEntry(name) {
  const manifest = join(import.meta.dirname, '../../node_modules', name, 'package.json');
  return existsSync(manifest) && './internal' in JSON.parse(readFileSync(manifest, 'utf8')).exports;
}

const mergedEntries = {
  name: 'merged-entries',
  setup(builder) {
    builder.onResolve({ filter: /^@tessamp\// }, ({ path, kind }) => {
      const isMerged = kind === 'import-statement' && hasInternalEntry(path);
      return { path: isMerged ? `${path}/internal` : path, external: true, sideEffects: false };
    });
    builder.onResolve({ filter: /^merged$/ }, ({ resolveDir }) => ({ path: resolveDir, namespace: 'merged' }));
    builder.onLoad({ filter: /./, namespace: 'merged' }, ({ path }) => ({
      contents: `export * from '${INDEX}'; export * from '${INTERNAL}';`,
      resolveDir: path,
    }));
  },
};

/** Gives `{ path, text, names }` for each file, with its path in dist and the names that it exports. */
async function bundle(folder, entryPoints, options) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: folder,
    entryPoints,
    outbase: 'src',
    outdir: 'dist',
    bundle: true,
    splitting: true,
    packages: 'external',
    format: 'esm',
    platform: 'neutral',
    target: 'es2022',
    logLevel: 'warning',
    metafile: true,
    write: false,
    plugins: [mergedEntries],
    ...options,
  });
  return outputFiles.map(({ path, text }) => {
    const inDist = relative(join(folder, 'dist'), path).replaceAll('\\', '/');
    return { path: inDist, text, names: metafile.outputs[`dist/${inDist}`].exports };
  });
}

/** The modules for these source files. */
export async function modules(folder, sources) {
  const define = { BROWSER_BUILD: 'undefined' };
  if (!sources.includes(INTERNAL)) return bundle(folder, sources, { define });
  const others = sources.filter((source) => source !== INDEX && source !== INTERNAL);
  const [files, [index], [internal]] = await Promise.all([
    bundle(folder, [{ in: 'merged', out: 'internal' }, ...others], { define }),
    ...[INDEX, INTERNAL].map((source) => bundle(folder, [source], { logLevel: 'error' })),
  ]);
  const { names } = files.find(({ path }) => path === internal.path);
  const clash = index.names.find((name) => !names.includes(name));
  if (clash) throw new Error(`The two entries of ${folder} export different things as ${clash}. Rename one.`);
  return [...files, { ...index, text: `export { ${index.names.join(', ')} } from "./internal.js";\n` }];
}

/** The main entry as the `browser` condition gives it. */
export function browserModule(folder) {
  return bundle(folder, [{ in: INDEX, out: 'browser' }], { define: { BROWSER_BUILD: 'true' }, splitting: false });
}
