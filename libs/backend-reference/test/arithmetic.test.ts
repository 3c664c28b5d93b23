import fc from 'fast-check';
import { arrayView, atomicExchange, extent, i32, parallelForEach, u32 } from 'tessamp';
import { describe, expect, test } from 'vitest';
import { captureDebug, expectVerdict, failureOf, open } from './support.js';

describe('integer division by zero', () => {
  test('fails the launch, for a quotient and for a remainder', () => {
    for (const quotient of [true, false]) {
      const v = arrayView(Int32Array.of(3, 0, 2));
      const failure = failureOf((on) => {
        parallelForEach(on, v.extent, () => [
          [v, quotient],
          (i) => v.set(i, quotient ? Math.floor(7 / v.get(i)) : 7 % v.get(i)),
        ]);
      });
      expect(failure?.code).toBe('division-by-zero');
      expect(failure?.message).toContain(`work-item (1) computes 7 ${quotient ? '/' : '%'} 0`);
    }
  });

  test('is not raised behind a guard, or for reals', () => {
    expectVerdict(undefined, (on) => {
      const v = arrayView(Int32Array.of(3, 0));
      const out = arrayView(extent(2, 3), new Float32Array(6));
      parallelForEach(on, v.extent, () => [
        [v, out],
        ([i]) => {
          const d = v.get(i);
          out.set(i, 0, d === 0 ? -1 : 7 % d);
          out.set(i, 1, d !== 0 && Math.trunc(7 / d) > 1 ? 1 : 0);
          out.set(i, 2, 6 / d);
        },
      ]);
      expect([...out.data()]).toEqual([1, 1, 2, -1, 0, Infinity]);
    });
  });
});

describe('integer wrap-around', () => {
  test('is warned of once for each place, and the launch goes on', () => {
    const { warning } = captureDebug();
    const on = open();
    const out = arrayView(new Int32Array(4));
    for (const v of [new Int32Array(4), new Int32Array(5), new Uint32Array(4)].map((a) => arrayView(a.fill(2e9)))) {
      parallelForEach(on, out.extent, () => [[v, out], (i) => out.set(i, v.get(i) + v.get(i) + v.get(i))]);
      expect(out.get(0)).toBe(6e9 | 0);
    }
    expect(warning).toHaveLength(2);
    expect(warning[0]).toContain('2000000000 + 2000000000 does not fit i32, and wraps around to -294967296');
    expect(warning[1]).toContain('4000000000 + 2000000000 does not fit u32');
  });

  test('is not warned of where the source shows that it is meant', () => {
    const { warning } = captureDebug();
    const v = arrayView(new Int32Array(6).fill(2e9));
    parallelForEach(open(), extent(1), () => [
      [v, i32, u32],
      () => {
        const x = v.get(0);
        v.set(0, (x + x) | 0);
        v.set(1, (x * 3 + x) >>> 0);
        v.set(2, Math.imul(x + x, x));
        v.set(3, i32(x + x));
        v.set(4, u32(-x - x));
        v.set(5, (x + x) & 255);
      },
    ]);
    expect(v.get(0)).toBe(4e9 | 0);
    expect(warning).toEqual([]);
  });

  test('is warned of exactly when the true value does not fit, for any signedness', () => {
    const { warning } = captureDebug();
    const word = fc.oneof(fc.integer(), fc.integer({ min: -70_000, max: 70_000 }));
    fc.assert(
      fc.property(word, word, fc.boolean(), fc.boolean(), fc.nat(2), (x, y, unsignedX, unsignedY, op) => {
        const a = arrayView(unsignedX ? Uint32Array.of(x) : Int32Array.of(x));
        const b = arrayView(unsignedY ? Uint32Array.of(y) : Int32Array.of(y));
        const [p, q] = [BigInt(a.get(0)), BigInt(b.get(0))];
        const exact = [p + q, p - q, p * q][op]!;
        const fits = exact === (unsignedX || unsignedY ? BigInt.asUintN(32, exact) : BigInt.asIntN(32, exact));
        const out = arrayView(new Int32Array(1));
        warning.length = 0;
        parallelForEach(open(), out.extent, () => [
          [a, b, out, op],
          (i) => {
            if (op === 0) out.set(i, a.get(i) + b.get(i));
            else if (op === 1) out.set(i, a.get(i) - b.get(i));
            else out.set(i, a.get(i) * b.get(i));
          },
        ]);
        expect(out.get(0)).toBe(Number(BigInt.asIntN(32, exact)));
        expect(warning).toHaveLength(fits ? 0 : 1);
      }),
    );
  });
});

test('ATOM-05: an exchange of f32 keeps -0 and the payloads of quiet and signalling NaNs', () => {
  const patterns = Uint32Array.of(0x8000_0000, 0x7fc1_2345, 0xffff_ffff, 0x7fa0_0001, 0xff80_0001, 1);
  const source = arrayView(patterns.slice()).reinterpretAs('f32');
  const target = arrayView(patterns.slice().reverse()).reinterpretAs('f32');
  parallelForEach(open(), source.extent, () => [
    [source, target, atomicExchange],
    (i) => source.set(i, atomicExchange(target.ref(i), source.get(i))),
  ]);
  expect(target.reinterpretAs('u32').data()).toEqual(patterns);
  expect(source.reinterpretAs('u32').data()).toEqual(patterns.slice().reverse());
});

test.each(['f32', 'f64', 'i32'] as const)('arithmetic and comparisons on %s are JavaScript’s', (type) => {
  captureDebug();
  const on = open();
  const narrow = { f32: Math.fround, f64: (x: number) => x, i32: (x: number) => x | 0 }[type];
  const number = fc.oneof(fc.double(), fc.float(), fc.integer(), fc.constantFrom(0, -0, 1, NaN)).map(narrow);
  fc.assert(
    fc.property(number, number, (x, y) => {
      const v = arrayView(extent(2), type);
      v.set(0, x);
      v.set(1, y);
      const results = arrayView(extent(7), type);
      parallelForEach(on, extent(1), () => [
        [v, results],
        () => {
          const [a, b] = [v.get(0), v.get(1)];
          results.set(0, a + b);
          results.set(1, a - b);
          results.set(2, a * b);
          results.set(3, a === b ? 1 : 0);
          results.set(4, a < b ? 1 : 0);
          results.set(5, a >= b ? 1 : 0);
          results.set(6, a > b ? a : b);
        },
      ]);
      const product = type === 'i32' ? Math.imul(x, y) : x * y;
      const expected = [x + y, x - y, product, +(x === y), +(x < y), +(x >= y), x > y ? x : y];
      expect([...results.data()]).toEqual(expected.map(narrow));
    }),
  );
});
