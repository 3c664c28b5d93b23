// What a back end's tests call to run the whole suite, in Node or in headless Chromium.
import { expect } from 'vitest';
import type { Report, RunOptions } from '../src/index.js';
import { replayCommand } from '../src/report/report.js';
import { runSuite } from '../src/suite/run.js';
import type { Target } from '../src/suite/target.js';
import { type PageOptions, withPage } from './chromium.js';

export { requireChromium, withPage } from './chromium.js';

/** A time limit for a test that runs the whole suite on a software GPU. */
export const SUITE_MILLISECONDS = 600_000;

const seed = Number(process.env['TESSAMP_SEED'] ?? 1);

export function runInNode(target: string | Target, options: RunOptions = {}): Promise<Report> {
  return runSuite([target], { seed, ...options });
}

export function runInChromium(name: string, options: PageOptions & Pick<RunOptions, 'patterns'> = {}): Promise<Report> {
  const call = `main.runSuite(...${JSON.stringify([[name], { seed, patterns: options.patterns }])})`;
  return withPage({ ...options, module: "export { runSuite } from '../src/index.js';" }, (page) => page.evaluate(call));
}

/** Fails with each failed case's message and replay command. Gives the addresses of the unsupported cases. */
export function expectNoFailure(report: Report): string[] {
  const failures = report.accelerators.flatMap((accelerator) =>
    accelerator.results
      .filter(({ status }) => status === 'fail')
      .map(({ id, message }) => `${replayCommand(report, accelerator, id)}\n${message}`),
  );
  if (failures.length > 0) expect.fail(`${failures.length} case(s) failed.\n\n${failures.join('\n\n')}`);
  const results = report.accelerators.flatMap(({ results }) => results);
  expect(results.some(({ status }) => status === 'pass')).toBe(true);
  return results.filter(({ status }) => status === 'unsupported').map(({ id }) => id);
}
