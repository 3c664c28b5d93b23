// An accelerator's memory as coherence sees it: allocations, and the order of commands on them. Whatever the
// back end, commands can be submitted at any time and take effect in that order.
import { AmpError, OutOfMemoryError } from '@tessamp/lang';
import { type CacheOwner, ReplicaCache } from './cache.js';
import { NOTHING, type Ranges } from './ranges.js';
import { type Action, after, all, isPending, type Outcome, Task, taskOf, type Work } from './task.js';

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
  lossOf?(memory: unknown): Error | undefined;
}

/** Something whose commands run in order. The next must wait for `tail`. */
export interface Queue {
  tail: Outcome;
}

export function isBusy(queue: Queue): boolean {
  return isPending(queue.tail);
}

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
    device.cache.remove(this);
    if (device.closed) return undefined;
    device.residentBytes -= this.byteLength;
    return this.submit([], () => void device.driver.free(this.memory));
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
  readonly cache: ReplicaCache;
  counts: TransferCounts = zeroCounts();
  residentBytes = 0;
  /** Replicas used in the present round belong to the operation being set up, and are not evicted. */
  round = 0;
  /** Ends when everything submitted so far has. */
  everything: Outcome = undefined;
  /** Why the device can no longer be used. */
  closed: string | undefined = undefined;
  private unreported: Outcome = undefined;

  constructor(driver: Driver) {
    this.driver = driver;
    this.canBlock = driver.capabilities.canBlock;
    this.cache = new ReplicaCache(driver.capabilities.cacheBytes);
  }

  checkOpen(): void {
    if (this.closed) throw new AmpError(this.closed, 'disposed');
  }

  /** Runs `action` after the queues' earlier commands and after `before`. */
  submit(queues: readonly Queue[], before: readonly Outcome[], action: Action): Outcome {
    let issued: Outcome;
    let finished: Outcome;
    if (before.some(isPending) || queues.some(isBusy)) {
      let work: Work | undefined | void;
      const gate = (issued = new Task([...before, ...queues.map((queue) => queue.tail)], () => {
        this.checkOpen();
        work = action();
      }));
      finished = new Task([gate], () => {
        gate.check();
        return work;
      });
    } else {
      this.checkOpen();
      finished = taskOf(action());
    }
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
    const { devicePath, maxAllocationBytes } = this.driver.capabilities;
    if (bytes > maxAllocationBytes) {
      throw new OutOfMemoryError(
        `An allocation of ${bytes} bytes is over the limit of ${maxAllocationBytes} bytes on "${devicePath}". ` +
          'Split the data into several arrays, or into views over subarrays: a section takes the room of its whole parent.',
      );
    }
    if (owner) this.cache.makeRoom(bytes, owner);
    const replica = new Replica(this, this.allocateOrEvict(bytes), bytes);
    this.counts.allocations++;
    this.residentBytes += bytes;
    if (owner) this.cache.add(replica, owner);
    return replica;
  }

  private allocateOrEvict(bytes: number): unknown {
    try {
      return this.driver.allocate(bytes);
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      const freed = this.cache.evictIdle();
      if (this.canBlock) freed?.wait('acceleratorView.createMarker()');
      return this.driver.allocate(bytes);
    }
  }
}
