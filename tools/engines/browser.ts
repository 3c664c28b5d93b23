// Runs a module in a headless browser, and gives what its default export resolves to. The page posts that back, so any
// browser will do, with no driver for it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

const COMMANDS = {
  Firefox: (profile: string) => [process.env['FIREFOX'] ?? 'firefox-esr', '--headless', '--profile', profile],
  Chromium: (profile: string) => [
    process.env['CHROMIUM'] ?? 'chromium',
    ...'--headless --no-sandbox --remote-debugging-pipe --enable-unsafe-webgpu --enable-unsafe-swiftshader'.split(' '),
    `--user-data-dir=${profile}`,
  ],
};

export type BrowserName = keyof typeof COMMANDS;

export interface Page {
  /** The text of each script, by its path. `/main.js` is run. */
  readonly scripts: Readonly<Record<string, string | Buffer>>;
  /** The Content-Security-Policy header. */
  readonly policy?: string | undefined;
  /** The argument of the default export. */
  readonly argument?: unknown;
}

const ISOLATION = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };

/** Visits the pages in turn, each cross-origin isolated. */
export async function visit(browser: BrowserName, pages: readonly Page[]): Promise<unknown[]> {
  const results: unknown[] = [];
  const server = createServer(async (request, response) => {
    const page = pages[results.length];
    if (request.method === 'POST') {
      results.push(JSON.parse(await text(request)));
      response.end();
      return void (results.length === pages.length && server.emit('done'));
    }
    const runner = `
      const result = await import('/main.js').then((main) => main.default(${JSON.stringify(page?.argument)})).catch(String);
      await fetch('/', { method: 'POST', body: JSON.stringify(result) });
      location.reload();`;
    const script = request.url === '/run.js' ? runner : page?.scripts[request.url!];
    const policy = page?.policy && { 'content-security-policy': page.policy };
    const type = script ? 'text/javascript' : 'text/html';
    response.writeHead(200, { 'content-type': type, 'cache-control': 'no-store', ...ISOLATION, ...policy });
    response.end(
      script ?? (page && '<!doctype html><meta charset="utf-8"><script type="module" src="/run.js"></script>'),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const profile = mkdtempSync(join(tmpdir(), 'tessamp-browser-'));
  const [program, ...args] = COMMANDS[browser](profile);
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  // Without the two pipes that it takes for a debugger's, headless Chromium quits once the page has loaded.
  const stdio = ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] as const;
  const child = spawn(program!, [...args, address], { stdio: [...stdio], timeout: 280_000, detached: true });
  const exited = once(child, 'exit');
  try {
    await Promise.race([once(server, 'done'), exited]);
    if (results.length < pages.length) throw new Error(`${browser} ended on page ${results.length + 1}.`);
    return results;
  } finally {
    server.close().closeAllConnections();
    // A browser's other processes outlive the first, and would go on writing to the profile.
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, 'SIGKILL');
    await exited;
    await rm(profile, { recursive: true, maxRetries: 10 });
  }
}
