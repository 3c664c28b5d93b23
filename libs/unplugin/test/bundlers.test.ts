import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import forEsbuild from '@tessamp/unplugin/esbuild';
import forRollup from '@tessamp/unplugin/rollup';
import forVite from '@tessamp/unplugin/vite';
import forWebpack from '@tessamp/unplugin/webpack';
import { build, transform } from 'esbuild';
import { rollup } from 'rollup';
import { build as viteBuild } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import webpack from 'webpack';

const root = join(import.meta.dirname, 'fixture');
const entry = join(root, 'main.ts');
const folder = mkdtempSync(join(tmpdir(), 'tessamp-unplugin-'));
const library = join(folder, 'tessamp.mjs');
const conditions = ['@tessamp/source'];

beforeAll(async () => {
  const bundle = { bundle: true, format: 'esm', platform: 'node', conditions };
  await build({
    ...bundle,
    entryPoints: ['tessamp'],
    outfile: library,
    external: ['@tessamp/backend-gpujs', '@tessamp/backend-native', '@tessamp/backend-webgpu'],
  });
});
afterAll(() => rmSync(folder, { recursive: true }));

const BUNDLERS = {
  esbuild: (file) =>
    build({
      entryPoints: [entry],
      outfile: file,
      bundle: true,
      format: 'esm',
      target: 'es2018',
      minify: true,
      sourcemap: true,
      alias: { tessamp: library },
      external: [library],
      plugins: [forEsbuild({ root })],
    }),
  vite: () =>
    viteBuild({
      configFile: false,
      logLevel: 'error',
      root,
      plugins: [forVite({ root })],
      build: {
        ssr: entry,
        outDir: folder,
        emptyOutDir: false,
        minify: true,
        sourcemap: true,
        rolldownOptions: { external: ['tessamp'], output: { entryFileNames: 'vite.mjs', paths: { tessamp: library } } },
      },
    }),
  async rollup(file) {
    const typescript = {
      name: 'typescript',
      resolveId: (id) => (/^\.\/\w+\.js$/.test(id) ? join(root, id.replace('.js', '.ts')) : null),
      transform: (code) =>
        transform(code, { loader: 'ts', minifyIdentifiers: true, minifySyntax: true, sourcemap: true }),
    };
    const bundle = await rollup({ input: entry, external: ['tessamp'], plugins: [forRollup({ root }), typescript] });
    await bundle.write({ file, sourcemap: true, paths: { tessamp: library } });
  },
  async webpack() {
    const stats = await promisify(webpack)({
      mode: 'production',
      entry,
      devtool: 'source-map',
      experiments: { outputModule: true },
      output: { path: folder, filename: 'webpack.mjs', module: true },
      externals: { tessamp: `module ${library}` },
      resolve: { extensionAlias: { '.js': ['.ts'] } },
      module: { rules: [{ test: /\.ts$/, loader: join(import.meta.dirname, 'typescript-loader.cjs') }] },
      plugins: [forWebpack({ root })],
    });
    expect(stats.compilation.errors).toEqual([]);
  },
};

const lines = readFileSync(entry, 'utf8').split('\n');
function placeOf(text) {
  const line = lines.findIndex((candidate) => candidate.includes(text));
  return { file: 'main.ts', line: line + 1, column: lines[line].indexOf(text) + 1 };
}

describe.each(Object.keys(BUNDLERS))('a minified %s build', (name) => {
  const file = join(folder, `${name}.mjs`);
  let results;
  beforeAll(async () => {
    await BUNDLERS[name](file);
    results = JSON.parse(execFileSync(process.execPath, [file], { encoding: 'utf8' }));
  });

  test('captures variables, helpers, namespaces, enums and fields', () => {
    expect(results).toMatchObject({
      scaled: [5, 10, 15],
      nested: [-108, -111, -114],
      filled: [0, 7, 14],
      listed: [210, 212, 214, 212],
    });
  });

  test('takes helpers and classes from other modules, and drops the unused ones', () => {
    expect(results.measured).toEqual(results.measuredOnHost);
    expect(results.elsewhere.location).toMatchObject({ file: 'solids.ts', excerpt: expect.stringContaining('random') });
    expect(readFileSync(file, 'utf8')).not.toMatch(/1357\d/);
  });

  test("reports the user's file, line and names", () => {
    expect(results.refusal.location).toMatchObject(placeOf('Math.random()'));
    expect(results.race.location).toMatchObject(placeOf('total.set(position >> 1, position)'));
    expect(results.race.message).toMatch(/race.*`total`.*main\.ts:\d+.*total\.set\(position >> 1, position\)/s);
  });

  test('keeps the source map true', () => {
    const output = readFileSync(file, 'utf8').split('\n');
    const line = output.findIndex((text) => text.includes('console.log'));
    const map = new SourceMap(JSON.parse(readFileSync(`${file}.map`, 'utf8')));
    const { originalLine } = map.findEntry(line, output[line].indexOf('console.log'));
    expect(originalLine + 1).toBe(placeOf('console.log').line);
  });
});
