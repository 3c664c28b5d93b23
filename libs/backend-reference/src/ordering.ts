// The happens-before relation of one kind of memory, global or tile (TILE-03 to TILE-05, TILE-12). Tiles run one
// after another here, but nothing orders them. Inside a tile, a barrier that fences this kind of memory orders all
// that came before it. So does a pair of fences, where the first work-item signals to the second between them.

/** For each work-item of the tile, the time before which its accesses are ordered. */
type Clock = Uint32Array;

export class Ordering {
  /** The running work-item. */
  item = 0;
  /** Counts the tile's barriers and fences. */
  time = 0;
  /** Counts the stretches between ordering barriers, over the whole launch. */
  epoch = 0;
  private readonly tileSize: number;
  private firstItem = 0;
  private barrierTime = 0;

  // Vector clocks, which exist only once a work-item has passed a fence.
  /** What each work-item had acquired and done at its latest fence. */
  private fenced: (Clock | undefined)[] = [];
  /** What each work-item has been signalled, and will acquire at its next fence. */
  private signalled: (Clock | undefined)[] = [];
  /** What atomics have left at each location. */
  private readonly locations = new Map<number, Clock>();

  constructor(tileSize: number) {
    this.tileSize = tileSize;
  }

  /** Whether there is anything for a read or an atomic to pass on. */
  get carriesSignals(): boolean {
    return this.fenced.length > 0;
  }

  inThisTile(item: number): boolean {
    return item >= this.firstItem && item < this.firstItem + this.tileSize;
  }

  /** Whether an earlier access is ordered before what the running work-item does now. */
  precedes(item: number, time: number): boolean {
    if (item === this.item) return true;
    if (!this.inThisTile(item)) return false;
    return time < this.barrierTime || time < (this.fenced[this.item - this.firstItem]?.[item - this.firstItem] ?? 0);
  }

  beginTile(firstItem: number): void {
    this.firstItem = firstItem;
    this.time = 0;
    this.barrier();
  }

  barrier(): void {
    this.barrierTime = ++this.time;
    this.epoch++;
    if (!this.carriesSignals) return;
    this.fenced = [];
    this.signalled = [];
    this.locations.clear();
  }

  /** A barrier that fences only the other kind of memory is still a signal from every work-item to every other. */
  meet(): void {
    if (!this.carriesSignals) return;
    const all = this.fenced.reduce<Clock | undefined>((joined, clock) => this.join(joined, clock), undefined);
    for (let local = 0; local < this.tileSize; local++) this.signalled[local] = this.join(this.signalled[local], all);
  }

  fence(): void {
    const local = this.item - this.firstItem;
    const clock = (this.fenced[local] = this.join(this.fenced[local], this.signalled[local]));
    clock[local] = ++this.time;
  }

  /** The running work-item reads a location, and changes it atomically if `writes`. */
  signal(location: number, writes: boolean): void {
    const local = this.item - this.firstItem;
    const [left, fenced] = [this.locations.get(location), this.fenced[local]];
    if (left) this.signalled[local] = this.join(this.signalled[local], left);
    if (writes && fenced) this.locations.set(location, this.join(left, fenced));
  }

  private join(into: Clock | undefined, from: Clock | undefined): Clock {
    const joined = into ?? new Uint32Array(this.tileSize);
    if (from) for (let k = 0; k < from.length; k++) joined[k] = Math.max(joined[k]!, from[k]!);
    return joined;
  }
}
