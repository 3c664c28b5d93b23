// The compiler's work on one kernel. The caller may block on it, or leave it to the event loop, and change its mind.
import type { Runtime } from '../run/runtime.js';
import { compilerFailure, environmentIn, type Exit, MAX_BUILD_SECONDS, signalName } from './compiler.js';
import { FALLBACK_FLAGS } from './flags.js';
import { fs, path } from './node.js';
import type { Job, Toolchain } from './toolchain.js';
import { removeWorkspace } from './workspace.js';

const TASK = 'build a kernel';
const POLL_MILLISECONDS = 2;
/** What GCC and Clang print when they meet a fault of their own. */
const CRASHED = /internal compiler error|PLEASE submit a bug report/;

/** The builds whose compilers must not outlive the process. */
const running = new Set<Build>();
const abandonAll = (): void => running.forEach((build) => build.abandon());

export class Build {
  readonly #toolchain: Toolchain;
  readonly #runtime: Runtime;
  readonly #job: Job;
  readonly #log: string;
  #pid: number;
  readonly #fallbacks = [...FALLBACK_FLAGS];
  readonly #timer: NodeJS.Timeout;
  readonly #deadline = performance.now() + MAX_BUILD_SECONDS * 1000;
  readonly #onBuilt: (library: Buffer) => void;
  #outcome: { readonly library: Buffer } | { readonly error: unknown } | undefined;
  #listener: (() => void) | undefined;

  /** `onBuilt` is called even if nobody waits any more, so a launch that was cancelled still fills the cache. */
  constructor(toolchain: Toolchain, runtime: Runtime, sources: readonly string[], onBuilt: (library: Buffer) => void) {
    this.#toolchain = toolchain;
    this.#runtime = runtime;
    this.#onBuilt = onBuilt;
    this.#job = toolchain.prepare(sources, toolchain.flagsForKernel(sources));
    this.#log = path.join(this.#job.folder, 'log');
    this.#pid = this.#spawn([]);
    this.#timer = setInterval(() => this.#poll(0), POLL_MILLISECONDS).unref();
    if (running.size === 0) process.on('exit', abandonAll);
    running.add(this);
    this.#checkStarted();
  }

  /** Blocks for at most that long, and says whether the build has ended. */
  wait(milliseconds: number): boolean {
    if (!this.#outcome) this.#poll(milliseconds);
    return !!this.#outcome;
  }

  /** Gives the library of a build that has ended, or throws its failure. */
  result(): Buffer {
    if ('error' in this.#outcome!) throw this.#outcome.error;
    return this.#outcome!.library;
  }

  /** With `holds`, the build keeps the process running. */
  listen(listener: (() => void) | undefined, holds: boolean = false): void {
    this.#listener = listener;
    if (holds) this.#timer.ref();
    else this.#timer.unref();
  }

  abandon(reason: string = 'it was no longer needed'): void {
    if (this.#outcome) return;
    this.#runtime.kill(this.#pid);
    this.#end({ status: null, signal: null, error: reason });
  }

  #spawn(flags: readonly string[]): number {
    const { folder, args } = this.#job;
    const environment = Object.entries(environmentIn(folder)).map(([name, value]) => `${name}=${value}`);
    const command = [...this.#toolchain.compiler.command, ...args, ...flags];
    fs.rmSync(this.#log, { force: true });
    return this.#runtime.spawn([...command, null], [...environment, null], this.#log);
  }

  #checkStarted(): void {
    if (this.#pid >= 0) return;
    const reason = process.getBuiltinModule('node:util').getSystemErrorName(this.#pid);
    this.#end({ status: null, signal: null, error: `it did not start (${reason})` });
  }

  get #diagnostics(): string {
    return fs.existsSync(this.#log) ? fs.readFileSync(this.#log, 'utf8') : '';
  }

  #poll(milliseconds: number): void {
    const start = performance.now();
    const code = this.#runtime.reap(this.#pid, Math.min(milliseconds, this.#deadline - performance.now()));
    if (code > 0 && this.#fallbacks.length > 0 && CRASHED.test(this.#diagnostics)) {
      this.#pid = this.#spawn([this.#fallbacks.shift()!]);
      this.#checkStarted();
      this.wait(milliseconds - (performance.now() - start));
    } else if (code >= 256) this.#end({ status: null, signal: signalName(code - 256) });
    else if (code >= 0) this.#end({ status: code, signal: null });
    else if (performance.now() >= this.#deadline) this.abandon(`it did not end within ${MAX_BUILD_SECONDS} seconds`);
  }

  #end(exit: Omit<Exit, 'diagnostics'>): void {
    clearInterval(this.#timer);
    running.delete(this);
    if (running.size === 0) process.off('exit', abandonAll);
    try {
      if (exit.status !== 0)
        throw compilerFailure(this.#toolchain.compiler.command, TASK, { ...exit, diagnostics: this.#diagnostics });
      const library = this.#toolchain.outputOf(this.#job, TASK);
      this.#onBuilt(library);
      this.#outcome = { library };
    } catch (error) {
      this.#outcome = { error };
    }
    removeWorkspace(this.#job.folder);
    if (this.#listener) queueMicrotask(this.#listener);
  }
}
