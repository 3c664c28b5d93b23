// Finds the compiled form of a kernel function, by its source text and the types of what it captures.
import type { Kernel } from '@tessamp/ir';
import { AmpError, CompileError } from '@tessamp/lang';
import { type AnyFunction, brandOf, FUNCTION, sourceOf } from '@tessamp/lang/internal';
import type { WordRange } from './data-ranges.js';
import { checkProtocol } from './frontend/captures.js';
import { type ParsedFunction, parseFunction } from './frontend/parse.js';
import { replay } from './frontend/recorder.js';
import { fillPool } from './lowering/pools.js';
import type { MathLibrary } from './math.js';
import { formatNote } from './notes.js';
import { Specialisations } from './specialisations.js';
import { type Shape, trace, type Trace } from './trace.js';

/** A kernel and the values that one launch gives it. */
export interface Invocation {
  /** The same object for as long as it stays in the cache. */
  readonly kernel: Kernel;
  /** One for each of `kernel.parameters`. */
  readonly parameters: readonly number[];
  /** One for each of `kernel.views`: the captured array or view, or a typed array that is a read-only table. */
  readonly views: readonly object[];
  /** Every value that was read from the captures, among them the plain arrays that parameters came from. */
  readonly captured: readonly unknown[];
  /** The plain and typed arrays inside long captured lists, whose elements were read on the host too. */
  readonly rows: readonly (readonly object[])[];
  /** For each of `kernel.views`, bounds on the words that this launch may store there, if it has any. */
  readonly stored: readonly (WordRange | undefined)[];
  /** Present if the kernel tests its inputs so as to compute in 32 bits. */
  readonly tested:
    | {
        readonly ranges: readonly (WordRange | undefined)[];
        /** The same launch without those tests, for when all the memory of each view is within its range. */
        assume(): Invocation;
      }
    | undefined;
  /** Which numbers were widened or are checked, and why, in plain words. */
  remarks(): string[];
}

/** What the number rules may know of a launch. */
export interface LaunchContext {
  /** The domain's lengths, which bound the indices. By default they may be any. */
  readonly domain?: readonly number[] | undefined;
  /** The least width of fractions. The default is `'f32'`. */
  readonly reals?: 'f32' | 'f64' | undefined;
  /** Whether a launch with these captured views computes binary64 in software. By default it does not. */
  emulatesDoubles?(views: readonly object[]): boolean;
}

/** How a `KernelCache` compiles, and whom it tells of evictions. */
export interface KernelCacheOptions {
  /** What `Math.sin` and its kin compile to. A kernel that calls them needs it. */
  readonly math?: MathLibrary;
  /** Called when a kernel leaves the cache, so that what was made from it can go too. */
  readonly onEvict?: (kernel: Kernel) => void;
}

/** A function's text, and what has been compiled from it, the most recently compiled first. */
interface Entry {
  readonly text: string;
  readonly parsed: ParsedFunction;
  readonly variants: Variant[];
}

/** A text with certain types of captures. */
interface Variant {
  readonly entry: Entry;
  readonly trace: Trace;
  readonly specialisations: Specialisations;
  lastUse: number;
}

const NO_ROWS: Invocation['rows'] = [];
const MAX_TRACES = 512;
const RECENT_TEXTS = 64;
/** A launch tries a text's variants in turn, so their number bounds its cost. */
const MAX_VARIANTS = 64;

/** Compiles kernel functions to IR, once for each source text and set of captured types. */
export class KernelCache {
  readonly #options: KernelCacheOptions;
  readonly #entries = new Map<string, Entry>();
  /** Entries of unbranded functions, by their text's length. Comparing a text is much quicker than hashing and searching it. */
  readonly #recent = Array<Entry | undefined>(RECENT_TEXTS).fill(undefined);
  readonly #variants = new Set<Variant>();
  readonly #onEvict = (kernel: Kernel): void => this.#options.onEvict?.(kernel);
  #clock = 0;

  constructor(options: KernelCacheOptions = {}) {
    this.#options = options;
  }

