// Runs the program of each seed on every target, counts what ran, and shrinks what fails.
import { transformSync } from 'esbuild';
import fc from 'fast-check';
import { CompileError } from 'tessamp';
import { compare, describeError, type Difference, isOutOfRange } from './compare.js';
import { isJavaScript } from './generate/mutant.js';
import { type Program, programs } from './generate/program.js';
import { type Profile, REFUSALS } from './generate/scope.js';
import type { Target } from './target.js';
import { referenceTarget } from './targets.js';

export interface Failure extends Difference {
  readonly target: string;
}

/** Takes the name of each thing that happens, to count it. */
export type Tally = (event: string, times?: number) => void;

/** A failure in words, and the seeds that show it again. */
export interface Report {
  readonly text: string;
  readonly from: number;
  readonly count: number;
}

/** A kind of program, and what is asked of it. */
export interface Suite {
  /** Gives a report if the seed's program fails. */
  run(seed: number, tally: Tally, maxShrinks: number): Promise<string | undefined>;
  close(): void;
}

/** The usual share of each profile. */
const MIX: readonly Profile[] = ['exact', 'loose', 'exact', 'single', 'exact', 'loose', 'gpu', 'gpu'];

/** Checks one seed's program. If it fails, gives a report with the smallest program found that fails in the same way. */
export async function checkSeed<T extends { readonly source: string }>(
  arbitrary: fc.Arbitrary<T>,
  seed: number,
  check: (program: T, first: Failure | undefined) => Promise<Failure | undefined>,
  maxShrinks: number,
): Promise<string | undefined> {
  let first: Failure | undefined;
  let last: Failure | undefined;
  let shrinks = 0;
  const property = fc.asyncProperty(arbitrary, async (program) => {
    if (first && shrinks++ >= maxShrinks) return true;
    const failure = await check(program, first);
    first ??= failure;
    if (!failure || failure.kind !== first!.kind || failure.target !== first!.target) return true;
    last = failure;
    return false;
  });
  const { counterexample, errorInstance } = await fc.check(property, { seed, numRuns: 1 });
  if (!counterexample) return undefined;
  if (!last) throw errorInstance;
  const { source } = counterexample[0];
  return `Seed ${seed} fails on ${last.target}. ${last.detail}\n${isJavaScript(source) ? transformSync(source).code : source}`;
}

export class Campaign implements Suite {
  readonly #reference = referenceTarget();
  readonly #targets: readonly Target[];
  readonly #profiles: readonly Profile[];

  /** It draws from the profiles that every target takes, so a seed's program depends on which GPU is among them. */
  constructor(targets: readonly Target[]) {
    this.#targets = targets;
    this.#profiles = MIX.filter((profile) => targets.every(({ profiles }) => profiles.includes(profile)));
    if (this.#profiles.length === 0) throw new Error('No profile suits all of these targets. Run each GPU on its own.');
  }

  #programsFor(seed: number): fc.Arbitrary<Program> {
    return programs(this.#profiles[seed % this.#profiles.length]!);
  }

  run(seed: number, tally: Tally, maxShrinks: number): Promise<string | undefined> {
    const check = (program: Program, first: Failure | undefined): Promise<Failure | undefined> =>
      first
        ? this.#check(
            program,
            this.#targets.filter(({ name }) => name === first.target),
            () => {},
          )
        : this.#check(program, this.#targets, tally);
    return checkSeed(this.#programsFor(seed), seed, check, maxShrinks);
  }

  close(): void {
    for (const target of [this.#reference, ...this.#targets]) target.close();
  }

  async #check(program: Program, targets: readonly Target[], tally: Tally): Promise<Failure | undefined> {
    const isRefusal = (outcome: unknown): boolean => {
      const reason =
        outcome instanceof CompileError && program.refusals.find((one) => REFUSALS[one].test(outcome.message));
      if (reason) tally(`refused for ${reason}`);
      return !!reason;
    };
    const expected = await this.#reference.run(program)!;
    if (isRefusal(expected)) return undefined;
    if (expected instanceof Error && !isOutOfRange(expected))
      return { target: 'reference', ...describeError(expected) };
    tally('reference');
    if (expected instanceof Error) tally('out of range');
    for (const { name, run, isApproximate } of targets) {
      const actual = await run(program);
      if (!actual || isRefusal(actual)) continue;
      tally(name);
      const difference = compare(expected, actual, isApproximate);
      if (difference) return { target: name, ...difference };
    }
    return undefined;
  }
}
