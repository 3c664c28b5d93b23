// Each toolchain builds a project with its usual settings and no tessamp plugin, and gives the arguments that run it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as swc from '@swc/core';
import * as esbuild from 'esbuild';
import * as terser from 'terser';
import ts from 'typescript';
import * as vite from 'vite';
import webpack from 'webpack';
import { root } from '../../../tools/workspace.js';
import type { Project } from './project.js';

type Toolchain = (project: Project) => string[] | Promise<string[]>;

const BUNDLE = 'dist/main.js';
/** Both load native code. */
const NATIVE = ['gpu.js', 'webgpu'];

/** Writes a file beside each source file, and gives the one to run. */
function transpile(project: Project, convert: (source: string) => string, extension = '.js'): string[] {
  for (const file of readdirSync(project.path('src'), { recursive: true })) {
    if (!file.endsWith('.ts') || file.includes('node_modules')) continue;
    project.write(`src/${file.replace(/\.ts$/, extension)}`, convert(project.read(`src/${file}`)));
  }
  return [`src/main${extension}`];
}

function tsc(project: Project, compilerOptions) {
  return transpile(project, (source) => ts.transpileModule(source, { compilerOptions }).outputText);
}

function withSwc(project: Project, target, module) {
  const options = { swcrc: false, jsc: { parser: { syntax: 'typescript' }, target }, module };
  return transpile(project, (source) => swc.transformSync(source, options).code);
}

function asCommonJs(project: Project): void {
  project.write('package.json', '{ "type": "commonjs" }');
}

async function withEsbuild(project: Project, options: esbuild.BuildOptions) {
  const files = { absWorkingDir: project.folder, entryPoints: ['src/main.ts'], outfile: BUNDLE };
  await esbuild.build({ ...files, bundle: true, format: 'esm', platform: 'node', external: NATIVE, ...options });
  return [BUNDLE];
}

/** One module with every name in one scope, which gives a minifier most to inline. */
async function minified(project: Project, minify) {
  await withVite(project, false);
  project.write(BUNDLE, (await minify(project.read(BUNDLE))).code);
  return [BUNDLE];
}

async function withVite(project: Project, minify: boolean) {
  await vite.build({
    root: project.folder,
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true, external: NATIVE },
    build: { ssr: 'src/main.ts', minify, rolldownOptions: { output: { codeSplitting: minify } } },
  });
  return [BUNDLE];
}

function vitest(project: Project, provider: string): string[] {
  const coverage = { enabled: true, provider, reporter: ['json-summary'] };
  project.write('vitest.config.js', `export default ${JSON.stringify({ test: { coverage, testTimeout: 0 } })};`);
  project.write(
    'program.test.js',
    "import { test } from 'vitest'; import { runInNode } from './src/in-node.ts'; test('it runs', runInNode);",
  );
  return [join(root, 'node_modules/vitest/vitest.mjs'), 'run'];
}

/** These leave the installed packages as they are. */
export const TRANSPILERS: Record<string, Toolchain> = {
  'plain Node': (project) => tsc(project, { target: 'esnext', module: 'esnext' }),
  ...(process.features.typescript && {
    "Node's type stripping": (project) => transpile(project, (source) => source.replaceAll(".js';", ".ts';"), '.ts'),
  }),
  tsx: () => ['--import', 'tsx', 'src/main.ts'],
  'tsc to CommonJS and ES2018': (project) => (
    asCommonJs(project),
    tsc(project, { target: 'es2018', module: 'commonjs' })
  ),
  'swc to CommonJS and ES2018': (project) => (asCommonJs(project), withSwc(project, 'es2018', { type: 'commonjs' })),
};

export const COVERAGE: Record<string, Toolchain> = {
  'Vitest with Istanbul coverage': (project) => vitest(project, 'istanbul'),
  'Vitest with V8 coverage': (project) => vitest(project, 'v8'),
};

/** These rewrite tessamp too. */
export const BUNDLERS: Record<string, Toolchain> = {
  'esbuild, minified': (project) => withEsbuild(project, { minify: true }),
  'esbuild, minified to ES2018 with keepNames': (project) =>
    withEsbuild(project, {
      minify: true,
      keepNames: true,
      target: 'es2018',
      supported: { bigint: true, 'dynamic-import': true },
    }),
  terser: (project) => minified(project, (code) => terser.minify(code, { module: true })),
  "swc's minifier": (project) =>
    minified(project, (code) => swc.minify(code, { module: true, compress: true, mangle: true })),
  'Vite, for production': (project) => withVite(project, true),
  async 'webpack, for production'(project) {
    withSwc(project, 'es2022', { type: 'es6' });
    const { compilation } = await promisify(webpack)({
      mode: 'production',
      target: 'node20',
      context: project.folder,
      entry: './src/main.js',
      output: { path: project.path('dist'), filename: '[name].cjs' },
      externals: Object.fromEntries(NATIVE.map((name) => [name, `import ${name}`])),
    });
    if (compilation.errors[0]) throw compilation.errors[0];
    return ['dist/main.cjs'];
  },
};

/** Builds a module for a page, which leaves `run` on `globalThis`. */
export async function buildForBrowser(project: Project): Promise<void> {
  project.write('page.js', "import { run } from './src/program.ts'; globalThis.run = run;");
  await vite.build({
    root: project.folder,
    configFile: false,
    logLevel: 'error',
    build: { rolldownOptions: { input: 'page.js', output: { entryFileNames: 'assets/page.js' } } },
  });
}
