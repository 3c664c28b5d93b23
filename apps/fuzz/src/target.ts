// What a way to run a program must offer.
import type { Outcome } from './execute.js';
import type { Program } from './generate/program.js';
import type { Profile } from './generate/scope.js';

export interface Target {
  readonly name: string;
  /** The profiles whose results it promises. */
  readonly profiles: readonly Profile[];
  /** A zero in dyadic data may have either sign, and rounded results have an error bound. */
  readonly isApproximate: boolean;
  /** Gives nothing for a program that it has no say on. */
  run(program: Program): Promise<Outcome> | undefined;
  close(): void;
}
