import { Decimal } from 'decimal.js';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createOracle, measure, oracles, sampleInputs, ulp, ulpDistance } from '../src/index.js';

const rounded = (name, args, format = 'f64') => oracles[name].expected(args, format).map((one) => one?.value);
const Wide = Decimal.clone({ precision: 60 });
const PI = Wide.acos(-1);

describe('oracles', () => {
  it('cover the 68 functions and frac', () => {
    expect(Object.keys(oracles)).toHaveLength(69);
  });

  it.each(Object.keys(oracles))('%s decides special and random inputs, alike in both formats', (name) => {
    const oracle = oracles[name];
    const dependsOnFormat = ['nextafter', 'fpclassify', 'isnormal'].includes(name);
    for (const args of sampleInputs(oracle, { format: 'f32', samples: 16, seed: 1 })) {
      const [single] = oracle.expected(args, 'f32');
      const [double] = oracle.expected(args, 'f64');
      if (!single || dependsOnFormat || oracle.outputs[0].discrete) continue;
      if (single.special) expect(Math.fround(double.value), `${args}`).toBe(single.value);
      else expect(Math.abs((double.value - single.value) / single.ulp - single.offset), `${args}`).toBeLessThan(2e-6);
    }
  });

  // The engine's functions are an independent check to a few ULP.
  const engine =
    'acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p log2 sin sinh tan tanh';
  it.each(engine.split(' '))('%s agrees with Math', (name) => {
    const { maxUlp, wrongSpecials } = measure(Math[name], oracles[name], { samples: 60, seed: 2 });
    expect(maxUlp).toBeLessThan(3);
    expect(wrongSpecials).toEqual([]);
  });

  it('agree to the last bit with the arithmetic that IEEE 754 defines', () => {
    fc.assert(
      fc.property(fc.double(), fc.double(), (x, y) => {
        expect(rounded('sqrt', [x])).toEqual([Math.sqrt(x)]);
        expect(rounded('fma', [x, y, -0])).toEqual([x * y]);
        expect(rounded('fma', [x, 1, y])).toEqual([x + y]);
        expect(rounded('pow', [x, -1])).toEqual([1 / x]);
        expect(rounded('pow', [x, 2])).toEqual([x * x]);
      }),
    );
  });

  it.each([
    ['tgamma', [0.5], PI.sqrt()],
    ['tgamma', [-1.5], PI.sqrt().times(4).div(3)],
    ['tgamma', [23], new Wide('1124000727777607680000')],
    ['lgamma', [-0.5], PI.sqrt().times(2).ln()],
    ['sinpi', [0.25], Wide.sqrt(0.5)],
    ['tanpi', [0.125], Wide.sqrt(2).minus(1)],
    ['atan2', [-0, -1], PI.neg()],
    ['exp10', [0.5], Wide.sqrt(10)],
    ['rcbrt', [-2], Wide.cbrt(-0.5)],
    ['scalb', [3, 0.5], Wide.sqrt(18)],
  ])('%s(%s) has its closed form', (name, args, value) => {
    expect(rounded(name, args)[0]).toBe(value.toNumber());
  });

  it('give the integral of the Gaussian, and invert it, into the far tail', () => {
    // The trapezoid rule on erfc(x) = (2x/π) e^(-x²) ∫ e^(-t²) / (t² + x²) dt has an error near e^(-2πx/h).
    const integral = (x) => {
      const square = new Wide(x).pow(2);
      let sum = Wide.div(0.5, square);
      for (let t = 1 / 32; t < 9; t += 1 / 32) sum = sum.plus(Wide.exp(-t * t).div(square.plus(t * t)));
      return sum.times(square.neg().exp()).times(x).div(PI.times(16));
    };
    for (const x of [0.5, 2, 4.25, 4.5, 26]) {
      const tail = integral(x);
      expect(rounded('erfc', [x])).toEqual([tail.toNumber()]);
      expect(rounded('erf', [-x])).toEqual([tail.minus(1).toNumber()]);
      expect(ulpDistance(rounded('erfcinv', [tail.toNumber()])[0], x)).toBeLessThanOrEqual(1);
    }
    expect(ulpDistance(rounded('probit', rounded('phi', [-30]))[0], -30)).toBe(0);
    expect(ulpDistance(rounded('erfinv', rounded('erf', [0.25]))[0], 0.25)).toBeLessThanOrEqual(1);
  });

  it.each([
    ['erfcinv', 0.5],
    ['erfcinv', 1.5],
    ['erfinv', 0.5],
    ['probit', 0.25],
    ['sinpi', 0.25],
    ['expm1', 0.5],
    ['sin', 0.78],
  ])('%s is smooth where it changes method, at %s', (name, at) => {
    const [centre] = oracles[name].expected([at]);
    const slopes = [-ulp(at - ulp(at)), ulp(at)].map((step) => {
      const [{ value, offset, ulp: unit }] = oracles[name].expected([at + step]);
      return (value - centre.value + offset * unit - centre.offset * centre.ulp) / step;
    });
    expect(slopes[0]).toBeCloseTo(slopes[1], 4);
  });

  it('read every bit of a huge angle', () => {
    expect(rounded('sin', [1e308])[0]).toBeCloseTo(0.4533964905, 9);
  });

  it('take ties to even, and see past a near tie', () => {
    expect(rounded('exp10', [23])).toEqual([1e23]);
    expect(rounded('pow', [4097, 2], 'f32')).toEqual([16785408]);
    expect(rounded('pow', [257 * 257, 1.5], 'f32')).toEqual([Math.fround(257 ** 3)]);
    expect(rounded('exp2', [-1075])).toEqual([0]);
    expect(rounded('hypot', [3 * 3355445, 4 * 3355445], 'f32')).toEqual([Math.fround(5 * 3355445)]);
    expect(rounded('atan2', [3 * Number.MIN_VALUE, 2])).toEqual([Number.MIN_VALUE]);
    expect(rounded('exp', [2 ** -53])).toEqual([1 + 2 ** -52]);
    // Rounding to binary64 first would land on a tie and then go to even.
    expect(rounded('fma', [4097, 4097, 2 ** -40], 'f32')).toEqual([16785410]);
  });

  it('give every output, and leave open what C does', () => {
    expect(rounded('remquo', [7, 2])).toEqual([-1, 4]);
    expect(rounded('remquo', [1, 0])).toEqual([NaN, undefined]);
    expect(rounded('frexp', [-8])).toEqual([-0.5, 4]);
    expect(rounded('modf', [-2.75])).toEqual([-0.75, -2]);
    expect(rounded('lgamma', [-0])).toEqual([Infinity, -1]);
    expect(rounded('frac', [-0.25])).toEqual([0.75]);
  });

  it("ignore the user's settings of decimal.js", () => {
    Decimal.set({ precision: 2, maxE: 5 });
    expect(createOracle('cube', (x) => x.pow(3)).expected([1001])[0].value).toBe(1003003001);
    Decimal.set({ defaults: true });
  });
});

describe('ulp and ulpDistance', () => {
  it('give the spacing above a number', () => {
    expect([1, 1 - 2 ** -53, -2, 0, Number.MAX_VALUE].map((x) => ulp(x))).toEqual([
      2 ** -52,
      2 ** -53,
      2 ** -51,
      Number.MIN_VALUE,
      2 ** 971,
    ]);
    expect([1, 1e-40, -Infinity, NaN].map((x) => ulp(x, 'f32'))).toEqual([2 ** -23, 2 ** -149, Infinity, NaN]);
  });

  it('count one step for one ULP', () => {
    fc.assert(fc.property(fc.double({ min: 0, noNaN: true, max: 1e308 }), (x) => ulpDistance(x, x + ulp(x)) === 1));
    expect(ulpDistance(-(2 ** -149), 2 ** -149, 'f32')).toBe(2);
    expect([ulpDistance(0, -0), ulpDistance(NaN, NaN), ulpDistance(NaN, 1)]).toEqual([0, 0, Infinity]);
  });

  it('refuse an unknown format', () => {
    expect(() => ulp(1, 'f16')).toThrow("Expected the format 'f32' or 'f64', got f16.");
  });
});
