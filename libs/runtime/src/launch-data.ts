// The data of one launch: gives each of the kernel's buffers a replica on the device or the host's own memory, sends
// what the kernel needs, and records what it wrote.
import {
  all,
  borrow,
  bytesToMove,
  canBeBorrowed,
  fetchInPlace,
  isSettled,
  isTableCurrent,
  isWithinReach,
  type Layout,
  openInPlace,
  type Outcome,
  recordInPlace,
  type Replica,
  sendTable,
  type Use,
} from '@tessamp/array/internal';
import type { KernelView } from '@tessamp/ir';
import { AmpError, type TypedArray } from '@tessamp/lang';
import type { Request } from './request.js';

/** A table with no elements still needs a buffer to bind. */
const MIN_TABLE_BYTES = 8;

function useOf({ reads, writes, fills }: KernelView, { lengths }: Layout, domain: readonly number[]): Use {
  let replaces = fills && lengths.length === domain.length;
  for (let k = 0; replaces && k < domain.length; k++) replaces = lengths[k] === domain[k];
  return { reads, writes, replaces };
}

export class LaunchData {
  /** By binding. There is none where the host's memory is borrowed. */
  readonly replicas: (Replica | undefined)[] = [];
  /** By binding. */
  readonly buffers: unknown[] = [];
  /** Whether any buffer is the host's own memory. */
  borrows = false;
  private readonly request: Request;
  /** By view. There is none for a table, or for a view of which the kernel uses only the extent. */
  private readonly uses: (Use | undefined)[] = [];
  private tables: readonly (readonly [TypedArray, Replica])[] = [];
  private borrowedTables: readonly (readonly [TypedArray, byteLength: number])[] = [];

  constructor(request: Request) {
    const { domain, invocation, layouts, engine } = (this.request = request);
    for (let k = 0; k < layouts.length; k++) {
      const [layout, view] = [layouts[k], invocation.kernel.views[k]!];
      this.uses.push(layout && (view.reads || view.writes) ? useOf(view, layout, domain) : undefined);
      // Making room for one view must not evict the next.
      layout?.storage.hold(engine.device);
    }
  }

  /** Whether the launch can work in place with no wait. If any view must have a replica for now, all do. */
  isWithinReach(mayFetch: boolean): boolean {
    const { layouts } = this.request;
    for (let k = 0; k < layouts.length; k++) {
      const layout = this.uses[k] && layouts[k]!;
      if (!layout || !canBeBorrowed(layout.storage)) continue;
      if (!isWithinReach(layout.storage, layout.region, mayFetch)) return false;
    }
    return true;
  }

  /** Whether no transfer or other launch has yet to finish with any of the data, on whatever device. */
  isReady(): boolean {
    const { layouts, invocation } = this.request;
    return layouts.every((layout, k) =>
      layout ? isSettled(layout.storage, layout.region) : isTableCurrent(invocation.views[k] as TypedArray),
    );
  }

  /** The bytes that working in place saves moving. */
  bytesSaved(): number {
    const { layouts, invocation, engine } = this.request;
    return layouts.reduce((bytes, layout, k) => {
      const use = this.uses[k];
      if (!layout) return bytes + (invocation.views[k] as TypedArray).byteLength;
      if (!use || !canBeBorrowed(layout.storage)) return bytes;
      return bytes + bytesToMove(layout.storage, layout.region, engine.device, use);
    }, 0);
  }

