// Cuts a long launch into slices, each of which is a submission of its own. A system resets a GPU that one submission
// keeps busy for about two seconds, and WebGPU can stop work only between submissions.
import { product } from './grid.js';

/**
 * How long a slice should take. On a GPU that leaves room for work-items ten times as slow as those before them. A
 * software driver has no watchdog, and its threads idle at the end of each slice.
 */
const TARGET_MILLISECONDS = { hardware: 125, software: 400 };
/** The most that a slice grows over the one before it, and over the first of its launch. Cheap rows often come first. */
const [STEP_GROWTH, LAUNCH_GROWTH] = [4, 16];
/** A launch with less than this share of the first budget is not timed. */
const SMALL_SHARE = 1 / 64;
/** The work of a slice before any was timed, in instructions. The slowest devices of each kind take under the target. */
const FIRST_BUDGET = { hardware: 2 ** 32, software: 2 ** 28 };
/** Fewer work-items than this would leave most of a GPU idle, and end no sooner. */
const FEWEST_ITEMS = 2 ** 14;
const FEWEST_SOFTWARE_GROUPS = 8;

/** A box of a grid's workgroups, whose numbers are consecutive. */
export interface Slice {
  /** The number of its first workgroup. */
  readonly first: number;
  readonly origin: readonly number[];
  readonly counts: readonly number[];
}

/** The largest slice of at most `most` workgroups that starts at number `first`. */
export function sliceAt(grid: readonly number[], first: number, most: number): Slice {
  const strides = grid.map((_, axis) => product(grid.slice(0, axis)));
  const origin = grid.map((count, axis) => Math.floor(first / strides[axis]!) % count);
  const cut = strides.findLastIndex((stride) => first % stride === 0 && stride <= most);
  const length = Math.min(grid[cut]! - origin[cut]!, Math.floor(most / strides[cut]!));
  return { first, origin, counts: grid.map((count, axis) => (axis < cut ? count : axis > cut ? 1 : length)) };
}

/** How much of one kernel's work fits in a slice. It starts from an estimate, and then goes by the clock. */
export class Pace {
  readonly firstBudget: number;
  readonly #fewestGroups: number;
  readonly #target: number;
  #budget: number;

  constructor(isEmulated: boolean, groupSize: number) {
    const kind = isEmulated ? 'software' : 'hardware';
    this.#budget = this.firstBudget = FIRST_BUDGET[kind];
    this.#target = TARGET_MILLISECONDS[kind];
    this.#fewestGroups = isEmulated ? FEWEST_SOFTWARE_GROUPS : Math.ceil(FEWEST_ITEMS / groupSize);
  }

  /** Whether a launch of this much work can go in one submission. */
  allows(work: number, groups: number): boolean {
    return work <= this.#budget || groups <= this.#fewestGroups;
  }

  /** Gives what takes the time of a launch that goes whole. A small one's is mostly overhead, and says nothing. */
  timer(work: number): ((milliseconds: number) => void) | undefined {
    if (work < SMALL_SHARE * this.firstBudget) return undefined;
    return (milliseconds) => {
      if (milliseconds < 2 * this.#target) return;
      this.#budget = Math.min(this.#budget, (work * this.#target) / milliseconds);
    };
  }

  /** Each slice is sized when it is asked for, by the times that `timed` has been given until then. */
  *slices(
    grid: readonly number[],
    work: number,
    mostGroups: number,
  ): Generator<Slice & { work: number; timed(milliseconds: number): void }> {
    const groupWork = work / product(grid);
    const ceiling = Math.max(this.#budget, this.#fewestGroups * groupWork) * LAUNCH_GROWTH;
    let [budget, slowest] = [this.#budget, ceiling];
    for (let first = 0; first < product(grid);) {
      const wanted = Math.min(mostGroups, Math.max(this.#fewestGroups, Math.floor(budget / groupWork)));
      const slice = sliceAt(grid, first, wanted);
      const groups = product(slice.counts);
      const timed = (milliseconds: number): void => {
        const ideal = (groups * groupWork * this.#target) / milliseconds;
        // The short end of a row cannot show how much would fit, only that less would.
        if (2 * groups < wanted && milliseconds < this.#target) return;
        budget = Math.min(ideal, STEP_GROWTH * Math.max(budget, groups * groupWork), ceiling);
        this.#budget = slowest = Math.min(slowest, ideal);
      };
      yield { ...slice, work: groups * groupWork, timed };
      first += groups;
    }
  }
}
