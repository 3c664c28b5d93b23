// Everything that the accelerator holds between its first use and its disposal: memory, threads and loaded programs.
import type { Plan, Program, Threads } from '@tessamp/simd';
import { Job } from './job.js';
import { type Builder, LoadedProgram } from './loaded-program.js';
import { type Block, locate, Memory, type MemoryOptions } from './memory.js';
import { Pool } from './pool.js';

/** A block that is kept from launch to launch, and whose contents are not. */
export interface Scratch {
  readonly block: Block;
  readonly words: Int32Array;
}

export class Machine {
  readonly memory: Memory;
  readonly pool: Pool;
  readonly threads: Threads;
  readonly #builder: Builder;
  readonly #programs = new Map<Program, LoadedProgram>();
  readonly #jobs = new WeakMap<Plan, Job>();
  readonly #scratch: Partial<Record<'frames' | 'log' | 'copies', Scratch>> = {};

  constructor(builder: Builder, threads: Threads, memory: MemoryOptions) {
    this.memory = new Memory(builder.runtime, memory);
    this.pool = new Pool(builder.runtime, this.memory);
    this.threads = threads;
    this.#builder = builder;
  }

  load(program: Program): LoadedProgram {
    let loaded = this.#programs.get(program);
    if (!loaded) this.#programs.set(program, (loaded = new LoadedProgram(program, this.threads, this.#builder)));
    return loaded;
  }

  unload(program: Program): void {
    this.#programs.get(program)?.unload();
    this.#programs.delete(program);
  }

  /** Gives nothing if the compiler is still at work after that many milliseconds. */
  jobFor(loaded: LoadedProgram, plan: Plan, buffers: readonly Block[], milliseconds: number): Job | undefined {
    let job = this.#jobs.get(plan);
    if (job) return job;
    const executables = loaded.executablesFor(plan, milliseconds);
    if (executables) this.#jobs.set(plan, (job = new Job(loaded.program, plan, executables, buffers)));
    return job;
  }

  write(block: Block, offset: number, source: Uint8Array): void {
    block.isZero = false;
    this.pool.copy(locate(block, offset, source.length), source, source.length, this.threads.count);
  }

  read(block: Block, offset: number, destination: Uint8Array): void {
    this.pool.copy(destination, locate(block, offset, destination.length), destination.length, this.threads.count);
  }

  copy(source: Block, sourceOffset: number, destination: Block, destinationOffset: number, bytes: number): void {
    destination.isZero = false;
    const [to, from] = [locate(destination, destinationOffset, bytes), locate(source, sourceOffset, bytes)];
    this.pool.copy(to, from, bytes, this.threads.count);
  }

  scratch(name: 'frames' | 'log' | 'copies', bytes: number): Scratch {
    const old = this.#scratch[name];
    if (old && old.block.bytes >= bytes) return old;
    const block = this.memory.allocateAligned(bytes);
    if (old) this.memory.free(old.block);
    return (this.#scratch[name] = { block, words: new Int32Array(block.buffer, block.byteOffset, bytes / 4) });
  }

  dispose(): void {
    this.pool.dispose();
    for (const loaded of this.#programs.values()) loaded.unload();
    this.memory.dispose();
  }
}
