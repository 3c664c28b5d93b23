import { arrayView, extent, f32, f64, fastMath, i32, mulHi, preciseMath, u32, umulHi } from 'tessamp';
import { describe, expect, test } from 'vitest';
import { expectSameAsReference, filled, LAUNCHERS, zeros } from './support.js';

const INTEGERS = [
  0,
  1,
  -1,
  2,
  3,
  -3,
  7,
  31,
  32,
  33,
  255,
  65536,
  1000003,
  2 ** 31 - 1,
  -(2 ** 31),
  1 - 2 ** 31,
  2 ** 30,
];
/** One more than a multiple of 16, so that every target runs its widest vectors, and scalar code too. */
const REALS = [
  0,
  -0,
  0.5,
  -0.5,
  1.5,
  2.5,
  -2.5,
  -1.5,
  3.5,
  0.49999997,
  -0.25,
  65535.5,
  2 ** 23 + 1,
  2 ** 31 - 128,
  -(2 ** 31) - 256,
  254.5,
  255.5,
  1e-40,
  2 ** 22 + 0.5,
  2 ** 31,
  -(2 ** 31),
  2 ** 31 + 256,
].concat([2 ** 32, 3e9, -3e9, 2 ** 52 + 2 ** 31, 2 ** 53 + 2, 1e20, -1e300, Infinity, -Infinity, NaN, 4294967295.5]);

describe('every pair of edge values', () => {
  test('integer division and remainder are exact, by a divisor that is varying, uniform or constant', async () => {
    for (const Type of [Int32Array, Uint32Array]) {
      const values = Type.from(INTEGERS);
      const n = values.length;
      const [quotient, remainder] = [(a, b) => (b ? Math.trunc(a / b) : 0), (a, b) => (b ? a % b : 0)];
      const row = (a, b) => [quotient(a, b), remainder(a, b), quotient(b, a), remainder(b, a), quotient(b, 7), b % 16];
      const expected = Type.from([...values].flatMap((a) => [...values].flatMap((b) => row(a, b))));
      for (const launch of Object.values(LAUNCHERS)) {
        const [v, out] = [arrayView(values), zeros(Type, n, n, 6)];
        await launch(extent(n, n), () => [
          [v, out],
          ([i, j]) => {
            const [a, b] = [v.get(i), v.get(j)];
            out.set(i, j, 0, Math.trunc(a / b));
            out.set(i, j, 1, a % b);
            out.set(i, j, 2, Math.trunc(b / a));
            out.set(i, j, 3, b % a);
            out.set(i, j, 4, Math.trunc(b / 7));
            out.set(i, j, 5, b % 16);
          },
        ]);
        expect(out.toArray()).toEqual(expected);
      }
    }
  });

  test('bit operations and conversions of integers', async () => {
    await expectSameAsReference(async (launch) => {
      const n = INTEGERS.length;
      const [v, out, real] = [
        arrayView(Int32Array.from(INTEGERS)),
        zeros(Int32Array, 11, n, n),
        zeros(Float64Array, 3, n, n),
      ];
      await launch(extent(n, n), () => [
        [v, out, real, mulHi, umulHi, u32, f32, f64],
        ([i, j]) => {
          const [a, b] = [v.get(i), v.get(j)];
          out.set(0, i, j, a << b);
          out.set(1, i, j, a >> b);
          out.set(2, i, j, a >>> b);
          out.set(3, i, j, (b << a) ^ (b >> a) ^ (b >>> a));
          out.set(4, i, j, Math.clz32(a ^ b));
          out.set(5, i, j, mulHi(a, b));
          out.set(6, i, j, umulHi(a, b));
          out.set(7, i, j, Math.min(u32(a), u32(b)));
          out.set(8, i, j, a < b ? b : a);
          out.set(9, i, j, Math.abs(b) | 0);
          out.set(10, i, j, Math.max(u32(a), u32(b)));
          real.set(0, i, j, f32(u32(a ^ b)));
          real.set(1, i, j, f64(u32(a ^ b)));
          real.set(2, i, j, f32(b >>> 8));
        },
      ]);
      return [out, real];
    });
  });

  test.each([Float32Array, Float64Array])('minima, clamps, roundings and conversions of %o', async (Type) => {
    await expectSameAsReference(async (launch) => {
      const n = REALS.length;
      const [v, out] = [arrayView(Type.from(REALS)), zeros(Type, 13, n, n)];
      const [whole, bytes] = [zeros(Int32Array, 5, n, n), zeros(Uint8ClampedArray, n, n)];
      await launch(extent(n, n), () => [
        [v, out, whole, bytes, i32],
        ([i, j]) => {
          const [a, b] = [v.get(i), v.get(j)];
          out.set(0, i, j, Math.min(a, b));
          out.set(1, i, j, Math.max(a, b));
          out.set(2, i, j, Math.max(b, 0));
          out.set(3, i, j, Math.min(b, 0));
          out.set(4, i, j, Math.min(Math.max(b, -0), 3));
          out.set(5, i, j, a < b ? a : b);
          out.set(6, i, j, a < b ? b : a);
          out.set(7, i, j, Math.round(b));
          out.set(8, i, j, Math.floor(b));
          out.set(9, i, j, Math.ceil(b));
          out.set(10, i, j, Math.trunc(b));
          out.set(11, i, j, Math.sqrt(b));
          out.set(12, i, j, -Math.abs(b));
          whole.set(0, i, j, a + b);
          whole.set(1, i, j, i32(a));
          whole.set(2, i, j, Math.floor(Math.min(Math.max(b, -300), 300)));
          whole.set(3, i, j, Math.max(Math.min(b, 3e9), 0));
          whole.set(4, i, j, b < 5 ? b : 5);
          bytes.set(i, j, b);
        },
      ]);
      return [out, whole, bytes];
    });
  });
});

