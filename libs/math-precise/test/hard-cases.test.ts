// Arguments that random sampling would never draw: ties, near ties, zeros, and the seams between methods.
import { assertUlp, oracles } from '@tessamp/ulp';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { preciseMath } from '../src/index.js';
import closeCalls from './close-calls.json' with { type: 'json' };
import ties from './ties.json' with { type: 'json' };

const { nextafter } = preciseMath;
const count = (length, from = 0) => Array.from({ length }, (_, k) => from + k);
const around = (x) => [nextafter(x, -Infinity), x, nextafter(x, Infinity)];

function check(name, inputs) {
  assertUlp(preciseMath[name], oracles[name], { inputs, maxUlp: 0.5 });
}

function checkBinary32(name, inputs) {
  assertUlp(preciseMath[`${name}f`], oracles[name], { inputs, format: 'f32', maxUlp: 0.5 });
}

describe('binary64 results near a tie', () => {
  // Each is closer to a tie than its fast path can tell. Most were found by search.
  test.each(Object.entries(closeCalls))('%s takes the accurate path', (name, inputs) => check(name, inputs));

  const oddHalfUlps = [1, 3, 77, 12345].map((odd) => odd * 2 ** -53);
  test.each([
    ['exp', (tie) => tie],
    ['exp', (tie) => -tie / 2],
    ['exp2', (tie) => tie / Math.LN2],
    ['cos', (tie) => Math.sqrt(tie)],
    ['log', (tie) => 1 + 4 * tie],
    ['log', (tie) => 1 - 2 * tie],
  ])('%s is decided next to 1', (name, argumentFor) => check(name, oddHalfUlps.map(argumentFor).flatMap(around)));

  test.each(['sin', 'cos', 'tan'])('%s survives the worst cancellation in its reduction', (name) => {
    const multiples = [1, 2, 29, 58, 204551, 1018591].map((k) => (k * Math.PI) / 2);
    check(
      name,
      [6381956970095103 * 2 ** 797, ...multiples, ...around(1.6e6)].flatMap((x) => [x, -x]),
    );
  });

  test.each(['exp', 'exp2', 'exp10'])('%s rounds subnormal results once', (name) => {
    const logOfTwo = { exp: Math.LN2, exp2: 1, exp10: Math.log10(2) }[name];
    check(
      name,
      [-1075, -1074.5, -1074, -1023.3, -1022.4, -1022, 1024].flatMap((power) => around(power * logOfTwo)),
    );
  });
});

describe('atan2 at shallow slopes', () => {
  test('is under a slope that is a tie between subnormals', () => {
    check(
      'atan2',
      [1, 3, 5, 7].flatMap((odd) => [
        [odd * Number.MIN_VALUE, 2],
        [odd * 2 ** -775, 2 ** 300],
      ]),
    );
  });

  test('counts the cubic term where the slope is very near a tie', () => {
    // (1 + (2k + 1) 2^-53) (1 - 2^-53) is within (2k + 1) 2^-106 of 1 + k 2^-52.
    check(
      'atan2',
      [41, 45, 50, 55, 61].flatMap((shift) => count(3).map((k) => [(1 + k * 2 ** -52) * 2 ** -shift, 1 - 2 ** -53])),
    );
  });
});

describe('binary32 results that rounding twice would get wrong', () => {
  // The binary64 result at each is a tie between two binary32 numbers.
  test.each(Object.entries(ties).filter(([, inputs]) => inputs.length > 0))('%sf', checkBinary32);

  test('atan2f at a slope that is a tie between subnormals', () => {
    checkBinary32(
      'atan2',
      [1, 3, 5, 7].map((odd) => [odd * 2 ** -149, 2]),
    );
  });

  test('hypotf at exact ties, and where the lesser leg breaks one', () => {
    const legs = (m, n) => [m * m - n * n, 2 * m * n];
    checkBinary32('hypot', [legs(4096, 1), legs(4096, 3), legs(4001, 1000), [2 ** 23, 2896.3093], [1, 2 ** -11.5]]);
  });

  test('fmaf where a tiny addend breaks a tie', () => {
    checkBinary32(
      'fma',
      [2 ** -100, -(2 ** -100), 0].flatMap((z) => [
        [4097, 4097, z],
        [4097, 4099, z],
      ]),
    );
  });
});

