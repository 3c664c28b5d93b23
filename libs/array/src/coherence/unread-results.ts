// Results for a user's memory that the host has not asked for. Small ones are fetched at the next await, if their
// device could not deliver them sooner. Large ones stay, and earn a notice if the program ends without fetching any.
import { EVERYTHING } from '../memory/host.js';
import { notify } from '../notices.js';
import { type Ranges, RangeSet } from '../ranges.js';
import { ended, isPending, type Outcome } from '../task.js';
import { noteDelivery } from './watch.js';

export interface ResultHolder {
  unreadIn(region: Ranges): Ranges;
  writeBack(region: Ranges): Outcome;
}

const small = /*#__PURE__*/ new Map<ResultHolder, RangeSet>();
let delivering: Outcome;
/** Whether each large result has since been the input of another launch, which suggests that it is an intermediate. */
const large = /*#__PURE__*/ new Map<ResultHolder, boolean>();
const program = { hasRead: false, hasFetchedLarge: false, isWatchingExit: false };

export function deliverAtNextAwait(holder: ResultHolder, region: Ranges): void {
  let regions = small.get(holder);
  if (!regions) small.set(holder, (regions = new RangeSet()));
  regions.add(region);
}

/** Starts fetching the small results that are waiting. Ends when they have arrived, with any that were on their way. */
export function deliverSmallResults(): Outcome {
  if (small.size > 0) {
    const waiting = [...small];
    small.clear();
    noteDelivery();
    delivering = ended([delivering, ...waiting.map(([holder, regions]) => holder.writeBack(regions.toRanges()))]);
  }
  return isPending(delivering) ? delivering : undefined;
}

export function noteLargeResult(holder: ResultHolder): void {
  if (program.hasFetchedLarge) return;
  large.set(holder, false);
  if (!program.isWatchingExit) globalThis.process?.once?.('exit', checkAtExit);
  program.isWatchingExit = true;
}

export function noteUseAsInput(holder: ResultHolder): void {
  if (large.get(holder) === false) large.set(holder, true);
}

/** The host has asked for results of this data. */
export function noteFetch(holder: ResultHolder): void {
  program.hasRead = true;
  if (!large.has(holder)) return;
  program.hasFetchedLarge = true;
  large.clear();
}

/** No device has a copy of this data any more. */
export function forgetResults(holder: ResultHolder): void {
  small.delete(holder);
  large.delete(holder);
}

function checkAtExit(): void {
  for (const [holder, wasInput] of large) {
    if (!(wasInput && program.hasRead) && holder.unreadIn(EVERYTHING).length > 0) notify('unfetched');
  }
}
