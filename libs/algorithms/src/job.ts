// One call of an algorithm: where it runs, its operands as views of rank 1, its temporaries, and its end.
// All of a call's work is queued before the call returns, so it keeps its place among the caller's own launches.
import {
  type ArrayView,
  arrayView,
  type CompletionFuture,
  copy,
  copyAsync,
  type Readable,
  type Writable,
} from '@tessamp/array';
import { aliasOf, type Layout, layoutOf, overlap, owedTurn, readIfReady, scratchArray } from '@tessamp/array/internal';
import type { Extent, Index, TiledExtent } from '@tessamp/extent';
import { AmpError, type DataType, type ElementType, type TypedArray } from '@tessamp/lang';
import { elementTypeOf } from '@tessamp/lang/internal';
import { type AcceleratorView, type KernelOf, type LaunchOptions, parallelForEach } from '@tessamp/runtime';
import { launchStep } from '@tessamp/runtime/internal';
import type { TiledIndex } from '@tessamp/tiling';
import { shape } from './extents.js';
import type { Operand, Source } from './operands.js';
import { type AlgorithmOptions, chooseAcceleratorView } from './options.js';

/** Contiguous elements on the job's accelerator, or able to go there. */
export type Vector = Writable<ElementType, 1>;

export class Job {
  readonly acceleratorView: AcceleratorView;
  readonly reals: AlgorithmOptions['reals'];
  /** Whether a few long work-items do better here than many short ones. */
  readonly runsTilesSerially: boolean;
  /** False where a barrier or an atomic operation's result costs a pass over the whole domain. */
  readonly hasCheapBarriers: boolean;
  readonly #operands: readonly Operand[];
  readonly #launchOptions: LaunchOptions | undefined;
  readonly #blocks: boolean;
  /** Whether launches may work on the caller's typed arrays themselves. */
  readonly #borrows: boolean;
  readonly #checks: (() => void)[] = [];
  readonly #hostViews: (readonly [data: Source, view: ArrayView])[] = [];
  readonly #sent: (readonly [data: Source, elements: Vector])[] = [];
  readonly #owned: Readable[] = [];
  readonly #copiesBack: [from: Readable, to: Writable | Source][] = [];
  readonly #futures: Promise<unknown>[] = [];
  readonly #failures: unknown[] = [];

  constructor(
    operands: readonly Operand[],
    { accelerator, signal, reals }: AlgorithmOptions,
    blocks: boolean,
    isLong?: boolean,
  ) {
    this.acceleratorView = chooseAcceleratorView(accelerator, operands);
    const { canBlock, devicePath, isDebug, runsTilesSerially } = this.acceleratorView.accelerator.capabilities;
    if (blocks && !canBlock) {
      throw new AmpError(
        `The "${devicePath}" accelerator cannot block. Import the algorithm from '@tessamp/algorithms', and await it.`,
        'invalid-operation',
      );
    }
    this.reals = reals;
    this.runsTilesSerially = !!runsTilesSerially;
    this.hasCheapBarriers = this.runsTilesSerially || isDebug || !canBlock;
    this.#operands = operands;
    this.#launchOptions = signal === undefined && reals === undefined ? undefined : { signal, reals };
    this.#blocks = blocks;
    this.#borrows = !!this.acceleratorView.memorySpace().device?.worksInPlace && (blocks || !(signal || isLong));
  }

  /**
   * The elements of a source, which the job's writes do not change. With `inPlace`, where each element is read only
   * before its own place is written, a source that is itself the destination needs no copy.
   */
  input(operand: Operand, inPlace: boolean = false): Readable<ElementType, 1> {
    return this.inputAs(operand, shape(operand.length), inPlace);
  }

  inputAs<N extends number>(operand: Operand, form: Extent<N>, inPlace: boolean = false): Readable<ElementType, N> {
    const isOverwritten = this.#operands.some(
      (other) =>
        other.isWritten &&
        (other.data === operand.data
          ? !inPlace
          : !this.#isCopied(operand) && !this.#isCopied(other) && this.#overlap(operand, other)),
    );
    return this.#open(operand, true, isOverwritten, form) as Writable<ElementType, N>;
  }

