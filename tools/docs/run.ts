// Runs a code block in a Node process of its own.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { execute } from '../execute.js';
import type { Block } from './pages.js';

/** Runs a block in a folder, from which its imports are resolved, and gives what it printed. */
export async function runBlock({ page, line, extension, code }: Block, folder: string): Promise<string> {
  const file = join(folder, `${page.replace(/\W/g, '-')}-${line}.mjs`);
  try {
    const loader = extension === 'mts' ? 'ts' : 'js';
    const built = await transform(code, { loader, target: 'es2022', sourcemap: 'inline', sourcefile: page });
    await writeFile(file, built.code);
    return await execute(folder, 'node', '--enable-source-maps', file);
  } catch (cause) {
    throw new Error(`${page}:${line}: this block failed. ${(cause as Error).message}`, { cause });
  }
}
