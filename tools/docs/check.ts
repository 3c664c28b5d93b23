// `npm run docs:check [-- PAGE…]`: checks the links of every page, type-checks its code blocks and runs them.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import pMap from 'p-map';
import { execute } from '../execute.js';
import { root } from '../workspace.js';
import { brokenLinks } from './links.js';
import { readPage } from './pages.js';
import { runBlock } from './run.js';
import { typeErrors } from './types.js';

const { positionals, values } = parseArgs({ allowPositionals: true, options: { print: { type: 'boolean' } } });
const listed = await execute(root, 'git', 'ls-files', '--cached', '--others', '--exclude-standard', '*.md');
const pages = (positionals.length > 0 ? positionals : listed.trim().split('\n')).map((page) => resolve(root, page));
const blocks = pages.flatMap((page) => readPage(page).blocks);
const runnable = blocks.filter((block) => block.runs);
const failures = [...pages.flatMap(brokenLinks), ...typeErrors(blocks)];

// Inside the repository, so that imports find the built packages.
mkdirSync(join(root, 'out'), { recursive: true });
const folder = mkdtempSync(join(root, 'out/docs-'));
await pMap(
  runnable,
  (block) =>
    runBlock(block, folder).then(
      (output) => values.print && console.log(`${block.page}:${block.line}\n${output}`),
      (error: Error) => failures.push(error.message),
    ),
  { concurrency: availableParallelism() },
);
rmSync(folder, { recursive: true });

for (const failure of failures) console.error(failure);
console.log(
  `${pages.length} pages, ${blocks.length} blocks type-checked, ${runnable.length} run, ${failures.length} failures.`,
);
if (failures.length > 0) process.exitCode = 1;
