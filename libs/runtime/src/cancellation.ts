// Stopping a launch early: by its signal, by its timeout, or because its accelerator is disposed.
import { after, isPending, type Outcome, setAlarm, Task } from '@tessamp/array/internal';
import { AmpError } from '@tessamp/lang';
import type { LaunchOptions } from './options.js';
import type { Request } from './request.js';

/** What to use where a blocking launch would have to wait for a device that cannot block. */
export const ASYNC_FORM = 'parallelForEachAsync(…)';

/** One listener for each signal, however many launches share it: past ten, Node warns of a leak. */
class Watchers extends Set<() => void> {
  handleEvent(): void {
    for (const watcher of this) watcher();
  }
}

const watchersOf = /*#__PURE__*/ new WeakMap<AbortSignal, Watchers>();

/** Calls `watcher` when the signal is aborted, unless the function that this gives is called first. */
function onAbort(signal: AbortSignal, watcher: () => void): () => void {
  const watchers = watchersOf.get(signal) ?? new Watchers();
  if (watchers.size === 0) signal.addEventListener('abort', watchers);
  watchersOf.set(signal, watchers.add(watcher));
  return () => {
    watchers.delete(watcher);
    if (watchers.size === 0) signal.removeEventListener('abort', watchers);
  };
}

// These two errors take the names by which the platform's own cancellations are recognised.
function abortError({ reason }: AbortSignal): AmpError {
  const error = new AmpError('The launch was aborted by its signal.', 'cancelled', { cause: reason });
  error.name = 'AbortError';
  return error;
}

function timeoutError({ timeout }: LaunchOptions): AmpError {
  const error = new AmpError(
    `The launch did not end within its timeout of ${timeout} ms, which includes any wait behind earlier launches. ` +
      'Look for an endless loop, or raise `timeout`.',
    'cancelled',
  );
  error.name = 'TimeoutError';
  return error;
}

export function checkSignal({ signal }: LaunchOptions): void {
  if (signal?.aborted) throw abortError(signal);
}

/** Blocks until earlier work has ended, and throws if the launch's deadline comes first. */
export function waitInTime(earlier: Outcome, { engine, options }: Request, deadline: number): void {
  while (isPending(earlier) && !earlier.wait(ASYNC_FORM, deadline - engine.clock()))
    if (engine.clock() >= deadline) throw timeoutError(options);
}

/** Fails as soon as the launch is cancelled. What follows it in the queue still waits for the device to stop. */
export function cancellable(
  { engine, options }: Request,
  outcome: Task,
  deadline: number,
  stop: (error: AmpError) => void,
): Task {
  const { signal } = options;
  const result = new Task([outcome], () => outcome.check());
  const cancel = (error: AmpError): void => {
    stop(error);
    result.finish({ error });
  };
  engine.cancellers.add(cancel);
  const stopWatching = signal && onAbort(signal, () => cancel(abortError(signal)));
  let clearAlarm: (() => void) | undefined;
  const watchClock = (): void => {
    clearAlarm = setAlarm(performance.now() + deadline - engine.clock(), () =>
      engine.clock() < deadline ? watchClock() : cancel(timeoutError(options)),
    );
  };
  if (deadline < Infinity) watchClock();
  after([result], () => {
    engine.cancellers.delete(cancel);
    stopWatching?.();
    clearAlarm?.();
  });
  return result;
}
