// How a view's data follows the kernels that use it, and comes back.
import { arrayView, CompletionFuture, copy, parallelForEach } from 'tessamp';
import { check, fails, illTyped, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, ints, LARGE, table } from '../data.js';
import { add, anotherView, traffic } from '../devices.js';
import { blocking } from '../kernels.js';

export const coherenceRequirements: readonly Requirement[] = [
  {
    id: 'VIEW-13',
    statement:
      'Data goes to an accelerator when a kernel captures its view, and from one accelerator to another as needed.',
    cases: {
      'on-capture': async ({ on }) => {
        const view = ints([1, 2, 3]);
        add(on, view, 10);
        add(on, view, 100);
        await contains(view, [111, 112, 113]);
      },
      'between-accelerators': async ({ on }) => {
        const [view, other] = [ints([1, 2, 3]), anotherView(on)];
        add(other, view, 10);
        add(on, view, 100);
        await view.synchronizeToAsync(other);
        add(other, view, 1000);
        add(on, view, 10000);
        await contains(view, [11111, 11112, 11113]);
      },
    },
  },
  {
    id: 'VIEW-14',
    statement: 'Host access through a view fetches what kernels wrote, and later kernels see what the host writes.',
    deviation: 'There is no `get_ref`. Where the accelerator cannot block, await `synchronizeAsync` first.',
    cases: {
      fetches: blocking(({ on }) => {
        const view = ints([1, 2]);
        add(on, view, 10);
        view.set(0, 5);
        add(on, view, 10);
        same([view.get(0), view.get(1)], [15, 22]);
      }),
      'host-writes-reach-kernels': async ({ on }) => {
        const view = ints(100);
        for (const count of [1, 3, 100]) {
          add(on, view, 1);
          await view.synchronizeAsync();
          const expected = [...view.toArray()].map((x, k) => (k >= 100 - count ? -k : x) + 1);
          for (let k = 100 - count; k < 100; k++) view.set(k, -k);
          add(on, view, 1);
          await contains(view, expected);
        }
      },
    },
  },
  {
    id: 'VIEW-15',
    statement:
      'Host memory shows a kernel’s writes after synchronising, after access through the view, or after disposal.',
    deviation: 'For a view of up to 64 KiB it shows them sooner, unasked.',
    cases: {
      'after-access': async ({ on }) => {
        const host = Int32Array.of(1, 2);
        const view = arrayView(host);
        add(on, view, 10);
        await view.toArrayAsync();
        same(host, [11, 12]);
      },
    },
  },
  {
    id: 'VIEW-16',
    statement: '`synchronize` returns once the source holds the contents of the view’s own region.',
    cases: {
      region: blocking(({ on }) => {
        const host = Int32Array.from(table(6));
        const view = arrayView(host);
        add(on, view, 10);
        view.section([2], [2]).synchronize();
        same(host.subarray(2, 4), [12, 13]);
        view.synchronize();
        same(
          host,
          table(6, (k) => k + 10),
        );
      }),
    },
  },
  {
    id: 'VIEW-17',
    statement:
      'After synchronising for writing, the source may be changed directly. `write` need fetch nothing, and `none` does nothing.',
    cases: {
      'source-may-change': async ({ on }) => {
        const host = Int32Array.of(1, 2);
        const view = arrayView(host);
        add(on, view, 10);
        await view.synchronizeAsync('readWrite');
        host[0] = 50;
        add(on, view, 1);
        await contains(view, [51, 13]);
        add(on, view, 1);
        await view.synchronizeAsync('write');
        host.fill(7);
        add(on, view, 1);
        await contains(view, [8, 8]);
      },
      none: async ({ on }) => {
        const view = ints([1]);
        add(on, view, 1);
        same(await traffic(on, () => view.synchronize('none')), [0, 0], 'The bytes moved');
        await contains(view, [2]);
      },
      'not-when-read-only': async () =>
        void (await fails(() => Reflect.apply(ints(1).synchronize, ints(1).asReadonly(), ['write']))),
    },
  },
  {
    id: 'VIEW-18',
    statement:
      '`synchronizeTo` sends a view’s data ahead to an accelerator view, and changes neither it nor its source.',
    cases: {
      'sends-ahead': async ({ on }) => {
        const view = ints(LARGE);
        const source = view.sourceAcceleratorView;
        same(await traffic(on, () => view.synchronizeTo(on)), [4 * LARGE, 0], 'The bytes moved ahead');
        same(await traffic(on, () => add(on, view, 1)), [0, 0], 'The bytes moved by the launch');
        same(view.sourceAcceleratorView, source);
        await contains(
          view,
          table(LARGE, () => 1),
        );
        await fails(() => view.synchronizeTo(illTyped('gpu')));
      },
    },
  },
  {
    id: 'VIEW-19',
    statement: 'The `Async` forms give a `CompletionFuture` that is ready once the same effect is complete.',
    cases: {
      futures: async ({ on }) => {
        const host = Int32Array.of(1, 2);
        const view = arrayView(host);
        const sent = view.synchronizeToAsync(on);
        add(on, view, 10);
        const fetched = view.synchronizeAsync();
        check(sent instanceof CompletionFuture && fetched instanceof CompletionFuture, 'both give futures');
        await Promise.all([sent, fetched]);
        same(host, [11, 12]);
      },
    },
  },
  {
    id: 'VIEW-20',
    statement:
      '`refresh` declares that the source changed. Copies of that region are dropped, with any results in them.',
    cases: {
      'drops-only-its-region': async ({ on, inPlace }) => {
        const host = Int32Array.from(table(LARGE, (k) => k + 1));
        const view = arrayView(host);
        add(on, view, 10);
        host[1] = 50;
        view.section([1], [2]).refresh();
        add(on, view, 100);
        await contains(view.section([0], [4]), [111, 150, inPlace ? 113 : 103, 114]);
      },
    },
  },
  {
    id: 'VIEW-21',
    statement:
      'After `discardData`, the old contents are neither sent nor written back, and later writes count as usual.',
    cases: {
      'not-sent': async ({ on }) => {
        const view = ints(LARGE);
        view.discardData();
        const launch = (): void =>
          parallelForEach(on, view.extent, () => [[view, LARGE], ([k]) => view.set(LARGE - 1 - k, k)]);
        same(await traffic(on, launch), [0, 0], 'The bytes moved');
        await contains(view, table(LARGE).reverse());
      },
      'not-written-back': async ({ on, inPlace }) => {
        const host = Int32Array.from(table(LARGE, (k) => k + 1));
        const view = arrayView(host);
        add(on, view, 10);
        view.section([2], [2]).discardData();
        await view.synchronizeAsync();
        same(host.subarray(0, 5), inPlace ? [11, 12, 13, 14, 15] : [11, 12, 3, 4, 15]);
        copy([7, 8], view.section([2], [2]));
        add(on, view, 1);
        await contains(view.section([0], [5]), [12, 13, 8, 9, 16]);
      },
    },
  },
  {
    id: 'VIEW-22',
    statement: 'Disposing the last view of a source writes pending results back, and throws nothing.',
    deviation: '`dispose`, `using` and `await using` take the place of the destructor.',
    cases: {
      dispose: blocking(({ on }) => {
        const host = Int32Array.of(1, 2);
        const view = arrayView(host);
        const last = arrayView(view);
        add(on, view, 10);
        view.dispose();
        add(on, last, 10);
        last.dispose();
        last.dispose();
        same(host, [21, 22]);
      }),
      'await-using': async ({ on }) => {
        const host = Int32Array.of(1, 2);
        const view = arrayView(host);
        add(on, view, 10);
        await view[Symbol.asyncDispose]();
        same(host, [11, 12]);
      },
    },
  },
];
