// The objects behind arrays and views, on the host. In a kernel, the compiler implements their members itself.
import type { Extent } from '@tessamp/extent';
import { AmpError, type DataType, type ElementType, type TypedArray, type WideType } from '@tessamp/lang';
import { describeValue, elementSize, flatTypeOf, VIEW } from '@tessamp/lang/internal';
import { epoch } from './coherence/epoch.js';
import { copy, gather, spanOf } from './copy.js';
import { contentsOf, dataViewOf, elementsIn, readValue, sizeOfType, wideTypeIn, writeValue } from './element-types.js';
import { awaited, type CompletionFuture, resultOf } from './future.js';
import type { Layout } from './layout.js';
import { withElements } from './loan.js';
import { allocateBytes, allocateElements, type Elements } from './memory/host.js';
import { RowsHost } from './memory/rows.js';
import { notify } from './notices.js';
import { type AccessType, hostView, type MemorySpace, memorySpaceOf, type Placement } from './placement.js';
import { NOTHING } from './ranges.js';
import { checkAccess, openForWriting, synchronize, synchronizeAsync, type Target } from './synchronize.js';
import { after, all, attempt, complete, ended, type Outcome, promiseOf } from './task.js';
import type { ArrayView, DeviceArray, Readable, Ref, Writable } from './types.js';
import { type WideArray } from './wide-data.js';

/** After this many host writes between two launches, the whole view is sent again and `set` stops keeping count. */
const MAX_SINGLE_WRITES = 32;
const NO_ELEMENTS: number[] = [];
const FETCH = 'view.synchronizeAsync()';
/** The launch that `dispose()` waits for may never end, and its signal's timer cannot fire while the thread is blocked. */
const DISPOSAL_MILLISECONDS = 1000;

/** What `ref` gives. The atomic functions use it. */
export interface ElementRef extends Ref<ElementType | WideType> {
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
  #elements: Elements = NO_ELEMENTS;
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
    if (!this.#disposed) return this.#layout.substitute ?? this.#layout;
    throw new AmpError('This array or view was disposed. Make a new one, or dispose it later.', 'disposed');
  }

  get extent(): Extent {
    return this.#layout.extent;
  }

  get rank(): number {
    return this.#layout.lengths.length;
  }

  get elementType(): DataType {
    return this.#layout.composite?.type ?? this.#layout.elementType;
  }