test('the math libraries give the same bits, on their rare paths too', async () => {
  await expectSameAsReference(async (launch) => {
    const x = filled(Float64Array, [203], (word, k) => REALS[k] ?? (word / 2 ** 31 - 1) * [3, 740, 1e9][k % 3]);
    const out = zeros(Float64Array, 6, 203);
    await launch(x.extent, () => [
      [x, out, preciseMath, fastMath, f32],
      ([i]) => {
        const value = x.get(i);
        out.set(0, i, Math.exp(value));
        out.set(1, i, Math.sin(value));
        if (i % 3 !== 1) out.set(2, i, preciseMath.erf(value));
        out.set(3, i, Math.log(value));
        out.set(4, i, fastMath.tanh(value));
        out.set(5, i, Math.cos(f32(value)));
      },
    ]);
    return [out];
  });
});

const TYPES = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Float32Array,
  Float64Array,
];

test.each(TYPES)('elements of %o move in every pattern, with and without a mask', async (Type) => {
  await expectSameAsReference(async (launch) => {
    const n = 75;
    const [source, picks] = [
      filled(Type, [4 * n], (word) => (word % 70001) - 35000),
      filled(Int32Array, [n], (word) => word % n),
    ];
    const [rows, spread] = [zeros(Type, 8, n), zeros(Type, n, 3)];
    await launch(extent(n), () => [
      [source, picks, rows, spread, n],
      ([i]) => {
        rows.set(0, i, source.get(i + 1));
        rows.set(1, i, source.get(2 * i));
        rows.set(2, i, source.get(4 * i + 3));
        rows.set(3, i, source.get(n - 1 - i));
        rows.set(4, (i + 7) % n, source.get(picks.get(i)));
        spread.set(i, 0, source.get(5));
        if (picks.get(i) % 5 > 0) {
          rows.set(5, i, source.get(3 * i));
          rows.set(6, n - 1 - i, source.get(Math.max(i - 2, 0)));
          spread.set(i, 2, source.get(i));
        }
      },
    ]);
    return [rows, spread];
  });
});

test('a whole zero has one sign, whether or not a neighbour makes its gang start again in binary64', async () => {
  const run = (neighbour) =>
    expectSameAsReference(async (launch) => {
      const a = filled(Int32Array, [67], (_, k) => (k === 40 ? neighbour : (k % 3) - 1));
      const out = zeros(Float32Array, 4, 67);
      await launch(a.extent, () => [
        [a, out],
        ([i]) => {
          const x = a.get(i);
          const product = x * -3 * (x - 1) * (x + 2) + x * -5 * (x - 1);
          out.set(0, i, product * -1);
          out.set(1, i, x * -7 * 0.5);
          out.set(2, i, -x);
          out.set(3, i, 1 / (x * -7));
        },
      ]);
      return [out];
    });
  const [[narrow], [wide]] = [await run(0), await run(2 ** 31 - 1)];
  const others = (values) => values.filter((_, k) => k % 67 !== 40);
  expect(others(wide)).toEqual(others(narrow));
  expect(wide[3 * 67 + 1]).toBe(-Infinity);
});
