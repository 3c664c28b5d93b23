// The `native` accelerator's side of the back-end interface.
import type { Kernel } from '@tessamp/ir';
import type { LaunchValues } from '@tessamp/ir/internal';
import type { Backend, Capabilities, Launch, Pending } from '@tessamp/runtime';
import {
  CPU_CAPABILITIES,
  explainPlan,
  Holding,
  MAX_THREADS,
  Program,
  type Target,
  type Threads,
  threadsOption,
} from '@tessamp/simd';
import { os } from './build/node.js';
import { Toolchain } from './build/toolchain.js';
import { type InstructionSet, printUnit, targetFor } from './c/index.js';
import { BackgroundLaunch } from './run/background.js';
import { Execution } from './run/execution.js';
import type { Builder } from './run/loaded-program.js';
import { Machine } from './run/machine.js';
import { Block, type MemoryOptions } from './run/memory.js';
import { loadRuntime } from './run/runtime.js';

/** How a native accelerator runs kernels. */
export interface NativeOptions {
  /**
   * How many threads run a launch that is long enough to share, from 1 to 256. The default is one for each core,
   * and one in all where more would only contend for atomic operations.
   */
  readonly threads?: number;
}

/** What tests may choose in place of the back end. */
export interface Overrides {
  /** A short launch is planned as a long one, with that many vectors even where they would not pay. */
  readonly vectors?: number | undefined;
  /** The processor must have it. */
  readonly set?: InstructionSet | undefined;
  readonly lanes?: 4 | 8 | 16 | undefined;
  /** In place of `CC`. */
  readonly compiler?: string | undefined;
  /** They follow the usual flags, for the thread pool too. With `-fsanitize` here or in `CC`, allocations have no slack. */
  readonly flags?: readonly string[] | undefined;
  /** False keeps kernels out of the cache on disk, where many that run once would evict the user's. */
  readonly cache?: boolean | undefined;
}

const VECTORS: Readonly<Record<InstructionSet, string>> = {
  avx512: 'AVX-512',
  avx2: 'AVX2',
  neon: 'NEON',
  portable: 'generic vectors',
};

export class NativeBackend implements Backend<Block, Program> {
  readonly capabilities: Capabilities;
  readonly #builder: Builder;
  readonly #target: Target;
  readonly #threads: Threads;
  readonly #memory: MemoryOptions;
  readonly #released: Program[] = [];
  readonly #holding = new Holding();
  #running: Machine | undefined;
  /** The latest, which may have ended. */
  #pending: BackgroundLaunch | undefined;
  #earlierBuildMilliseconds = 0;

  /** It builds the thread pool at once, so that a compiler that does not work is found out before any data comes. */
  constructor(options: NativeOptions, { vectors, set, lanes, compiler, flags = [], cache = true }: Overrides = {}) {
    const threads = threadsOption('native', options);
    const toolchain = new Toolchain(compiler ?? process.env.CC, flags);
    const count = threads ?? Math.min(os.availableParallelism(), MAX_THREADS);
    const memoryBytes = Math.min(os.totalmem(), process.constrainedMemory() || Infinity);
    set ??= toolchain.set;
    this.#builder = { toolchain, runtime: loadRuntime(toolchain), caches: cache };
    this.#target = targetFor(set, lanes);
    this.#threads = { count, given: threads !== undefined, forcedVectors: vectors };
    const isExact = [...toolchain.compiler.command, ...flags].some((word) => word.startsWith('-fsanitize'));
    this.#memory = { limit: memoryBytes, isExact };
    this.capabilities = {
      devicePath: 'native',
      description: `Native code with ${VECTORS[set]} on ${count === 1 ? 'one thread' : `${count} threads`}, built by ${toolchain.name}`,
      ...CPU_CAPABILITIES,
      maxAllocationBytes: memoryBytes,
      cacheBytes: Math.floor(memoryBytes / 2),
    };
  }

  get buildMilliseconds(): number {
    return this.#earlierBuildMilliseconds + (this.#pending?.buildMilliseconds ?? 0);
  }

  get #machine(): Machine {
    return (this.#running ??= new Machine(this.#builder, this.#threads, this.#memory));
  }

  allocate(bytes: number): Block {
    return this.#machine.memory.allocate(bytes);
  }

  free(memory: Block): void {
    this.#running?.memory.free(memory);
  }

  write(memory: Block, offset: number, source: Uint8Array): void {
    this.#machine.write(memory, offset, source);
  }

  read(memory: Block, offset: number, destination: Uint8Array): void {
    this.#machine.read(memory, offset, destination);
  }

  copy(source: Block, sourceOffset: number, destination: Block, destinationOffset: number, bytes: number): void {
    this.#machine.copy(source, sourceOffset, destination, destinationOffset, bytes);
  }

  clear(memory: Block, offset: number, bytes: number): void {
    this.#machine.memory.clear(memory, offset, bytes);
  }

  lend(memory: Block): { readonly bytes: Uint8Array; end(): void } | undefined {
    return this.#machine.memory.lend(memory);
  }

  borrow(buffer: ArrayBufferLike, byteOffset: number, byteLength: number): Block {
    return new Block(buffer, byteOffset, byteLength);
  }

  compile(kernel: Kernel): Program {
    return new Program(kernel, this.#target);
  }

  estimate(program: Program, launch: Launch<Block>, mustSucceed: boolean): number {
    const execution = this.#execution(program, launch);
    if (mustSucceed && execution.plan.regions.some(({ variant }) => variant.mayFail)) return Infinity;
    return execution.build(0) ? execution.estimate() : Infinity;
  }

  dispatch(program: Program, launch: Launch<Block>): Pending | undefined {
    this.#unloadReleased();
    const execution = this.#execution(program, launch);
    if (!launch.background) while (!execution.build(Infinity));
    else if (!(execution.build(0) && this.#holding.admits(execution.plan, execution.estimate(), launch.mayHold))) {
      const pending = new BackgroundLaunch(this.#machine.pool, execution);
      this.#earlierBuildMilliseconds = this.buildMilliseconds;
      return (this.#pending = pending);
    }
    execution.run();
    const { failure, print } = execution.outcome();
    print?.();
    if (failure) throw failure;
    return undefined;
  }

  release(program: Program): void {
    this.#released.push(program);
    this.#unloadReleased();
  }

  explain(program: Program, launch: LaunchValues): { remarks: string[]; code: string } {
    const { remarks, variant } = explainPlan(program, launch, this.#threads);
    return { remarks, code: printUnit(program, [variant], () => 0).sources.join('\n') };
  }

  dispose(): void {
    this.#pending?.cancel();
    this.#pending?.join();
    this.#running?.dispose();
    this.#running = undefined;
    this.#released.length = 0;
  }

  #execution(program: Program, launch: Launch<Block>): Execution {
    const machine = this.#machine;
    return new Execution(machine, machine.load(program), launch);
  }

  /** A pending launch may still be running their code. */
  #unloadReleased(): void {
    if (this.#pending?.hasEnded === false) return;
    while (this.#released.length > 0) {
      const program = this.#released.pop()!;
      this.#running?.unload(program);
    }
  }
}
