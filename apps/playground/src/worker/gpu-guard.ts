// Keeps a program from holding the GPU. Nothing can interrupt a shader, and the browser draws the page with the same
// device, so ending the worker is not enough: whatever is submitted must end by itself.
import { backendOf } from '@tessamp/runtime/internal';
import type { Accelerator } from 'tessamp';
import { MAX_STEPS, OUT_OF_STEPS, withStepBudget } from './step-budget.js';

type Backend = ReturnType<typeof backendOf>;

/** The steps that a slow device takes in under a second, and the number of work-items that it has going at once. */
const HARDWARE = { steps: 2 ** 35, workItems: 2 ** 14 };
const SOFTWARE = { steps: 2 ** 29, workItems: 2 ** 5 };
/** Once doubling the steps costs this much, the next attempt would hold the device for two seconds, and trip a watchdog. */
const MAX_GROWTH_MILLISECONDS = 500;

const REMARK = 'The playground counts the steps of each loop here, so that an endless one cannot freeze the page.';

export class GpuGuard {
  /** The error of the first launch that ran out of steps in this attempt, even if the program caught it. */
  failure: Error | undefined;
  readonly #guarded = new WeakSet<Backend>();
  /** Where each device's work-items in this attempt tell each other that one ran out. */
  readonly #flags = new Map<Backend, unknown>();
  readonly #pending = new Set<{ cancel(): void }>();
  #scale = 1;
  #isAtMost = false;
  #lastMilliseconds = Infinity;

  watch(accelerator: Accelerator): Accelerator {
    const { devicePath } = accelerator;
    if (devicePath !== 'webgpu' && devicePath !== 'gpujs') return accelerator;
    const backend = backendOf(accelerator);
    if (this.#guarded.has(backend)) return accelerator;
    this.#guarded.add(backend);
    if (devicePath === 'webgpu') this.#limitSteps(backend);
    else runInPasses(backend);
    return accelerator;
  }

  /**
   * Doubles the steps after an attempt that ran out, unless that would hold the device for too long. It goes by the
   * growth between attempts, since compiling and the program's own work are no part of that.
   */
  allowMore(milliseconds: number): boolean {
    if (this.#isAtMost || milliseconds - this.#lastMilliseconds > MAX_GROWTH_MILLISECONDS) return false;
    this.#lastMilliseconds = milliseconds;
    this.#scale *= 2;
    this.failure = undefined;
    this.#flags.clear();
    return true;
  }

  #limitSteps(backend: Backend): void {
    const compile = backend.compile.bind(backend);
    const dispatch = backend.dispatch.bind(backend);
    const explain = backend.explain!.bind(backend);
    const { steps, workItems } = backend.capabilities.isEmulated ? SOFTWARE : HARDWARE;
    /** The programs that have a budget. */
    const budgeted = new Map<unknown, { tile: readonly number[] | undefined; hasFlag: boolean }>();
    /** With the flag, only the work-items that have started can use up their steps. Without it, all of them can. */
    const limitFor = (program: unknown, domain: readonly number[]): number => {
      const { tile = [], hasFlag } = budgeted.get(program)!;
      const together = (hasFlag ? tile : domain).reduce((a, b) => a * b, 1);
      return Math.min(Math.ceil((steps * this.#scale) / Math.max(together, workItems)), MAX_STEPS);
    };

    backend.compile = (kernel) => {
      const bounded = withStepBudget(kernel);
      const program = compile(bounded);
      const hasFlag = bounded.buffers.length > kernel.buffers.length;
      if (bounded !== kernel) budgeted.set(program, { tile: kernel.tile, hasFlag });
      return program;
    };
    backend.explain = (program, launch) => {
      if (!budgeted.has(program)) return explain(program, launch);
      const parameters = [...launch.parameters, limitFor(program, launch.domain)];
      const { remarks, code } = explain(program, { ...launch, parameters });
      return { remarks: [...remarks, REMARK], code };
    };
    backend.dispatch = (program, launch) => {
      if (!budgeted.has(program)) return dispatch(program, launch);
      const limit = limitFor(program, launch.domain);
      const parameters = [...launch.parameters, limit];
      const buffers = budgeted.get(program)!.hasFlag ? [...launch.buffers, this.#flagOn(backend)] : launch.buffers;
      const pending = dispatch(program, { ...launch, parameters, buffers })!;
      this.#pending.add(pending);
      const note = (error: Error): never => {
        if (!this.failure && error.message.startsWith(OUT_OF_STEPS)) {
          [this.failure, this.#isAtMost] = [error, limit === MAX_STEPS];
          // The attempt is lost, so its other launches need not be submitted.
          for (const other of this.#pending) other.cancel();
        }
        throw error;
      };
      const settled = (): Promise<void> =>
        pending
          .settled()
          .finally(() => this.#pending.delete(pending))
          .catch(note);
      return { settled, cancel: () => pending.cancel() };
    };
  }

  #flagOn(backend: Backend): unknown {
    if (!this.#flags.has(backend)) {
      this.#flags.set(backend, backend.allocate(4));
      backend.write(this.#flags.get(backend), 0, new Uint8Array(4));
    }
    return this.#flags.get(backend);
  }
}

/** `gpujs` runs a background launch's long loops in short passes, and the worker can be ended between any two. */
function runInPasses(backend: Backend): void {
  const dispatch = backend.dispatch.bind(backend);
  backend.dispatch = (program, launch) => {
    const pending = dispatch(program, { ...launch, background: true });
    if (launch.background) return pending;
    pending?.wait!(Infinity);
    return undefined;
  };
}
