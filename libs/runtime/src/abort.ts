// One listener for each signal, however many launches share it: past ten, Node warns of a leak.

class Watchers extends Set<() => void> {
  handleEvent(): void {
    for (const watcher of this) watcher();
  }
}

const watchersOf = /*#__PURE__*/ new WeakMap<AbortSignal, Watchers>();

/** Calls `watcher` when the signal is aborted, unless what this gives has been called before. */
export function onAbort(signal: AbortSignal, watcher: () => void): () => void {
  const watchers = watchersOf.get(signal) ?? new Watchers();
  if (watchers.size === 0) signal.addEventListener('abort', watchers);
  watchersOf.set(signal, watchers.add(watcher));
  return () => {
    watchers.delete(watcher);
    if (watchers.size === 0) signal.removeEventListener('abort', watchers);
  };
}
