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
  readonly #buildStart = performance.now();
  #buildEnd: number | undefined;
  #failure: { readonly error: unknown } | undefined;
  #whenEnded: Promise<void> | undefined;
  #signalEnd: (() => void) | undefined;

  constructor(pool: Pool, execution: Execution) {
    this.#pool = pool;
    this.#execution = execution;
    if (execution.build(0)) this.#start(execution);
    else this.#listen(execution);
  }

  get hasEnded(): boolean {
    return !this.#execution;
  }

  /** How long it has waited for its code. */
  get buildMilliseconds(): number {
    return (this.#buildEnd ?? performance.now()) - this.#buildStart;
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
    this.#buildEnd = performance.now();
    this.#pool.listen(() => this.#advance(0), !!this.#whenEnded);
    try {
      execution.start();
    } catch (error) {
      this.#pool.listen(undefined);
      throw error;
    }
    this.#hasStarted = true;
  }

  #advance(milliseconds: number): void {
    const execution = this.#execution;
    if (!execution) return;
    const deadline = performance.now() + milliseconds;
    try {
      if (!this.#hasStarted) {
        if (execution.build(milliseconds)) this.#start(execution);
        else this.#listen(execution);
      }
      if (!this.#hasStarted || !execution.wait(deadline - performance.now())) return;
    } catch (error) {
      this.#failure ??= { error };
      return this.#end();
    }
    const { failure, print } = execution.outcome();
    this.#failure ??= failure && { error: failure };
    this.#end();
    try {
      print?.();
    } catch (error) {
      this.#failure ??= { error };
    }
  }

  /** It goes ahead whether or not it is awaited, but keeps the process running only if it is. */
  #listen({ loaded }: Execution): void {
    (this.#hasStarted ? this.#pool : loaded.build)?.listen(() => this.#advance(0), !!this.#whenEnded);
  }

  #end(): void {
    (this.#hasStarted ? this.#pool : this.#execution!.loaded.build)?.listen(undefined);
    this.#buildEnd ??= performance.now();
    this.#execution = undefined;
    this.#signalEnd?.();
  }
}
