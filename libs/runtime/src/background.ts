// A launch that shares the thread with the event loop, by running in short slices.
import { AmpError } from '@tessamp/lang';
import type { Pending } from './backend.js';

export interface Execution {
  /** Runs until the work ends or `performance.now()` passes `deadline`. Says whether it ended, or throws its failure. */
  advance(deadline: number): boolean;
}

const SLICE_MILLISECONDS = 8;

export class BackgroundLaunch implements Pending {
  /** Dropped at the end, and its working memory with it. */
  private execution: Execution | undefined;
  private failure: { readonly error: unknown } | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private readonly ended: Promise<void>;
  private signalEnd!: () => void;

  constructor(execution: Execution) {
    this.execution = execution;
    this.ended = new Promise((resolve) => (this.signalEnd = resolve));
    this.scheduleSlice();
  }

  async settled(): Promise<void> {
    await this.ended;
    if (this.failure) throw this.failure.error;
  }

  wait(milliseconds: number): boolean {
    this.advance(milliseconds);
    if (this.failure) throw this.failure.error;
    return !this.execution;
  }

  cancel(): void {
    if (this.execution) this.end({ error: new AmpError('The launch was cancelled.', 'cancelled') });
  }

  private scheduleSlice(): void {
    this.timer = setTimeout(() => {
      this.advance(SLICE_MILLISECONDS);
      if (this.execution) this.scheduleSlice();
    });
  }

  private advance(milliseconds: number): void {
    try {
      if (this.execution?.advance(performance.now() + milliseconds)) this.end();
    } catch (error) {
      this.end({ error });
    }
  }

  private end(failure?: { readonly error: unknown }): void {
    clearTimeout(this.timer);
    this.execution = undefined;
    this.failure ??= failure;
    this.signalEnd();
  }
}
