// One launch: it writes what the threads need into memory, runs chunks on the calling thread, calls in workers once
// that pays, and collects the outcome.
import { AmpError } from '@tessamp/lang';
import type { Launch } from '@tessamp/runtime';
import { alignUp, CONTROL, FRAME, FRAME_MARGIN, regionBytes, REGIONS, SIGNAL, writeLaunch } from '@tessamp/simd';
import { type AtomicUse, logBytes, type Plan, type Outcome, readFailure, readLog, type Trial } from '@tessamp/simd';
import { fillCopy, mergeCopy } from './copies.js';
import type { Block } from './heap.js';
import type { Executable, LoadedProgram, Machine } from './machine.js';
import type { Listener } from './pool.js';
import { CLAIMS_PER_THREAD } from './worker-source.js';

/** Milliseconds of work that justify waking a worker, and starting one. A start costs it 45 and the caller 2. */
const WORTH_WAKING = 0.04;
const WORTH_STARTING = 10;
/** A launch that was short last time is claimed in this many pieces, between which it can still call for help. */
const SHORT_CLAIMS = 2;

export class Execution {
  readonly plan: Plan;
  readonly chunks: number;
  readonly #machine: Machine;
  readonly #loaded: LoadedProgram;
  readonly #trial: Trial;
  readonly #buffers: readonly Block[];
  readonly #executables: readonly Executable[];
  readonly #frames: number;
  readonly #frameBytes: number;
  readonly #copies: { readonly use: AtomicUse; readonly address: number }[] = [];
  #helpers = 0;
  /** The chunks that the calling thread has run. */
  #done = 0;

