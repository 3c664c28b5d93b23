// Finds the compiled form of a kernel function, by its source text and the types of what it captures.
import type { Kernel } from '@tessamp/ir';
import { NARROW } from '@tessamp/ir/internal';
import { AmpError, CompileError } from '@tessamp/lang';
import { type AnyFunction, brandOf, sourceOf } from '@tessamp/lang/internal';
import { type Specialisation, specialise } from './compile.js';
import { checkProtocol } from './frontend/captures.js';
import { type ParsedFunction, parseFunction } from './frontend/parse.js';
import { replay } from './frontend/recorder.js';
import type { MathLibrary } from './math.js';

/** A kernel and the values that one launch gives it. */
export interface Invocation {
  /** The same object for as long as it stays in the cache. */
  readonly kernel: Kernel;
  /** One for each of `kernel.parameters`. */
  readonly parameters: readonly number[];
  /** One for each of `kernel.views`: the captured array or view, or a typed array that is a read-only table. */
  readonly views: readonly object[];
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

interface Variant extends Specialisation {
  readonly entry: Entry;
  lastUse: number;
}

const MAX_KERNELS = 512;
/** A launch tries a text's variants in turn, so their number bounds its cost. */
const MAX_VARIANTS = 64;

/** Compiles kernel functions to IR, once for each source text and set of captured types. */
export class KernelCache {
  readonly #options: KernelCacheOptions;
  readonly #entries = new Map<string, Entry>();
  readonly #variants = new Set<Variant>();
  #clock = 0;

  constructor(options: KernelCacheOptions = {}) {
    this.#options = options;
  }

  /** Reads the function's captures, and compiles it unless it is cached. Throws `CompileError`. */
  resolve(fn: AnyFunction, rank: number, tile?: readonly number[]): Invocation {
    const brand = brandOf(fn);
    const outer = brand?.kind === 'helper' ? brand.captures : fn;
    const text = brand?.kind === 'helper' ? sourceOf(brand) : fn.toString();
    const entry = this.#entries.get(text) ?? { text, parsed: parseKernel(fn, text), variants: [] };
    const captures = entry.parsed.list && (outer as () => unknown)();
    for (const variant of entry.variants) {
      const values = hasShape(variant.kernel, rank, tile) ? replay(variant.steps, captures) : undefined;
      if (values) return this.#invoke(variant, values);
    }
    const { values, ...compiled } = withinStack(() =>
      specialise(entry.parsed, captures, { rank, tile }, this.#options.math),
    );
    const variant = { ...compiled, entry, lastUse: 0 };
    if (entry.variants.length >= MAX_VARIANTS) this.#evictOldest(entry.variants);
    if (this.#variants.size >= MAX_KERNELS) this.#evictOldest([...this.#variants]);
    entry.variants.unshift(variant);
    this.#variants.add(variant);
    this.#entries.set(text, entry);
    return this.#invoke(variant, values);
  }

  /** Evicts every kernel. */
  clear(): void {
    for (const variant of this.#variants) this.#evict(variant);
  }

  #invoke(variant: Variant, values: readonly unknown[]): Invocation {
    variant.lastUse = ++this.#clock;
    return {
      kernel: variant.kernel,
      parameters: variant.parameters.map(({ slot, type }) => NARROW[type](+(values[slot] as number))),
      views: variant.views.map((slot) => values[slot] as object),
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
    this.#options.onEvict?.(variant.kernel);
  }
}

function hasShape(kernel: Kernel, rank: number, tile: readonly number[] | undefined): boolean {
  return (
    kernel.rank === rank && (tile && kernel.tile ? kernel.tile.every((n, d) => n === tile[d]) : tile === kernel.tile)
  );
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