  /** A short source's elements on the host, unless that needs a wait which this job must not make. See `readIfReady` for `place`. */
  onHost(operand: Operand, place: 0 | 1): TypedArray | undefined {
    if (this.#launchOptions?.signal || operand.dataType !== operand.type) return undefined;
    const container = this.#container(operand);
    const { region, storage, isField, elementType, offset } = layoutOf(container)!;
    const { host } = storage.directory;
    if (storage.kind === 'hostData' && host.isIdle(region) && host.valid.covers(region)) {
      if (storage.hasRows || !host.isBuffer || region.length > 2 || isField) return container.toArray();
      // It moves nothing, and throws if the data is disposed or depends on a launch that failed.
      (container as ArrayView).synchronize();
      return (storage.elements(elementType) as TypedArray).subarray(offset, offset + operand.length);
    }
    return readIfReady(container, place) ?? (this.#blocks ? container.toArray() : undefined);
  }

  /** A destination whose every element the job replaces. */
  output(operand: Operand): Vector {
    return this.outputAs(operand, shape(operand.length));
  }

  outputAs<N extends number>(operand: Operand, form: Extent<N>): Writable<ElementType, N> {
    const isAlsoRead = this.#operands.some((other) => other !== operand && other.data === operand.data);
    // That saves sending it. A caller's own view keeps its contents, in case a kernel is refused.
    const view = operand.isHostData && !this.#isCopied(operand) && !isAlsoRead ? this.#hostView(operand) : undefined;
    // Discarded data is watched, which in place would be the only pass over it.
    if (this.#borrows && !operand.shape) view?.synchronize('write');
    else view?.discardData();
    return this.#open(operand, false, false, form) as Writable<ElementType, N>;
  }

  /** A destination whose old contents matter. */
  update(operand: Operand): Vector {
    return this.#open(operand, true, false, shape(operand.length)) as Vector;
  }

  checkApart(a: Operand, b: Operand): void {
    if (this.#overlap(a, b))
      throw new AmpError(`\`${a.name}\` and \`${b.name}\` share memory. Copy one of them first.`);
  }

  /** Host data of the algorithm's own, which it only reads. */
  table(data: TypedArray): Readable<ElementType, 1> {
    if (this.#borrows) return this.#own(arrayView(data));
    const table = this.temporary(data.length, elementTypeOf(data)!);
    this.copy(data, table);
    return table;
  }

  #overlap(a: Operand, b: Operand): boolean {
    return a.length > 0 && b.length > 0 && overlap(this.#layout(a), this.#layout(b));
  }

  /** Its contents start undefined. */
  temporary<T extends ElementType>(length: number, type: T): Writable<T, 1>;
  temporary(length: number, type: DataType): Vector;
  temporary(length: number, type: DataType): Vector {
    return this.#own(scratchArray(shape(length), type, this.acceleratorView));
  }

  /** Takes charge of a view that was derived from one of the job's. */
  derived<V extends Readable>(view: V): V {
    // Disposing a view of a caller's host data would fetch it, while one of an array would keep the array alive.
    return layoutOf(view)!.storage.kind === 'hostData' ? view : this.#own(view);
  }

  launch<N extends number>(domain: TiledExtent<N>, kernel: KernelOf<TiledIndex<NoInfer<N>>>): void;
  launch<N extends number>(domain: Extent<N>, kernel: KernelOf<Index<NoInfer<N>>>): void;
  launch(domain: Extent, kernel: unknown): void {
    const [view, options] = [this.acceleratorView, this.#launchOptions];
    if (this.#blocks) parallelForEach(view, domain, kernel as KernelOf<Index>, options);
    else this.#track(launchStep(view, domain, kernel, options));
  }

  copy(from: Source, to: Writable | Source): void {
    if (this.#blocks) copy(from as Readable, to as Writable);
    else this.#track(copyAsync(from as Readable, to as Writable));
  }

  /** The elements of a temporary. Call what this gives from `check`, or once the job has ended. */
  fetch(from: Readable): () => TypedArray {
    let elements: TypedArray;
    if (this.#blocks) elements = from.toArray();
    else this.#watch(from.toArrayAsync().then((fetched) => (elements = fetched)));
    return () => elements;
  }

  /** As `fetch`, for a temporary of one number. */
  fetchOne(from: Readable): () => number {
    const ready = readIfReady(from, 0)?.[0];
    if (ready !== undefined) return () => ready;
    const fetched = this.fetch(from);
    return () => fetched()[0]!;
  }

  /** Runs a test of fetched data as soon as that is here. What it throws fails the call. */
  check(test: () => void): void {
    if (this.#blocks) test();
    else this.#checks.push(test);
  }

  /** Queues the moves that bring results to the caller's destinations. */
  deliver(): void {
    for (const [from, to] of this.#copiesBack) this.copy(from, to);
    for (const operand of this.#operands) {
      if (!operand.isWritten || !operand.isHostData || this.#isCopied(operand) || operand.length === 0) continue;
      if (this.#blocks) this.#hostView(operand).synchronize();
      else this.#track(this.#hostView(operand).synchronizeAsync());
    }
  }

  settled(): Promise<unknown> {
    const turn = owedTurn();
    if (turn) this.#futures.push(turn);
    return this.#futures.length === 1 ? this.#futures[0]! : Promise.all(this.#futures);
  }

  /** Once the work has settled, releases what the job made, and throws its first failure. */
  close(): void {
    for (const container of this.#owned.reverse()) container.dispose();
    if (this.#failures.length > 0) throw this.#failures[0];
    for (const test of this.#checks) test();
  }

  #track(future: CompletionFuture | undefined): void {
    if (!future) return;
    // Once a launch is refused, those after it must not run on what it never wrote.
    if (future.waitFor(0) === 'ready') future.get();
    else this.#watch(future);
  }

  #watch(future: Promise<unknown>): void {
    this.#futures.push(future.catch((error: unknown) => this.#failures.push(error)));
  }

  #own<C extends Readable>(container: C): C {
    this.#owned.push(container);
    return container;
  }

  #hostView({ data }: Operand): ArrayView {
    let view = this.#hostViews.find(([known]) => known === data)?.[1];
    if (!view) this.#hostViews.push([data, (view = this.#own(arrayView(data as TypedArray)))]);
    return view;
  }

  /** Flat host data that is not borrowed is sent and fetched once. A view would also be watched, at twice that cost. */
  #isCopied({ data, isHostData, shape }: Operand): boolean {
    return isHostData && !shape && (!this.#borrows || Array.isArray(data));
  }

  #openCopy(operand: Operand, isRead: boolean, mustCopy: boolean): Vector {
    const { data } = operand;
    let elements = mustCopy ? undefined : this.#sent.find(([known]) => known === data)?.[1];
    if (!elements) {
      elements = this.temporary(operand.length, operand.dataType);
      if (isRead) this.copy(data, elements);
      if (isRead && !mustCopy) this.#sent.push([data, elements]);
    }
    if (operand.isWritten) this.#copiesBack.push([elements, data]);
    return elements;
  }

  #container(operand: Operand): Writable {
    return !operand.isHostData ? (operand.data as Writable) : this.#hostView(operand);
  }

  #layout(operand: Operand): Layout {
    return layoutOf(this.#container(operand))!;
  }

  /** Without `mustCopy`, the operand itself if its elements are adjacent, and otherwise a temporary. */
  #open(operand: Operand, isRead: boolean, mustCopy: boolean, form: Extent): Writable {
    const layout = this.#isCopied(operand) ? undefined : this.#layout(operand);
    if (!layout) return this.#shaped(this.#openCopy(operand, isRead, mustCopy), form);
    const container = this.#container(operand);
    const { region, storage, isField, isArray } = layout;
    // A section with gaps has no other shape, and rows of plain arrays have no bits to reinterpret.
    const isDirect = region.length <= 2 && !isField && storage.directory.host.isBuffer;
    // An array is launched on only where it lives, while a view of it moves.
    const isElsewhere = isArray && storage.home?.view !== this.acceleratorView;
    if (isDirect && !mustCopy)
      return isElsewhere ? this.derived(container.viewAs(form)) : this.#shaped(container, form);
    const staged = this.temporary(operand.length, operand.dataType);
    const alike = this.#shaped(staged, container.extent);
    if (isRead) this.copy(container, alike);
    if (operand.isWritten) this.#copiesBack.push([alike, container]);
    return this.#shaped(staged, form);
  }

  #shaped(container: Writable, form: Extent): Writable {
    const own = container.extent;
    let isAlike = own.length === form.length;
    for (let d = 0; isAlike && d < own.length; d++) isAlike = own[d] === form[d];
    return isAlike ? container : aliasOf(container, form);
  }
}
