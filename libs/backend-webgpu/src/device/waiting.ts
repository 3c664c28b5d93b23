// Long waits for the device, in Node. Dawn polls at every turn of the event loop, which takes a whole core, and each
// poll leaves garbage that only a full collection frees. A process with 160 MB of objects grew past 800 MB in 3 seconds.

/** A nap delays the end of a wait, so a short wait has none. */
const LONG_MILLISECONDS = 10;
const NAP_MILLISECONDS = 0.25;

let longWaits = 0;
let isNapping = false;
let cell: Int32Array | undefined;

/** Slows an event loop that has only Dawn's poll to run. It does not nap while the program has work of its own under way. */
function nap(): void {
  const resources = process.getActiveResourcesInfo();
  const immediates = resources.filter((name) => name === 'Immediate').length;
  isNapping = longWaits > 0 && immediates > 0;
  if (!isNapping) return;
  if (immediates === 1 && !resources.some((name) => name.includes('Req')))
    Atomics.wait((cell ??= new Int32Array(new SharedArrayBuffer(4))), 0, 0, NAP_MILLISECONDS);
  setImmediate(nap);
}

/** Gives the same promise. */
export function withoutSpinning<T>(wait: Promise<T>): Promise<T> {
  if (globalThis.navigator?.gpu || !globalThis.process?.getActiveResourcesInfo) return wait;
  let isLong = false;
  const timer = setTimeout(() => {
    isLong = true;
    longWaits++;
    if (!isNapping) nap();
  }, LONG_MILLISECONDS);
  const end = (): void => {
    clearTimeout(timer);
    if (isLong) longWaits--;
  };
  wait.then(end, end);
  return wait;
}
