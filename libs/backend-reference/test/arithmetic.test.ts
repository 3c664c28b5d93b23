import fc from 'fast-check';
import { arrayView, atomicExchange, extent, parallelForEach } from 'tessamp';
import { describe, expect, test } from 'vitest';
import { captureDebug, open } from './support.js';

describe("leaving binary32's range", () => {
  const warningsOf = (f, values, options?) => {
    const { warning } = captureDebug();
    const v = arrayView(Float32Array.from(values));
    parallelForEach(open(), v.extent, () => [[v, f], (i) => v.set(i, f(v.get(i)))], options);
    return warning;
  };

  test.each([
    [
      (x) => Math.sqrt(x * x),
      [1, 1e20, 1e20],
      /overflow: in work-item \([12]\) 100000000000000000000 \* .* gives Infinity/,
    ],
    [(x) => Math.sqrt(x * x), [1e-30], /underflow: .* 1e-30 \* 1e-30 gives 0.*reals/s],
    [(x) => Math.log(Math.exp(x)), [100], /overflow: .* a function of 100 gives Infinity/],
    [(x) => Math.log(Math.exp(x)), [-200], /underflow/],
  ])('is warned of once for each place: %s of %s', (f, values, message) => {
    expect(warningsOf(f, values)).toEqual([expect.stringMatching(message)]);
    expect(warningsOf(f, values, { reals: 'f64' })).toEqual([]);
  });

  test('is not a zero, an infinity or a subnormal that JavaScript gives too', () => {
    const f = (x) => x - x + 1 / x + x * 0 + x ** 7 + (x + 0);
    expect(warningsOf(f, [0, 1, Infinity, NaN])).toEqual([]);
    expect(warningsOf((x) => x + x, [1e-42])).toEqual([]);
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
