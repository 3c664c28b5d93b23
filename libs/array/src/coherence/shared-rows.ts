// Keeps a view of rows in agreement with other views of those same rows. Each row is a buffer or a plain array with a
// directory of its own, so two directories describe its bytes. One at a time may keep them on a device: the row's own,
// unless a view of rows has claimed it. Whichever needs the bytes next has the other write them back first.
import { AmpError } from '@tessamp/lang';
import { IntervalIndex } from '../interval-index.js';
import type { Elements } from '../memory/host.js';
import type { RowsHost } from '../memory/rows.js';
import { alignOutwards, intersect, intersects, type Ranges, RangeSet, shift } from '../ranges.js';
import { directoryOf, findDirectory, type Backing, backingOf } from './directories.js';
import type { Directory } from './directory.js';

/** A row that belongs to a view of rows. `start` and `end` are its bytes in its own buffer or plain array. */
interface Claim {
  readonly holder: RowClaims;
  readonly number: number;
  readonly row: Elements;
  readonly start: number;
  readonly end: number;
}

/** Most rows have a buffer or an array to themselves, and an index for each would be most of their cost. */
let claims = /*#__PURE__*/ new WeakMap<object, Claim | IntervalIndex<Claim>>();
let hasClaims = false;

export function forgetClaims(): void {
  claims = new WeakMap();
  hasClaims = false;
}

export function isClaimed(source: Backing): boolean {
  return hasClaims && claims.has(source);
}

function claimsOn(source: Backing, start: number, end: number): Claim[] {
  const found = claims.get(source);
  if (found instanceof IntervalIndex) return found.overlapping(start, end);
  return found && found.start < end && found.end > start ? [found] : [];
}

function addClaim(claim: Claim): void {
  const source = backingOf(claim.row);
  const found = claims.get(source);
  hasClaims = true;
  if (!found) return void claims.set(source, claim);
  if (found instanceof IntervalIndex) return found.add(claim);
  const index = new IntervalIndex<Claim>();
  index.add(found);
  index.add(claim);
  claims.set(source, index);
}

function removeClaim(claim: Claim): void {
  const source = backingOf(claim.row);
  const found = claims.get(source);
  if (found instanceof IntervalIndex) found.delete(claim);
  else if (found === claim) claims.delete(source);
}

/**
 * Takes a region out of one directory's replicas, and passes what it is waiting for, or has failed, to the directory
 * that has the same bytes `distance` further on. `refreshed` is what the user has
 * declared to be newer on the host, as that directory counts. Says whether there was anything to give up.
 */
function handOver(from: Directory, region: Ranges, to: Directory, distance: number, refreshed: Ranges): boolean {
  const target = shift(region, distance);
  // A conflict that `to` met while its last results were landing went on to the next directory, and was settled there.
  to.writes.clear(target, 'conflict');
  const dropped = shift(intersect(target, refreshed), -distance);
  if (dropped.length > 0) from.refresh(dropped);
  from.watch!.shareMemory();
  // Releasing takes the region's own bytes in its edge blocks as unedited, so their conflicts are found first.
  from.watch!.scan(from.onlyOnDevices(region));
  from.watch!.release(region, false);
  if (from.isHostOnly(region) && from.writes.on(region).length === 0) return false;
  from.writeBack(region);
  for (const { region: bytes, task, kind } of from.writes.on(region)) {
    if (kind !== 'upload') to.writes.add(shift(intersect(bytes, region), distance), task, kind);
  }
  // The results may land after `to` has taken note of the old bytes, which is no edit.
  const landing = from.host.commandsBefore(region, 'write');
  if (landing.length > 0) to.host.submit(target, 'write', landing, () => to.watch!.accept(target));
  from.written(region, from.host, undefined, true);
  return true;
}

/** Takes the rows in a region back from views of rows, for the directory of their own source. Says whether any was claimed. */
export function reclaim(source: Backing, directory: Directory, region: Ranges, refreshed: Ranges): boolean {
  if (!isClaimed(source) || region.length === 0) return false;
  directory.watch!.shareMemory();
  const taken = claimsOn(source, region[0]!, region.at(-1)!).filter(({ start, end }) =>
    intersects(region, [start, end]),
  );
  for (const claim of taken) claim.holder.giveUp(claim, directory, claim.start, refreshed);
  return taken.length > 0;
}

