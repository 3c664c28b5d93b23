// When to look for direct edits to a user's memory. Small views are checked at every use. Large ones are checked at
// their first use after the host has read a result, which is when a program edits its inputs.
import type { Replica } from '../memory/device.js';
import type { Host } from '../memory/host.js';
import { notify, wasGiven } from '../notices.js';
import { alignOutwards, covers, intersect, type Ranges, RangeSet, sizeOf, subtract, union } from '../ranges.js';
import { after, isPending, type Outcome } from '../task.js';
import { EditDetector, SMALL_BYTES } from './edit-detector.js';
import { BLOCK_BYTES } from './fingerprint.js';
import { Habits } from './habits.js';

/** What a watch needs of the data that it watches. */
export interface Watched {
  readonly host: Host;
  /** The part of a region in which an edit would matter, because a device has a copy or the host's is not current. */
  watchedIn(region: Ranges): Ranges;
  /** The part of a region with results that have not reached the host. */
  unreadIn(region: Ranges): Ranges;
  /** The host's bytes in a region were changed directly. */
  edited(region: Ranges): void;
}

/**
 * A small result can be read straight from its typed array, which nothing reports. So large views are also checked
 * after one has come back: always while such checks find edits, and otherwise for this share of the time.
 */
const GUESSING_SHARE = 0.01;
/** Rechecks are called slow once they take this share of the time in launches, and this long in all. */
const SLOW_SHARE = 1 / 5;
const SLOW_MILLISECONDS = 50;

const counts = { reads: 0, deliveries: 0 };
const times = { rechecks: 0, launches: 0, countedUntil: 0 };
/** Identifies the `asOneUse` call in progress. */
let batch: object | undefined;
/** The watches with bytes that launches have used unchecked. */
const toReview = /*#__PURE__*/ new Set<Watch>();

export function isSmall(region: Ranges): boolean {
  return sizeOf(region) <= SMALL_BYTES;
}

/** The host has read a result, or taken a buffer for a renderer. */
export function noteRead(): void {
  counts.reads++;
  for (const watch of toReview) watch.review();
}

/** A small result has come back unasked. */
export function noteDelivery(): void {
  counts.deliveries++;
}

/** Adds a launch, from its call to its end, to the time that the cost of checking is weighed against. */
export function noteLaunch(requested: number, outcome: Outcome): void {
  if (wasGiven('slowChecks')) return;
  if (isPending(outcome)) return void after([outcome], () => noteLaunch(requested, undefined));
  const now = performance.now();
  // Launches that were pending together count once.
  times.launches += now - Math.max(requested, times.countedUntil);
  times.countedUntil = now;
  if (times.rechecks > SLOW_MILLISECONDS && times.rechecks > SLOW_SHARE * times.launches) notify('slowChecks');
}

/** Runs launches between which the user can edit nothing, so that one check counts for all of them. */
export function asOneUse<T>(launches: () => T): T {
  const outer = batch;
  batch ??= {};
  try {
    return launches();
  } finally {
    batch = outer;
  }
}

export function resetWatches(): void {
  times.rechecks = times.launches = 0;
  toReview.clear();
}

export class Watch {
  readonly habits: Habits = new Habits();
  private readonly data: Watched;
  private readonly detector: EditDetector;
  /** The bytes of large views that need no check before the next read, and those that launches have used without one. */
  private readonly checked = new RangeSet();
  private readonly usedUnchecked = new RangeSet();
  /** `counts`, as they were when `checked` was last emptied. */
  private reads = counts.reads;
  private deliveries = counts.deliveries;
  private checkedInBatch: { readonly batch: object; readonly region: Ranges } | undefined = undefined;
  private isGuessing = false;
  private nextGuess = 0;

  constructor(data: Watched) {
    this.data = data;
    this.detector = new EditDetector(data.host, (region) => {
      // An edit beside unread results may be older than they are, and is then no conflict.
      const unread = data.unreadIn(region);
      return [unread, subtract(data.watchedIn(region), unread)];
    });
  }

  /** Whether the next use of a region will check any of it. */
  isDue(region: Ranges): boolean {
    if (isSmall(region)) return true;
    const isRead = this.reads !== counts.reads;
    if (isRead || (this.deliveries !== counts.deliveries && performance.now() >= this.nextGuess)) {
      this.checked.clear();
      this.isGuessing = !isRead;
      this.reads = counts.reads;
      this.deliveries = counts.deliveries;
    }
    return !this.checked.covers(region);
  }

