// An algorithm is written once, as a function that checks its arguments and describes the work. This makes its awaited
// and its blocking form.
import { asOneUse } from '@tessamp/array/internal';
import { Job } from './job.js';
import type { Operand } from './operands.js';
import type { AlgorithmOptions } from './options.js';

/** Work to do, or the result of a call that needs none. */
export type Call<T> = Work<T> | { readonly result: T };

interface Work<T> {
  readonly operands: readonly Operand[];
  readonly options: AlgorithmOptions;
  /** It makes many passes over its data, so if awaited it runs in the background, and has no use for borrowing. */
  readonly isLong?: boolean;
  /** Queues all the work. What it gives is called once that has ended. */
  queue(job: Job): (() => T) | void;
}

type Algorithm = (...args: never) => Call<unknown>;
type ResultOf<A extends Algorithm> = Extract<ReturnType<A>, { readonly result: unknown }>['result'];

/** An algorithm that gives a promise, which rejects for a wrong argument too. */
export type AwaitedForm<A extends Algorithm> = (...args: Parameters<A>) => Promise<ResultOf<A>>;

/** An algorithm that returns when its work is done. */
export type BlockingForm<A extends Algorithm> = (...args: Parameters<A>) => ResultOf<A>;

export const NOTHING_TO_DO: Call<void> = { result: undefined };

type Finish = (() => unknown) | void;

export function awaited<A extends Algorithm>(algorithm: A): AwaitedForm<A> {
  return async (...args) => {
    const call = algorithm(...(args as never));
    if ('result' in call) return call.result;
    const job = new Job(call.operands, call.options, false, call.isLong);
    let finish: Finish;
    try {
      finish = asOneUse(() => call.queue(job));
      job.deliver();
    } finally {
      await job.settled();
      job.close();
    }
    return finish?.();
  };
}

export function blocking<A extends Algorithm>(algorithm: A): BlockingForm<A> {
  return (...args) => {
    const call = algorithm(...(args as never));
    if ('result' in call) return call.result;
    const job = new Job(call.operands, call.options, true);
    let finish: Finish;
    try {
      finish = asOneUse(() => call.queue(job));
      job.deliver();
    } finally {
      job.close();
    }
    return finish?.();
  };
}
