// An accelerator's memory as coherence sees it: allocations, and the order of commands on them. Whatever the
// back end, commands can be submitted at any time and take effect in that order.
import { AmpError, OutOfMemoryError } from '@tessamp/lang';
import { type Ranges, RangeSet } from '../ranges.js';
import { type Action, all, ended, isPending, type Outcome, Task, taskOf, type Work } from '../task.js';
import { AllocationCache } from './cache.js';
import type { Driver } from './driver.js';

/** Something whose commands run in order. The next must wait for `tail`. */
export interface Queue {
  tail: Outcome;
}

function isBusy(queue: Queue): boolean {
  return isPending(queue.tail);
}

/** For a driver with no `clear`, zeros are written in pieces of this size. */
const ZERO_CHUNK_BYTES = 2 ** 20;

/** A device's copy of the bytes from `start` to `end` of some data. Its methods count offsets as that data does. */
export class Replica implements Queue {
  readonly device: Device;
  readonly memory: unknown;
  readonly start: number;
  readonly end: number;
  /** The bytes that are current here. */
  readonly valid: RangeSet = new RangeSet();
  /** Discarded bytes that hold their own old contents or zero, and so nothing of the memory's previous user. */
  readonly discarded: RangeSet = new RangeSet();
  tail: Outcome = undefined;
  /** The number of the last operation that used it. */
  lastUse: number;
  /** The id of the storage that allocated it, and frees it when it is disposed. */
  storageId = 0;
  /** The ids of the storages whose users hold the memory itself, which is then never evicted. */
  pinnedBy: readonly number[] = [];
  isFreed = false;
  /** Counts the changes to its memory that no kernel made. */
  changes = 0;

  constructor(device: Device, memory: unknown, start: number, end: number) {
    this.device = device;
    this.memory = memory;
    this.start = start;
    this.end = end;
    this.lastUse = device.operation;
  }

  get byteLength(): number {
    return this.end - this.start;
  }

  get evictable(): boolean {
    return this.pinnedBy.length === 0 && this.lastUse !== this.device.operation;
  }

  /** What a command must wait for. A replica has one queue for all of its bytes. */
  commandsBefore(): readonly Outcome[] {
    return [this.tail];
  }

  submit(_region: Ranges, _access: 'read' | 'write', before: readonly Outcome[], action: Action): Outcome {
    return this.device.submit([this], before, action);
  }

  write(offset: number, source: Uint8Array): void {
    this.changes++;
    this.device.driver.write(this.memory, offset - this.start, source);
    this.device.counts.uploads++;
    this.device.counts.bytesUploaded += source.length;
  }

  read(offset: number, destination: Uint8Array): void | Promise<void> {
    this.device.counts.downloads++;
    this.device.counts.bytesDownloaded += destination.length;
    return this.device.driver.read(this.memory, offset - this.start, destination);
  }

  clear(offset: number, bytes: number): void {
    const { driver } = this.device;
    const start = offset - this.start;
    this.changes++;
    if (driver.clear) return driver.clear(this.memory, start, bytes);
    const zeros = new Uint8Array(Math.min(bytes, ZERO_CHUNK_BYTES));
    for (let done = 0; done < bytes; done += zeros.length) {
      driver.write(this.memory, start + done, zeros.subarray(0, bytes - done));
    }
  }

  /** Marks a region as discarded, for a driver that checks reads. `dirty` is the part to set to zero first. */
  discard(region: Ranges, dirty: Ranges): void {
    const { driver } = this.device;
    if (dirty.length === 0 && !driver.discard) return;
    this.device.submit([this], [], () => {
      for (let k = 0; k < dirty.length; k += 2) this.clear(dirty[k]!, dirty[k + 1]! - dirty[k]!);
      for (let k = 0; k < region.length; k += 2) {
        driver.discard?.(this.memory, region[k]! - this.start, region[k + 1]! - region[k]!);
      }
    });
  }

  free(): void {
    const { device } = this;
    this.isFreed = true;
    device.cache.remove(this);
    if (device.closed) return;
    device.residentBytes -= this.byteLength;
    device.submit([this], [], () => void device.driver.free(this.memory));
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
  /** Whether launches can borrow a user's buffer. */
  readonly worksInPlace: boolean;
  readonly cache: AllocationCache<Replica>;
  counts: TransferCounts = zeroCounts();
  residentBytes = 0;
  /** The number of the launch or copy that is being set up. The replicas that it uses are not evicted. */
  operation = 0;
  /** Ends when everything submitted so far has. */
  everything: Outcome = undefined;
  /** Why the device can no longer be used. */
  closed: string | undefined = undefined;
  private unreported: Outcome = undefined;

  constructor(driver: Driver) {
    this.driver = driver;
    this.canBlock = driver.capabilities.canBlock;
    this.worksInPlace = this.canBlock && driver.borrow !== undefined;
    this.cache = new AllocationCache(driver.capabilities.cacheBytes, () => this.counts.evictions++);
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
    if (finished) this.everything = ended([this.everything, finished]);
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

  /** Throws unless the device could hold one allocation of this size. */
  checkAllocation(bytes: number): void {
    this.checkOpen();
    const { devicePath, maxAllocationBytes } = this.driver.capabilities;
    if (bytes <= maxAllocationBytes) return;
    throw new OutOfMemoryError(
      `An allocation of ${bytes} bytes is over the limit of ${maxAllocationBytes} bytes on "${devicePath}". ` +
        'Split the data into several arrays, or into views over subarrays: a section takes the room of its whole parent.',
    );
  }

  allocate(start: number, end: number): Replica {
    this.checkAllocation(end - start);
    const replica = new Replica(this, this.allocateOrEvict(end - start), start, end);
    this.counts.allocations++;
    this.residentBytes += replica.byteLength;
    return replica;
  }

  private allocateOrEvict(bytes: number): unknown {
    for (let attempts = 0; ; attempts++) {
      try {
        return this.driver.allocate(bytes);
      } catch (error) {
        if (!(error instanceof OutOfMemoryError)) throw error;
        const spilled = attempts > 0 && this.canBlock ? this.cache.spillArrays(bytes) : [];
        if (attempts > 0 && spilled.length === 0) throw error;
        const freed = all([this.cache.evictIdle(), ...spilled.map(({ tail }) => tail)]);
        if (this.canBlock) freed?.wait('acceleratorView.createMarker()');
      }
    }
  }
}
