import { spawnSync } from 'node:child_process';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

const conditions: string[] = ['@tessamp/source', 'node'];

const [cc, ...words] = (process.env['CC'] ?? 'cc').split(' ');
/** In CI they run even without a compiler, and fail. */
const skipsNative =
  !process.env['CI'] && (process.platform === 'win32' || spawnSync(cc!, [...words, '--version']).status !== 0);
if (skipsNative) console.warn("Skipping the native accelerator's tests, which need GCC or Clang on Linux or macOS.");

/** `npm test` leaves these to `npm run test:long`, to stay under ten minutes on two cores. */
const LONG: string[] = [
  'apps/acceptance/test/{toolchains,endurance}.test.ts',
  'apps/playground/test/playground.test.ts',
  'libs/backend-gpujs/test/{browser,conformance,large}.test.ts',
  'libs/backend-webgpu/test/conformance.test.ts',
];
const ALL: string[] = ['{libs,apps}/*/test/**/*.test.ts', '{examples,tools}/test/**/*.test.ts'];

function project(name: string, include: string[], exclude: string[]): TestProjectInlineConfiguration {
  return {
    resolve: { conditions },
    ssr: { resolve: { conditions } },
    test: {
      name,
      include,
      exclude: skipsNative ? [...exclude, 'libs/backend-native/**', 'libs/algorithms/test/in-place.test.ts'] : exclude,
      provide: { skipsNative },
      // Dawn finds no adapter, or aborts the process, inside worker threads.
      pool: 'forks',
      maxWorkers: '100%',
      testTimeout: 120_000,
      hookTimeout: 120_000,
      setupFiles: ['./tools/test-setup.ts'],
    },
  };
}

export default defineConfig({ test: { projects: [project('quick', ALL, LONG), project('long', LONG, [])] } });