describe('exact results', () => {
  test('powers of ten are the decimal literals, the tie at 1e23 included', () => {
    for (const n of count(632, -323)) {
      expect([preciseMath.exp10(n), preciseMath.pow(10, n)]).toEqual([Number(`1e${n}`), Number(`1e${n}`)]);
      if (n >= -307) expect(preciseMath.log10(Number(`1e${n}`))).toBe(n);
    }
  });

  test('whole powers are rounded as BigInt rounds them, ties included', () => {
    for (const base of count(60, 3)) {
      for (const power of count(38, 2)) {
        const exact = Number(BigInt(base) ** BigInt(power));
        expect(preciseMath.pow(base, power)).toBe(exact);
        expect(preciseMath.pow(base * base, power / 2)).toBe(exact);
        if (exact < 2 ** 53) expect(preciseMath.powf(base, power)).toBe(Math.fround(exact));
      }
    }
  });

  test('ties between subnormal powers go to even', () => {
    expect(preciseMath.exp2(-1075)).toBe(0);
    expect(preciseMath.exp2f(-150)).toBe(0);
    expect(preciseMath.pow(3 * 2 ** -215, 5)).toBe(122 * Number.MIN_VALUE);
    expect(preciseMath.powf(3 * 2 ** -50, 3)).toBe(14 * 2 ** -149);
  });

  test('powers that are ties go to even for any exponent', () => {
    // 3^34 has 54 bits, and so has 9^17 = 81^8.5 = 6561^4.25.
    expect([preciseMath.pow(81, 8.5), preciseMath.pow(6561, 4.25)]).toEqual([Number(3n ** 34n), Number(3n ** 34n)]);
    expect(preciseMath.pow(2 ** 25, -43)).toBe(0);
  });

  test('tgamma gives every factorial', () => {
    let factorial = 1n;
    for (const n of count(171, 1)) {
      expect(preciseMath.tgamma(n)).toBe(Number(factorial));
      factorial *= BigInt(n);
    }
  });

  test('fma is exact when it cancels or underflows', () => {
    const factor = fc.tuple(fc.integer({ min: 2 ** 25, max: 2 ** 28 }), fc.integer({ min: -570, max: 480 }));
    const cases = fc.sample(fc.tuple(factor, factor, fc.integer({ min: -120, max: 60 })), 150);
    const inputs = cases.flatMap(([[a, i], [b, j], gap]) => {
      const [x, y] = [a * 2 ** i, -b * 2 ** j];
      return [-x * y, x * y * 2 ** gap, Number.MIN_VALUE, -Number.MIN_VALUE].map((z) => [x, y, z]);
    });
    check('fma', [...inputs, [Number.MAX_VALUE, 2, -Number.MAX_VALUE], [2 ** -537, 2 ** -538, Number.MIN_VALUE]]);
  });

  test("fmod is the engine's remainder", () => {
    fc.assert(
      fc.property(fc.double(), fc.double(), (x, y) => Object.is(preciseMath.fmod(x, y), x % y)),
      { numRuns: 5000 },
    );
  });
});

describe('the seams between methods', () => {
  test.each([
    ['expm1', [5e-17, 0.25, -0.25, 60, -50]],
    ['rsqrt', [1e-200, 1e200]],
    ['log1p', [5e-17, -5e-17, 1e-8, -1e-8]],
    ['sinh', [1e-8, 30]],
    ['cosh', [1e-8, 30]],
    ['asinh', [1e-8, 1e11]],
    ['atan', [1e-12, 1 / 16, 1]],
    ['sinpi', [1e-200]],
    ['erf', [1e-200, 0.25, 6]],
    ['erfc', [-6, 0.5, 2.5, 27.2, 27.4]],
    ['phi', [-Math.SQRT1_2, -38.4, 8.4]],
    ['erfinv', [1e-200, 0.5, -0.5]],
    ['erfcinv', [0.5, 1, 1.5]],
    ['tgamma', [1e-200, 1, 13, -12, -0.5, 171.62]],
    ['lgamma', [-8, -0.5, 0.5, 1, 1.5, 2, 8, 2 ** 52, 2.5599833278516383e305]],
  ])('of %s', (name, seams) => check(name, seams.flatMap(around)));

  test('lgamma keeps its accuracy at every negative zero, and on the way there', () => {
    const value = (x) => preciseMath.lgamma(x).value;
    const crossing = (pole, far, level) => {
      let near = pole;
      for (let middle = (near + far) / 2; middle !== near && middle !== far; middle = (near + far) / 2) {
        if (value(middle) > level) near = middle;
        else far = middle;
      }
      return [near, far];
    };
    const sides = count(17, 2).flatMap((n) => [
      [-n, -n - 0.5],
      [-n - 1, -n - 0.5],
    ]);
    check(
      'lgamma',
      sides.flatMap(([pole, far]) => [-0.5, 0, 0.5].flatMap((level) => crossing(pole, far, level))),
    );
  });
});
