// Which of a device's allocations to give up, and when. The cache holds their owners strongly, since a result must
// still be written back after the last reference to its view has gone.
import { all, isPending, type Outcome } from '../task.js';
import { addPressure, awaitCount, letCollectorAdvance } from './collector.js';

/** What the cache needs to know of an allocation. */
export interface Cached {
  readonly byteLength: number;
  readonly lastUse: number;
  readonly evictable: boolean;
  readonly tail: Outcome;
}

export interface CacheOwner<T> {
  /** The host memory that the owner keeps alive. For a view of a `subarray`, that is the whole buffer. */
  readonly hostBytes: number;
  /** Saves what only this allocation holds, and frees it. */
  evict(allocation: T): void;
  /** Frees it without saving anything. */
  drop(allocation: T): void;
}

/** The allocations of one owner. */
interface Account<T> {
  readonly owner: CacheOwner<T>;
  readonly hostBytes: number;
  bytes: number;
  isReused: boolean;
}

/**
 * Nothing tells a view that was dropped from one that will be used again. So data that has never come back after an
 * eviction gets only this much, which bounds a loop that disposes nothing, while a real working set grows to the
 * device's whole budget. The host memory around such data has the same limit.
 */
const PROBATION_BYTES = 256 * 2 ** 20;
/** Bounds the memory and the search time that many tiny views cost. */
const MAX_ALLOCATIONS = 4096;
/** Eviction goes this far under the limits, so that its sort is rare. */
const LOW_WATER = 7 / 8;

/** The host memory that an owner keeps alive, beyond what its allocations count already. */
function excessOf<T>(account: Account<T> | undefined): number {
  return account && account.bytes > 0 ? Math.max(account.hostBytes - account.bytes, 0) : 0;
}

function leastRecentFirst<T extends Cached>(allocations: Iterable<T>): T[] {
  return [...allocations].sort((a, b) => a.lastUse - b.lastUse);
}

export class AllocationCache<T extends Cached> {
  private readonly budget: number;
  private readonly countEviction: () => void;
  private readonly entries = new Map<T, { readonly account: Account<T>; readonly isReused: boolean }>();
  private readonly accounts = new Map<CacheOwner<T>, Account<T>>();
  private bytes = 0;
  private probationBytes = 0;
  private readonly excess = { reused: 0, onProbation: 0 };
  /** The storage of arrays, which has no budget. */
  private readonly arrays = new Map<T, { readonly owner: CacheOwner<T>; readonly madeAt: number }>();
  private arrayBytes = 0;
  private readonly finalizer = new FinalizationRegistry<T>((orphan) => this.arrays.get(orphan)?.owner.drop(orphan));

  constructor(budget: number, countEviction: () => void) {
    this.budget = budget;
    this.countEviction = countEviction;
  }

  /** `isReused` says that this data was evicted before, so it is known not to be garbage. */
  add(allocation: T, owner: CacheOwner<T>, isReused: boolean): void {
    this.remove(allocation);
    let account = this.accounts.get(owner);
    if (!account) this.accounts.set(owner, (account = { owner, hostBytes: owner.hostBytes, bytes: 0, isReused }));
    this.entries.set(allocation, { account, isReused });
    this.count(account, allocation.byteLength, isReused);
  }

  /** Keeps an array's storage until it is removed, or `holder` is collected. */
  addArray(allocation: T, owner: CacheOwner<T>, holder: object): void {
    this.remove(allocation);
    this.arrays.set(allocation, { owner, madeAt: awaitCount() });
    this.finalizer.register(holder, allocation, allocation);
    addPressure(holder, allocation.byteLength, (this.arrayBytes += allocation.byteLength));
  }

  remove(allocation: T): void {
    if (this.arrays.delete(allocation)) {
      this.finalizer.unregister(allocation);
      this.arrayBytes -= allocation.byteLength;
    }
    const entry = this.entries.get(allocation);
    if (!entry) return;
    this.entries.delete(allocation);
    this.count(entry.account, -allocation.byteLength, entry.isReused);
    if (entry.account.bytes === 0) this.accounts.delete(entry.account.owner);
  }

  makeRoom(bytes: number, owner: CacheOwner<T>, isReused: boolean): void {
    // The new allocation keeps its own buffer alive whatever is evicted.
    const own = this.accounts.get(owner);
    const isFull = (share: number): boolean =>
      this.bytes + bytes > this.budget * share || this.entries.size >= MAX_ALLOCATIONS * share;
    const isProbationFull = (share: number): boolean =>
      !isReused && this.probationBytes + bytes > PROBATION_BYTES * share;
    const holdsTooMuch = (reused: boolean, share: number): boolean =>
      this.excess[reused ? 'reused' : 'onProbation'] - (own?.isReused === reused ? excessOf(own) : 0) >
      (reused ? Math.max(this.budget, PROBATION_BYTES) : PROBATION_BYTES) * share;
    if (!isFull(1) && !isProbationFull(1) && !holdsTooMuch(false, 1) && !holdsTooMuch(true, 1)) return;
    this.evictWhere(
      (account, reused) =>
        isFull(LOW_WATER) ||
        (!reused && isProbationFull(LOW_WATER)) ||
        (account !== own && excessOf(account) > 0 && holdsTooMuch(account.isReused, LOW_WATER)),
    );
  }

  /** Evicts all that is not in use. Ends when the memory is free. */
  evictIdle(): Outcome {
    return this.evictWhere(() => true);
  }

  /**
   * The last resort of a full device: moves at least `bytes` of the least recently used arrays to the host, where the
   * collector sees their true size. Gives those that it moved. Arrays made since the program last awaited stay, so that
   * asking for more than the device holds is still refused.
   */
  spillArrays(bytes: number): T[] {
    const now = awaitCount();
    const spilled: T[] = [];
    for (const allocation of leastRecentFirst(this.arrays.keys())) {
      if (bytes <= 0) break;
      const { owner, madeAt } = this.arrays.get(allocation)!;
      if (madeAt === now || !allocation.evictable) continue;
      this.evict(allocation, owner);
      spilled.push(allocation);
      bytes -= allocation.byteLength;
    }
    return spilled;
  }

  /** Starts writing back and freeing every cached allocation, pinned or not. */
  clear(): void {
    for (const [allocation, { account }] of this.entries) account.owner.evict(allocation);
  }

  private count(account: Account<T>, bytes: number, isReused: boolean): void {
    this.excess[account.isReused ? 'reused' : 'onProbation'] -= excessOf(account);
    account.bytes += bytes;
    account.isReused ||= isReused;
    this.excess[account.isReused ? 'reused' : 'onProbation'] += excessOf(account);
    this.bytes += bytes;
    if (!isReused) this.probationBytes += bytes;
  }

  private evictWhere(wanted: (account: Account<T>, isReused: boolean) => boolean): Outcome {
    const freeing: Outcome[] = [];
    for (const allocation of leastRecentFirst(this.entries.keys())) {
      // One write-back can find another allocation stale, which removes it.
      const entry = this.entries.get(allocation);
      if (!entry || !allocation.evictable || !wanted(entry.account, entry.isReused)) continue;
      const { account } = entry;
      this.evict(allocation, account.owner);
      if (account.bytes === 0) letCollectorAdvance(account.hostBytes - allocation.byteLength);
      if (isPending(allocation.tail)) freeing.push(allocation.tail);
    }
    return all(freeing);
  }

  private evict(allocation: T, owner: CacheOwner<T>): void {
    this.countEviction();
    owner.evict(allocation);
    letCollectorAdvance(allocation.byteLength);
  }
}
