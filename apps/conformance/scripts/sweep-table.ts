// Sweeps the binary32 functions of `preciseMath`. Each result goes into sweeps.json as soon as it is known, and the table
// in docs/math.md is written from that file:
//   npm run sweep-table -w apps/conformance -- ACCELERATOR [sinf …]
// With no names it sweeps those that have not passed yet, so a run that was stopped goes on where it ended.
import { readFileSync, writeFileSync } from 'node:fs';
import { AmpError, ampUninitialize } from 'tessamp';
import { misrounded } from '../src/math/results.js';
import { chooseSubjects } from '../src/math/subjects.js';
import { canSweep, sweep } from '../src/math/sweep/index.js';
import { printResult, sweepProgress } from '../src/math/terminal.js';
import { namedTarget } from '../src/suite/target.js';
import { table, writeSection } from './math-page.js';

interface Swept {
  readonly accelerator: string;
  readonly results: number;
  readonly misrounded: number;
  readonly maxUlp: number;
  readonly oracleCalls: number;
}

const RESULTS = new URL('../sweeps.json', import.meta.url);
const HEADING = ['Functions', 'Results of each', 'Misrounded', 'Accelerator'];

const read = (): Record<string, Swept> => JSON.parse(readFileSync(RESULTS, 'utf8')) as Record<string, Swept>;
const count = (n: number): string => n.toLocaleString('en');

function save(name: string, swept: Swept): void {
  const entries = Object.entries({ ...read(), [name]: swept }).sort(([a], [b]) => (a < b ? -1 : 1));
  writeFileSync(RESULTS, `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`);
}

/** Functions with the same outcome share a row. */
function writeTable(): Promise<void> {
  const names = new Map<string, string[]>();
  for (const [name, one] of Object.entries(read())) {
    const outcome = [count(one.results), count(one.misrounded), `\`${one.accelerator}\``].join('|');
    names.set(outcome, [...(names.get(outcome) ?? []), `\`${name}\``]);
  }
  const rows = [...names].map(([outcome, all]) => [all.join(' '), ...outcome.split('|')]);
  return writeSection('sweeps', table([HEADING, ...rows]));
}

const [target, ...names] = process.argv.slice(2);
if (target === undefined) throw new AmpError('Expected the name of an accelerator, such as wasm.');
const accelerator = await namedTarget(target).open(1);
const subjects = await chooseSubjects(['precise', ...names], { format: 'f32', byDefault: [] });

for (const subject of subjects.filter(canSweep)) {
  const name = `${subject.name}f`;
  if (names.length === 0 && read()[name]?.misrounded === 0) continue;
  const options = { accelerator, shard: { index: 1, count: 1 }, onHost: false, onProgress: sweepProgress(subject) };
  const { result } = await sweep(subject, options);
  printResult(result);
  if (result.status !== 'pass') process.exitCode = 1;
  const figures = result.figures!;
  save(name, {
    accelerator: target.split(':')[0]!,
    results: figures.count,
    misrounded: misrounded(figures),
    maxUlp: figures.maxUlp,
    oracleCalls: result.oracleCalls!,
  });
}
await writeTable();
ampUninitialize();
