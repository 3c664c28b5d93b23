import { expect, it } from 'vitest';
import {
  expectNoFailure,
  requireChromium,
  runInChromium,
  runInNode,
  SUITE_MILLISECONDS,
} from '../../../apps/conformance/test/harness.js';
import type { Report } from '../../../apps/conformance/src/index.js';
import { describeOnDevice } from './support.js';

/** Nothing is left out but blocking, and tiles past the driver's limit. */
function expectConforming(report: Report) {
  expectNoFailure(report);
  const { description, results } = report.accelerators[0]!;
  expect(description).toMatch(/^WebGPU on /);
  const reasons = results.filter(({ status }) => status === 'unsupported').map(({ message }) => message);
  expect(reasons.filter((reason) => !/canBlock is false|maxTileSize is/.test(reason!))).toEqual([]);
}

describeOnDevice('the conformance suite on Dawn', () => {
  it('passes', async () => expectConforming(await runInNode('webgpu')), SUITE_MILLISECONDS);
});

it('passes the conformance suite in Chromium', { timeout: SUITE_MILLISECONDS }, async (context) => {
  requireChromium(context);
  expectConforming(await runInChromium('webgpu', { args: ['--enable-unsafe-webgpu'] }));
});
