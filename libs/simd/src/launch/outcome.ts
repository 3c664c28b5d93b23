// Reads what a launch has left for the host: the lines that it printed, and the failure that ended it.
import { deliverReport, MAX_PRINTED_LINES, reportDropped, type ScalarType } from '@tessamp/ir';
import { CONTROL, FAILURE, scratchOffset } from '../layout.js';
import type { Program } from '../plan/program.js';
import type { Control } from './control.js';

export function logBytes({ logRecordBytes }: Program): number {
  return (MAX_PRINTED_LINES + 1) * logRecordBytes;
}

/** Prints the log, which `records` starts with, and gives the first error in it. */
export function deliverLog(
  { words }: Control,
  { sites, logRecordBytes }: Program,
  records: Float64Array,
): Error | undefined {
  const count = (words[CONTROL.logCount / 4]! >>> 0) + words[CONTROL.logCount / 4 + 1]! * 2 ** 32;
  const kept = Math.min(count, MAX_PRINTED_LINES) + words[CONTROL.logSpare / 4]!;
  // A copy, since the sink is the user's and may launch again.
  const log = records.slice(0, (kept * logRecordBytes) / 8);
  let failure: Error | undefined;
  for (let at = 0; at < log.length; at += logRecordBytes / 8) {
    const { report } = sites[log[at]!]!;
    const error = deliverReport(report, log.subarray(at + 1, at + 1 + report.args.length));
    failure ??= error;
  }
  reportDropped(count - kept);
  return failure;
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
