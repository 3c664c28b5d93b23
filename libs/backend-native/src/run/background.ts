// A launch that leaves the event loop free. It waits for the compiler if it must, and then for the workers.
import { AmpError } from '@tessamp/lang';
import type { Pending } from '@tessamp/runtime';
import type { Execution } from './execution.js';
import type { Pool } from './pool.js';

export class BackgroundLaunch implements Pending {
  readonly #pool: Pool;
  /** Dropped at the end, and the launch's buffers with it. */
  #execution: Execution | undefined;
  #hasStarted = false;
  #failure: { readonly error: unknown } | undefined;
  #whenEnded: Promise<void> | undefined;
  #signalEnd: (() => void) | undefined;

  constructor(pool: Pool, execution: Execution) {
    this.#pool = pool;
    this.#execution = execution;
    if (execution.build(0)) this.#start(execution);
  }

  get hasEnded(): boolean {
    return !this.#execution;
  }

  async settled(): Promise<void> {
    if (this.#execution) {
      this.#whenEnded ??= new Promise((resolve) => (this.#signalEnd = resolve));
      this.#listen(this.#execution);
      this.#advance(0);
      await this.#whenEnded;
    }
    if (this.#failure) throw this.#failure.error;
  }

  wait(milliseconds: number): boolean {
    this.#advance(milliseconds);
    if (this.hasEnded && this.#failure) throw this.#failure.error;
    return this.hasEnded;
  }

  /** A build goes on, so that the next launch finds it done. */
  cancel(): void {
    if (this.hasEnded) return;
    this.#failure = { error: new AmpError('The launch was cancelled.', 'cancelled') };
    if (this.#hasStarted) this.#pool.stop();
    else this.#end();
  }

  /** Blocks until the launch has ended, well or badly. */
  join(): void {
    while (!this.hasEnded) this.#advance(Infinity);
  }

  #start(execution: Execution): void {
    execution.start();
    this.#hasStarted = true;
  }

  #advance(milliseconds: number): void {
    const execution = this.#execution;
    if (!execution) return;
    const deadline = performance.now() + milliseconds;
    try {
      if (!this.#hasStarted) {
        if (execution.build(milliseconds)) this.#start(execution);
        if (this.#whenEnded) this.#listen(execution);
      }
      if (!this.#hasStarted || !execution.wait(deadline - performance.now())) return;
    } catch (error) {
      this.#failure ??= { error };
      return this.#end();
    }
    // The log's sink is the user's, and may launch or wait.
    this.#end();
    try {
      execution.finish();
    } catch (error) {
      this.#failure ??= { error };
    }
  }

  #listen({ loaded }: Execution): void {
    (this.#hasStarted ? this.#pool : loaded.build)?.listen(() => this.#advance(0));
  }

  #end(): void {
    (this.#hasStarted ? this.#pool : this.#execution!.loaded.build)?.listen(undefined);
    this.#execution = undefined;
    this.#signalEnd?.();
  }
}
