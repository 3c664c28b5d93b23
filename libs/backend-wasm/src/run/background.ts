// A launch that leaves the event loop free: on workers alone, or in slices of the caller's time where there are none.
import { AmpError } from '@tessamp/lang';
import type { Pending } from '@tessamp/runtime';
import type { Execution } from './execution.js';
import type { Machine } from './machine.js';
import type { Pool } from './pool.js';

/** Milliseconds, so that a page still draws every frame. */
const SLICE = 8;

export class Background implements Pending {
  readonly #execution: Execution;
  readonly #pool: Pool;
  readonly #threaded: boolean;
  readonly #waiting: (() => void)[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #outcome: { readonly failure: unknown } | undefined;
  #cancelled = false;
  #cause: unknown;

  constructor({ pool, threads }: Machine, execution: Execution) {
    this.#execution = execution;
    this.#pool = pool;
    pool.listener = {
      onWorkerLeft: () => this.#check(),
      onWorkerDied: (cause) => {
        this.#cause = cause;
        this.#check();
      },
    };
    try {
      this.#threaded = execution.share(execution.plan.sharing.alone ? 1 : threads.count);
    } catch (error) {
      pool.listener = undefined;
      execution.finish();
      throw error;
    }
    if (!this.#threaded) this.#schedule();
  }

  async settled(): Promise<void> {
    if (!this.#outcome) {
      this.#pool.hold(true);
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
    this.#ended();
  }

  wait(milliseconds: number): boolean {
    const deadline = performance.now() + milliseconds;
    const [execution, pool] = [this.#execution, this.#pool];
    while (!this.#outcome) {
      if (!this.#threaded) execution.runWhile(() => performance.now() < deadline);
      else if (milliseconds === Infinity && !execution.started) {
        // In a browser, workers that have not started never will while their page is blocked.
        pool.close();
        pool.waitUntilIdle(Infinity);
        if (!this.#outcome) execution.runToEnd();
      } else pool.waitUntilIdle(deadline - performance.now());
      this.#check();
      if (performance.now() >= deadline) break;
    }
    return this.#ended();
  }

  cancel(): void {
    if (this.#outcome) return;
    this.#cancelled = true;
    this.#execution.stop();
    this.#check();
  }

  #ended(): boolean {
    if (this.#outcome?.failure) throw this.#outcome.failure;
    return !!this.#outcome;
  }

  #schedule(): void {
    this.#timer = setTimeout(() => {
      const end = performance.now() + SLICE;
      this.#execution.runWhile(() => performance.now() < end);
      this.#check();
      if (!this.#outcome) this.#schedule();
    });
  }

  #check(): void {
    const pool = this.#pool;
    if (this.#outcome || !this.#execution.exhausted) return;
    pool.close();
    if (!pool.isIdle()) return;
    clearTimeout(this.#timer);
    pool.listener = undefined;
    pool.hold(false);
    let failure: unknown;
    try {
      failure = this.#execution.finish(this.#cause);
    } catch (fromSink) {
      failure = fromSink;
    }
    this.#outcome = { failure: this.#cancelled ? new AmpError('The launch was cancelled.', 'cancelled') : failure };
    for (const resolve of this.#waiting) resolve();
  }
}