/** The claims of one view of rows, and of all others over the same outer array. */
export class RowClaims {
  readonly host: RowsHost;
  readonly directory: Directory;
  private readonly byNumber = new Map<number, Claim>();
  private readonly held = new RangeSet();
  private repeated: [number, number] | undefined = undefined;

  constructor(host: RowsHost, directory: Directory) {
    this.host = host;
    this.directory = directory;
    directory.watch!.shareMemory();
  }

  /**
   * Brings the rows in a region under this directory, and says whether another had any. They are claimed if the work
   * may outlast the call: when `keeps` says so, or when it may have to wait for work on other rows.
   */
  acquire(region: Ranges, keeps: boolean, refreshed: Ranges): boolean {
    keeps ||= this.byNumber.size > 0;
    const { host, directory } = this;
    // A row can be replaced, which like any direct edit is looked for only when the watch is due to look.
    if (this.held.covers(region) && !directory.watch!.isDue(region)) return false;
    const rows = alignOutwards(region, host.rowBytes);
    let hasTaken = false;
    for (let k = 0; k < rows.length; k += 2) {
      for (let number = rows[k]! / host.rowBytes; number < rows[k + 1]! / host.rowBytes; number++) {
        hasTaken = this.acquireRow(number, keeps, refreshed) || hasTaken;
      }
    }
    if (keeps) this.held.add(rows);
    else if (hasTaken) this.acquire(region, true, refreshed);
    return hasTaken;
  }

  /** Throws if one row was found in two places, where results for it would overwrite each other. */
  checkDistinct(): void {
    const [a, b] = this.repeated?.map((number) => this.byNumber.get(number)) ?? [];
    if (!a || !b || backingOf(a.row) !== backingOf(b.row) || a.end <= b.start || b.end <= a.start) return;
    throw new AmpError(
      `The rows ${this.host.pathTo(a.number)} and ${this.host.pathTo(b.number)} are the same memory, so a kernel cannot ` +
        'write to them. `Array(n).fill(row)` repeats one row: use `Array.from({ length: n }, () => [...row])`.',
    );
  }

  giveUp(claim: Claim, to: Directory, position: number, refreshed: Ranges): void {
    const bytes = this.bytesOf(claim.number);
    removeClaim(claim);
    this.byNumber.delete(claim.number);
    this.held.remove(bytes);
    handOver(this.directory, bytes, to, position - bytes[0]!, refreshed);
  }

  private bytesOf(number: number): Ranges {
    return [number * this.host.rowBytes, (number + 1) * this.host.rowBytes];
  }

  private acquireRow(number: number, keeps: boolean, refreshed: Ranges): boolean {
    const { directory } = this;
    const row = this.host.row(number);
    const old = this.byNumber.get(number);
    if (old?.row === row) return false;
    if (old) removeClaim(old);
    this.byNumber.delete(number);
    const source = backingOf(row);
    const start = Array.isArray(row) ? 0 : row.byteOffset;
    const end = start + this.host.rowBytes;
    const position = number * this.host.rowBytes;
    let hasTaken = false;
    for (const other of hasClaims ? claimsOn(source, start, end) : []) {
      if (other.holder === this) {
        this.repeated = [other.number, number];
        continue;
      }
      // Rows may overlap only in part, so another's claim goes by way of the source's own directory.
      other.holder.giveUp(
        other,
        directoryOf(source),
        other.start,
        shift(intersect(this.bytesOf(number), refreshed), start - position),
      );
      hasTaken = true;
    }
    const own = findDirectory(source);
    if (own) hasTaken = handOver(own, [start, end], directory, position - start, refreshed) || hasTaken;
    // What was handed over must stay where the next directory will look for it.
    if (keeps || hasTaken) {
      const claim = { holder: this, number, row, start, end };
      addClaim(claim);
      this.byNumber.set(number, claim);
    }
    return hasTaken;
  }
}
