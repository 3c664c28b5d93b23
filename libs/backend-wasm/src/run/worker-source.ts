// The program that a worker runs. It is text, so that no bundler, minifier or coverage tool can change it.
import { CONTROL, CONTROL_BYTES, REGIONS, SIGNAL, THREADS } from '@tessamp/simd';

/** What the pool sends: first the memory and the thread's number, and then modules as they come and go. */
export interface WorkerMessage {
  readonly start?: { readonly memory: WebAssembly.Memory; readonly thread: number };
  readonly added: readonly (readonly [id: number, module: WebAssembly.Module])[];
  readonly removed: readonly number[];
}

/** Reads of one word before a thread sleeps: some tens of microseconds, which bridges launches in a loop. */
export const SPINS = 10_000;

/** Each claim takes this share of what is left for a thread: long runs at first, and short ones to end together. */
export const CLAIMS_PER_THREAD = 8;

/**
 * A worker marks itself busy and then checks that the launch is still open; the host closes the launch and then
 * waits for the busy. So a worker may come late, or never. It returns to its event loop only for a missing module.
 */
export function workerSource(): string {
  const word = (offset: number): number => offset / 4;
  return `'use strict';
const port = globalThis.process?.getBuiltinModule?.('node:worker_threads').parentPort ?? globalThis;
const variants = new Map();
let memory, words, thread, line, served = 0;

function work() {
  const regions = [];
  for (let k = 0; k < words[${word(CONTROL.regionCount)}]; k++) {
    const address = ${REGIONS.start} + k * words[${word(CONTROL.regionBytes)}];
    const run = variants.get(words[(address + ${REGIONS.variant}) / 4]);
    if (!run) return false;
    regions.push({ run, address, start: regions[k - 1]?.end ?? 0, end: words[(address + ${REGIONS.chunksToEnd}) / 4] });
  }
  const frame = words[${word(CONTROL.frames)}] + thread * words[${word(CONTROL.frameBytes)}];
  const total = regions.at(-1).end;
  const claims = ${CLAIMS_PER_THREAD} * (words[${word(CONTROL.helpers)}] + 1);
  for (let at = 0, chunk = 0, end = 0; Atomics.load(words, ${word(CONTROL.signal)}) !== ${SIGNAL.stop}; chunk++) {
    if (chunk === end) {
      const count = Math.max(Math.floor((total - Atomics.load(words, ${word(CONTROL.nextChunk)})) / claims), 1);
      chunk = Atomics.add(words, ${word(CONTROL.nextChunk)}, count);
      end = chunk + count;
    }
    if (chunk >= total) break;
    while (chunk >= regions[at].end) at++;
    regions[at].run(frame, thread, regions[at].address, chunk - regions[at].start);
    words[line + ${word(THREADS.answered)}] = 1;
  }
  return true;
}

function serve() {
  for (let ready = true; ready; ) {
    let open = Atomics.load(words, ${word(CONTROL.openLaunch)});
    for (let spin = 0; spin < ${SPINS} && (open === 0 || open === served); spin++) {
      open = Atomics.load(words, ${word(CONTROL.openLaunch)});
    }
    if (open === 0 || open === served) {
      Atomics.wait(words, ${word(CONTROL.openLaunch)}, open);
      continue;
    }
    Atomics.store(words, line + ${word(THREADS.busy)}, 1);
    try {
      if (Atomics.load(words, ${word(CONTROL.openLaunch)}) === open && thread <= words[${word(CONTROL.helpers)}]) {
        ready = work();
      }
    } catch {
      Atomics.store(words, ${word(CONTROL.failedThread)}, -1);
      Atomics.store(words, ${word(CONTROL.signal)}, ${SIGNAL.stop});
    }
    if (ready) served = open;
    Atomics.store(words, line + ${word(THREADS.busy)}, 0);
    Atomics.notify(words, line + ${word(THREADS.busy)});
    if (Atomics.load(words, ${word(CONTROL.announce)})) port.postMessage(0);
  }
}

port.onmessage = ({ data: { start, added, removed } }) => {
  if (start) {
    ({ memory, thread } = start);
    words = new Int32Array(memory.buffer, 0, ${word(CONTROL_BYTES)});
    line = (${THREADS.start} + thread * ${THREADS.bytes}) / 4;
    port.postMessage(0);
  }
  for (const id of removed) variants.delete(id);
  for (const [id, module] of added) variants.set(id, new WebAssembly.Instance(module, { env: { memory } }).exports.run);
  serve();
};`;
}
