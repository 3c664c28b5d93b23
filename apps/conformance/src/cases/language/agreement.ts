// Everything that is given the same host memory agrees: views, copies, tables, rows, and the host's own direct edits.
import { array, arrayView, atomicFetchAdd, copyAsync, extent, parallelForEach } from 'tessamp';
import { type AcceleratorView, parallelForEachAsync, type Readable } from 'tessamp';
import { fails, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, ints, LARGE, table } from '../data.js';
import { add, smallAndLarge, traffic, warningsOf, withAltered } from '../devices.js';
import { blocking } from '../kernels.js';

function counting(length: number): Int32Array {
  return Int32Array.from(table(length));
}

/** The contents as a kernel sees them. Fetching them is a read of a result. */
function seenByKernel(on: AcceleratorView, view: Readable<'i32', 1>): Promise<Int32Array> {
  const seen = array(view.extent, 'i32', on);
  parallelForEach(on, view.extent, () => [[view, seen], (i) => seen.set(i, view.get(i))]);
  return seen.toArrayAsync().finally(() => seen.dispose());
}

export const agreementRequirements: readonly Requirement[] = [
  {
    id: 'DATA-04',
    statement:
      'Views of the same bytes agree, however each was made, and so do copies, new arrays and captured tables.',
    cases: {
      ...smallAndLarge('a-view-for-each-launch', async ({ on }, length) => {
        const host = counting(length);
        for (let k = 0; k < 3; k++) add(on, arrayView(host), 10);
        await contains(
          arrayView(host),
          table(length, (k) => k + 30),
        );
      }),
      ...smallAndLarge('overlapping', async ({ on }, length) => {
        const host = counting(length + 2);
        const [low, high] = [arrayView(host.subarray(0, length)), arrayView(host.subarray(2))];
        for (const view of [low, high, low]) add(on, view, 10);
        const expected = table(length + 2, (k) => k + (k < length ? 20 : 0) + (k >= 2 ? 10 : 0));
        same(await seenByKernel(on, high), expected.slice(2));
        await contains(arrayView(host), expected);
      }),
      ...smallAndLarge('copies-and-tables', async ({ on }, length) => {
        const [host, byCopy, byTable, converted] = [
          counting(length),
          ints(length),
          ints(length),
          new Float32Array(length),
        ];
        add(on, arrayView(host), 10);
        parallelForEach(on, byTable.extent, () => [[host, byTable], ([k]) => byTable.set(k, host[k]!)]);
        const owned = array(extent(length), host, on);
        await Promise.all([copyAsync(host, byCopy), copyAsync(host, arrayView(converted))]);
        const expected = table(length, (k) => k + 10);
        for (const container of [byTable, owned, byCopy]) await contains(container, expected);
        same(converted, expected);
      }),
      ...smallAndLarge('a-copy-into-the-memory', async ({ on }, length) => {
        const host = counting(length);
        const view = arrayView(host);
        add(on, view, 10);
        await copyAsync(ints([7, 8]), host);
        same(
          await seenByKernel(on, view),
          table(length, (k) => (k < 2 ? 7 + k : k + 10)),
        );
      }),
      'a-sliding-window': (context) =>
        withAltered(
          context,
          ({ capabilities }) => ({ capabilities: { ...capabilities, maxAllocationBytes: 1000 } }),
          async (on) => {
            const host = new Int32Array(2100);
            for (let start = 0; start < 2000; start += 100) add(on, arrayView(host.subarray(start, start + 200)), 1);
            await contains(
              arrayView(host),
              table(2100, (k) => (k < 100 || k >= 2000 ? 1 : 2)),
            );
          },
        ),
    },
  },
  {
    id: 'DATA-09',
    statement:
      'The next launch sees a direct edit to a small view, whose results come back when a blocking launch ends or else at the next await.',
    cases: {
      input: async ({ on }) => {
        const [host, total] = [Int32Array.of(1), ints(1)];
        const input = arrayView(host);
        for (const digit of [1, 2, 3]) {
          host[0] = digit;
          parallelForEach(on, extent(1), () => [[input, total], (i) => total.set(i, 10 * total.get(i) + input.get(i))]);
        }
        await contains(total, [123]);
      },
      'when-the-launch-ends': blocking(({ on }) => {
        const host = counting(LARGE - 1);
        add(on, arrayView(host), 10);
        same(
          host,
          table(LARGE - 1, (k) => k + 10),
        );
      }),
      'at-any-await': async ({ on }) => {
        const counts = new Int32Array(1);
        const view = arrayView(counts);
        const awaits = [
          () => on.createMarker(),
          () => ints(1).toArrayAsync(),
          () => parallelForEachAsync(on, extent(1), () => {}),
        ];
        for (const result of awaits) {
          counts.fill(0);
          parallelForEach(on, extent(10), () => [[view, atomicFetchAdd], () => void atomicFetchAdd(view.ref(0), 1)]);
          await result();
          same(counts, [10]);
        }
      },
    },
  },
  {
    id: 'DATA-10',
    statement:
      'A direct edit to a large view is seen by the first launch after the host has read a result or made a new view.',
    cases: {
      'after-each-read': async ({ on }) => {
        const host = new Int32Array(4 * LARGE);
        const view = arrayView(host);
        await seenByKernel(on, view);
        for (const at of [0, 12_345, host.length - 1]) {
          host[at] = at + 1;
          const [sent] = await traffic(on, async () => same(await seenByKernel(on, view), host));
          same(sent <= 4096, true, 'That only the edited block was sent');
        }
      },
      'through-a-new-view': async ({ on }) => {
        const [host, total] = [new Int32Array(LARGE), array(extent(1), 'i32', on)];
        for (const digit of [1, 2, 3]) {
          const input = arrayView(host.fill(digit));
          parallelForEach(on, extent(1), () => [
            [input, total],
            (i) => total.set(i, 10 * total.get(i) + input.get(5000)),
          ]);
        }
        await contains(total, [123]);
      },
    },
  },
  {
    id: 'DATA-11',
    statement:
      'Newer host data is never overwritten. A direct edit to a block with unread results is kept, and the next read throws.',
    cases: {
      'read-and-disposal': async ({ on, inPlace }) => {
        for (const disposes of [false, true]) {
          const host = counting(LARGE);
          const [view, other] = [arrayView(host), arrayView(host)];
          add(on, view, 10);
          host[5000] = -1;
          if (disposes) await warningsOf(() => Promise.resolve(view[Symbol.asyncDispose]()));
          if (!inPlace) await fails(() => other.toArrayAsync(), 'data-lost', /edited directly/, /refresh/);
          same([host[4999], host[5000], host[0], host[LARGE - 1]], [inPlace ? 5009 : 4999, -1, 10, LARGE + 9]);
          other.refresh();
          same(await seenByKernel(on, other), host);
        }
      },
      'beside-the-view': async ({ on }) => {
        const host = counting(LARGE + 2);
        const view = arrayView(host.subarray(1, LARGE + 1));
        add(on, view, 10);
        host[0] = host[LARGE + 1] = -1;
        await view.synchronizeAsync();
        same(
          host,
          table(LARGE + 2, (k) => (k % (LARGE + 1) === 0 ? -1 : k + 10)),
        );
      },
    },
  },
  {
    id: 'DATA-12',
    statement: 'Nested plain arrays and arrays of typed arrays are data of their own extent. Ragged rows throw.',
    cases: {
      ...smallAndLarge('typed-rows', async ({ on }, length) => {
        const rows = [counting(length), counting(length)];
        const view = arrayView(rows);
        same(view.extent, [2, length]);
        add(on, view, 10);
        add(on, arrayView(rows[1]!), 100);
        add(on, view, 1000);
        await view.synchronizeAsync();
        same(rows, [table(length, (k) => k + 1010), table(length, (k) => k + 1110)]);
      }),
      'plain-rows': {
        needs: { doubles: true },
        run: async ({ on }) => {
          const rows = [
            [1, 2],
            [3, 4],
          ];
          const [view, owned] = [arrayView(rows), array(rows, on)];
          add(on, view, 10);
          await view.synchronizeAsync();
          rows.reverse();
          add(on, view, 100);
          await view.synchronizeAsync();
          same(rows, [
            [113, 114],
            [111, 112],
          ]);
          await contains(owned, [1, 2, 3, 4]);
        },
      },
      refused: async ({ on }) => {
        await fails(() => arrayView([[1, 2], [3]]), 'invalid-argument', /ragged/);
        await fails(() => add(on, arrayView(Array<Int32Array>(2).fill(counting(2))), 1), undefined, /same memory/);
      },
    },
  },
  {
    id: 'DATA-13',
    statement: '`withData` lends an array’s elements, and a typed array that is kept never shows another array’s.',
    cases: {
      'fill-and-read': async ({ on }) => {
        const owned = array(extent(3), 'i32', on);
        owned.withData((elements) => elements.set([1, 2]));
        add(on, owned, 10);
        await arrayView(owned).synchronizeAsync();
        same(
          owned.withData((elements) => [...elements]),
          [11, 12, 10],
        );
      },
      kept: async ({ on }) => {
        const first = array(extent(100), 'i32', on);
        const kept = first.withData((elements) => elements.subarray(1));
        first.dispose();
        const second = array(extent(100), 'i32', on);
        add(on, second, 7);
        await on.createMarker();
        same(Array.prototype.includes.call(kept, 7), false, 'Whether the kept elements show the new array');
      },
    },
  },
];
