// A program's plans, its constant tables, and the machine code of its variants, which is built as plans need it.
import { type ConstantBuffer, walk } from '@tessamp/ir';
import { UnsupportedFeatureError } from '@tessamp/lang';
import { ELEMENT_ARRAYS, elementSize } from '@tessamp/lang/internal';
import { alignUp, type Plan, PlanCache, type Program, type Threads, type Variant } from '@tessamp/simd';
import type { LibraryHandle } from 'koffi';
import { Build } from '../build/build.js';
import { koffi } from '../build/node.js';
import type { Toolchain } from '../build/toolchain.js';
import { loadLibrary } from '../build/workspace.js';
import { printUnit } from '../c/index.js';
import { Block } from './memory.js';
import type { Address, Runtime } from './runtime.js';

export interface Executable {
  readonly run: Address;
  readonly frameBytes: number;
}

export interface Builder {
  readonly toolchain: Toolchain;
  readonly runtime: Runtime;
  /** Whether built kernels are kept on disk. */
  readonly caches: boolean;
}

interface Unit {
  readonly variants: readonly Variant[];
  readonly frameBytes: number;
}

/** Generated code counts a buffer's elements in a signed word. */
export const MAX_ELEMENTS: number = 2 ** 31 - 1;

export class LoadedProgram {
  readonly program: Program;
  readonly plans: PlanCache;
  /** What one instruction of a plan's `work` took on one thread, when it was last timed. */
  millisecondsPerWork = 1e-7;
  /** Replaced when a new variant needs more tables. */
  tables: Block | undefined;
  readonly #builder: Builder;
  readonly #executables = new Map<Variant, Executable>();
  readonly #libraries: LibraryHandle[] = [];
  readonly #tableOffsets = new Map<ConstantBuffer['data'], { table: ConstantBuffer; offset: number }>();
  #tableBytes = 0;
  #building: (Unit & { readonly build: Build }) | undefined;

  constructor(program: Program, threads: Threads, builder: Builder) {
    this.program = program;
    this.plans = new PlanCache(program, threads);
    this.#builder = builder;
  }

  /** The build that `executablesFor` is waiting for. */
  get build(): Build | undefined {
    return this.#building?.build;
  }

  /** Gives one for each region, or nothing if the compiler is still at work after that many milliseconds. */
  executablesFor({ regions }: Plan, milliseconds: number): Executable[] | undefined {
    const deadline = performance.now() + milliseconds;
    const variants = regions.map(({ variant }) => variant);
    for (;;) {
      const missing = variants.filter((variant) => !this.#executables.has(variant));
      if (missing.length === 0) return variants.map((variant) => this.#executables.get(variant)!);
      const building = this.#building;
      if (!building) this.#obtain([...new Set(missing)]);
      else if (!building.build.wait(deadline - performance.now())) return undefined;
      else {
        this.#building = undefined;
        this.#load(building, building.build.result());
      }
    }
  }

  /** Refuses a buffer whose elements the kernel could not all address. */
  checkLength(binding: number, bytes: number): void {
    walk(this.program.kernel.body, (instruction) => {
      if (!('access' in instruction)) return;
      const { buffer, element, name } = instruction.access;
      const length = Math.floor(bytes / elementSize(element));
      if (buffer.space !== 'global' || buffer.binding !== binding || length <= MAX_ELEMENTS) return;
      throw new UnsupportedFeatureError(
        `On the native accelerator a kernel's array holds at most ${MAX_ELEMENTS} numbers, and \`${name}\` lies in ` +
          `one of ${length}. Split it, or use a wider element type.`,
      );
    });
  }

  unload(): void {
    this.build?.abandon();
    for (const library of this.#libraries) library.unload();
  }

  /** Loads the variants from the cache, or starts one build of them all. */
  #obtain(variants: readonly Variant[]): void {
    const { toolchain, runtime, caches } = this.#builder;
    const { sources, frameBytes } = printUnit(this.program, variants, (table) => this.#tableOffset(table));
    const key = caches ? toolchain.keyOf(sources, toolchain.flagsForKernel(sources)) : undefined;
    const cached = key && toolchain.cache.read(key);
    if (cached) return this.#load({ variants, frameBytes }, cached);
    const build = new Build(toolchain, runtime, sources, (library) => key && toolchain.cache.write(key, library));
    this.#building = { variants, frameBytes, build };
  }

  #load({ variants, frameBytes }: Unit, bytes: Uint8Array): void {
    if (this.#tableBytes > (this.tables?.bytes ?? 0)) this.tables = this.#layOutTables();
    const library = loadLibrary(bytes, (file) => koffi.load(file));
    this.#libraries.push(library);
    for (const [k, variant] of variants.entries())
      this.#executables.set(variant, { run: Number(library.symbol(`run${k}`)), frameBytes });
  }

  #tableOffset(table: ConstantBuffer): number {
    if (!this.#tableOffsets.has(table.data)) {
      const offset = alignUp(this.#tableBytes);
      this.#tableOffsets.set(table.data, { table, offset });
      this.#tableBytes = offset + table.data.length * elementSize(table.element);
    }
    return this.#tableOffsets.get(table.data)!.offset;
  }

  #layOutTables(): Block {
    const buffer = new ArrayBuffer(this.#tableBytes);
    for (const { table, offset } of this.#tableOffsets.values())
      new ELEMENT_ARRAYS[table.element](buffer, offset, table.data.length).set(table.data);
    return new Block(buffer, 0, buffer.byteLength);
  }
}
