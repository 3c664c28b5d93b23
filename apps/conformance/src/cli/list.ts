// `list`: the requirements and their cases.
import { Command } from 'commander';
import { requirements } from '../cases/index.js';
import { select } from '../suite/select.js';

export function listCommand(): Command {
  return new Command('list')
    .description('show the requirements and their cases')
    .argument('[patterns...]', 'groups (VIEW), requirements (VIEW-13) or cases; * is any text')
    .option('--json', 'print them as JSON')
    .action((patterns: string[], { json }: { json?: true }) => {
      const listed = select(requirements, patterns).map(({ cases, ...statement }) => ({
        ...statement,
        cases: Object.keys(cases).map((name) => `${statement.id}/${name}`),
      }));
      if (json) return console.log(JSON.stringify({ version: 1, requirements: listed }, null, 2));
      for (const { id, statement, deviation, notApplicable, cases } of listed) {
        const notes = [deviation && `Deviation: ${deviation}`, notApplicable && `Not applicable: ${notApplicable}`];
        console.log([`${id.padEnd(9)}${statement}`, ...notes, ...cases].filter(Boolean).join(`\n${' '.repeat(9)}`));
      }
      console.log(`\n${listed.length} requirement(s), ${listed.flatMap(({ cases }) => cases).length} case(s).`);
    });
}
