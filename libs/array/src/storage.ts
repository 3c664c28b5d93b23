// The data of one array or one `arrayView` call, which the views derived from it share: a range of a directory, and the
// unit in which devices allocate. Storages over the same memory have the same directory, so they agree.
import { AmpError, type ElementType } from '@tessamp/lang';
import { type Backing, forgetDirectories } from './coherence/directories.js';
import { Directory } from './coherence/directory.js';
import { nextEpoch } from './coherence/epoch.js';
import { throwIfFailed } from './coherence/pending-writes.js';
import { forgetClaims, reclaim, RowClaims } from './coherence/shared-rows.js';
import { deliverAtNextAwait, noteFetch, noteLargeResult, noteUseAsInput } from './coherence/unread-results.js';
import { isSmall, noteDelivery, noteRead, resetWatches } from './coherence/watch.js';
import { removePressure } from './memory/collector.js';
import type { Device, Replica } from './memory/device.js';
import { type Elements, OwnHost } from './memory/host.js';
import { resetNotices } from './notices.js';
import { type AccessType, type MemorySpace, runtime } from './placement.js';
import { NOTHING, type Ranges, rangeOf } from './ranges.js';
import { all, attempt, ended, type Outcome } from './task.js';

/** What a launch does to a view. It `replaces` one whose every element it writes and none of which it reads. */
export interface Use {
  readonly reads: boolean;
  readonly writes: boolean;
  readonly replaces: boolean;
  /** Nothing will look for edits to it, so the device's copy is good for this launch alone. */
  readonly isUnwatched?: boolean;
}

/** Until a view of a plain array has been on a device, no launch need look for one among its captures. */
export const plainArrays: { haveBeenSent: boolean } = { haveBeenSent: false };

/** Moves at `ampUninitialize`. */
let generation = 0;
let storagesMade = 0;

/** Makes every array and view that exists unusable. */
export function retireAllStorage(): void {
  generation++;
  forgetDirectories();
  forgetClaims();
  resetWatches();
  resetNotices();
  nextEpoch();
}

export class Storage {
  readonly directory: Directory;
  readonly kind: 'hostData' | 'array' | 'sourceless';
  /** The range of the directory's bytes. */
  readonly start: number;
  readonly end: number;
  readonly whole: Ranges;
  /** Where its replicas end. An empty storage takes a little room, so that a kernel has a buffer to bind. */
  readonly replicaEnd: number;
  /** For a user's memory: its buffer or plain array, or the claims of its rows. */
  readonly source: Backing | RowClaims | undefined;
  /** Zero for one that stands in for several in a launch, whose replicas any of those may free. */
  id: number = ++storagesMade;
  /** Where an array lives, once that is decided. */
  home: MemorySpace | undefined = undefined;
  /** The arrays and views over this storage that have not been disposed. */
  users = 0;
  /** True during `withData`. */
  isLent = false;
  /** The storage's bytes as the memory of the device that last worked on them in place. */
  borrowed: { readonly device: Device; readonly memory: unknown } | undefined = undefined;
  hasFailedInPlace = false;
  private readonly generation = generation;
  private grantedAccess: AccessType | undefined = undefined;
  private isOriginDisposed = false;
  private latest: Replica | undefined = undefined;

  constructor(directory: Directory, kind: Storage['kind'], start: number, end: number, source?: Storage['source']) {
    this.directory = directory;
    this.kind = kind;
    this.start = start;
    this.end = end;
    this.whole = rangeOf(start, end);
    this.replicaEnd = end > start ? end : start + 8;
    this.source = source;
  }

  /** New storage, which reads as zero. */
  static own(kind: 'array' | 'sourceless', bytes: number): Storage {
    return new Storage(new Directory(new OwnHost(bytes), false), kind, 0, bytes);
  }

  /** Whether the host's copy is the source, which a user may read and change directly. */
  get livesOnHost(): boolean {
    return this.kind === 'hostData' || (this.home !== undefined && !this.home.device);
  }

  get isRetired(): boolean {
    return this.generation !== generation;
  }

  get hasRows(): boolean {
    return this.source instanceof RowClaims;
  }

  /** The host's access to an array's elements. */
  get cpuAccess(): AccessType {
    return this.grantedAccess ?? runtime.defaults?.chosenAccess() ?? 'readWrite';
  }

