// A sweep is only as good as its references and its models, so both are checked here against what lies behind them.
import { oracles, sampleInputs } from '@tessamp/ulp';
import { preciseMath } from 'tessamp';
import { expect, test } from 'vitest';
import { LIBRARIES } from '../../src/math/libraries.js';
import { canSweep, isTrueAt } from '../../src/math/sweep/index.js';
import { errorOf, REFERENCES } from '../../src/math/sweep/references.js';
import { BLOCK_SIZE, inputOf, MODEL, runsOf } from '../../src/math/sweep/runs.js';

const OUTPUTS = Object.entries(REFERENCES).flatMap(([name, references]) =>
  references.map((reference, position) => ({ name, position, reference })),
);

test('every binary32 function of one real can be swept, with all its outputs', () => {
  const unary = LIBRARIES.precise().filter(
    ({ format, oracle: { parameters } }) => format === 'f32' && parameters.length === 1 && !parameters[0].integer,
  );
  expect(unary.filter((subject) => !canSweep(subject))).toEqual([]);
  for (const { name, oracle } of unary) expect(REFERENCES[name]).toHaveLength(oracle.outputs.length);
});

test.each(OUTPUTS)(
  'the reference for output $position of $name is within its bound',
  ({ name, position, reference }) => {
    const inputs = sampleInputs(oracles[name], { format: 'f32', samples: 20, seed: 1 }).flat();
    expect(inputs.filter((x) => !isTrueAt(reference, oracles[name], position, x))).toEqual([]);
  },
);

test.each(OUTPUTS.filter(({ reference }) => !reference.isFormula))(
  'the polynomials for output $position of $name are within their bounds between their samples',
  ({ name, position, reference }) => {
    const truth = (x) => {
      const result = preciseMath[name](x);
      return typeof result === 'object' ? Object.values(result)[position] : result;
    };
    let checked = 0;
    const outside = [];
    for (let block = 7; block < 65536; block += 251) {
      let start = 0;
      for (const { length, model, error, coefficients } of runsOf(reference, block)) {
        for (let k = 1; model === MODEL.polynomial && k < length; k += (length >> 3) + 1, checked++) {
          const x = inputOf(block, start + k);
          const distance = Math.abs(coefficients.reduceRight((sum, c) => sum * k + c) - truth(x));
          if (!(distance <= error && errorOf(reference, truth(x), x) < error)) outside.push(x);
        }
        start += length;
      }
      expect(start).toBe(BLOCK_SIZE);
    }
    expect(checked).toBeGreaterThan(100);
    expect(outside).toEqual([]);
  },
);
