// The command behind `npm run bench:math`: preciseMath on the host, beside `Math` and stdlib.
import { cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { Inputs } from './inputs.js';
import { type Interval, MATH_CASES, type MathCase, type MathFunction } from './math-cases.js';
import { timeOnce } from './timing.js';

const CALLS = 20_000;
const ROUNDS = 100;
/** stdlib's worst errors are thousands of ULP, so this only catches a contender that computes something else. */
const AGREEMENT = 1e-9;

type Loop = (x: Float64Array, y: Float64Array, results: Float64Array) => void;

let loops = 0;

/** Each contender gets a loop of its own source text, so that the engine sees one callee there, as in a user's code. */
function loopOver(f: MathFunction, arity: number): Loop {
  const body = `for (let i = 0; i < x.length; i++) results[i] = f(x[i]${arity === 2 ? ', y[i]' : ''});`;
  return new Function('f', `return function loop${loops++}(x, y, results) { ${body} }`)(f) as Loop;
}

/** Nanoseconds a call, by contender. They take turns, so that a busy machine slows them alike. */
async function measure({ name, intervals, contenders }: MathCase): Promise<Record<string, number>> {
  const inputs = new Inputs();
  const draw = ([low, high]: Interval): Float64Array =>
    Float64Array.from(
      { length: CALLS },
      () => low + ((high - low) * (inputs.word() + inputs.word() / 2 ** 32)) / 2 ** 32,
    );
  const [x, y] = [draw(intervals[0]!), draw(intervals.at(-1)!)];
  const runs = Object.entries(contenders).map(([contender, f]) => {
    return { contender, loop: loopOver(f, intervals.length), results: new Float64Array(CALLS), best: Infinity };
  });
  for (let round = 0; round < ROUNDS; round++) {
    for (const run of runs) run.best = Math.min(run.best, await timeOnce(() => run.loop(x, y, run.results)));
  }
  for (const { contender, results } of runs) {
    const at = runs[0]!.results.findIndex((ours, i) => !(Math.abs(results[i]! - ours) <= AGREEMENT * Math.abs(ours)));
    if (at >= 0)
      throw new Error(`${name}(${x[at]}) is ${runs[0]!.results[at]}, but ${contender} gives ${results[at]}.`);
  }
  return Object.fromEntries(runs.map(({ contender, best }) => [contender, (best * 1e6) / CALLS]));
}

async function main(names: string[], options: { json?: boolean }): Promise<void> {
  console.error(`${cpus()[0]?.model.trim()}, Node ${process.versions.node}. Nanoseconds a call.\n`);
  if (!options.json) {
    console.log('| Function | Arguments | tessamp | Math | stdlib | Ratio to Math, or else stdlib |');
    console.log('| --- | --- | --: | --: | --: | --: |');
  }
  for (const mathCase of MATH_CASES.filter(({ name }) => names.length === 0 || names.includes(name))) {
    const { name, intervals } = mathCase;
    const ns = await measure(mathCase);
    const ratio = ns.tessamp! / (ns.Math ?? ns.stdlib!);
    const span = intervals.map((ends) => ends.map((end) => (end >= 1e6 ? end.toExponential() : end)).join(' to '));
    const cells = [name, span.join(', '), ...[ns.tessamp, ns.Math, ns.stdlib].map((time) => time?.toFixed(1) ?? '')];
    if (options.json) console.log(JSON.stringify({ version: 1, name, intervals, ns, ratio }));
    else console.log(`| ${[...cells, ratio.toFixed(2)].join(' | ')} |`);
  }
}

await new Command('npm run bench:math --')
  .description('Times preciseMath on the host beside Math and stdlib.')
  .addArgument(new Argument('[functions...]', 'default: all').choices([...new Set(MATH_CASES.map(({ name }) => name))]))
  .option('--json', 'print a JSON line for each row, and no table')
  .action(main)
  .parseAsync();
