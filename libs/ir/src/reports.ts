// What a running kernel tells the host, worded once for every back end.
import { KernelError } from '@tessamp/lang';
import { ABORT_MESSAGE, formatMessage, writeDebug } from '@tessamp/lang/internal';
import type { Access, Report } from './types.js';
import { describePosition, locate } from './source.js';

/** Lines that one launch may print. A back end counts the rest, and gives the count to `reportDropped`. */
export const MAX_PRINTED_LINES = 10_000;

export function outOfRangeError(access: Access, indices: ArrayLike<number>, lengths: ArrayLike<number>): KernelError {
  const [index, extent] = [indices, lengths].map((numbers) => `(${Array.from(numbers).join(', ')})`);
  return new KernelError(
    `Index ${index} is out of range for \`${access.name}\`, whose extent is ${extent}.\n` +
      `${describePosition(access.position)}\n` +
      'Guard the access, for example with `extent.contains(index)`, or launch over a smaller domain.',
    'out-of-range',
    locate(access.position),
  );
}

/** Prints what a report prints, and gives the error, if any, that the launch must fail with. */
export function deliverReport(report: Report, values: ArrayLike<number>): KernelError | undefined {
  const { severity, position } = report;
  if (severity === 'abort') return new KernelError(ABORT_MESSAGE, 'abort', locate(position));
  const text = formatMessage(report.format, values);
  if (severity === 'fault') {
    return new KernelError(`${text}\n${describePosition(position)}`, 'out-of-range', locate(position));
  }
  writeDebug(text, 'output');
  return severity === 'error' ? new KernelError(text, 'errorf', locate(position)) : undefined;
}

export function reportDropped(count: number): void {
  if (count > 0) writeDebug(`${count} more lines of kernel output were dropped.`, 'warning');
}

/** Makes text safe to put in a report's format. */
export function escapeFormat(text: string): string {
  return text.replaceAll('%', '%%');
}
