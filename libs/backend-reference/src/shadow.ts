// Finds the races on one buffer in one launch (TILE-11). For each cell it keeps the latest plain write, and enough of
// the reads and atomics to stand for them all: those two are alike, in that only a plain write conflicts with them.
import type { Ordering } from './ordering.js';

const PAGE_BITS = 8;
const PAGE_CELLS = 1 << PAGE_BITS;

// The words of a record. The access's indices follow them.
/** The site's number plus one, so that a zeroed record is empty. */
const SITE = 0;
const ITEM = 1;
const TIME = 2;
const INDICES = 3;

export interface PastAccess {
  readonly site: number;
  readonly item: number;
  /** The site's rank says how many of these count. */
  readonly indices: ArrayLike<number>;
}

export class Shadow {
  private readonly ordering: Ordering;
  private readonly width: number;
  /** Records by page, made at the first touch. */
  private readonly writes: (Uint32Array | undefined)[] = [];
  private readonly reads: (Uint32Array | undefined)[] = [];
  /**
   * The tile's other unordered readers, by cell and work-item. One reader is enough when each work-item runs straight
   * from one ordering barrier to the next, since whoever writes later is then someone else.
   */
  private readonly otherReads: Map<number, Map<number, Uint32Array>> | undefined;
  private otherReadsEpoch = 0;

  constructor(ordering: Ordering, rank: number, keepsEveryReader: boolean) {
    this.ordering = ordering;
    this.width = INDICES + rank;
    this.otherReads = keepsEveryReader ? new Map() : undefined;
  }

  clear(): void {
    for (const page of this.writes) page?.fill(0);
    for (const page of this.reads) page?.fill(0);
  }

  /** Notes a read or an atomic, and gives the access that it races with, if any. */
  read(cell: number, site: number, indices: Int32Array): PastAccess | undefined {
    const at = (cell & (PAGE_CELLS - 1)) * this.width;
    const writes = this.writes[cell >>> PAGE_BITS];
    if (writes && this.isUnordered(writes, at)) return this.recall(writes, at);
    const reads = (this.reads[cell >>> PAGE_BITS] ??= new Uint32Array(PAGE_CELLS * this.width));
    if (!this.isUnordered(reads, at)) this.note(reads, at, site, indices);
    else if (this.otherReads && this.ordering.inThisTile(reads[at + ITEM]!)) this.noteOtherRead(cell, site, indices);
    return undefined;
  }

  /** Notes a plain write, and gives the access that it races with, if any. */
  write(cell: number, site: number, indices: Int32Array): PastAccess | undefined {
    const at = (cell & (PAGE_CELLS - 1)) * this.width;
    const writes = (this.writes[cell >>> PAGE_BITS] ??= new Uint32Array(PAGE_CELLS * this.width));
    if (this.isUnordered(writes, at)) return this.recall(writes, at);
    const reads = this.reads[cell >>> PAGE_BITS];
    if (reads && this.isUnordered(reads, at)) return this.recall(reads, at);
    const others = this.otherReadsEpoch === this.ordering.epoch ? this.otherReads?.get(cell) : undefined;
    if (others) for (const record of others.values()) if (this.isUnordered(record, 0)) return this.recall(record, 0);
    this.note(writes, at, site, indices);
    return undefined;
  }

  private isUnordered(records: Uint32Array, at: number): boolean {
    return records[at + SITE] !== 0 && !this.ordering.precedes(records[at + ITEM]!, records[at + TIME]!);
  }

  private note(records: Uint32Array, at: number, site: number, indices: Int32Array): void {
    records[at + SITE] = site + 1;
    records[at + ITEM] = this.ordering.item;
    records[at + TIME] = this.ordering.time;
    for (let word = INDICES; word < this.width; word++) records[at + word] = indices[word - INDICES]!;
  }

  private noteOtherRead(cell: number, site: number, indices: Int32Array): void {
    const [otherReads, { epoch, item }] = [this.otherReads!, this.ordering];
    if (this.otherReadsEpoch !== epoch) otherReads.clear();
    this.otherReadsEpoch = epoch;
    let readers = otherReads.get(cell);
    if (!readers) otherReads.set(cell, (readers = new Map()));
    let record = readers.get(item);
    if (!record) readers.set(item, (record = new Uint32Array(this.width)));
    this.note(record, 0, site, indices);
  }

  private recall(records: Uint32Array, at: number): PastAccess {
    const indices = records.slice(at + INDICES, at + this.width);
    return { site: records[at + SITE]! - 1, item: records[at + ITEM]!, indices };
  }
}
