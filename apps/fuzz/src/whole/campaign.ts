// Runs whole-number programs, several to a kernel, against plain JavaScript, and narrows a failure to one small program.
import { checkSeed, type Failure, type Report, type Tally } from '../campaign.js';
import { type Dice, Programs } from '../dice.js';
import { minified, type Minifier } from '../minifiers.js';
import type { Target } from '../target.js';
import { Oracle } from './oracle.js';
import { assemble, type Part, writePart } from './program.js';
import { GROUP_SIZE, sample, type Setting, settingOf } from './setting.js';

/** terser rewrites far more than esbuild does, and takes ten times as long, so it gets one group in this many. */
const TERSER_EVERY = 8;

/** Splits a range of seeds into the lists that share a kernel. None crosses from one group to the next. */
export function* packs(from: number, count: number, size: number): Generator<number[]> {
  for (let seed = from; seed < from + count;) {
    const slot = seed % GROUP_SIZE;
    const length = Math.min(size - (slot % size), GROUP_SIZE - slot, from + count - seed);
    yield Array.from({ length }, () => seed++);
  }
}

export class WholeNumbers {
  readonly #targets: readonly Target[];
  readonly #minifying: readonly Target[];

  /** `minifying` names the targets that also run each program minified. The default is all of them. */
  constructor(targets: readonly Target[], minifying?: readonly string[]) {
    this.#targets = targets;
    this.#minifying = targets.filter(({ name }) => minifying?.includes(name) ?? true);
  }

  /** Gives a report for each program of the pack that fails. */
  async *run(seeds: readonly number[], tally: Tally, maxShrinks: number): AsyncGenerator<Report> {
    const first = seeds[0]!;
    const setting = settingOf(first);
    const minifier = Math.floor(first / GROUP_SIZE) % TERSER_EVERY === 1 ? 'terser' : 'esbuild';
    const writer = (seed: number) => (dice: Dice) => writePart(dice, setting, seed);
    const parts = seeds.map((seed) => sample(writer(seed), seed));
    const oracle = new Oracle(setting, parts);
    count(setting, parts, oracle, tally);
    const together = await this.#check(oracle, minifier, undefined, (name) => tally(name, seeds.length));
    if (!together) return;

    let isNarrowed = false;
    for (const seed of seeds) {
      const alone = new Programs((dice) => {
        const part = writer(seed)(dice);
        return { part, source: assemble(setting, [part]).source };
      });
      const text = await checkSeed(
        alone,
        seed,
        ({ part }, failure) => this.#check(new Oracle(setting, [part]), minifier, failure),
        maxShrinks,
      );
      isNarrowed ||= !!text;
      if (text) yield { text, from: seed, count: 1 };
    }
    if (isNarrowed) return;

    // It takes several programs to show the fault, so drop each one that it does not need.
    let [needed, failure] = [parts, together];
    for (const part of parts) {
      const fewer = needed.filter((other) => other !== part);
      const still = await this.#check(new Oracle(setting, fewer), minifier, together);
      if (still?.kind === together.kind) [needed, failure] = [fewer, still];
    }
    const text = `Seeds ${first} to ${seeds.at(-1)} fail on ${failure.target}, and none does alone. ${failure.detail}`;
    yield { text: `${text}\n${assemble(setting, needed).source}\n`, from: first, count: seeds.length };
  }

  close(): void {
    for (const target of this.#targets) target.close();
  }

  /** With `known`, it runs only what failed then. */
  async #check(oracle: Oracle, minifier: Minifier, known?: Failure, passed?: Tally): Promise<Failure | undefined> {
    for (const tool of [undefined, minifier]) {
      const nameOf = ({ name }: Target): string => (tool ? `${name} after ${tool}` : name);
      const targets = (tool ? this.#minifying : this.#targets).filter(
        (target) => !known || nameOf(target) === known.target,
      );
      if (targets.length === 0) continue;
      const program = tool ? await minified(oracle.program, tool) : oracle.program;
      for (const target of targets) {
        const difference = oracle.judge(await target.run(program)!);
        if (difference) return { target: nameOf(target), ...difference };
        passed?.(nameOf(target));
      }
    }
    return undefined;
  }
}

function count({ workItems, scales }: Setting, parts: readonly Part[], { discards }: Oracle, tally: Tally): void {
  const runs = workItems * scales.length;
  tally('programs', parts.length);
  tally('work-items', parts.length * runs);
  for (const { reason } of discards) tally(`work-items discarded for ${reason}`);
  for (const { slot } of parts) {
    if (discards.filter((discard) => discard.slot === slot).length === runs) tally('programs discarded whole');
  }
}