  get(...at: unknown[]): unknown {
    const position = this.#layout.locate(at, at.length);
    if (this.#readableIn !== epoch.current || position >= this.#elements.length) this.#prepareRead();
    const { composite, storage } = this.#layout;
    if (!composite) return this.#elements[position];
    return readValue(composite, dataViewOf(storage.directory.host.peek(this.#byteAt(position), composite.size)), 0);
  }

  set(...atAndValue: unknown[]): void {
    const position = this.#layout.locate(atAndValue, atAndValue.length - 1);
    const value = atAndValue[atAndValue.length - 1];
    if (this.#layout.composite) return this.#setComposite(position, value);
    if (typeof value !== 'number' && typeof value !== 'boolean') {
      throw new AmpError(`Expected a number to store, got ${describeValue(value)}.`);
    }
    if (this.#writableIn !== epoch.current || position >= this.#elements.length) this.#prepareWrite(position);
    this.#elements[position] = +value;
  }

  ref(...at: unknown[]): ElementRef {
    const layout = this[VIEW];
    layout.checkWritable();
    const position = layout.locate(at, at.length);
    const { host } = layout.storage.directory;
    const wide = wideTypeIn(layout.type);
    if (layout.composite && !wide) {
      throw new AmpError(
        `Atomics work on plain numbers, and this view holds \`${layout.composite.name}\`. Name one, as in \`view.field('x').ref(i)\`.`,
      );
    }
    const open = (writes: boolean): TypedArray => {
      if (this.#readableIn !== epoch.current || position >= this.#elements.length) this.#prepareRead();
      if (writes && this.#writableIn !== epoch.current) this.#prepareWrite(position);
      return (host instanceof RowsHost ? host.locate(position)[0] : this.#elements) as TypedArray;
    };
    return {
      elementType: wide ?? layout.elementType,
      position: host instanceof RowsHost ? host.locate(position)[1] : position,
      open,
    };
  }

  field(name: unknown): View {
    return new View(this.live().field(name));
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

  data(): TypedArray | WideArray | null {
    const layout = this.live();
    const { storage, offset, region } = layout;
    layout.checkContiguous('data');
    layout.checkTyped('data');
    storage.open(region).read(region, FETCH);
    if (!layout.readonly) openForWriting(layout, FETCH);
    storage.noteRead();
    const flat = flatTypeOf(layout.type);
    const start = (offset * elementSize(layout.elementType)) / elementSize(flat);
    return elementsIn(
      layout.type,
      (storage.elements(flat) as TypedArray).subarray(start, start + layout.byteLength / elementSize(flat)),
    );
  }

  toArray(): TypedArray | WideArray | unknown[] {
    const layout = this.live();
    const { storage, region } = layout;
    const remedy = 'toArrayAsync()';
    // An array has no use for a copy on the host, while reading a view synchronizes it.
    if (storage.kind === 'hostData') storage.open(region).read(region, remedy);
    const result = allocateElements(layout.elementType, layout.byteLength / elementSize(layout.elementType));
    complete(gather(spanOf(layout, remedy), result, remedy), remedy);
    storage.noteRead();
    return contentsOf(layout.type, result);
  }

  async toArrayAsync(): Promise<TypedArray | WideArray | unknown[]> {
    const layout = this.live();
    const { storage } = layout;
    const result = allocateElements(layout.elementType, layout.byteLength / elementSize(layout.elementType));
    const fetched = layout.isArray ? storage.takeUnreported() : synchronizeAsync(layout, undefined, 'read');
    const outcome = all([fetched, attempt(() => gather(spanOf(layout), result))]);
    after([outcome], () => storage.noteRead());
    await awaited(promiseOf(outcome));
    return contentsOf(layout.type, result);
  }

  copyTo(destination: Writable): void {
    copy(this as unknown as Readable, destination);
  }

  discardData(): void {
    const layout = this.live();
    layout.checkWritable();
    // The other fields still matter, and discarding is only a hint.
    if (!layout.isField) layout.storage.open(layout.region).discard(layout.region);
  }

  dispose(): void {
    const writing = this.#release();
    // Where the host cannot wait, the results still arrive, a little later. A destructor reports nothing (VIEW-22).
    attempt(() => void (writing?.wait(FETCH, DISPOSAL_MILLISECONDS) === false && notify('slowDisposal')));
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#disposed) return;
    await awaited(promiseOf(all([this.#layout.storage.takeUnreported(), this.#release()])));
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
    return storage.release(readonly ? NOTHING : region, this.#isOrigin);
  }

  #byteAt(position: number): number {
    return this.#layout.storage.start + position * elementSize(this.#layout.elementType);
  }

  #setComposite(position: number, value: unknown): void {
    const { composite, storage } = this.#layout;
    // Apart at first, so that a value which is refused changes nothing.
    const bytes = allocateBytes(composite!.size);
    writeValue(composite!, value, dataViewOf(bytes), 0, 'the value');
    if (this.#writableIn !== epoch.current || position >= this.#elements.length) this.#prepareWrite(position);
    storage.directory.host.write(this.#byteAt(position), bytes);
  }

  #prepareRead(): void {
    const { storage, region, elementType } = this.live();
    this.checkHostAccess('read');
    storage.open(region).read(region, FETCH);
    storage.noteRead();
    this.#elements = storage.elements(elementType);
    this.#readableIn = epoch.current;
  }

  #prepareWrite(position: number): void {
    const layout = this.live();
    const { storage, region, elementType } = layout;
    layout.checkWritable();
    this.checkHostAccess('write');
    const directory = storage.open(region);
    const { host } = directory;
    directory.fetch(region, FETCH);
    complete(ended(host.commandsBefore(region, 'write')), FETCH);
    this.#elements = storage.elements(elementType);
    if (this.#singleWritesIn !== epoch.current) this.#singleWrites = 0;
    this.#singleWritesIn = epoch.current;
    // One write must not make the rest of a failed result look good.
    const isValid = directory.writes.on(region).length === 0;
    if (isValid && (directory.isHostOnly(region) || ++this.#singleWrites > MAX_SINGLE_WRITES)) {
      directory.written(region, host, undefined, true);
      this.#writableIn = epoch.current;
    } else {
      const start = this.#byteAt(position);
      directory.written([start, start + sizeOfType(layout.type)], host, undefined, true);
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
    this.#synchronize(memorySpaceOf(acceleratorView).device, access, 'view.synchronizeToAsync(acceleratorView)');
  }

  synchronizeToAsync(acceleratorView: unknown, access: unknown = 'read'): CompletionFuture {
    return this.#synchronizeAsync(memorySpaceOf(acceleratorView).device, access);
  }

  refresh(): void {
    const { storage, ownBytes } = this.live();
    // An array on a device can change only through objects that keep its views up to date.
    if (storage.livesOnHost) storage.refresh(ownBytes);
  }

  #synchronize(target: Target, access: unknown, remedy: string): void {
    const layout = this.live();
    checkAccess(layout, access);
    synchronize(layout, target, access, remedy);
  }

  #synchronizeAsync(target: Target, access: unknown): CompletionFuture {
    const layout = this.live();
    checkAccess(layout, access);
    return resultOf(synchronizeAsync(layout, target, access));
  }
}

class OwnedArray extends Container {
  readonly #associated: MemorySpace | undefined;

  constructor(layout: Layout, associated: MemorySpace | undefined) {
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

  override data(): TypedArray | WideArray | null {
    return this.cpuAccessType === 'none' ? null : super.data();
  }

  withData(use: unknown): unknown {
    return withElements(this.live(), use);
  }

  protected override checkHostAccess(wanted: 'read' | 'write'): void {
    const access = this.cpuAccessType;
    if (access === wanted || access === 'readWrite') return;
    throw new AmpError(
      `The host cannot ${wanted} the elements of this array, whose \`cpuAccessType\` is '${access}'. ` +
        'Use `await array.toArrayAsync()`, `withData`, `copy`, or a view made with `arrayView(array)`.',
      'invalid-operation',
    );
  }
}

export function createView(layout: Layout): ArrayView {
  return new View(layout) as unknown as ArrayView;
}

export function createArray(layout: Layout, associated: MemorySpace | undefined): DeviceArray {
  return new OwnedArray(layout, associated) as unknown as DeviceArray;
}
