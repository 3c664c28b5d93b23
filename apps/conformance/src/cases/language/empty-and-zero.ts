// Data that nothing has written, and data of no length.
import { type AcceleratorView, array, arrayView, copy, copyAsync, extent, parallelForEach } from 'tessamp';
import type { Writable } from 'tessamp';
import { check, fails, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, ints, table } from '../data.js';
import { add, smallAndLarge } from '../devices.js';

const JUNK = 0x5a5a5a5a;

/** Leaves freed memory on the accelerator that is not zero, for the next allocation of that size to get. */
async function leaveJunk(on: AcceleratorView, length: number): Promise<void> {
  const old = array(new Int32Array(length).fill(JUNK), on);
  add(on, old, 0);
  await on.createMarker();
  old.dispose();
}

function setFirst(on: AcceleratorView, data: Writable<'i32' | 'u8', 1>): void {
  parallelForEach(on, extent(1), () => [[data], (i) => data.set(i, 1)]);
}

export const emptyAndZeroRequirements: readonly Requirement[] = [
  {
    id: 'DATA-14',
    statement: 'New storage reads as zero. Discarded data is its old contents or zero, and never another array’s.',
    cases: {
      ...smallAndLarge('new', async ({ on }, length) => {
        const makers = [
          () => array(extent(length), 'i32', on),
          () => array(extent(length), 'i32'),
          () => arrayView(extent(length), 'i32'),
        ];
        for (const make of makers) {
          await leaveJunk(on, length);
          const [read, partlyWritten, copied] = [make(), make(), ints(table(length))];
          add(on, read, 1);
          await leaveJunk(on, length);
          setFirst(on, partlyWritten);
          await copyAsync(make(), copied);
          await contains(
            read,
            table(length, () => 1),
          );
          await contains(
            partlyWritten,
            table(length, (k) => +(k === 0)),
          );
          await contains(
            copied,
            table(length, () => 0),
          );
        }
      }),
      'odd-bytes': async ({ on }) => {
        await leaveJunk(on, 3);
        const bytes = array(extent(11), 'u8', on);
        copy([5], bytes.section([5], [1]));
        setFirst(on, bytes);
        await contains(bytes, [1, 0, 0, 0, 0, 5, 0, 0, 0, 0, 0]);
      },
      ...smallAndLarge('discarded', async ({ on }, length) => {
        await leaveJunk(on, length);
        const view = ints(table(length, () => 3));
        view.discardData();
        setFirst(on, view);
        const [first, ...rest] = await view.toArrayAsync();
        check(first === 1 && rest.every((value) => value === 3 || value === 0), 'the rest is as it was, or zero');
      }),
    },
  },
  {
    id: 'DATA-15',
    statement: 'Arrays, views, sections, local arrays, copies and launches may have length zero.',
    cases: {
      launches: async ({ on }) => {
        const empties: Writable<'i32'>[] = [
          ints(0),
          array(extent(0, 3), 'i32', on),
          arrayView(extent(2, 0), 'i32'),
          ints(4).section([4]),
        ];
        for (const none of empties) {
          add(on, none, 1);
          await copyAsync(none, array(none, on));
          await contains(none, []);
        }
      },
      captured: async ({ on }) => {
        const [none, noTable, total] = [ints(0), new Float32Array(0), ints([5])];
        const noRows = array(extent(0, 3), 'u8', on);
        parallelForEach(on, total.extent, () => [
          [none, noTable, noRows, total],
          (i) => {
            let sum = 1;
            for (let k = 0; k < none.extent[0]; k++) none.set(k, (sum += none.get(k)));
            for (let k = 0; k < noRows.extent[0]; k++) sum += noRows.get(k, 1);
            for (const value of noTable) sum += value;
            total.set(i, total.get(i) + sum);
          },
        ]);
        await contains(total, [6]);
        same(await none.toArrayAsync(), []);
      },
      'in-a-kernel': async ({ on }) => {
        const [view, out] = [ints([1, 2, 3]), ints(4)];
        parallelForEach(on, out.extent.tile(2), () => [
          [view, out, extent],
          (t) => {
            const [rest, local, shared] = [view.section(t.global), new Int32Array(0), t.tileStatic('i32', 0)];
            let sum = view.viewAs(extent(7, 0)).extent.size + local.length + shared.extent[0];
            for (let k = 0; k < rest.extent[0]; k++) sum += rest.get(k);
            for (const value of local) sum += value;
            if (sum < 0) sum = local[sum]! + shared.get(sum);
            out.set(t, sum);
          },
        ]);
        await contains(out, [6, 5, 3, 0]);
      },
      'no-element': async ({ on }) => {
        const [none, out] = [ints(0), ints(1)];
        await fails(async () => {
          parallelForEach(on, out.extent, () => [[none, out], (i) => out.set(i, none.get(i))]);
          await on.createMarker();
        }, 'out-of-range');
      },
    },
  },
];
