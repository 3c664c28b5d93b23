// The coherence directory of one buffer, plain array or array's storage, which all views of it share. It records which
// bytes are current on the host and in each replica, and moves them. Bytes that are current nowhere were discarded.
// The record changes when work is submitted; queues keep the order, and `writes` keeps track of how that work ends.
import { IntervalIndex } from '../interval-index.js';
import type { CacheOwner } from '../memory/cache.js';
import type { Device, Replica } from '../memory/device.js';
import { EVERYTHING, type Host } from '../memory/host.js';
import { type Place, type Source, spanIfCrowded, transfer, Zeros } from '../memory/transfer.js';
import { notify } from '../notices.js';
import { alignOutwards, bytesOfRuns, intersect, intersects, NOTHING, type Ranges } from '../ranges.js';
import { type Runs, runsInPlace, subtract, union } from '../ranges.js';
import { RegionTasks } from '../region-tasks.js';
import { after, all, attempt, cannotBlock, complete, ended, failed, type Outcome } from '../task.js';
import { nextEpoch } from './epoch.js';
import { BLOCK_BYTES } from './fingerprint.js';
import { bytesOfWrites, canBeUndone, conflictError, failedBytes } from './pending-writes.js';
import { isSpoiledInPlace, type PendingWrite, whenWritten, type WriteKind } from './pending-writes.js';
import { forgetResults } from './unread-results.js';
import { isSmall, Watch, type Watched } from './watch.js';

/** Bytes on their way to the host. `refresh()` or a conflict takes bytes out of `region`, and they are not written. */
interface Incoming {
  readonly start: number;
  readonly end: number;
  region: Ranges;
  /** Results that a read asked for, results that none did, or new contents from a copy. */
  readonly cause: 'read' | 'writeBack' | 'copy';
  hasConflict: boolean;
}

/** How many evicted ranges are remembered, so that the cache can tell a working set from garbage. */
const MAX_EVICTED = 4096;

export class Directory implements CacheOwner<Replica>, Watched {
  readonly host: Host;
  readonly zeros: Zeros = new Zeros();
  readonly replicas: IntervalIndex<Replica> = new IntervalIndex();
  readonly writes: RegionTasks<WriteKind> = new RegionTasks();
  /** Present for a user's memory, which can be edited directly. */
  readonly watch: Watch | undefined;
  /** Whether a kernel's output has ever been here, so that reading it counts as reading a result. */
  hasResults = false;
  /** Whether the latest launch worked on the host's memory itself, as the next then most likely will. */
  isUsedInPlace = false;
  private readonly incoming = new IntervalIndex<Incoming>();
  private evicted: Set<string> | undefined = undefined;
  private canLoseReplicas = false;

  constructor(host: Host, isUserMemory: boolean) {
    this.host = host;
    this.watch = isUserMemory ? new Watch(this) : undefined;
    (isUserMemory ? host : this.zeros).valid.add(EVERYTHING);
  }

  get hostBytes(): number {
    return this.host.retainedBytes;
  }

  // Replicas.

  /** A new replica of a range. Unless it is to be an array's own storage, it is part of the device's cache. */
  allocate(device: Device, start: number, end: number, isCached: boolean): Replica {
    const isReused = this.evicted?.has(`${start} ${end}`) ?? false;
    device.checkAllocation(end - start);
    if (isCached) device.cache.makeRoom(end - start, this, isReused);
    const replica = device.allocate(start, end);
    if (isCached) device.cache.add(replica, this, isReused);
    this.replicas.add(replica);
    this.canLoseReplicas ||= device.driver.lossOf !== undefined;
    return replica;
  }

  evict(replica: Replica): void {
    const evicted = (this.evicted ??= new Set());
    evicted.add(`${replica.start} ${replica.end}`);
    if (evicted.size > MAX_EVICTED) evicted.delete(evicted.values().next().value!);
    this.save(replica);
  }

  /** Writes back what only this replica holds, and frees it. */
  save(replica: Replica): void {
    this.writeBack(this.onlyAt(replica));
    this.drop(replica);
  }

  drop(replica: Replica): void {
    if (!this.replicas.delete(replica)) return;
    replica.free();
    this.stopWatchingIfIdle();
  }

  /** Lets go of replicas that went with a lost device. What only they held has failed. */
  dropLost(start: number, end: number): void {
    if (!this.canLoseReplicas) return;
    for (const replica of this.replicas.overlapping(start, end)) {
      const loss = replica.device.driver.lossOf?.(replica.memory);
      if (!loss) continue;
      this.writes.add(this.onlyAt(replica), failed(loss), 'write');
      this.drop(replica);
    }
  }

  // Moving current bytes.