  constructor(machine: Machine, loaded: LoadedProgram, launch: Launch<Block>) {
    this.#machine = machine;
    this.#loaded = loaded;
    this.#buffers = launch.buffers;
    this.#trial = loaded.plans.trialFor(launch);
    const { regions, brief } = (this.plan = this.#trial.plan);
    this.chunks = regions.at(-1)!.chunksToEnd;
    this.#executables = regions.map(({ variant }) => machine.executable(loaded, variant));
    this.#frameBytes = this.#executables.reduce((most, { frameBytes }) => Math.max(most, frameBytes), 0);
    this.#frames = machine.scratch('frames', this.#frameBytes * (brief ? 1 : machine.threads.count + 1)) + FRAME_MARGIN;
    const log = loaded.program.logRecordBytes > 0 ? machine.scratch('log', logBytes(loaded.program)) : 0;

    const { words } = machine.heap;
    writeLaunch(machine.heap, loaded.program, this.plan, launch);
    words[CONTROL.log / 4] = log;
    const bytes = regionBytes(loaded.program.kernel.rank);
    for (let k = 0; k < regions.length; k++)
      words[(REGIONS.start + k * bytes + REGIONS.variant) / 4] = this.#executables[k]!.id;
    this.#writeFrame(0);
  }

  /** Whether no chunk is left to start. */
  get exhausted(): boolean {
    const { words } = this.#machine.heap;
    return (
      Atomics.load(words, CONTROL.nextChunk / 4) >= this.chunks ||
      Atomics.load(words, CONTROL.signal / 4) === SIGNAL.stop
    );
  }

  get started(): boolean {
    return Atomics.load(this.#machine.heap.words, CONTROL.nextChunk / 4) > 0;
  }

  /** Runs what is left of the launch, and returns once every thread has stopped. */
  runToEnd(): void {
    const machine = this.#machine;
    if (this.plan.brief) return this.runWhile(() => true);
    const start = performance.now();
    const { work, sharing } = this.plan;
    const expected = work * this.#loaded.millisecondsPerWork;
    // Reading the clock before each of a short launch's chunks would take as long as they do.
    const least = expected < WORTH_WAKING ? Math.ceil(this.chunks / SHORT_CLAIMS) : 1;
    let shared = sharing.alone || (expected >= WORTH_WAKING && this.#recruit(expected));
    const begun = this.#helpers > 0 ? performance.now() : start;
    let ended: number;
    try {
      this.runWhile((done) => {
        if (!shared && done > 0) shared = this.#recruit(((performance.now() - start) / done) * (this.chunks - done));
        return true;
      }, least);
    } finally {
      ended = performance.now();
      if (this.#helpers > 0) {
        machine.pool.close();
        machine.pool.waitUntilIdle(Infinity);
      }
    }
    const elapsed = (this.#helpers > 0 ? performance.now() : ended) - start;
    // Going by this thread's own chunks leaves out the cost of sharing, which would keep a short launch shared.
    const spent = Math.min(((ended - begun) * this.chunks) / this.#done || Infinity, elapsed * (this.#helpers + 1));
    if (machine.heap.words[CONTROL.failedThread / 4] === 0) this.#trial.record(elapsed);
    this.#loaded.millisecondsPerWork = spent / work;
    this.noteDuration(elapsed);
    if (!sharing.alone && spent > WORTH_WAKING) machine.sharableTime += spent;
  }

  /** How long it would take at most, going by the program's latest launch. Infinite unless it is sure to end. */
  get longest(): number {
    return this.plan.mostWork * this.#loaded.delayPerWork;
  }

  noteDuration(milliseconds: number): void {
    this.#loaded.delayPerWork = milliseconds / this.plan.work;
  }

  /** Runs chunks on this thread. `proceed` is asked before each claim, which takes at least `least` while it runs alone. */
  runWhile(proceed: (done: number) => boolean, least: number = 1): void {
    const { words } = this.#machine.heap;
    const { regions } = this.plan;
    const bytes = regionBytes(this.#loaded.program.kernel.rank);
    for (let at = 0, chunk = 0, end = 0; Atomics.load(words, CONTROL.signal / 4) !== SIGNAL.stop; chunk++) {
      if (chunk === end) {
        if (!proceed(this.#done)) return;
        const left = this.#helpers > 0 ? this.chunks - Atomics.load(words, CONTROL.nextChunk / 4) : 0;
        const count =
          this.#helpers > 0 ? Math.max(Math.floor(left / (CLAIMS_PER_THREAD * (this.#helpers + 1))), 1) : least;
        chunk = Atomics.add(words, CONTROL.nextChunk / 4, count);
        end = chunk + count;
      }
      if (chunk >= this.chunks) return;
      this.#done++;
      while (chunk >= regions[at]!.chunksToEnd) at++;
      this.#executables[at]!.run(
        this.#frames,
        0,
        REGIONS.start + at * bytes,
        chunk - (at > 0 ? regions[at - 1]!.chunksToEnd : 0),
      );
    }
  }

  /** Opens the launch to that many workers, which must have been started. */
  share(helpers: number, listener?: Listener): void {
    const { heap, pool } = this.#machine;

    const { copied } = this.plan.sharing;
    const sizes = copied.map(({ buffer }) => alignUp(this.#buffers[buffer.binding]!.bytes));
    const total = sizes.reduce((all, size) => all + size, 0);
    const start = total > 0 ? this.#machine.scratch('copies', total * this.#machine.threads.count) : 0;
    while (this.#helpers < helpers) {
      let address = start + total * this.#helpers;
      const frame = this.#writeFrame(++this.#helpers);
      for (const [k, use] of copied.entries()) {
        this.#copies.push({ use, address });
        fillCopy(use, this.#wordsOf(use, address));
        heap.words[(frame + FRAME.buffers) / 4 + 2 * use.buffer.binding] = address;
        address += sizes[k]!;
      }
    }
    heap.words[CONTROL.frames / 4] = this.#frames;
    heap.words[CONTROL.frameBytes / 4] = this.#frameBytes;
    pool.open(this.#executables, helpers, listener);
  }

  /** Takes the launch back, once its workers are gone. */
  unshare(): void {
    this.#helpers = 0;
  }

  stop(): void {
    Atomics.store(this.#machine.heap.words, CONTROL.signal / 4, SIGNAL.stop);
  }

  /** Once every thread has stopped, prints the launch's lines, and throws its failure if it has one. */
  finish(): void {
    const { failure, print } = this.outcome();
    print?.();
    if (failure) throw failure;
  }

  /** Call it once, when every thread has stopped. */
  outcome(cause?: unknown): Outcome {
    const { heap } = this.#machine;
    const { program } = this.#loaded;
    for (const { use, address } of this.#copies) mergeCopy(use, this.#wordsOf(use), this.#wordsOf(use, address));
    const failed = heap.words[CONTROL.failedThread / 4]!;
    if (failed < 0) return { failure: workerLost(cause) };
    const frame = this.#frames + (failed - 1) * this.#frameBytes;
    const failure = failed > 0 ? readFailure(program, new DataView(heap.memory.buffer, frame)) : undefined;
    const log = program.logRecordBytes > 0 && heap.doubles.subarray((heap.words[CONTROL.log / 4]! >>> 0) / 8);
    return log ? readLog(heap, program, log, failure) : { failure };
  }

  /** Calls in as many workers as that many milliseconds of work deserve, and says whether it did. */
  #recruit(left: number): boolean {
    const { pool, threads, sharableTime } = this.#machine;
    const available = Math.max(pool.size, (sharableTime + left) / WORTH_STARTING);
    const wanted = Math.floor(Math.min(threads.count - 1, this.chunks - 1, available, left / WORTH_WAKING));
    const helpers = pool.start(wanted);
    if (helpers > 0) this.share(helpers);
    return helpers > 0;
  }

  /** The words of a buffer that is updated atomically, or of its copy at an address. */
  #wordsOf({ buffer }: AtomicUse, copy?: number): Int32Array {
    const { address, bytes } = this.#buffers[buffer.binding]!;
    return new Int32Array(this.#machine.heap.memory.buffer, copy ?? address, bytes >>> 2);
  }

  #writeFrame(thread: number): number {
    const frame = this.#frames + thread * this.#frameBytes;
    const { words } = this.#machine.heap;
    for (let k = 0; k < this.#buffers.length; k++)
      words[(frame + FRAME.buffers) / 4 + 2 * k] = this.#buffers[k]!.address;
    return frame;
  }
}

function workerLost(cause?: unknown): AmpError {
  const message =
    'A worker thread of the wasm accelerator died during the launch, so its results are incomplete. Launch it again.';
  return new AmpError(message, 'backend-failure', { cause });
}