  /** Reads the function's captures, and compiles it unless it is cached. Throws `CompileError`. */
  resolve(fn: AnyFunction, rank: number, tile?: readonly number[], launch: LaunchContext = {}): Invocation {
    const written = fn.toString();
    const recent = this.#recent[written.length % RECENT_TEXTS];
    const isRecent = recent?.text === written && recent.variants.length > 0 && !(FUNCTION in fn);
    const brand = isRecent ? undefined : brandOf(fn);
    const outer = brand?.kind === 'helper' ? brand.captures : fn;
    const text = brand?.kind === 'helper' ? sourceOf(brand) : written;
    const entry = isRecent
      ? recent
      : (this.#entries.get(text) ?? { text, parsed: parseKernel(fn, text), variants: [] });
    if (!brand) this.#recent[written.length % RECENT_TEXTS] = entry;
    const captures = entry.parsed.list && (outer as () => unknown)();
    try {
      for (const variant of entry.variants) {
        const { steps, slots } = variant.trace;
        const values = hasShape(variant.trace, rank, tile) ? replay(steps, slots, captures) : undefined;
        if (values) return this.#invoke(variant, values, launch);
      }
      return this.#add(entry, captures, { rank, tile }, launch, false);
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      // The fault may be in code that this launch's captured values keep from running.
      return this.#add(entry, captures, { rank, tile }, launch, true);
    }
  }

  /** Evicts every kernel. */
  clear(): void {
    for (const variant of this.#variants) this.#evict(variant);
  }

  #add(entry: Entry, captures: unknown, shape: Shape, launch: LaunchContext, dropsDeadCode: boolean): Invocation {
    const [made, values] = withinStack(() => trace(entry.parsed, captures, shape, dropsDeadCode));
    const specialisations = new Specialisations(made, this.#options.math, this.#onEvict);
    const variant = { entry, trace: made, specialisations, lastUse: 0 };
    const invocation = withinStack(() => this.#invoke(variant, values, launch));
    if (entry.variants.length >= MAX_VARIANTS) this.#evictOldest(entry.variants);
    if (this.#variants.size >= MAX_TRACES) this.#evictOldest([...this.#variants]);
    entry.variants.unshift(variant);
    this.#variants.add(variant);
    this.#entries.set(entry.text, entry);
    return invocation;
  }

  #invoke(
    variant: Variant,
    values: readonly unknown[],
    launch: LaunchContext,
    trustsData: boolean = false,
  ): Invocation {
    variant.lastUse = ++this.#clock;
    const { nestedLists } = variant.trace;
    const viewIn = (slot: number): object => values[slot] as object;
    const { kernel, parameters, views, tested, stored, notes, checkLaunch } = variant.specialisations.find({
      values,
      trustsData,
      domain: launch.domain,
      reals: launch.reals ?? 'f32',
      emulatesDoubles: () => !!launch.emulatesDoubles?.(Array.from(variant.trace.storages.keys(), viewIn)),
    });
    const numbers: number[] = [];
    for (let k = 0; k < parameters.length; k++) numbers.push(parameters[k]!.read(values));
    if (launch.domain) checkLaunch?.(launch.domain, numbers);
    return {
      kernel,
      parameters: numbers,
      views: views.map((source) => (typeof source === 'number' ? viewIn(source) : fillPool(source, values))),
      stored,
      tested: tested && { ranges: tested, assume: () => this.#invoke(variant, values, launch, true) },
      remarks: () => [...new Set(notes.map(formatNote))],
      captured: values,
      rows: nestedLists.length > 0 ? nestedLists.map((slot) => values[slot] as object[]) : NO_ROWS,
    };
  }

  #evictOldest(variants: readonly Variant[]): void {
    this.#evict(variants.reduce((a, b) => (b.lastUse < a.lastUse ? b : a)));
  }

  #evict(variant: Variant): void {
    const { variants, text } = variant.entry;
    variants.splice(variants.indexOf(variant), 1);
    if (variants.length === 0) this.#entries.delete(text);
    this.#variants.delete(variant);
    variant.specialisations.clear();
  }
}

function hasShape(shape: Shape, rank: number, tile: readonly number[] | undefined): boolean {
  return shape.rank === rank && (tile && shape.tile ? shape.tile.every((n, d) => n === tile[d]) : tile === shape.tile);
}

function parseKernel(fn: AnyFunction, text: string): ParsedFunction {
  const mismatch = checkProtocol(fn, 'The kernel');
  if (mismatch) throw new CompileError(mismatch);
  return withinStack(() =>
    parseFunction(text, (problem, remedy) => {
      throw new CompileError(`The kernel ${problem}\n${remedy}`);
    }),
  );
}

/** Expressions, and objects that hold themselves, nest without a branch or a call that the nesting limit would count. */
function withinStack<T>(compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    // Firefox has a class of its own for a full stack.
    if (
      !(error instanceof Error) ||
      !/stack (size|space)|too much recursion/.test(error.message) ||
      error instanceof AmpError
    )
      throw error;
    throw new CompileError(
      'An expression or an object in the kernel nests too deeply.\nSplit it into several variables.',
    );
  }
}
