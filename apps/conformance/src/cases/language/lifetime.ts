// Data and time: what moves and when, what a cache may evict, and what a failure leaves behind.
import { array, arrayView, copy, direct3dAbort, extent, parallelForEach, parallelForEachAsync } from 'tessamp';
import { check, fails, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, ints, LARGE, table } from '../data.js';
import { add, traffic, withAltered } from '../devices.js';

export const dataRequirements: readonly Requirement[] = [
  {
    id: 'DATA-01',
    statement:
      'Large data stays on an accelerator until the host asks. Only what a kernel needs is sent, and only what it wrote returns.',
    cases: {
      resident: async ({ on, inPlace }) => {
        const [view, bytes] = [ints(LARGE), inPlace ? 0 : 4 * LARGE];
        same(
          await traffic(on, () => table(5).forEach(() => add(on, view, 1))),
          [bytes, 0],
          'The bytes moved by five launches',
        );
        same(await traffic(on, () => view.synchronizeAsync()), [0, bytes], 'The bytes moved by synchronising');
        same(
          await traffic(on, () => view.synchronizeAsync().then(() => add(on, view, 1))),
          [0, 0],
          'The bytes moved after that',
        );
        await contains(
          view,
          table(LARGE, () => 6),
        );
      },
      'inputs-go-and-outputs-return': async ({ on, inPlace }) => {
        const [input, output] = [ints(table(1000)), ints(10)];
        const part = input.section([500], [10]);
        const moved = await traffic(on, () => {
          parallelForEach(on, output.extent, () => [[part, output], (i) => output.set(i, part.get(i))]);
          return Promise.all([input.synchronizeAsync(), output.synchronizeAsync()]);
        });
        same([moved, output.toArray()], [inPlace ? [0, 0] : [40, 40], table(10, (k) => 500 + k)]);
      },
      'unwritten-elements-survive': async ({ on }) => {
        const [guarded, short] = [ints([1, 2, 3, 4]), ints([1, 2, 3, 4])];
        parallelForEach(on, extent(4), () => [[guarded], (i) => void (i[0] !== 2 && guarded.set(i, 0))]);
        parallelForEach(on, extent(3), () => [[short], (i) => short.set(i, 0)]);
        await contains(guarded, [0, 0, 3, 0]);
        await contains(short, [0, 0, 0, 4]);
      },
    },
  },
  {
    id: 'DATA-02',
    statement:
      'A kernel is compiled once. Another closure, view, extent or number of the same class costs no compilation or memory.',
    cases: {
      'levels-off': async ({ on, accelerator }) => {
        const round = async (length: number): Promise<void> => {
          const owned = array(ints(length), on);
          add(on, owned, length);
          await contains(
            owned,
            table(length, () => length),
          );
          owned.dispose();
        };
        await round(2);
        const before = accelerator.statistics;
        for (let length = 3; length < 40; length++) await round(length);
        await on.createMarker();
        same(accelerator.statistics.compilations, before.compilations, 'The compilations');
        check(accelerator.statistics.residentBytes <= before.residentBytes, 'disposed arrays were freed');
      },
    },
  },
  {
    id: 'DATA-03',
    statement: 'Copies of host data are a cache. Views that are never disposed use bounded memory, and lose no result.',
    cases: {
      eviction: (context) =>
        withAltered(
          context,
          ({ capabilities }) => ({ capabilities: { ...capabilities, cacheBytes: 16_000 } }),
          async (on) => {
            const views = table(30).map(() => ints(1000));
            for (const [k, view] of views.entries()) {
              add(on, view, k);
              await on.createMarker();
              check(on.accelerator.statistics.residentBytes <= 32_000, 'the cache stays near its size');
            }
            for (const [k, view] of views.entries())
              await contains(
                view,
                table(1000, () => k),
              );
          },
        ),
    },
  },
  {
    id: 'DATA-05',
    statement:
      'A failed launch rejects only its own future. What it wrote says so when read, and other data is unharmed.',
    cases: {
      isolated: async ({ on }) => {
        const views = [ints([1]), ints([-1]), ints([3])];
        const launches = views.map((view) =>
          parallelForEachAsync(on, view.extent, () => [
            [view, direct3dAbort],
            (i) => (view.get(i) < 0 ? direct3dAbort() : view.set(i, view.get(i) * 2)),
          ]),
        );
        same(
          (await Promise.allSettled(launches)).map(({ status }) => status),
          ['fulfilled', 'rejected', 'fulfilled'],
        );
        await contains(views[0]!, [2]);
        await contains(views[2]!, [6]);
        await fails(() => views[1]!.toArrayAsync());
        copy([7], views[1]!);
        add(on, views[1]!, 1);
        await contains(views[1]!, [8]);
      },
      'back-to-the-host': async ({ on, inPlace }) => {
        const host = Int32Array.of(1, 2);
        const view = arrayView(host);
        await fails(async () => {
          parallelForEach(on, view.extent, () => [[view, direct3dAbort], (i) => (view.set(i, 9), direct3dAbort())]);
          await on.createMarker();
        });
        view.refresh();
        await (inPlace ? fails(() => view.toArrayAsync(), 'data-lost', /discardData/) : contains(view, [1, 2]));
        view.discardData();
        host.set([3, 4]);
        view.refresh();
        add(on, view, 1);
        await contains(view, [4, 5]);
      },
    },
  },
  {
    id: 'DATA-06',
    statement:
      'Aborting its signal rejects a launch that has not ended, and the accelerator stays usable. A timeout that is not reached changes nothing.',
    cases: {
      'before-the-launch': async ({ on }) => {
        const view = ints([1]);
        await fails(
          () =>
            parallelForEachAsync(on, view.extent, () => [[view], (i) => view.set(i, 9)], {
              signal: AbortSignal.abort(),
            }),
          'cancelled',
        );
        await contains(view, [1]);
      },
      'in-time': async ({ on }) => {
        const view = ints([1]);
        parallelForEach(on, view.extent, () => [[view], (i) => view.set(i, view.get(i) + 1)], { timeout: 100_000 });
        await contains(view, [2]);
      },
      'after-the-launch': async ({ on }) => {
        const [view, next, controller] = [ints(4096), ints([1]), new AbortController()];
        const launch = parallelForEachAsync(on, view.extent, () => [[view], (i) => view.set(i, 9)], {
          signal: controller.signal,
        });
        const ended = launch.waitFor(0) === 'ready';
        controller.abort();
        await (ended ? launch : fails(() => launch, 'cancelled'));
        add(on, next, 1);
        await contains(next, [2]);
      },
    },
  },
  {
    id: 'DATA-07',
    statement:
      'A blocking read of a pending result gives it, or, where the accelerator cannot block, throws and names the `Async` form.',
    cases: {
      'as-declared': async ({ on, capabilities }) => {
        const view = ints([1]);
        add(on, view, 1);
        if (!capabilities.canBlock) {
          for (const read of [() => view.get(0), () => view.synchronize(), () => view.toArray()])
            await fails(read, undefined, /Async/);
          await view.synchronizeAsync();
        }
        same(view.get(0), 2);
      },
    },
  },
  {
    id: 'DATA-08',
    statement: 'Host data may be a subarray at any offset, shared memory or a plain array.',
    cases: {
      'offset-bytes': async ({ on }) => {
        const host = Uint8Array.from(table(9));
        const view = arrayView(host.subarray(1, 8));
        add(on, view, 250);
        await view.synchronizeAsync();
        same(host, [0, 251, 252, 253, 254, 255, 0, 1, 8]);
      },
      'shared-memory': async ({ on }) => {
        // A page that is not isolated has no `SharedArrayBuffer`, but it does have WebAssembly's.
        const host = new Int32Array(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer, 4, 2);
        const view = arrayView(host);
        add(on, view, 3);
        await view.synchronizeAsync();
        same(host, [3, 3]);
      },
      'plain-array': {
        needs: { doubles: true },
        run: async ({ on }) => {
          const host = [0.1, 1e300];
          const view = arrayView(host);
          add(on, view, 0.2);
          await view.synchronizeAsync();
          same(host, [0.1 + 0.2, 1e300]);
        },
      },
    },
  },
];
