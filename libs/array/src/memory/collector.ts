// Helps the garbage collector find arrays that were dropped without `dispose()`. It sees only their small host
// objects, so by itself it has no reason to run while a device fills up.

/** Undisposed arrays may take this much of a device before the collector is pressed. */
const RELAXED_BYTES = 128 * 2 ** 20;
/** Under pressure, the event loop gets a turn after each this many bytes of new arrays. */
const BYTES_PER_TURN = 64 * 2 ** 20;

/** Written to, so that the allocations below are not optimised away. */
const scrap: unknown[] = [];
const ballast = /*#__PURE__*/ new WeakMap<object, ArrayBuffer>();
let bytesSinceTurn = 0;
let awaits = 0;
let isCountingAwait = false;

/**
 * V8 advances a collection as objects are allocated, and a loop over huge buffers allocates almost none. Dropping 256 MiB
 * views, such a loop peaked at eight dead buffers; with a thirty-second of their size in short-lived objects, at one.
 */
export function letCollectorAdvance(bytes: number): void {
  const slots = 1024;
  for (let left = bytes / 32; left >= slots * 8; left -= slots * 8) scrap[0] = new Array(slots);
}

/**
 * Shows the collector that `holder` keeps `bytes` of device memory alive, by giving it a buffer of that size. The
 * buffer is never touched, so it takes address space and no memory.
 */
export function addPressure(holder: object, bytes: number, bytesOnDevice: number): void {
  if (bytesOnDevice <= RELAXED_BYTES) return;
  bytesSinceTurn += bytes;
  letCollectorAdvance(bytes);
  try {
    ballast.set(holder, new ArrayBuffer(bytes));
  } catch {
    // A host that is short of address space has already collected what it could.
  }
}

export function removePressure(holder: object): void {
  ballast.delete(holder);
}

/** Finalizers run as tasks of the event loop, which awaiting a settled promise never reaches. */
export function turnForFinalizers(): Promise<void> | undefined {
  if (bytesSinceTurn < BYTES_PER_TURN) return undefined;
  bytesSinceTurn = 0;
  return new Promise((resolve) => setTimeout(resolve));
}

/** A number that is larger once the program has awaited anything. */
export function awaitCount(): number {
  if (!isCountingAwait) {
    isCountingAwait = true;
    queueMicrotask(() => {
      isCountingAwait = false;
      awaits++;
    });
  }
  return awaits;
}
