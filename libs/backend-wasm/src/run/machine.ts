// Everything that the accelerator holds between its first use and its disposal: the memory, the workers, and the
// variants that have been compiled against that memory.
import type { ConstantBuffer } from '@tessamp/ir';
import { ELEMENT_ARRAYS, elementSize } from '@tessamp/lang/internal';
import { FRAME_MARGIN, PlanCache, type Program, type Threads, type Variant } from '@tessamp/simd';
import { encodeFunction, encodeModule } from '../wasm/encode.js';
import { flatten } from '../wasm/flatten.js';
import { compileModule } from './engine.js';
import { type Block, Heap } from './heap.js';
import { Loans } from './loans.js';
import type { Platform } from './platform.js';
import { Pool, type SharedModule } from './pool.js';

export interface Executable extends SharedModule {
  readonly frameBytes: number;
  run(frame: number, thread: number, region: number, chunk: number): void;
}

export interface LoadedProgram {
  readonly program: Program;
  readonly plans: PlanCache;
  readonly executables: Map<Variant, Executable>;
  readonly tables: Map<ConstantBuffer['data'], Block>;
  /** What one instruction of a plan's `work` took on one thread, when it was last timed. */
  millisecondsPerWork: number;
  /** What one took from the launch's start to its end, on however many threads. */
  delayPerWork: number;
}

type Scratch = 'frames' | 'log' | 'copies';

export class Machine {
  readonly heap: Heap;
  readonly loans: Loans;
  readonly pool: Pool;
  readonly threads: Threads;
  /** Milliseconds spent in launches that more threads could have shared. It decides when workers start. */
  sharableTime: number = 0;
  readonly #shared: boolean;
  readonly #programs = new Map<Program, LoadedProgram>();
  readonly #scratch: Partial<Record<Scratch, Block>> = {};
  #modules = 0;

  constructor(platform: Platform, threads: Threads) {
    this.#shared = !!platform.spawn;
    this.heap = new Heap(this.#shared);
    this.loans = new Loans(this.heap, this.#shared);
    this.pool = new Pool(this.heap, platform);
    this.threads = threads;
  }

  load(program: Program): LoadedProgram {
    let loaded = this.#programs.get(program);
    if (!loaded) {
      const plans = new PlanCache(program, this.threads);
      loaded = {
        program,
        plans,
        executables: new Map(),
        tables: new Map(),
        millisecondsPerWork: 1e-7,
        delayPerWork: Infinity,
      };
      this.#programs.set(program, loaded);
    }
    return loaded;
  }

  unload(program: Program): void {
    const loaded = this.#programs.get(program);
    this.#programs.delete(program);
    loaded?.tables.forEach((table) => this.heap.free(table));
    loaded?.executables.forEach(({ id }) => this.pool.forget(id));
  }

  executable(loaded: LoadedProgram, variant: Variant): Executable {
    let executable = loaded.executables.get(variant);
    if (!executable) {
      const { entries, library, frameBytes } = loaded.program.generate(
        [variant],
        (table) => this.#tableAddress(loaded, table),
        (generated) => encodeFunction(flatten(generated)),
      );
      const module = compileModule(encodeModule([...entries, ...library], this.#shared));
      const { exports } = new WebAssembly.Instance(module, { env: { memory: this.heap.memory } });
      // Masked stores write back what idle lanes read, which must never be another thread's.
      executable = {
        id: ++this.#modules,
        module,
        frameBytes: frameBytes + 2 * FRAME_MARGIN,
        run: exports.run as Executable['run'],
      };
      loaded.executables.set(variant, executable);
    }
    return executable;
  }

  /** The address of a block that is kept from launch to launch, and whose contents are not. */
  scratch(name: Scratch, bytes: number): number {
    let block = this.#scratch[name];
    if (!block || block.bytes < bytes) {
      const larger = this.heap.allocate(bytes);
      if (block) this.heap.free(block);
      block = this.#scratch[name] = larger;
    }
    return block.address;
  }

  #tableAddress({ tables }: LoadedProgram, table: ConstantBuffer): number {
    let block = tables.get(table.data);
    if (!block) {
      tables.set(table.data, (block = this.heap.allocate(table.data.length * elementSize(table.element))));
      new ELEMENT_ARRAYS[table.element](this.heap.memory.buffer, block.address, table.data.length).set(table.data);
    }
    return block.address;
  }
}
