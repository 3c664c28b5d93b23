// Every function against decimal.js, on the oracle's own choice of special, hard and random arguments.
import { assertUlp, oracles } from '@tessamp/ulp';
import fc from 'fast-check';
import { describe, test } from 'vitest';
import { preciseMath } from '../src/index.js';

const { seed } = fc.readConfigureGlobal();

describe.each(Object.keys(oracles))('%s', (name) => {
  test('is correctly rounded in binary64', () => {
    assertUlp(preciseMath[name], oracles[name], { maxUlp: 0.5, samples: 600, seed });
  });

  if (!(`${name}f` in preciseMath)) return;
  test('is correctly rounded in binary32', () => {
    assertUlp(preciseMath[`${name}f`], oracles[name], { format: 'f32', maxUlp: 0.5, samples: 300, seed });
  });
});
