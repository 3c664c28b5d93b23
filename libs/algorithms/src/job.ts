// One call of an algorithm: where it runs, its operands as views of rank 1, its temporaries, and its end.
// All of a call's work is queued before the call returns, so it keeps its place among the caller's own launches.
import {
  array,
  type ArrayView,
  arrayView,
  type CompletionFuture,
  copy,
  copyAsync,
  type Readable,
  type Writable,
} from '@tessamp/array';
import { type Layout, layoutOf, leaveUndefined, overlap } from '@tessamp/array/internal';
import { type Extent, extent, type Index, type TiledExtent } from '@tessamp/extent';
import { AmpError, type DataType, type ElementType, type TypedArray } from '@tessamp/lang';
import { elementTypeOf } from '@tessamp/lang/internal';
import {
  type AcceleratorView,
  type KernelOf,
  type LaunchOptions,
  parallelForEach,
  parallelForEachAsync,
} from '@tessamp/runtime';
import type { TiledIndex } from '@tessamp/tiling';
import type { Operand, Source } from './operands.js';
import { type AlgorithmOptions, chooseAcceleratorView } from './options.js';

/** Contiguous elements on the job's accelerator, or able to go there. */
export type Vector = Writable<ElementType, 1>;

const ONE = /*#__PURE__*/ extent(1);

export class Job {
  readonly acceleratorView: AcceleratorView;
  readonly reals: AlgorithmOptions['reals'];
  /** Whether a few long work-items do better here than many short ones. */
  readonly runsTilesSerially: boolean;
  readonly #operands: readonly Operand[];
  readonly #launchOptions: LaunchOptions | undefined;
  readonly #blocks: boolean;
  readonly #checks: (() => void)[] = [];
  readonly #hostViews = new Map<Source, ArrayView>();
  readonly #owned: Readable[] = [];
  readonly #copiesBack: [from: Readable, to: Writable][] = [];
  readonly #futures: Promise<unknown>[] = [];
  readonly #failures: unknown[] = [];

  constructor(operands: readonly Operand[], { accelerator, signal, reals }: AlgorithmOptions, blocks: boolean) {
    this.acceleratorView = chooseAcceleratorView(accelerator, operands);
    const { canBlock, devicePath, runsTilesSerially } = this.acceleratorView.accelerator.capabilities;
    if (blocks && !canBlock) {
      throw new AmpError(
        `The "${devicePath}" accelerator cannot block. Import the algorithm from '@tessamp/algorithms', and await it.`,
        'invalid-operation',
      );
    }
    this.reals = reals;
    this.runsTilesSerially = !!runsTilesSerially;
    this.#operands = operands;
    this.#launchOptions = signal === undefined && reals === undefined ? undefined : { signal, reals };
    this.#blocks = blocks;
  }

