// Where the time of a kernel depends on its data, no estimate can say whether vectors pay. Every width gives the
// same bits, so a launch that keeps being repeated tries each for a while, and keeps the fastest.
import type { Plan } from './plan.js';

/** Milliseconds for each turn: long enough for V8 to optimise a new variant, and for workers to start. */
const TURN = 40;
/** A launch this long spends most of its time in optimised code, even the first time. */
const LONG_LAUNCH = 200;
/** A challenger must win by more than noise. */
const MARGIN = 0.93;

export class Trial {
  plan: Plan;
  readonly #first: Plan;
  readonly #planWith: (vectors: number) => Plan;
  /** The first plan runs again at the end, since its first turn may have had fewer threads. */
  readonly #turns: (number | undefined)[];
  readonly #best = new Map<Plan, number>();
  #runs = 0;
  #spent = 0;

  constructor(first: Plan, planWith: (vectors: number) => Plan) {
    this.plan = this.#first = first;
    this.#planWith = planWith;
    this.#turns = first.otherWidths.length > 0 ? [undefined, ...first.otherWidths, undefined] : [];
  }

  /** Takes the time of a launch of the present plan. */
  record(milliseconds: number): void {
    if (this.#turns.length === 0) return;
    const handicapped = this.plan === this.#first ? milliseconds * MARGIN : milliseconds;
    this.#best.set(this.plan, Math.min(this.#best.get(this.plan) ?? Infinity, handicapped));
    this.#spent += milliseconds;
    if (this.#spent < (++this.#runs > 1 ? TURN : LONG_LAUNCH)) return;
    this.#runs = this.#spent = 0;
    this.#turns.shift();
    const [vectors] = this.#turns;
    if (this.#turns.length > 0) this.plan = vectors === undefined ? this.#first : this.#planWith(vectors);
    else [this.plan] = [...this.#best].reduce((a, b) => (b[1] < a[1] ? b : a));
  }
}
