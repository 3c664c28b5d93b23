// The objects behind arrays and views, on the host. In a kernel, the compiler implements their members itself.
import type { Extent } from '@tessamp/extent';
import { AmpError, type ElementType, type TypedArray } from '@tessamp/lang';
import { describeValue, elementSize, VIEW } from '@tessamp/lang/internal';
import { copy, gather, newElements } from './copy.js';
import { type CompletionFuture, futureOf } from './future.js';
import type { Layout } from './layout.js';
import { type AccessType, hostView, type Placement, siteOf, type StorageSite } from './placement.js';
import { NOTHING } from './ranges.js';
import { clock } from './storage.js';
import { checkAccess, synchronize, synchronizeAsync, type Target } from './synchronize.js';
import { all, attempt, complete, type Outcome, promiseOf } from './task.js';
import type { ArrayView, DeviceArray, Readable, Ref, Writable } from './types.js';

/** After this many host writes between two launches, the whole view is sent again and `set` stops keeping count. */
const MAX_SINGLE_WRITES = 32;
const NO_ELEMENTS: number[] = [];
const FETCH = 'view.synchronizeAsync()';

/** What `ref` gives. The atomic functions use it. */
export interface ElementRef extends Ref {
  /** The element's position in what `open` gives. */
  readonly position: number;
  /** Brings the element up to date on the host, and says beforehand whether it will be changed. */
  open(writes: boolean): TypedArray;
}

