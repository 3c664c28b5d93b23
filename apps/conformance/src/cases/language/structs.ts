// Structs and vectors as element types.
import {
  array,
  arrayView,
  atomicFetchAdd,
  copy,
  copyAsync,
  extent,
  float2,
  float3,
  int2,
  parallelForEach,
  parallelForEachAsync,
  struct,
  unorm,
  type ValueOf,
} from 'tessamp';
import { check, fails, illTyped, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, floats, table } from '../data.js';
import { rejects } from '../expressions.js';
import { withDoubles } from '../kernels.js';

const Tag = /*#__PURE__*/ struct({ kind: 'u8', count: 'i32', shade: 'i16' });
const Item = /*#__PURE__*/ struct({ flag: 'i8', place: float3, tag: Tag, level: unorm });

function item(k: number): ValueOf<typeof Item> {
  return { flag: -k, place: float3(k, k / 2, 7), tag: { kind: 200 + k, count: 1000 * k, shade: -300 }, level: k / 16 };
}

const items = (count: number): ValueOf<typeof Item>[] => table(count).map(item);

function sameValues(actual: unknown, expected: unknown): void {
  same(JSON.stringify(actual), JSON.stringify(expected));
}

export const structRequirements: readonly Requirement[] = [
  {
    id: 'STRUCT-01',
    statement: 'A struct has C’s layout on every accelerator, and a store leaves its padding alone.',
    cases: {
      async bytes({ on }) {
        same([Tag.byteLength, Item.byteLength, ...Object.values(Item.offsets)], [12, 32, 0, 4, 16, 28]);
        const bytes = new Uint8Array(24).fill(9);
        const tags = arrayView(extent(2), Tag, bytes);
        parallelForEach(on, tags.extent, () => [
          [tags],
          ([k]) => tags.set(k, { kind: 257 + k, count: -2, shade: 0x1234 }),
        ]);
        await tags.synchronizeAsync();
        same(
          bytes,
          [1, 2].flatMap((kind) => [kind, 9, 9, 9, 254, 255, 255, 255, 0x34, 0x12, 9, 9]),
        );
      },
      doubles: withDoubles(async ({ on }) => {
        const Sample = struct({ id: 'u16', time: 'f64', value: 'f32' });
        const samples = array(extent(3), Sample, on);
        parallelForEach(samples.extent, () => [
          [samples],
          ([k]) => samples.set(k, { id: k, time: k + 0.1, value: k / 4 }),
        ]);
        same([Sample.byteLength, await samples.field('time').toArrayAsync()], [24, [0.1, 1.1, 2.1]]);
      }),
    },
  },
  {
    id: 'STRUCT-02',
    statement: '`get` gives a copy, and `set` stores one, which needs every field.',
    cases: {
      async copies({ on }) {
        const [from, to] = [arrayView(extent(5), Item, items(5)), arrayView(extent(5), Item)];
        parallelForEach(on, from.extent, () => [
          [from, to],
          ([k]) => {
            const own = from.get(k);
            own.tag.count++;
            to.set(k, k % 2 ? own : { ...from.get(4 - k), level: 3 });
            own.flag = 99;
          },
        ]);
        const wanted = table(5).map((k) =>
          k % 2 ? { ...item(k), tag: { ...item(k).tag, count: 1000 * k + 1 } } : { ...item(4 - k), level: 1 },
        );
        sameValues([await to.toArrayAsync(), await from.toArrayAsync()], [wanted, items(5)]);
      },
      refusals: rejects(
        {
          'tags.set(0, { kind: 1, count: 2 })': /`shade`/,
          "tags.set(0, { kind: 1, count: 'two', shade: 3 })": /number as `count`/,
          'points.set(0, float2())': /float3.*float2/,
          'points.set(0, 1)': /float3/,
          'points.ref(0)': /field\('x'\)/,
          "tags.field('colour')": /no field .colour/,
        },
        () => ({ tags: arrayView(extent(1), Tag), points: arrayView(extent(1), float3) }),
      ),
      async 'out-of-range'({ on }) {
        const [grid, out] = [arrayView(extent(2, 3), Item), floats(4)];
        await fails(
          async () => {
            parallelForEach(on, out.extent, () => [[grid, out], ([k]) => out.set(k, grid.get(1, k).place.z)]);
            await out.synchronizeAsync();
          },
          'out-of-range',
          /Index \(1, 3\) .*extent is \(2, 3\)\./,
        );
        const unused = (): PromiseLike<void> =>
          parallelForEachAsync(on, extent(3), () => [[grid], ([k]) => void grid.get(k, 0)]);
        await fails(unused, 'out-of-range', /Index \(2, 0\)/);
      },
    },
  },
  {
    id: 'STRUCT-03',
    statement: 'A view of one field reads and writes that field alone, and atomics accept it.',
    cases: {
      async kernels({ on }) {
        const all = arrayView(extent(2, 3), Item, items(6));
        const [counts, places] = [all.field('tag').field('count'), all.field('place')];
        parallelForEach(on, all.extent, () => [
          [all, counts, places, atomicFetchAdd],
          ([row, column]) => {
            atomicFetchAdd(counts.ref(row, 0), all.field('flag').get(row, column));
            places
              .project(row)
              .field('z')
              .set(column, 3 * row + column);
          },
        ]);
        await contains(counts, Int32Array.of(-3, 1000, 2000, 2988, 4000, 5000));
        same(
          await places.toArrayAsync(),
          table(6).map((k) => [k, k / 2, k]),
        );
      },
      async 'other-fields-survive'({ on }) {
        const pairs = array(extent(4), int2, on);
        const [xs, ys] = [pairs.field('x'), pairs.field('y')];
        await copyAsync([5, 6, 7, 8], ys);
        xs.discardData();
        parallelForEach(xs.extent, () => [[xs], ([k]) => xs.set(k, k)]);
        await contains(pairs.reinterpretAs('i32'), Int32Array.of(0, 5, 1, 6, 2, 7, 3, 8));
        await copyAsync(xs, ys);
        await contains(ys.viewAs(extent(2, 2)), Int32Array.from(table(4)));
        await fails(() => xs.reinterpretAs('u32'), 'invalid-operation', /other fields/);
      },
      async 'large-copies'({ on }) {
        const grid = array(extent(40, 50), int2, Int32Array.from(table(4000)), on);
        const [xs, ys] = [grid.field('x').section([0, 1]), grid.field('y').section([0, 0], [40, 49])];
        await copyAsync(xs, ys);
        await copyAsync(
          table(1500, (k) => -1 - k),
          grid.field('x').viewAs(extent(2000)),
        );
        await contains(
          ys,
          table(40 * 49, (k) => 2 * (k + Math.floor(k / 49) + 1)),
        );
        const wanted = table(2000).flatMap((k) => [k < 1500 ? -1 - k : 2 * k, k % 50 < 49 ? 2 * k + 2 : 2 * k + 1]);
        await contains(grid.reinterpretAs('i32'), wanted);
      },
      async 'only-what-is-used'({ on }) {
        // The checker would find a race if `get` loaded the field that a neighbour writes.
        const pairs = arrayView(extent(4), float2, Float32Array.from(table(8)));
        parallelForEach(on, pairs.extent, () => [[pairs], ([k]) => pairs.field('y').set(k, pairs.get(3 - k).x)]);
        await contains(pairs.field('y'), Float32Array.of(6, 4, 2, 0));
      },
    },
  },
  {
    id: 'STRUCT-04',
    statement: 'Sections, projections, `viewAs`, `reinterpretAs` and copies work on vectors and structs.',
    cases: {
      async derived({ on }) {
        const [flat, out] = [floats(table(20)), arrayView(extent(2), float3)];
        const grid = flat.section([1], [18]).reinterpretAs(float3).viewAs(extent(2, 3));
        parallelForEach(on, out.extent, () => [
          [flat, grid, out, float3, float2, extent],
          ([k]) => {
            const own = flat
              .section([k + 1], [18])
              .reinterpretAs(float3)
              .viewAs(extent(3, 2))
              .get(2, k);
            out.set(
              k,
              float3(own.x, grid.section([0, 1]).project(k).get(1).y, grid.reinterpretAs(float2).get(8 - k).y),
            );
          },
        ]);
        same(await out.toArrayAsync(), [
          [13, 8, 18],
          [17, 17, 16],
        ]);
        await fails(() => flat.reinterpretAs(float3), 'invalid-argument', /80 bytes.*12-byte/);
      },
      async copies({ on }) {
        const grid = array(extent(2, 3), Item, on);
        copy(items(6), grid);
        const [corner, list] = [array(grid.section([0, 1])), []];
        await copyAsync(corner, list);
        sameValues(list, [1, 2, 4, 5].map(item));
        await fails(() => copy(corner, illTyped(array(corner.extent, Tag))), 'invalid-argument', /Cannot copy/);
      },
    },
  },
  {
    id: 'STRUCT-05',
    statement: 'Tile memory holds vectors and structs.',
    cases: {
      async reversal({ on }) {
        const all = arrayView(extent(8), Item, items(8));
        parallelForEach(on, all.extent.tile(4), () => [
          [all, atomicFetchAdd],
          (t) => {
            const shared = t.tileStatic(all.elementType, 4);
            shared.set(t.local, all.get(t));
            t.barrier.wait();
            atomicFetchAdd(shared.field('tag').field('count').ref(0), 1);
            t.barrier.wait();
            all.set(t, shared.get(3 - t.local[0]));
          },
        ]);
        const wanted = [3, 2, 1, 0, 7, 6, 5, 4].map(item);
        for (const k of [3, 7]) wanted[k]!.tag.count += 4;
        sameValues(await all.toArrayAsync(), wanted);
      },
    },
  },
  {
    id: 'STRUCT-06',
    statement: 'A view over a plain array of values writes its results back to them.',
    cases: {
      async objects({ on }) {
        const Body = struct({ place: float2, mass: 'f32' });
        const shared = { place: float2(1, 1), mass: 2, name: 'twin' };
        const list = [{ place: float2(), mass: 0.1, name: 'own' }, shared, shared];
        const [first, bodies] = [list[0]!, arrayView(extent(3), Body, list)];
        const step = async (): Promise<void> => {
          parallelForEach(on, bodies.extent, () => [
            [bodies],
            ([k]) => bodies.set(k, { ...bodies.get(k), place: bodies.get(k).place.add(k + 1) }),
          ]);
          await bodies.synchronizeAsync();
        };
        await step();
        first.place = float2(10, 20);
        await step();
        sameValues(list, [
          { place: [11, 21], mass: 0.1, name: 'own' },
          { ...shared, place: [5, 5] },
          { ...shared, place: [7, 7] },
        ]);
        check(list[0] === first, 'an object is changed in place');
        same(bodies.reinterpretAs('f32').toArray(), [11, 21, Math.fround(0.1), 5, 5, 2, 7, 7, 2]);
        await fails(
          () => arrayView(extent(2), Body, [first, illTyped({ mass: 1 })]),
          'invalid-argument',
          /`place`.*\[1\]/,
        );
      },
    },
  },
];
