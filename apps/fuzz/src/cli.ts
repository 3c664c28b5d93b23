// The `fuzz` command: runs a range of seeds and prints counts as it goes, so that a run can be resumed or shared out.
import { Command, InvalidArgumentError, Option } from 'commander';
import { ArbitraryKernels } from './arbitrary.js';
import { Bigints } from './bigints/campaign.js';
import { Campaign, type Report, type Suite, type Tally } from './campaign.js';
import type { Target } from './target.js';
import { TARGETS } from './targets.js';
import { VectorsAndStructs } from './values/campaign.js';
import { packs, WholeNumbers } from './whole/campaign.js';
import { GROUP_SIZE } from './whole/setting.js';

interface Options {
  readonly on: readonly string[];
  readonly from: number;
  readonly count: number;
  readonly shrinks: number;
  readonly failures?: number;
  readonly pack?: number;
  readonly minified?: readonly string[];
}

/** Runs the seeds that share a kernel. */
type Runner = Pick<WholeNumbers, 'run' | 'close'>;

const PROGRESS_MS = 10_000;

function wholeNumber(least: number, most: number = 999_999_999): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

function oneByOne(suite: Suite): Runner {
  return {
    async *run([seed], tally, shrinks): AsyncGenerator<Report> {
      const text = await suite.run(seed!, tally, shrinks);
      if (text) yield { text, from: seed!, count: 1 };
    },
    close: () => suite.close(),
  };
}

async function runSeeds(name: string, runner: Runner, options: Options): Promise<void> {
  const { from, count, shrinks, on, pack = 1, failures = Infinity } = options;
  const counts: Record<string, number> = { failures: 0 };
  const tally: Tally = (event, times = 1) => void (counts[event] = (counts[event] ?? 0) + times);
  const isEnough = (): boolean => counts['failures']! >= failures;
  const print = (report: Report): void => {
    const range = `--from ${report.from} --count ${report.count}${report.count > 1 ? ` --pack ${pack}` : ''}`;
    console.log(`${report.text}Replay: npm run fuzz -- ${name} ${range} --on ${on.join(' ')}\n`);
    tally('failures');
    process.exitCode = 1;
  };
  let printed = performance.now();
  for (const seeds of packs(from, count, pack)) {
    try {
      for await (const report of runner.run(seeds, tally, shrinks)) {
        print(report);
        if (isEnough()) break;
      }
    } catch (error) {
      print({ text: `The fuzzer broke. ${(error as Error).stack}\n`, from: seeds[0]!, count: seeds.length });
    }
    const last = seeds.at(-1)!;
    if (performance.now() - printed < PROGRESS_MS && last < from + count - 1 && !isEnough()) continue;
    printed = performance.now();
    const { user, system } = process.cpuUsage();
    console.log(`Seeds ${from} to ${last}, ${Math.round((user + system) / 1e6)} s of CPU: ${JSON.stringify(counts)}`);
    if (isEnough()) break;
  }
  runner.close();
}

function command(
  name: string,
  description: string,
  usual: string[],
  open: (targets: Target[], options: Options) => Runner,
  choices: readonly string[] = Object.keys(TARGETS),
): Command {
  return new Command(name)
    .description(description)
    .option('--from <seed>', 'the first seed', wholeNumber(0), 0)
    .option('--count <seeds>', 'how many seeds to run', wholeNumber(0), 1000)
    .option('--shrinks <attempts>', 'how many smaller programs to try for each failure', wholeNumber(0), 1000)
    .option('--failures <count>', 'stop after this many failures', wholeNumber(1))
    .addOption(new Option('--on <targets...>', 'what to run the programs on').choices(choices).default(usual))
    .action(async (options: Options, self: Command) => {
      const stray = options.minified?.find((target) => !options.on.includes(target));
      if (stray) self.error(`error: --minified names ${stray}, which --on does not. Add it there.`);
      const targets = await Promise.all(options.on.map((target) => TARGETS[target]!()));
      await runSeeds(name, open(targets, options), options);
    });
}

const CPU = ['javascript', 'wasm:1', 'wasm:3', 'wasm:forced', 'esbuild', 'terser'];
const ACCELERATORS = Object.keys(TARGETS).filter((name) => !['javascript', 'esbuild', 'terser'].includes(name));

await new Command('fuzz')
  .addCommand(
    command('kernels', 'valid kernels', CPU, (on) => oneByOne(new Campaign(on))),
    { isDefault: true },
  )
  .addCommand(
    command(
      'whole',
      'whole-number programs, against plain JavaScript',
      ['reference', 'wasm:1'],
      (on, { minified }) => new WholeNumbers(on, minified),
      ACCELERATORS,
    )
      .option('--pack <programs>', 'how many programs share a kernel', wholeNumber(1, GROUP_SIZE), 4)
      .option('--minified <targets...>', 'which of the targets also run minified copies (default: all)'),
  )
  .addCommand(
    command('values', 'vectors and structs, against a model of them', ['reference', ...CPU], (on) =>
      oneByOne(new VectorsAndStructs(on)),
    ),
  )
  .addCommand(
    command(
      'bigints',
      'bigints and the wide element types, against plain JavaScript',
      ['reference', 'wasm:1', 'esbuild'],
      (on) => oneByOne(new Bigints(on)),
    ),
  )
  .addCommand(
    command('scripts', "kernels from JavaScript's grammar", ['javascript', 'wasm:1'], (on) =>
      oneByOne(new ArbitraryKernels('scripts', on)),
    ),
  )
  .addCommand(
    command('mutants', 'valid kernels with pieces swapped', ['wasm:1'], (on) =>
      oneByOne(new ArbitraryKernels('mutants', on)),
    ),
  )
  .parseAsync();
