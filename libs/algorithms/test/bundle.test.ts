// The algorithms are kernels with capture lists themselves, so a user's minifier rewrites them too.
import tessamp from '@tessamp/unplugin/esbuild';
import { build } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';

test('a minified program gets its lists from the plugin, and needs no other package', async () => {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'program.ts')],
    plugins: [tessamp({ include: /program\.ts$/ })],
    conditions: ['@tessamp/source'],
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  });
  const printed = execFileSync(process.execPath, ['--input-type=module'], { input: outputFiles[0].text });
  expect(JSON.parse(String(printed))).toEqual({
    sorted: [3, 6, 9, 12],
    total: 30,
    kept: [9, 12],
    bins: [1, 2, 1],
    product: [45, 99, 99, 225],
  });
});
