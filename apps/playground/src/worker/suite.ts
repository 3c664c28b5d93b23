// Runs the conformance suite. Its cases shut every accelerator down, which ends with this worker and touches no other.
import { htmlReport, runSuite } from '@tessamp/conformance';
import type { Task } from '../messages.js';

export const suite: Task<'suite'> = async ({ accelerators, patterns, seed }, emit) => {
  const report = await runSuite(accelerators, {
    patterns,
    seed,
    onProgress: (progress) => emit({ type: 'progress', progress }),
  });
  emit({ type: 'report', json: `${JSON.stringify(report, undefined, 2)}\n`, html: htmlReport(report) });
  return undefined;
};
