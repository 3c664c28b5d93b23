// The public face of a task.
import { AmpError } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import { owedTurn } from './at-once.js';
import { deliverSmallResults } from './coherence/unread-results.js';
import { turnForFinalizers } from './memory/collector.js';
import { type Outcome, promiseOf } from './task.js';

/** Whether the work had ended when a timed wait returned. */
export type FutureStatus = 'ready' | 'timeout';

interface Operation {
  readonly task: Outcome;
  readonly promise: Promise<void>;
}

const operations = /*#__PURE__*/ new WeakMap<CompletionFuture, Operation>();

function operationOf(future: CompletionFuture): Operation {
  const operation = operations.get(future);
  if (operation) return operation;
  throw new AmpError('This future tracks no operation. Take one from an `…Async` call.', 'invalid-operation');
}

/** The host is about to await a result. That is when small results come back, and dropped arrays can be freed. */
export function awaited(result: Promise<void>): Promise<void> {
  const [delivery, turn] = [deliverSmallResults(), turnForFinalizers() ?? owedTurn()];
  return delivery || turn ? result.then(() => promiseOf(delivery)).then(() => turn) : result;
}

/**
 * The end of an asynchronous operation. Await and chain it as a promise; like a promise, it reports a failure that
 * nothing handles. Where the accelerator can block, `get` and the `wait` methods wait without the event loop.
 */
export class CompletionFuture implements Promise<void> {
  /** Names the class in `Object.prototype.toString`. */
  get [Symbol.toStringTag](): string {
    return 'CompletionFuture';
  }

  /** False only for `new CompletionFuture()`, which tracks nothing. */
  valid(): boolean {
    return operations.has(this);
  }

  /** Blocks until the end, and throws the operation's failure, at every call. */
  get(): void {
    const { task, promise } = operationOf(this);
    task?.wait('future');
    promise.catch(() => {});
    task?.check();
  }

  /** Blocks until the end, without throwing the operation's failure. */
  wait(): void {
    this.waitFor(Infinity);
  }

  /** Blocks for at most this many milliseconds. It never cancels the work, and `waitFor(0)` works everywhere. */
  waitFor(milliseconds: number): FutureStatus {
    if (typeof milliseconds !== 'number' || Number.isNaN(milliseconds)) {
      throw new AmpError(`Expected a time in milliseconds, got ${describeValue(milliseconds)}.`);
    }
    const { task, promise } = operationOf(this);
    try {
      if (task?.wait('future', milliseconds) === false) return 'timeout';
    } catch (cannotBlock) {
      if (milliseconds > 0) throw cannotBlock;
      return 'timeout';
    }
    promise.catch(() => {});
    return 'ready';
  }

  /** Blocks until this time at the latest: a `Date`, or milliseconds as `Date.now()` counts them. */
  waitUntil(time: Date | number): FutureStatus {
    return this.waitFor(Number(time) - Date.now());
  }

  /** As a promise's `then`. */
  then<A = void, B = never>(
    onDone?: ((value: void) => A | PromiseLike<A>) | null,
    onFailure?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    return awaited(operationOf(this).promise).then(onDone, onFailure);
  }

  /** As a promise's `catch`. */
  catch<B = never>(onFailure?: ((reason: unknown) => B | PromiseLike<B>) | null): Promise<void | B> {
    return this.then(undefined, onFailure);
  }

  /** As a promise's `finally`. */
  finally(onEnd?: (() => void) | null): Promise<void> {
    return awaited(operationOf(this).promise).finally(onEnd);
  }
}

export function futureOf(task: Outcome): CompletionFuture {
  const future = new CompletionFuture();
  operations.set(future, { task, promise: promiseOf(task) });
  return future;
}

/** As `futureOf`, for a call whose purpose is to be awaited. Fetching small results now puts them in the same batch. */
export function resultOf(task: Outcome): CompletionFuture {
  deliverSmallResults();
  return futureOf(task);
}
