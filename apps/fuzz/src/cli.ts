// The `fuzz` command: runs a range of seeds and prints counts as it goes, so that a run can be resumed or shared out.
import { Command, InvalidArgumentError, Option } from 'commander';
import { Campaign, type Tally } from './campaign.js';
import { TARGETS } from './targets.js';

interface Range {
  readonly from: number;
  readonly count: number;
  readonly shrinks: number;
}

const PROGRESS_EVERY = 50;

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Expected a whole number below 10^9.');
  return Number(text);
}

async function runSeeds(
  { from, count, shrinks }: Range,
  run: (seed: number, tally: Tally, maxShrinks: number) => Promise<string | undefined>,
): Promise<void> {
  const counts: Record<string, number> = { failures: 0 };
  const tally: Tally = (event) => void (counts[event] = (counts[event] ?? 0) + 1);
  for (let done = 1; done <= count; done++) {
    const seed = from + done - 1;
    const report = await run(seed, tally, shrinks);
    if (report) {
      tally('failures');
      console.log(report);
      process.exitCode = 1;
    }
    if (done % PROGRESS_EVERY !== 0 && done !== count) continue;
    const { user, system } = process.cpuUsage();
    console.log(`Seeds ${from} to ${seed}, ${Math.round((user + system) / 1e6)} s of CPU: ${JSON.stringify(counts)}`);
  }
}

function rangeCommand(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .option('--from <seed>', 'the first seed', wholeNumber, 0)
    .option('--count <seeds>', 'how many seeds to run', wholeNumber, 1000)
    .option('--shrinks <attempts>', 'how many smaller programs to try for each failure', wholeNumber, 1000);
}

const kernels = rangeCommand('kernels', 'compare generated kernels on each target with the reference accelerator')
  .addOption(
    new Option('--on <targets...>', 'where to run them')
      .choices(Object.keys(TARGETS))
      .default(['javascript', 'wasm:1', 'wasm:3', 'esbuild', 'terser']),
  )
  .action(async (options: Range & { on: string[] }) => {
    const campaign = new Campaign(await Promise.all(options.on.map((name) => TARGETS[name]!())));
    await runSeeds(options, campaign.run.bind(campaign));
    campaign.close();
  });

await new Command('fuzz').addCommand(kernels, { isDefault: true }).parseAsync();
