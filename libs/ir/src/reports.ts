// What a running kernel tells the host, worded once for every back end.
import { KernelError } from '@tessamp/lang';
import { ABORT_MESSAGE, formatMessage, writeDebug } from '@tessamp/lang/internal';
import type { Access, Report } from './types.js';
import { describePosition, locate } from './source.js';

/** Lines that one launch may print. A back end counts the rest, and gives the count to `reportDropped`. */
export const MAX_PRINTED_LINES = 10_000;

/** An access's indices or lengths, in the dimensions that the user knows of. */
export function shownOf<T>(access: Access, list: ArrayLike<T>): T[] {
  return Array.from(list).slice(0, access.indices.length - (access.inElement ? 1 : 0));
}

/** The fault of a checked access. Its arguments are the indices and then the lengths. */
export function outOfRangeReport(access: Access): Report {
  const { name, position } = access;
  const [indices, lengths] = [shownOf(access, access.indices), shownOf(access, access.lengths)];
  const tuple = `(${indices.map(() => '%d').join(', ')})`;
  const format = `Index ${tuple} is out of range for \`${escapeFormat(name)}\`, whose extent is ${tuple}.`;
  const isArray = access.buffer.space === 'private' || position.source.text.startsWith(`${name}[`, position.start);
  const guard = isArray ? `by comparing the index with \`${name}.length\`` : `with \`${name}.extent.contains(…)\``;
  const remedy = `Guard the access, for example ${guard}, or launch over a smaller domain.`;
  return { kind: 'report', severity: 'fault', format, args: [...indices, ...lengths], remedy, position };
}

/** The error that a launch fails with when a checked access has these indices and lengths. */
export function outOfRangeError(access: Access, indices: ArrayLike<number>, lengths: ArrayLike<number>): KernelError {
  return deliverReport(outOfRangeReport(access), [...shownOf(access, indices), ...shownOf(access, lengths)])!;
}

/** Prints what a report prints, and gives the error, if any, that the launch must fail with. */
export function deliverReport(report: Report, values: ArrayLike<number>): KernelError | undefined {
  if (report.severity !== 'abort' && report.severity !== 'fault')
    writeDebug(formatMessage(report.format, values), 'output');
  return errorOf(report, values);
}

/** As `deliverReport`, but it prints nothing. */
export function errorOf(report: Report, values: ArrayLike<number>): KernelError | undefined {
  const { severity, position, remedy } = report;
  if (severity === 'abort') return new KernelError(ABORT_MESSAGE, 'abort', locate(position));
  const text = formatMessage(report.format, values);
  if (severity === 'fault') {
    return new KernelError(
      `${text}\n${describePosition(position)}${remedy ? `\n${remedy}` : ''}`,
      'out-of-range',
      locate(position),
    );
  }
  return severity === 'error' ? new KernelError(text, 'errorf', locate(position)) : undefined;
}

/** Warns that a launch printed `count` lines past the limit, if it did. */
export function reportDropped(count: number): void {
  if (count > 0) writeDebug(`${count} more lines of kernel output were dropped.`, 'warning');
}

/** Makes text safe to put in a report's format. */
export function escapeFormat(text: string): string {
  return text.replaceAll('%', '%%');
}
