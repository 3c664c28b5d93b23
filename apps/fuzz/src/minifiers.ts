// Minifies a whole program, so that constants and helpers move into the kernel as they do in a user's build.
import { transform } from 'esbuild';
import { minify } from 'terser';
import type { Program } from './generate/program.js';

export type Minifier = 'esbuild' | 'terser';

export async function minified(program: Program, minifier: Minifier): Promise<Program> {
  const text = `program = ${program.source}`;
  const { code } = await (minifier === 'esbuild'
    ? transform(text, { minify: true })
    : minify(text, { ecma: 2020, module: true, compress: { passes: 2 } }));
  return { ...program, source: code!.replace('program=', '') };
}
