// `math`: measures the accuracy of math functions, by sampling, on test vectors or exhaustively.
import type { Range } from '@tessamp/ulp';
import { Command, InvalidArgumentError, Option } from 'commander';
import { wholeNumber } from '../cli/io.js';
import { FORMATS } from './libraries.js';
import { runMath } from './run.js';
import { BLOCK_COUNT, type Shard } from './sweep/index.js';

const EXAMPLES = `
Examples:
  math                                          both libraries, on the host
  math fast --accelerator wasm                  one library, in kernels
  math precise Math sinh erf --html report.html two functions, with plots
  math ./my.js#erf --as erf --format f32 --max-ulp 1
  math expf --exhaustive --shard 1/8`;

function parseLimit(text: string): number {
  if (text.trim() !== '' && Number(text) >= 0) return Number(text);
  throw new InvalidArgumentError('Expected a number of ULP, 0 or more.');
}

function parseRange(text: string): Range {
  const [low = NaN, high = NaN, ...rest] = text.split(',').map((part) => (part.trim() === '' ? NaN : Number(part)));
  if (low <= high && rest.length === 0) return [low, high];
  throw new InvalidArgumentError('Expected LOW,HIGH, such as -1,1.');
}

function parseShard(text: string): Shard {
  const [, index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.map(Number) ?? [];
  if (index >= 1 && index <= count && count <= BLOCK_COUNT) return { index, count };
  throw new InvalidArgumentError(`Expected i/n, with i from 1 to n and n at most ${BLOCK_COUNT}.`);
}

export function mathCommand(): Command {
  const samples = new Option('--samples <n>', 'random inputs for each function, on top of the special values');
  return new Command('math')
    .description('measure the accuracy of math functions against decimal.js')
    .argument(
      '[subjects...]',
      'precise, fast, Math or ./module.js#export, and functions to pick (sin; sinf for binary32)',
    )
    .option('--as <function>', 'which function your export computes (default: its name)')
    .addOption(new Option('--format <format>', 'only this format (default for your export: f64)').choices(FORMATS))
    .option(
      '--max-ulp <ulp>',
      "fail above this error or on a wrong special value (default: each library's bound)",
      parseLimit,
    )
    .option('--range <low,high>', 'keep every argument within this range', parseRange)
    .option(
      '-a, --accelerator <name>',
      'run the functions in kernels: wasm, native, reference, gpujs or webgpu (default: host)',
    )
    .addOption(samples.argParser(wholeNumber(1, 1_000_000)).default(500).conflicts(['vectors', 'exhaustive']))
    .option('--seed <n>', 'seeds the random inputs', wholeNumber(0, 2 ** 32 - 1), 1)
    .addOption(
      new Option('--vectors <folder>', 'check the functions and the oracle on these files').conflicts('exhaustive'),
    )
    .option('--exhaustive', 'sweep all 2^32 inputs of one-argument binary32 functions (default accelerator: wasm)')
    .option('--shard <i/n>', 'sweep only part i of n', parseShard)
    .option('--json <file>', 'write the report as JSON')
    .option('--html <file>', 'write it as one HTML page, with plots')
    .addHelpText('after', EXAMPLES)
    .action(runMath);
}
