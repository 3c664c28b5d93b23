// Arbitrary JavaScript as a kernel: it must compile or be a `CompileError`, and what compiles must mean the same everywhere.
import { AmpError, CompileError, KernelError, UnsupportedFeatureError } from 'tessamp';
import { checkSeed, type Failure, type Suite, type Tally } from './campaign.js';
import { compare, describeError } from './compare.js';
import { Programs } from './dice.js';
import { isJavaScript, writeMutant } from './generate/mutant.js';
import type { Program } from './generate/program.js';
import { writeScript } from './generate/script.js';
import type { Target } from './target.js';
import { referenceTarget } from './targets.js';

/** A mutant may loop for ever. One that the reference accelerator has not finished by then runs nowhere else. */
const PATIENCE_MS = 500;

/** A mutant may expose the order of atomic operations or the bits of a NaN, and neither is specified. */
const UNSPECIFIED = /atomic|Bits/i;

export class ArbitraryKernels implements Suite {
  readonly #reference = referenceTarget(PATIENCE_MS);
  readonly #targets: readonly Target[];
  readonly #programs: Programs<Program>;

  constructor(kind: 'scripts' | 'mutants', targets: readonly Target[]) {
    this.#targets = targets;
    this.#programs = new Programs(kind === 'scripts' ? writeScript : writeMutant);
  }

  run(seed: number, tally: Tally, maxShrinks: number): Promise<string | undefined> {
    return checkSeed(
      this.#programs,
      seed,
      (program, first) => this.#check(program, first ? () => {} : tally),
      maxShrinks,
    );
  }

  close(): void {
    for (const target of [this.#reference, ...this.#targets]) target.close();
  }

  async #check(program: Program, tally: Tally): Promise<Failure | undefined> {
    if (!isJavaScript(program.source)) return void tally('not JavaScript');
    const expected = await this.#reference.run(program)!;
    if (expected instanceof CompileError || expected instanceof KernelError) return void tally(expected.name);
    if (expected instanceof AmpError && expected.code === 'cancelled') return void tally('cancelled');
    if (expected instanceof Error) return { target: 'reference', ...describeError(expected) };
    tally('reference');
    for (const { name, run, isApproximate } of this.#targets) {
      const actual = await run(program);
      if (!actual || actual instanceof UnsupportedFeatureError) continue;
      tally(name);
      const difference = compare(expected, actual, isApproximate);
      if (!difference || (difference.kind === 'value' && UNSPECIFIED.test(program.source))) continue;
      return { target: name, ...difference };
    }
    return undefined;
  }
}
