// When an asynchronous launch runs at once, in place. It cannot do so in the background, where the caller's next edit
// would race with it, and a transfer would free its memory. But making its copies blocks the caller too, so a launch
// that is quicker than those leaves the event loop freer by running now.

/** Checking host data and copying it, into memory that is often new, goes at about 2.5 GB/s. */
const BYTES_PER_MILLISECOND = 2.5e6;
/** Handing a launch to another thread and back takes this long. */
const BRIEF_MILLISECONDS = 0.05;

/** What the launches since the event loop last turned have blocked it for, and what their copies would have. */
let turn: { spent: number; allowed: number; readonly ended: Promise<void> } | undefined;

/** The longest that a launch may take to run at once, if that saves moving so many bytes. */
export function allowanceFor(bytes: number): number {
  return Math.max(Math.max(turn?.allowed ?? 0, bytes / BYTES_PER_MILLISECOND) - (turn?.spent ?? 0), BRIEF_MILLISECONDS);
}

/** Counts a launch that ran at once. */
export function ranAtOnce(milliseconds: number, bytes: number): void {
  const saved = bytes / BYTES_PER_MILLISECOND;
  if (!turn && Math.max(milliseconds, saved) < BRIEF_MILLISECONDS) return;
  const defer = (globalThis.setImmediate as typeof setImmediate | undefined) ?? setTimeout;
  turn ??= { spent: 0, allowed: 0, ended: new Promise((resolve) => defer(() => resolve((turn = undefined)))) };
  turn.spent += milliseconds;
  turn.allowed = Math.max(turn.allowed, saved);
}

/** What an awaited result waits for as well, or a loop that awaits such launches would starve timers and I/O. */
export function owedTurn(): Promise<void> | undefined {
  return turn && turn.spent >= BRIEF_MILLISECONDS ? turn.ended : undefined;
}
