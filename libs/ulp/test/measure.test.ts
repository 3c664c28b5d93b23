import { describe, expect, it } from 'vitest';
import { assertUlp, measure, oracles, sampleInputs, ulp } from '../src/index.js';

const quick = { samples: 100, seed: 1 };

describe('measure', () => {
  it('reports fractions of an ULP', () => {
    // √2 is 1.41421356237309504880…, and the nearest double 1.41421356237309514547….
    const { maxUlp, correctlyRounded } = measure(Math.sqrt, oracles.sqrt, { inputs: [2, 4] });
    expect(maxUlp).toBeCloseTo(9.667e-17 / 2 ** -52, 3);
    expect(correctlyRounded).toBe(1);
  });

  it('finds a planted error, and puts it first', () => {
    const planted = (x) => (x === 9 ? 3 + 7 * ulp(3) : Math.sqrt(x));
    const result = measure(planted, oracles.sqrt, { inputs: [1, 4, 9, 16], keep: 2 });
    expect(result).toMatchObject({ count: 4, maxUlp: 7, meanUlp: 1.75, correctlyRounded: 0.75, wrongSpecialCount: 0 });
    expect(result.worst).toHaveLength(2);
    expect(result.worst[0]).toMatchObject({ args: [9], expected: 3, error: 7 });
  });

  it('keeps wrong special values apart', () => {
    const result = measure((x) => Math.sqrt(Math.abs(x)), oracles.sqrt, { inputs: [-0, -1, 4] });
    expect(result).toMatchObject({ maxUlp: 0, wrongSpecialCount: 2 });
    expect(result.wrongSpecials.map(({ expected }) => expected)).toEqual([-0, NaN]);
  });

  it('replays from its seed', () => {
    const first = measure(Math.sinh, oracles.sinh, { samples: 30 });
    expect(measure(Math.sinh, oracles.sinh, { samples: 30, seed: first.seed })).toEqual(first);
  });

  it('compares each key of an object, and a bare number with the first output', () => {
    const swapped = (x) => ({ sin: Math.sin(x), cos: Math.sin(x) });
    expect(measure(swapped, oracles.sincos, { inputs: [1] }).worst[0].output).toBe('cos');
    expect(measure(() => 0, oracles.lgamma, { inputs: [1] })).toMatchObject({ count: 1, correctlyRounded: 1 });
    const remquo = () => ({ remainder: -0, quotient: -21 });
    expect(measure(remquo, oracles.remquo, { inputs: [[-21, 1]] }).correctlyRounded).toBe(1);
    expect(measure(Number.isNaN, oracles.isnan, quick).correctlyRounded).toBe(1);
  });

  it.each([
    [() => measure(undefined, oracles.exp), /function to measure/],
    [() => measure(Math.exp, oracles.nope), /one of `oracles`/],
    [() => measure(async () => 1, oracles.exp), /got a promise/],
    [() => measure(() => '1', oracles.exp), /got string/],
    [() => measure(Math.pow, oracles.pow, { inputs: [1] }), /2 number/],
    [() => measure(Math.exp, oracles.exp, { inputs: [] }), /at least one input/],
    [() => measure(Math.exp, oracles.exp, { samples: -1 }), /samples/],
    [() => measure(Math.exp, oracles.exp, { seed: 0.5 }), /seed/],
    [() => measure(Math.exp, oracles.exp, { range: [2, 1] }), /\[low, high\]/],
    [() => measure(Math.exp, oracles.exp, { format: 'f32', range: [0.1, 0.1], samples: 2 }), /holds f32 numbers/],
    [() => assertUlp(Math.exp, oracles.exp, {}), /maxUlp/],
  ])('refuses a wrong call (%#)', (call, message) => {
    expect(call).toThrow(message);
  });
});

describe('sampleInputs', () => {
  it('has special values, the whole exponent range and the hard places', () => {
    const xs = sampleInputs(oracles.lgamma, { seed: 1 }).flat();
    expect(xs).toEqual(expect.arrayContaining([NaN, -0, Infinity, Number.MIN_VALUE]));
    expect(new Set(xs.map((x) => Math.floor(Math.log10(Math.abs(x)) / 20))).size).toBeGreaterThan(30);
    expect(xs.filter((x) => Math.abs(x + 2.457024738) < 1e-6).length).toBeGreaterThan(4);
  });

  it('stays within the ranges and the format', () => {
    const range = [
      [1e-3, 2],
      [-50, -40],
    ];
    for (const [x, y] of sampleInputs(oracles.pow, { ...quick, format: 'f32', range })) {
      expect(x >= 1e-3 && x <= 2 && y >= -50 && y <= -40 && x === Math.fround(x)).toBe(true);
    }
  });
});

describe('assertUlp', () => {
  it('passes a correctly rounded function at 0.5', () => {
    expect(assertUlp(Math.sqrt, oracles.sqrt, { ...quick, format: 'f32', maxUlp: 0.5 }).maxUlp).toBeGreaterThan(0.4);
  });

  it('names the worst input and the seed', () => {
    expect(() => assertUlp((x) => Math.exp(x) - 1, oracles.expm1, { ...quick, maxUlp: 2 })).toThrow(
      /expm1 in f64 is off by .* ULP, expected at most 2:\n {2}expm1\(.*\) gave [^]*Replay with { seed: 1 }/,
    );
  });

  it('fails a tie that went to odd', () => {
    const options = { format: 'f32', inputs: [[4097, 2]], maxUlp: 0.5 };
    expect(() => assertUlp(() => 16785410, oracles.pow, options)).toThrow('gave 16785410, expected 16785408');
  });

  it('fails a wrong special value, unless told not to', () => {
    const options = { inputs: [[1, NaN]], maxUlp: 1 };
    expect(() => assertUlp(Math.pow, oracles.pow, options)).toThrow('pow(1, NaN) gave NaN, expected 1');
    expect(assertUlp(Math.pow, oracles.pow, { ...options, ignoreSpecials: true }).wrongSpecialCount).toBe(1);
  });
});
