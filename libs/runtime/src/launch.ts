// Carries out a launch: has its data sent, dispatches it in its turn, and has its results recorded.
import {
  all,
  allowanceFor,
  allUnlessFailed,
  attempt,
  isPending,
  noteLaunch,
  type Outcome,
  type Queue,
  ranAtOnce,
} from '@tessamp/array/internal';
import { type AmpError, InvalidComputeDomainError, OutOfMemoryError, UnsupportedFeatureError } from '@tessamp/lang';
import type { Pending } from './backend.js';
import { ASYNC_FORM, cancellable, checkSignal, waitInTime } from './cancellation.js';
import { recordStores, withoutTests } from './data-ranges.js';
import { LaunchData } from './launch-data.js';
import type { Request } from './request.js';
import { Stopwatch } from './stopwatch.js';

/** `inputs` ends when what the kernel reads is known to be good. */
function dispatch(
  request: Request,
  program: unknown,
  { replicas, buffers }: LaunchData,
  inputs: Outcome,
  deadline: number,
  isAsync: boolean,
): Outcome {
  const { engine, domain, invocation } = request;
  const { device, backend } = engine;
  const launch = {
    domain,
    parameters: invocation.parameters,
    buffers,
    // The calling thread cannot both run a kernel and watch the clock.
    background: isAsync || deadline < Infinity,
    willBlock: !isAsync && device.canBlock,
    mayHold: request.isStep && !request.options.signal && deadline === Infinity,
  };
  const queues: Queue[] = [engine.launchQueue];
  for (const replica of replicas) if (replica) queues.push(replica);
  let pending: Pending | undefined;
  let cancellation: AmpError | undefined;
  // A device with a queue of its own is not kept waiting: the inputs are judged when the launch has ended.
  const running = attempt(() =>
    device.submit(queues, device.canBlock ? [inputs] : [], () => {
      if (cancellation) throw cancellation;
      inputs?.check();
      const untested = engine.followsData && !isAsync ? withoutTests(invocation, replicas) : undefined;
      recordStores(invocation, replicas);
      pending = untested
        ? backend.dispatch(engine.programFor(untested.kernel), { ...launch, parameters: untested.parameters })
        : backend.dispatch(program, launch);
      if (request.target.view.queuingMode === 'immediate') backend.flush?.();
      return pending;
    }),
  );
  const outcome = inputs ? all([inputs, running]) : running;
  if (!isPending(outcome) || !(launch.background || request.options.signal)) return outcome;
  return cancellable(request, outcome, deadline, (error) => {
    cancellation = error;
    pending?.cancel();
  });
}

/** A refusal comes before any work, so the launch's views are as they were. So does a lack of memory, in place. */
function throwIfRefused(outcome: Outcome, isInPlace: boolean): void {
  const error = outcome?.failure?.error;
  if (error instanceof UnsupportedFeatureError || error instanceof InvalidComputeDomainError) throw error;
  if (isInPlace && error instanceof OutOfMemoryError) throw error;
}

/** Sends the data that is bound, launches, and records the results. */
function carryOut(
  request: Request,
  program: unknown,
  data: LaunchData,
  deadline: number,
  isAsync: boolean,
  stopwatch: Stopwatch | undefined,
): Outcome {
  const { engine } = request;
  const blocks = !isAsync && engine.device.canBlock;
  const inputs = data.send();
  stopwatch?.lap();
  if (blocks) {
    waitInTime(inputs, request, deadline);
    inputs?.check();
    waitInTime(engine.launchQueue.tail, request, deadline);
    for (const replica of data.replicas) waitInTime(replica?.tail, request, deadline);
  }
  if (data.borrows) data.openBorrowed();
  const outcome = dispatch(request, program, data, inputs, deadline, isAsync);
  if (blocks) outcome?.wait(ASYNC_FORM);
  // A launch that timed out has failed, but its threads may not have left the user's memory yet.
  if (data.borrows) engine.launchQueue.tail?.wait(ASYNC_FORM);
  if (outcome) throwIfRefused(outcome, data.borrows);
  const delivered = allUnlessFailed(outcome, data.recordResults(outcome));
  if (blocks) delivered?.wait(ASYNC_FORM);
  return delivered;
}

/** Whether nothing stands in the way of running an asynchronous launch at once. One that can be cancelled never is. */
function isReady({ engine, options }: Request, data: LaunchData): boolean {
  if (!engine.backend.estimate || options.signal || options.timeout !== undefined) return false;
  return !isPending(engine.launchQueue.tail) && data.isReady() && data.isWithinReach(false);
}

function run(request: Request, program: unknown, deadline: number, isAsync: boolean, stopwatch?: Stopwatch): Outcome {
  const { engine, domain, invocation } = request;
  const { backend, device } = engine;
  // Earlier launches may be using the data, and it is only within reach once they have ended.
  if (device.worksInPlace && !isAsync) waitInTime(engine.launchQueue.tail, request, deadline);
  const data = new LaunchData(request);
  try {
    if (device.worksInPlace && isAsync && isReady(request, data)) {
      const saved = data.bytesSaved();
      data.bind(true);
      const launch = { domain, parameters: invocation.parameters, buffers: data.buffers, background: false };
      // A failure in place loses the host's data, and whether it does must not depend on how long a launch takes.
      const mustSucceed = !request.isStep && data.writesBorrowed();
      if (backend.estimate!(program, launch, mustSucceed) <= allowanceFor(saved)) {
        const start = performance.now();
        const outcome = carryOut(request, program, data, deadline, false, stopwatch);
        ranAtOnce(performance.now() - start, saved);
        return outcome;
      }
    }
    data.bind(device.worksInPlace && !isAsync && data.isWithinReach(true));
    return carryOut(request, program, data, deadline, isAsync, stopwatch);
  } finally {
    data.release();
  }
}

/** Throws what stops the launch from starting, and gives how it ends. Unless `isAsync`, it blocks where it can. */
export function launch(request: Request, requested: number, isAsync: boolean): Outcome {
  const { engine, domain, invocation, options } = request;
  checkSignal(options);
  const stopwatch = engine.listeners.size > 0 ? new Stopwatch(request, requested) : undefined;
  // An empty launch is compiled too, so that a kernel's errors do not wait for the first input with data in it.
  const program = engine.programFor(invocation.kernel);
  if (domain.includes(0)) return undefined;
  stopwatch?.lap();
  const deadline = options.timeout === undefined ? Infinity : engine.clock(requested) + options.timeout;
  const outcome = run(request, program, deadline, isAsync, stopwatch);
  engine.launches++;
  noteLaunch(requested, outcome);
  stopwatch?.stopAfter(outcome);
  return outcome;
}
