// Indices, extents and tiled extents: their laws on the host, and the limits on tiles at a launch.
import fc from 'fast-check';
import {
  AmpError,
  arrayView,
  type Extent,
  extent,
  type Index,
  index,
  parallelForEach,
  type TiledExtent,
} from 'tessamp';
import { check, fails, holds, illTyped, same } from '../../suite/expect.js';
import type { Context, Requirement } from '../../suite/requirement.js';
import { contains, INT_MAX, INT_MIN, ints, table } from '../data.js';
import { refuses } from '../kernels.js';

const IMMUTABLE = 'Indices and extents are immutable, so each operation gives a new value.';

function lists(item: fc.Arbitrary<number> = fc.integer(), maxRank: number = 6): fc.Arbitrary<[number[], number[]]> {
  return fc
    .array(fc.tuple(item, item), { minLength: 1, maxLength: maxRank })
    .map((pairs) => [pairs.map(([a]) => a), pairs.map(([, b]) => b)]);
}

function scalarLaws(context: Context, make: (values: number[]) => Index | Extent): Promise<void> {
  return holds(context, fc.tuple(lists(), fc.integer()), ([[a], n]) => {
    same(
      make(a).add(n),
      a.map((x) => (x + n) | 0),
      'add',
    );
    same(
      make(a).sub(n),
      a.map((x) => (x - n) | 0),
      'sub',
    );
    same(
      make(a).mul(n),
      a.map((x) => Math.imul(x, n)),
      'mul',
    );
    same(
      make(a).div(n),
      a.map((x) => (x / n) | 0),
      'div',
    );
    same(
      make(a).mod(n),
      a.map((x) => (x % n) | 0),
      'mod',
    );
  });
}

function tiled(lengths: readonly number[], tile: readonly number[]): TiledExtent {
  return (extent(lengths).tile as (...lengths: number[]) => TiledExtent)(...tile);
}

function tileLimit({ capabilities }: Context): number {
  return Math.min(capabilities.maxTileSize, 1024);
}

/** Two tiles of this shape each reverse themselves through tile memory, which takes every work-item and a barrier. */
async function runsTile({ on }: Context, tile: readonly number[]): Promise<void> {
  const domain = tiled(
    tile.map((length, d) => (d === 0 ? 2 * length : length)),
    tile,
  );
  const { size } = domain.tileExtent;
  const out = ints(2 * size);
  parallelForEach(on, domain, () => [
    [out, size],
    (t) => {
      const shared = t.tileStatic('i32', size);
      let own = t.local[0]!;
      if (t.rank > 1) own = own * t.tileExtent[1]! + t.local[1]!;
      if (t.rank > 2) own = own * t.tileExtent[2]! + t.local[2]!;
      shared.set(own, own);
      t.barrier.wait();
      out.set(t.tile[0]! * size + own, shared.get(size - 1 - own));
    },
  ]);
  await contains(
    out,
    table(2 * size, (k) => size - 1 - (k % size)),
  );
}

