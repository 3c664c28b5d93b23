// Work that could not be done at once. A task starts when those before it have ended, and either the event
// loop or a blocking wait drives it. Work that is already over is `undefined`, so the common case allocates nothing.
import { AmpError } from '@tessamp/lang';
import { nextAlarm, ringAlarms } from './alarms.js';

/** Something that a device is doing. */
export interface Work {
  settled(): Promise<unknown>;
  /** Blocks for at most this long, says whether the work ended, and throws its failure. */
  wait?(milliseconds: number): boolean;
}

export type Outcome = Task | undefined;
export type Action = () => Work | undefined | void;

// Tasks are started from a list, since a chain of queued launches may be deeper than the stack.
const ready: Task[] = [];
let starting = false;

export class Task {
  done = false;
  failure: { readonly error: unknown } | undefined;
  /** The tasks to wait for, last first, so that those which have ended can be popped. */
  private before: Task[];
  private followers: Task[] = [];
  private action: Action | undefined;
  private work: Work | undefined;

  /** With nothing before it, the task starts at once. Whatever `action` throws becomes its failure. */
  constructor(before: readonly Outcome[], action: Action) {
    this.before = before.filter(isPending).reverse();
    this.action = action;
    for (const task of this.before) task.followers.push(this);
    this.startIfReady();
  }

  /** Throws the task's failure, if it has one by now. */
  check(): void {
    if (this.failure) throw this.failure.error;
  }

  /** Ends the task, unless it has ended. */
  finish(failure?: { readonly error: unknown }): void {
    if (this.done) return;
    this.done = true;
    this.failure = failure;
    for (const follower of this.followers) ready.push(follower);
    this.before = this.followers = [];
    this.action = this.work = undefined;
    if (starting) return;
    starting = true;
    for (const task of ready) task.startIfReady();
    ready.length = 0;
    starting = false;
  }

  /** Blocks until the task ends or the time is up, and says which. `remedy` is for a device that cannot block. */
  wait(remedy: string, milliseconds: number = Infinity): boolean {
    const deadline = performance.now() + milliseconds;
    const path: Task[] = [this];
    for (let task; !this.done && (task = path.at(-1));) {
      const earlier = task.firstPending();
      if (task.done) path.pop();
      else if (earlier) path.push(earlier);
      else if (task.action) task.startIfReady();
      else if (!task.work?.wait) throw cannotBlock(remedy);
      else if (!task.waitForWork(Math.max(0, Math.min(deadline, nextAlarm()) - performance.now()))) {
        ringAlarms();
        if (performance.now() >= deadline) return this.done;
      }
    }
    return true;
  }

  private firstPending(): Task | undefined {
    const { before } = this;
    while (before.at(-1)?.done) before.pop();
    return before.at(-1);
  }

  private waitForWork(milliseconds: number): boolean {
    try {
      if (!this.work!.wait!(milliseconds)) return false;
      this.finish();
    } catch (error) {
      this.finish({ error });
    }
    return true;
  }

  private startIfReady(): void {
    const { action } = this;
    if (!action || this.firstPending()) return;
    this.action = undefined;
    this.before = [];
    try {
      this.work = action() ?? undefined;
    } catch (error) {
      return this.finish({ error });
    }
    if (!this.work) return this.finish();
    // Asking submits held-back work, so it waits until the caller has issued its whole batch.
    Promise.resolve()
      .then(() => this.work?.settled())
      .then(
        () => this.finish(),
        (error: unknown) => this.finish({ error }),
      );
  }
}

export function isPending(task: Outcome): task is Task {
  return task !== undefined && !task.done;
}

export function cannotBlock(remedy: string): AmpError {
  const first = remedy.includes('synchronizeAsync') ? '' : ', or first `await view.synchronizeAsync()` on the data';
  return new AmpError(
    `This would have to wait for an accelerator that cannot block. Use \`await ${remedy}\`${first}.`,
    'invalid-operation',
  );
}

/** Runs `action` once the tasks have ended, well or badly. If that is now, what it throws reaches the caller. */
export function after(tasks: readonly Outcome[], action: Action): Outcome {
  return tasks.some(isPending) ? new Task(tasks, action) : taskOf(action());
}

export function taskOf(work: Work | undefined | void): Outcome {
  return work ? new Task([], () => work) : undefined;
}

/** Ends when all the tasks have, with the failure of the first in the list that failed. */
export function all(tasks: readonly Outcome[]): Outcome {
  const open = tasks.filter((task): task is Task => task !== undefined && (!task.done || task.failure !== undefined));
  return open.length > 1 ? new Task(open, () => open.forEach((task) => task.check())) : open[0];
}

/** Ends when the tasks have, and never fails. */
export function ended(tasks: readonly Outcome[]): Outcome {
  return after(tasks, () => {});
}

/** As `all`, but it fails as soon as `first` does. */
export function allUnlessFailed(first: Outcome, second: Outcome): Outcome {
  if (!isPending(second) || first?.failure) return first;
  const both = all([first, second])!;
  const result = new Task([both], () => both.check());
  after([first], () => void (first?.failure && result.finish(first.failure)));
  return result;
}

export function failed(error: unknown): Task {
  return new Task([], () => {
    throw error;
  });
}

/** Starts an operation, and turns what it throws into its outcome. */
export function attempt(operation: () => Outcome): Outcome {
  try {
    return operation();
  } catch (error) {
    return failed(error);
  }
}

/** Blocks until the task ends, and throws its failure. */
export function complete(task: Outcome, remedy: string): void {
  task?.wait(remedy);
  task?.check();
}

export function promiseOf(task: Outcome): Promise<void> {
  return new Promise((resolve, reject) => {
    after([task], () => (task?.failure ? reject(task.failure.error) : resolve()));
  });
}
