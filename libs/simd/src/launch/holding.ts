// Which asynchronous launches run on the calling thread after all, holding up the event loop.
import type { Plan } from '../plan/plan.js';

/** A trip to the workers and back through the event loop takes up to 0.15 ms, which is much for a launch under this long. */
const SHORT_MILLISECONDS = 1;
/** After this long, such a launch goes to the workers all the same, so that a loop of them does not starve timers. */
const HELD_MILLISECONDS = 4;

export class Holding {
  /** For how long launches have held the event loop since one last went to the background. */
  #held = 0;

  /** Says whether a background launch that takes at most `longest` milliseconds should run at once, and counts it. */
  admits({ brief }: Plan, longest: number, mayHold: boolean | undefined): boolean {
    if (brief) return true;
    const holds = !!mayHold && longest <= SHORT_MILLISECONDS && this.#held < HELD_MILLISECONDS;
    this.#held = holds ? this.#held + longest : 0;
    return holds;
  }
}
