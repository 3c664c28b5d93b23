// The notices that tell a user of a likely mistake or a needless cost. Each is printed once, through the debug sink.
import { writeDebug } from '@tessamp/lang/internal';

export type Notice = 'lateEdit' | 'slowChecks' | 'unfetched' | 'conflict' | 'slowDisposal';

const NOTICES: Readonly<Record<Notice, string>> = {
  lateEdit:
    'The memory under a large view was edited directly, and launches had used it since it was last checked. If one of ' +
    'them came after the edit, it saw the old values: call `view.refresh()` after editing. If the edit was only for ' +
    'later launches, they will see it, and `refresh()` silences this notice.',
  slowChecks:
    'Checking large views for direct edits has taken over a fifth of the time in launches. Keep such data in an ' +
    '`array`, which owns its storage and is never checked: `array(view)` makes one.',
  unfetched:
    'The program ended with the results of a large view still on the accelerator, so the array under the view never ' +
    'got them. Call `view.synchronize()` or `await view.synchronizeAsync()` before you read that array.',
  conflict:
    "The memory under a view was edited directly while a kernel's results for it were unread. The edit was kept and " +
    'those results were dropped. Call `view.synchronize()` or `await view.synchronizeAsync()` before editing.',
  slowDisposal:
    '`dispose()` stopped waiting for an asynchronous launch, so its results will reach the host later. Await the ' +
    'launch first, or dispose the view with `await using`.',
};

const given = /*#__PURE__*/ new Set<Notice>();

export function notify(notice: Notice): void {
  if (given.has(notice)) return;
  given.add(notice);
  writeDebug(`tessamp: ${NOTICES[notice]}`, 'warning');
}

export function wasGiven(notice: Notice): boolean {
  return given.has(notice);
}

export function resetNotices(): void {
  given.clear();
}
