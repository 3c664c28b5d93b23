// Everything that compiling one kernel or library function shares.
import type { AnyFunction } from '@tessamp/lang/internal';
import { MAX_STEPS } from '../limits.js';
import { Flow } from './flow.js';
import type { ParsedFunction } from './parse.js';
import type { LaunchPlan, Slot } from './plan.js';
import type { Scope } from './scope.js';
import type { Closure, Term } from './terms.js';
import type { LibraryRoutine } from '../library.js';

export interface Environment {
  /** A library function's captures never change, so its numbers and tables are compiled in. */
  readonly isLibrary: boolean;
  readonly library: (fn: AnyFunction) => LibraryRoutine;
}

export class Context extends Flow {
  readonly plan: LaunchPlan;
  readonly environment: Environment;
  /** So that one captured value is one term. */
  readonly captured: Map<Slot, Term> = new Map();
  readonly globals: Map<string, Term> = new Map();
  /** The calls being inlined, outermost first. */
  readonly calls: { readonly callee: Closure; readonly args: readonly Term[] }[] = [];
  #steps = 0;

  constructor({ source, node }: ParsedFunction, plan: LaunchPlan, environment: Environment) {
    super({ source, start: node.start, end: node.end });
    this.plan = plan;
    this.environment = environment;
  }

  /** Makes a piece of syntax the position of what follows. */
  visit(scope: Scope, node: { start: number; end: number }): void {
    this.at = { source: scope.unit.source, start: node.start, end: node.end };
    if (++this.#steps > MAX_STEPS) {
      this.fail(
        `The kernel grows past the limit of ${MAX_STEPS} steps as its helpers are inlined.`,
        'Call large helpers from a loop, or split the kernel.',
      );
    }
  }

  /** A function that the compiler implements. */
  builtin(name: string, call: (args: readonly Term[]) => Term): Term {
    return { kind: 'builtin', born: this.state.tick(), name, call };
  }
}
