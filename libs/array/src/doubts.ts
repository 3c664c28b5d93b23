// Which bytes of a storage depend on work that has not ended, or that failed. Coherence records a launch's
// results as soon as it is submitted, so this is what keeps a failed or lost result from being read.
import { AcceleratorViewRemovedError, AmpError } from '@tessamp/lang';
import { covers, intersects, NOTHING, type Ranges, subtract, union } from './ranges.js';
import { after, all, failed, type Outcome, type Task } from './task.js';

export interface Doubt {
  readonly region: Ranges;
  readonly task: Task;
}

const NONE: readonly Doubt[] = [];

function unreadable(cause: unknown): unknown {
  if (cause instanceof AcceleratorViewRemovedError || (cause as AmpError | undefined)?.code === 'data-lost') {
    return cause;
  }
  return new AmpError(
    'This data was written by a launch or a transfer that failed, so its contents are unknown. Overwrite all of it, ' +
      'call `discardData()`, or call `refresh()` to go back to the host memory.\n' +
      `The failure: ${cause instanceof Error ? cause.message : String(cause)}`,
    'data-lost',
    { cause },
  );
}

function throwIfFailed(doubts: readonly Doubt[]): void {
  for (const { task } of doubts) if (task.failure) throw unreadable(task.failure.error);
}

/** The bytes of these doubts that are known to be bad by now. */
export function failedBytes(doubts: readonly Doubt[]): Ranges {
  return doubts.reduce((bytes, { region, task }) => (task.failure ? union(bytes, region) : bytes), NOTHING);
}

/** Ends when the doubts are settled, and fails if one failed. What is known already is thrown. */
export function settle(doubts: readonly Doubt[]): Outcome {
  if (doubts.length === 0) return undefined;
  throwIfFailed(doubts);
  return after(
    doubts.map(({ task }) => task),
    () => throwIfFailed(doubts),
  );
}

export class Doubts {
  private list: readonly Doubt[] = NONE;
  private lost: Ranges = NOTHING;

  on(region: Ranges): readonly Doubt[] {
    if (this.list.length > 0) this.list = this.list.filter(({ task }) => !task.done || task.failure);
    const doubts = this.list.length > 0 ? this.list.filter((doubt) => intersects(doubt.region, region)) : NONE;
    return intersects(this.lost, region) ? [{ region: this.lost, task: failed(lostResult()) }, ...doubts] : doubts;
  }

  add(region: Ranges, task: Outcome): void {
    if (!task || region.length === 0) return;
    // Merging keeps the list short when one view is written again and again.
    const same = this.list.find((doubt) => covers(doubt.region, region) && covers(region, doubt.region));
    this.list = this.list.filter((doubt) => doubt !== same && (!doubt.task.done || doubt.task.failure));
    const merged = all([same?.task, task]);
    if (merged) this.list = [...this.list, { region, task: merged }];
  }

  /** An unrelated view took these bytes while they held a result. */
  lose(region: Ranges): void {
    this.lost = union(this.lost, region);
  }

  /** The bytes have new contents. */
  clear(region: Ranges): void {
    this.lost = subtract(this.lost, region);
    if (this.list.length === 0) return;
    this.list = this.list
      .map((doubt) => ({ region: subtract(doubt.region, region), task: doubt.task }))
      .filter((doubt) => doubt.region.length > 0);
  }
}

export function lostResult(): AmpError {
  return new AmpError(
    "This view's result was lost: before it was synchronized, an unrelated view took over the same host memory. " +
      'Call `synchronize()` before making another view of that memory, or derive one view from the other with ' +
      '`section` or `viewAs`. `refresh()` accepts what the host memory holds now.',
    'data-lost',
  );
}
