// The shapes of views: making them, and deriving one from another. coherence.ts has how their data moves.
import fc from 'fast-check';
import { array, arrayView, type ArrayView, copy, extent, index, parallelForEach } from 'tessamp';
import { fails, holds, illTyped, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, floats, ints, table } from '../data.js';
import { add, cpuView, grid } from '../devices.js';
import { refuses } from '../kernels.js';

/** For each of three dimensions: the margin before a section, its length, and the margin after it. */
export function boxes(): fc.Arbitrary<{ whole: number[]; origin: number[]; lengths: number[] }> {
  const dimension = fc.tuple(fc.nat(2), fc.integer({ min: 1, max: 5 }), fc.nat(2));
  return fc.array(dimension, { minLength: 3, maxLength: 3 }).map((dimensions) => ({
    whole: dimensions.map(([before, length, after]) => before + length + after),
    origin: dimensions.map(([before]) => before),
    lengths: dimensions.map(([, length]) => length),
  }));
}

export const viewRequirements: readonly Requirement[] = [
  {
    id: 'VIEW-01',
    statement: 'A view is a row-major window on host memory, on an array or on nothing. Making one copies nothing.',
    cases: {
      sources: async ({ on }) => {
        const host = Int32Array.from(table(6));
        const [flat, shaped] = [arrayView(host), arrayView(extent(2, 3), host)];
        host[4] = 40;
        same([flat.extent, shaped.get(1, 1)], [[6], 40]);
        const owned = array(extent(2), Int32Array.of(1, 2), on);
        add(on, arrayView(owned), 1);
        await contains(owned, [2, 3]);
        await fails(() => arrayView(illTyped(undefined)));
      },
    },
  },
  {
    id: 'VIEW-02',
    statement: 'A view needs a valid extent and enough data. Of longer data it uses the start.',
    deviation: 'A length may be zero, where C++ AMP throws.',
    cases: {
      sizes: async ({ on }) => {
        const host = new Int32Array(7);
        await fails(() => arrayView(extent(2, 4), host), 'invalid-argument');
        await fails(() => arrayView(extent(-1), host), 'invalid-argument');
        await contains(arrayView(extent(0), host), []);
        await fails(() => arrayView(extent(1), illTyped(null)), 'invalid-argument');
        same(arrayView(extent(7), host).extent, [7]);
        const view = arrayView(extent(2, 3), host);
        add(on, view, 1);
        await view.synchronizeAsync();
        same(host, [1, 1, 1, 1, 1, 1, 0]);
      },
    },
  },
  {
    id: 'VIEW-03',
    statement: 'A copy of a view is shallow: it has the same extent and the same elements.',
    cases: {
      shallow: async ({ on }) => {
        const original = grid(2, 2);
        const duplicate = arrayView(original);
        add(on, duplicate, 5);
        same(duplicate.extent, [2, 2]);
        await contains(original, [5, 6, 7, 8]);
      },
    },
  },
  {
    id: 'VIEW-04',
    statement: 'A read-only view, and every view derived from it, can neither write nor discard.',
    cases: {
      'on-the-host': async () => {
        const fixed = grid(2, 2).asReadonly();
        const derived = [
          fixed.section([0, 0]).project(0),
          fixed.viewAs(extent(4)),
          fixed.reinterpretAs('u8'),
          arrayView(fixed.project(1)),
        ];
        for (const view of derived as unknown as ArrayView<'i32', 1>[]) {
          await fails(() => view.set(0, 1));
          await fails(() => view.discardData());
        }
      },
      'in-a-kernel': (context) =>
        refuses(
          ['(i) => fixed.set(i, 1)', '(i) => fixed.section([1]).set(0, 1)', '(i) => out.asReadonly().set(i, 1)'],
          { fixed: ints(8).asReadonly() },
        )(context),
    },
  },
  {
    id: 'VIEW-05',
    statement: 'A read-only view sees what related views write.',
    cases: {
      live: async ({ on }) => {
        const [view, out] = [ints([1, 2]), ints(2)];
        const fixed = view.asReadonly();
        add(on, view, 10);
        await contains(fixed, [11, 12]);
        view.set(0, 7);
        parallelForEach(on, out.extent, () => [[fixed, out], (i) => out.set(i, fixed.get(i))]);
        await contains(out, [7, 12]);
      },
    },
  },
  {
    id: 'VIEW-06',
    statement: 'Elements are named by an index or by integers, counted from the view’s own origin.',
    deviation: 'An access out of range is an error, where C++ AMP leaves it undefined.',
    cases: {
      'own-origin': async () => {
        const inner = grid(4, 5).section([1, 2], [2, 2]);
        same([inner.get(0, 0), inner.get(index(1, 1))], [7, 13]);
        for (const [row, column] of [
          [2, 0],
          [0, 2],
          [-1, 0],
          [0, 0.5],
        ] as const)
          await fails(() => inner.get(row, column));
        await fails(() => inner.get(illTyped(0)));
      },
    },
  },
  {
    id: 'VIEW-07',
    statement:
      'Element `i` of a section is element `origin + i` of its parent. The origin or the extent may be left out.',
    cases: {
      law: (context) =>
        holds(
          context,
          boxes(),
          async ({ whole, origin, lengths }) => {
            const parent = arrayView(extent(whole), new Int32Array(extent(whole).size));
            const section = parent.section(index(origin)).section(extent(lengths));
            parallelForEach(context.on, section.extent, () => [
              [section],
              (i) => section.set(i, 1 + i[0]! + i[1]! * 10 + i[2]! * 100),
            ]);
            const places = [...parent.extent.indices()].map((i) => i.sub(index(origin)));
            await contains(
              parent,
              places.map((i) => (section.extent.contains(i) ? 1 + i[0]! + i[1]! * 10 + i[2]! * 100 : 0)),
            );
          },
          20,
        ),
      nested: () => same(grid(5, 5).section([1, 1], [4, 3]).section([2, 1]).toArray(), [17, 18, 22, 23]),
    },
  },
  {
    id: 'VIEW-08',
    statement: 'On the host, a section must have no negative length, and lie within its immediate parent.',
    deviation: 'A length may be zero, where C++ AMP throws.',
    cases: {
      limits: async () => {
        const parent = ints(10).section([2], [5]);
        same(
          [parent.section([0], [5]).extent, parent.section([4]).extent, parent.section([5]).extent],
          [[5], [1], [0]],
        );
        for (const [origin, length] of [
          [-1, 2],
          [0, -1],
          [6, 0],
          [0, 6],
          [4, 2],
          [2147483647, 2],
        ] as const) {
          await fails(() => parent.section([origin], [length]), 'invalid-argument');
        }
      },
    },
  },
  {
    id: 'VIEW-09',
    statement: 'A projection fixes dimension 0 at a row that exists, and gives a view of one rank lower.',
    cases: {
      rows: async ({ on }) => {
        const parent = grid(3, 2);
        add(on, parent.project(2), 10);
        await contains(parent, [0, 1, 2, 3, 14, 15]);
        same(parent.project(0).extent, [2]);
        for (const row of [-1, 3]) await fails(() => parent.project(row), 'invalid-argument');
      },
    },
  },
  {
    id: 'VIEW-10',
    statement: '`viewAs` reshapes from the view’s first element, to as many elements or fewer.',
    deviation: 'It works on a contiguous view of any rank.',
    cases: {
      limits: async () => {
        const tail = ints(table(8)).section([2]);
        same([tail.viewAs(extent(2, 3)).get(1, 2), tail.viewAs(extent(2, 2)).toArray()], [7, [2, 3, 4, 5]]);
        same(grid(3, 2).section([1, 0]).viewAs(extent(4)).toArray(), [2, 3, 4, 5]);
        await fails(() => tail.viewAs(extent(7)));
        await fails(() => grid(3, 2).section([0, 1]).viewAs(extent(3)));
      },
    },
  },
  {
    id: 'VIEW-11',
    statement: '`reinterpretAs` shows the same bits as another type, of which they must make a whole number.',
    deviation: 'It works on a contiguous view of any rank.',
    cases: {
      bits: async ({ on }) => {
        const reals = floats([1, -2, 0.5]);
        add(on, reals.reinterpretAs('i32'), 1 << 23);
        await contains(reals, [2, -4, 1]);
        same([reals.reinterpretAs('u16').extent, reals.section([0], [2]).reinterpretAs('f64').extent], [[6], [1]]);
        await fails(() => reals.reinterpretAs('f64'));
      },
    },
  },
  {
    id: 'VIEW-12',
    statement: '`data` brings a view up to date and gives its elements themselves.',
    deviation: 'It works on a contiguous view of any rank.',
    cases: {
      synchronises: {
        needs: { blocking: true },
        run: ({ on }) => {
          const view = ints([1, 2, 3]);
          add(on, view, 10);
          same(view.section([1]).data(), [12, 13]);
        },
      },
      'in-a-kernel': async ({ on }) => {
        const [source, out] = [grid(3, 2), ints(4)];
        parallelForEach(on, out.extent, () => [
          [source, out],
          ([k]) => {
            const row = source.project(2).data();
            out.data()[k] = 100 * source.section([1, 0]).data()[k]! + 10 * row[k % 2]! + row.length;
          },
        ]);
        await contains(out, [242, 352, 442, 552]);
      },
      'writes-count': async ({ on }) => {
        const view = ints([1, 2]);
        add(on, view, 10);
        await view.synchronizeAsync();
        view.data()[1] = 50;
        add(on, view, 1);
        await contains(view, [12, 51]);
        await fails(() => grid(2, 2).section([0, 1]).data());
      },
    },
  },
  {
    id: 'VIEW-23',
    statement:
      'Views that descend from one source alias, on the host and within a kernel, whatever their shapes and types.',
    cases: {
      'within-a-kernel': async ({ on }) => {
        const flat = ints(18);
        const [rows, bytes, out] = [flat.viewAs(extent(9, 2)), flat.reinterpretAs('u8'), ints(9)];
        parallelForEach(on, out.extent, () => [
          [flat, rows, bytes, out],
          ([k]) => {
            const before = flat.get(2 * k + 1);
            rows.set(k, 1, 0x0300 + k);
            bytes.set(8 * k + 6, bytes.get(8 * k + 5) + 1);
            out.set(k, flat.get(2 * k + 1) - before);
          },
        ]);
        await contains(
          out,
          table(9, (k) => 0x040300 + k),
        );
      },
      'float-and-integer': async ({ on }) => {
        const reals = floats([1, 3]);
        const bits = reals.reinterpretAs('i32');
        parallelForEach(on, reals.extent, () => [
          [reals, bits],
          (i) => {
            bits.set(i, bits.get(i) ^ (1 << 31));
            reals.set(i, reals.get(i) - 1);
          },
        ]);
        await contains(reals, [-2, -4]);
      },
      'overlapping-sections': async ({ on }) => {
        const whole = ints(6);
        const [left, right] = [whole.section([0], [4]), whole.section([2])];
        add(on, left, 1);
        await right.synchronizeAsync();
        right.set(0, right.get(0) + 100);
        add(on, right, 10);
        await contains(left, [1, 1, 111, 11]);
      },
    },
  },
  {
    id: 'VIEW-24',
    statement: 'Views made separately over the same host memory agree, also inside one launch.',
    deviation: 'C++ AMP does not support them, and leaves their results undefined.',
    cases: {
      'one-launch': async ({ on }) => {
        const host = Int32Array.from(table(8));
        const [all, tail] = [arrayView(host), arrayView(host.subarray(4))];
        parallelForEach(on, tail.extent, () => [
          [all, tail],
          ([k]) => {
            tail.set(k, 10 * all.get(k));
            all.set(k, all.get(k + 4) + 1);
          },
        ]);
        await contains(all, [1, 11, 21, 31, 0, 10, 20, 30]);
        await contains(tail, [0, 10, 20, 30]);
      },
      'other-types-and-offsets': async ({ on }) => {
        const host = Uint8Array.from(table(12));
        const [bytes, words] = [arrayView(host.subarray(1, 7)), arrayView(new Uint32Array(host.buffer, 4, 2))];
        parallelForEach(on, extent(1), () => [[bytes, words], () => words.set(1, bytes.get(0) + bytes.get(2))]);
        parallelForEach(on, extent(1), () => [[bytes, words], () => words.set(0, bytes.get(1))]);
        await contains(bytes, [1, 2, 3, 2, 0, 0]);
        await contains(words, [2, 4]);
      },
    },
  },
  {
    id: 'VIEW-25',
    statement: 'A view made from an extent alone has no source, and works with kernels, copies and the host.',
    cases: {
      'every-use': async ({ on }) => {
        const [byKernel, byCopy, byHost] = [
          arrayView(extent(2), 'i32'),
          arrayView(extent(2), 'i32'),
          arrayView(extent(2), 'i32'),
        ];
        parallelForEach(on, byKernel.extent, () => [[byKernel], ([k]) => byKernel.set(k, k + 1)]);
        copy([1, 2], byCopy);
        byHost.set(0, 1);
        byHost.set(1, 2);
        for (const view of [byKernel, byCopy, byHost]) {
          add(on, view, 10);
          await contains(view, [11, 12]);
        }
      },
    },
  },
  {
    id: 'VIEW-26',
    statement: 'On such a view, synchronising and refreshing lose nothing, and asking for its source throws.',
    cases: {
      'loses-nothing': async ({ on }) => {
        const view = arrayView(extent(2), 'i32');
        parallelForEach(on, view.extent, () => [[view], ([k]) => view.set(k, k + 1)]);
        view.refresh();
        view.synchronize();
        await view.synchronizeAsync();
        view.refresh();
        await contains(view, [1, 2]);
        await fails(() => view.sourceAcceleratorView);
      },
    },
  },
  {
    id: 'VIEW-27',
    statement: '`sourceAcceleratorView` is the array’s view, or the `cpu` accelerator’s for host memory.',
    cases: {
      sources: ({ on }) => {
        const overHost = ints(2);
        add(on, overHost, 1);
        same(
          [overHost.sourceAcceleratorView, array(extent(2), 'i32', on).section([1]).sourceAcceleratorView],
          [cpuView(), on],
        );
      },
    },
  },
  {
    id: 'VIEW-28',
    statement: 'A kernel can derive views in every way, but cannot synchronise, refresh, discard or copy.',
    cases: {
      derived: async ({ on }) => {
        const [owned, out] = [array(extent(24), Int32Array.from(table(24)), on), ints(3)];
        parallelForEach(on, out.extent, () => [
          [owned, out, arrayView, extent, index],
          ([k]) => {
            const rows = arrayView(owned).viewAs(extent(4, 6));
            const row = rows.section(index(1, k), extent(3, 2)).project(k);
            out.set(k, row.get(1) * 100 + row.extent[0] * 10 + owned.reinterpretAs('u8').get(4 * k));
          },
        ]);
        await contains(out, [720, 1421, 2122]);
      },
      'chosen-at-run-time': async ({ on }) => {
        const whole = ints(8);
        const [low, high] = [whole.section([0], [4]), whole.section([4])];
        parallelForEach(on, extent(4), () => [[low, high], ([k]) => (k & 1 ? high : low).set(k, 1)]);
        await contains(whole, [1, 0, 1, 0, 0, 1, 0, 1]);
      },
      'host-only': refuses(
        [
          '() => out.synchronize()',
          '() => out.refresh()',
          '() => out.discardData()',
          '() => out.copyTo(out)',
          '() => copy(out, out)',
        ],
        { copy },
      ),
    },
  },
];
