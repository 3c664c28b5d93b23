// Builds the packages in the given folders, or the one in the working directory. Each entry becomes one bundle, since
// Node pays for every module it opens. Type checking is `npm run typecheck`'s job.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';
import ts from 'typescript';

/** The declarations of the entries and of the files that those refer to, as [path in dist, text]. */
function* declarations(folder, entries) {
  const files = new Set(entries.map((entry) => join(folder, entry)));
  for (const fileName of files) {
    const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(fileName, 'utf8'), {
      fileName,
      reportDiagnostics: true,
      compilerOptions: { target: ts.ScriptTarget.ES2022, strict: true, stripInternal: true },
    });
    if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));
    for (const { fileName: specifier } of ts.preProcessFile(outputText).importedFiles) {
      if (specifier.startsWith('.')) files.add(join(dirname(fileName), specifier.replace(/\.js$/, '.ts')));
    }
    yield [relative(join(folder, 'src'), fileName).replace(/\.ts$/, '.d.ts'), outputText];
  }
}

/** What `require` finds. It hands on the ES module, so a program that uses both has one copy of every class and cache. */
function* forwarders(entry, names) {
  const [path, target] = [relative('src', entry).replace(/\.ts$/, ''), `'./${basename(entry, '.ts')}.js'`];
  const ignore = '// @ts-ignore: Node can require an ES module, but `module: node16` does not know it.';
  const declare = (clause) => `${ignore}\nexport ${clause} from ${target};\n`;
  if (names.includes('default')) {
    // Spelled out, since tools that read CommonJS without running it must see the default to believe in it.
    const lines = names.map((name) => `exports.${name} = require(${target}).${name};\n`);
    yield [`${path}.cjs`, `Object.defineProperty(exports, '__esModule', { value: true });\n${lines.join('')}`];
    yield [`${path}.d.cts`, declare('*') + declare('{ default }')];
  } else {
    yield [`${path}.cjs`, `module.exports = require(${target});\n`];
    yield [`${path}.d.cts`, declare('*')];
  }
}

async function buildPackage(folder) {
  const { exports, bin = {} } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const entries = Object.values(exports).filter((entry) => entry['@tessamp/source']);
  const sources = (chosen) => chosen.map((entry) => entry['@tessamp/source']);
  const commands = Object.values(bin).map((path) => path.replace(/dist\/(.*)\.js$/, 'src/$1.ts'));
  const dist = join(folder, 'dist');

  const { outputFiles, metafile } = await build({
    absWorkingDir: folder,
    entryPoints: [...sources(entries), ...commands],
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
  });
  const files = [
    ...outputFiles.map(({ path, text }) => [relative(dist, path), text]),
    ...declarations(folder, sources(entries.filter((entry) => entry.types ?? entry.import?.types))),
    ...sources(entries.filter((entry) => entry.require)).flatMap((entry) => {
      const output = Object.values(metafile.outputs).find(({ entryPoint }) => `./${entryPoint}` === entry);
      return [...forwarders(entry, output.exports)];
    }),
  ];

  // Only now, so that a build that fails leaves the last good one.
  rmSync(dist, { recursive: true, force: true });
  for (const [path, text] of files) {
    mkdirSync(dirname(join(dist, path)), { recursive: true });
    writeFileSync(join(dist, path), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}

const folders = process.argv.length > 2 ? process.argv.slice(2) : ['.'];
await Promise.all(folders.map((folder) => buildPackage(resolve(folder))));
