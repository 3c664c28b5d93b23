// Finds direct edits to a user's memory, by remembering what each 4 KiB block held. A block inside a view has a
// fingerprint, so large data needs no second copy. A block at the edge of one has a snapshot, so that an edit to the
// neighbouring bytes, such as another `Buffer` from Node's pool, is not taken for an edit to the view.
import type { Host } from '../memory/host.js';
import { alignOutwards, append, NOTHING, type Ranges, sizeOf, union } from '../ranges.js';
import { BLOCK_BYTES, fingerprintBlocks } from './fingerprint.js';

/** Views of up to this many bytes are checked at every launch, and their results come back unasked. */
export const SMALL_BYTES: number = 64 * 1024;

/** Past this, edges get fingerprints too. Launching on each short row of a matrix would otherwise copy all of it. */
const MAX_SNAPSHOTS = 16_384;
/** From this length, comparing by words pays for the typed arrays that it needs. */
const WORDWISE_BYTES = 128;

/**
 * Gives the parts of a region in which an edit matters, in classes that are each compared by themselves. What is
 * remembered of other bytes may be out of date.
 */
export type Filter = (region: Ranges) => readonly Ranges[];

/** Whether `live` equals the bytes of `saved` from `offset` on. */
function isSame(live: Uint8Array, saved: Uint8Array, offset: number): boolean {
  let k = 0;
  if (live.length >= WORDWISE_BYTES && (live.byteOffset | offset) % 4 === 0) {
    const count = live.length >>> 2;
    const [a, b] = [new Int32Array(live.buffer, live.byteOffset, count), new Int32Array(saved.buffer, offset, count)];
    for (let word = 0; word < count; word++) if (a[word] !== b[word]) return false;
    k = 4 * count;
  }
  for (; k < live.length; k++) if (live[k] !== saved[offset + k]) return false;
  return true;
}

export class EditDetector {
  /** Whether a fingerprint may take in bytes outside the region that is scanned, to save a snapshot. */
  mayIncludeGaps = true;
  private readonly host: Host;
  private readonly watched: Filter;
  private readonly snapshots = new Map<number, Uint8Array>();
  /** Two words for each block. The lowest bit is set where there is a fingerprint. */
  private fingerprints: Int32Array | undefined = undefined;

  constructor(host: Host, watched: Filter) {
    this.host = host;
    this.watched = watched;
  }

  get hasFingerprints(): boolean {
    return this.fingerprints !== undefined;
  }

  get isEmpty(): boolean {
    return !this.fingerprints && this.snapshots.size === 0;
  }

  /** Gives what has changed in a region, which may be whole blocks around it, and remembers what it holds now. */
  scan(region: Ranges): Ranges {
    const changed: number[] = [];
    this.update(region, changed);
    return changed;
  }

  /** Remembers a region that was scanned just before tessamp itself wrote to it. */
  record(region: Ranges): void {
    this.update(region, undefined);
  }

  /** Gives the blocks around a region snapshots in the place of fingerprints, and gives those that had changed. */
  makeExact(region: Ranges): Ranges {
    const changed: number[] = [];
    const blocks = alignOutwards(region, BLOCK_BYTES);
    for (let k = 0; k < blocks.length; k += 2) {
      for (let block = blocks[k]! / BLOCK_BYTES; block < blocks[k + 1]! / BLOCK_BYTES; block++) {
        if (this.hasFingerprint(block)) this.takeSnapshot(block, changed);
      }
    }
    return changed;
  }

  forget(): void {
    this.snapshots.clear();
    this.fingerprints = undefined;
  }

