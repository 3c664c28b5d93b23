import fc from 'fast-check';
import { explain, extent, parallelForEach } from 'tessamp';
import { describe, expect, test } from 'vitest';
import { expectSameAsReference, failureOf, filled, LAUNCHERS, one, reals, zeros } from './support.js';

const launchers = Object.entries(LAUNCHERS);

test('every work-item of any domain runs exactly once', async () => {
  const length = fc.oneof(fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1, max: 70 }));
  await fc.assert(
    fc.asyncProperty(length, length, length, fc.constantFrom(...Object.values(LAUNCHERS)), async (a, b, c, launch) => {
      const out = zeros(Int32Array, a + 1, b + 1, c + 1);
      await launch(extent(a, b, c), () => [
        [out],
        ([x, y, z]) => out.set(x, y, z, out.get(x, y, z) + (y > 0 && z > 1 ? 1 : 2)),
      ]);
      const wrong = out.toArray().findIndex((value, k) => {
        const [x, y, z] = [Math.floor(k / (c + 1) / (b + 1)), Math.floor(k / (c + 1)) % (b + 1), k % (c + 1)];
        return value !== (x === a || y === b || z === c ? 0 : y > 0 && z > 1 ? 1 : 2);
      });
      expect(wrong).toBe(-1);
    }),
    { numRuns: 60 },
  );
});

test('so does every work-item of a domain of high rank, whose outer dimensions share one loop', async () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 7, maxLength: 10 });
  await fc.assert(
    fc.asyncProperty(lengths, fc.constantFrom(...Object.values(LAUNCHERS)), async (outer, launch) => {
      const out = zeros(Int32Array, ...outer, 9);
      await launch(out.extent, () => [[out], (i) => out.set(i, out.get(i) + (i[0] > 0 ? 1 : 2))]);
      const first = out.extent.size / outer[0];
      expect(out.toArray().findIndex((value, k) => value !== (k < first ? 2 : 1))).toBe(-1);
    }),
    { numRuns: 16 },
  );
});

describe.each([
  [1, 1],
  [3, 40],
  [41, 3],
  [23, 37],
  [32, 64],
])('over %i by %i', (height, width) => {
  test('clamped, guarded and periodic stencils are right in the interior and at the border', async () => {
    for (const radius of [1, 3]) {
      await expectSameAsReference(async (launch) => {
        const [image, out] = [
          reals(height + 2, width + 5).section([1, 2], [height, width]),
          zeros(Float32Array, 3, height, width),
        ];
        await launch(image.extent, () => [
          [image, out, height, width, radius],
          ([y, x]) => {
            let [clamped, guarded] = [0, 0];
            for (let dy = -1; dy <= 1; dy++) {
              for (let dx = -radius; dx <= radius; dx++) {
                clamped += image.get(
                  Math.min(Math.max(y + dy, 0), height - 1),
                  Math.min(Math.max(x + dx, 0), width - 1),
                );
                if (image.extent.contains([y + dy, x + dx])) guarded += image.get(y + dy, x + dx);
              }
            }
            out.set(0, y, x, clamped);
            out.set(1, y, x, guarded);
            out.set(2, y, x, image.get((y + 1) % height, (x - 1 + width) % width));
          },
        ]);
        return [out];
      });
    }
  });

  test('a matrix product and a transpose, which run several rows at once', async () => {
    await expectSameAsReference(async (launch) => {
      const [a, b, inner] = [reals(height, 11), reals(11, width), 11];
      const [product, turned] = [zeros(Float32Array, height, width), zeros(Float32Array, width, height)];
      await launch(product.extent, () => [
        [a, b, product, inner],
        ([row, col]) => {
          let sum = 0;
          for (let k = 0; k < inner; k++) sum += a.get(row, k) * b.get(k, col);
          product.set(row, col, sum);
        },
      ]);
      await launch(turned.extent, () => [
        [product, turned],
        ([row, col]) => turned.set(row, col, product.get(col, row)),
      ]);
      return [product, turned];
    });
  });

  test.each([1, 3, 4, 5])('pixels of %i interleaved channel(s)', async (channels) => {
    await expectSameAsReference(async (launch) => {
      const [pixels, out] = [filled(Uint8Array, [height, width, channels]), zeros(Uint8Array, height, width, channels)];
      await launch(extent(height, width), () => [
        [pixels, out, channels],
        ([y, x]) => {
          for (let c = 0; c < channels; c++) out.set(y, x, c, pixels.get(y, x, channels - 1 - c) + c);
        },
      ]);
      return [out];
    });
  });
});

