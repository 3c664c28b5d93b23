// The public ways to launch a kernel, and to ask how one would run.
import type { CompletionFuture } from '@tessamp/array';
import { attempt, futureOf, isPending } from '@tessamp/array/internal';
import type { Extent, Index, TiledExtent } from '@tessamp/extent';
import { print } from '@tessamp/ir';
import type { TiledIndex } from '@tessamp/tiling';
import type { AcceleratorView } from './accelerator-view.js';
import { launch } from './launch.js';
import { noteLaunchSite, withLaunchSite } from './launch-site.js';
import type { LaunchOptions } from './options.js';
import { requireDefault, useDefault } from './registry.js';
import { makeRequest } from './request.js';

/** What a kernel's body may return, which is ignored. Plain `void` would let an async body through. */
export type Done = void | number | boolean;

/** A kernel that takes an `I`: `() => [[captures], (i) => {…}]`, or a bare body that uses nothing outer. */
export type KernelOf<I> = (index: I) => Done | readonly [readonly unknown[], (index: I) => Done];

/** An extent without tiles. */
export type PlainDomain<N extends number> = Extent<N> & { readonly tileExtent?: undefined };

/** The forms of a launch: over a tiled or a plain extent, with or without an accelerator view first. */
export interface Launcher<Result, Rest extends unknown[] = [options?: LaunchOptions]> {
  <N extends number>(domain: TiledExtent<N>, kernel: KernelOf<TiledIndex<NoInfer<N>>>, ...rest: Rest): Result;
  <N extends number>(domain: PlainDomain<N>, kernel: KernelOf<Index<NoInfer<N>>>, ...rest: Rest): Result;
  <N extends number>(
    view: AcceleratorView,
    domain: TiledExtent<N>,
    kernel: KernelOf<TiledIndex<NoInfer<N>>>,
    ...rest: Rest
  ): Result;
  <N extends number>(
    view: AcceleratorView,
    domain: PlainDomain<N>,
    kernel: KernelOf<Index<NoInfer<N>>>,
    ...rest: Rest
  ): Result;
}

/** How a kernel runs on an accelerator. `String(explanation)` lays it all out. */
export interface Explanation {
  /** The accelerator's description. */
  readonly accelerator: string;
  /** What the back end did with the kernel and why, in plain words. */
  readonly remarks: readonly string[];
  /** The typed IR, before the back end's passes. */
  readonly ir: string;
  /** The generated code, where the back end has any. */
  readonly code: string;
  /** All of the above as one text. */
  toString(): string;
}

/** The arguments of any form, as view, domain, kernel and options. */
function withView(given: unknown[]): unknown[] {
  const startsWithDomain = Array.isArray(given[0]) || typeof given[1] === 'function' || given.length < 3;
  return startsWithDomain ? [undefined, given[0], given[1], given[2]] : given;
}

/**
 * Runs a kernel once for each index of a domain. It runs on the given view, or where its captured arrays are, or on
 * the default accelerator. It may use the calling thread until it is done; later reads and launches see its effects.
 */
export const parallelForEach: Launcher<void> = (...given: unknown[]): void => {
  const requested = performance.now();
  const [view, domain, kernel, options] = withView(given);
  try {
    const request = makeRequest(view, domain, kernel, options, useDefault);
    const outcome = launch(request, requested, false);
    outcome?.check();
    if (!isPending(outcome)) return;
    noteLaunchSite(outcome, request.invocation.kernel, parallelForEach);
    request.engine.device.reportLater(outcome);
  } catch (error) {
    throw withLaunchSite(error, parallelForEach);
  }
};

/** As `parallelForEach`, leaving the event loop free. Every failure rejects the future, and no other. */
export const parallelForEachAsync: Launcher<CompletionFuture> = (...given: unknown[]) => {
  const requested = performance.now();
  const [view, domain, kernel, options] = withView(given);
  const outcome = attempt(() => {
    const request = makeRequest(view, domain, kernel, options, useDefault);
    const launched = launch(request, requested, true);
    if (isPending(launched)) noteLaunchSite(launched, request.invocation.kernel, parallelForEachAsync);
    return launched;
  });
  if (outcome?.failure) withLaunchSite(outcome.failure.error, parallelForEachAsync);
  return futureOf(outcome);
};

/** As `parallelForEachAsync`, for one step of a library's call. A short one may end at once, and then gives no future. */
export function launchStep(
  view: AcceleratorView,
  domain: Extent,
  kernel: unknown,
  options: LaunchOptions | undefined,
): CompletionFuture | undefined {
  const requested = performance.now();
  try {
    const request = makeRequest(view, domain, kernel, options, useDefault, true);
    const outcome = launch(request, requested, true);
    if (isPending(outcome)) noteLaunchSite(outcome, request.invocation.kernel, launchStep);
    if (outcome?.failure) withLaunchSite(outcome.failure.error, launchStep);
    return outcome && futureOf(outcome);
  } catch (error) {
    throw withLaunchSite(error, launchStep);
  }
}

/** Compiles a kernel as `parallelForEach` would, and says how it would run. Nothing runs and no data moves. */
export const explain: Launcher<Explanation> = (...given: unknown[]) => {
  const [view, domain, kernel, options] = withView(given);
  const { engine, invocation, domain: lengths } = makeRequest(view, domain, kernel, options, requireDefault);
  const { backend } = engine;
  const program = engine.programFor(invocation.kernel);
  const values = { domain: lengths, parameters: invocation.parameters };
  const { remarks: own, code } = lengths.includes(0)
    ? { remarks: ['The domain is empty, so nothing runs.'], code: '' }
    : (backend.explain?.(program, values) ?? { remarks: [], code: '' });
  const remarks = [...own, ...invocation.remarks()];
  const accelerator = backend.capabilities.description;
  const ir = print(invocation.kernel, { positions: false });
  const parts = [[accelerator, ...remarks].join('\n- '), `IR:\n${ir}`, ...(code ? [`Generated code:\n${code}`] : [])];
  return { accelerator, remarks, ir, code, toString: () => parts.join('\n\n') };
};
