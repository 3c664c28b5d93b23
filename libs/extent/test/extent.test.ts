import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { AmpError } from '@tessamp/lang';
import { build } from 'esbuild';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { extent, index } from '../src/index.js';

const list = (rank, item = fc.integer()) => fc.array(item, { minLength: rank, maxLength: rank });
const pair = (item, maxRank = 6) =>
  fc.integer({ min: 1, max: maxRank }).chain((rank) => fc.tuple(list(rank, item), list(rank, item)));
const wrap = (value) => Number(BigInt.asIntN(32, value));

describe.each([
  ['index', index],
  ['extent', extent],
])('%s', (_, make) => {
  it('holds its components, and cannot be changed', () => {
    const source = [3, -4, 5];
    const value = make(source);
    source[0] = 9;
    const [a, b, c] = value;
    expect([a, b, c, value[1], value.rank, String(value)]).toEqual([3, -4, 5, -4, 3, '(3, -4, 5)']);
    expect(() => (value[0] = 1)).toThrow(TypeError);
    expect(make(-0)[0]).toBe(0);
    expect(make(7).map((x) => x + 0.5)).toStrictEqual([7.5]);
  });

  it('takes ranks 1 to 128, and signed 32-bit integers only', () => {
    expect(make(...Array(128).fill(1)).rank).toBe(128);
    expect([...make(2 ** 31 - 1, -(2 ** 31))]).toEqual([2 ** 31 - 1, -(2 ** 31)]);
    expect(() => make()).toThrow(/rank from 1 to 128, got 0/);
    expect(() => make(...Array(129).fill(1))).toThrow(/got 129/);
    for (const bad of [1.5, NaN, Infinity, 2 ** 31, '3', 3n, undefined, null])
      expect(() => make(1, bad)).toThrow(AmpError);
  });

  it('is equal exactly when every component is', () => {
    fc.assert(
      fc.property(pair(fc.integer({ min: 0, max: 1 })), ([a, b]) => {
        expect(make(...a).equals(make(...b))).toBe(a.join() === b.join());
      }),
    );
  });

  it('computes as 32-bit integers do', () => {
    fc.assert(
      fc.property(pair(fc.integer()), fc.integer(), ([a, b], n) => {
        const each = (f) => a.map((x, k) => wrap(f(BigInt(x), BigInt(b[k]), BigInt(n))));
        const value = make(...a);
        expect([...value.add(index(...b))]).toEqual(each((x, y) => x + y));
        expect([...value.sub(make(...b))]).toEqual(each((x, y) => x - y));
        expect([...value.add(n)]).toEqual(each((x, _, m) => x + m));
        expect([...value.sub(n)]).toEqual(each((x, _, m) => x - m));
        expect([...value.mul(n)]).toEqual(each((x, _, m) => x * m));
        expect([...value.div(n)]).toEqual(each((x, _, m) => (m ? x / m : 0n)));
        expect([...value.mod(n)]).toEqual(each((x, _, m) => (m ? x % m : 0n)));
        expect('size' in value.add(1)).toBe(make === extent);
      }),
      {
        examples: [
          [
            [
              [-7, 7],
              [0, 0],
            ],
            0,
          ],
          [[[-(2 ** 31)], [1]], -1],
        ],
      },
    );
  });

  it('rejects another rank, and a fractional operand', () => {
    for (const method of ['add', 'sub', 'equals']) expect(() => make(1, 2)[method](make(1))).toThrow(/rank 2/);
    for (const method of ['add', 'mul', 'div', 'mod']) expect(() => make(1)[method](0.5)).toThrow(/got 0.5/);
    expect(() => make(1).mul(make(2))).toThrow(AmpError);
  });
});

describe('extent', () => {
  it('has the true product as its size', () => {
    expect([extent(2, 3, 4), extent(-3, 0), extent(65536, 65536, 2)].map((e) => e.size)).toEqual([24, 0, 2 ** 33]);
  });

  it('lists in row-major order exactly the indices that it contains', () => {
    fc.assert(
      fc.property(pair(fc.integer({ min: -1, max: 4 }), 4), ([lengths, point]) => {
        const expected = lengths.reduce(
          (rows, length) => rows.flatMap((row) => Array.from({ length }, (_, k) => [...row, k])),
          [[]],
        );
        const shape = extent(...lengths);
        expect([...shape.indices()].map((i) => [...i])).toEqual(expected);
        expect(shape.contains(index(...point))).toBe(expected.some((row) => row.join() === point.join()));
        expect([...shape.origin]).toEqual(lengths.map(() => 0));
      }),
    );
  });

  it('pads and truncates to the nearest multiples of the tile', () => {
    fc.assert(
      fc.property(pair(fc.integer({ min: 1, max: 300 }), 3), ([lengths, tile]) => {
        const tiled = extent(...lengths).tile(...tile);
        expect([[...tiled], [...tiled.tileExtent], [...tiled.pad().tileExtent]]).toEqual([lengths, tile, tile]);
        expect([...tiled.truncate()]).toEqual(lengths.map((n, k) => n - (n % tile[k])));
        expect([...tiled.pad()]).toEqual(lengths.map((n, k) => n + ((tile[k] - (n % tile[k])) % tile[k])));
      }),
    );
    expect(
      extent(2 ** 31 - 1)
        .tile(2)
        .pad()[0],
    ).toBe(-(2 ** 31));
  });

  it('takes one positive tile length for each of at most three dimensions', () => {
    expect(() => extent(4, 4).tile(2)).toThrow(/2 positive tile length/);
    expect(() => extent(4).tile(0)).toThrow(AmpError);
    expect(() => extent(2, 2, 2, 2).tile(1, 1, 1, 1)).toThrow(/ranks 1 to 3/);
  });
});

it('bundles to under 3 kB gzipped', async () => {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('../src/index.ts', import.meta.url))],
    conditions: ['@tessamp/source'],
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  });
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(3000);
});
