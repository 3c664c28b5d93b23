import { defaultClientConditions, defineConfig } from 'vite';

/** Shared memory, and so `wasm`'s threads, need these. public/_headers has them for static hosts. */
const headers = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

export default defineConfig({
  // The site works from any folder of a host.
  base: './',
  resolve: { conditions: ['@tessamp/source', ...defaultClientConditions] },
  worker: { format: 'es' },
  // Vite's scan does not enter workers, and a dependency that it finds late reloads the page.
  optimizeDeps: { entries: ['index.html', 'src/worker/main.ts'] },
  build: { target: 'es2022', chunkSizeWarningLimit: 1000 },
  server: { headers },
  preview: { headers },
});
