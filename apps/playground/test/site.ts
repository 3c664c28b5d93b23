// Builds and serves the playground, and drives it as a visitor would.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { build, preview } from 'vite';
import { loggerInto, LOOPBACK } from './support.js';

export interface Site {
  /** As `npm run playground` and a host that reads `_headers` serve it. */
  readonly url: string;
  /** In a folder of a host that sends no special headers. */
  readonly plainUrl: string;
  close(): Promise<void>;
}

export async function serveSite(complaints: string[]): Promise<Site> {
  const folder = mkdtempSync(join(tmpdir(), 'tessamp-site-'));
  const customLogger = loggerInto(complaints);
  const config = {
    root: join(import.meta.dirname, '..'),
    customLogger,
    build: { outDir: join(folder, 'nested'), emptyOutDir: true },
  };
  await build(config);
  const servers = [
    await preview({ ...config, preview: LOOPBACK }),
    await preview({ ...config, configFile: false, build: { outDir: folder }, preview: LOOPBACK }),
  ];
  const [url, plain] = servers.map((server) => server.resolvedUrls!.local[0]!);
  return {
    url: url!,
    plainUrl: `${plain}nested/`,
    async close() {
      for (const server of servers) await server.close();
      rmSync(folder, { recursive: true });
    },
  };
}

export class Visitor {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  press(name: string) {
    return this.page.getByRole('button', { name, exact: true }).click();
  }

  /** Presses a button that asks first. */
  async answer(name: string, reply: 'accept' | 'dismiss') {
    await Promise.all([this.page.waitForEvent('dialog').then((dialog) => dialog[reply]()), this.press(name)]);
  }

  [Symbol.asyncDispose]() {
    return this.page.context().close();
  }

  async choose(example: string) {
    await this.page.getByLabel('Example').selectOption(example);
    // The page follows its address, which changes in a later task.
    await this.page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  }

  use(accelerator: string) {
    return this.page.getByRole('radio', { name: RegExp(`^${accelerator}`) }).check();
  }

  async type(text: string) {
    await this.page.getByRole('textbox', { name: 'The program' }).focus();
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.keyboard.insertText(text);
  }

  /** Types a program and runs it from the keyboard. */
  async run(text: string) {
    await this.type(text);
    await this.page.keyboard.press('ControlOrMeta+Enter');
  }

  async ending(id = 'status') {
    const status = this.page.locator(`#${id}`).filter({ hasText: /^(?!Running)./ });
    return status.innerText();
  }

  /** The first run's pixels. It does not wait for the repeats. */
  async pixels() {
    await this.page.locator('#times div, .problem').first().waitFor();
    const failure = await this.text('#failure');
    if (failure) throw new Error(failure);
    const bytes = await this.page.evaluate(() => {
      const canvas = document.querySelector('canvas')!;
      const { data } = canvas.getContext('2d')!.getImageData(0, 0, canvas.width, canvas.height);
      return new Uint8Array(data.buffer);
    });
    return bytes;
  }

  async text(selector: string) {
    return (await this.page.locator(selector).allTextContents()).join('\n');
  }

  /** The text that is underlined on each line of the editor. */
  marked(severity = 'error') {
    return this.page.$$eval(
      '.cm-line',
      (lines, name) =>
        lines.map((line) => [...line.querySelectorAll(name)].map((part) => part.textContent).join('')).filter(Boolean),
      `.cm-lintRange-${severity}`,
    );
  }
}