  /** Where each byte of a region is current, unless it was discarded. The host comes before any replica but `first`. */
  sourcesOf(region: Ranges, first?: Replica): [Source, Ranges][] {
    const sources: [Source, Ranges][] = [];
    const take = (source: Source): void => {
      const part = source.valid.inside(region);
      if (part.length > 0) sources.push([source, part]);
      region = subtract(region, part);
    };
    take(this.zeros);
    if (first) take(first);
    take(this.host);
    this.replicas.near(region).forEach(take);
    return sources;
  }

  /** Starts making a region current in a replica. For a user's memory, the watch must have seen the region first. */
  send(region: Ranges, to: Replica): void {
    if (to.valid.covers(region)) return;
    let missing = subtract(to.valid.outside(region), failedBytes(this.writes.on(region)));
    for (const [from, part] of this.sourcesOf(missing)) {
      const span = spanIfCrowded(part);
      const moved = span && from.valid.covers(span) && this.writes.on(span).length === 0 ? span : part;
      this.writes.add(part, transfer(from, to, runsInPlace(moved)), 'upload');
      to.valid.add(part);
      missing = subtract(missing, part);
    }
    // What is left was discarded, and must not show what the memory held for its previous user.
    const dirty = to.discarded.outside(missing);
    if (dirty.length > 0) to.discard(dirty, dirty);
    to.discarded.add(dirty);
    nextEpoch();
  }

  /** Starts making a region current on the host, and gives the transfers. */
  download(region: Ranges, cause: 'read' | 'writeBack' = 'read'): Outcome {
    const { host } = this;
    if (host.valid.covers(region)) return undefined;
    // What a failed launch left never reaches the host, so that `refresh` can go back to the old contents.
    const missing = subtract(host.valid.outside(region), failedBytes(this.writes.on(region)));
    const transfers = this.sourcesOf(missing).map(([from, part]) => {
      const outcome = this.receive(from, runsInPlace(part), this.writes.on(part), cause);
      this.writes.add(part, outcome, 'download');
      host.valid.add(part);
      return outcome;
    });
    nextEpoch();
    return all(transfers);
  }

  /** As `download`, with nobody to hear of a failure, which shows when the data is read. */
  writeBack(region: Ranges): Outcome {
    try {
      return ended([this.download(region, 'writeBack')]);
    } catch (error) {
      return void this.writes.add(this.unreadIn(region), failed(error), 'download');
    }
  }

  /** Blocks until the host holds all of the region that can be had. */
  fetch(region: Ranges, remedy: string): void {
    const waitForWrites = (): void => this.writesBeforeRead(region).forEach(({ task }) => task.wait(remedy));
    waitForWrites();
    if (this.host.valid.covers(region)) return;
    this.checkCanBlock(subtract(region, failedBytes(this.writes.on(region))), remedy);
    this.download(region);
    waitForWrites();
  }

  /** Blocks until the host holds the region, and throws if its contents are not good. */
  read(region: Ranges, remedy: string): void {
    this.fetch(region, remedy);
    complete(this.whenReadable(region), remedy);
  }

  /** Throws if the host could get the region only from a device that cannot block. */
  checkCanBlock(region: Ranges, remedy: string): void {
    if (this.sourcesOf(region).some(([source]) => source.device?.canBlock === false)) throw cannotBlock(remedy);
  }

  /** Ends when every copy of the region is known to be good, and fails if one is not. A known failure is thrown. */
  whenValid(region: Ranges): Outcome {
    return whenWritten(this.writes.on(region));
  }

  /** As `whenValid`, for a reader that takes from the host whatever is current there. */
  whenReadable(region: Ranges): Outcome {
    return whenWritten(this.writesBeforeRead(region));
  }

  // New contents.

  /** Records that a region is current only at `place`. With `replaces`, nothing of its old contents is left. */
  written(region: Ranges, place: Place, outcome: Outcome, replaces: boolean): void {
    const { host } = this;
    const kind = outcome && this.kindOfWrite(region);
    if (replaces) this.writes.clear(region);
    if (kind) this.writes.add(region, outcome, kind);
    if (place === host) this.watch?.release(region, false);
    else host.valid.remove(region);
    this.setCurrent(region, place);
    if (place !== host || outcome) nextEpoch();
  }

  /**
   * Does the work of `written` and `download` for a launch that has ended well, if nothing stands in the way, and says
   * whether it did. The region was checked for edits just before the launch.
   */
  writeThrough(region: Ranges, from: Replica): boolean {
    const { host } = this;
    if (region.length !== 2 || !host.isBuffer || !this.writes.isEmpty || !host.isIdle(region)) return false;
    from.read(region[0]!, host.peek(region[0]!, region[1]! - region[0]!));
    this.watch?.accept(region);
    host.valid.add(region);
    this.setCurrent(region, from);
    nextEpoch();
    return true;
  }

