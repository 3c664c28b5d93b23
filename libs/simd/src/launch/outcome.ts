// Reads what a launch has left for the host: the lines that it printed, and the failure that ended it.
import { deliverReport, MAX_PRINTED_LINES, reportDropped, type ScalarType } from '@tessamp/ir';
import { errorOf } from '@tessamp/ir/internal';
import { CONTROL, FAILURE, scratchOffset } from '../layout.js';
import type { Program } from '../plan/program.js';
import type { Control } from './control.js';

export function logBytes({ logRecordBytes }: Program): number {
  return (MAX_PRINTED_LINES + 1) * logRecordBytes;
}

/** How a launch ended. The failure is known before anything is printed, since the user's sink may wait for the launch. */
export interface Outcome {
  readonly failure: Error | undefined;
  readonly print?: () => void;
}

/** Reads the log, which `records` starts with. The first error in it takes the place of `failure`. */
export function readLog(
  { words }: Control,
  { sites, logRecordBytes }: Program,
  records: Float64Array,
  failure: Error | undefined,
): Outcome {
  const count = (words[CONTROL.logCount / 4]! >>> 0) + words[CONTROL.logCount / 4 + 1]! * 2 ** 32;
  const kept = Math.min(count, MAX_PRINTED_LINES) + words[CONTROL.logSpare / 4]!;
  // Copies, since the sink may launch again.
  const lines = Array.from({ length: kept }, (_, k) => {
    const at = (k * logRecordBytes) / 8;
    const { report } = sites[records[at]!]!;
    return { report, values: records.slice(at + 1, at + 1 + report.args.length) };
  });
  const error = lines.find(({ report }) => report.severity === 'error');
  return {
    failure: error ? errorOf(error.report, error.values) : failure,
    print() {
      for (const { report, values } of lines) deliverReport(report, values);
      reportDropped(count - kept);
    },
  };
}

/** `frame` starts with that of the thread that failed. */
export function readFailure({ kernel, sites }: Program, frame: DataView): Error {
  const record = scratchOffset(kernel.buffers.length);
  const { report, args, width } = sites[frame.getInt32(record + FAILURE.site, true)]!;
  let item = 0;
  while (frame.getInt32(record + FAILURE.lanes + 4 * item) === 0) item++;
  const read = ({ type }: { type: ScalarType }, n: number): number => {
    const [start, laneBytes] = args![n]![Math.floor(item / width!)]!;
    const at = start + (item % width!) * laneBytes;
    if (type === 'f64' || type === 'f32')
      return type === 'f64' ? frame.getFloat64(at, true) : frame.getFloat32(at, true);
    return type === 'i32' ? frame.getInt32(at, true) : frame.getUint32(at, true) % (type === 'bool' ? 2 : Infinity);
  };
  return deliverReport(report, report.args.map(read))!;
}
