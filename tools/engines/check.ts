// `npm run engines:check`: the built packages on engines other than Node. It needs bun, deno, workerd, firefox-esr and
// chromium on the path.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, describe, it } from 'node:test';
import { build, type BuildOptions } from 'esbuild';
import { execute } from '../execute.js';
import { root } from '../workspace.js';
import { type BrowserName, type Page, visit } from './browser.js';

const scratch = mkdtempSync(join(tmpdir(), 'tessamp-engines-'));
after(() => rmSync(scratch, { recursive: true }));

const read = (path: string): Buffer => readFileSync(join(root, path));
const CONFORMANCE = ['apps/conformance/dist/cli.js', 'run', '--accelerator', 'wasm'];
const ALL_PASS = /[1-9]\d\d+ passed, 0 failed, 0 unsupported/;
const SCRIPTS = "script-src 'self'";

async function bundle(options: BuildOptions): Promise<string> {
  const { outputFiles } = await build({ ...options, bundle: true, format: 'esm', write: false });
  return outputFiles[0]!.text;
}

/** tools/engines/page.js under each set-up, and what it must say. */
async function checkPages(browser: BrowserName, gpus: string[]): Promise<void> {
  const scripts = {
    '/main.js': read('tools/engines/page.js'),
    '/standalone.js': read('libs/tessamp/dist/standalone.js'),
    '/gpu.js': read('node_modules/gpu.js/dist/gpu-browser.min.js'),
  };
  const works = /: 400\. KernelError: .*out of range[^]* launched at http:.*\/main\.js:\d+:\d+$/;
  const accelerators = ['wasm'];
  const cases: [Omit<Page, 'scripts'>, ...RegExp[]][] = [
    [{ argument: { accelerators: ['wasm', 'reference', ...gpus] } }, works],
    [{ argument: { accelerators }, policy: `${SCRIPTS} 'wasm-unsafe-eval'; worker-src 'none'` }, works],
    [{ argument: { accelerators, withoutSharedArrayBuffer: true } }, works, /one thread .*SharedArrayBuffer/],
    [{ argument: { accelerators }, policy: SCRIPTS }, /Add 'wasm-unsafe-eval'/],
    [{ argument: { accelerators: ['reference'] }, policy: SCRIPTS }, works],
  ];
  const results = await visit(
    browser,
    cases.map(([page]) => ({ ...page, scripts })),
  );
  for (const [k, [, ...patterns]] of cases.entries()) {
    assert.equal(typeof results[k], 'object', String(results[k]));
    for (const outcome of Object.values(results[k] as Record<string, string>)) {
      for (const pattern of patterns) assert.match(outcome, pattern);
    }
  }
}

describe('engines', { concurrency: 2 }, () => {
  it('Firefox passes the conformance suite', async () => {
    const contents = `
      import { runSuite } from '@tessamp/conformance';
      export default async () => (await runSuite(['wasm'])).accelerators[0];`;
    const scripts = { '/main.js': await bundle({ stdin: { contents, resolveDir: root } }) };
    const [run] = (await visit('Firefox', [{ scripts }])) as { results: { status: string }[] }[];
    assert.ok(run?.results?.length && run.results.length > 100, String(run));
    assert.deepEqual(
      run.results.filter(({ status }) => status !== 'pass'),
      [],
    );
  });

  it('Bun passes it, and on reference too, where it loses the payloads of NaNs', async () => {
    assert.match(await execute(root, 'bun', ...CONFORMANCE, '--accelerator', 'reference'), ALL_PASS);
  });

  it('Deno passes it, with no permission', async () => {
    assert.match(await execute(root, 'deno', 'run', '--no-prompt', '--no-lock', ...CONFORMANCE), ALL_PASS);
  });

  it('Firefox runs the standalone module', () => checkPages('Firefox', []));

  it('Chromium runs the standalone module', () => checkPages('Chromium', ['webgpu', 'gpujs']));

  it('workerd names a remedy that works', async () => {
    writeFileSync(join(scratch, 'worker.js'), await bundle({ entryPoints: [join(import.meta.dirname, 'worker.js')] }));
    const worker = '(modules = [(name = "worker", esModule = embed "worker.js")], compatibilityDate = "2025-09-01")';
    writeFileSync(
      join(scratch, 'config.capnp'),
      `using Workerd = import "/workerd/workerd.capnp";
      const config :Workerd.Config = (services = [(name = "main", worker = ${worker})]);`,
    );
    assert.match(await execute(scratch, 'workerd', 'test', 'config.capnp'), /setDefault\('reference'\).*\n0,1,4,9\n/);
  });
});
