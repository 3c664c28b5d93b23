// gpu.js's GL modes, in headless Chromium.
import type { GpujsMode } from '@tessamp/backend-gpujs';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { KernelError } from 'tessamp';
import type { PageOutcome } from './page.js';
import type { Target } from './target.js';

export async function inChromium(mode: GpujsMode): Promise<Target> {
  const { outputFiles } = await build({
    stdin: { contents: "export * from '@tessamp/fuzz/page';", resolveDir: import.meta.dirname },
    bundle: true,
    write: false,
    globalName: 'fuzz',
    target: 'es2022',
    conditions: ['@tessamp/source'],
  });
  const browser = await chromium.launch({ executablePath: process.env['CHROMIUM'] ?? '/usr/bin/chromium' });
  const page = await browser.newPage();
  await page.addScriptTag({ content: outputFiles[0]!.text });
  return {
    name: `gpujs:${mode}`,
    profiles: ['gpu'],
    isApproximate: true,
    async run(program) {
      const outcome = await page.evaluate<PageOutcome>(`fuzz.run(...${JSON.stringify([mode, program])})`);
      if (!('text' in outcome)) return outcome;
      return outcome.code ? new KernelError(outcome.text, outcome.code) : new Error(outcome.text);
    },
    close: () => void browser.close(),
  };
}
