// Finds the races on one buffer in one launch (TILE-11). For each cell and each kind of access, it keeps enough of
// those accesses to stand for them all.
import type { Ordering } from './ordering.js';
import type { AccessKind } from './program.js';

/** The kinds of earlier access that each kind races with, unless something orders the two. */
const CONFLICTS: Readonly<Record<AccessKind, readonly AccessKind[]>> = {
  store: ['store', 'load', 'atomicLoad', 'atomicUpdate'],
  load: ['store', 'atomicUpdate'],
  atomicLoad: ['store'],
  atomicUpdate: ['store', 'load'],
};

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
  private readonly histories: Readonly<Record<AccessKind, History>>;

  constructor(ordering: Ordering, rank: number, keepsEveryAccess: boolean) {
    const history = (): History => new History(ordering, rank, keepsEveryAccess);
    this.histories = { store: history(), load: history(), atomicLoad: history(), atomicUpdate: history() };
  }

  clear(): void {
    for (const history of Object.values(this.histories)) history.clear();
  }

  /** Notes an access, and gives the one that it races with, if any. */
  access(kind: AccessKind, cell: number, site: number, indices: Int32Array): PastAccess | undefined {
    for (const earlier of CONFLICTS[kind]) {
      const past = this.histories[earlier].findUnordered(cell);
      if (past) return past;
    }
    this.histories[kind].add(cell, site, indices);
    return undefined;
  }
}

/** The accesses of one kind. */
class History {
  private readonly ordering: Ordering;
  private readonly width: number;
  /** A record for each cell, by page, made at the first touch. */
  private readonly pages: (Uint32Array | undefined)[] = [];
  /**
   * The tile's other unordered accesses, by cell and work-item. One is enough when each work-item runs straight from
   * one ordering barrier to the next, since whoever comes later is then someone else.
   */
  private readonly others: Map<number, Map<number, Uint32Array>> | undefined;
  private othersEpoch = 0;

  constructor(ordering: Ordering, rank: number, keepsEveryAccess: boolean) {
    this.ordering = ordering;
    this.width = INDICES + rank;
    this.others = keepsEveryAccess ? new Map() : undefined;
  }

  clear(): void {
    for (const page of this.pages) page?.fill(0);
  }

  add(cell: number, site: number, indices: Int32Array): void {
    const at = (cell & (PAGE_CELLS - 1)) * this.width;
    const page = (this.pages[cell >>> PAGE_BITS] ??= new Uint32Array(PAGE_CELLS * this.width));
    if (!this.isUnordered(page, at)) this.note(page, at, site, indices);
    else if (this.others && this.ordering.inThisTile(page[at + ITEM]!)) this.noteOther(cell, site, indices);
  }

  /** An access to the cell that nothing orders before what the running work-item does now. */
  findUnordered(cell: number): PastAccess | undefined {
    const page = this.pages[cell >>> PAGE_BITS];
    if (!page) return undefined;
    const at = (cell & (PAGE_CELLS - 1)) * this.width;
    if (this.isUnordered(page, at)) return this.recall(page, at);
    const others = this.othersEpoch === this.ordering.epoch ? this.others?.get(cell) : undefined;
    if (others) for (const record of others.values()) if (this.isUnordered(record, 0)) return this.recall(record, 0);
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

  private noteOther(cell: number, site: number, indices: Int32Array): void {
    const [others, { epoch, item }] = [this.others!, this.ordering];
    if (this.othersEpoch !== epoch) others.clear();
    this.othersEpoch = epoch;
    let byItem = others.get(cell);
    if (!byItem) others.set(cell, (byItem = new Map()));
    let record = byItem.get(item);
    if (!record) byItem.set(item, (record = new Uint32Array(this.width)));
    this.note(record, 0, site, indices);
  }

  private recall(records: Uint32Array, at: number): PastAccess {
    const indices = records.slice(at + INDICES, at + this.width);
    return { site: records[at + SITE]! - 1, item: records[at + ITEM]!, indices };
  }
}
