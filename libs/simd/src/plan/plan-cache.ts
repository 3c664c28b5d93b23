// Remembers a program's plans, so that launching it again over the same sizes plans nothing.
import type { GlobalBuffer } from '@tessamp/ir';
import type { LaunchValues } from '@tessamp/ir/internal';
import { isTiny, type Plan, planLaunch, type Threads } from './plan.js';
import type { Program } from './program.js';
import { Trial } from './trial.js';

interface SizedLaunch extends LaunchValues {
  readonly buffers: readonly { readonly bytes: number }[];
}

/** Enough for the passes of a sorting network. */
const MAX_PLANS = 256;

export class PlanCache {
  readonly #program: Program;
  readonly #threads: Threads;
  readonly #plans = new Map<string, Trial>();
  /** The last plan, which is checked without making a key. */
  #last:
    { trial: Trial; domain: readonly number[]; parameters: readonly number[]; values: readonly number[] } | undefined;

  constructor(program: Program, threads: Threads) {
    this.#program = program;
    this.#threads = threads;
  }

  trialFor(launch: SizedLaunch): Trial {
    if (this.#isAsBefore(launch)) return this.#last!.trial;
    const program = this.#program;
    const bytesOf = ({ binding }: GlobalBuffer): number => launch.buffers[binding]!.bytes;
    const parameters = isTiny(program, launch.domain) ? [] : program.finder.parameters;
    const values = [
      ...parameters.map((index) => launch.parameters[index]!),
      ...program.atomicUses.map(({ buffer }) => bytesOf(buffer)),
    ];
    const key = `${launch.domain} ${values}`;
    let trial = this.#plans.get(key);
    if (!trial) {
      if (this.#plans.size >= MAX_PLANS) this.#plans.delete(this.#plans.keys().next().value!);
      const kept = { domain: [...launch.domain], parameters: [...launch.parameters] };
      const sizes = launch.buffers.map(({ bytes }) => bytes);
      const plan = (vectors?: number): Plan =>
        planLaunch(program, kept, ({ binding }) => sizes[binding]!, this.#threads, vectors);
      this.#plans.set(key, (trial = new Trial(plan(), plan)));
    }
    this.#last = { trial, domain: [...launch.domain], parameters, values };
    return trial;
  }

  #isAsBefore(launch: SizedLaunch): boolean {
    if (!this.#last) return false;
    const { domain, parameters, values } = this.#last;
    for (let d = 0; d < domain.length; d++) if (domain[d] !== launch.domain[d]) return false;
    for (let k = 0; k < parameters.length; k++) if (launch.parameters[parameters[k]!] !== values[k]) return false;
    return this.#program.atomicUses.every(
      ({ buffer }, k) => launch.buffers[buffer.binding]!.bytes === values[parameters.length + k],
    );
  }
}
