// Makes the repository's root a working `tessamp`, for `npm install tessamp@git+…`. npm can install only a repository's
// root, and would look for its siblings on a registry. So the root's dist/ is tessamp's, and the built siblings lie in
// dist/node_modules, where Node, TypeScript and bundlers all find them and npm leaves them alone.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { manifestIn, needsOf, type Project, root, withSiblings } from '../workspace.js';

const dist = join(root, 'dist');

/** What comes from a registry must be asked for by the root's manifest, since npm reads no other. */
function checkRootManifest(contents: Project[]): void {
  const { dependencies, peerDependencies } = manifestIn(root);
  const declared = { ...dependencies, ...peerDependencies };
  for (const project of contents) {
    for (const name of needsOf(project)) {
      if (contents.some((sibling) => sibling.name === name) || name in declared) continue;
      throw new Error(`${project.name} needs ${name}: add it to the dependencies in the root package.json.`);
    }
  }
}

/** gpu.js is too large to come along, and a bundler would stop at the import of a package that is absent. */
function makeGpujsOptional(): void {
  const folder = join(dist, 'node_modules/@tessamp/backend-gpujs/dist');
  const code = readFileSync(join(folder, 'index.js'), 'utf8');
  writeFileSync(join(folder, 'index.js'), code.replaceAll('from "gpu.js"', 'from "./optional-gpujs.js"'));
  cpSync(join(import.meta.dirname, 'require-gpujs.cjs'), join(folder, 'require-gpujs.cjs'));
  // As esbuild writes it, which is the form that Jest's loader reads.
  const standIn = transformSync(readFileSync(join(import.meta.dirname, 'optional-gpujs.js'), 'utf8'), {
    format: 'esm',
  });
  writeFileSync(join(folder, 'optional-gpujs.js'), standIn.code);
}

/** Fills the root's dist/ from the built packages. */
export function assembleGitPackage(): void {
  const contents = withSiblings([
    'tessamp',
    '@tessamp/backend-gpujs',
    '@tessamp/backend-native',
    '@tessamp/backend-webgpu',
  ]);
  checkRootManifest(contents);
  rmSync(dist, { recursive: true, force: true });
  for (const { name, folder } of contents) {
    const home = name === 'tessamp' ? root : join(dist, 'node_modules', name);
    // Only tessamp itself is required by name, so only it needs the declarations for that.
    const filter = (path: string): boolean => home === root || !path.endsWith('.d.cts');
    cpSync(join(folder, 'dist'), join(home, 'dist'), { recursive: true, filter });
    if (home !== root) cpSync(join(folder, 'package.json'), join(home, 'package.json'));
  }
  // Not in the root's own manifest, where `sideEffects` would cover the examples and tools too.
  const { browser } = JSON.parse(readFileSync(join(root, 'libs/tessamp/package.json'), 'utf8')) as { browser: object };
  writeFileSync(join(dist, 'package.json'), JSON.stringify({ type: 'module', sideEffects: false, browser }));
  makeGpujsOptional();
}
