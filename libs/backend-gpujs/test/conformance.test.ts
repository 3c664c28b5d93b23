import { expect, test } from 'vitest';
import {
  expectNoFailure,
  requireChromium,
  runInChromium,
  SUITE_MILLISECONDS,
} from '../../../apps/conformance/test/harness.js';

// The suite takes two minutes in each of the modes that Node has, so those run in .ci/steps.
test('the suite passes in webgl2 mode, in Chromium', { timeout: SUITE_MILLISECONDS }, async (context) => {
  requireChromium(context);
  const report = await runInChromium('gpujs:webgl2');
  expect(expectNoFailure(report)).toEqual([]);
  // Each run of a gpu.js kernel is checked against the kernel class of the mode that the description names.
  expect(report.accelerators[0].description).toContain('in webgl2 mode');
});
