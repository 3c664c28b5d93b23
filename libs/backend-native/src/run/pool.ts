// The host's side of the thread pool: its control block, and how the event loop hears that a launch has ended.
import type { Socket } from 'node:net';
import { AmpError, OutOfMemoryError } from '@tessamp/lang';
import { type Control, CONTROL, CONTROL_BYTES, SIGNAL } from '@tessamp/simd';
import type { Job } from './job.js';
import type { Memory } from './memory.js';
import type { Address, Runtime } from './runtime.js';

/** Where the process has no descriptor to spare for a pipe, the event loop asks this often. */
const POLL_MILLISECONDS = 2;

export class Pool {
  readonly control: Control;
  readonly #runtime: Runtime;
  readonly #address: Address;
  /** A pipe, since an asynchronous call through koffi would hold one of libuv's four threads for the whole launch. */
  #doorbell: Socket | undefined;
  #timer: NodeJS.Timeout | undefined;
  #listener: (() => void) | undefined;

  constructor(runtime: Runtime, memory: Memory) {
    const { buffer, byteOffset, address } = memory.allocateAligned(CONTROL_BYTES);
    this.control = {
      words: new Int32Array(buffer, byteOffset, CONTROL_BYTES / 4),
      doubles: new Float64Array(buffer, byteOffset, CONTROL_BYTES / 8),
    };
    this.#runtime = runtime;
    this.#address = runtime.create(address);
    if (!this.#address) throw new OutOfMemoryError('The native accelerator has no memory for its thread pool.');
  }

  /** Whether the last job failed or was cancelled. */
  get wasStopped(): boolean {
    return this.control.words[CONTROL.signal / 4] === SIGNAL.stop;
  }

  /** Runs the job on this thread, without reading the clock. */
  runBriefly(job: Job): void {
    this.#runtime.runBriefly(this.#address, job.address);
  }

  /** Runs the job on this thread and any workers that pay. Gives the milliseconds that they spent in all. */
  run(job: Job, threads: number, estimate: number): number {
    return this.#runtime.run(this.#address, job.address, threads, estimate);
  }

  /** The two ranges may overlap. */
  copy(to: Address | Uint8Array, from: Address | Uint8Array, bytes: number, threads: number): void {
    this.#runtime.copy(this.#address, threads, to, from, bytes);
  }

  /** Starts the job on workers alone. */
  start(job: Job, threads: number): void {
    if (this.#runtime.start(this.#address, job.address, threads)) return;
    throw new AmpError(
      'The native accelerator could not start a thread. Raise the limit on threads or address space, or use a ' +
        'blocking launch with no timeout.',
      'backend-failure',
    );
  }

  /** As `run` gives, or nothing if the started job has not ended in that time. */
  wait(milliseconds: number): number | undefined {
    const spent = this.#runtime.wait(this.#address, milliseconds);
    return spent < 0 ? undefined : spent;
  }

  stop(): void {
    Atomics.store(this.control.words, CONTROL.signal / 4, SIGNAL.stop);
  }

  /** The listener is called when a job that ends from now on may have ended. `holds` keeps the process running. */
  listen(listener: (() => void) | undefined, holds: boolean = false): void {
    this.#listener = listener;
    clearInterval(this.#timer);
    if (!listener) return void this.#doorbell?.unref();
    this.#doorbell ??= this.#openDoorbell();
    const source = this.#doorbell ?? (this.#timer = setInterval(listener, POLL_MILLISECONDS));
    if (holds) source.ref();
    else source.unref();
  }

  /** Stops any job, and returns once the workers have ended. */
  dispose(): void {
    this.#runtime.destroy(this.#address);
    this.#doorbell?.destroy();
  }

  #openDoorbell(): Socket | undefined {
    const fd = this.#runtime.doorbell(this.#address);
    if (fd < 0) return undefined;
    const net = process.getBuiltinModule('node:net');
    return new net.Socket({ fd, readable: true, writable: false }).on('data', () => this.#listener?.());
  }
}
