// Accelerators other than the one under test, and the one small kernel that cases about data need.
import { backendOf } from '@tessamp/runtime/internal';
import {
  Accelerator,
  type AcceleratorView,
  ampUninitialize,
  arrayView,
  type ArrayView,
  type Backend,
  type CompletionFuture,
  direct3dPrintf,
  extent,
  parallelForEach,
  setDebugSink,
  parallelForEachAsync,
  type Writable,
} from 'tessamp';
import type { Case, Context } from '../suite/requirement.js';
import { LARGE, table } from './data.js';

/** Adds to every element, on an accelerator. */
export function add(on: AcceleratorView, data: Writable, amount: number): void {
  parallelForEach(on, data.extent, () => [[data, amount], (i) => data.set(i, data.get(i) + amount)]);
}

/** Starts a kernel that prints a number, which shows that it ran without asking the accelerator for anything. */
export function announce(on: AcceleratorView, number: number): CompletionFuture {
  return parallelForEachAsync(on, extent(1), () => [[number, direct3dPrintf], () => direct3dPrintf('%d', number)]);
}

/** The same case on a small view and on a large one, which the rules treat differently. */
export function smallAndLarge(
  name: string,
  run: (context: Context, length: number) => Promise<void>,
): Record<string, (context: Context) => Promise<void>> {
  return {
    [`${name}-small`]: (context) => run(context, 6),
    [`${name}-large`]: (context) => run(context, LARGE + 3000),
  };
}

/** Gives what an action prints as warnings, in the place of printing it. */
export async function warningsOf(action: () => Promise<void>): Promise<string[]> {
  const warnings: string[] = [];
  const previous = setDebugSink((text) => void warnings.push(text));
  try {
    await action();
  } finally {
    setDebugSink(previous);
  }
  return warnings;
}

/** A view whose elements count from 0. */
export function grid(rows: number, columns: number): ArrayView<'i32', 2> {
  return arrayView(extent(rows, columns), Int32Array.from(table(rows * columns)));
}

export function cpuView(): AcceleratorView {
  return new Accelerator('cpu').defaultView;
}

/** A view of an accelerator with other memory than `on`. */
export function anotherView(on: AcceleratorView): AcceleratorView {
  return new Accelerator(on.accelerator.devicePath === 'reference' ? 'wasm' : 'reference').defaultView;
}

/** The bytes that an action sends to the accelerator, and those that it fetches. */
export async function traffic({ accelerator }: AcceleratorView, action: () => unknown): Promise<[number, number]> {
  const before = accelerator.statistics;
  await action();
  const after = accelerator.statistics;
  return [after.bytesUploaded - before.bytesUploaded, after.bytesDownloaded - before.bytesDownloaded];
}

/** A back end that is `real` but for `changes`. */
export function altered(real: Backend, changes: Partial<Backend>): Backend {
  return new Proxy(changes, {
    get(_, key: keyof Backend): unknown {
      const member = changes[key] ?? real[key];
      return typeof member === 'function' ? member.bind(real) : member;
    },
  }) as Backend;
}

/** Runs `action` on the real device behind an altered back end, for what a healthy device cannot be made to do. */
export async function withAltered(
  { accelerator }: Context,
  changes: (real: Backend) => Partial<Backend>,
  action: (on: AcceleratorView) => void | Promise<void>,
): Promise<void> {
  const real = backendOf(accelerator);
  const standIn = new Accelerator(altered(real, { ...changes(real), dispose: () => {} }));
  try {
    await action(standIn.defaultView);
  } finally {
    await standIn[Symbol.asyncDispose]();
  }
}

/** A case that needs the runtime as a program first finds it. */
export function fromTheStart(run: (accelerator: Accelerator, context: Context) => void | Promise<void>): Case {
  return {
    restarts: true,
    run: async (context) => {
      ampUninitialize();
      await run(await context.reopen(), context);
    },
  };
}
