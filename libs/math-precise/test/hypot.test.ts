import { assertUlp, createOracle } from '@tessamp/ulp';
import fc from 'fast-check';
import { arrayView, extent, openAccelerator, parallelForEach } from 'tessamp';
import { expect, test } from 'vitest';
import { hypot, hypotf } from '../src/index.js';

const { seed } = fc.readConfigureGlobal();
const ofThree = createOracle('hypot', (x, y, z) => x.hypot(y, z));

/** Two legs whose hypotenuse is odd and one bit too long, and so an exact tie, which goes down to even. */
const legs = (m, n) => [Number(m * m - n * n), Number(2n * m * n)];
const TIE = legs(80000000n, 60000001n);
const TIE32 = legs(4000n, 1001n);

test('it takes any number of values, as Math.hypot does', () => {
  for (const values of [[], [-3], [3, 4], [1, 2, 2], [1, 1, 1, 1], [NaN, 1, -Infinity], [1, 2, NaN], [-0, 0, -0]]) {
    expect([hypot(...values), hypotf(...values)]).toEqual([Math.hypot(...values), Math.hypot(...values)]);
  }
  expect(hypot(...Array(10000).fill(1e306))).toBe(100 * 1e306);
});

test('it is correctly rounded for three values', () => {
  assertUlp(hypot, ofThree, { maxUlp: 0.5, samples: 60, seed, range: [-1e3, 1e3] });
  assertUlp(hypotf, ofThree, { maxUlp: 0.5, samples: 60, seed, range: [-1e3, 1e3], format: 'f32' });
  const extremes = [
    [5e-324, 1e-323, 2e-322],
    [1e308, 1e308, 1e308],
    [1.2e308, 1.2e308, 1e308],
    [1e-310, 1e300, 1],
  ];
  assertUlp(hypot, ofThree, { maxUlp: 0.5, inputs: extremes });
});

test('a tie goes to even, unless the smallest of values breaks it', () => {
  const below = Number(80000000n ** 2n + 60000001n ** 2n - 1n);
  expect([hypot(...TIE), hypot(0, ...TIE), hypot(Number.MIN_VALUE, ...TIE)]).toEqual([below, below, below + 2]);
  expect([hypotf(...TIE32), hypotf(...TIE32, 0), hypotf(...TIE32, 1e-45)]).toEqual([17002000, 17002000, 17002002]);
});

test.each(['reference', 'wasm'])('a kernel on %s gives the same', async (name) => {
  const rows = [
    [1, 2, 2],
    [...TIE, 0],
    [...TIE, 1e-300],
    [...TIE32, 1e-45],
    [NaN, 1, Infinity],
  ];
  const data = arrayView(Float64Array.from(rows.flat()));
  const results = arrayView(new Float64Array(4 * rows.length));
  parallelForEach((await openAccelerator(name)).defaultView, extent(rows.length), () => [
    [data, results, hypot, hypotf],
    ([i]) => {
      const [x, y, z] = [data.get(3 * i), data.get(3 * i + 1), data.get(3 * i + 2)];
      results.set(4 * i, hypot(x));
      results.set(4 * i + 1, hypot(x, y));
      results.set(4 * i + 2, hypot(x, y, z));
      results.set(4 * i + 3, hypotf(x, y, z));
    },
  ]);
  expect([...results.toArray()]).toEqual(
    rows.flatMap(([x, y, z]) => [hypot(x), hypot(x, y), hypot(x, y, z), hypotf(x, y, z)]),
  );
});
