// Runs code in headless Chromium: bundles it from source, serves it on loopback, and hands over the page.
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { build } from 'esbuild';
import { type Browser, chromium, type Page } from 'playwright-core';
import type { TestContext } from 'vitest';

const CHROMIUM = process.env['CHROMIUM'] ?? '/usr/bin/chromium';

export interface PageOptions {
  /** A module's source, whose imports resolve from this folder. Its exports become `globalThis.main`. */
  readonly module?: string;
  readonly html?: string;
  /** Sends the COOP and COEP headers that shared memory needs. */
  readonly isolated?: boolean;
  /** More of Chromium's flags, such as `--enable-unsafe-webgpu`. */
  readonly args?: readonly string[];
}

/** Skips the test, with the reason, if there is no Chromium. In CI that is a failure. */
export function requireChromium({ skip }: TestContext): void {
  if (existsSync(CHROMIUM)) return;
  const reason = `There is no browser at ${CHROMIUM}. Install Debian's chromium, or set CHROMIUM.`;
  if (process.env['CI']) throw new Error(reason);
  skip(reason);
}

export function launchChromium(args: readonly string[] = []): Promise<Browser> {
  return chromium.launch({ executablePath: CHROMIUM, args: [...args] });
}

async function bundle(contents: string): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents, loader: 'ts', resolveDir: import.meta.dirname },
    bundle: true,
    write: false,
    format: 'esm',
    target: 'es2022',
    conditions: ['@tessamp/source'],
    logLevel: 'silent',
  });
  return outputFiles[0]!.text;
}

/** An uncaught error in the page fails the call. */
export async function withPage<T>(options: PageOptions, use: (page: Page) => Promise<T>): Promise<T> {
  const { html = '<!doctype html><title>test</title>', module, isolated, args = [] } = options;
  const script = module && (await bundle(module));
  const isolation = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };
  await using browser = await launchChromium(args);
  const server = createServer(({ url }, response) => {
    const [type, body] = url === '/main.js' ? ['text/javascript', script] : ['text/html', html];
    response.writeHead(200, { 'content-type': `${type}; charset=utf-8`, ...(isolated && isolation) }).end(body);
  });
  try {
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const page = await browser.newPage();
    const errors: Error[] = [];
    page.on('pageerror', (error) => errors.push(error));
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    // As text, since Vitest would rewrite an `import()` in a function.
    if (script) await page.evaluate("import('/main.js').then((main) => void (globalThis.main = main))");
    const result = await use(page);
    if (errors[0]) throw errors[0];
    return result;
  } finally {
    server.close();
  }
}
