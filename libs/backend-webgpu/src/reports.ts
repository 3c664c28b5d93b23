// The layout of what a launch writes to the report buffer, and how the host reads it. After the header come records
// of equal length: the first failure, then the printed lines. Each is a site's number, from 1, and its values.
import { deliverReport, effectOf, MAX_PRINTED_LINES, reportDropped } from '@tessamp/ir';
import type { Instruction, Report, ScalarType } from '@tessamp/ir';
import { SCALARS } from '@tessamp/ir/internal';
import { AmpError, type KernelError } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import { MESA_LOOP_LIMIT } from './device/loop-limit.js';

/**
 * Word numbers. `stop` tells running work-items of a failure, `claimed` gives record 0 to one of them, and `cut` says
 * that the driver ended a loop early.
 */
export const HEADER = { stop: 0, claimed: 1, lines: 2, cut: 3, words: 4 } as const;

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

/** Reads the reports of one launch, a slice at a time. */
export class ReportReader {
  readonly #layout: ReportLayout;
  readonly #parameters: readonly number[];
  #lines = 0;
  #printedError: KernelError | undefined;

  constructor(layout: ReportLayout, parameters: readonly number[]) {
    this.#layout = layout;
    this.#parameters = parameters;
  }

  /** Prints a slice's lines, and gives the error that ends the launch there, if there is one. */
  read(bytes: Uint8Array, isLast: boolean): AmpError | undefined {
    const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const wordAt = (index: number): number => data.getUint32(4 * index, true);
    if (wordAt(HEADER.cut)) return loopsCut();
    const lines = wordAt(HEADER.lines);
    for (let line = 1; line <= Math.min(lines, MAX_PRINTED_LINES - this.#lines); line++) {
      const error = this.#deliver(data, line);
      this.#printedError ??= error;
    }
    this.#lines += lines;
    const site = wordAt(HEADER.claimed) ? this.#layout.sites[wordAt(HEADER.words) - 1] : undefined;
    const isFatal = !!site && site.report.severity !== 'error';
    if (isLast || isFatal) reportDropped(this.#lines - MAX_PRINTED_LINES);
    if (isFatal) return this.#deliver(data, 0);
    // An error fails the launch even when its line was dropped, but lets the other work-items run.
    if (site) this.#printedError ??= this.#deliver(data, 0);
    return isLast ? this.#printedError : undefined;
  }

  #deliver(data: DataView, record: number): KernelError | undefined {
    const { sites, recordWords } = this.#layout;
    let next = HEADER.words + record * recordWords;
    const { report, sources } = sites[data.getUint32(4 * next++, true) - 1]!;
    const values = sources.map((source) => {
      if (!('sent' in source)) return 'constant' in source ? source.constant : this.#parameters[source.parameter]!;
      const start = next;
      next += wordsOf(source.sent);
      return data[GETTERS[source.sent]](4 * start, true);
    });
    return deliverReport(report, values);
  }
}

function loopsCut(): AmpError {
  return new AmpError(
    `This WebGPU driver ends a work-item's loops after ${MESA_LOOP_LIMIT.toLocaleString('en')} passes between them, and ` +
      'the kernel needed more, so its results would be wrong. Older versions of Mesa do that. Update the driver, ' +
      'spread the loop over more work-items or launches, or use the `wasm` accelerator.',
    'backend-failure',
  );
}
