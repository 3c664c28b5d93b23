// Remembers a program's plans, so that launching it again over the same sizes plans nothing.
import type { GlobalBuffer, LaunchValues } from '@tessamp/compiler/internal';
import { isTiny, type Plan, planLaunch, type Threads } from './plan.js';
import type { Program } from './program.js';

interface SizedLaunch extends LaunchValues {
  readonly buffers: readonly { readonly bytes: number }[];
}

/** Enough for the passes of a sorting network. */
const MAX_PLANS = 256;

export class PlanCache {
  readonly #program: Program;
  readonly #threads: Threads;
  readonly #plans = new Map<string, Plan>();
  /** The last plan, which is checked without making a key. */
  #last:
    { plan: Plan; domain: readonly number[]; parameters: readonly number[]; values: readonly number[] } | undefined;

  constructor(program: Program, threads: Threads) {
    this.#program = program;
    this.#threads = threads;
  }

  planFor(launch: SizedLaunch): Plan {
    if (this.#isAsBefore(launch)) return this.#last!.plan;
    const program = this.#program;
    const bytesOf = ({ binding }: GlobalBuffer): number => launch.buffers[binding]!.bytes;
    const parameters = isTiny(program, launch.domain) ? [] : program.finder.parameters;
    const values = [
      ...parameters.map((index) => launch.parameters[index]!),
      ...program.atomicUses.map(({ buffer }) => bytesOf(buffer)),
    ];
    const key = `${launch.domain} ${values}`;
    let plan = this.#plans.get(key);
    if (!plan) {
      if (this.#plans.size >= MAX_PLANS) this.#plans.delete(this.#plans.keys().next().value!);
      this.#plans.set(key, (plan = planLaunch(program, launch, bytesOf, this.#threads)));
    }
    this.#last = { plan, domain: [...launch.domain], parameters, values };
    return plan;
  }

  #isAsBefore(launch: SizedLaunch): boolean {
    if (!this.#last) return false;
    const { domain, parameters, values } = this.#last;
    return (
      domain.every((length, d) => length === launch.domain[d]) &&
      parameters.every((index, k) => launch.parameters[index] === values[k]) &&
      this.#program.atomicUses.every(
        ({ buffer }, k) => launch.buffers[buffer.binding]!.bytes === values[parameters.length + k],
      )
    );
  }
}
