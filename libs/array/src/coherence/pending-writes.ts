// What it means for bytes to depend on a task. Coherence records a result as soon as its launch is submitted, so this
// is what keeps an unfinished, failed or conflicting result from being read.
import { AcceleratorViewRemovedError, AmpError } from '@tessamp/lang';
import { NOTHING, type Ranges, union } from '../ranges.js';
import type { RegionTask } from '../region-tasks.js';
import { after, type Outcome } from '../task.js';

/**
 * - `write`: a launch or a copy.
 * - `undoable`: the same, where going back to the host's memory after a failure would lose no earlier result.
 * - `inPlace`: the same, where the host's memory itself is spoiled after a failure.
 * - `upload` and `download`: a transfer of current bytes to a device, or to the host.
 * - `conflict`: a direct edit to bytes with unread results. It has always failed.
 */
export type WriteKind = 'write' | 'undoable' | 'inPlace' | 'upload' | 'download' | 'conflict';

export type PendingWrite = RegionTask<WriteKind>;

export function conflictError(): AmpError {
  return new AmpError(
    "The memory under this view was edited directly, in a 4 KiB block that had a kernel's unread results. The edit " +
      'was kept, and the results for that block were dropped. Call `synchronize()` or `await synchronizeAsync()` ' +
      'before editing, or `refresh()` to go on from what the host memory holds.',
    'data-lost',
  );
}

function unreadable(cause: unknown, kind: WriteKind): unknown {
  if (cause instanceof AcceleratorViewRemovedError || (cause as AmpError | undefined)?.code === 'data-lost') {
    return cause;
  }
  const problem =
    kind === 'inPlace'
      ? 'A launch failed while it wrote to this typed array in place, so the old contents are gone, and `refresh()` ' +
        'cannot go back to them. Call `discardData()` on a view of it, refill the typed array, and call `refresh()`. ' +
        'Or overwrite all of it, with `copy` or a kernel.'
      : 'This data was written by a launch or a transfer that failed, so its contents are unknown. Overwrite all of it, ' +
        'call `discardData()`, or call `refresh()` on a view of it to go back to the host memory.';
  const failure = cause instanceof Error ? cause.message : String(cause);
  return new AmpError(`${problem}\nThe failure: ${failure}`, 'data-lost', { cause });
}

export function throwIfFailed(writes: readonly PendingWrite[]): void {
  for (const { task, kind } of writes) if (task.failure) throw unreadable(task.failure.error, kind);
}

export function bytesOfWrites(writes: readonly PendingWrite[]): Ranges {
  return writes.reduce((bytes, { region }) => union(bytes, region), NOTHING);
}

/** The bytes of these writes that are known to be bad by now. */
export function failedBytes(writes: readonly PendingWrite[]): Ranges {
  return bytesOfWrites(writes.filter(({ task }) => task.failure));
}

export function isSpoiledInPlace({ kind, task }: PendingWrite): boolean {
  return kind === 'inPlace' && task.failure !== undefined;
}

/** Whether a new view of the memory may start again from the host's bytes, as if this write had not been made. */
export function canBeUndone({ kind, task }: PendingWrite): boolean {
  return !!task.failure && (kind === 'undoable' || task.failure.error instanceof AcceleratorViewRemovedError);
}

/** Ends when the writes have, and fails if one failed. A failure that is known already is thrown. */
export function whenWritten(writes: readonly PendingWrite[]): Outcome {
  if (writes.length === 0) return undefined;
  throwIfFailed(writes);
  return after(
    writes.map(({ task }) => task),
    () => throwIfFailed(writes),
  );
}
