// The `fuzz` command: runs a range of seeds and prints counts as it goes, so that a run can be resumed or shared out.
import { Command, InvalidArgumentError, Option } from 'commander';
import { ArbitraryKernels } from './arbitrary.js';
import { Campaign, type Suite, type Tally } from './campaign.js';
import { type Target, TARGETS } from './targets.js';

interface Options {
  readonly on: readonly string[];
  readonly from: number;
  readonly count: number;
  readonly shrinks: number;
}

const PROGRESS_EVERY = 100;

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Expected a whole number below 10^9.');
  return Number(text);
}

async function runSeeds(name: string, suite: Suite, { from, count, shrinks, on }: Options): Promise<void> {
  const counts: Record<string, number> = { failures: 0 };
  const tally: Tally = (event) => void (counts[event] = (counts[event] ?? 0) + 1);
  for (let done = 1; done <= count; done++) {
    const seed = from + done - 1;
    const report = await suite
      .run(seed, tally, shrinks)
      .catch((error: Error) => `Seed ${seed} broke the fuzzer. ${error.stack}\n`);
    if (report) {
      tally('failures');
      console.log(`${report}Replay: npm run fuzz -- ${name} --from ${seed} --count 1 --on ${on.join(' ')}\n`);
      process.exitCode = 1;
    }
    if (done % PROGRESS_EVERY !== 0 && done !== count) continue;
    const { user, system } = process.cpuUsage();
    console.log(`Seeds ${from} to ${seed}, ${Math.round((user + system) / 1e6)} s of CPU: ${JSON.stringify(counts)}`);
  }
  suite.close();
}

function command(name: string, description: string, usual: string[], open: (targets: Target[]) => Suite): Command {
  return new Command(name)
    .description(description)
    .option('--from <seed>', 'the first seed', wholeNumber, 0)
    .option('--count <seeds>', 'how many seeds to run', wholeNumber, 1000)
    .option('--shrinks <attempts>', 'how many smaller programs to try for each failure', wholeNumber, 1000)
    .addOption(
      new Option('--on <targets...>', 'what to compare with reference').choices(Object.keys(TARGETS)).default(usual),
    )
    .action(async (options: Options) => {
      const targets = await Promise.all(options.on.map((target) => TARGETS[target]!()));
      await runSeeds(name, open(targets), options);
    });
}

const CPU = ['javascript', 'wasm:1', 'wasm:3', 'wasm:forced', 'esbuild', 'terser'];

await new Command('fuzz')
  .addCommand(
    command('kernels', 'valid kernels', CPU, (on) => new Campaign(on)),
    { isDefault: true },
  )
  .addCommand(
    command(
      'scripts',
      "kernels from JavaScript's grammar",
      ['javascript', 'wasm:1'],
      (on) => new ArbitraryKernels('scripts', on),
    ),
  )
  .addCommand(
    command('mutants', 'valid kernels with pieces swapped', ['wasm:1'], (on) => new ArbitraryKernels('mutants', on)),
  )
  .parseAsync();
