// Timers that also fire while the thread is blocked. The event loop rings them as usual, and a blocking wait rings
// them itself, since it keeps the event loop from running.

interface Alarm {
  /** As `performance.now()` counts. */
  readonly time: number;
  ring(): void;
}

/** A longer delay overflows `setTimeout`, which then fires at once. */
const MAX_DELAY = 2 ** 31 - 1;

const alarms = /*#__PURE__*/ new Set<Alarm>();
/** No alarm is set for earlier than this. */
let earliest = Infinity;

/** Calls `action` once `performance.now()` passes `time`, unless the function that this gives is called first. */
export function setAlarm(time: number, action: () => void): () => void {
  const clear = (): void => {
    clearTimeout(timer);
    alarms.delete(alarm);
    if (alarms.size === 0) earliest = Infinity;
  };
  const alarm: Alarm = { time, ring: () => (clear(), action()) };
  const timer = setTimeout(alarm.ring, Math.min(time - performance.now(), MAX_DELAY));
  alarms.add(alarm);
  earliest = Math.min(earliest, time);
  return clear;
}

/** A blocking wait must wake by this time, and call `ringAlarms`. */
export function nextAlarm(): number {
  return earliest;
}

export function ringAlarms(): void {
  const now = performance.now();
  if (now < earliest) return;
  earliest = Infinity;
  for (const alarm of alarms) {
    if (alarm.time <= now) alarm.ring();
    else earliest = Math.min(earliest, alarm.time);
  }
}
