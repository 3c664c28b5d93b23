// What stands behind one accelerator: its back end, the programs compiled for it, and its running launches.
import { Device, ended, type Outcome, type Queue, zeroCounts } from '@tessamp/array/internal';
import type { Kernel } from '@tessamp/ir';
import { AmpError } from '@tessamp/lang';
import type { Backend } from './backend.js';
import { checkKernel } from './limits.js';
import type { LaunchListener, Statistics } from './statistics.js';

/** Every engine that has not been closed. */
export const engines: Set<Engine> = /*#__PURE__*/ new Set();

export class Engine {
  readonly backend: Backend;
  readonly device: Device;
  /** Launches run in the order of their submission. */
  readonly launchQueue: Queue = { tail: undefined };
  /** How to stop each asynchronous launch that has not ended. */
  readonly cancellers: Set<(error: AmpError) => void> = new Set();
  readonly listeners: Set<LaunchListener> = new Set();
  launches = 0;
  compilations = 0;
  private readonly programs = new Map<Kernel, unknown>();

  constructor(backend: Backend) {
    this.backend = backend;
    this.device = new Device(backend);
    engines.add(this);
  }

  /** Whether the range of the device's data is cheap to measure. */
  get followsData(): boolean {
    const { canBlock, emulatesDoublePrecision } = this.backend.capabilities;
    return canBlock && !emulatesDoublePrecision;
  }

  /** A time of `performance.now()` on the clock of deadlines, which stands still while a launch waits for a build. */
  clock(time: number = performance.now()): number {
    return time - (this.backend.buildMilliseconds ?? 0);
  }

  get statistics(): Statistics {
    const { launches, compilations, device } = this;
    return {
      launches,
      compilations,
      ...device.counts,
      residentBytes: device.residentBytes,
      programs: this.programs.size,
    };
  }

  resetStatistics(): void {
    this.launches = this.compilations = 0;
    this.device.counts = zeroCounts();
  }

  programFor(kernel: Kernel): unknown {
    let program = this.programs.get(kernel);
    if (program !== undefined) return program;
    checkKernel(kernel, this.backend.capabilities);
    program = this.backend.compile(kernel);
    this.programs.set(kernel, program);
    this.compilations++;
    return program;
  }

  /** The kernel has left the cache. A launch that is still queued keeps its program until it ends. */
  forget(kernel: Kernel): void {
    const program = this.programs.get(kernel);
    if (!this.programs.delete(kernel)) return;
    this.device.submit([], [this.device.everything], () => void this.backend.release?.(program));
  }

  /** Cancels unfinished launches and starts writing cached results back. Ends when the device is idle. */
  drain(reason: string): Outcome {
    for (const cancel of this.cancellers) cancel(new AmpError(`The launch was cancelled. ${reason}`, 'cancelled'));
    this.device.cache.clear();
    return ended([this.device.everything]);
  }

  /** Drains, where the host can wait for that, and releases everything. `reason` is what later uses are told. */
  close(reason: string): void {
    if (!engines.delete(this)) return;
    try {
      const idle = this.drain(reason);
      if (this.device.canBlock) idle?.wait('accelerator[Symbol.asyncDispose]()');
    } finally {
      this.device.closed = reason;
      this.programs.clear();
      this.backend.dispose();
    }
  }
}
