// `compare`: regressions between two stored reports.
import { Command } from 'commander';
import { type Change, compareReports } from '../report/compare.js';
import { parseReport } from '../report/report.js';
import { indented, readText } from './io.js';

function print(heading: string, changes: readonly Change[]): void {
  if (changes.length === 0) return;
  console.log(heading);
  for (const { accelerator, id, before, after, message } of changes) {
    console.log(indented(`${accelerator}  ${id}  ${before} -> ${after}`, 2));
    if (message) console.log(indented(message, 6));
  }
  console.log();
}

export function compareCommand(): Command {
  return new Command('compare')
    .description('show what changed between two JSON reports, and fail on a regression')
    .argument('<old.json>')
    .argument('<new.json>')
    .action((older: string, newer: string) => {
      const changes = compareReports(parseReport(readText(older), older), parseReport(readText(newer), newer));
      const regressions = changes.filter(({ regression }) => regression);
      const others = changes.filter(({ regression }) => !regression);
      print('Other changes', others);
      print('Regressions', regressions);
      console.log(`${regressions.length} regression(s), ${others.length} other change(s).`);
      if (regressions.length > 0) process.exitCode = 1;
    });
}