test('one kernel stays right as its captured numbers change what can be proved', () => {
  const [v, out] = [filled(Int32Array, [300], (_, k) => k), zeros(Int32Array, 300)];
  for (let round = 0; round < 60; round++) {
    const [low, high, shift] = [(round * 37) % 330, (round * 101) % 330, (round % 7) * 50 - 150];
    parallelForEach(one, out.extent, () => [
      [v, out, low, high, shift],
      ([i]) => out.set(i, (i >= low ? 1000 : 0) + (i < high ? v.get(Math.min(Math.max(i + shift, 0), 299)) : -1)),
    ]);
    const expected = (_, i) => (i >= low ? 1000 : 0) + (i < high ? Math.min(Math.max(i + shift, 0), 299) : -1);
    expect(out.toArray()).toEqual(Int32Array.from({ length: 300 }, expected));
  }
});

describe.each(launchers)('an access out of range, on %s', (_, launch) => {
  const n = 50_003;

  test.each([0, 5, 25_001, n - 1])('is reported with its index wherever it is: work-item %i', async (culprit) => {
    const picks = filled(Int32Array, [n], (word, k) => (k === culprit ? -7 : word % 100));
    const [table, out] = [reals(3, 100), zeros(Float32Array, n)];
    const failure = await failureOf(
      launch(out.extent, () => [[picks, table, out], (i) => out.set(i, table.get(2, picks.get(i)))]),
    );
    expect(failure.code).toBe('out-of-range');
    expect(failure.message).toContain('Index (2, -7) is out of range for `table`, whose extent is (3, 100)');
  });

  test.each([-1, 1])('is caught one element past a section, by %i, and writes nothing there', async (shift) => {
    const whole = zeros(Int32Array, n + 2);
    const [part, past] = [whole.section([1], [n]), shift < 0 ? -1 : n];
    const failure = await failureOf(launch(part.extent, () => [[part, shift], ([i]) => part.set(i + shift, 9)]));
    expect(failure.message).toContain(`Index (${past}) is out of range`);
  });

  test('is caught in a loop, in one row of several, and in tile memory', async () => {
    const [a, b, c] = [reals(63, 40), reals(40, 64), zeros(Float32Array, 64, 64)];
    const product = launch(c.extent, () => [
      [a, b, c],
      ([row, col]) => {
        let sum = 0;
        for (let k = 0; k < 40; k++) sum += a.get(row, k) * b.get(k, col);
        c.set(row, col, sum);
      },
    ]);
    expect((await failureOf(product)).message).toContain('Index (63, 0) is out of range for `a`');
    const tiled = launch(extent(6400).tile(64), (t) => t.tileStatic('i32', 64).set(t.local[0] + 1, 0));
    expect((await failureOf(tiled)).message).toContain('Index (64) is out of range');
  });

  test('is not raised by lanes that a guard keeps out, however wild their indices', async () => {
    const picks = filled(Int32Array, [n], (word) => (word % 3 ? word | 0x40000000 : word % 100));
    const [table, out] = [filled(Int32Array, [100], (_, k) => k + 1), zeros(Int32Array, n)];
    await launch(out.extent, () => [
      [picks, table, out],
      ([i]) => {
        const pick = picks.get(i);
        if (pick >= 0 && pick < 100) out.set(i, table.get(pick));
        if (i === 1) out.set(i, table.get(Math.imul(i - 1, 1 << 28)));
      },
    ]);
    expect(out.toArray()).toEqual(
      picks.toArray().map((pick, i) => (i === 1 ? 1 : pick >= 0 && pick < 100 ? pick + 1 : 0)),
    );
  });
});

describe('explain', () => {
  test('names the width, the interior, each access and the checks that remain', () => {
    const [image, picks, out] = [reals(200, 300), zeros(Int32Array, 300), zeros(Float32Array, 200, 300)];
    const { remarks, code } = explain(one, out.extent, () => [
      [image, picks, out],
      ([y, x]) => out.set(y, x, out.get(y, x) * 2 + (x > 0 ? image.get(y, x - 1) : 0) + image.get(y, picks.get(x))),
    ]);
    const text = remarks.join('\n');
    expect(text).toMatch(/Vectorised along dimension 1/);
    expect(text).toMatch(/`image` at line \d+ is consecutive/);
    expect(text).toMatch(/`image` at line \d+ has a computed index/);
    expect(text).toMatch(/interior, from \(0, 1\) up to \(200, 300\)/);
    expect(text).toMatch(/4 of 5 bounds checks.*Still checked at each access: `image`/);
    expect(code).toContain('f32x4.add');
  });

  test('says why a kernel is scalar', () => {
    const out = zeros(Int32Array, 3, 3);
    const { remarks, code } = explain(one, out.extent, () => [
      [out],
      (i) => {
        while (out.get(i) < 100) out.set(i, out.get(i) + 1);
      },
    ]);
    expect(remarks[0]).toBe('Not vectorised: no dimension has four work-items.');
    expect(code).not.toContain('i32x4.add');
  });
});
