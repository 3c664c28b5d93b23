// The data of one launch: gives each of the kernel's buffers a replica on the device, sends what the kernel needs, and
// records what it wrote.
import { all, type Layout, type Outcome, type Replica, sendTable, type Use } from '@tessamp/array/internal';
import type { KernelView } from '@tessamp/ir';
import type { TypedArray } from '@tessamp/lang';
import type { Request } from './request.js';

/** A table with no elements still needs a buffer to bind. */
const MIN_TABLE_BYTES = 8;

function useOf({ reads, writes, fills }: KernelView, { lengths }: Layout, domain: readonly number[]): Use {
  let replaces = fills && lengths.length === domain.length;
  for (let k = 0; replaces && k < domain.length; k++) replaces = lengths[k] === domain[k];
  return { reads, writes, replaces };
}

export class LaunchData {
  /** By binding. */
  readonly replicas: Replica[] = [];
  private readonly request: Request;
  /** By view. There is none for a table, or for a view of which the kernel uses only the extent. */
  private readonly uses: (Use | undefined)[] = [];
  private tables: readonly Replica[] = [];

  constructor(request: Request) {
    this.request = request;
  }

  /** Ends when what the kernel reads is known to be good. */
  send(): Outcome {
    const { target, engine, domain, invocation, layouts } = this.request;
    const { replicas, uses } = this;
    const { views } = invocation.kernel;
    const { device } = engine;
    // Making room for one view must not evict the next.
    for (const layout of layouts) layout?.storage.hold(device);
    let valid: Outcome;
    for (let k = 0; k < layouts.length; k++) {
      const [layout, view] = [layouts[k], views[k]!];
      const { binding } = view.buffer;
      uses.push(layout && (view.reads || view.writes) ? useOf(view, layout, domain) : undefined);
      if (replicas[binding]) continue;
      if (layout) {
        const { storage } = layout;
        if (storage.kind === 'array' && !storage.home) storage.bind(target);
        replicas[binding] = storage.replicaOn(device);
      } else {
        const table = invocation.views[k] as TypedArray;
        const replica = (replicas[binding] = device.allocate(0, Math.max(table.byteLength, MIN_TABLE_BYTES)));
        this.tables = [...this.tables, replica];
        valid = all([valid, sendTable(table, replica)]);
      }
    }
    for (let k = 0; k < layouts.length; k++) {
      if (uses[k]) layouts[k]!.storage.prepare(layouts[k]!.region, this.replicaOf(k), uses[k]!);
    }
    for (let k = 0; k < layouts.length; k++) {
      const input = uses[k] && layouts[k]!.storage.send(layouts[k]!.region, this.replicaOf(k), uses[k]!);
      if (input) valid = all([valid, input]);
    }
    return valid;
  }

  /** Ends when the small results that have started for the host are there. */
  recordResults(outcome: Outcome): Outcome {
    const { layouts } = this.request;
    let delivered: Outcome;
    for (let k = 0; k < layouts.length; k++) {
      const use = this.uses[k];
      if (!use?.writes) continue;
      const delivery = layouts[k]!.storage.recordResult(layouts[k]!.region, this.replicaOf(k), outcome, use);
      if (delivery) delivered = all([delivered, delivery]);
    }
    return delivered;
  }

  /** Lets the replicas be evicted again, and frees the tables once the launch has ended. */
  release(): void {
    this.request.engine.device.operation++;
    for (const table of this.tables) table.free();
  }

  private replicaOf(view: number): Replica {
    return this.replicas[this.request.invocation.kernel.views[view]!.buffer.binding]!;
  }
}
