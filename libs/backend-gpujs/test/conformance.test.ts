import { expect, test } from 'vitest';
import {
  expectNoFailure,
  requireChromium,
  runInChromium,
  runInNode,
  SUITE_MILLISECONDS,
} from '../../../apps/conformance/test/harness.js';

// Each run of a gpu.js kernel is checked against the kernel class of the mode that the description names.
function expectConformance(report, mode) {
  expectNoFailure(report);
  const [{ description, results }] = report.accelerators;
  expect(description).toContain(`in ${mode} mode`);
  expect(results.filter(({ status }) => status === 'unsupported')).toEqual([]);
}

// Each mode takes a minute or two, so `webasm` has a step of its own in .ci/steps.
test('the suite passes in cpu mode', { timeout: SUITE_MILLISECONDS }, async () => {
  expectConformance(await runInNode('gpujs:cpu'), 'cpu');
});

test('the suite passes in webgl2 mode, in Chromium', { timeout: SUITE_MILLISECONDS }, async (context) => {
  requireChromium(context);
  expectConformance(await runInChromium('gpujs:webgl2'), 'webgl2');
});