  /** Replaces a region at one place by the pieces of a copy. None reaches the host unless `source` ends well. */
  overwrite(region: Ranges, to: Place, pieces: readonly [Source, Runs][], source: Outcome): Outcome {
    const kind = this.kindOfWrite(region);
    this.written(region, to, undefined, true);
    const before = source ? [{ region, task: source, kind }] : [];
    const moves = pieces.map(([from, runs]) =>
      attempt(() => (to.device ? transfer(from, to, runs) : this.receive(from, runs, before, 'copy'))),
    );
    const outcome = all([source, ...moves]);
    this.writes.add(region, outcome, kind);
    nextEpoch();
    return outcome;
  }

  /** The host's bytes are the region's contents from now on. They stay lost where a launch in place failed. */
  refresh(region: Ranges): void {
    for (const incoming of this.incoming.near(region)) incoming.region = subtract(incoming.region, region);
    const spoiled = this.writes.on(region).filter(isSpoiledInPlace);
    this.writes.clear(region);
    for (const { region: bytes, task } of spoiled) this.writes.add(intersect(bytes, region), task, 'inPlace');
    this.setCurrent(region, this.host);
    this.watch?.release(region, true);
    this.watch?.habits.noteRefresh(region);
  }

  /** Bytes on their way to the host still arrive, since earlier readers may be waiting for them. */
  discard(region: Ranges): void {
    if (region.length === 0) return;
    // In place, or before a launch that replaces it, there is no transfer to save, and watching it would cost a pass.
    if ((this.isUsedInPlace || this.isStreamedOut(region)) && this.isHostOnly(region)) return this.writes.clear(region);
    this.watch?.beforeDiscard(region);
    const unsettled = bytesOfWrites(this.writes.on(region));
    this.writes.clear(region);
    this.host.valid.remove(region);
    this.zeros.valid.remove(region);
    nextEpoch();
    for (const replica of this.replicas.near(region)) {
      const held = subtract(replica.valid.inside(region), unsettled);
      replica.valid.remove(region);
      replica.discarded.add(held);
      if (held.length > 0) replica.discard(held, NOTHING);
    }
  }

  /** The user has handed over the memory itself. What was discarded, or failed and can be undone, is the host's again. */
  restart(region: Ranges): void {
    const undone = intersect(region, bytesOfWrites(this.writes.on(region).filter(canBeUndone)));
    if (undone.length > 0) this.refresh(undone);
    const discarded = subtract(this.host.valid.outside(region), this.onDevices(region));
    if (discarded.length > 0) this.setCurrent(discarded, this.host);
  }

  /**
   * A view of the region is disposed, so a failure there is no longer one that the next view should hear of. A failure
   * in place has spoiled the host's bytes, so only the view that it went through can let it go.
   */
  allowUndo(region: Ranges, hasFailedInPlace: boolean): void {
    const writes = this.writes.on(region);
    this.writes.clear(region);
    for (const { task, kind, region: bytes } of writes) {
      const isLetGo = kind === 'write' || (kind === 'inPlace' && hasFailedInPlace);
      this.writes.add(intersect(bytes, region), task, isLetGo ? 'undoable' : kind);
    }
  }

  // Direct edits.

  watchedIn(region: Ranges): Ranges {
    return union(union(this.onDevices(region), this.host.valid.outside(region)), this.arrivingIn(region));
  }

  unreadIn(region: Ranges): Ranges {
    return union(this.onlyOnDevices(region), this.arrivingIn(region));
  }

  /** The part of a region with results that have not started for the host. */
  onlyOnDevices(region: Ranges): Ranges {
    return this.onDevices(this.host.valid.outside(region));
  }

  edited(region: Ranges): void {
    const conflicts = subtract(this.unreadIn(region), failedBytes(this.writes.on(region)));
    let isUnasked = false;
    for (const incoming of this.incoming.near(region)) {
      if (incoming.cause === 'copy') continue;
      const hasConflict = intersects(incoming.region, conflicts);
      incoming.hasConflict ||= hasConflict;
      isUnasked ||= hasConflict && incoming.cause === 'writeBack';
      incoming.region = subtract(incoming.region, region);
    }
    if (conflicts.length > 0) this.writes.add(conflicts, failed(conflictError()), 'conflict');
    this.setCurrent(region, this.host);
    nextEpoch();
    if (isUnasked) notify('conflict');
  }

  /** Whether the host can write the region with nothing to record. */
  isHostOnly(region: Ranges): boolean {
    return this.host.isIdle(region) && this.host.valid.covers(region) && this.onDevices(region).length === 0;
  }

  /** A quick test, which implies `isHostOnly`: no device has any of the data, and no work depends on the region. */
  isAtRest(region: Ranges): boolean {
    const { host } = this;
    return this.replicas.size === 0 && this.writes.isEmpty && host.isIdle(region) && host.valid.covers(region);
  }

