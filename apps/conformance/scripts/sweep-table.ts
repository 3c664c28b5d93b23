// Sweeps the binary32 functions of `preciseMath`, and records each in docs/math.md as soon as it is done:
//   npm run sweep-table -w apps/conformance -- ACCELERATOR [sinf …]
// With no names it sweeps those that the table lacks, so a run that was stopped goes on where it ended.
import { AmpError, ampUninitialize } from 'tessamp';
import { misrounded, ulpText } from '../src/math/results.js';
import { chooseSubjects } from '../src/math/subjects.js';
import { canSweep, sweep } from '../src/math/sweep.js';
import { printResult, sweepProgress } from '../src/math/terminal.js';
import { namedTarget } from '../src/suite/target.js';
import { readRows, table, writeSection } from './math-page.js';

const HEADING = ['Function', 'Inputs', 'Misrounded', 'Max ULP', 'Sent to the oracle', 'Accelerator'];

const [target, ...names] = process.argv.slice(2);
if (target === undefined) throw new AmpError('Expected the name of an accelerator, such as wasm.');
const accelerator = await namedTarget(target).open(1);
const subjects = await chooseSubjects(['precise', ...names], { format: 'f32', byDefault: [] });

for (const subject of subjects.filter(canSweep)) {
  const label = `\`${subject.name}f\``;
  if (names.length === 0 && readRows('sweeps').some(([known]) => known === label)) continue;
  const options = { accelerator, shard: { index: 1, count: 1 }, onHost: false, onProgress: sweepProgress(subject) };
  const { result } = await sweep(subject, options);
  printResult(result);
  if (result.status !== 'pass') process.exitCode = 1;
  const figures = result.figures!;
  const [count, wrong, asked] = [figures.count, misrounded(figures), result.oracleCalls!].map((n) =>
    n.toLocaleString('en'),
  );
  const row = [label, count!, wrong!, ulpText(figures.maxUlp), asked!, `\`${target.split(':')[0]}\``];
  const rows = [...readRows('sweeps').filter(([known]) => known !== label), row];
  await writeSection('sweeps', table([HEADING, ...rows.sort(([a], [b]) => (a! < b! ? -1 : 1))]));
}
ampUninitialize();