export const coordinateRequirements: readonly Requirement[] = [
  {
    id: 'IDX-01',
    statement: 'An index has 1 to 128 components, most significant first, and each is a signed 32-bit integer.',
    cases: {
      'rank-limits': async () => {
        same([index(5).rank, index(table(128)).rank], [1, 128]);
        await fails(() => index(table(129)));
        await fails(() => index([]));
      },
      'component-limits': async () => {
        same(index(INT_MIN, INT_MAX), [INT_MIN, INT_MAX]);
        for (const bad of [INT_MIN - 1, INT_MAX + 1, 0.5, NaN]) await fails(() => index(bad));
      },
    },
  },
  {
    id: 'IDX-02',
    statement: 'An index is made from separate integers, from a list or from another index.',
    deviation:
      'The rank comes from the arguments, so there is no empty constructor: `extent.origin` is the zero index.',
    cases: {
      forms: (context) =>
        holds(context, lists(), ([a]) => {
          same([index(...a), index(a), index(index(a))], [a, a, a]);
          same(
            extent(a).origin,
            a.map(() => 0),
          );
        }),
    },
  },
  {
    id: 'IDX-03',
    statement: 'An index is a value: `[k]` reads a component, and it shares nothing with what it was made from.',
    deviation: IMMUTABLE,
    cases: {
      value: () => {
        const list = [4, 5];
        const point = index(list);
        list[0] = 9;
        check(!Reflect.set(point, 1, 9), 'a component cannot be assigned');
        same([point[0], point[1]], [4, 5]);
      },
    },
  },
  {
    id: 'IDX-04',
    statement: 'Two indices are equal only if all their components are.',
    cases: {
      law: (context) =>
        holds(context, lists(fc.integer({ min: -1, max: 0 }), 3), ([a, b]) =>
          same(index(a).equals(index(b)), `${a}` === `${b}`),
        ),
    },
  },
  {
    id: 'IDX-05',
    statement:
      'Indices of one rank add and subtract by component. They do not multiply or divide, and ranks do not mix.',
    cases: {
      law: (context) =>
        holds(context, lists(), ([a, b]) => {
          same(
            index(a).add(index(b)),
            a.map((x, k) => (x + b[k]!) | 0),
          );
          same(index(a).add(index(b)).sub(index(b)), a);
        }),
      refused: async () => {
        await fails(() => index(1, 2).add(illTyped(index(1))));
        for (const name of ['mul', 'div', 'mod'] as const) await fails(() => index(1, 2)[name](illTyped(index(1, 2))));
      },
      'ranks-in-a-kernel': refuses(['(i) => out.set(i.add(pair), 1)'], { pair: index(0, 0) }),
    },
  },
  {
    id: 'IDX-06',
    statement: 'The five arithmetic operations with an integer act on every component.',
    deviation: 'They are methods, so the integer comes second: `10 - i` is `i.mul(-1).add(10)`.',
    cases: { law: (context) => scalarLaws(context, index) },
  },
  {
    id: 'IDX-07',
    statement: 'Compound assignment with an integer changes an index in place.',
    deviation: `${IMMUTABLE} Assign it: \`i = i.mul(2)\`.`,
    cases: {
      'reassigned-in-a-kernel': async ({ on }) => {
        const out = ints(5);
        parallelForEach(on, out.extent, () => [
          [out],
          (i) => {
            let moved = i;
            for (let k = 0; k < i[0]; k++) moved = moved.mul(2);
            out.set(i, moved[0]);
          },
        ]);
        await contains(out, [0, 2, 8, 24, 64]);
      },
    },
  },
  {
    id: 'IDX-08',
    statement: 'Division rounds toward zero, and a remainder has the sign of its dividend.',
    cases: {
      signs: () =>
        same(
          [index(-9, 9).div(4), index(-9, 9).mod(4), index(-9, 9).mod(-4)],
          [
            [-2, 2],
            [-1, 1],
            [-1, 1],
          ],
        ),
      'no-negative-zero': () => same([index(-1).div(4), index(-8).mod(4)], [[0], [0]]),
    },
  },
  {
    id: 'IDX-09',
    statement: 'Increment and decrement step every component by one.',
    deviation: `${IMMUTABLE} They are \`add(1)\` and \`sub(1)\`.`,
    cases: {
      steps: () => {
        const point = index(0, INT_MAX);
        same(
          [point.add(1), point.sub(1), point],
          [
            [1, INT_MIN],
            [-1, INT_MAX - 1],
            [0, INT_MAX],
          ],
        );
      },
    },
  },
  {
    id: 'EXT-01',
    statement: 'An extent is 1 to 128 signed lengths, made, read and compared as an index is.',
    deviation: IMMUTABLE,
    cases: {
      law: (context) =>
        holds(context, lists(fc.integer({ min: 1, max: 2 }), 3), ([a, b]) => {
          same([extent(...a), extent(a), extent(a).rank], [a, a, a.length]);
          same(extent(a).equals(extent(b)), `${a}` === `${b}`);
          check(Object.isFrozen(extent(a)), 'an extent cannot be changed');
        }),
      'rank-limits': async () => {
        same(extent(table(128)).rank, 128);
        await fails(() => extent(table(129)));
        await fails(() => extent([]));
      },
    },
  },
  {
    id: 'EXT-02',
    statement: 'Lengths of zero or less are accepted in an extent, and a negative one fails only when it is used.',
    deviation: 'A length of zero does not fail at all: empty data is ordinary.',
    cases: {
      'fails-late': async ({ on }) => {
        same(arrayView(extent(3, 0), 'i32').extent, [3, 0]);
        for (const shape of [extent(0, -1), extent(-2, -2)]) {
          await fails(() => arrayView(shape, 'i32'));
          await fails(() => parallelForEach(on, shape, () => {}));
        }
      },
    },
  },
  {
    id: 'EXT-03',
    statement: '`size` is the product of the lengths.',
    deviation: 'It is the true product, where C++ AMP wraps at 2^32.',
    cases: {
      product: () => same([extent(5, 6, 7).size, extent(9, 0).size, extent(65536, 65536).size], [210, 0, 2 ** 32]),
    },
  },
  {
    id: 'EXT-04',
    statement: 'An extent contains an index of its rank when each component is at least 0 and below its length.',
    cases: {
      law: (context) =>
        holds(context, lists(fc.integer({ min: -1, max: 3 }), 3), ([a, b]) =>
          same(
            extent(a).contains(index(b)),
            b.every((x, k) => x >= 0 && x < a[k]!),
          ),
        ),
      'another-rank': async () => void (await fails(() => extent(4, 4).contains(illTyped(index(1))))),
      'in-a-kernel': async ({ on }) => {
        for (const [length, expected] of [
          [3, [0, 1, 1, 1, 0]],
          [0, [0, 0, 0, 0, 0]],
          [-2, [0, 0, 0, 0, 0]],
        ] as const) {
          const [out, shape] = [ints(5), extent(length)];
          parallelForEach(on, out.extent, () => [[out, shape], (i) => out.set(i, shape.contains(i.sub(1)) ? 1 : 0)]);
          await contains(out, expected);
        }
      },
    },
  },
  {
    id: 'EXT-05',
    statement: 'Adding or subtracting an extent or an index of the same rank gives an extent.',
    cases: {
      law: (context) =>
        holds(context, lists(fc.integer({ min: 1, max: 99 })), ([a, b]) => {
          same(
            extent(a).add(extent(b)),
            a.map((x, k) => x + b[k]!),
          );
          same(extent(a).add(index(b)).sub(extent(b)).size, extent(a).size);
          same(
            extent(a).sub(index(b)),
            a.map((x, k) => x - b[k]!),
          );
        }),
    },
  },
  {
    id: 'EXT-06',
    statement: 'Arithmetic with an integer works on an extent as on an index.',
    deviation: IMMUTABLE,
    cases: { law: (context) => scalarLaws(context, extent) },
  },
  {
    id: 'EXT-07',
    statement: '`tile` takes one positive length for each dimension, at ranks 1 to 3.',
    cases: {
      limits: async () => {
        same(extent(2, 2, 2).tile(1, 1, 1).rank, 3);
        await fails(() => tiled([2, 2, 2, 2], [1, 1, 1, 1]));
        for (const tile of [[2], [2, 2, 2], [2, 0], [-1, 2]]) await fails(() => tiled([4, 4], tile));
      },
    },
  },
  {
    id: 'EXT-08',
    statement: '`tile` changes no length, and checks neither divisibility nor the size of a tile.',
    cases: { unchecked: () => same(extent(7, 10).tile(4000, 3), [7, 10]) },
  },
  {
    id: 'TEXT-01',
    statement: 'A tiled extent is an extent that also has tile lengths.',
    deviation:
      'Tile lengths are run-time numbers, and a kernel is compiled for each. `extent.tile` is the only constructor.',
    cases: {
      'is-an-extent': () => {
        const domain = extent(6, 8).tile(3, 2);
        same(
          [domain.size, domain.contains(index(5, 7)), domain.equals(extent(6, 8)), domain.add(1)],
          [48, true, true, [7, 9]],
        );
      },
    },
  },
  {
    id: 'TEXT-02',
    statement: '`tileExtent` gives the tile lengths, together or singly.',
    cases: {
      lengths: () => {
        const { tileExtent } = extent(8, 9, 10).tile(2, 3, 5);
        same([tileExtent, tileExtent[1], tileExtent.size], [[2, 3, 5], 3, 30]);
      },
    },
  },
  {
    id: 'TEXT-03',
    statement: '`pad` raises each length to a whole number of tiles, and wraps past 2^31 - 1.',
    cases: {
      law: (context) =>
        holds(context, lists(fc.integer({ min: 1, max: 40 }), 3), ([a, tile]) => {
          const padded = tiled(a, tile).pad();
          same([padded, padded.tileExtent], [a.map((x, k) => x + ((tile[k]! - (x % tile[k]!)) % tile[k]!)), tile]);
        }),
      limit: () =>
        same(
          [
            extent(INT_MAX - 1)
              .tile(2)
              .pad(),
            extent(INT_MAX).tile(2).pad(),
          ],
          [[INT_MAX - 1], [INT_MIN]],
        ),
    },
  },
  {
    id: 'TEXT-04',
    statement: '`truncate` lowers each length to a whole number of tiles, which may be none.',
    cases: {
      law: (context) =>
        holds(context, lists(fc.integer({ min: 1, max: 40 }), 3), ([a, tile]) => {
          const truncated = tiled(a, tile).truncate();
          same([truncated, truncated.tileExtent], [a.map((x, k) => x - (x % tile[k]!)), tile]);
        }),
    },
  },
  {
    id: 'TEXT-05',
    statement: 'A tile may have 1,024 work-items. One over the accelerator’s limit is refused at the launch.',
    cases: {
      'at-1024': { needs: { tileSize: 1024 }, run: (context) => runsTile(context, [32, 32]) },
      'at-the-declared-limit': (context) => runsTile(context, [tileLimit(context)]),
      'over-the-declared-limit': async (context) => {
        const limit = tileLimit(context);
        const domain = extent(limit + 1).tile(limit + 1);
        await fails(() => parallelForEach(context.on, domain, () => {}), AmpError, new RegExp(`${limit}`));
      },
    },
  },
  {
    id: 'TEXT-06',
    statement: 'Dimension 0 of a rank-3 tile is at most 64. Lower ranks have no such cap.',
    cases: {
      'at-64': (context) => runsTile(context, [64, 1, 2]),
      'at-65': async (context) =>
        void (await fails(() => runsTile(context, [65, 1, 1]), 'invalid-compute-domain', /64/)),
      'rank-2': (context) => runsTile(context, [128, 2]),
    },
  },
  {
    id: 'TEXT-07',
    statement: 'A launch may have 65,535 tiles along each dimension.',
    cases: Object.fromEntries(
      [0, 1, 2].map((d) => [`dimension-${d}`, (context: Context) => runsTiles(context, d, 65535)]),
    ),
  },
];

/** Launches `count` tiles along one dimension of three. Each writes its own number. */
export async function runsTiles({ on }: Context, dimension: number, count: number): Promise<void> {
  const along = (d: number): number => (d === dimension ? count : 1);
  const out = ints(count + 1);
  parallelForEach(on, extent(along(0), along(1), along(2)).tile(1, 1, 1), () => [
    [out],
    ({ tile: [z, y, x] }) => out.set(z + y + x, z + y + x + 1),
  ]);
  await contains(
    out,
    table(count + 1, (k) => (k < count ? k + 1 : 0)),
  );
}
