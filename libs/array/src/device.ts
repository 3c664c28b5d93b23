// An accelerator's memory as coherence sees it: allocations, the order of commands on them, and the cache of
// host data. Whatever the back end, commands can be submitted at any time and take effect in that order.
import { AmpError, OutOfMemoryError } from '@tessamp/lang';
import { NOTHING, type Ranges } from './ranges.js';
import { type Action, after, all, isPending, type Outcome, type Work } from './task.js';

/** The part of a back end that moves bytes. */
export interface Driver {
  readonly capabilities: {
    readonly devicePath: string;
    readonly canBlock: boolean;
    readonly maxAllocationBytes: number;
    readonly cacheBytes: number;
  };
  allocate(bytes: number): unknown;
  free(memory: unknown): void;
  write(memory: unknown, offset: number, source: Uint8Array): void;
  read(memory: unknown, offset: number, destination: Uint8Array): void | Promise<void>;
  copy?(source: unknown, sourceOffset: number, destination: unknown, destinationOffset: number, bytes: number): void;
  discard?(memory: unknown, offset: number, bytes: number): void;
}

/** Something whose commands run in order. The next must wait for `tail`. */
export interface Queue {
  tail: Outcome;
}

export interface CacheOwner {
  /** Saves what only this replica holds, and frees it. */
  evict(replica: Replica): Outcome;
}

/** Bounds the memory and the search time that many tiny views cost. */
const MAX_CACHED_REPLICAS = 4096;
/** Eviction goes this far under the limits, so that its sort is rare. */
const LOW_WATER = 7 / 8;

/** One allocation on a device, and which of its bytes are current. It does not keep its storage alive. */
export class Replica implements Queue {
  readonly device: Device;
  readonly memory: unknown;
  readonly byteLength: number;
  valid: Ranges = NOTHING;
  tail: Outcome = undefined;
  usedInRound: number;
  /** A user holds the memory itself, so it is never evicted. */
  pinned = false;

  constructor(device: Device, memory: unknown, byteLength: number) {
    this.device = device;
    this.memory = memory;
    this.byteLength = byteLength;
    this.usedInRound = device.round;
  }

  get evictable(): boolean {
    return !this.pinned && this.usedInRound !== this.device.round;
  }

  submit(before: readonly Outcome[], action: Action): Outcome {
    return this.device.submit([this], before, action);
  }

  write(offset: number, source: Uint8Array): void {
    this.device.driver.write(this.memory, offset, source);
    this.device.counts.uploads++;
    this.device.counts.bytesUploaded += source.length;
  }

  read(offset: number, destination: Uint8Array): void | Promise<void> {
    this.device.counts.downloads++;
    this.device.counts.bytesDownloaded += destination.length;
    return this.device.driver.read(this.memory, offset, destination);
  }

  free(): Outcome {
    const { device } = this;
    device.uncache(this);
    if (device.closed) return undefined;
    device.residentBytes -= this.byteLength;
    return this.submit([], () => device.driver.free(this.memory));
  }
}

export interface TransferCounts {
  uploads: number;
  bytesUploaded: number;
  downloads: number;
  bytesDownloaded: number;
  allocations: number;
  evictions: number;
}

export function zeroCounts(): TransferCounts {
  return { uploads: 0, bytesUploaded: 0, downloads: 0, bytesDownloaded: 0, allocations: 0, evictions: 0 };
}

export class Device {
  readonly driver: Driver;
  readonly canBlock: boolean;
  counts: TransferCounts = zeroCounts();
  residentBytes = 0;
  /** Replicas used in the present round belong to the operation being set up, and are not evicted. */
  round = 0;
  /** Ends when everything submitted so far has. */
  everything: Outcome = undefined;
  /** Why the device can no longer be used. */
  closed: string | undefined = undefined;
  private unreported: Outcome = undefined;
  private readonly cache = new Map<Replica, CacheOwner>();
  private cachedBytes = 0;

  constructor(driver: Driver) {
    this.driver = driver;
    this.canBlock = driver.capabilities.canBlock;
  }

  checkOpen(): void {
    if (this.closed) throw new AmpError(this.closed, 'disposed');
  }

  /** Runs `action` after the queues' earlier commands and after `before`. */
  submit(queues: readonly Queue[], before: readonly Outcome[], action: Action): Outcome {
    let work: Work | undefined | void;
    const issued = after([...before, ...queues.map((queue) => queue.tail)], () => {
      this.checkOpen();
      work = action();
    });
    const finished = after([issued], () => {
      issued?.check();
      return work;
    });
    // A device that cannot block keeps the order itself, once it has been given the command.
    for (const queue of queues) queue.tail = this.canBlock ? finished : issued;
    if (finished) this.everything = after([this.everything, finished], () => {});
    return finished;
  }

  /** Keeps the outcome of a launch that has no future, for the next synchronisation to report. */
  reportLater(outcome: Outcome): void {
    this.unreported = all([this.unreported, outcome]);
  }

  takeUnreported(): Outcome {
    const outcome = this.unreported;
    this.unreported = undefined;
    return outcome;
  }

  /** With an owner, the replica is part of the cache. */
  allocate(bytes: number, owner?: CacheOwner): Replica {
    this.checkOpen();
    const { devicePath, maxAllocationBytes, cacheBytes } = this.driver.capabilities;
    if (bytes > maxAllocationBytes) {
      throw new OutOfMemoryError(
        `An allocation of ${bytes} bytes is over the limit of ${maxAllocationBytes} bytes on "${devicePath}". ` +
          'Split the data into several arrays, or into views over subarrays: a section takes the room of its whole parent.',
      );
    }
    if (owner && (this.cachedBytes + bytes > cacheBytes || this.cache.size >= MAX_CACHED_REPLICAS)) {
      this.evictDownTo(cacheBytes * LOW_WATER - bytes, MAX_CACHED_REPLICAS * LOW_WATER);
    }
    const replica = new Replica(this, this.allocateOrEvict(bytes), bytes);
    this.counts.allocations++;
    this.residentBytes += bytes;
    if (owner) this.adopt(replica, owner);
    return replica;
  }

  adopt(replica: Replica, owner: CacheOwner): void {
    if (!this.cache.has(replica)) this.cachedBytes += replica.byteLength;
    this.cache.set(replica, owner);
  }

  uncache(replica: Replica): void {
    if (this.cache.delete(replica)) this.cachedBytes -= replica.byteLength;
  }

  /** Writes back and frees every cached replica, pinned or not. */
  evictAll(): Outcome {
    return all([...this.cache.keys()].map((replica) => this.cache.get(replica)?.evict(replica)));
  }

  private allocateOrEvict(bytes: number): unknown {
    try {
      return this.driver.allocate(bytes);
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      const freed = this.evictDownTo(0, 0);
      if (this.canBlock) freed?.wait('acceleratorView.createMarker()');
      return this.driver.allocate(bytes);
    }
  }

  private evictDownTo(bytes: number, count: number): Outcome {
    const oldestFirst = [...this.cache.keys()].sort((a, b) => a.usedInRound - b.usedInRound);
    let freed: Outcome;
    for (const replica of oldestFirst) {
      if (this.cachedBytes <= bytes && this.cache.size <= count) break;
      // One write-back can make another replica stale, which removes it.
      const owner = this.cache.get(replica);
      if (!owner || !replica.evictable) continue;
      this.counts.evictions++;
      owner.evict(replica);
      if (isPending(replica.tail)) freed = all([freed, replica.tail]);
    }
    return freed;
  }
}
