// The docs checks must be able to fail, and say where.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { brokenLinks } from '../docs/links.js';
import { readPage } from '../docs/pages.js';
import { runBlock } from '../docs/run.js';
import { typeErrors } from '../docs/types.js';
import { root } from '../workspace.js';

mkdirSync(join(root, 'out'), { recursive: true });
const folder = mkdtempSync(join(root, 'out/docs-'));
afterAll(() => rmSync(folder, { recursive: true }));

function page(...lines) {
  const path = join(folder, 'page.md');
  writeFileSync(path, lines.join('\n'));
  return path;
}

it('finds the links that lead nowhere, in tables too', () => {
  const path = page(
    '# `gpu.js`, again',
    '[a](#gpujs-again) [b](page.md#gpujs-again) [c](https://example.org/none) `[d](none.md)`',
    '',
    '| [e](none.md) |',
    '| --- |',
    '| [f](#none) |',
  );
  expect(brokenLinks(path)).toEqual([
    expect.stringMatching(/page\.md:4: the link to none\.md leads to no file/),
    expect.stringMatching(/page\.md:6: the link to #none leads to no heading/),
  ]);
});

it("gives a type error the page's line, in a block that does not run too", () => {
  const { blocks } = readPage(
    page(
      '```js',
      'const twice = (x) => 2 * x;',
      '```',
      '',
      '```ts no-run',
      'const a = 1;',
      'const b: string = a;',
      '```',
    ),
  );
  expect(blocks.map((block) => block.runs)).toEqual([true, false]);
  expect(typeErrors(blocks)).toEqual([expect.stringMatching(/page\.md:7: Type 'number' is not assignable/)]);
});

it('names the block that threw, and the line in it', async () => {
  const [block] = readPage(
    page('# Title', '', '```ts', 'const n: number = 1;', 'throw new Error(`bad ${n}`);', '```'),
  ).blocks;
  await expect(runBlock(block, folder)).rejects.toThrow(/page\.md:3: this block failed[^]*page\.md:5[^]*bad 1/);
});
