// `copy`, `copyAsync` and completion futures.
import {
  array,
  arrayView,
  CompletionFuture,
  copy,
  copyAsync,
  direct3dAbort,
  extent,
  index,
  parallelForEach,
  parallelForEachAsync,
  type Writable,
} from 'tessamp';
import { check, fails, holds, illTyped, same } from '../../suite/expect.js';
import type { Check, Context, Requirement } from '../../suite/requirement.js';
import { contains, floats, ints, table } from '../data.js';
import { add, announce, anotherView, cpuView, grid } from '../devices.js';
import { blocking } from '../kernels.js';
import { boxes } from './views.js';

type Copy = (source: never, destination: never) => unknown;

/** Every pairing of source and destination, which covers the twelve forms, on this and another accelerator. */
function everyForm(move: Copy): Check {
  return async ({ on }) => {
    const other = anotherView(on);
    const shape = extent(2, 3);
    const changedOn = (view: typeof on, values: Int32Array): Writable<'i32', 2> => {
      const made = arrayView(
        shape,
        values.map((x) => x - 1),
      );
      add(view, made, 1);
      return made;
    };
    const containers: Record<string, (values: Int32Array) => Writable<'i32', 2>> = {
      array: (values) => array(shape, values, on),
      'array elsewhere': (values) => array(shape, values, other),
      'staging array': (values) => array(shape, values, cpuView(), on),
      view: (values) => arrayView(shape, values),
      'view with a pending result': (values) => changedOn(on, values),
      'view with a result elsewhere': (values) => changedOn(other, values),
    };
    const sources: Record<string, (values: Int32Array) => unknown> = {
      ...containers,
      'read-only view': (values) => changedOn(on, values).asReadonly(),
      range: (values) => Int32Array.of(9, ...values, 9).subarray(1, 7),
      iterator: (values) => values.values(),
    };
    const expected = table(6, (k) => k * k);
    for (const [from, makeSource] of Object.entries(sources)) {
      for (const [to, makeDestination] of Object.entries(containers)) {
        const destination = makeDestination(new Int32Array(6).fill(-1));
        await move(illTyped(makeSource(Int32Array.from(expected))), illTyped(destination));
        await contains(destination, expected, `A copy from ${from} to ${to}`);
      }
      if (from === 'range' || from === 'iterator') continue;
      const host = new Int32Array(6);
      await move(illTyped(makeSource(Int32Array.from(expected))), illTyped(host));
      same(host, expected, `A copy from ${from} to the host`);
    }
  };
}

function failingLaunch({ on }: Context): CompletionFuture {
  return parallelForEachAsync(on, extent(1), () => [[direct3dAbort], () => direct3dAbort()]);
}

