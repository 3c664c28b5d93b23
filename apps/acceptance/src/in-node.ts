// Runs the job in job.json, and leaves the results in results.json.
import { readFileSync, writeFileSync } from 'node:fs';
import { type Job, run } from './program.js';

export async function runInNode(): Promise<void> {
  let hasWorkerAnswered = false;
  process.on('worker', (worker) => {
    // A toolchain may have a worker too, and its first listener would keep the process alive.
    if (worker.listenerCount('message') > 0) worker.once('message', () => (hasWorkerAnswered = true));
  });
  const results = await run(JSON.parse(readFileSync('job.json', 'utf8')) as Job);
  writeFileSync('results.json', JSON.stringify({ ...results, hasWorkerAnswered }));
}
