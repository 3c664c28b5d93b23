// A user's project: an empty folder, what is installed in it, and the programs of consumer/ run there.
import assert from 'node:assert/strict';
import { cpSync, lstatSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { execute, npm } from '../execute.js';
import { root } from '../workspace.js';

/** Makes a project in a new folder under `parent`. `overrides` says where our packages are, in place of a registry. */
export function newProject(parent: string, overrides: Record<string, string> = {}): string {
  const folder = mkdtempSync(join(parent, 'project-'));
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, overrides }));
  return folder;
}

/** Runs `npm install` in a project. */
export async function install(folder: string, ...args: string[]): Promise<void> {
  await npm(folder, 'install', '--prefer-offline', '--no-audit', ...args);
}

/** The room that a project's dependencies take, in bytes, on a disk with blocks of 4 KiB. */
export function installedSize(folder: string): number {
  const modules = join(folder, 'node_modules');
  const paths = readdirSync(modules, { recursive: true, encoding: 'utf8' });
  return paths.reduce((sum, path) => sum + Math.ceil(lstatSync(join(modules, path)).size / 4096) * 4096, 0);
}

/** The bytes that a module takes when bundled for a browser, minified and gzipped. */
export async function bundledSize(folder: string, contents: string): Promise<number> {
  const stdin = { contents, resolveDir: folder };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: 'esm', write: false });
  return gzipSync(outputFiles[0]!.contents).length;
}

/** Runs consumer/program.mjs as it is, or bundled. Gives each optional accelerator's result, or its error message. */
export async function runProgram(
  folder: string,
  bundled = false,
): Promise<Record<'gpujs' | 'native' | 'webgpu', string>> {
  cpSync(join(root, 'tools/packages/consumer'), folder, { recursive: true });
  if (bundled) {
    await build({
      absWorkingDir: folder,
      entryPoints: ['program.mjs'],
      outfile: 'bundle.mjs',
      bundle: true,
      minify: true,
      format: 'esm',
      platform: 'node',
    });
  }
  return JSON.parse(await execute(folder, 'node', bundled ? 'bundle.mjs' : 'program.mjs'));
}

/** Compiles consumer/typed.ts as both kinds of module, with every declaration checked, and runs both. */
export async function runTypeScript(folder: string): Promise<void> {
  const files = ['typed.mts', 'typed.cts'];
  for (const file of files) cpSync(join(root, 'tools/packages/consumer/typed.ts'), join(folder, file));
  const options = ['--strict', '--module', 'node16', '--target', 'es2022', '--skipDefaultLibCheck'];
  await execute(folder, 'node', join(root, 'node_modules/typescript/bin/tsc'), ...options, ...files);
  for (const file of ['typed.mjs', 'typed.cjs']) assert.equal(await execute(folder, 'node', file), '1,2,3,4\n');
}
