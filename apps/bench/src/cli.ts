// The command behind `npm run bench`. It exits with 1 on a wrong result, and with 2 on a wrong call.
import { readFileSync, statSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { formatCosts, measureCosts } from './costs.js';
import { updatePage } from './report/page.js';
import { Comparison, formatResult, parseResults } from './report/results.js';
import { comparisonTables, figure } from './report/table.js';
import type { Result, Session, Suite } from './suite.js';
import { SUITES } from './suites.js';

interface Options {
  readonly json?: boolean;
  readonly accelerator: string[];
  readonly contenders?: string[];
  readonly budget: number;
  readonly peers?: string;
  readonly costs?: boolean;
  readonly from?: string;
  readonly page?: string;
}

function list(text: string): string[] {
  return text.split(',').map((name) => name.trim());
}

/** The native accelerator is judged against `wasm`, which only a figure from the same run can show. */
function withWasm(names: readonly string[]): string[] {
  return [...new Set(names.flatMap((name) => (name === 'native' ? [name, 'wasm'] : name)))];
}

function milliseconds(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Expected a whole number of milliseconds.');
  return Number(text);
}

function folder(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new InvalidArgumentError('Expected a folder.');
  return path;
}

const CATALOGUE = SUITES.map(({ name, workloads }) => `  ${name}: ${workloads.join(' ')}`).join('\n');

/** The workloads of each suite that the arguments name, by their own names or their suite's. */
function select(names: readonly string[]): [Suite, string[]][] {
  const namesIn = (suite: Suite): string[] => ['all', suite.name, ...suite.workloads];
  const unknown = names.find((name) => !SUITES.some((suite) => namesIn(suite).includes(name)));
  if (unknown !== undefined) throw new Error(`There is no suite or workload "${unknown}". There are:\n${CATALOGUE}`);
  return SUITES.flatMap((suite) => {
    const whole = names.includes('all') || names.includes(suite.name);
    const chosen = suite.workloads.filter((workload) => whole || names.includes(workload));
    return chosen.length > 0 ? [[suite, chosen]] : [];
  });
}

function printTables(suite: Suite, results: readonly Result[]): void {
  const own = results.filter(({ workload }) => suite.workloads.includes(workload));
  if (own.length > 0) console.log(`\n${suite.title}\n\n${comparisonTables(new Comparison(own))}\n`);
}

async function runSuites(names: readonly string[], options: Options): Promise<Result[]> {
  const results: Result[] = [];
  const session: Session = {
    accelerators: withWasm(options.accelerator),
    budget: options.budget,
    peers: options.peers,
    wants: (contender) => options.contenders?.includes(contender) ?? true,
    report(result) {
      results.push(result);
      if (options.json) console.log(formatResult(result));
      else console.error(`${result.workload.padEnd(18)}${result.contender.padEnd(24)}${figure(result.ms)} ms`);
    },
    note: (text) => console.error(text),
    fail(text) {
      console.error(`FAILED ${text}`);
      process.exitCode = 1;
    },
  };
  for (const [suite, workloads] of select(names)) {
    await suite.run(workloads, session);
    if (!options.json) printTables(suite, results);
  }
  if (results.length === 0 && !process.exitCode) throw new Error('Nothing ran. Check the names in --contenders.');
  return results;
}

async function main(names: string[], options: Options): Promise<void> {
  let results: Result[] = [];
  let costsTable: string | undefined;
  if (options.from !== undefined) {
    results = parseResults(readFileSync(options.from, 'utf8'), options.from);
    if (results.length === 0) throw new Error(`${options.from} holds no results. Save the output of --json there.`);
    for (const suite of SUITES) printTables(suite, results);
  } else {
    console.error(`${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, Node ${process.versions.node}`);
    if (options.costs) {
      const costs = await measureCosts(options.accelerator, options.budget);
      costsTable = formatCosts(costs);
      console.log(options.json ? costs.map((cost) => JSON.stringify(cost)).join('\n') : `\n${costsTable}\n`);
    }
    if (names.length > 0 || !options.costs) results = await runSuites(names.length > 0 ? names : ['standard'], options);
  }
  if (options.page !== undefined && !process.exitCode) {
    console.error(`Wrote ${updatePage(options.page, SUITES, results, costsTable).join(', ')}.`);
  }
}

try {
  await new Command('npm run bench --')
    .description('Times tessamp beside plain JavaScript and its peers, and checks every result.')
    .argument('[names...]', 'suites or workloads, or "all" (default: standard)')
    .option('--json', 'print a line {workload, contender, ms, checksum} for each figure, and no table')
    .option('--accelerator <names>', 'the accelerators to time, between commas; native brings wasm', list, ['wasm'])
    .addOption(
      new Option('--contenders <names>', 'run only these, such as js,tessamp-wasm').env('CONTENDERS').argParser(list),
    )
    .addOption(
      new Option('--budget <ms>', 'the time to spend on each figure')
        .env('BENCH_MS')
        .argParser(milliseconds)
        .default(300),
    )
    .addOption(
      new Option('--peers <folder>', 'native peers, as programs or C files').env('TESSAMP_PEERS').argParser(folder),
    )
    .option('--costs', 'measure launch, start-up and compile times, and scaling')
    .addOption(
      new Option('--from <file>', 'take the results from saved JSON lines, and run nothing').conflicts([
        'json',
        'costs',
      ]),
    )
    .option('--page <file>', 'write the tables and charts into this Markdown page')
    .addHelpText('after', `\nSuites and their workloads:\n${CATALOGUE}`)
    .exitOverride()
    .action(main)
    .parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) console.error((error as Error).message);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
