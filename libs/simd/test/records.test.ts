import { explain, extent } from 'tessamp';
import { expect, test } from 'vitest';
import { expectSameAsReference, failureOf, filled, LAUNCHERS, one, reals, zeros } from './support.js';

test.each([1003, 4096])('the fields of %i records are read and written in any order', async (count) => {
  await expectSameAsReference(async (launch) => {
    const [points, out] = [reals(3 * count + 1).section([1]), zeros(Float32Array, 7 * count + 2).section([2])];
    await launch(extent(count), () => [
      [points, out],
      ([i]) => {
        const [z, x, y] = [points.get(3 * i + 2), points.get(3 * i), points.get(3 * i + 1)];
        out.set(7 * i + 4, x);
        out.set(7 * i + 2, y);
        out.set(7 * i + 6, z);
        out.set(7 * i + 1, x + y);
        out.set(7 * i + 3, y * z);
        out.set(7 * i + 2, -y);
      },
    ]);
    return [out];
  });
});

test('a work-item sees its own stores to a record, through any index and on any path', async () => {
  await expectSameAsReference(async (launch) => {
    const [records, picks] = [filled(Int32Array, [8 * 999]), filled(Int32Array, [999], (word) => word & 3)];
    await launch(picks.extent, () => [
      [records, picks],
      ([i]) => {
        const pick = picks.get(i);
        for (let k = 0; k < 4; k++) records.set(8 * i + k, i + k);
        records.set(8 * i + pick, -1);
        records.set(8 * i + 1, 77);
        records.set(8 * i + 4, records.get(8 * i + 1) + records.get(8 * i + 2));
        if (pick > 1) records.set(8 * i + 4, 5);
        records.set(8 * i + 5, pick);
        if (pick === 0) return;
        records.set(8 * i + 6, pick);
      },
    ]);
    return [records];
  });
});

test('whole records move as vectors, and the last one is still checked', async () => {
  const [from, to] = [reals(4 * 1024), zeros(Float32Array, 4 * 1024)];
  const reverse = () => [
    [from, to],
    ([i]) => {
      const [a, b, c, d] = [from.get(4 * i), from.get(4 * i + 1), from.get(4 * i + 2), from.get(4 * i + 3)];
      to.set(4 * i, d * d + a);
      to.set(4 * i + 1, c * c + b);
      to.set(4 * i + 2, b * b + c);
      to.set(4 * i + 3, a * a + d);
    },
  ];
  const { code } = explain(one, extent(1024), reverse);
  expect(code).toContain('f32x4.mul');
  expect(code).not.toContain('32_lane');
  expect((await failureOf(LAUNCHERS['one thread'](extent(1025), reverse))).code).toBe('out-of-range');
});

test.each([
  [2, 2],
  [3, 2],
  [3, 3],
  [4, 4],
  [6, 5],
])('records of %i words with %i in use reach both ends of their buffers', async (stride, used) => {
  await expectSameAsReference(async (launch) => {
    const count = 64;
    const [from, to] = [reals(stride * (count - 1) + used), reals(stride * (count - 1) + used)];
    const fields = [...Array(used).keys()];
    const loads = fields.map((k) => `const f${k} = from.get(${stride} * i + ${k});`);
    const stores = fields.map((k) => `to.set(${stride} * i + ${k}, f${(k + 1) % used} - f${k});`);
    const kernel = new Function(
      'from',
      'to',
      `return () => [[from, to], ([i]) => { ${[...loads, ...stores].join(' ')} }];`,
    );
    await launch(extent(count), kernel(from, to));
    return [to];
  });
});

test.each([Uint8Array, Int8Array, Int16Array])('the channels of pixels in a %o, wherever they start', async (Type) => {
  await expectSameAsReference(async (launch) => {
    const [count, channels] = [77, 4 / Type.BYTES_PER_ELEMENT];
    const [from, to, some] = [1, 2, 3].map((seed) =>
      filled(Type, [channels * count + 1], undefined, seed).section([1]),
    );
    const loads = [...Array(channels).keys()].map(
      (k) => `to.set(${channels} * i + ${k}, 3 * from.get(${channels} * i + ${channels - 1 - k}) - 200);`,
    );
    const partial = `some.set(${channels} * i + 1, to.get(${channels} * i) >> 1);`;
    const kernel = new Function(
      'from',
      'to',
      'some',
      `return () => [[from, to, some], ([i]) => { ${loads.join(' ')} ${partial} }];`,
    );
    await launch(extent(count), kernel(from, to, some));
    return [to, some];
  });
});

test.each([Uint8Array, Int8Array, Int16Array])(
  'channels of %o are read up to the last byte, at any stride',
  async (Type) => {
    await expectSameAsReference(async (launch) => {
      const count = 160;
      const [pairs, triples, fives] = [2, 3, 5].map((channels) =>
        filled(Type, [channels * count], undefined, channels),
      );
      const out = zeros(Int32Array, 4, count);
      await launch(extent(count), () => [
        [pairs, triples, fives, out],
        ([i]) => {
          out.set(0, i, pairs.get(2 * i + 1));
          out.set(1, i, triples.get(3 * i));
          out.set(2, i, triples.get(3 * i + 2));
          out.set(3, i, fives.get(5 * i + 4));
        },
      ]);
      return [out];
    });
  },
);
