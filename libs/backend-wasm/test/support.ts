import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';

/** Runs a program in a process of its own, bundled and minified. Gives what it prints, as JSON. */
export async function runProgram(source, { flags = [], prelude = '', addressSpace = 0 } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'tessamp-wasm-'));
  const outfile = join(folder, 'program.mjs');
  try {
    await build({
      stdin: { contents: source, resolveDir: import.meta.dirname },
      bundle: true,
      minify: true,
      keepNames: true,
      format: 'esm',
      platform: 'node',
      conditions: ['@tessamp/source'],
      external: ['@tessamp/backend-gpujs', '@tessamp/backend-webgpu'],
      banner: { js: prelude },
      outfile,
    });
    const limited = addressSpace ? ['sh', '-c', `ulimit -v ${addressSpace / 1024} && exec "$@"`, 'sh'] : [];
    const [program, ...args] = [...limited, process.execPath, ...flags, outfile];
    const { stdout } = await promisify(execFile)(program, args, { timeout: 50_000 });
    return JSON.parse(stdout);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
