// Carries out a launch: brings its data to the device, dispatches it, and records what it wrote.
import {
  after,
  all,
  attempt,
  bytesOf,
  isPending,
  type Layout,
  type Outcome,
  type Replica,
} from '@tessamp/array/internal';
import type { Kernel } from '@tessamp/ir';
import { type AmpError, InvalidComputeDomainError, type TypedArray, UnsupportedFeatureError } from '@tessamp/lang';
import type { Pending } from './backend.js';
import { ASYNC_FORM, cancellable, checkSignal, waitInTime } from './cancellation.js';
import type { Request } from './request.js';
import { Stopwatch } from './stopwatch.js';

/** Whether the launch replaces every element of the view, whose contents then need not be sent. */
function replacesAll(use: Kernel['views'][number], { lengths }: Layout, domain: readonly number[]): boolean {
  if (!use.fills || lengths.length !== domain.length) return false;
  for (let k = 0; k < domain.length; k++) if (lengths[k] !== domain[k]) return false;
  return true;
}

/** Fills `replicas`, by binding. Ends when what the kernel reads is known to be good. */
function sendInputs({ site, engine: { device }, domain, invocation, layouts }: Request, replicas: Replica[]): Outcome {
  // Making room for one view must not evict the next.
  for (const layout of layouts) layout?.storage.hold(device);
  let sound: Outcome;
  for (let k = 0; k < layouts.length; k++) {
    const layout = layouts[k];
    const use = invocation.kernel.views[k]!;
    const { binding } = use.buffer;
    if (!layout) {
      if (replicas[binding]) continue;
      const table = bytesOf(invocation.views[k] as TypedArray);
      replicas[binding] = device.allocate(Math.max(table.length, 4));
      if (table.length > 0) replicas[binding].write(0, table);
      continue;
    }
    const { storage, region } = layout;
    if (storage.kind === 'array' && !storage.home) storage.bind(site);
    const replica = (replicas[binding] = storage.replicaOn(device));
    if ((use.reads || use.writes) && !replacesAll(use, layout, domain)) storage.bring(region, replica);
    const input = use.reads ? storage.sound(region) : undefined;
    if (input) sound = all([sound, input]);
  }
  return sound;
}

function recordWrites({ domain, invocation, layouts }: Request, replicas: readonly Replica[], outcome: Outcome): void {
  for (let k = 0; k < layouts.length; k++) {
    const layout = layouts[k];
    const use = invocation.kernel.views[k]!;
    if (!layout || !use.writes) continue;
    // A launch that reads a view fails with it, so its own outcome says all there is to say.
    const replaces = use.reads || replacesAll(use, layout, domain);
    layout.storage.written(layout.region, replicas[use.buffer.binding]!, outcome, replaces);
  }
}

function dispatch(
  request: Request,
  program: unknown,
  replicas: Replica[],
  sound: Outcome,
  deadline: number,
  isAsync: boolean,
): Outcome {
  const { engine, domain, invocation } = request;
  const { device, backend } = engine;
  const launch = {
    domain,
    parameters: invocation.parameters,
    buffers: replicas.map((replica) => replica.memory),
    // The calling thread cannot both run a kernel and watch the clock.
    background: isAsync || deadline < Infinity,
  };
  let pending: Pending | undefined;
  let cancellation: AmpError | undefined;
  // A device with a queue of its own is not kept waiting: the inputs are judged when the launch has ended.
  const running = attempt(() =>
    device.submit([engine.launchQueue, ...replicas], device.canBlock ? [sound] : [], () => {
      if (cancellation) throw cancellation;
      sound?.check();
      pending = backend.dispatch(program, launch);
      if (request.site.view.queuingMode === 'immediate') backend.flush?.();
      return pending;
    }),
  );
  const outcome = sound ? all([sound, running]) : running;
  if (!isPending(outcome) || !(launch.background || request.options.signal)) return outcome;
  return cancellable(request, outcome, deadline, (error) => {
    cancellation = error;
    pending?.cancel();
  });
}

/** A refusal comes before any work, so the launch's views are as they were. */
function throwIfRefused(outcome: Outcome): void {
  const error = outcome?.failure?.error;
  if (error instanceof UnsupportedFeatureError || error instanceof InvalidComputeDomainError) throw error;
}

/** Throws what stops the launch from starting, and gives how it ends. Unless `isAsync`, blocks where it can. */
export function launch(request: Request, requested: number, isAsync: boolean): Outcome {
  const { engine, invocation, layouts, options } = request;
  checkSignal(options);
  const deadline = requested + (options.timeout ?? Infinity);
  const { device } = engine;
  const stopwatch = engine.listeners.size > 0 ? new Stopwatch(request, requested) : undefined;
  const program = engine.programFor(invocation.kernel);
  stopwatch?.lap();
  const blocks = !isAsync && device.canBlock;
  const replicas: Replica[] = [];
  let outcome: Outcome;
  try {
    const sound = sendInputs(request, replicas);
    stopwatch?.lap();
    if (blocks) {
      waitInTime(sound, options, deadline);
      sound?.check();
      waitInTime(engine.launchQueue.tail, options, deadline);
      for (const replica of replicas) waitInTime(replica.tail, options, deadline);
    }
    outcome = dispatch(request, program, replicas, sound, deadline, isAsync);
    if (blocks) outcome?.wait(ASYNC_FORM);
    if (outcome) throwIfRefused(outcome);
    recordWrites(request, replicas, outcome);
  } finally {
    device.round++;
    freeTables(invocation.kernel, layouts, replicas);
  }
  engine.launches++;
  stopwatch?.stopAfter(outcome);
  return outcome;
}

function freeTables({ views }: Kernel, layouts: Request['layouts'], replicas: (Replica | undefined)[]): void {
  for (let k = 0; k < layouts.length; k++) {
    if (layouts[k]) continue;
    const { binding } = views[k]!.buffer;
    replicas[binding]?.free();
    replicas[binding] = undefined;
  }
}
