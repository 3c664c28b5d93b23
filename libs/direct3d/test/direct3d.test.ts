// The values are checked on the host and on every accelerator by the conformance suite's D3D group.
import { build } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { arrayView, explain } from 'tessamp';
import { expect, it } from 'vitest';
import * as named from '../src/index.js';

const { direct3d, ...functions } = named;

async function bundle(contents) {
  const stdin = { contents, resolveDir: import.meta.dirname };
  const options = { conditions: ['@tessamp/source'], platform: 'node', format: 'esm', write: false };
  return (await build({ stdin, bundle: true, minify: true, ...options })).outputFiles[0].text;
}

it('exports each function by name and in the object', () => {
  expect(direct3d).toEqual(functions);
});

it('refuses a missing argument on the host', () => {
  expect(() => direct3d.clamp(5, 0)).toThrow(/Expected 3 argument\(s\), got 2/);
});

it('compiles a bit count to one operation', () => {
  const words = arrayView(new Uint32Array(100_000));
  const { ir, code } = explain(words.extent, () => [
    [words, direct3d],
    (i) => words.set(i, direct3d.countbits(words.get(i))),
  ]);
  expect(ir.match(/= popcnt /g)).toHaveLength(1);
  expect(code).toContain('i8x16.popcnt');
});

it('works in a minified program, and leaves the functions that one does not use out of it', async () => {
  const program = await bundle(`
    import { arrayView, parallelForEach } from 'tessamp';
    import { noise, smoothstep } from '@tessamp/direct3d';
    const v = arrayView(Float32Array.of(1, 2.5));
    parallelForEach(v.extent, () => [[v, smoothstep, noise], (i) => v.set(i, smoothstep(0, 4, v.get(i)) + noise(3))]);
    console.log(JSON.stringify([...v.toArray()]));`);
  const printed = execFileSync(process.execPath, ['--input-type=module'], { input: program });
  expect(JSON.parse(String(printed))).toEqual([0.15625, 0.68359375]);
  expect((await bundle(`export { saturate } from '@tessamp/direct3d';`)).length).toBeLessThan(2000);
});
