import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { assertUlp, oracles, ulpDistance } from '@tessamp/ulp';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import * as library from '../src/index.js';
import { javascriptMath64 } from '../src/internal.js';

const { preciseMath } = library;

async function bundle(contents, minify = true) {
  const resolveDir = fileURLToPath(new URL('../src', import.meta.url));
  const options = { bundle: true, minify, format: 'esm', conditions: ['@tessamp/source'], write: false } as const;
  return (await build({ stdin: { contents, resolveDir }, ...options })).outputFiles[0].text;
}

test('preciseMath is frozen, and holds the 69 functions and their binary32 forms under their exported names', () => {
  const widthless = ['isfinite', 'isinf', 'isnan', 'isnormal', 'fpclassify'];
  const names = Object.keys(oracles).flatMap((name) => (widthless.includes(name) ? [name] : [name, `${name}f`]));
  expect(names).toHaveLength(133);
  expect(Object.keys(preciseMath).sort()).toEqual(names.sort());
  for (const name of names) expect(preciseMath[name]).toBe(library[name]);
  expect(Object.isFrozen(preciseMath)).toBe(true);
});

test('the constants name what fpclassify and ilogb return', () => {
  const { FP_ILOGB0, FP_ILOGBNAN, FP_INFINITE, FP_NAN, FP_NORMAL, FP_SUBNORMAL, FP_ZERO } = library;
  const classes = [NaN, -Infinity, -0, 1e-310, 1].map((x) => preciseMath.fpclassify(x));
  expect(classes).toEqual([FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL]);
  expect(new Set(classes).size).toBe(5);
  expect([0, NaN].map((x) => preciseMath.ilogb(x))).toEqual([FP_ILOGB0, FP_ILOGBNAN]);
});

test('a binary32 function rounds its arguments and its results', () => {
  expect(preciseMath.powf(2.2, 3.5)).toBe(15.793537139892578);
  const args = [0.7, 2.3, 0.1];
  for (const name of Object.keys(oracles).filter((name) => `${name}f` in preciseMath)) {
    const result = preciseMath[`${name}f`](...args);
    expect(result, name).toEqual(preciseMath[`${name}f`](...args.map(Math.fround)));
    for (const value of typeof result === 'object' ? Object.values(result) : [result]) {
      expect(Math.fround(value), name).toBe(Number(value));
    }
  }
});

test('ldexp does not wrap an exponent beyond 32 bits', () => {
  const exponents = [2 ** 32, -(2 ** 32), Infinity, NaN, 2.9];
  expect(exponents.map((n) => preciseMath.ldexp(3, n))).toEqual([Infinity, 0, Infinity, NaN, 12]);
});

test("the compiler's table keeps JavaScript's special cases", () => {
  const values = [NaN, Infinity, -Infinity, 0, -0, 1, -1, 0.5, -2, 3];
  for (const [name, f] of Object.entries(javascriptMath64)) {
    const engine = name === 'fmod' ? (x, y) => x % y : Math[name];
    for (const args of values.flatMap((x) => values.map((y) => [x, y]))) {
      const expected = engine(...args);
      if (expected === 0 || !Number.isFinite(expected)) expect(f(...args), `${name}(${args})`).toBe(expected);
      else expect(ulpDistance(f(...args), expected), `${name}(${args})`).toBeLessThanOrEqual(2);
    }
  }
});

test('exp alone bundles to under 6 kB gzipped', async () => {
  expect(gzipSync(await bundle("export { exp } from './index.js'")).length).toBeLessThan(6000);
});

test('a function bundles no table or program of another', async () => {
  const names = (code) =>
    [...new Set(code.match(/\b[A-Z][A-Z\d_]+(?= = )/g))].filter((name) => /PROGRAM|RATIO$|^SINES/.test(name));
  expect(names(await bundle("export { log2 } from './index.js'", false))).toEqual(['LOG2_PROGRAM']);
  expect(names(await bundle("export { erf } from './index.js'", false)).sort()).toEqual(['ERF_PROGRAM', 'ERF_RATIO']);
  expect(names(await bundle("export { floor } from './index.js'", false))).toEqual([]);
});

test.each(Object.keys(javascriptMath64).filter((name) => name !== 'pow'))(
  "the compiler's %s is within 0.501 ULP",
  (name) => {
    assertUlp(javascriptMath64[name], oracles[name], { maxUlp: 0.501, samples: 100, seed: 1 });
  },
);

test('no operation is used whose result depends on the engine', async () => {
  const code = await bundle("export * from './index.js'; export * from './internal.js'");
  const exact = /^Math\.(abs|ceil|floor|fround|max|min|sqrt|trunc|[A-Z\d]+)$/;
  expect(code.match(/Math\.\w+|\*\*/g).filter((use) => !exact.test(use))).toEqual([]);
});
