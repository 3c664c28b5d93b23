// The tiled index's reduction, scans and broadcast, against loops over each tile's values.
import { arrayView, extent, float2, KernelError, parallelForEach, type TiledIndex } from 'tessamp';
import { fails } from '../../suite/expect.js';
import type { Check, Requirement } from '../../suite/requirement.js';
import { contains, ints, noise, table, total } from '../data.js';
import { refuses } from '../kernels.js';

const TILES = 2;

/** Composes the maps x -> m x + c modulo 2^16, each packed as m and c. Any change of order changes the result. */
function compose(a: number, b: number): number {
  return (Math.imul(a >>> 16, b >>> 16) << 16) | ((Math.imul(b >>> 16, a & 0xffff) + b) & 0xffff);
}

/** Each work-item stores `formula` of its value. `means` gets its tile's values, in row-major order, and its place. */
function gives(
  tile: readonly [rows: number, columns: number],
  formula: (t: TiledIndex<2>, x: number, op: typeof compose, pair: typeof float2) => number,
  means: (values: number[], place: number) => number,
): Check {
  return async ({ on }) => {
    const size = tile[0] * tile[1];
    const values = noise(size, TILES * size, -(2 ** 30), 2 ** 30).map((value) => value | 0x10000);
    const domain = extent(TILES * tile[0], tile[1]);
    const [input, output] = [
      arrayView(domain, Int32Array.from(values)),
      arrayView(domain, new Int32Array(values.length)),
    ];
    parallelForEach(on, domain.tile(...tile), () => [
      [input, output, formula, compose, float2],
      (t) => output.set(t.global, formula(t, input.get(t.global), compose, float2)),
    ]);
    await contains(
      output,
      table(values.length, (k) => means(values.slice(k - (k % size), k - (k % size) + size), k % size)),
    );
  };
}

function inTiles(
  name: string,
  formula: Parameters<typeof gives>[1],
  means: Parameters<typeof gives>[2],
): Record<string, Check> {
  return { [`${name}-7`]: gives([1, 7], formula, means), [`${name}-4x16`]: gives([4, 16], formula, means) };
}

export const collectiveRequirements: readonly Requirement[] = [
  {
    id: 'COLL-01',
    statement: '`reduce` gives every work-item the combination of its tile’s values, in order. Whole totals are exact.',
    cases: {
      ...inTiles(
        'order',
        (t, x, op) => t.reduce(x, op),
        (values) => values.reduce(compose),
      ),
      exact: gives(
        [1, 64],
        (t, x) => t.reduce(x & 0x7fffffff, (a, b) => a + b) % 1_000_003,
        (values) => total(values.map((x) => x & 0x7fffffff)) % 1_000_003,
      ),
      object: gives(
        [3, 5],
        (t, x) => t.reduce({ x, at: [t.local[0], t.local[1]] }, (a, b) => (b.x < a.x ? b : a)).at[1]!,
        (values) => values.indexOf(Math.min(...values)) % 5,
      ),
      vector: gives(
        [1, 32],
        (t, x, _op, pair) => t.reduce(pair(x & 15, 1), (a, b) => a.add(b)).x,
        (values) => total(values.map((x) => x & 15)),
      ),
    },
  },
  {
    id: 'COLL-02',
    statement:
      'The scans give the combination of the values up to a work-item, or of an initial value and those before it.',
    cases: {
      ...inTiles(
        'inclusive',
        (t, x, op) => t.inclusiveScan(x, op),
        (values, place) => values.slice(0, place + 1).reduce(compose),
      ),
      ...inTiles(
        'exclusive',
        (t, x, op) => t.exclusiveScan(x, op, 0x30007),
        (values, place) => values.slice(0, place).reduce(compose, 0x30007),
      ),
      count: gives(
        [1, 64],
        (t, x) => t.exclusiveScan(x > 0 ? 1 : 0, (a: number, b: number) => a + b, 0),
        (values, place) => values.slice(0, place).filter((x) => x > 0).length,
      ),
    },
  },
  {
    id: 'COLL-03',
    statement: '`broadcast` gives the value of the work-item that it names, and a fault for one outside the tile.',
    cases: {
      index: gives(
        [3, 4],
        (t, x) => t.broadcast(x, [2, 1]),
        (values) => values[9]!,
      ),
      position: gives(
        [1, 8],
        (t, x) => t.broadcast(x, 7 - t.local[1]),
        (values, place) => values[7 - place]!,
      ),
      async outside({ on }) {
        const out = ints(4);
        await fails(
          async () => {
            parallelForEach(on, out.extent.tile(4), () => [[out], (t) => out.set(t, t.broadcast(1, t.local[0] + 1))]);
            await out.synchronizeAsync();
          },
          KernelError,
          /broadcast/,
        );
      },
    },
  },
  {
    id: 'COLL-04',
    statement:
      'A collective is a barrier: the whole tile must reach it, and the result of `reduce` may decide whether it does.',
    cases: {
      divergent: refuses(
        [
          '(t) => { if (t.local[0] > 0) out.set(t, t.reduce(1, (a, b) => a + b)); }',
          '(t) => { if (t.inclusiveScan(1, (a, b) => a + b) > 2) t.barrier.wait(); }',
        ],
        {},
        4,
      ),
      effects: refuses(
        [
          '(t) => { let n = 0; out.set(t, t.reduce(1, (a, b) => a + b + n++)); }',
          '(t) => out.set(t, t.reduce(1, (a, b) => (out.set(a, b), a + b)))',
          '(t) => out.set(t, t.reduce([1, 2], (a, b) => a[0] + b[0]))',
        ],
        {},
        4,
      ),
      loop: gives(
        [1, 8],
        (t, x) => {
          let [rest, rounds] = [x & 63, 0];
          for (; t.reduce(rest, Math.max) > 0; rest >>= 1) rounds++;
          return rounds;
        },
        (values) => 32 - Math.clz32(Math.max(...values.map((x) => x & 63))),
      ),
    },
  },
];
