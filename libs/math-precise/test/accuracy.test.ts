// Every function against decimal.js, on the oracle's own choice of special, hard and random arguments.
import { assertUlp, oracles } from '@tessamp/ulp';
import fc from 'fast-check';
import { describe, test } from 'vitest';
import { preciseMath } from '../src/index.js';

const { seed } = fc.readConfigureGlobal();

const INEXACT = `acos acosh asin asinh atan atan2 atanh cbrt cosh cospi erf erfc erfcinv erfinv expm1 hypot lgamma log10
  log1p phi probit rcbrt rsqrt sinh sinpi tanh tanpi tgamma`.split(/\s+/);

describe.each(Object.keys(oracles))('%s', (name) => {
  const maxUlp = INEXACT.includes(name) ? 0.501 : 0.5;

  test(`is within ${maxUlp} ULP in binary64`, () => {
    assertUlp(preciseMath[name], oracles[name], { maxUlp, samples: 600, seed });
  });

  if (!(`${name}f` in preciseMath)) return;
  test('is correctly rounded in binary32', () => {
    assertUlp(preciseMath[`${name}f`], oracles[name], { format: 'f32', maxUlp: 0.5, samples: 300, seed });
  });
});