  /**
   * Checks a region as far as the rules ask, before a device reads or writes its copy of it. Only a launch's check
   * lasts, since an edit must be seen by the first launch after a read.
   */
  beforeUse(region: Ranges, replica: Replica, isLaunch: boolean): void {
    if (isSmall(region)) return void this.scan(region);
    if (!isLaunch) this.habits.noteUse(region, 'other');
    if (!this.isDue(region) && replica.valid.covers(region)) return this.noteUnchecked(region);
    // Bytes that the replica lacks may have been edited while nothing watched them.
    const due = union(this.checked.outside(region), this.data.host.valid.inside(replica.valid.outside(region)));
    const [isRecheck, start] = [replica.valid.intersects(due), performance.now()];
    const wasEdited = this.scan(due);
    if (isLaunch) this.checked.add(region);
    this.noteUnchecked(subtract(region, due));
    this.checkedInBatch = batch && { batch, region: due };
    if (!isRecheck) return;
    const end = performance.now();
    times.rechecks += end - start;
    if (wasEdited) this.nextGuess = 0;
    else if (this.isGuessing) this.nextGuess = Math.max(this.nextGuess, end) + (end - start) / GUESSING_SHARE;
  }

  /** Checks a region now, and says whether it found an edit. */
  scan(region: Ranges): boolean {
    const changed = this.detector.scan(region);
    const edited = changed.length > 0 ? this.data.watchedIn(changed) : changed;
    // An edit to unread results is a conflict, which has an error of its own.
    const isLate = edited.length > 0 && this.usedUnchecked.intersects(subtract(edited, this.data.unreadIn(edited)));
    this.usedUnchecked.remove(region);
    if (edited.length > 0) this.data.edited(edited);
    if (isLate) notify('lateEdit');
    return edited.length > 0;
  }

  /** A region is about to be discarded. It is watched from now on, since an edit gives it contents again. */
  beforeDiscard(region: Ranges): void {
    this.recheck(region);
    this.scan(subtract(region, this.data.watchedIn(region)));
  }

  /** Whether anything is remembered of what the memory held. */
  get hasNotes(): boolean {
    return !this.detector.isEmpty;
  }

  /** Lets a transfer write to a region without that being taken for an edit. It first finds the real ones. */
  during(region: Ranges, write: () => void): void {
    this.scan(region);
    write();
    this.detector.record(region);
  }

  /** As `during`, for one range that no device will have a copy of afterwards. Only the blocks at its ends still matter. */
  duringLast(region: Ranges, write: () => void): void {
    const [start, end] = region as [number, number];
    this.scan(region);
    write();
    this.detector.record(subtract(region, [start + BLOCK_BYTES, end - BLOCK_BYTES]));
  }

  /** Takes what a region holds now as unedited. */
  accept(region: Ranges): void {
    this.detector.record(region);
  }

  /**
   * The host may write to a region from now on, which must not look like an edit to the other bytes of its blocks.
   * If it `hasWritten` already, a changed block is put down to that, unless sending the block again loses nothing.
   */
  release(region: Ranges, hasWritten: boolean): void {
    this.recheck(region);
    if (!this.detector.hasFingerprints) return;
    const neighbours = this.data.watchedIn(subtract(alignOutwards(region, BLOCK_BYTES), region));
    const edited = intersect(this.detector.makeExact(neighbours), neighbours);
    if (edited.length > 0) this.data.edited(hasWritten ? subtract(edited, this.data.unreadIn(edited)) : edited);
  }

  /** The next use of a region checks it, and an edit found then is no mistake. */
  recheck(region: Ranges): void {
    this.checked.remove(region);
    this.usedUnchecked.remove(region);
  }

  /** Looks for edits that launches may have missed. Unread results are left to be checked when they are fetched. */
  review(): void {
    const region = this.data.host.valid.inside(this.usedUnchecked.toRanges());
    try {
      if (!wasGiven('lateEdit')) this.scan(this.data.watchedIn(region));
    } catch {
      // The memory is gone or ragged. That is an error for its own views, and not for the read in hand.
    }
    this.usedUnchecked.clear();
    toReview.delete(this);
  }

  /** Another directory may write between this one's regions, and those writes are not reported here. */
  shareMemory(): void {
    this.detector.mayIncludeGaps = false;
  }

  /** No device has a copy any more. */
  stop(): void {
    this.detector.forget();
    this.checked.clear();
    this.usedUnchecked.clear();
    toReview.delete(this);
  }

  private noteUnchecked(region: Ranges): void {
    if (this.usedUnchecked.covers(region)) return;
    if (batch && this.checkedInBatch?.batch === batch && covers(this.checkedInBatch.region, region)) return;
    this.usedUnchecked.add(region);
    toReview.add(this);
  }
}
