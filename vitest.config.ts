import { defineConfig } from 'vitest/config';

const conditions: string[] = ['@tessamp/source', 'node'];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: ['{libs,apps}/*/test/**/*.test.ts', '{examples,tools}/test/**/*.test.ts'],
    // Dawn finds no adapter, or aborts the process, inside worker threads.
    pool: 'forks',
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    setupFiles: ['./tools/test-setup.ts'],
  },
});
