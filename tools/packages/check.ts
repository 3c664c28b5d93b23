// `npm run pack:check`: packs every package, and uses each as someone would who has installed nothing else.
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, describe, it, type TestContext } from 'node:test';
import { pathToFileURL } from 'node:url';
import { readPage } from '../docs/pages.js';
import { runBlock } from '../docs/run.js';
import { execute } from '../execute.js';
import { entriesOf, type Project, published, root, withSiblings } from '../workspace.js';
import { bundledSize, install, installedSize, newProject, runProgram, runTypeScript } from './consumer.js';
import { problemsIn } from './lint.js';
import { pack } from './pack.js';

// Outside the repository, whose node_modules would supply whatever a package forgot to declare.
const scratch = mkdtempSync(join(tmpdir(), 'tessamp-packages-'));
after(() => rmSync(scratch, { recursive: true }));
const tarballs = await pack(published, scratch);

// gpu.js's optional `gl` is a hundred packages, and of no use unless its script compiles it.
const LEAN = ['--ignore-scripts', '--omit=optional'];

/** A little over its present size, so that whatever a bundler can no longer drop is noticed. */
const MAX_BUNDLE = 245_000;

function assertUnder(t: TestContext, what: string, bytes: number, limit: number): void {
  t.diagnostic(`${what}: ${bytes} bytes`);
  assert.ok(bytes < limit, `Expected ${what} to take under ${limit} bytes, got ${bytes}.`);
}

async function checkTessamp(
  t: TestContext,
  folder: string,
  remedies: { gpujs: RegExp; native: RegExp; webgpu: RegExp },
): Promise<void> {
  assertUnder(t, 'tessamp installed', installedSize(folder), 5_000_000);
  assert.ok(!existsSync(join(folder, 'node_modules/gpu.js')));
  for (const bundled of [false, true]) {
    const { gpujs, native, webgpu } = await runProgram(folder, bundled);
    assert.match(gpujs, remedies.gpujs);
    assert.match(native, remedies.native);
    assert.match(webgpu, remedies.webgpu);
  }
  await runTypeScript(folder);
}

const particulars: Record<string, (t: TestContext, folder: string) => Promise<void>> = {
  async tessamp(t, folder) {
    await checkTessamp(t, folder, {
      gpujs: /install @tessamp\/backend-gpujs/,
      native: /install @tessamp\/backend-native/,
      webgpu: /install @tessamp\/backend-webgpu/,
    });
    const first = readPage(join(root, 'README.md')).blocks.find((block) => block.runs)!;
    assertUnder(t, "the README's first program bundled", await bundledSize(folder, first.code), MAX_BUNDLE);
    assertUnder(t, "tessamp's extent bundled", await bundledSize(folder, "export { extent } from 'tessamp'"), 3000);
  },
  async '@tessamp/extent'(t, folder) {
    assertUnder(t, '@tessamp/extent bundled', await bundledSize(folder, "export * from '@tessamp/extent'"), 3000);
  },
  async '@tessamp/conformance'(_, folder) {
    const summary = await execute(folder, './node_modules/.bin/tessamp-conformance', 'run', 'IDX', '-a', 'reference');
    assert.match(summary, /[1-9]\d* passed, 0 failed/);
  },
};

async function installAlone({ name, peerDependencies = {} }: Project): Promise<string> {
  const siblings = Object.entries(tarballs).filter(([sibling]) => sibling !== name);
  const folder = newProject(scratch, Object.fromEntries(siblings.map(([sibling, path]) => [sibling, `file:${path}`])));
  const peers = Object.entries(peerDependencies).filter(([peer]) => !(peer in tarballs));
  // koffi's binary is an optional dependency of its own.
  const flags = name === '@tessamp/backend-native' ? ['--ignore-scripts'] : LEAN;
  await install(folder, ...flags, tarballs[name]!, ...peers.map(([peer, range]) => `${peer}@${range}`));
  return folder;
}

const SAME_EXPORTS = `for (const entry of process.argv.slice(1)) import(entry).then((imported) => {
  assert.notDeepEqual(Object.keys(imported), []);
  for (const [name, value] of Object.entries(imported)) assert.equal(require(entry)[name], value);
})`;

describe('installs', { concurrency: availableParallelism() }, () => {
  it('tessamp from the last commit, by its git address', async (t) => {
    const folder = newProject(scratch);
    await install(folder, `tessamp@git+${pathToFileURL(root).href}`);
    await checkTessamp(t, folder, {
      gpujs: /npm install gpu\.js/,
      native: /npm install koffi/,
      webgpu: /npm install webgpu/,
    });
    await install(folder, '--ignore-scripts', 'koffi');
    assert.equal((await runProgram(folder)).native, '0,1,4,9');
    await install(folder, ...LEAN, 'gpu.js', 'webgpu@0.6');
    const { gpujs, webgpu } = await runProgram(folder);
    assert.deepEqual([gpujs, webgpu], ['0,1,4,9', '0,1,4,9']);
  });

  it('under Jest, in its default set-up', async () => {
    const folder = newProject(scratch);
    const wanted = withSiblings([
      'tessamp',
      '@tessamp/algorithms',
      '@tessamp/backend-gpujs',
      '@tessamp/backend-native',
    ]);
    await install(folder, '--ignore-scripts', 'jest', ...wanted.map(({ name }) => tarballs[name]!));
    cpSync(join(root, 'tools/packages/consumer/jest.test.cjs'), join(folder, 'a.test.js'));
    await execute(folder, 'node', 'node_modules/jest/bin/jest.js');
  });

  for (const project of published) {
    it(project.name, async (t) => {
      assert.deepEqual(await problemsIn(tarballs[project.name]!), []);
      const folder = await installAlone(project);
      const example = readPage(join(project.folder, 'README.md')).blocks.find((block) => block.runs);
      assert.ok(example, 'Its README has no example that runs.');
      await runBlock(example, folder);
      await execute(folder, 'node', '-e', SAME_EXPORTS, ...entriesOf(project).map(({ specifier }) => specifier));
      await particulars[project.name]?.(t, folder);
    });
  }
});
