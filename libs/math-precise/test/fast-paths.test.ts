// Correct rounding rests on each fast path's error bound, and random inputs almost never show a bound that is too small
// in a rounded result. So every estimate is checked here, by the accurate path, which accurate-paths.test.ts checks.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { signOfResidual } from '../src/accurate/settle.js';
import { estimatesOf, PATHS } from './paths.js';

const { seed } = fc.readConfigureGlobal();

test('every inexact function but hypot has a path here, four have a quick one too, and eighteen one for binary32', () => {
  expect(PATHS).toHaveLength(37 + 4 + 18);
});

test.each(PATHS)('$label is within its bound', (path) => {
  const estimates = estimatesOf(path, 400, seed);
  expect(estimates.length).toBeGreaterThan(150);
  const isOutside = (estimate) =>
    [1, -1].some(
      (side) => signOfResidual(path.program, { ...estimate, lo: estimate.lo + side * estimate.error }) === side,
    );
  expect(estimates.filter(isOutside)).toEqual([]);
});

test.each(PATHS.filter(({ label }) => !label.startsWith('quick')))(
  '$label leaves at most one tie open, and seldom one',
  (path) => {
    const shares = estimatesOf(path, 400, seed).map(({ hi, error }) => (error === 0 ? 0 : error / Math.abs(hi)));
    shares.sort((a, b) => a - b);
    const roundoff = path.format === 'f32' ? 2 ** -24 : 2 ** -53;
    expect(shares.at(-1)).toBeLessThan(roundoff / 4);
    expect(shares[shares.length >> 1]).toBeLessThan(roundoff / 1024);
  },
);