  /** Throws if the data cannot be used any more, and lets go of replicas on a device that was lost. */
  check(): void {
    if (this.isRetired) {
      throw new AmpError('This array or view was made before `ampUninitialize()`. Make a new one.', 'disposed');
    }
    if (this.isLent) {
      throw new AmpError(
        'This array is lent to a `withData` callback. Use the typed array there, and the array once the call has returned.',
        'invalid-operation',
      );
    }
    this.home?.device?.checkOpen();
    this.directory.host.check(this.end);
    this.directory.dropLost(this.start, this.replicaEnd);
  }

  /**
   * Gives the directory, for work on a region. Where rows make a second directory of the same bytes, this one takes
   * them over first. `keeps` says that it may go on using them after the present call.
   */
  open(region: Ranges, keeps: boolean = false): Directory {
    this.takeOver(region, keeps);
    return this.directory;
  }

  /** The part of `open` that concerns rows. Says whether another directory had any of the region. */
  takeOver(region: Ranges, keeps: boolean, refreshed: Ranges = NOTHING): boolean {
    const { source } = this;
    if (source instanceof RowClaims) return source.acquire(region, keeps, refreshed);
    return source !== undefined && reclaim(source, this.directory, region, refreshed);
  }

  /** The host's bytes are the region's contents from now on. */
  refresh(region: Ranges): void {
    this.takeOver(region, false, region);
    this.directory.refresh(region);
  }

  elements(type: ElementType): Elements {
    return this.directory.host.elements(type, this.start, this.end);
  }

  /** Gives an array its accelerator view, and moves what the host holds of it there. */
  bind(space: MemorySpace, access: AccessType | 'auto' = 'auto'): void {
    const granted = space.grantAccess(access);
    const { directory, whole } = this;
    const { device } = space;
    if (device) {
      const replica = this.hold(device) ?? this.allocate(device, false);
      if (!this.isOriginDisposed) device.cache.addArray(replica, directory, this);
      else device.cache.add(replica, directory, false);
      directory.send(directory.zeros.valid.outside(directory.host.valid.inside(whole)), replica);
      (directory.host as OwnHost).release();
      nextEpoch();
    }
    this.home = space;
    this.grantedAccess = granted;
  }

  /** As `bind`, for a new array whose owner frees it, and needs no zeros in it. */
  bindUndefined(space: MemorySpace): void {
    this.directory.zeros.valid.clear();
    if (space.device) this.allocate(space.device, false).valid.add(this.whole);
    this.home = space;
    this.grantedAccess = 'none';
  }

  /** The replica on a device, if there is one. It is not evicted during the device's present operation. */
  hold(device: Device): Replica | undefined {
    const { latest, start, replicaEnd } = this;
    const replica =
      latest?.device === device && !latest.isFreed
        ? latest
        : this.replicas().find((one) => one.device === device && one.start === start && one.end === replicaEnd);
    if (replica) replica.lastUse = device.operation;
    return (this.latest = replica);
  }

  /** As `hold`, allocating the replica if need be. */
  replicaOn(device: Device): Replica {
    const held = this.hold(device);
    if (held) return held;
    const isHome = this.home?.device === device && !this.isOriginDisposed;
    const replica = this.allocate(device, !isHome);
    if (isHome) device.cache.addArray(replica, this.directory, this);
    return replica;
  }

  /** The replicas that hold any of these bytes, whichever storage made them. */
  replicas(): Replica[] {
    return this.directory.replicas.overlapping(this.start, this.replicaEnd);
  }

  /**
   * The first step of a launch, which finds direct edits. All of its views take this step before any takes the next,
   * since an edit that is found for one can concern another. Gives the use for the next step.
   */
  prepare(region: Ranges, replica: Replica, use: Use): Use {
    const directory = this.open(region, true);
    directory.isUsedInPlace = false;
    if (use.writes && this.source instanceof RowClaims) this.source.checkDistinct();
    nextEpoch();
    const { watch } = directory;
    if (!watch) return use;
    const kind = use.replaces ? 'replaces' : use.writes ? 'other' : 'reads';
    if (!isSmall(region) && watch.habits.noteUse(region, kind) && directory.isHostOnly(region))
      return { ...use, isUnwatched: true };
    watch.beforeUse(region, replica, true);
    return use;
  }