  private update(region: Ranges, changed: number[] | undefined): void {
    // The gaps in a large strided section count as inside it, or every block of one would need a snapshot.
    const hasGapsInside = this.mayIncludeGaps && region.length > 2 && sizeOf(region) > SMALL_BYTES;
    for (let k = 0, at = 0; k < region.length; k += 2) {
      const end = region[k + 1]!;
      const low = region[hasGapsInside ? 0 : k]!;
      const high = hasGapsInside ? region[region.length - 1]! : end;
      for (at = Math.max(at, region[k]!); at < end;) {
        const block = Math.floor(at / BLOCK_BYTES);
        const blockEnd = (block + 1) * BLOCK_BYTES;
        if (blockEnd <= high && block * BLOCK_BYTES >= low) {
          const last = Math.min(Math.floor(high / BLOCK_BYTES), Math.ceil(end / BLOCK_BYTES));
          this.updateFingerprints(block, last, changed);
          at = last * BLOCK_BYTES;
        } else if (this.hasNoRoomForSnapshot(block)) {
          this.updateFingerprints(block, block + 1, changed);
          at = blockEnd;
        } else {
          this.updateSnapshot(block, at, (at = Math.min(end, blockEnd)), changed);
        }
      }
    }
  }

  private hasNoRoomForSnapshot(block: number): boolean {
    const { snapshots, host } = this;
    if (snapshots.size < MAX_SNAPSHOTS || !this.mayIncludeGaps) return false;
    return !snapshots.has(block) && (block + 1) * BLOCK_BYTES <= host.byteLength;
  }

  private hasFingerprint(block: number): boolean {
    return !!this.fingerprints?.[2 * block];
  }

  private updateFingerprints(first: number, end: number, changed: number[] | undefined): void {
    const { host, snapshots } = this;
    if (!this.fingerprints || this.fingerprints.length < 2 * end) {
      const grown = new Int32Array(2 * Math.floor(host.byteLength / BLOCK_BYTES));
      grown.set(this.fingerprints?.subarray(0, grown.length) ?? NOTHING);
      this.fingerprints = grown;
    }
    const { fingerprints } = this;
    const read = (offset: number, length: number): Uint8Array => host.inspect(offset, length);
    fingerprintBlocks(read, first, end, (block, low, high) => {
      const [start, old] = [block * BLOCK_BYTES, fingerprints[2 * block]];
      if (changed && old && (old !== (low | 1) || fingerprints[2 * block + 1] !== high)) {
        append(changed, start, start + BLOCK_BYTES);
      } else if (!old && snapshots.has(block)) {
        this.updateSnapshot(block, start, start + snapshots.get(block)!.length, changed);
        snapshots.delete(block);
      }
      fingerprints[2 * block] = low | 1;
      fingerprints[2 * block + 1] = high;
    });
  }

  private updateSnapshot(block: number, start: number, end: number, changed: number[] | undefined): void {
    const base = block * BLOCK_BYTES;
    let saved = this.snapshots.get(block);
    if (!saved || saved.length < end - base) saved = this.takeSnapshot(block, changed);
    const live = this.host.inspect(start, end - start);
    if (changed) {
      if (isSame(live, saved, start - base)) return;
      let found = NOTHING;
      for (const pieces of this.watched([start, end])) {
        for (let k = 0; k < pieces.length; k += 2) {
          const [from, to] = [pieces[k]!, pieces[k + 1]!];
          if (!isSame(live.subarray(from - start, to - start), saved, from - base)) found = union(found, [from, to]);
        }
      }
      for (let k = 0; k < found.length; k += 2) append(changed, found[k]!, found[k + 1]!);
    }
    saved.set(live, start - base);
  }

  /** It also lengthens the snapshot of the last block of memory that has grown. */
  private takeSnapshot(block: number, changed: number[] | undefined): Uint8Array {
    const base = block * BLOCK_BYTES;
    const length = Math.min(BLOCK_BYTES, this.host.byteLength - base);
    if (this.hasFingerprint(block)) {
      if (length === BLOCK_BYTES) this.updateFingerprints(block, block + 1, changed);
      else if (changed) append(changed, base, base + BLOCK_BYTES);
      this.fingerprints![2 * block] = 0;
    }
    const saved = new Uint8Array(this.host.inspect(base, length));
    saved.set(this.snapshots.get(block) ?? NOTHING);
    this.snapshots.set(block, saved);
    return saved;
  }
}
