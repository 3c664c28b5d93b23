// The `wasm` accelerator's side of the back-end interface.
import type { Kernel } from '@tessamp/ir';
import type { LaunchValues } from '@tessamp/ir/internal';
import type { Backend, Capabilities, Launch, Pending } from '@tessamp/runtime';
import {
  CPU_CAPABILITIES,
  explainPlan,
  Holding,
  MAX_THREADS,
  Program,
  type Threads,
  threadsOption,
} from '@tessamp/simd';
import { startInBackground } from './run/background.js';
import { Execution } from './run/execution.js';
import { type Block, MAX_ALLOCATION } from './run/heap.js';
import type { Loan } from './run/loans.js';
import { Machine } from './run/machine.js';
import { detectPlatform, type Platform } from './run/platform.js';
import { WASM_TARGET } from './target/target.js';
import { printModule } from './wasm/encode.js';
import { flatten } from './wasm/flatten.js';

/** How a wasm accelerator runs kernels. */
export interface WasmOptions {
  /**
   * How many threads run a launch that is long enough to share, from 1 to 256. The default is one for each core,
   * and one in all where more would only contend for atomic operations.
   */
  readonly threads?: number;
}

export class WasmBackend implements Backend<Block, Program> {
  readonly capabilities: Capabilities;
  readonly #platform: Platform = detectPlatform();
  readonly #threads: Threads;
  readonly #released: Program[] = [];
  readonly #holding = new Holding();
  #running: Machine | undefined;
  #pending: Pending | undefined;

  constructor(options: WasmOptions, forcedVectors?: number) {
    const threads = threadsOption('wasm', options);
    const { spawn, cores } = this.#platform;
    const count = spawn ? (threads ?? Math.min(cores, MAX_THREADS)) : 1;
    const lacking = globalThis.crossOriginIsolated ? 'workers and SharedArrayBuffer' : 'a cross-origin isolated page';
    const note = spawn ? '' : ` (more need ${lacking})`;
    this.#threads = { count, given: threads !== undefined, forcedVectors };
    this.capabilities = {
      devicePath: 'wasm',
      description: `WebAssembly SIMD on ${count === 1 ? 'one thread' : `${count} threads`}${note}`,
      ...CPU_CAPABILITIES,
      maxAllocationBytes: MAX_ALLOCATION,
      cacheBytes: 3 * 2 ** 30,
    };
  }

  get #machine(): Machine {
    return (this.#running ??= new Machine(this.#platform, this.#threads));
  }

  allocate(bytes: number): Block {
    return this.#machine.heap.allocate(bytes);
  }

  free(memory: Block): void {
    this.#running?.loans.free(memory);
  }

  write({ address }: Block, offset: number, source: Uint8Array): void {
    this.#machine.heap.bytes.set(source, address + offset);
  }

  read({ address }: Block, offset: number, destination: Uint8Array): void {
    destination.set(this.#machine.heap.bytes.subarray(address + offset, address + offset + destination.length));
  }

  copy(source: Block, sourceOffset: number, destination: Block, destinationOffset: number, bytes: number): void {
    const start = source.address + sourceOffset;
    this.#machine.heap.bytes.copyWithin(destination.address + destinationOffset, start, start + bytes);
  }

  clear({ address }: Block, offset: number, bytes: number): void {
    this.#machine.heap.clear(address + offset, bytes);
  }

  lend(memory: Block): Loan | undefined {
    return this.#machine.loans.lend(memory);
  }

  compile(kernel: Kernel): Program {
    return new Program(kernel, WASM_TARGET);
  }

  dispatch(program: Program, launch: Launch<Block>): Pending | undefined {
    const machine = this.#machine;
    while (this.#released.length > 0) machine.unload(this.#released.pop()!);
    const execution = new Execution(machine, machine.load(program), launch);
    if (launch.background && !this.#holding.admits(execution.plan, execution.longest, launch.mayHold)) {
      return (this.#pending = startInBackground(
        machine,
        execution,
        !!launch.willBlock && !this.#platform.startsWhileBlocked,
      ));
    }
    execution.runToEnd();
    execution.finish();
    return undefined;
  }

  release(program: Program): void {
    // A pending launch may still be reading its tables.
    if (this.#running) this.#released.push(program);
  }

  explain(program: Program, launch: LaunchValues): { remarks: string[]; code: string } {
    const { remarks, variant } = explainPlan(program, launch, this.#threads);
    const { entries, library } = program.generate([variant], () => 0, flatten);
    return { remarks, code: printModule([...entries, ...library]) };
  }

  dispose(): void {
    this.#pending?.cancel();
    this.#running?.pool.waitUntilIdle(Infinity);
    // Now that the workers have left, this ends it.
    this.#pending?.cancel();
    this.#running?.pool.dispose();
    this.#running = this.#pending = undefined;
    this.#released.length = 0;
  }
}
