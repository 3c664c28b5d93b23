// Runs programs on vectors and structs on every target, against a model of them in plain JavaScript.
import { checkSeed, type Failure, type Suite, type Tally } from '../campaign.js';
import { compare } from '../compare.js';
import { executeAsJavaScript } from '../execute.js';
import type { Program } from '../generate/program.js';
import type { Target } from '../target.js';
import { MODEL } from './model.js';
import { valuePrograms } from './program.js';

export class VectorsAndStructs implements Suite {
  readonly #targets: readonly Target[];

  constructor(targets: readonly Target[]) {
    this.#targets = targets;
  }

  run(seed: number, tally: Tally, maxShrinks: number): Promise<string | undefined> {
    const check = async (program: Program, first: Failure | undefined): Promise<Failure | undefined> => {
      const expected = await executeAsJavaScript(program, MODEL);
      if (expected instanceof Error) throw expected;
      for (const { name, run } of this.#targets.filter((target) => !first || target.name === first.target)) {
        const difference = compare(expected, await run(program)!, false, 'in the model');
        if (difference) return { target: name, ...difference };
        if (!first) tally(name);
      }
      return undefined;
    };
    return checkSeed(valuePrograms(!this.#targets.some(({ isApproximate }) => isApproximate)), seed, check, maxShrinks);
  }

  close(): void {
    for (const target of this.#targets) target.close();
  }
}
