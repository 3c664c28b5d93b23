// How kernels reach memory: every element type, every pattern of addresses, and what happens past an extent.
import fc from 'fast-check';
import { arrayView, type ArrayView, atomicFetchAdd, type ElementType, extent, parallelForEach } from 'tessamp';
import { fails, holds, illTyped, same } from '../../suite/expect.js';
import type { Check, Requirement } from '../../suite/requirement.js';
import { contains, ELEMENT_TYPES, INT_MAX, INT_MIN, ints, noise, table, total, typed } from '../data.js';
import { kernelOf, withDoubles } from '../kernels.js';

function forEachElementType(make: (type: ElementType) => Check): Requirement['cases'] {
  return Object.fromEntries(ELEMENT_TYPES.map((type) => [type, type === 'f64' ? withDoubles(make(type)) : make(type)]));
}

/**
 * Runs a kernel over 260 work-items with `at` in range, which must pass, and then out of it, which must fail.
 * `data` has as many elements, inside a larger view whose other elements must survive.
 */
function overruns(
  text: string,
  inside: number,
  outside: readonly number[],
  texts: readonly RegExp[] = [],
  tile?: number,
): Check {
  return async ({ on }) => {
    const attempt = async (at: number, host: Int32Array): Promise<void> => {
      const [whole, out] = [arrayView(host), ints(260)];
      const scope = { data: whole.section([4], [260]), out, at, atomicFetchAdd, lookup: new Int32Array(260) };
      try {
        parallelForEach(on, illTyped(tile ? out.extent.tile(tile) : out.extent), kernelOf(text, scope));
        await Promise.all([scope.data.synchronizeAsync(), out.synchronizeAsync()]);
      } finally {
        await contains(whole.section([0], [4]), [7, 7, 7, 7], 'The elements before the view');
        await contains(whole.section([264], [4]), [7, 7, 7, 7], 'The elements after the view');
      }
    };
    for (const at of outside) await fails(() => attempt(at, new Int32Array(268).fill(7)), 'out-of-range', ...texts);
    await attempt(inside, new Int32Array(268).fill(7));
  };
}

