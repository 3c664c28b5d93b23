// One launch: it writes what the threads need into memory, has the pool run it, and collects the outcome.
import type { Launch } from '@tessamp/runtime';
import { CONTROL, FRAME, FRAME_MARGIN, logBytes, readFailure, readLog, writeLaunch } from '@tessamp/simd';
import type { Outcome, Plan, Trial } from '@tessamp/simd';
import type { Job } from './job.js';
import { type LoadedProgram, MAX_ELEMENTS } from './loaded-program.js';
import type { Machine } from './machine.js';
import { type Block, locate } from './memory.js';
import type { Address } from './runtime.js';

export class Execution {
  readonly plan: Plan;
  readonly loaded: LoadedProgram;
  readonly #machine: Machine;
  /** These keep alive all that the threads use. */
  readonly #launch: Launch<Block>;
  #tables: Block | undefined;
  #job: Job | undefined;
  readonly #trial: Trial;

  constructor(machine: Machine, loaded: LoadedProgram, launch: Launch<Block>) {
    const { buffers } = launch;
    for (let k = 0; k < buffers.length; k++)
      if (buffers[k]!.bytes > MAX_ELEMENTS) loaded.checkLength(k, buffers[k]!.bytes);
    this.#machine = machine;
    this.loaded = loaded;
    this.#launch = launch;
    this.#trial = loaded.plans.trialFor(launch);
    this.plan = this.#trial.plan;
  }

  get #threads(): number {
    return this.plan.sharing.alone ? 1 : this.#machine.threads.count;
  }

  /** Says whether the launch's code was built within that many milliseconds. Nothing else may be called until it is. */
  build(milliseconds: number): boolean {
    return !!(this.#job ??= this.#machine.jobFor(this.loaded, this.plan, this.#launch.buffers, milliseconds));
  }

  /** About how many milliseconds `run` would take at worst. */
  estimate(): number {
    return this.plan.brief ? 0 : (this.plan.mostWork * this.loaded.millisecondsPerWork) / this.#threads;
  }

  /** Returns once every thread has stopped. */
  run(): void {
    const { pool } = this.#machine;
    const job = this.#write();
    if (this.plan.brief) return pool.runBriefly(job);
    const start = performance.now();
    const spent = pool.run(job, this.#threads, this.plan.work * this.loaded.millisecondsPerWork);
    if (this.#noteTime(spent)) this.#trial.record(performance.now() - start);
  }

  start(): void {
    this.#machine.pool.start(this.#write(), this.#threads);
  }

  /** Says whether what `start` began has ended within that many milliseconds. */
  wait(milliseconds: number): boolean {
    const spent = this.#machine.pool.wait(milliseconds);
    if (spent !== undefined) this.#noteTime(spent);
    return spent !== undefined;
  }

  /** Call it when every thread has stopped. */
  outcome(): Outcome {
    const machine = this.#machine;
    const { control } = machine.pool;
    const { program } = this.loaded;
    const failed = control.words[CONTROL.failedThread / 4]!;
    let failure: Error | undefined;
    if (failed > 0) {
      const { buffer, byteOffset } = machine.scratch('frames', 0).block;
      const frame = byteOffset + FRAME_MARGIN + (failed - 1) * this.#job!.frameBytes;
      failure = readFailure(program, new DataView(buffer, frame));
    }
    if (program.logRecordBytes === 0) return { failure };
    const { buffer, byteOffset, bytes } = machine.scratch('log', 0).block;
    return readLog(control, program, new Float64Array(buffer, byteOffset, bytes / 8), failure);
  }

  /** A launch that stopped early says nothing about speed. */
  #noteTime(spent: number): boolean {
    if (this.#machine.pool.wasStopped) return false;
    if (!this.plan.brief) this.loaded.millisecondsPerWork = spent / this.plan.work;
    return true;
  }

  #write(): Job {
    const [machine, job, threads] = [this.#machine, this.#job!, this.#threads];
    const { control } = machine.pool;
    const { program } = this.loaded;
    const { buffers } = this.#launch;
    const { block: frames, words } = machine.scratch('frames', job.frameBytes * threads);
    const copies = job.copiesBytes > 0 ? machine.scratch('copies', job.copiesBytes * (threads - 1)).block.address : 0;
    job.place(frames.address + FRAME_MARGIN, copies);

    writeLaunch(control, program, this.plan, this.#launch);
    if (program.logRecordBytes > 0)
      writeAddress(control.words, CONTROL.log, machine.scratch('log', logBytes(program)).block.address);
    this.#tables = this.loaded.tables;
    writeAddress(words, FRAME_MARGIN + FRAME.tables, this.#tables?.address ?? 0);
    for (let k = 0; k < buffers.length; k++) {
      const block = buffers[k]!;
      writeAddress(words, FRAME_MARGIN + FRAME.buffers + 8 * k, locate(block, 0, block.bytes));
      block.isZero = false;
    }
    return job;
  }
}

function writeAddress(words: Int32Array, offset: number, address: Address): void {
  words[offset / 4] = address;
  words[offset / 4 + 1] = address / 2 ** 32;
}
