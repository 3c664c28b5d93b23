import { Decimal } from 'decimal.js';
import { describe, expect, it } from 'vitest';
import { assertUlp, createOracle, measure, oracles, sampleInputs } from '../src/index.js';

const at = (formula, ...args) => createOracle('f', formula).expected(args)[0];
const rounded = (name, ...args) => oracles[name].expected(args)[0].value;
const softplus = createOracle('softplus', (x) => x.exp().plus(1).ln());

describe('a formula that absorbs or cancels', () => {
  it('gives softplus its tail, and so fails a function that has none', () => {
    expect(softplus.expected([-200])[0].value).toBe(1.3838965267367376e-87);
    const options = { range: [-750, 700], samples: 40, seed: 1, maxUlp: 2 };
    assertUlp((x) => Math.log1p(Math.exp(x)), softplus, options);
    expect(() => assertUlp(() => 0, softplus, { inputs: [-200], maxUlp: 2 })).toThrow('expected 1.38');
  });

  it.each([
    ['1 - cos', (x) => x.cos().neg().plus(1).div(x.times(x)), 1e-300, 0.5],
    ['x - sin', (x) => x.minus(x.sin()).div(x.pow(3)), 1e-200, 1 / 6],
    ['ln(1 + x)', (x) => x.plus(1).ln(), 1e-200, 1e-200],
    ['1 - tanh', (x) => x.tanh().neg().plus(1).div(2), 150, rounded('exp', -300)],
    ['1 - erf', (x) => x.erf().neg().plus(1), 20, rounded('erfc', 20)],
    ['a large constant', (x) => x.plus('1e500').minus('1e500'), 3, 3],
    ['a small term beside a visible one', (x) => x.plus('1e300').minus('1e300').plus(1), 3, 4],
    ['a small term that is scaled up', (x) => x.exp().plus(1).ln().times(x.neg().exp()), -1500, 1],
    ['a small term that breaks a tie', (x) => x.plus(x.of(2).pow(-53)).plus(x.times(-900).exp()), 1, 1 + 2 ** -52],
    ['a branch on a small term', (x) => (x.exp().plus(1).gt(1) ? x : x.neg()), -300, -300],
    ['an overflow of decimal.js', (x) => x.neg().exp().plus(1).pow(-1), -1e300, 0],
  ])('is right for %s', (_, formula, x, value) => expect(at(formula, x).value).toBe(value));

  it.each([
    ['a term that no precision keeps', (x) => x.exp().plus(1).ln().times(x.neg().exp()), -1e5],
    ['an overflow that comes back', (x) => x.exp().ln(), 1e300],
    ['an underflow that comes back', (x) => x.exp().ln(), -1e300],
    ['a quotient of two zeros that it cannot prove', (x) => x.div(3).times(3).minus(x).pow(-1), 1],
    ['a tie that it cannot prove', (x) => x.plus(x.of(2).pow(-53)).div(7).times(7), 1],
  ])('says that it cannot decide %s', (_, formula, x) => {
    expect(() => at(formula, x)).toThrow(`The oracle cannot decide f(${x})`);
  });

  it('keeps true zeros', () => {
    const exact = { value: 0, special: true };
    expect(at((x) => x.minus(x), 0.1)).toMatchObject(exact);
    expect(at((x) => x.ln(), 1)).toMatchObject(exact);
    expect(at((x) => x.sqrt().minus(1.5), 2.25)).toMatchObject(exact);
    expect(at((x) => x.cos().minus(1), 0)).toMatchObject(exact);
    expect(at((x) => x.log(2).minus(10), 1024)).toMatchObject(exact);
    expect(at((x) => x.sin(), -0).value).toBe(-0);
    const identity = createOracle('zero', (x) => x.sin().pow(2).plus(x.cos().pow(2)).minus(1));
    expect(identity.expected([2])[0].value).toBe(0);
    expect([0, -0, 1e-320].map((y) => measure(() => y, identity, { inputs: [2] }).correctlyRounded)).toEqual([1, 1, 0]);
  });

  it('finds a product correctly rounded, ties included', () => {
    const oracle = createOracle('product', (x, y) => x.times(y));
    for (const format of ['f32', 'f64']) {
      expect(measure((x, y) => x * y, oracle, { format, samples: 60, seed: 1 }).correctlyRounded).toBe(1);
    }
    expect(oracle.expected([4097, 4097], 'f32')[0]).toMatchObject({ value: 16785408, offset: 0.5 });
  });
});

