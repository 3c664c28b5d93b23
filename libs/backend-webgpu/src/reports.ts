// The layout of what a launch writes to the report buffer, and how the host reads it. After the header come records
// of equal length: the first failure, then the printed lines. Each is a site's number, from 1, and its values.
import { deliverReport, effectOf, MAX_PRINTED_LINES, reportDropped } from '@tessamp/ir';
import type { Instruction, Report, ScalarType } from '@tessamp/ir';
import { SCALARS } from '@tessamp/ir/internal';
import type { KernelError } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';

/** Word numbers. `stop` tells running work-items of a failure, and `claimed` gives record 0 to one of them. */
export const HEADER = { stop: 0, claimed: 1, lines: 2, words: 3 } as const;

export interface Site {
  readonly report: Report;
  /** Where the host finds each of its arguments. */
  readonly sources: readonly ({ constant: number } | { parameter: number } | { sent: ScalarType })[];
}

export interface ReportLayout {
  readonly sites: readonly Site[];
  readonly recordWords: number;
  readonly bytes: number;
}

const GETTERS = { i32: 'getInt32', u32: 'getUint32', bool: 'getUint32', f32: 'getFloat32', f64: 'getFloat64' } as const;

/** Whether this is a report that the work-item survives. */
export function prints(instruction: Instruction): boolean {
  return effectOf(instruction) === 'reports';
}

export function wordsOf(type: ScalarType): number {
  return elementSize(SCALARS[type].element) / 4;
}

/** Prints the launch's lines, and gives the error that it failed with. */
export function readReports(
  { sites, recordWords }: ReportLayout,
  bytes: Uint8Array,
  parameters: readonly number[],
): KernelError | undefined {
  const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const wordAt = (index: number): number => data.getUint32(4 * index, true);

  function deliver(record: number, skipErrors: boolean): KernelError | undefined {
    let next = HEADER.words + record * recordWords;
    const { report, sources } = sites[wordAt(next++) - 1]!;
    const values = sources.map((source) => {
      if (!('sent' in source)) return 'constant' in source ? source.constant : parameters[source.parameter]!;
      const start = next;
      next += wordsOf(source.sent);
      return data[GETTERS[source.sent]](4 * start, true);
    });
    return skipErrors && report.severity === 'error' ? undefined : deliverReport(report, values);
  }

  const lines = wordAt(HEADER.lines);
  let printedError: KernelError | undefined;
  for (let line = 1; line <= Math.min(lines, MAX_PRINTED_LINES); line++) {
    const error = deliver(line, false);
    printedError ??= error;
  }
  reportDropped(lines - MAX_PRINTED_LINES);
  return (wordAt(HEADER.claimed) ? deliver(0, !!printedError) : undefined) ?? printedError;
}
