import { readFileSync } from 'node:fs';
import { assertUlp, oracles } from '@tessamp/ulp';
import { build } from 'esbuild';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as named from '../src/index.js';
import { FAST_BOUNDS, javascriptMath32 } from '../src/internal.js';

const { fastMath, ...functions } = named;
const options = { format: 'f32', samples: 400, seed: fc.readConfigureGlobal().seed };

describe('fastMath', () => {
  it('has 35 functions and their aliases, each also exported by name', () => {
    const names = Object.keys(FAST_BOUNDS);
    expect(names).toHaveLength(35);
    const aliased = names.filter((name) => !name.startsWith('is'));
    expect(Object.keys(fastMath).sort()).toEqual([...names, ...aliased.map((name) => `${name}f`)].sort());
    for (const name of aliased) expect(fastMath[`${name}f`]).toBe(fastMath[name]);
    expect(functions).toEqual(fastMath);
    expect(Object.isFrozen(fastMath)).toBe(true);
  });

  it.each(Object.entries(FAST_BOUNDS))('%s keeps its bound', (name, { maxUlp, range, oracle = name }) => {
    expect(assertUlp(fastMath[name], oracles[oracle], { ...options, maxUlp, range }).maxUlp).toBeLessThanOrEqual(3.5);
  });

  it('has those bounds in its README', () => {
    const rows = readFileSync(new URL('../README.md', import.meta.url), 'utf8').split('\n');
    for (const [name, { maxUlp }] of Object.entries(FAST_BOUNDS)) {
      const cells = rows.find((row) => row.startsWith('|') && row.includes(`\`${name}\``)).split('|');
      expect(parseFloat(cells[1]), name).toBe(maxUlp);
    }
  });

  it('rounds its arguments to binary32 first, and gives binary32', () => {
    fc.assert(
      fc.property(fc.double({ min: -100, max: 100 }), fc.double({ min: -9, max: 9 }), (x, y) => {
        for (const f of [...Object.values(fastMath), ...Object.values(javascriptMath32)]) {
          const result = f(x, f === fastMath.ldexp ? 3 : y);
          expect(result).toEqual(f(Math.fround(x), f === fastMath.ldexp ? 3 : Math.fround(y)));
          if (typeof result === 'number') expect(result).toBe(Math.fround(result));
        }
      }),
      { numRuns: 30 },
    );
  });

  it('has defined results for angles past its range', () => {
    fc.assert(
      fc.property(fc.float({ min: 8192, max: 2 ** 22, maxExcluded: true, noNaN: true }), (x) => {
        const { sin, cos } = fastMath.sincos(x);
        expect([sin, cos]).toEqual([fastMath.sin(x), fastMath.cos(x)]);
        expect(Math.max(Math.abs(sin), Math.abs(cos))).toBeLessThanOrEqual(1);
        expect(Math.max(Math.abs(sin - Math.sin(x)), Math.abs(cos - Math.cos(x)))).toBeLessThan(x * 2 ** -23);
      }),
      { numRuns: 2000 },
    );
    expect([fastMath.sincos(2 ** 22), fastMath.tan(-1e30)]).toEqual([{ sin: 0, cos: 1 }, -0]);
    expect([Infinity, NaN].flatMap((x) => [fastMath.sin(x), fastMath.cos(x), fastMath.tan(x)])).toEqual(
      Array(6).fill(NaN),
    );
  });

  it('bundles one function without the others', async () => {
    const { outputFiles } = await build({
      stdin: { contents: "export { exp } from '../src/index.ts'", resolveDir: import.meta.dirname },
      conditions: ['@tessamp/source'],
      format: 'esm',
      bundle: true,
      minify: true,
      write: false,
    });
    expect(outputFiles[0].text.match(/"(fast|math)\.\w+"/g)).toEqual(['"fast.exp"']);
  });
});

describe('Math on binary32', () => {
  const { pow, cbrt, hypot, log2, log10, tanh, fmod } = javascriptMath32;

  it.each(Object.keys(javascriptMath32))('%s is within 3.5 ULP everywhere', (name) => {
    const ignoreSpecials = name === 'pow';
    assertUlp(javascriptMath32[name], oracles[name], { ...options, maxUlp: 3.5, ignoreSpecials });
  });

  it("keeps JavaScript's special cases of a power", () => {
    const values = [0, 0.25, 1, 2, 3, 2 ** 31, Infinity, NaN].flatMap((x) => [x, -x]);
    for (const x of values) for (const y of values) expect(pow(x, y), `${x} ** ${y}`).toBe(Math.fround(x ** y));
  });

  it('gives a power that fits exactly, at any scale', () => {
    const wrong = [];
    for (let y = 2; y <= 15; y++) {
      for (let odd = 1, power = 1; power < 2 ** 24; odd += 2, power = Number(BigInt(odd) ** BigInt(y))) {
        for (const twos of [Math.ceil(-149 / y), -3, 0, Math.floor(104 / y)]) {
          const [x, result] = [odd * 2 ** twos, power * 2 ** (twos * y)];
          if (pow(-x, y) !== (y % 2 ? -result : result)) wrong.push([-x, y]);
          if (y === 2 && pow(result, 0.5) !== x) wrong.push([result, 0.5]);
          if (y === 3 && cbrt(-result) !== -x) wrong.push([-result, 'cbrt']);
        }
      }
    }
    expect(wrong).toEqual([]);
  });

  it('is exact on powers of 2 and 10', () => {
    for (let k = -149; k < 128; k++) expect([pow(2, k), fastMath.exp2(k), log2(2 ** k)]).toEqual([2 ** k, 2 ** k, k]);
    for (let k = 0; k <= 10; k++) expect([pow(10, k), log10(10 ** k)]).toEqual([10 ** k, k]);
    expect([hypot(3, 4), hypot(5 * 2 ** 100, 12 * 2 ** 100), tanh(1000), tanh(-1000)]).toEqual([
      5,
      13 * 2 ** 100,
      1,
      -1,
    ]);
  });

  it('has an exact remainder for all inputs', () => {
    fc.assert(
      fc.property(fc.float(), fc.float(), (x, y) => Object.is(fmod(x, y), x % y)),
      { numRuns: 5000 },
    );
  });
});
