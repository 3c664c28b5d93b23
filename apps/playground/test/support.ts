import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { createLogger, type Logger } from 'vite';
import { afterAll, beforeEach } from 'vitest';
import { launchChromium, requireChromium } from '../../conformance/test/chromium.js';

export const LOOPBACK = { host: '127.0.0.1', port: 0 };
export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** One browser with WebGPU for all of a file's tests, started by the first that runs. */
export function useChromium(): () => Promise<Browser> {
  let browser: Promise<Browser> | undefined;
  beforeEach(requireChromium);
  afterAll(async () => (await browser)?.close());
  return () => (browser ??= launchChromium(['--enable-unsafe-webgpu']));
}

/** Opens a page, whose uncaught errors and failed requests go into `complaints`. */
export async function visit(
  browser: Browser,
  url: string,
  complaints: string[],
  options?: BrowserContextOptions,
): Promise<Page> {
  const page = await (await browser.newContext(options)).newPage();
  page.setDefaultTimeout(100_000);
  page.on('pageerror', (error) => complaints.push(String(error)));
  page.on('response', (response) => response.status() >= 400 && complaints.push(`No ${response.url()}`));
  page.on('console', (message) => /externali[sz]ed/.test(message.text()) && complaints.push(message.text()));
  await page.goto(url);
  return page;
}

export function loggerInto(complaints: string[]): Logger {
  // A busy machine makes the bundler remark on its plugins' times.
  const note = (message: string) => void (message.includes('PLUGIN_TIMINGS') || complaints.push(message));
  return { ...createLogger('silent'), warn: note, warnOnce: note, error: note };
}
