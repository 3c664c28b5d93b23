import { describe, expect, it } from 'vitest';
import { expectNoFailure, requireChromium, runInChromium, runInNode, SUITE_MILLISECONDS } from './harness.js';

describe('the whole suite', { timeout: SUITE_MILLISECONDS }, () => {
  it.each(['reference', 'wasm'])('passes on %s, with nothing unsupported', async (name) => {
    const report = await runInNode(name);
    expect(expectNoFailure(report)).toEqual([]);
    expect(report.accelerators[0]!.devicePath).toBe(name);
  });

  it.for([true, false])('passes on wasm in Chromium, with isolation %s', async (isolated, context) => {
    requireChromium(context);
    const report = await runInChromium('wasm', { isolated });
    expect(expectNoFailure(report)).toEqual([]);
    expect(report.environment).toMatch(/Chrome/);
    expect(/isolated/.test(report.accelerators[0]!.description)).toBe(!isolated);
  });
});
