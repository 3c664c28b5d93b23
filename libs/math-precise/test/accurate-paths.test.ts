// The programs and both machines, against decimal.js.
import { createOracle, oracles, ulp } from '@tessamp/ulp';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { signInPairs } from '../src/accurate/pair-machine.js';
import { ALL_COLUMNS, FEW_COLUMNS, signInDigits } from '../src/accurate/wide-machine.js';
import { estimatesOf, PATHS } from './paths.js';

const { seed } = fc.readConfigureGlobal();
const programOf = (name) => PATHS.find((path) => path.name === name).program;

/** `f(x, y) / 2^exponent - hi`, correctly rounded. */
function remainderOf(name, { x, y, hi, exponent }) {
  const f = (a, b) => {
    if (name === 'scalb') return b.exp2().times(a);
    return name === 'log' ? a.ln() : oracles[name].parameters.length === 2 ? a[name](b) : a[name]();
  };
  // An estimate of gamma may be of its magnitude.
  const formula = (a, b, head) => f(a, b).abs().times(Math.sign(hi)).times(a.of(-exponent).exp2()).minus(head);
  return createOracle(name, formula).expected([x, y, hi])[0].value;
}

test.each(PATHS.filter(({ label, name }) => label === name))('$name is found to 106 bits', (path) => {
  for (const estimate of estimatesOf(path, 16, seed).slice(-12)) {
    const hi = estimate.hi + estimate.lo;
    const lo = remainderOf(path.name, { ...estimate, hi });
    const step = Math.max(ulp(lo), Math.abs(hi) * 2 ** -190);
    for (const side of [1, -1]) {
      const question = { ...estimate, hi, lo: lo - side * step };
      expect(signInDigits(path.program, question, ALL_COLUMNS), JSON.stringify(question)).toBe(side);
      const shorter = [signInPairs(path.program, question), signInDigits(path.program, question, FEW_COLUMNS)];
      expect(shorter, JSON.stringify(question)).not.toContain(-side);
    }
  }
});

test.each([
  ['exp2', [10], 1024],
  ['exp10', [22], 1e22],
  ['log2', [2 ** -1074], -1074],
  ['log10', [1e22], 22],
  ['pow', [6561, 0.375], 27],
  ['pow', [81, 2.5], 59049],
  ['rcbrt', [-8], -0.5],
  ['tanpi', [2 ** 50 + 0.75], -1],
  ['tgamma', [19], 6402373705728000],
])('%s(%s) is told from a tie 2^-200 away, and not from itself', (name, [x, y = 0], hi) => {
  const signs = [-1, 0, 1].map((side) =>
    signInDigits(programOf(name), { x, y, hi, lo: side * Math.abs(hi) * 2 ** -200, exponent: 0 }, ALL_COLUMNS),
  );
  expect(signs).toEqual([1, 0, -1]);
});
