// Arrays and staging arrays.
import { array, arrayView, copy, copyAsync, extent, index, parallelForEach, UnsupportedFeatureError } from 'tessamp';
import { check, fails, illTyped, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, ELEMENT_TYPES, ints, table, typed } from '../data.js';
import { add, anotherView, cpuView, grid } from '../devices.js';

export const arrayRequirements: readonly Requirement[] = [
  {
    id: 'ARR-01',
    statement: 'An array owns dense row-major storage on one accelerator view, and its properties are read-only.',
    cases: {
      properties: async ({ on }) => {
        const owned = array(extent(2, 3), 'i32', on);
        same([owned.extent, owned.acceleratorView, owned.associatedAcceleratorView], [[2, 3], on, on]);
        for (const name of ['extent', 'acceleratorView', 'associatedAcceleratorView', 'cpuAccessType']) {
          check(!Reflect.set(owned, name, undefined), `${name} cannot be assigned`);
        }
        parallelForEach(on, owned.extent, () => [
          [owned],
          ([row, column]) => owned.set(row, column, row * 10 + column),
        ]);
        await contains(owned, [0, 1, 2, 10, 11, 12]);
      },
    },
  },
  {
    id: 'ARR-02',
    statement: 'An array holds one of the kernel element types, and anything else is refused.',
    deviation: 'Elements are numbers, never structs, and may be 8 or 16 bits wide.',
    cases: {
      'every-type': async ({ on }) => {
        for (const type of ELEMENT_TYPES) {
          const owned = array(extent(3), typed(type, [1, -2, 300.5]), on);
          same([owned.elementType, await owned.toArrayAsync()], [type, typed(type, [1, -2, 300.5])]);
        }
      },
      refused: async ({ on }) => {
        for (const bad of ['i128', 'toString', new DataView(new ArrayBuffer(8)), [{}]])
          await fails(() => array(extent(1), illTyped(bad), on));
      },
    },
  },
  {
    id: 'ARR-03',
    statement: 'The host makes an array from an extent, with or without data, an accelerator view and an access type.',
    deviation:
      'An array made with no view goes to the view of its first launch, not at once to the default accelerator.',
    cases: {
      'binds-at-its-first-launch': async ({ on }) => {
        const owned = array(extent(3), Int32Array.of(1, 2, 3));
        same(owned.acceleratorView, undefined);
        add(on, owned, 10);
        same(owned.acceleratorView, on);
        await contains(owned, [11, 12, 13]);
      },
    },
  },
  {
    id: 'ARR-04',
    statement: 'An array has no negative length, and at most 2^32 - 1 elements.',
    deviation: 'A length may be zero, where C++ AMP throws.',
    cases: {
      lengths: async ({ on }) => {
        await contains(array(extent(1, 0), 'i32', on), []);
        for (const shape of [extent(0, -1), extent(-1, -1)])
          await fails(() => array(shape, 'i32', on), 'invalid-argument');
      },
      count: async () => {
        // With no view and no data, no memory is spent.
        same(array(extent(65535, 65537), 'u8').extent.size, 2 ** 32 - 1);
        await fails(() => array(extent(65536, 65536), 'u8'), 'invalid-argument');
      },
    },
  },
  {
    id: 'ARR-05',
    statement: 'An array copies its initial data at once, and does not see later changes to the source.',
    cases: {
      'from-host-data-and-views': async ({ on }) => {
        const [host, view] = [Int32Array.of(1, 2, 3), ints([4, 5, 6])];
        const [fromHost, fromView, fromIterable] = [
          array(extent(3), host, on),
          array(view, on),
          array(extent(2), new Set([7, 8]), on),
        ];
        host[0] = 9;
        view.set(0, 9);
        await contains(fromHost, [1, 2, 3]);
        await contains(fromView, [4, 5, 6]);
        await contains(fromIterable, [7, 8]);
        await fails(() => array(extent(2), host, on));
      },
    },
  },
  {
    id: 'ARR-06',
    statement: 'A copy of an array is deep, and stays on the same accelerator view.',
    deviation: '`array(other)` copies. Assignment only rebinds a name, so it plays the part of a move.',
    cases: {
      deep: async ({ on }) => {
        const original = array(extent(2), Int32Array.of(1, 2), on);
        const duplicate = array(original);
        add(on, original, 10);
        same(duplicate.acceleratorView, on);
        await contains(duplicate, [1, 2]);
        await contains(original, [11, 12]);
      },
    },
  },
  {
    id: 'ARR-07',
    statement:
      '`copyTo` is `copy`, an array keeps its shape when a view is copied in, and `toArray` gives a row-major copy.',
    cases: {
      'copy-to': async ({ on }) => {
        const [first, second] = [array(extent(2, 2), 'i32', on), array(extent(2, 2), 'i32', on)];
        grid(3, 3).section([1, 1]).copyTo(first);
        first.copyTo(second);
        (await second.toArrayAsync()).fill(0);
        await contains(second, [4, 5, 7, 8]);
        await fails(() => grid(3, 3).copyTo(first));
      },
    },
  },
  {
    id: 'ARR-08',
    statement: 'An element is named by an index or by separate integers, and fixing the first gives a view.',
    deviation: 'Projection is the method `project`. A wrong number of integers is an error.',
    cases: {
      addressing: async ({ on }) => {
        const [cube, out] = [array(extent(2, 3, 4), Int32Array.from(table(24)), on), ints(4)];
        parallelForEach(on, out.extent, () => [
          [cube, out, index],
          ([k]) => out.set(k, cube.get(index(1, 2, k)) * 10000 + cube.get(0, 1, k) * 100 + cube.project(1).get(0, k)),
        ]);
        await contains(
          out,
          table(4, (k) => (20 + k) * 10000 + (4 + k) * 100 + 12 + k),
        );
      },
    },
  },
  {
    id: 'ARR-09',
    statement:
      'The host reaches elements only of `cpu` arrays and those with CPU access. Otherwise `get` throws and `data` gives null.',
    cases: {
      'no-access': async ({ on }) => {
        const owned = array(extent(1), Int32Array.of(1), on, 'none');
        await fails(() => owned.get(0), 'invalid-operation');
        await fails(() => owned.set(0, 1), 'invalid-operation');
        same(owned.data(), null);
      },
      'cpu-array': () => {
        const owned = array(extent(2), Int32Array.of(1, 2), cpuView());
        owned.set(1, 5);
        same([owned.get(0), owned.data()], [1, [1, 5]]);
      },
    },
  },
  {
    id: 'ARR-10',
    statement: '`section`, `viewAs` and `reinterpretAs` give views of an array’s own elements, at any rank.',
    cases: {
      aliases: async ({ on }) => {
        const owned = array(extent(2, 3), new Int32Array(6), on);
        add(on, owned.section([0, 2]), 1);
        add(on, owned.viewAs(extent(2, 2)), 10);
        add(on, owned.reinterpretAs('u32'), 100);
        await contains(owned, [110, 110, 111, 110, 100, 101]);
        same(owned.reinterpretAs('u8').extent, [24]);
      },
    },
  },
  {
    id: 'ARR-11',
    statement: 'Storage lasts as long as the array or any view of it.',
    cases: {
      'view-outlives-the-array': async ({ on }) => {
        const owned = array(extent(2), Int32Array.of(1, 2), on);
        const view = arrayView(owned);
        owned.dispose();
        add(on, view, 5);
        await contains(view, [6, 7]);
        await fails(() => owned.toArrayAsync(), 'disposed');
      },
    },
  },
  {
    id: 'ARR-12',
    statement: 'An array may ask for CPU access only where the accelerator shares memory with the host.',
    deviation: 'Access types are the strings `none`, `read`, `write`, `readWrite` and `auto`.',
    cases: {
      'as-declared': async ({ on, accelerator }) => {
        same(array(extent(1), 'i32', on, 'none').cpuAccessType, 'none');
        await fails(() => array(extent(1), 'i32', on, illTyped('all')));
        for (const access of ['read', 'write', 'readWrite'] as const) {
          const make = (): string => array(extent(1), 'i32', on, access).cpuAccessType;
          if (accelerator.supportsCpuSharedMemory) same(make(), access);
          else await fails(make, UnsupportedFeatureError);
        }
      },
    },
  },
  {
    id: 'STG-01',
    statement:
      'An array on the `cpu` view with a device view after it is a staging array, which the host reads and writes.',
    cases: {
      'round-trip': async ({ on }) => {
        const [staging, owned] = [array(extent(2), 'i32', cpuView(), on), array(extent(2), 'i32', on)];
        same([staging.acceleratorView, staging.associatedAcceleratorView], [cpuView(), on]);
        staging.set(0, 1);
        staging.set(1, 2);
        copy(staging, owned);
        add(on, owned, 10);
        await copyAsync(owned, staging);
        same([staging.get(0), staging.get(1)], [11, 12]);
      },
    },
  },
  {
    id: 'STG-02',
    statement: 'If the first view is not the `cpu` view, the second is ignored.',
    cases: {
      ordinary: ({ on }) => {
        const owned = array(extent(1), 'i32', on, anotherView(on));
        same([owned.acceleratorView, owned.associatedAcceleratorView], [on, on]);
      },
    },
  },
  {
    id: 'STG-03',
    statement: 'A staging array is left alone during a copy, and `data` is asked for again afterwards.',
    cases: {
      'after-the-copy': async ({ on }) => {
        const [staging, owned] = [array(extent(2), 'i32', cpuView(), on), array(extent(2), 'i32', on)];
        for (const value of [1, 2]) {
          staging.data()!.fill(value);
          await copyAsync(staging, owned);
          add(on, owned, 10);
          await copyAsync(owned, staging);
          same(staging.data(), [value + 10, value + 10]);
        }
      },
    },
  },
];
