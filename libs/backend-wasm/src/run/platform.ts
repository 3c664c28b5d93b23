// What Node and browsers each offer for threads.
import type { WorkerMessage } from './worker-source.js';

export interface Thread {
  post(message: WorkerMessage): void;
  /** Whether it keeps the process running. */
  hold(held: boolean): void;
  terminate(): void;
}

export interface ThreadEvents {
  onMessage(): void;
  onDeath(cause: unknown): void;
}

export interface Platform {
  readonly cores: number;
  /** Absent where memory cannot be shared. */
  readonly spawn: ((source: string, events: ThreadEvents) => Thread) | undefined;
  /** A page's own thread may not call `Atomics.wait`. */
  readonly canSleep: boolean;
  /** In a browser, a worker does not start while the thread that made it is blocked. */
  readonly startsWhileBlocked: boolean;
}

export function detectPlatform(): Platform {
  const os = globalThis.process?.getBuiltinModule?.('node:os');
  if (os) return { cores: os.availableParallelism(), spawn: spawnInNode, canSleep: true, startsWhileBlocked: true };
  const threaded = globalThis.crossOriginIsolated && 'SharedArrayBuffer' in globalThis && 'Worker' in globalThis;
  return {
    cores: globalThis.navigator?.hardwareConcurrency ?? 1,
    spawn: threaded ? spawnInBrowser : undefined,
    canSleep: 'DedicatedWorkerGlobalScope' in globalThis,
    startsWhileBlocked: false,
  };
}

function spawnInNode(source: string, { onMessage, onDeath }: ThreadEvents): Thread {
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  // The parent's flags and NODE_OPTIONS may load things that a worker has no use for, or cannot load. Its
  // own code is a few lines, for which Node would set aside 128 MiB of addresses.
  const worker = new Worker(source, { eval: true, execArgv: [], env: {}, resourceLimits: { codeRangeSizeMb: 16 } });
  worker
    .on('message', onMessage)
    .on('error', onDeath)
    .on('exit', () => onDeath(undefined));
  worker.unref();
  return {
    post: (message) => worker.postMessage(message),
    hold: (held) => (held ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
}

function spawnInBrowser(source: string, { onMessage, onDeath }: ThreadEvents): Thread {
  const url = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
  const worker = new Worker(url);
  URL.revokeObjectURL(url);
  worker.onmessage = onMessage;
  worker.onerror = worker.onmessageerror = onDeath;
  return { post: (message) => worker.postMessage(message), hold: () => {}, terminate: () => worker.terminate() };
}