  /**
   * The elements of a source, which the job's writes do not change. With `inPlace`, where each element is read only
   * before its own place is written, a source that is itself the destination needs no copy.
   */
  input(operand: Operand, inPlace: boolean = false): Readable<ElementType, 1> {
    const isOverwritten = this.#operands.some(
      (other) => other.isWritten && !(inPlace && other.data === operand.data) && this.#overlap(operand, other),
    );
    return this.#open(operand, true, isOverwritten);
  }

  /** A short source's elements on the host, unless that needs a wait which this job must not make. */
  onHost(operand: Operand): TypedArray | undefined {
    if (this.#launchOptions?.signal || operand.dataType !== operand.type) return undefined;
    const container = this.#container(operand);
    const { region, storage, isField, elementType, offset } = layoutOf(container)!;
    const { host } = storage.directory;
    const isInOrder =
      storage.kind === 'hostData' && !storage.hasRows && host.isBuffer && region.length === 2 && !isField;
    if (isInOrder && host.isIdle(region) && host.valid.covers(region)) {
      // It moves nothing, and throws if the data is disposed or depends on a launch that failed.
      (container as ArrayView).synchronize();
      return (storage.elements(elementType) as TypedArray).subarray(offset, offset + operand.length);
    }
    return this.#blocks ? container.toArray() : undefined;
  }

  /** A destination whose every element the job replaces. */
  output(operand: Operand): Vector {
    const isAlsoRead = this.#operands.some((other) => other !== operand && other.data === operand.data);
    // That saves sending it. A caller's own view keeps its contents, in case a kernel is refused.
    if (operand.isHostData && !isAlsoRead) this.#hostView(operand).discardData();
    return this.#open(operand, false);
  }

  /** A destination whose old contents matter. */
  update(operand: Operand): Vector {
    return this.#open(operand, true);
  }

  checkApart(a: Operand, b: Operand): void {
    if (this.#overlap(a, b))
      throw new AmpError(`\`${a.name}\` and \`${b.name}\` share memory. Copy one of them first.`);
  }

  /** Host data of the algorithm's own, which it only reads. */
  table(data: TypedArray): Readable<ElementType, 1> {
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
    const made = this.#own(
      array(length === 1 ? ONE : extent(length), type as ElementType, this.acceleratorView, 'none'),
    );
    leaveUndefined(layoutOf(made)!.storage);
    return made;
  }

  /** Takes charge of a view that was derived from one of the job's. */
  derived<V extends Readable>(view: V): V {
    // Disposing a view of a caller's host data would fetch it, while one of an array would keep the array alive.
    return layoutOf(view)!.storage.kind === 'hostData' ? view : this.#own(view);
  }

  launch<N extends number>(domain: TiledExtent<N>, kernel: KernelOf<TiledIndex<NoInfer<N>>>): void;
  launch<N extends number>(domain: Extent<N>, kernel: KernelOf<Index<NoInfer<N>>>): void;
  launch(domain: Extent, kernel: unknown): void {
    const args = [this.acceleratorView, domain, kernel as KernelOf<Index>, this.#launchOptions] as const;
    if (this.#blocks) parallelForEach(...args);
    else this.#track(parallelForEachAsync(...args));
  }

  copy(from: Readable | TypedArray, to: Writable): void {
    if (this.#blocks) copy(from as Readable, to);
    else this.#track(copyAsync(from as Readable, to));
  }

  /** The elements of a temporary. Call what this gives from `check`, or once the job has ended. */
  fetch(from: Readable): () => TypedArray {
    let elements: TypedArray;
    if (this.#blocks) elements = from.toArray();
    else this.#watch(from.toArrayAsync().then((fetched) => (elements = fetched)));
    return () => elements;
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
      if (!operand.isWritten || !operand.isHostData || operand.length === 0) continue;
      if (this.#blocks) this.#hostView(operand).synchronize();
      else this.#track(this.#hostView(operand).synchronizeAsync());
    }
  }

  settled(): Promise<unknown> {
    return this.#futures.length === 1 ? this.#futures[0]! : Promise.all(this.#futures);
  }

  /** Once the work has settled, releases what the job made, and throws its first failure. */
  close(): void {
    for (const container of this.#owned.reverse()) container.dispose();
    if (this.#failures.length > 0) throw this.#failures[0];
    for (const test of this.#checks) test();
  }

  #track(future: CompletionFuture): void {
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
    let view = this.#hostViews.get(data);
    if (!view) this.#hostViews.set(data, (view = this.#own(arrayView(data as TypedArray))));
    return view;
  }

  #container(operand: Operand): Writable {
    return !operand.isHostData ? (operand.data as Writable) : this.#hostView(operand);
  }

  #layout(operand: Operand): Layout {
    return layoutOf(this.#container(operand))!;
  }

  #open(operand: Operand, isRead: boolean, mustCopy: boolean = false): Vector {
    const container = this.#container(operand);
    const { region, storage, isField, isArray, lengths } = this.#layout(operand);
    // A section with gaps has no form of rank 1, and a plain array has no bits to reinterpret.
    const isDirect = region.length <= 2 && !isField && storage.directory.host.isBuffer;
    // An array is launched on only where it lives, while a view of it moves.
    const isReady = lengths.length === 1 && (!isArray || storage.home?.view === this.acceleratorView);
    if (isDirect && !mustCopy)
      return isReady ? (container as Vector) : this.derived(container.viewAs(extent(operand.length)));
    const staged = this.temporary(operand.length, operand.dataType);
    const shaped = this.derived(staged.viewAs(container.extent));
    if (isRead) this.copy(container, shaped);
    if (operand.isWritten) this.#copiesBack.push([shaped, container]);
    return staged;
  }
}
