// Puts a run's tables and charts into a Markdown page, between `<!-- bench:SUITE -->` and `<!-- /bench -->`.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { BASELINE, type Result, type Suite } from '../suite.js';
import { chart } from './chart.js';
import { Comparison } from './results.js';
import { comparisonTables } from './table.js';

/** Leaves alone the sections of suites that did not run, and gives the paths that it wrote. `costs` is their table. */
export function updatePage(
  path: string,
  suites: readonly Suite[],
  results: readonly Result[],
  costs?: string,
): string[] {
  const written = new Set<string>();
  const section = /(<!-- bench:([\w-]+) -->)[^]*?(<!-- \/bench -->)/g;
  const page = readFileSync(path, 'utf8').replace(section, (whole, opening: string, name: string, closing: string) => {
    if (name === 'costs' && costs) {
      written.add(path);
      return [opening, costs, closing].join('\n\n');
    }
    const suite = suites.find((candidate) => candidate.name === name);
    const comparison = new Comparison(results.filter(({ workload }) => suite?.workloads.includes(workload)));
    if (!suite || comparison.workloads.length === 0) return whole;
    written.add(path);
    const parts = [opening, comparisonTables(comparison)];
    // A chart shows speed against the baseline.
    if (comparison.contenders.includes(BASELINE)) {
      const picture = `${path.replace(/\.md$/, '')}-${name}.svg`;
      writeFileSync(picture, chart(comparison, suite.title));
      written.add(picture);
      parts.push(`![${suite.title}](${basename(picture)})`);
    }
    return [...parts, closing].join('\n\n');
  });
  if (written.size === 0) {
    throw new Error(`${path} has no "<!-- bench:SUITE --> … <!-- /bench -->" section for a suite in these results.`);
  }
  writeFileSync(path, page);
  return [...written];
}
