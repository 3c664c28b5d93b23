// The tiled index and tile memory.
import { AmpError, arrayView, extent, type Index, index, kernelFunction, parallelForEach, TiledIndex } from 'tessamp';
import { fails, illTyped, same } from '../../suite/expect.js';
import type { Context, Requirement } from '../../suite/requirement.js';
import { contains, floats, ints, table, typed } from '../data.js';
import { kernelOf, refuses, withDoubles } from '../kernels.js';

/** Fills this many words of tile memory, in two declarations, and reads the last of each from another work-item. */
async function usesTileMemory({ on }: Context, words: number): Promise<void> {
  const out = ints(64);
  parallelForEach(on, out.extent.tile(64), () => [
    [out, words],
    (t) => {
      const [small, large] = [t.tileStatic('i32', 64), t.tileStatic('i32', words - 64)];
      const [own] = t.local;
      small.set(own, own);
      large.set(words - 65 - own, own * 100);
      t.barrier.wait();
      out.set(t, small.get(63 - own) + large.get(words - 128 + own));
    },
  ]);
  await contains(
    out,
    table(64, (k) => (63 - k) * 101),
  );
}

/** Neighbours exchange elements of a type through tile memory. */
async function sharesElements({ on }: Context, type: 'u8' | 'i16' | 'f64'): Promise<void> {
  const values = typed(
    type,
    table(14, (k) => 1e4 * k - 0.1),
  );
  const [data, out] = [arrayView(values), arrayView(typed(type, 14))];
  parallelForEach(on, out.extent.tile(7), () => [
    [data, out, type],
    (t) => {
      const shared = t.tileStatic(type, 7);
      shared.set(t.local, data.get(t));
      t.barrier.wait();
      out.set(t, shared.get(6 - t.local[0]));
    },
  ]);
  await contains(out, [...values.slice(0, 7).reverse(), ...values.slice(7).reverse()]);
}

