import { spawnSync } from 'node:child_process';
import { defineConfig } from 'vitest/config';

const conditions: string[] = ['@tessamp/source', 'node'];

const [cc, ...words] = (process.env['CC'] ?? 'cc').split(' ');
/** In CI they run even without a compiler, and fail. */
const skipsNative =
  !process.env['CI'] && (process.platform === 'win32' || spawnSync(cc!, [...words, '--version']).status !== 0);
if (skipsNative) console.warn("Skipping the native accelerator's tests, which need GCC or Clang on Linux or macOS.");

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: ['{libs,apps}/*/test/**/*.test.ts', '{examples,tools}/test/**/*.test.ts'],
    exclude: skipsNative ? ['libs/backend-native/**', 'libs/algorithms/test/in-place.test.ts'] : [],
    provide: { skipsNative },
    // Dawn finds no adapter, or aborts the process, inside worker threads.
    pool: 'forks',
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    setupFiles: ['./tools/test-setup.ts'],
  },
});