describe("a formula's functions", () => {
  const names =
    `acos acosh asin asinh atan atan2 atanh cbrt cos cosh cospi erf erfc erfcinv erfinv exp exp10 exp2 expm1 hypot
    lgamma log10 log1p log2 phi pow probit rcbrt rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma`.split(/\s+/);

  it.each(names)('%s agrees with the built-in oracle, at points and on intervals', (name) => {
    const { parameters } = oracles[name];
    const direct = createOracle(name, (x, ...rest) => x[name](...rest), parameters);
    // The argument comes through a cancellation, as an interval.
    const blurred = createOracle(
      name,
      (x, ...rest) => x.times(x.of(2).sqrt().pow(2).minus(1))[name](...rest),
      parameters,
    );
    const drawn = sampleInputs(oracles[name], { samples: 8, seed: 1 });
    // Where the special inputs are many, a spread of them is taken.
    const stride = drawn.length > 300 ? 11 : drawn.length > 50 ? 5 : 1;
    const inputs = drawn.filter((_, row) => row % stride === 0 || row >= drawn.length - 8);
    for (const [row, args] of inputs.entries()) {
      const [expected] = oracles[name].expected(args);
      // JavaScript's power differs from C's for these bases.
      if (name === 'pow' && Math.abs(args[0]) === 1 && !Number.isFinite(args[1])) continue;
      const [found] = direct.expected(args);
      expect(found.eitherZero ? Math.abs(found.value) : found.value, `${args}`).toBe(
        found.eitherZero ? Math.abs(expected.value) : expected.value,
      );
      expect(found.offset, `${args}`).toBeCloseTo(expected.offset, 4);
      const isSmooth = row >= inputs.length - 8 && expected.offset !== 0 && Math.abs(args[0]) < 1e15 && name !== 'pow';
      if (isSmooth) expect(blurred.expected(args)[0].value, `${args}`).toBe(expected.value);
    }
  });

  it('give GELU, in its tail too', () => {
    const gelu = createOracle('gelu', (x) => x.div(x.of(2).sqrt()).erf().plus(1).times(x).div(2));
    for (const x of [-32, -8, -1, 0.5, 4]) expect(gelu.expected([x])[0].value).toBe(x * rounded('phi', x));
  });

  it("keep decimal.js's long names, roundings and constructor", () => {
    expect(at((x) => x.naturalExponential().dividedBy(x.add(1)), 1).value).toBe(Math.E / 2);
    expect(at((x) => x.sqrt().floor().mod(3).toDP(2), 30).value).toBe(2);
    expect(at((x) => x.constructor.acos(-1).times(new x.constructor(2).pow(x)), 3).value).toBe(8 * Math.PI);
    expect(at((x) => (x.isZero() ? new Decimal(1) : x.sin().div(x)), 0).value).toBe(1);
  });

  it('refuse an operation whose rounding the oracle would not see', () => {
    expect(() => at((x) => new Decimal(1).div(x), 3)).toThrow(/f\(3\) failed: .*Start each operation from an argument/);
    expect(() => at((x) => Math.exp(x.toNumber()), 3)).toThrow('it returned number');
  });

  it("refuse JavaScript's arithmetic on a computed value, and let an argument be compared", () => {
    expect(() => at((x) => x.of(Math.log(1 + x.exp().toNumber())), -200)).toThrow('rounded a value');
    expect(() => at((x) => x.of(x.exp() > 1 ? 1 : 0), 1e-300)).toThrow('rounded a value');
    expect(() => at((x) => x.of(x + 1), 1)).toThrow('gave a value to an operator');
    expect(() => at((x) => x.gamma(), 1)).toThrow(/gamma is not a function.*tgamma/);
    for (const x of [-0.1, -5e-324, 1e300]) expect(at((x) => (x > 0 ? x : x.neg()), x).value).toBe(Math.abs(x));
  });

  it('name the input at which the formula failed', () => {
    expect(() => at((x) => x.plus('one'), 2)).toThrow(/f\(2\) failed: .*Invalid argument/);
  });
});