export const tileRequirements: readonly Requirement[] = [
  {
    id: 'TIDX-01',
    statement:
      'A tiled kernel gets `global`, `local`, `tile`, `tileOrigin`, `barrier`, `rank` and `tileExtent`, all read-only.',
    cases: {
      shape: async ({ on }) => {
        const out = arrayView(extent(2, 3), 'i32');
        parallelForEach(on, out.extent.tile(2, 3), () => [
          [out],
          ({ global, rank, tileExtent, barrier }) => {
            barrier.wait();
            out.set(global, rank * 1000 + tileExtent[0] * 100 + tileExtent[1] * 10 + tileExtent.size);
          },
        ]);
        await contains(
          out,
          table(6, () => 2236),
        );
      },
      'read-only': refuses(['(t) => { t.local = t.global; }', '(t) => { t.global[0] = 1; }'], {}, 4),
    },
  },
  {
    id: 'TIDX-02',
    statement: 'In each dimension, `tile` and `local` are the quotient and remainder of `global` by the tile length.',
    cases: Object.fromEntries(
      [[5], [1], [3, 4], [8, 1], [2, 3, 5]].map((tile) => [
        tile.join('x'),
        async ({ on }: Context) => {
          const out = arrayView(extent(tile.map((length, d) => length * (d + 2))), 'i32');
          const digits = (i: string): string => tile.map((_, d) => `${i}[${d}] * ${20 ** d}`).join(' + ');
          const text = `(t) => out.set(t.global, (${digits('t.local')}) + (${digits('t.tile')}) * 8000 + (t.tileOrigin.add(t.local).equals(t.global) ? 0 : 1e9))`;
          parallelForEach(on, illTyped(Reflect.apply(out.extent.tile, out.extent, tile)), kernelOf(text, { out }));
          const expected = (i: Index): number =>
            i.reduce((sum, x, d) => sum + ((x % tile[d]!) + Math.floor(x / tile[d]!) * 8000) * 20 ** d, 0);
          await contains(out, [...out.extent.indices()].map(expected));
        },
      ]),
    ),
  },
  {
    id: 'TIDX-03',
    statement: 'A tiled index stands for its `global` wherever an index is expected.',
    cases: {
      'as-an-index': async ({ on }) => {
        const [data, out] = [ints(table(6, (k) => k * 10)), ints(8)];
        parallelForEach(on, out.extent.tile(4), () => [
          [data, out],
          (t) => out.set(t, data.extent.contains(t) ? data.get(t) + t.local.add(t)[0] : -1),
        ]);
        await contains(out, [0, 12, 24, 36, 44, 56, -1, -1]);
      },
    },
  },
  {
    id: 'TIDX-04',
    statement: 'A tiled index can be copied, or built from four unchecked indices and a barrier, but not from nothing.',
    cases: {
      'in-a-kernel': async ({ on }) => {
        const out = ints(6);
        parallelForEach(on, out.extent.tile(3), () => [
          [out, TiledIndex],
          (t) => {
            const copied = t;
            const swapped = new TiledIndex(copied.global, t.tile, t.local, t.tileOrigin.add(7), t.barrier);
            swapped.barrier.wait();
            out.set(swapped, swapped.local[0] * 1000 + swapped.tile[0] * 100 + swapped.tileOrigin[0]);
          },
        ]);
        await contains(out, [7, 107, 207, 1010, 1110, 1210]);
      },
      'on-the-host': async () => {
        const built = new TiledIndex(index(1), index(2), index(3), index(4), illTyped(undefined));
        same(
          [built.global, built.local, built.tile, built.tileOrigin, ints([8, 9]).get(built)],
          [[1], [2], [3], [4], 9],
        );
        await fails(() => Reflect.construct(TiledIndex, []));
      },
    },
  },
  {
    id: 'TS-01',
    statement:
      'Each declaration of tile memory is one object for each tile, shared by its work-items until the kernel ends.',
    cases: {
      'one-for-each-tile-and-declaration': async ({ on }) => {
        const out = ints(240);
        parallelForEach(on, out.extent.tile(6), () => [
          [out],
          (t) => {
            const [first, second] = [t.tileStatic('i32', 1), t.tileStatic('i32', 1)];
            if (t.local[0] === 5) first.set(0, t.tile[0]);
            if (t.local[0] === 2) second.set(0, t.tile[0] * 100);
            t.barrier.wait();
            t.barrier.wait();
            out.set(t, first.get(0) + second.get(0));
          },
        ]);
        await contains(
          out,
          table(240, (k) => Math.floor(k / 6) * 101),
        );
      },
      'matrix-product': async ({ on }) => {
        const [a, b] = [
          floats(table(96, (k) => (k % 7) - 3)).viewAs(extent(8, 12)),
          floats(table(192, (k) => (k % 5) / 2)).viewAs(extent(12, 16)),
        ];
        const [c, w] = [arrayView(extent(8, 16), 'f32'), 12];
        const expected = [...c.extent.indices()].map(([y, x]) =>
          table(w).reduce((sum, k) => sum + a.get(y, k) * b.get(k, x), 0),
        );
        parallelForEach(on, c.extent.tile(4, 4), () => [
          [a, b, c, w],
          (t) => {
            const [row, column] = t.local;
            const [blockA, blockB] = [t.tileStatic('f32', 4, 4), t.tileStatic('f32', 4, 4)];
            let sum = 0;
            for (let start = 0; start < w; start += 4) {
              blockA.set(row, column, a.get(t.global[0], start + column));
              blockB.set(row, column, b.get(start + row, t.global[1]));
              t.barrier.wait();
              for (let k = 0; k < 4; k++) sum += blockA.get(row, k) * blockB.get(k, column);
              t.barrier.wait();
            }
            c.set(t, sum);
          },
        ]);
        await contains(c, expected);
      },
    },
  },
  {
    id: 'TS-02',
    statement: 'Tile memory has no initialiser. Declaring it neither clears it nor waits.',
    deviation: 'It starts as zero in every tile, where C++ AMP leaves it undefined.',
    cases: {
      'starts-as-zero': async ({ on }) => {
        const out = ints(64);
        parallelForEach(on, out.extent.tile(4), () => [
          [out],
          (t) => {
            const [few, many] = [t.tileStatic('f32', 3), t.tileStatic('u8', 2, 7)];
            let sum = few.get(t.local[0] % 3);
            for (let k = 0; k < 7; k++) sum += many.get(t.local[0] % 2, k);
            t.barrier.wait();
            if (t.local[0] < 3) few.set(t.local, 9);
            if (t.local[0] < 2) for (let k = 0; k < 7; k++) many.set(t.local[0], k, 9);
            t.barrier.wait();
            out.set(t, 100 * sum + few.get(0) + many.get(1, 6));
          },
        ]);
        await contains(out, Array<number>(64).fill(18));
      },
      'declared-again-in-a-loop': async ({ on }) => {
        const out = ints(8);
        parallelForEach(on, out.extent.tile(4), () => [
          [out],
          (t) => {
            for (let round = 0; round < 2; round++) {
              const shared = t.tileStatic('i32', 4);
              if (round === 0) shared.set(t.local, t.global[0]);
              else out.set(t, shared.get(3 - t.local[0]));
              t.barrier.wait();
            }
          },
        ]);
        await contains(out, [3, 2, 1, 0, 7, 6, 5, 4]);
      },
      'declared-by-some-work-items': async ({ on }) => {
        const out = ints(4);
        parallelForEach(on, out.extent.tile(4), () => [
          [out],
          (t) => {
            if (t.local[0] % 2 === 0) return;
            const shared = t.tileStatic('i32', 4);
            shared.set(t.local, 5);
            out.set(t, shared.get(t.local));
          },
        ]);
        await contains(out, [0, 5, 0, 5]);
      },
    },
  },
  {
    id: 'TS-03',
    statement: 'Tile memory is declared in a kernel or a helper, with an element type and fixed lengths.',
    cases: {
      'in-a-helper': async ({ on }) => {
        const out = ints(6);
        const fromNeighbour = kernelFunction((t: TiledIndex<1>, value: number) => {
          const shared = t.tileStatic('i32', t.tileExtent[0]);
          shared.set(t.local, value);
          t.barrier.wait();
          return shared.get((t.local[0] + 1) % 3);
        });
        parallelForEach(on, out.extent.tile(3), () => [
          [out, fromNeighbour],
          (t) => out.set(t, fromNeighbour(t, t.global[0])),
        ]);
        await contains(out, [1, 2, 0, 4, 5, 3]);
      },
      u8: (context) => sharesElements(context, 'u8'),
      i16: (context) => sharesElements(context, 'i16'),
      f64: withDoubles((context) => sharesElements(context, 'f64')),
      refused: refuses(
        [
          "(t) => { t.tileStatic('i32', t.local[0] + 1).set(0, 1); }",
          "(t) => { t.tileStatic('view', 4); }",
          "(t) => { t.tileStatic('i32', -1); }",
        ],
        {},
        4,
      ),
    },
  },
  {
    id: 'TS-04',
    statement: 'A kernel may have 32 KiB of tile memory in all. More than the accelerator’s limit is refused.',
    cases: {
      'at-32-kib': { needs: { tileMemoryBytes: 32768 }, run: (context) => usesTileMemory(context, 8192) },
      'at-the-declared-limit': (context) => usesTileMemory(context, context.capabilities.maxTileMemoryBytes / 4),
      'over-the-declared-limit': async (context) => {
        await fails(
          () => usesTileMemory(context, context.capabilities.maxTileMemoryBytes / 4 + 1),
          AmpError,
          /tile memory/i,
        );
      },
    },
  },
  {
    id: 'TS-05',
    statement: 'Tile memory has no meaning in an untiled launch.',
    deviation: 'It is a `CompileError`, where C++ AMP leaves it undefined.',
    cases: { refused: refuses(["(i) => { i.tileStatic('i32', 4).set(0, 1); }"]) },
  },
  {
    id: 'TS-06',
    statement: 'A kernel can lay views over tile memory.',
    cases: {
      'section-projection-and-reshape': async ({ on }) => {
        const out = ints(12);
        parallelForEach(on, out.extent.tile(12), () => [
          [out, arrayView, extent, index],
          (t) => {
            const flat = t.tileStatic('i32', 12);
            const grid = arrayView(flat).viewAs(extent(3, 4));
            flat.set(t.local, t.local[0]);
            t.barrier.wait();
            out.set(
              t,
              grid
                .section(index(1, 1))
                .project(t.local[0] % 2)
                .get(t.local[0] % 3),
            );
          },
        ]);
        await contains(
          out,
          table(12, (k) => (1 + (k % 2)) * 4 + 1 + (k % 3)),
        );
      },
    },
  },
];
