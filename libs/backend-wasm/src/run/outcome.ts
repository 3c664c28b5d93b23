// Reads what a launch has left for the host: the lines that it printed, and the failure that ended it.
import { deliverReport, MAX_PRINTED_LINES, reportDropped, type ScalarType } from '@tessamp/ir';
import { AmpError } from '@tessamp/lang';
import { CONTROL, FAILURE, scratchOffset } from '../layout.js';
import type { Program } from '../plan/program.js';
import type { Heap } from './heap.js';

export function logBytes({ logRecordBytes }: Program): number {
  return (MAX_PRINTED_LINES + 1) * logRecordBytes;
}

/** Prints the log, and gives the first error in it. */
export function deliverLog({ words, doubles }: Heap, { sites, logRecordBytes }: Program): Error | undefined {
  const count = (words[CONTROL.logCount / 4]! >>> 0) + words[CONTROL.logCount / 4 + 1]! * 2 ** 32;
  const kept = Math.min(count, MAX_PRINTED_LINES) + words[CONTROL.logSpare / 4]!;
  // A copy, since the sink is the user's and may launch again.
  const start = (words[CONTROL.log / 4]! >>> 0) / 8;
  const log = doubles.slice(start, start + (kept * logRecordBytes) / 8);
  let failure: Error | undefined;
  for (let at = 0; at < log.length; at += logRecordBytes / 8) {
    const report = sites[log[at]!]!;
    const error = deliverReport(report, log.subarray(at + 1, at + 1 + report.args.length));
    failure ??= error;
  }
  reportDropped(count - kept);
  return failure;
}

export function workerLost(cause?: unknown): AmpError {
  const message =
    'A worker thread of the wasm accelerator died during the launch, so its results are incomplete. Launch it again.';
  return new AmpError(message, 'backend-failure', { cause });
}

/** `frame` is that of the thread that failed. */
export function readFailure({ memory }: Heap, { kernel, sites }: Program, frame: number): Error {
  const record = new DataView(memory.buffer, frame + scratchOffset(kernel.buffers.length));
  const site = sites[record.getInt32(FAILURE.site, true)]!;
  const lane = [0, 1, 2, 3].find((k) => record.getInt32(FAILURE.lanes + 4 * k) !== 0)!;
  const read = ({ type }: { type: ScalarType }, n: number): number => {
    const at = FAILURE.values + n * FAILURE.valueBytes + lane * (type === 'f64' ? 8 : 4);
    if (type === 'f64' || type === 'f32')
      return type === 'f64' ? record.getFloat64(at, true) : record.getFloat32(at, true);
    return type === 'i32' ? record.getInt32(at, true) : record.getUint32(at, true) % (type === 'bool' ? 2 : Infinity);
  };
  return deliverReport(site, site.args.map(read))!;
}
