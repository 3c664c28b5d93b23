// Every library in Chromium, from the built files, laid out as npm installs them.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { build, createServer, type InlineConfig, preview, type PreviewServer, type ViteDevServer } from 'vite';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { ISOLATION, loggerInto, LOOPBACK, useChromium, visit } from './support.js';

const repository = join(import.meta.dirname, '../../..');
/** The build plugin runs in a bundler and the native back end in Node, not in a page. */
const LIBRARIES = readdirSync(join(repository, 'libs'))
  .filter((name) => name !== 'unplugin' && name !== 'backend-native')
  .map((name) => join(repository, 'libs', name))
  .map((folder) => ({ folder, ...JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) }));
const THIRD_PARTIES = {
  acorn: 'dist/acorn.mjs',
  'acorn-walk': 'dist/walk.mjs',
  'decimal.js': 'decimal.mjs',
  'gpu.js': 'dist/gpu-browser.min.js',
};

const browser = useChromium();
let root: string;

beforeAll(() => {
  root = mkdtempSync(join(tmpdir(), 'tessamp-page-'));
  const imports: Record<string, string> = {};
  for (const { folder, name, exports } of LIBRARIES) {
    for (const part of ['package.json', 'dist']) {
      cpSync(join(folder, part), join(root, 'node_modules', name, part), { recursive: true });
    }
    for (const [path, entry] of Object.entries<{ import?: { default: string } }>(exports)) {
      if (entry.import) imports[posix.join(name, path)] = posix.join('/node_modules', name, entry.import.default);
    }
  }
  for (const [name, file] of Object.entries(THIRD_PARTIES)) {
    symlinkSync(join(repository, 'node_modules', name), join(root, 'node_modules', name));
    imports[name] = `/node_modules/${name}/${file}`;
  }
  const lines = LIBRARIES.map(({ name }, k) => `import * as m${k} from '${name}'; libraries['${name}'] = m${k};`);
  writeFileSync(join(root, 'libraries.js'), ['export const libraries = {};', ...lines].join('\n'));
  cpSync(join(import.meta.dirname, 'fixtures/main.js'), join(root, 'main.js'));
  const page = (head: string) =>
    `<!doctype html><link rel="icon" href="data:,">${head}<script type="module" src="/main.js"></script>`;
  writeFileSync(join(root, 'index.html'), page(''));
  writeFileSync(join(root, 'plain.html'), page(`<script type="importmap">${JSON.stringify({ imports })}</script>`));
  writeFileSync(join(root, 'package.json'), '{ "type": "module" }');
});
afterAll(() => rmSync(root, { recursive: true }));

const WAYS: Record<string, (config: InlineConfig) => Promise<[ViteDevServer | PreviewServer, string]>> = {
  "Vite's development server": async (config) => [await (await createServer(config)).listen(), ''],
  'a Vite build': async (config) => {
    await build({ ...config, build: { chunkSizeWarningLimit: Infinity } });
    return [await preview(config), ''];
  },
  // A preview serves files as they are.
  'an import map': async (config) => [
    await preview({ ...config, root: repository, build: { outDir: root } }),
    'plain.html',
  ],
};

it.each([
  ["Vite's development server", true],
  ['a Vite build', true],
  ['an import map', true],
  ['an import map', false],
] as const)('loads and runs every library through %s, with isolation %s', async (way, isolated) => {
  const complaints: string[] = [];
  const listen = { ...LOOPBACK, headers: isolated ? ISOLATION : {} };
  const customLogger = loggerInto(complaints);
  const [server, path] = await WAYS[way]!({ root, configFile: false, customLogger, server: listen, preview: listen });
  try {
    const page = await visit(await browser(), server.resolvedUrls!.local[0] + path, complaints);
    const outcome = await page.evaluate('globalThis.outcome');
    expect(complaints).toEqual([]);

    const ran = (description: RegExp) => ({
      description: expect.stringMatching(description),
      values: [30, 20, 10, 0, 70, 60, 50, 40],
    });
    expect(outcome).toEqual({
      empty: [],
      polyfills: [],
      wasm: ran(isolated ? /SIMD on 2 threads$/ : /SIMD on one thread \(more need a cross-origin isolated page\)$/),
      reference: ran(/interpreter/),
      webgpu: ran(/^WebGPU on /),
      gpujs: ran(/^gpu\.js in webgl2 mode/),
      // Each 256 work-items count the odd numbers below 0, 1, …, 255.
      sumOfSteps: 256 * 127 * 128,
      ulpsFromE: 0,
    });
    expect(page.workers().length > 0).toBe(isolated);
    await page.close();
  } finally {
    await server.close();
  }
});