  /** Finds memory for each buffer, and moves nothing. A second call, with `mayBorrow` false, replaces what is borrowed. */
  bind(mayBorrow: boolean): void {
    const { target, engine, invocation, layouts } = this.request;
    const { replicas, buffers } = this;
    const { device } = engine;
    this.borrows = false;
    if (this.borrowedTables.length > 0) this.borrowedTables = [];
    for (let k = 0; k < layouts.length; k++) {
      const { binding } = invocation.kernel.views[k]!.buffer;
      if (replicas[binding]) continue;
      const storage = layouts[k]?.storage;
      const table = invocation.views[k] as TypedArray;
      if (mayBorrow && (storage ? canBeBorrowed(storage) : this.canBorrow(table))) {
        buffers[binding] = storage
          ? borrow(storage, device)
          : engine.backend.borrow!(table.buffer, table.byteOffset, table.byteLength);
        if (!storage) this.borrowedTables = [...this.borrowedTables, [table, table.byteLength]];
        this.borrows = true;
        continue;
      }
      if (storage?.kind === 'array' && !storage.home) storage.bind(target);
      const replica = storage?.replicaOn(device) ?? device.allocate(0, Math.max(table.byteLength, MIN_TABLE_BYTES));
      if (!storage) this.tables = [...this.tables, [table, replica]];
      replicas[binding] = replica;
      buffers[binding] = replica.memory;
    }
  }

  /** Whether, as it is bound, the launch writes to the host's own memory. */
  writesBorrowed(): boolean {
    return this.uses.some((use, k) => use?.writes && !this.replicaOf(k));
  }

  /** Ends when what the kernel reads is known to be good. */
  send(): Outcome {
    const { layouts } = this.request;
    const { uses } = this;
    let valid: Outcome;
    for (const [table, replica] of this.tables) valid = all([valid, sendTable(table, replica)]);
    for (let k = 0; k < layouts.length; k++) {
      const replica = uses[k] && this.replicaOf(k);
      if (replica) uses[k] = layouts[k]!.storage.prepare(layouts[k]!.region, replica, uses[k]!);
    }
    for (let k = 0; k < layouts.length; k++) {
      const use = uses[k];
      if (!use) continue;
      const [{ storage, region }, replica] = [layouts[k]!, this.replicaOf(k)];
      const input = replica ? storage.send(region, replica, use) : fetchInPlace(storage, region, use);
      if (input) valid = all([valid, input]);
    }
    return valid;
  }

  /**
   * The last step before a launch on borrowed memory. A debug sink or a getter may have run since the captures were
   * read, so it checks again that the memory is there.
   */
  openBorrowed(): void {
    const { layouts } = this.request;
    for (let k = 0; k < layouts.length; k++) {
      if (this.uses[k]?.writes && !this.replicaOf(k)) openInPlace(layouts[k]!.storage, layouts[k]!.region);
    }
    for (let k = 0; k < layouts.length; k++) {
      const storage = layouts[k]?.storage;
      if (storage && !this.replicaOf(k)) storage.directory.host.check(storage.end);
    }
    if (this.borrowedTables.every(([table, byteLength]) => table.byteLength >= byteLength)) return;
    throw new AmpError(
      'The buffer of a captured typed array was detached or shrunk as the launch began. Use the buffer that replaced it.',
      'invalid-operation',
    );
  }

  /** Ends when the small results that have started for the host are there. */
  recordResults(outcome: Outcome): Outcome {
    const { layouts } = this.request;
    let delivered: Outcome;
    for (let k = 0; k < layouts.length; k++) {
      const use = this.uses[k];
      if (!use?.writes) continue;
      const [{ storage, region }, replica] = [layouts[k]!, this.replicaOf(k)];
      if (!replica) recordInPlace(storage, region, outcome, use);
      const delivery = replica && storage.recordResult(region, replica, outcome, use);
      if (delivery) delivered = all([delivered, delivery]);
    }
    return delivered;
  }

  /** Lets the replicas be evicted again, and frees the tables once the launch has ended. */
  release(): void {
    this.request.engine.device.operation++;
    for (const [, replica] of this.tables) replica.free();
  }

  /** A table shows its contents as of the call, so one over a buffer that the kernel writes is copied. */
  private canBorrow(table: TypedArray): boolean {
    const isWritten = this.request.layouts.some(
      (layout, k) => this.uses[k]?.writes && layout!.storage.source === table.buffer,
    );
    return table.byteLength > 0 && !isWritten && isTableCurrent(table);
  }

  private replicaOf(view: number): Replica | undefined {
    return this.replicas[this.request.invocation.kernel.views[view]!.buffer.binding];
  }
}