  private kindOfWrite(region: Ranges): WriteKind {
    if (this.writes.on(region).some(isSpoiledInPlace)) return 'inPlace';
    return this.onlyOnDevices(region).length === 0 ? 'undoable' : 'write';
  }

  /** Makes a region current at a place, and in no other replica. */
  private setCurrent(region: Ranges, place: Place): void {
    place.valid.add(region);
    this.zeros.valid.remove(region);
    if (place.device) place.discarded.remove(region);
    if (this.replicas.size === (place.device ? 1 : 0)) return;
    for (const replica of this.replicas.near(region)) {
      if (replica === place) continue;
      replica.valid.remove(region);
      replica.discarded.remove(region);
      // A window that slides over a buffer would leave a trail of replicas that hold nothing.
      if (replica.device === place.device && replica.valid.isEmpty && replica.evictable) this.drop(replica);
    }
  }

  /** Starts a transfer to the host. It waits for `before`, and leaves out the bytes of those writes that fail. */
  private receive(from: Source, runs: Runs, before: readonly PendingWrite[], cause: Incoming['cause']): Outcome {
    const region = bytesOfRuns(runs, 'to');
    const incoming = { start: region[0]!, end: region.at(-1)!, region, cause, hasConflict: false };
    let isImmediate = true;
    const admit = (write: (allowed: Ranges) => void): void => {
      const run = (): void => write(subtract(incoming.region, failedBytes(before)));
      if (!this.watch) return run();
      if (cause !== 'copy') return this.takeResults(this.watch, incoming.region, isImmediate, run);
      // A copy's bytes are not watched, but a launch that came while it was queued may have taken note of the old ones.
      const noted = !isImmediate && this.watch.hasNotes ? region : NOTHING;
      this.watch.during(union(this.watchedIn(alignOutwards(region, BLOCK_BYTES)), noted), run);
    };
    this.incoming.add(incoming);
    const moved = attempt(() => transfer(from, this.host, runs, { before: before.map(({ task }) => task), admit }));
    isImmediate = !moved || moved.done;
    return after([moved], () => {
      this.incoming.delete(incoming);
      this.stopWatchingIfIdle();
      moved?.check();
      // A reader that blocks finds the conflict in `writes`. One that waits took its list of those before it arose.
      if (incoming.hasConflict && !isImmediate) throw conflictError();
    });
  }

  private takeResults(watch: Watch, region: Ranges, isImmediate: boolean, write: () => void): void {
    watch.habits.noteFetch();
    // While a transfer waited, a later launch may have made newer results.
    const isNewest = (isImmediate || this.host.valid.covers(region)) && this.incoming.size === 1;
    if (!isNewest || !this.isStreamedOut(region)) return watch.during(region, write);
    watch.duringLast(region, write);
    for (const replica of this.replicas.near(region)) replica.valid.remove(region);
  }

  /** A device that checks reads of discarded data must hear of every discard. */
  private isStreamedOut(region: Ranges): boolean {
    if (!this.watch?.habits.replacesResults || region.length !== 2 || isSmall(region)) return false;
    return this.replicas.near(region).every(({ device, pinnedBy }) => !device.driver.discard && pinnedBy.length === 0);
  }

  /** The writes that a read on the host depends on. An upload of bytes that the host still holds is not one. */
  private writesBeforeRead(region: Ranges): readonly PendingWrite[] {
    const isUploading = (write: PendingWrite): boolean =>
      write.kind === 'upload' && !write.task.done && this.host.valid.covers(intersect(write.region, region));
    return this.writes.on(region).filter((write) => !isUploading(write));
  }

  private onDevices(region: Ranges): Ranges {
    return this.replicas.near(region).reduce((set, { valid }) => union(set, valid.inside(region)), NOTHING);
  }

  private arrivingIn(region: Ranges): Ranges {
    const results = this.incoming.near(region).filter(({ cause }) => cause !== 'copy');
    return results.reduce((set, incoming) => union(set, intersect(incoming.region, region)), NOTHING);
  }

  private onlyAt(replica: Replica): Ranges {
    let bytes = this.zeros.valid.outside(this.host.valid.outside(replica.valid.toRanges()));
    for (const other of this.replicas.near(bytes)) if (other !== replica) bytes = other.valid.outside(bytes);
    return bytes;
  }

  /** With no copy elsewhere, a user's memory is simply what it holds, even where it was discarded. */
  private stopWatchingIfIdle(): void {
    if (!this.watch || this.replicas.size > 0 || this.incoming.size > 0) return;
    this.watch.stop();
    this.host.valid.add(EVERYTHING);
    forgetResults(this);
  }
}