export const copyRequirements: readonly Requirement[] = [
  {
    id: 'COPY-01',
    statement: 'All twelve forms copy deeply and in row-major order, between any accelerators and staging arrays.',
    cases: { copy: blocking(everyForm(copy)), 'copy-async': everyForm(copyAsync) },
  },
  {
    id: 'COPY-02',
    statement:
      'Two containers need one rank and one element type, and a writable destination. Host numbers are converted.',
    cases: {
      mismatches: async () => {
        await fails(() => copy(ints(4), illTyped(grid(2, 2))));
        await fails(() => copy(ints(4), illTyped(floats(4))));
        await fails(() => copy(ints(4), illTyped(ints(4).asReadonly())));
      },
      converted: async ({ on }) => {
        const [owned, host] = [array(extent(2), 'i32', on), new Float64Array(2)];
        copy(Float32Array.of(1.75, -2.5), owned);
        await copyAsync(owned, host);
        same(host, [1, -2]);
      },
    },
  },
  {
    id: 'COPY-03',
    statement: 'A copy to or from a view needs equal lengths in every dimension, not just equal counts.',
    cases: {
      transposed: async ({ on }) => {
        const owned = array(extent(3, 2), new Int32Array(6), on);
        await fails(() => copy(grid(2, 3), grid(3, 2)), 'invalid-argument');
        await fails(() => copy(grid(2, 3), owned), 'invalid-argument');
        await fails(() => copy(owned, grid(2, 3)), 'invalid-argument');
        await contains(owned, new Int32Array(6));
      },
    },
  },
  {
    id: 'COPY-04',
    statement: 'A copy between arrays needs equal extents, as the specification says, even when the source is smaller.',
    cases: {
      'smaller-and-larger': async ({ on }) => {
        const [three, four] = [array(ints(3), on), array(ints(4), on)];
        await fails(() => copy(three, four), 'invalid-argument');
        await fails(() => copy(four, three), 'invalid-argument');
      },
    },
  },
  {
    id: 'COPY-05',
    statement: 'A host source longer than the destination throws.',
    cases: {
      'one-too-many': async ({ on }) => {
        for (const destination of [ints(3), array(ints(3), on)]) {
          copy([1, 2, 3], destination);
          await fails(() => copy([5, 6, 7, 8], destination), 'invalid-argument');
          await contains(destination, [1, 2, 3]);
        }
      },
    },
  },
  {
    id: 'COPY-06',
    statement:
      'A shorter host source fills the start of an array or a rank-1 view, and throws for a view of higher rank.',
    cases: {
      short: async ({ on }) => {
        const [owned, view] = [array(grid(2, 2), on), ints([0, 1, 2, 3])];
        add(on, view, 0);
        for (const destination of [owned, view]) {
          copy([7, 8, 9], destination);
          await contains(destination, [7, 8, 9, 3]);
        }
        await fails(() => copy([7, 8, 9], grid(2, 2)), 'invalid-argument');
      },
    },
  },
  {
    id: 'COPY-07',
    statement: 'A copy to the host writes exactly as many elements as the source has.',
    deviation:
      'Too little room throws. Host data knows its own length, so a source given by its start alone is a `subarray`.',
    cases: {
      exact: async ({ on }) => {
        const [owned, host] = [array(ints([1, 2, 3]), on), new Int32Array(5).fill(9)];
        await copyAsync(owned, host.subarray(1));
        same(host, [9, 1, 2, 3, 9]);
        await fails(() => copyAsync(owned, host.subarray(3)), 'invalid-argument');
      },
    },
  },
  {
    id: 'COPY-08',
    statement: 'Sections of one source can be copied to one another.',
    deviation: 'Overlapping ones are copied as if the source were read first, where C++ AMP throws.',
    cases: {
      'touching-and-overlapping': async ({ on }) => {
        const whole = grid(2, 4);
        add(on, whole, 10);
        await copyAsync(whole.section([0, 0], [2, 2]), whole.section([0, 2]));
        await contains(whole, [10, 11, 10, 11, 14, 15, 14, 15]);
        add(on, whole, 10);
        copy(whole.section([0, 0], [2, 3]), whole.section([0, 1]));
        await contains(whole, [20, 20, 21, 20, 24, 24, 25, 24]);
      },
    },
  },
  {
    id: 'COPY-09',
    statement: 'An array can be copied to a view of it, and onto itself.',
    deviation: 'C++ AMP throws for both.',
    cases: {
      self: async ({ on }) => {
        const owned = array(ints([1, 2, 3]), on);
        copy(owned, arrayView(owned));
        copy(owned.asReadonly(), owned);
        copy(owned, owned);
        copy(owned.section([1]), owned.section(extent(2)));
        await contains(owned, [2, 3, 3]);
      },
    },
  },
  {
    id: 'COPY-10',
    statement: 'Sections with gaps work on either side, and nothing outside them is touched.',
    cases: {
      law: (context) =>
        holds(
          context,
          boxes(),
          async ({ whole, origin, lengths }) => {
            // Bytes, so that runs start and end inside words.
            const wider = extent(lengths).add(1);
            const source = array(wider, Uint8Array.from(table(wider.size)), context.on);
            const destination = array(extent(whole), new Uint8Array(extent(whole).size).fill(255), context.on);
            await copyAsync(source.section(wider.origin.add(1)), destination.section(index(origin), extent(lengths)));
            const expected = [...destination.extent.indices()].map((i) => {
              const at = i.sub(index(origin));
              return extent(lengths).contains(at) ? at.reduce((flat, x, d) => flat * wider[d]! + x + 1, 0) : 255;
            });
            await contains(destination, expected);
          },
          20,
        ),
    },
  },
  {
    id: 'COPY-11',
    statement:
      'A copy sees what earlier kernels wrote, with no synchronising. Copying data that was never written is no error.',
    cases: {
      'after-each-kernel': async ({ on }) => {
        const [view, owned] = [ints([1, 2]), array(extent(2), 'i32', on)];
        for (const step of [1, 2]) {
          add(on, view, 10);
          await copyAsync(view, owned);
          await contains(owned, [1 + 10 * step, 2 + 10 * step]);
        }
      },
      'never-written': async ({ on }) => {
        const host = [0.5];
        await copyAsync(array(extent(1), 'i32', on), host);
        await copyAsync(arrayView(extent(1), 'i32'), array(extent(1), 'i32', on));
        check(Number.isInteger(host[0]), 'some integer arrived');
      },
    },
  },
  {
    id: 'COPY-12',
    statement: 'After a copy into a view, the view and later kernels see the new data.',
    cases: {
      'over-a-pending-result': async ({ on }) => {
        const host = Int32Array.of(1, 2, 3);
        const view = arrayView(host);
        add(on, view, 10);
        await copyAsync([7, 8], view.section([1]));
        add(on, view, 100);
        await view.synchronizeAsync();
        same(host, [111, 107, 108]);
      },
    },
  },
  {
    id: 'COPY-13',
    statement: '`copy` is complete when it returns, and `copyAsync` when its future is ready.',
    cases: {
      copy: blocking(({ on }) => {
        const [host, owned] = [Int32Array.of(1, 2), array(extent(2), 'i32', on)];
        copy(host, owned);
        host.fill(0);
        add(on, owned, 1);
        copy(owned, host);
        same(host, [2, 3]);
      }),
      'later-kernels-do-not-overtake': async ({ on }) => {
        const [host, owned] = [new Int32Array(2), array(ints([1, 2]), on)];
        const copied = copyAsync(owned, host);
        add(on, owned, 10);
        await copied;
        same(host, [1, 2]);
      },
    },
  },
  {
    id: 'COPY-14',
    statement: '`copyAsync` throws for wrong sizes at the call, not through its future.',
    deviation: 'An overlap is no error.',
    cases: {
      'at-the-call': async ({ on }) => {
        const view = ints(2);
        await fails(() => void copyAsync(array(ints(3), on), array(view, on)), 'invalid-argument');
        await fails(() => void copyAsync([1, 2, 3], view), 'invalid-argument');
      },
    },
  },
  {
    id: 'FUT-01',
    statement:
      'Asynchronous copies, synchronisations and markers give a `CompletionFuture`. `parallelForEach` gives nothing.',
    cases: {
      'who-gives-one': async ({ on }) => {
        const view = ints(1);
        same(
          parallelForEach(on, extent(1), () => {}),
          undefined,
        );
        const futures = [
          copyAsync([1], view),
          view.synchronizeAsync(),
          view.synchronizeToAsync(on),
          on.createMarker(),
          parallelForEachAsync(on, extent(1), () => {}),
        ];
        same(
          futures.map((future) => future instanceof CompletionFuture),
          [true, true, true, true, true],
        );
        await Promise.all(futures);
      },
    },
  },
  {
    id: 'FUT-02',
    statement: 'A future is valid unless it was made from nothing, and stays so after it is read.',
    cases: {
      valid: async ({ on }) => {
        const marker = on.createMarker();
        await marker;
        marker.get();
        same([marker.valid(), new CompletionFuture().valid()], [true, false]);
        await fails(() => new CompletionFuture().get());
      },
    },
  },
  {
    id: 'FUT-03',
    statement: '`get` blocks and throws the failure each time it is called. `wait` blocks and throws nothing.',
    cases: {
      success: blocking(({ on }) => {
        const view = ints(2);
        parallelForEachAsync(on, view.extent, () => [[view], (i) => view.set(i, 4)]).get();
        same(view.toArray(), [4, 4]);
      }),
      failure: blocking(async (context) => {
        const future = failingLaunch(context);
        future.wait();
        await fails(() => future.get(), 'abort');
        await fails(() => future.get(), 'abort');
      }),
    },
  },
  {
    id: 'FUT-04',
    statement: '`waitFor` and `waitUntil` say whether the work has ended, and never cancel it.',
    deviation: 'The status is `ready` or `timeout`. Nothing is deferred.',
    cases: {
      polling: async ({ on }) => {
        const view = ints(2);
        const future = parallelForEachAsync(on, view.extent, () => [[view], (i) => view.set(i, 4)]);
        check(['ready', 'timeout'].includes(future.waitFor(0)), 'polling gives a status');
        await future;
        same([future.waitFor(0), future.waitUntil(0)], ['ready', 'ready']);
        await contains(view, [4, 4]);
      },
      'long-enough': blocking(({ on, printed }) => same([announce(on, 1).waitFor(60_000), printed], ['ready', ['1']])),
    },
  },
  {
    id: 'FUT-05',
    statement: '`then` runs its callback after success and skips it after failure. The callback may start more work.',
    deviation: 'It gives a promise, so it chains.',
    cases: {
      chains: async ({ on }) => {
        const [owned, host] = [array(extent(2), 'i32', on), new Int32Array(2)];
        await copyAsync([1, 2], owned).then((value) => {
          same(value, undefined);
          return copyAsync(owned, host);
        });
        same(host, [1, 2]);
      },
      skipped: async (context) =>
        void (await fails(() => failingLaunch(context).then(() => check(false, 'the callback is skipped')), 'abort')),
    },
  },
  {
    id: 'FUT-06',
    statement: 'A future converts to the platform’s own kind: here, a promise.',
    cases: {
      promise: async (context) => {
        const outcomes = await Promise.allSettled([Promise.resolve(context.on.createMarker()), failingLaunch(context)]);
        same(
          outcomes.map(({ status }) => status),
          ['fulfilled', 'rejected'],
        );
      },
    },
  },
];
