// The workers: starting them, giving them modules, opening a launch to them, and waiting until they have left it.
import { CONTROL, SIGNAL, THREADS } from '@tessamp/simd';
import type { Heap } from './heap.js';
import type { Platform, Thread } from './platform.js';
import { SPINS, workerSource } from './worker-source.js';

export interface SharedModule {
  readonly id: number;
  readonly module: WebAssembly.Module;
}

/** Called whenever a worker leaves a background launch or dies, with the error that killed it if one did. */
export type Listener = (cause?: unknown) => void;

interface Member {
  readonly thread: Thread;
  readonly modules: Set<number>;
  removed: number[];
  hasStarted: boolean;
  /** Milliseconds for which it has been busy and has not answered. */
  silence: number;
}

/** A blocked host hears no event, so it asks a busy worker this often whether it is alive, and gives up after that long. */
const ASK_EVERY = 250;
const MAX_SILENCE = 10_000;
/** After so many have failed by themselves, the platform is taken not to allow workers. */
const MAX_CRASHES = 3;

const wordOf = (thread: number, field: number): number => (THREADS.start + thread * THREADS.bytes + field) / 4;

export class Pool {
  /** Whether any worker is known to be running. */
  hasAnswered = false;
  #listener: Listener | undefined;
  readonly #heap: Heap;
  readonly #platform: Platform;
  /** By thread number. */
  readonly #members = new Map<number, Member>();
  #launches = 0;
  #crashes = 0;

  constructor(heap: Heap, platform: Platform) {
    this.#heap = heap;
    this.#platform = platform;
  }

  get size(): number {
    return this.#members.size;
  }

  /** Starts the missing ones among the first `count` workers, and says how many of those there are. */
  start(count: number): number {
    for (let number = 1; number <= count; number++) {
      if (this.#members.has(number)) continue;
      const { spawn } = this.#platform;
      if (!spawn || this.#crashes >= MAX_CRASHES) return number - 1;
      try {
        const thread: Thread = spawn(workerSource(), {
          onMessage: () => {
            this.hasAnswered = member.hasStarted = true;
            this.#listener?.();
          },
          onDeath: (cause) => this.#members.get(number)?.thread === thread && this.#bury(number, cause),
        });
        const member: Member = { thread, modules: new Set(), removed: [], hasStarted: false, silence: 0 };
        this.#members.set(number, member);
        thread.post({ start: { memory: this.#heap.memory, thread: number }, added: [], removed: [] });
      } catch {
        // Node's permission model and a page's content security policy may each forbid workers.
        this.#crashes = MAX_CRASHES;
        return number - 1;
      }
    }
    return count;
  }

  /** The first `helpers` workers must have been started. */
  open(modules: readonly SharedModule[], helpers: number, listener?: Listener): void {
    this.#listener ??= listener;
    for (let number = 1; number <= helpers; number++) {
      const member = this.#members.get(number)!;
      member.silence = 0;
      if (modules.every(({ id }) => member.modules.has(id))) continue;
      const missing = modules.filter(({ id }) => !member.modules.has(id) && member.modules.add(id));
      member.thread.post({ added: missing.map(({ id, module }) => [id, module]), removed: member.removed });
      member.removed = [];
    }
    const { words } = this.#heap;
    words[CONTROL.helpers / 4] = helpers;
    words[CONTROL.announce / 4] = this.#listener ? 1 : 0;
    Atomics.store(words, CONTROL.openLaunch / 4, (this.#launches = (this.#launches % 2 ** 30) + 1));
    Atomics.notify(words, CONTROL.openLaunch / 4);
  }

  /** No worker joins the launch from now on. */
  close(): void {
    Atomics.store(this.#heap.words, CONTROL.openLaunch / 4, 0);
  }

  /** Whether any of the first `count` workers is still there. */
  hasAnyOf(count: number): boolean {
    return [...this.#members.keys()].some((number) => number <= count);
  }

  isIdle(): boolean {
    for (const number of this.#members.keys()) if (this.#isBusy(number)) return false;
    return true;
  }

  /** Says whether every worker was idle within that many milliseconds. */
  waitUntilIdle(timeout: number): boolean {
    for (let spin = 0, number = 1; spin < SPINS && number <= this.size; spin++) if (!this.#isBusy(number)) number++;
    if (this.isIdle()) return true;
    for (let left = timeout; ;) {
      const busy = [...this.#members.keys()].filter((number) => this.#isBusy(number));
      if (busy.length === 0) return true;
      if (left <= 0) return false;
      const start = performance.now();
      this.#sleep(busy[0]!, Math.min(ASK_EVERY, left));
      const slept = performance.now() - start;
      left -= slept;
      // Any more is time in which the whole process stood still.
      if (this.#isBusy(busy[0]!)) this.#callRoll(busy, Math.min(slept, ASK_EVERY));
    }
  }

  /** Whether the workers keep the process running. */
  hold(held: boolean): void {
    for (const { thread } of this.#members.values()) thread.hold(held);
  }

  stopListening(): void {
    this.#listener = undefined;
    this.hold(false);
  }

  forget(id: number): void {
    for (const member of this.#members.values()) if (member.modules.delete(id)) member.removed.push(id);
  }

  dispose(): void {
    for (const { thread } of this.#members.values()) thread.terminate();
    this.#members.clear();
  }

  /** Asks again for as long as any worker has not answered. */
  #callRoll(numbers: readonly number[], elapsed: number): void {
    const { words } = this.#heap;
    let asking = false;
    for (const number of numbers) {
      const member = this.#members.get(number)!;
      const silent = !Atomics.exchange(words, wordOf(number, THREADS.answered), 0) && this.#isBusy(number);
      member.silence = silent ? member.silence + elapsed : 0;
      if (member.silence > MAX_SILENCE) this.#bury(number, undefined);
      asking ||= silent;
    }
    const [from, to] = asking ? [SIGNAL.run, SIGNAL.answer] : [SIGNAL.answer, SIGNAL.run];
    Atomics.compareExchange(words, CONTROL.signal / 4, from, to);
  }

  #isBusy(number: number): boolean {
    return Atomics.load(this.#heap.words, wordOf(number, THREADS.busy)) === 1;
  }

  #sleep(number: number, milliseconds: number): void {
    if (this.#platform.canSleep)
      return void Atomics.wait(this.#heap.words, wordOf(number, THREADS.busy), 1, milliseconds);
    for (const end = performance.now() + milliseconds; this.#isBusy(number) && performance.now() < end;);
  }

  #bury(number: number, cause: unknown): void {
    const { words } = this.#heap;
    const { thread, hasStarted } = this.#members.get(number)!;
    thread.terminate();
    this.#members.delete(number);
    if (cause) this.#crashes++;
    // One that never started, as when a content security policy blocks it, has taken no part of the launch with it.
    if (Atomics.exchange(words, wordOf(number, THREADS.busy), 0) || (this.#listener && hasStarted)) {
      Atomics.store(words, CONTROL.failedThread / 4, -1);
      Atomics.store(words, CONTROL.signal / 4, SIGNAL.stop);
    }
    this.#listener?.(cause);
  }
}