  /** The second step: sends what the launch needs. Ends when what it reads is known to be good. */
  send(region: Ranges, replica: Replica, { reads, writes, replaces, isUnwatched }: Use): Outcome {
    const { directory } = this;
    if (replaces) return undefined;
    directory.send(region, replica);
    if (isUnwatched) replica.valid.remove(region);
    if (!writes) noteUseAsInput(directory);
    if (reads) return directory.whenValid(region);
    return void throwIfFailed(directory.writes.on(region).filter(({ kind }) => kind === 'conflict'));
  }

  /** The last step, for a view that it writes. Gives the transfer that brings a small result back, if one is pending. */
  recordResult(region: Ranges, replica: Replica, outcome: Outcome, { reads, replaces }: Use): Outcome {
    const { directory } = this;
    directory.hasResults = true;
    const hasEndedWell = !outcome || (outcome.done && !outcome.failure);
    const isDirect = hasEndedWell && this.kind === 'hostData' && replica.device.canBlock && isSmall(region);
    if (isDirect && directory.writeThrough(region, replica)) return void noteDelivery();
    // A launch that reads a view fails with it, so its own outcome says all there is to say.
    directory.written(region, replica, outcome, reads || replaces);
    return this.deliver(region, replica.device);
  }

  /** A device has new results for a region. Small ones in a user's memory start on their way back, or are booked to. */
  deliver(region: Ranges, device: Device): Outcome {
    const { directory } = this;
    if (this.kind !== 'hostData') return undefined;
    if (!isSmall(region)) return void noteLargeResult(directory);
    // A download after each launch would break up the batches of a device that has a queue of its own.
    if (!device.canBlock) return void deliverAtNextAwait(directory, region);
    noteDelivery();
    return directory.writeBack(region);
  }

  /** The host has seen these contents. If they are results, that is when programs edit their inputs. */
  noteRead(): void {
    if (!this.directory.hasResults) return;
    noteFetch(this.directory);
    noteRead();
  }

  /** Failures of launches that had no future to report them, on the devices that hold this data. */
  takeUnreported(): Outcome {
    return all([...new Set(this.replicas().map(({ device }) => device))].map((device) => device.takeUnreported()));
  }

  /**
   * One array or view is disposed. `isOrigin` marks the one that the others descend from. Ends when its results have
   * reached a user's memory.
   */
  release(region: Ranges, isOrigin: boolean): Outcome {
    const { directory, whole } = this;
    const isLast = --this.users === 0;
    this.isOriginDisposed ||= isOrigin;
    if (this.kind !== 'hostData') return void ((isLast || isOrigin) && this.releaseOwnMemory(isLast));
    // Sections are rarely disposed and temporaries never, so "the last view" alone would leave results behind.
    const saved = isLast || isOrigin ? whole : region;
    // Rows that are ragged by now cannot take results, and a destructor reports nothing.
    attempt(() => void this.open(saved));
    if (directory.unreadIn(saved).length > 0) noteFetch(directory);
    directory.writeBack(saved);
    if (isLast || isOrigin) {
      directory.allowUndo(whole, this.hasFailedInPlace);
      for (const replica of this.replicas()) {
        const isOurs = replica.storageId === this.id || replica.storageId === 0 || replica.pinnedBy.includes(this.id);
        replica.pinnedBy = replica.pinnedBy.filter((id) => id !== this.id);
        if (isOurs && replica.pinnedBy.length === 0) directory.save(replica);
      }
    }
    return ended(directory.host.commandsBefore(saved, 'read'));
  }

  private allocate(device: Device, isCached: boolean): Replica {
    const replica = this.directory.allocate(device, this.start, this.replicaEnd, isCached);
    if (!this.directory.host.isBuffer) plainArrays.haveBeenSent = true;
    replica.storageId = this.id;
    return (this.latest = replica);
  }

  /** Once an array is disposed, its memory is kept for its views only as a cache. */
  private releaseOwnMemory(isLast: boolean): void {
    const { directory } = this;
    removePressure(this);
    for (const replica of this.replicas()) {
      replica.pinnedBy = [];
      if (isLast) directory.drop(replica);
      else replica.device.cache.add(replica, directory, false);
    }
    if (isLast) (directory.host as OwnHost).release();
  }
}