export const memoryRequirements: readonly Requirement[] = [
  {
    id: 'MEM-01',
    statement:
      'Every element type is read with its own sign and width, and a write leaves neighbouring elements alone.',
    cases: forEachElementType((type) => async ({ on, seed }) => {
      const source = typed(type, noise(seed, 45, -70000, 70000));
      const host = typed(
        type,
        table(45, () => 77),
      );
      // Odd origins put narrow elements in the middle of words.
      const [from, to] = [arrayView(source).section([3], [37]), arrayView(host).section([5], [37])];
      parallelForEach(on, to.extent, () => [
        [from, to],
        ([k]) => {
          if (k % 3 !== 1) to.set(k, from.get(k) > 100 ? from.get(36 - k) : from.get(k));
        },
      ]);
      await to.synchronizeAsync();
      const written = (k: number): number => source[source[k + 3]! > 100 ? 39 - k : k + 3]!;
      same(
        host,
        table(45, (k) => (k < 5 || k >= 42 || (k - 5) % 3 === 1 ? 77 : written(k - 5))),
      );
    }),
  },
  {
    id: 'MEM-02',
    statement: 'A work-item may read and write anywhere in a view, and sees its own earlier writes.',
    cases: {
      'every-length': (context) =>
        holds(
          context,
          fc.integer({ min: 1, max: 140 }),
          async (length) => {
            const out = ints(length + 20);
            parallelForEach(context.on, extent(length), () => [[out], ([k]) => out.set(k, k + 1)]);
            await contains(
              out,
              table(length + 20, (k) => (k < length ? k + 1 : 0)),
            );
          },
          30,
        ),
      gathers: async ({ on, seed }) => {
        const order = noise(seed, 53, 0, 199);
        const [data, at, out] = [ints(table(200, (k) => k * k)), ints(order), ints(53)];
        parallelForEach(on, out.extent, () => [
          [data, at, out],
          ([k]) =>
            out.set(k, data.get(at.get(k)) + data.get(3 * k + 1) - data.get(199 - k) + data.get(k >> 2) + data.get(9)),
        ]);
        await contains(
          out,
          table(53, (k) => order[k]! ** 2 + (3 * k + 1) ** 2 - (199 - k) ** 2 + (k >> 2) ** 2 + 81),
        );
      },
      scatter: async ({ on }) => {
        const out = ints(53);
        parallelForEach(on, out.extent, () => [[out], ([k]) => out.set((k * 10) % 53, k)]);
        await contains(
          out,
          table(53, (k) => (k * 16) % 53),
        );
      },
      transpose: async ({ on }) => {
        const [data, out] = [arrayView(extent(7, 19), Int32Array.from(table(133))), arrayView(extent(19, 7), 'i32')];
        parallelForEach(on, data.extent, () => [
          [data, out],
          ([row, column]) => out.set(column, row, data.get(row, column)),
        ]);
        await contains(
          out,
          table(133, (k) => (k % 7) * 19 + Math.floor(k / 7)),
        );
      },
      'clamped-stencil': (context) =>
        holds(
          context,
          fc.tuple(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 70 })),
          async ([height, width]) => {
            const pixels = noise(context.seed, height * width, 0, 255);
            const [data, out] = [
              arrayView(extent(height, width), Uint8Array.from(pixels)),
              arrayView(extent(height, width), 'i32'),
            ];
            const clamp = (x: number, length: number): number => Math.min(Math.max(x, 0), length - 1);
            parallelForEach(context.on, out.extent, () => [
              [data, out, height, width, clamp],
              ([y, x]) => {
                let sum = 0;
                for (let dy = -1; dy <= 1; dy++)
                  for (let dx = -2; dx <= 2; dx++) sum += data.get(clamp(y + dy, height), clamp(x + dx, width));
                out.set(y, x, sum);
              },
            ]);
            const tap = (y: number, x: number, k: number): number =>
              pixels[clamp(y + (k % 3) - 1, height) * width + clamp(x + (k % 5) - 2, width)]!;
            await contains(
              out,
              [...out.extent.indices()].map(([y, x]) => total(table(15, (k) => tap(y, x, k)))),
            );
          },
          12,
        ),
      'reads-back-what-it-scattered': async ({ on }) => {
        const rows = arrayView(extent(21, 6), new Int32Array(126).fill(1));
        parallelForEach(on, extent(21), () => [
          [rows],
          ([row]) => {
            for (let k = 1; k <= row % 6; k++) rows.set(row, k, rows.get(row, k - 1) * 2 + rows.get(row, k));
          },
        ]);
        await contains(
          rows,
          table(126, (k) => (k % 6 <= Math.floor(k / 6) % 6 ? 2 ** ((k % 6) + 1) - 1 : 1)),
        );
      },
      'one-writer-to-a-fixed-place': async ({ on }) => {
        const out = ints(2);
        parallelForEach(on, extent(50), () => [[out], ([k]) => k === 18 && void out.set(1, k)]);
        await contains(out, [0, 18]);
      },
      'twenty-views': async ({ on }) => {
        const inputs = table(19).map((k): [string, ArrayView<'i32', 1>] => [`v${k}`, ints([k, k * k])]);
        const out = ints(2);
        const sum = inputs.map(([name]) => `${name}.get(i)`).join(' + ');
        parallelForEach(on, out.extent, kernelOf(`(i) => out.set(i, ${sum})`, { out, ...Object.fromEntries(inputs) }));
        await contains(out, [171, 2109]);
      },
    },
  },
  {
    id: 'MEM-03',
    statement:
      'An access outside an extent touches no other memory, and raises a `KernelError` naming the view and the index.',
    cases: {
      'read-past-the-end': overruns('([k]) => out.set(k, data.get(k + at))', 0, [1], [/data/, /Index \(260\)/]),
      'write-past-the-end': overruns('([k]) => data.set(k + at, 1)', 0, [1], [/data/, /Index \(260\)/]),
      'before-the-start': overruns('([k]) => data.set(k + at, 1)', 0, [-1], [/data/, /\(-1\)/]),
      'far-away': overruns(
        '([k]) => data.set(k === 5 ? at : k, 1)',
        5,
        [INT_MAX, INT_MIN, 2 ** 30 + 5, 2 ** 24 + 5],
        [/data/],
      ),
      'same-for-all': overruns('([k]) => out.set(k, data.get(at))', 259, [260, -1], [/data/]),
      'result-unused': overruns('([k]) => { data.get(k + at); out.set(k, 1); }', 0, [1]),
      'last-step-of-a-loop': overruns(
        '([k]) => { let sum = 0; for (let n = 0; n < at; n++) sum += data.get(n); out.set(k, sum); }',
        260,
        [261],
      ),
      'search-that-never-ends': overruns(
        '([k]) => { let n = k; while (data.get(n) !== at) n++; out.set(k, n); }',
        7,
        [8],
      ),
      atomic: overruns('([k]) => { atomicFetchAdd(data.ref(k + at), 1); }', 0, [1, -1], [/data/]),
      'local-array': overruns(
        '([k]) => { const own = new Int32Array(20); own[(k % 20) + at] = 1; out.set(k, own[3]); }',
        0,
        [1, -1],
      ),
      'constant-table': overruns('([k]) => out.set(k, lookup[k + at])', 0, [1, -1]),
      'tile-memory': overruns(
        "(t) => { const shared = t.tileStatic('i32', 4); shared.set(t.local[0] + at, 1); t.barrier.wait(); out.set(t, shared.get(3)); }",
        0,
        [1],
        [/shared/],
        4,
      ),
      'each-dimension': async ({ on }) => {
        // (0, 5) would be element 5 of the storage, which exists.
        const [grid, out] = [arrayView(extent(3, 5), new Int32Array(15)), ints(1)];
        await fails(
          async () => {
            parallelForEach(on, out.extent, kernelOf('([k]) => out.set(k, grid.get(k, k + 5))', { grid, out }));
            await out.synchronizeAsync();
          },
          'out-of-range',
          /grid/,
          /\(0, 5\)/,
        );
      },
    },
  },
  {
    id: 'MEM-04',
    statement: 'An access that a work-item does not reach is no error, whatever its index would have been.',
    cases: {
      guards: async ({ on }) => {
        const [data, out, far, never] = [ints(table(10, (k) => k + 1)), ints(37), 1000000, 0];
        parallelForEach(on, out.extent, () => [
          [data, out, far, never],
          ([k]) => {
            let sum = k < 10 ? data.get(k) : 0;
            if (k >= 30 && data.get(k - 30) > 3) sum += 100;
            if (k > 40) sum += data.get(far);
            for (let n = 0; n < never; n++) sum += data.get(far);
            for (let n = k; n < 99; n++) {
              if (n >= 10) break;
              sum += data.get(n);
            }
            out.set(k, sum);
            if (k < 50) return;
            out.set(-far, 1);
          },
        ]);
        await contains(
          out,
          table(37, (k) => (k < 10 ? k + 1 + 55 - (k * (k + 1)) / 2 : k >= 33 ? 100 : 0)),
        );
      },
    },
  },
];
