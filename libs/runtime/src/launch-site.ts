// Says in an error where its kernel was launched. Without the build plugin, nothing else tells which function is meant.
import { after, type Task } from '@tessamp/array/internal';
import type { Kernel } from '@tessamp/ir';
import { CompileError, KernelError } from '@tessamp/lang';
import type { AnyFunction } from '@tessamp/lang/internal';

/** A frame as V8 writes it, with a name or without, and as Firefox and Safari do. */
const FRAME = /^(?:\s+at (?:async )?(?:.*? \()?|[^@]*@)(.+:\d+:\d+)\)?$/;
/** The algorithms launch on their caller's behalf. */
const NOT_THE_USERS = /^node:|[\\/]@tessamp[\\/]/;

const firstSites = /*#__PURE__*/ new WeakMap<Kernel, string | undefined>();
/** An error may be thrown again by a later launch that needed the failed one's results. */
const placed = /*#__PURE__*/ new WeakSet<Error>();

function callerOf(launcher: AnyFunction): string | undefined {
  const holder: { stack?: unknown } = {};
  (Error as { captureStackTrace?(holder: object, below: AnyFunction): void }).captureStackTrace?.(holder, launcher);
  const places = String(holder.stack)
    .split('\n')
    .map((line) => FRAME.exec(line)?.[1]);
  return places.find((place) => place && !NOT_THE_USERS.test(place));
}

function place(error: unknown, words: string, site: () => string | undefined): void {
  if (!(error instanceof CompileError || error instanceof KernelError) || placed.has(error)) return;
  placed.add(error);
  const { message, stack } = error;
  const found = message.includes(' of the function:') && site();
  if (!found) return;
  error.message = `${message}\nThe kernel was ${words} at ${found}`;
  if (typeof stack === 'string') error.stack = stack.replace(message, () => error.message);
}

/** For an error that is at hand while `launcher` is still on the stack. Gives the error. */
export function withLaunchSite(error: unknown, launcher: AnyFunction): unknown {
  place(error, 'launched', () => callerOf(launcher));
  return error;
}

/** For a launch that may fail after `launcher` has returned. Reading the stack costs more than a launch, so it is done once. */
export function noteLaunchSite(pending: Task, kernel: Kernel, launcher: AnyFunction): void {
  if (!firstSites.has(kernel)) firstSites.set(kernel, callerOf(launcher));
  after(
    [pending],
    () => pending.failure && place(pending.failure.error, 'first launched', () => firstSites.get(kernel)),
  );
}
