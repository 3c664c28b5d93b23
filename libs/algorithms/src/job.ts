// One call of an algorithm: where it runs, its operands as views of rank 1, its temporaries, and its end.
// All of a call's work is queued before the call returns, so it keeps its place among the caller's own launches.
import {
  array,
  type ArrayView,
  arrayView,
  type CompletionFuture,
  copyAsync,
  type Readable,
  type Writable,
} from '@tessamp/array';
import { type Layout, layoutOf, overlap } from '@tessamp/array/internal';
import { extent, type Index, type TiledExtent } from '@tessamp/extent';
import type { ElementType, TypedArray } from '@tessamp/lang';
import { type AcceleratorView, type KernelOf, parallelForEachAsync } from '@tessamp/runtime';
import type { TiledIndex } from '@tessamp/tiling';
import type { Operand, Source } from './operands.js';
import { type AlgorithmOptions, chooseAcceleratorView } from './options.js';

/** Contiguous elements on the job's accelerator, or able to go there. */
export type Vector = Writable<ElementType, 1>;

/** Runs `queue`, waits for what it queued, and releases what it made. Gives what `queue` gave. */
export async function runJob<T>(
  operands: readonly Operand[],
  options: AlgorithmOptions,
  queue: (job: Job) => T,
): Promise<T> {
  const job = new Job(operands, options);
  let result: T;
  try {
    result = queue(job);
    job.deliver();
  } finally {
    await job.close();
  }
  return result;
}

export class Job {
  readonly acceleratorView: AcceleratorView;
  readonly #operands: readonly Operand[];
  readonly #signal: AbortSignal | undefined;
  readonly #hostViews = new Map<Source, ArrayView>();
  readonly #owned: Readable[] = [];
  readonly #copiesBack: [from: Readable, to: Writable][] = [];
  readonly #futures: Promise<unknown>[] = [];
  readonly #failures: unknown[] = [];

  constructor(operands: readonly Operand[], { accelerator, signal }: AlgorithmOptions) {
    this.acceleratorView = chooseAcceleratorView(accelerator, operands);
    this.#operands = operands;
    this.#signal = signal;
  }

  /**
   * The elements of a source, which the job's writes do not change. With `inPlace`, where each element is read only
   * before its own place is written, a source that is itself the destination needs no copy.
   */
  input(operand: Operand, inPlace: boolean = false): Readable<ElementType, 1> {
    const isOverwritten = this.#operands.some(
      (other) => other.isWritten && !(inPlace && other.data === operand.data) && this.overlap(operand, other),
    );
    return this.#open(operand, true, isOverwritten);
  }

  /** A destination whose every element the job replaces. */
  output(operand: Operand): Vector {
    const isAlsoRead = this.#operands.some((other) => other !== operand && other.data === operand.data);
    // That saves sending it. A caller's own view keeps its contents, in case a kernel is refused.
    if (!operand.shape && !isAlsoRead) this.#hostView(operand).discardData();
    return this.#open(operand, false);
  }

  /** A destination whose old contents matter. */
  update(operand: Operand): Vector {
    return this.#open(operand, true);
  }

  overlap(a: Operand, b: Operand): boolean {
    return a.length > 0 && b.length > 0 && overlap(this.#layout(a), this.#layout(b));
  }

  temporary<T extends ElementType>(length: number, type: T): Writable<T, 1> {
    return this.#own(array(extent(length), type, this.acceleratorView, 'none'));
  }

  /** Takes charge of a view that was derived from one of the job's. */
  derived<V extends Readable>(view: V): V {
    // Disposing a view of a caller's host data would fetch it, while one of an array would keep the array alive.
    return layoutOf(view)!.storage.kind === 'hostData' ? view : this.#own(view);
  }

  launch<N extends number>(domain: TiledExtent<N>, kernel: KernelOf<TiledIndex<NoInfer<N>>>): void {
    this.#track(parallelForEachAsync(this.acceleratorView, domain, kernel, { signal: this.#signal }));
  }

  /** Launches one work-item for each element, with no tiles. */
  launchOver(elements: Vector, kernel: KernelOf<Index<1>>): void {
    this.#track(parallelForEachAsync(this.acceleratorView, elements.extent, kernel, { signal: this.#signal }));
  }

  copy(from: Readable, to: Writable): void {
    this.#track(copyAsync(from, to));
  }

  /** The first element of a temporary. Call what this gives once the job has ended. */
  fetch(from: Readable): () => number {
    let elements: TypedArray;
    this.#watch(from.toArrayAsync().then((fetched) => (elements = fetched)));
    return () => elements[0]!;
  }

  /** Queues the moves that bring results to the caller's destinations. */
  deliver(): void {
    for (const [from, to] of this.#copiesBack) this.copy(from, to);
    for (const operand of this.#operands) {
      if (!operand.isWritten || operand.shape || operand.length === 0) continue;
      this.#track(this.#hostView(operand).synchronizeAsync());
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#futures);
    for (const container of this.#owned.reverse()) container.dispose();
    if (this.#failures.length > 0) throw this.#failures[0];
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
    return operand.shape ? (operand.data as Writable) : this.#hostView(operand);
  }

  #layout(operand: Operand): Layout {
    return layoutOf(this.#container(operand))!;
  }

  #open(operand: Operand, isRead: boolean, mustCopy: boolean = false): Vector {
    const container = this.#container(operand);
    const { region, storage } = this.#layout(operand);
    // A section with gaps has no form of rank 1, and a plain array has no bits to reinterpret.
    const isDirect = region.length <= 2 && storage.directory.host.isBuffer;
    if (isDirect && !mustCopy) return this.derived(container.viewAs(extent(operand.length)));
    const staged = this.temporary(operand.length, operand.type);
    const shaped = this.derived(staged.viewAs(container.extent));
    if (isRead) this.copy(container, shaped);
    if (operand.isWritten) this.#copiesBack.push([shaped, container]);
    return staged;
  }
}
