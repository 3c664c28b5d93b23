// Which of a device's copies of host data to give up, and when. The cache holds their owners strongly, since a
// result must still be written back after the last reference to its view has gone.
import type { Replica } from './device.js';
import { all, isPending, type Outcome } from './task.js';

export interface CacheOwner {
  /** Whether a cache has let this data go before. If it is wanted again, it is known not to be garbage. */
  wasEvicted: boolean;
  /** Saves what only this replica holds, and frees it. */
  evict(replica: Replica): void;
}

/**
 * Nothing tells a view that was dropped from one that will be used again. So data that has never come back gets only
 * this much, which bounds a loop that disposes nothing, while a real working set grows to the device's whole budget.
 */
const UNPROVEN_BYTES = 256 * 2 ** 20;
/** Bounds the memory and the search time that many tiny views cost. */
const MAX_REPLICAS = 4096;
/** Eviction goes this far under the limits, so that its sort is rare. */
const LOW_WATER = 7 / 8;

/** Written to, so that the allocations below are not optimised away. */
const scrap: unknown[] = [];

/**
 * V8 advances a collection as objects are allocated, and a loop over huge buffers allocates almost none. Dropping 256 MiB
 * views, such a loop peaked at eight dead buffers; with a thirty-second of their size in short-lived objects, at one.
 */
function letCollectorAdvance(releasedBytes: number): void {
  const slots = 1024;
  for (let left = releasedBytes / 32; left >= slots * 8; left -= slots * 8) scrap[0] = new Array(slots);
}

export class ReplicaCache {
  private readonly budget: number;
  private readonly entries = new Map<Replica, { readonly owner: CacheOwner; readonly proven: boolean }>();
  private bytes = 0;
  private unprovenBytes = 0;

  constructor(budget: number) {
    this.budget = budget;
  }

  add(replica: Replica, owner: CacheOwner): void {
    this.remove(replica);
    this.entries.set(replica, { owner, proven: owner.wasEvicted });
    this.bytes += replica.byteLength;
    if (!owner.wasEvicted) this.unprovenBytes += replica.byteLength;
  }

  remove(replica: Replica): void {
    const entry = this.entries.get(replica);
    if (!entry) return;
    this.entries.delete(replica);
    this.bytes -= replica.byteLength;
    if (!entry.proven) this.unprovenBytes -= replica.byteLength;
  }

  makeRoom(bytes: number, owner: CacheOwner): void {
    const isFull = (share: number): boolean =>
      this.bytes + bytes > this.budget * share || this.entries.size >= MAX_REPLICAS * share;
    const isFullOfUnproven = (share: number): boolean =>
      !owner.wasEvicted && this.unprovenBytes + bytes > UNPROVEN_BYTES * share;
    if (!isFull(1) && !isFullOfUnproven(1)) return;
    this.evictWhere((proven) => isFull(LOW_WATER) || (!proven && isFullOfUnproven(LOW_WATER)));
  }

  /** Evicts all that is not in use. Ends when the memory is free. */
  evictIdle(): Outcome {
    return this.evictWhere(() => true);
  }

  /** Starts writing back and freeing every replica, pinned or not. */
  clear(): void {
    for (const [replica, { owner }] of this.entries) owner.evict(replica);
  }

  private evictWhere(wanted: (proven: boolean) => boolean): Outcome {
    let freed: Outcome;
    for (const replica of [...this.entries.keys()].sort((a, b) => a.usedInRound - b.usedInRound)) {
      // One write-back can make another replica stale, which removes it.
      const entry = this.entries.get(replica);
      if (!entry || !replica.evictable || !wanted(entry.proven)) continue;
      replica.device.counts.evictions++;
      entry.owner.wasEvicted = true;
      entry.owner.evict(replica);
      letCollectorAdvance(replica.byteLength);
      if (isPending(replica.tail)) freed = all([freed, replica.tail]);
    }
    return freed;
  }
}
