// Builds the packages in the given folders, or the one in the working directory, from the `exports` of their manifests.
// Type checking is `npm run typecheck`'s job.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { forwarders } from './build/commonjs.mjs';
import { declarations } from './build/declarations.mjs';
import { browserModule, modules } from './build/modules.mjs';
import { standaloneModule } from './build/standalone.mjs';

const sourcesOf = (entries) => entries.map((entry) => entry['@tessamp/source']);
const builtFrom = (source) => source.replace(/^(\.\/)?src\/(.*)\.ts$/, '$2.js');

async function buildPackage(folder) {
  const { name, exports, bin = {} } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const entries = Object.values(exports).filter((entry) => entry['@tessamp/source']);
  const commands = Object.values(bin).map((path) => `src/${basename(path, '.js')}.ts`);
  const required = sourcesOf(entries.filter((entry) => entry.require)).map(builtFrom);

  const built = await modules(folder, [...sourcesOf(entries), ...commands]);
  const extras = name === 'tessamp' ? [...(await browserModule(folder)), await standaloneModule(folder)] : [];
  const files = [
    ...[...built, ...extras].map(({ path, text }) => [path, text]),
    ...(await declarations(folder, sourcesOf(entries.filter((entry) => entry.types ?? entry.import?.types)))),
    ...built.filter(({ path }) => required.includes(path)).flatMap(forwarders),
    ...(required.length > 0 ? [['jest.cjs', readFileSync(join(import.meta.dirname, 'build/jest.cjs'), 'utf8')]] : []),
  ];

  // Only now, so that a build that fails leaves the last good one.
  const dist = join(folder, 'dist');
  rmSync(dist, { recursive: true, force: true });
  for (const [path, text] of files) {
    mkdirSync(dirname(join(dist, path)), { recursive: true });
    writeFileSync(join(dist, path), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}

const folders = process.argv.length > 2 ? process.argv.slice(2) : ['.'];
await Promise.all(folders.map((folder) => buildPackage(resolve(folder))));
