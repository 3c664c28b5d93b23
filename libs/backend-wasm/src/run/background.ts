// A launch that leaves the event loop free: on workers alone, or in slices of the caller's time where there are none.
import { AmpError } from '@tessamp/lang';
import type { Pending } from '@tessamp/runtime';
import { BackgroundLaunch } from '@tessamp/runtime/internal';
import type { Execution } from './execution.js';
import type { Machine } from './machine.js';
import type { Pool } from './pool.js';

/** With `needsRunningWorkers`, the caller is about to block, and workers that have yet to start would never come. */
export function startInBackground(
  { pool, threads }: Machine,
  execution: Execution,
  needsRunningWorkers: boolean,
): Pending {
  const helpers = pool.start(execution.plan.sharing.alone ? 1 : Math.min(threads.count, execution.chunks));
  const hasWorkers = helpers > 0 && (pool.hasAnswered || !needsRunningWorkers);
  return hasWorkers ? new WorkerLaunch(pool, execution, helpers) : inSlices(execution);
}

function inSlices(execution: Execution): Pending {
  return new BackgroundLaunch({
    advance(deadline) {
      execution.runWhile(() => performance.now() < deadline);
      if (execution.exhausted) execution.finish();
      return execution.exhausted;
    },
  });
}

class WorkerLaunch implements Pending {
  readonly #execution: Execution;
  readonly #pool: Pool;
  readonly #waiting: (() => void)[] = [];
  #outcome: { readonly failure: unknown } | undefined;
  /** What carries on, if no worker could start. */
  #slices: Pending | undefined;
  readonly #start = performance.now();
  #cancelled = false;
  #cause: unknown;

  constructor(pool: Pool, execution: Execution, helpers: number) {
    this.#execution = execution;
    this.#pool = pool;
    execution.share(helpers, (cause) => {
      this.#cause ??= cause;
      this.#check();
      if (!this.#outcome && !pool.hasAnyOf(helpers)) this.#goOnInSlices();
    });
  }

  async settled(): Promise<void> {
    if (!this.#outcome && !this.#slices) {
      this.#pool.hold(true);
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
    await this.#slices?.settled();
    this.#ended();
  }

  wait(milliseconds: number): boolean {
    if (this.#slices) return this.#slices.wait!(milliseconds);
    const deadline = performance.now() + milliseconds;
    const [execution, pool] = [this.#execution, this.#pool];
    while (!this.#outcome) {
      if (milliseconds === Infinity && !execution.started) {
        // The caller takes the launch over: in a browser, workers do not start while their page is blocked.
        pool.close();
        pool.waitUntilIdle(Infinity);
        if (!execution.exhausted) execution.runToEnd();
      } else pool.waitUntilIdle(deadline - performance.now());
      this.#check();
      if (performance.now() >= deadline) break;
    }
    return this.#ended();
  }

  cancel(): void {
    if (this.#slices) return this.#slices.cancel();
    if (this.#outcome) return;
    this.#cancelled = true;
    this.#execution.stop();
    this.#check();
  }

  #goOnInSlices(): void {
    this.#pool.close();
    this.#pool.stopListening();
    this.#execution.unshare();
    this.#slices = inSlices(this.#execution);
    for (const resolve of this.#waiting) resolve();
  }

  #ended(): boolean {
    if (this.#outcome?.failure) throw this.#outcome.failure;
    return !!this.#outcome;
  }

  #check(): void {
    const pool = this.#pool;
    if (this.#outcome || !this.#execution.exhausted) return;
    pool.close();
    if (!pool.isIdle()) return;
    pool.stopListening();
    if (!this.#cancelled) this.#execution.noteDuration(performance.now() - this.#start);
    const { failure, print } = this.#execution.outcome(this.#cause);
    this.#outcome = { failure: this.#cancelled ? new AmpError('The launch was cancelled.', 'cancelled') : failure };
    try {
      print?.();
    } catch (error) {
      if (!this.#cancelled) this.#outcome = { failure: error };
    }
    for (const resolve of this.#waiting) resolve();
  }
}