abstract class Container {
  // Truly private, so that logging or comparing a view does not walk into the runtime.
  readonly #layout: Layout;
  readonly #isOrigin: boolean;
  #disposed = false;
  #elements: TypedArray | number[] = NO_ELEMENTS;
  /** The epochs in which the host could last read, and write, with nothing to do first. */
  #readableIn: number | undefined;
  #writableIn: number | undefined;
  #singleWrites = 0;
  #singleWritesIn: number | undefined;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#isOrigin = layout.storage.users++ === 0;
  }

  get [VIEW](): Layout {
    if (!this.#disposed) return this.#layout;
    throw new AmpError('This array or view was disposed. Make a new one, or dispose it later.', 'disposed');
  }

  get extent(): Extent {
    return this.#layout.extent;
  }

  get rank(): number {
    return this.#layout.lengths.length;
  }

  get elementType(): ElementType {
    return this.#layout.elementType;
  }

  get(...at: unknown[]): number {
    const position = this.#layout.locate(at, at.length);
    if (this.#readableIn !== clock.epoch || position >= this.#elements.length) this.#prepareRead();
    return this.#elements[position]!;
  }

  set(...atAndValue: unknown[]): void {
    const position = this.#layout.locate(atAndValue, atAndValue.length - 1);
    const value = atAndValue[atAndValue.length - 1];
    if (typeof value !== 'number' && typeof value !== 'boolean') {
      throw new AmpError(`Expected a number to store, got ${describeValue(value)}.`);
    }
    if (this.#writableIn !== clock.epoch || position >= this.#elements.length) this.#prepareWrite(position);
    this.#elements[position] = +value;
  }

  ref(...at: unknown[]): ElementRef {
    const layout = this[VIEW];
    layout.checkWritable();
    const position = layout.locate(at, at.length);
    const open = (writes: boolean): TypedArray => {
      if (this.#readableIn !== clock.epoch || position >= this.#elements.length) this.#prepareRead();
      if (writes && this.#writableIn !== clock.epoch) this.#prepareWrite(position);
      return this.#elements as TypedArray;
    };
    return { elementType: layout.elementType, position, open };
  }

  section(origin: unknown, extent?: unknown): View {
    return new View(this.live().section(origin, extent));
  }

  project(row: number): View {
    return new View(this.live().project(row));
  }

  viewAs(extent: unknown): View {
    return new View(this.live().viewAs(extent));
  }

  reinterpretAs(type: unknown): View {
    return new View(this.live().reinterpretAs(type));
  }

  asReadonly(): View {
    return new View(this.live().copy(true));
  }

  data(): TypedArray | null {
    const layout = this.live();
    const { storage, offset } = layout;
    layout.checkContiguous('data');
    layout.checkTyped('data');
    storage.read(layout.region, FETCH);
    if (!layout.readonly) {
      storage.host.tail?.wait(FETCH);
      storage.written(layout.region, storage.host, undefined, false);
    }
    return (storage.host.elements(layout.elementType) as TypedArray).subarray(offset, offset + layout.extent.size);
  }

  toArray(): TypedArray {
    const layout = this.live();
    const remedy = 'toArrayAsync()';
    // An array has no use for a copy on the host, while reading a view synchronizes it.
    if (layout.storage.kind === 'hostData') layout.storage.read(layout.region, remedy);
    const result = newElements(layout);
    complete(gather(layout, result, remedy), remedy);
    return result;
  }

  async toArrayAsync(): Promise<TypedArray> {
    const layout = this.live();
    const result = newElements(layout);
    const fetched = layout.isArray ? layout.storage.takeUnreported() : synchronizeAsync(layout, undefined, 'read');
    await promiseOf(all([fetched, attempt(() => gather(layout, result))]));
    return result;
  }

  copyTo(destination: Writable): void {
    copy(this as unknown as Readable, destination);
  }

  discardData(): void {
    const layout = this.live();
    layout.checkWritable();
    layout.storage.discard(layout.region);
  }

  dispose(): void {
    const canBlock = this.#layout.storage.replicas.every((replica) => replica.device.canBlock);
    const writing = this.#release();
    // Where the host cannot wait, the results still arrive, a little later. A destructor reports nothing (VIEW-22).
    if (canBlock) attempt(() => void writing?.wait(FETCH));
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#disposed) return;
    await promiseOf(all([this.#layout.storage.takeUnreported(), this.#release()]));
  }

  /** The layout, after checking that the data is still there. */
  protected live(): Layout {
    const layout = this[VIEW];
    layout.storage.check();
    return layout;
  }

  protected checkHostAccess(_wanted: 'read' | 'write'): void {}

  #release(): Outcome {
    if (this.#disposed) return undefined;
    const { storage, readonly, region } = this.#layout;
    this.#disposed = true;
    this.#readableIn = this.#writableIn = undefined;
    this.#elements = NO_ELEMENTS;
    storage.release(readonly ? NOTHING : region, this.#isOrigin);
    return storage.kind === 'hostData' && !storage.host.tail?.done ? storage.host.tail : undefined;
  }

  #prepareRead(): void {
    const { storage, region, elementType } = this.live();
    this.checkHostAccess('read');
    storage.read(region, FETCH);
    this.#elements = storage.host.elements(elementType);
    this.#readableIn = clock.epoch;
  }

  #prepareWrite(position: number): void {
    const layout = this.live();
    const { storage, region, elementType } = layout;
    layout.checkWritable();
    this.checkHostAccess('write');
    storage.fetch(region, FETCH);
    storage.host.tail?.wait(FETCH);
    this.#elements = storage.host.elements(elementType);
    if (this.#singleWritesIn !== clock.epoch) this.#singleWrites = 0;
    this.#singleWritesIn = clock.epoch;
    // One write must not make the rest of a failed result look good.
    const isSound = storage.doubts.on(region).length === 0;
    if (isSound && (storage.isHostOnly(region) || ++this.#singleWrites > MAX_SINGLE_WRITES)) {
      storage.written(region, storage.host, undefined, true);
      this.#writableIn = clock.epoch;
    } else {
      const size = elementSize(elementType);
      storage.written([position * size, (position + 1) * size], storage.host, undefined, true);
    }
  }
}

class View extends Container {
  get [Symbol.toStringTag](): string {
    return 'ArrayView';
  }

  get sourceAcceleratorView(): Placement {
    const { storage } = this.live();
    if (storage.kind === 'sourceless') {
      throw new AmpError('This view was made from an extent alone, so it has no source.', 'invalid-operation');
    }
    return storage.home?.view ?? hostView();
  }

  synchronize(access: unknown = 'read'): void {
    this.#synchronize('source', access, FETCH);
  }

  synchronizeAsync(access: unknown = 'read'): CompletionFuture {
    return this.#synchronizeAsync('source', access);
  }

  synchronizeTo(acceleratorView: unknown, access: unknown = 'read'): void {
    this.#synchronize(siteOf(acceleratorView).device, access, 'view.synchronizeToAsync(acceleratorView)');
  }

  synchronizeToAsync(acceleratorView: unknown, access: unknown = 'read'): CompletionFuture {
    return this.#synchronizeAsync(siteOf(acceleratorView).device, access);
  }

  refresh(): void {
    const { storage, region } = this.live();
    // An array on a device can change only through objects that keep its views up to date.
    if (storage.livesOnHost) storage.refresh(region);
  }

  #synchronize(target: Target, access: unknown, remedy: string): void {
    const layout = this.live();
    checkAccess(layout, access);
    synchronize(layout, target, access, remedy);
  }

  #synchronizeAsync(target: Target, access: unknown): CompletionFuture {
    const layout = this.live();
    checkAccess(layout, access);
    return futureOf(synchronizeAsync(layout, target, access));
  }
}

class OwnedArray extends Container {
  readonly #associated: StorageSite | undefined;

  constructor(layout: Layout, associated: StorageSite | undefined) {
    super(layout);
    layout.isArray = true;
    this.#associated = associated;
  }

  get [Symbol.toStringTag](): string {
    return 'DeviceArray';
  }

  get acceleratorView(): Placement | undefined {
    return this.live().storage.home?.view;
  }

  get associatedAcceleratorView(): Placement | undefined {
    return this.#associated?.view ?? this.acceleratorView;
  }

  get cpuAccessType(): AccessType {
    return this.live().storage.cpuAccess;
  }

  override data(): TypedArray | null {
    return this.cpuAccessType === 'none' ? null : super.data();
  }

  protected override checkHostAccess(wanted: 'read' | 'write'): void {
    const access = this.cpuAccessType;
    if (access === wanted || access === 'readWrite') return;
    throw new AmpError(
      `The host cannot ${wanted} the elements of this array, whose \`cpuAccessType\` is '${access}'. ` +
        'Use `await array.toArrayAsync()`, `copy`, or a view made with `arrayView(array)`.',
      'invalid-operation',
    );
  }
}

export function createView(layout: Layout): ArrayView {
  return new View(layout) as unknown as ArrayView;
}

export function createArray(layout: Layout, associated: StorageSite | undefined): DeviceArray {
  return new OwnedArray(layout, associated) as unknown as DeviceArray;
}
