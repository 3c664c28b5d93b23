// Which bytes depend on tasks that have not ended, or that failed. A task that ends well is forgotten.
import { type Interval, IntervalIndex } from './interval-index.js';
import { covers, intersects, type Ranges, subtract } from './ranges.js';
import { after, all, type Outcome, type Task } from './task.js';

export interface RegionTask<Kind> {
  readonly region: Ranges;
  readonly task: Task;
  readonly kind: Kind;
}

interface Entry<Kind> extends RegionTask<Kind>, Interval {
  /** It shrinks as bytes are cleared, and stays between `start` and `end`. */
  region: Ranges;
}

const NONE: readonly never[] = [];

function isOpen({ done, failure }: Task): boolean {
  return !done || failure !== undefined;
}

export class RegionTasks<Kind> {
  private readonly index = new IntervalIndex<Entry<Kind>>();

  get isEmpty(): boolean {
    return this.index.size === 0;
  }

  /** The entries that touch a region, as they stand now. Later changes do not affect the list. */
  on(region: Ranges): readonly RegionTask<Kind>[] {
    return this.isEmpty ? NONE : this.touching(region).map((entry) => ({ ...entry }));
  }

  add(region: Ranges, outcome: Outcome, kind: Kind): void {
    if (!outcome || !isOpen(outcome) || region.length === 0) return;
    // Merging keeps the list short when one view is written again and again.
    const same = this.touching(region).find(
      (entry) => entry.kind === kind && covers(entry.region, region) && covers(region, entry.region),
    );
    if (same) this.index.delete(same);
    const task = all([same?.task, outcome])!;
    const entry = { start: region[0]!, end: region.at(-1)!, region, task, kind };
    this.index.add(entry);
    after([task], () => void (task.failure || this.index.delete(entry)));
  }

  clear(region: Ranges, only?: Kind): void {
    if (this.isEmpty) return;
    for (const entry of this.touching(region)) {
      if (only !== undefined && entry.kind !== only) continue;
      entry.region = subtract(entry.region, region);
      if (entry.region.length === 0) this.index.delete(entry);
    }
  }

  private touching(region: Ranges): Entry<Kind>[] {
    return this.index.near(region).filter((entry) => isOpen(entry.task) && intersects(entry.region, region));
  }
}
