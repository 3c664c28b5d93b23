// Keeps a program from holding the GPU. Nothing can interrupt a shader, and the browser draws the page with the same
// device, so ending the worker is not enough: whatever is submitted must end by itself.
import { backendOf } from '@tessamp/runtime/internal';
import type { Accelerator } from 'tessamp';
import { MAX_STEPS, OUT_OF_STEPS, withStepBudget } from './step-budget.js';

type Backend = ReturnType<typeof backendOf>;

/** The steps of a whole launch at first, which a slow device takes in under a second, and how many run side by side. */
const HARDWARE = { steps: 2 ** 35, workItems: 2 ** 14 };
const SOFTWARE = { steps: 2 ** 29, workItems: 2 ** 5 };
/** Once doubling the steps costs this much, the next launch would take about two seconds, and trip a watchdog. */
const MAX_GROWTH_MILLISECONDS = 500;

const REMARK = 'The playground counts the steps of each loop here, so that an endless one cannot freeze the page.';

export class GpuGuard {
  /** The error of the first launch that ran out of steps in this attempt, even if the program caught it. */
  failure: Error | undefined;
  readonly #guarded = new WeakSet<Backend>();
  /** Where each device's launches in this attempt tell each other that one ran out. */
  readonly #culprits = new Map<Backend, unknown>();
  #scale = 1;
  #launches = 0;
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
    this.#culprits.clear();
    return true;
  }

  #limitSteps(backend: Backend): void {
    const compile = backend.compile.bind(backend);
    const dispatch = backend.dispatch.bind(backend);
    const explain = backend.explain!.bind(backend);
    const { steps, workItems } = backend.capabilities.isEmulated ? SOFTWARE : HARDWARE;
    const limitFor = (domain: readonly number[]): number => {
      const size = domain.reduce((a, b) => a * b);
      return Math.min(Math.ceil((steps * this.#scale) / Math.max(size, workItems)), MAX_STEPS);
    };
    /** The number of buffers that each program with a budget takes. */
    const budgeted = new Map<unknown, number>();

    backend.compile = (kernel) => {
      const bounded = withStepBudget(kernel);
      const program = compile(bounded);
      if (bounded !== kernel) budgeted.set(program, bounded.buffers.length);
      return program;
    };
    backend.explain = (program, launch) => {
      if (!budgeted.has(program)) return explain(program, launch);
      const parameters = [...launch.parameters, limitFor(launch.domain), 1];
      const { remarks, code } = explain(program, { ...launch, parameters });
      return { remarks: [...remarks, REMARK], code };
    };
    backend.dispatch = (program, launch) => {
      if (!budgeted.has(program)) return dispatch(program, launch);
      const limit = limitFor(launch.domain);
      const parameters = [...launch.parameters, limit, ++this.#launches];
      const buffers = [...launch.buffers, this.#culpritOn(backend)].slice(0, budgeted.get(program));
      const pending = dispatch(program, { ...launch, parameters, buffers })!;
      const note = (error: Error): never => {
        if (!this.failure && error.message.startsWith(OUT_OF_STEPS))
          [this.failure, this.#isAtMost] = [error, limit === MAX_STEPS];
        throw error;
      };
      return { settled: () => pending.settled().catch(note), cancel: () => pending.cancel() };
    };
  }

  #culpritOn(backend: Backend): unknown {
    if (!this.#culprits.has(backend)) {
      this.#culprits.set(backend, backend.allocate(4));
      backend.write(this.#culprits.get(backend), 0, new Uint8Array(4));
    }
    return this.#culprits.get(backend);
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
