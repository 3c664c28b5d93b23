// `list`: the requirements and their cases.
import { Command } from 'commander';
import { requirements } from '../cases/index.js';
import { notesOf, statementOf } from '../suite/requirement.js';
import { select } from '../suite/select.js';

export function listCommand(): Command {
  return new Command('list')
    .description('show the requirements and their cases')
    .argument('[patterns...]', 'groups (VIEW), requirements (VIEW-13) or cases; * is any text')
    .option('--json', 'print them as JSON')
    .action((patterns: string[], { json }: { json?: true }) => {
      const listed = select(requirements, patterns).map((requirement) => ({
        ...statementOf(requirement),
        cases: Object.keys(requirement.cases).map((name) => `${requirement.id}/${name}`),
      }));
      if (json) return console.log(JSON.stringify({ version: 1, requirements: listed }, null, 2));
      for (const one of listed) {
        console.log([`${one.id.padEnd(9)}${one.statement}`, ...notesOf(one), ...one.cases].join(`\n${' '.repeat(9)}`));
      }
      console.log(`\n${listed.length} requirement(s), ${listed.flatMap(({ cases }) => cases).length} case(s).`);
    });
}
