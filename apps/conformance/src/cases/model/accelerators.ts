// Accelerators, their views, the error classes and shutting down.
import { environmentVariable } from '@tessamp/lang/internal';
import {
  Accelerator,
  AcceleratorView,
  AcceleratorViewRemovedError,
  AmpError,
  ampUninitialize,
  array,
  arrayView,
  type Backend,
  CompileError,
  copy,
  direct3dPrintf,
  extent,
  InvalidComputeDomainError,
  KernelError,
  OutOfMemoryError,
  parallelForEach,
  parallelForEachAsync,
  type Pending,
  setDebugSink,
  UnsupportedFeatureError,
} from 'tessamp';
import { check, fails, illTyped, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, ints } from '../data.js';
import { add, announce, cpuView, fromTheStart, withAltered } from '../devices.js';
import { blocking } from '../kernels.js';

export const acceleratorRequirements: readonly Requirement[] = [
  {
    id: 'ACC-01',
    statement: 'Constants name the default accelerator and the `cpu` accelerator.',
    deviation: 'The paths `wasm` and `reference` take the place of Direct3D’s WARP and REF.',
    cases: {
      paths: () => {
        same([Accelerator.defaultAccelerator, Accelerator.cpuAccelerator], ['default', 'cpu']);
        for (const path of ['cpu', 'wasm', 'reference']) same(new Accelerator(path).devicePath, path);
      },
    },
  },
  {
    id: 'ACC-02',
    statement:
      '`new Accelerator()` is the default accelerator, an unknown path throws, and equality means the same device.',
    cases: {
      identity: async ({ accelerator, on }) => {
        same(
          [
            new Accelerator().equals(new Accelerator('default')),
            on.accelerator.equals(new Accelerator(accelerator)),
            accelerator.equals(new Accelerator('cpu')),
          ],
          [true, true, false],
        );
        await fails(() => new Accelerator('no such device'), 'accelerator-unavailable');
      },
    },
  },
  {
    id: 'ACC-03',
    statement: '`getAll` lists every available accelerator once, emulated ones included.',
    cases: {
      listed: ({ accelerator }) => {
        Accelerator.register(accelerator);
        const all = Accelerator.getAll();
        for (const one of [accelerator, new Accelerator('cpu'), new Accelerator('reference')]) {
          same(all.filter((other) => other.equals(one)).length, 1, `The entries for ${one.devicePath}`);
        }
      },
    },
  },
  {
    id: 'ACC-04',
    statement: '`setDefault` succeeds once. After that it gives false and changes nothing.',
    cases: {
      once: fromTheStart((accelerator) =>
        same(
          [Accelerator.setDefault(accelerator), Accelerator.setDefault('cpu'), new Accelerator()],
          [true, false, accelerator],
        ),
      ),
    },
  },
  {
    id: 'ACC-05',
    statement: 'Looking at the default accelerator leaves it open to change. Work that relies on it fixes it.',
    deviation: 'An array made with no view does not rely on the default until it is used in a launch.',
    cases: {
      'looking-then-launching': fromTheStart((accelerator) => {
        check(new Accelerator().defaultView.accelerator.description !== '', 'the default describes itself');
        add(accelerator.defaultView, ints(1), 1);
        same(Accelerator.setDefault(accelerator), true);
        ampUninitialize();
        parallelForEach(extent(1), () => {});
        same(Accelerator.setDefault('reference'), false);
      }),
    },
  },
  {
    id: 'ACC-06',
    statement: 'The runtime never chooses `cpu` as the default, though a program may.',
    deviation: 'Its choice is `wasm`, or what `TESSAMP_ACCELERATOR` names. A GPU is used only when it is opened.',
    cases: {
      choice: fromTheStart(() => {
        const named = environmentVariable('TESSAMP_ACCELERATOR');
        same(new Accelerator().devicePath, named && named !== 'default' ? named : 'wasm');
        same([Accelerator.setDefault('cpu'), new Accelerator().devicePath], [true, 'cpu']);
      }),
    },
  },
  {
    id: 'ACC-07',
    statement: 'An accelerator describes itself through read-only properties.',
    cases: {
      properties: ({ accelerator }) => {
        const kinds = {
          string: ['devicePath', 'description'],
          number: ['version', 'dedicatedMemory'],
          boolean: ['isDebug', 'isEmulated', 'hasDisplay', 'supportsCpuSharedMemory', 'supportsDoublePrecision'],
          object: ['defaultView'],
        };
        for (const [kind, names] of Object.entries(kinds)) {
          for (const name of names)
            same([typeof Reflect.get(accelerator, name), Reflect.set(accelerator, name, 0)], [kind, false], name);
        }
        check(accelerator.description !== '' && accelerator.devicePath !== '', 'the device has a name');
      },
    },
  },
  {
    id: 'ACC-08',
    statement: 'Full double precision implies the limited kind.',
    deviation: 'No accelerator has only the limited kind, so the two are equal.',
    cases: {
      equal: ({ accelerator, capabilities: { supportsDoublePrecision: declared } }) =>
        same([accelerator.supportsDoublePrecision, accelerator.supportsLimitedDoublePrecision], [declared, declared]),
    },
  },
  {
    id: 'ACC-09',
    statement: '`cpu` holds data and runs nothing. It and the reference accelerator say that they are emulated.',
    cases: {
      cpu: async () => {
        same([new Accelerator('cpu').isEmulated, new Accelerator('reference').isEmulated], [true, true]);
        await contains(array(ints([3]), cpuView()), [3]);
        await fails(() => add(cpuView(), ints(1), 1));
      },
    },
  },
  {
    id: 'ACC-10',
    statement: '`setDefaultCpuAccessType` succeeds once, and only before an array has relied on the default.',
    cases: {
      once: (context) =>
        withAltered(
          context,
          () => ({}),
          (on) => {
            same(
              [on.accelerator.setDefaultCpuAccessType('none'), on.accelerator.setDefaultCpuAccessType('read')],
              [true, false],
            );
            same([on.accelerator.defaultCpuAccessType, array(extent(1), 'i32', on).cpuAccessType], ['none', 'none']);
          },
        ),
      'before-the-first-launch': fromTheStart(async (accelerator) => {
        Accelerator.setDefault(accelerator);
        accelerator.setDefaultCpuAccessType('none');
        const owned = array(extent(1), 'i32');
        same(owned.cpuAccessType, 'none');
        await fails(() => owned.get(0), 'invalid-operation');
      }),
      'too-late': ({ on, accelerator }) => {
        const { cpuAccessType } = array(extent(1), 'i32', on);
        same([accelerator.setDefaultCpuAccessType('none'), accelerator.defaultCpuAccessType], [false, cpuAccessType]);
      },
    },
  },
  {
    id: 'ACC-11',
    statement: '`defaultView` is always the same view, in automatic mode. `createView` gives a new one each time.',
    cases: {
      views: ({ accelerator, on }) => {
        const [first, second] = [accelerator.createView(), accelerator.createView()];
        same([accelerator.defaultView.equals(on), first.equals(on), first.equals(second)], [true, false, false]);
        same([on.queuingMode, first.queuingMode], ['automatic', 'automatic']);
      },
    },
  },
  {
    id: 'ACC-12',
    statement: 'The auto-selection view means no view to a launch, and the default accelerator’s view elsewhere.',
    cases: {
      'both-uses': fromTheStart(async ({ defaultView: on }) => {
        const [auto, owned] = [Accelerator.getAutoSelectionView(), array(ints([1]), on)];
        Accelerator.setDefault('cpu');
        same(
          [auto.isAutoSelection, on.isAutoSelection, array(extent(1), 'i32', auto).acceleratorView],
          [true, false, cpuView()],
        );
        add(auto, owned, 1);
        await contains(owned, [2]);
      }),
    },
  },
  {
    id: 'ACC-13',
    statement:
      'A view comes only from an accelerator, and tells its accelerator, queuing mode, version and debug state.',
    cases: {
      properties: async ({ accelerator }) => {
        const view = accelerator.createView('immediate');
        same(
          [view.accelerator, view.queuingMode, view.version, view.isDebug],
          [accelerator, 'immediate', accelerator.version, accelerator.isDebug],
        );
        await fails(() => Reflect.construct(AcceleratorView, []));
      },
    },
  },
  {
    id: 'ACC-14',
    statement: 'Work on one view happens in the order that it was submitted.',
    cases: {
      digits: async ({ on }) => {
        const number = array(ints(1), on);
        const launches = [1, 2, 3, 4, 5].map((digit) =>
          parallelForEachAsync(on, number.extent, () => [
            [number, digit],
            (i) => number.set(i, number.get(i) * 10 + digit),
          ]),
        );
        await contains(number, [12345]);
        await Promise.all(launches);
      },
    },
  },
  {
    id: 'ACC-15',
    statement:
      'An immediate view submits each launch before returning. An automatic one may hold it until it is needed.',
    deviation: 'The modes are the strings `immediate` and `automatic`.',
    cases: {
      submitted: async (context) => {
        let flushes = 0;
        const counted = (real: { flush?(): void }): { flush(): void } => ({
          flush: () => {
            flushes++;
            real.flush?.();
          },
        });
        await withAltered(context, counted, async (on) => {
          const view = ints(1);
          add(on.accelerator.createView('immediate'), view, 1);
          check(flushes > 0, 'the launch was submitted');
          add(on, view, 1);
          await contains(view, [2]);
          await fails(() => on.accelerator.createView(illTyped('later')));
        });
      },
    },
  },
  {
    id: 'ACC-16',
    statement: '`flush` submits held work without waiting. `wait` blocks until all earlier work has ended.',
    cases: {
      // Asking a back end whether work has ended also submits it. So the question is kept from the back end until the
      // kernel's output shows that the flush alone was enough. If it was not, the case runs out of time.
      flush: async (context) => {
        const calls: string[] = [];
        const output = new Promise<void>((resolve) => setDebugSink((_, kind) => kind === 'output' && resolve()));
        const watched = (real: Backend): Partial<Backend> => ({
          flush: () => (calls.push('flush'), real.flush?.()),
          dispatch(program, launch): Pending | undefined {
            calls.push('dispatch');
            const pending = real.dispatch(program, launch);
            return (
              pending && {
                settled: () => output.then(() => pending.settled()),
                cancel: () => pending.cancel(),
                ...(pending.wait && { wait: (milliseconds) => (calls.push('wait'), pending.wait!(milliseconds)) }),
              }
            );
          },
        });
        await withAltered(context, watched, async (on) => {
          const view = ints([1]);
          const launch = parallelForEachAsync(on, view.extent, () => [
            [view, direct3dPrintf],
            (i) => {
              view.set(i, view.get(i) + 1);
              direct3dPrintf('ran');
            },
          ]);
          on.flush();
          same(calls, ['dispatch', 'flush'], 'The calls to the back end');
          await launch;
          await contains(view, [2]);
        });
      },
      wait: blocking(({ on, printed }) => {
        const launches = [1, 2].map((number) => announce(on, number));
        on.wait();
        same(printed, ['1', '2'], 'The output so far');
        same(
          launches.map((launch) => launch.waitFor(0)),
          ['ready', 'ready'],
        );
      }),
    },
  },
  {
    id: 'ACC-17',
    statement: 'A marker is ready once all work submitted before it has ended.',
    cases: {
      marker: async ({ on, printed }) => {
        const launches = [1, 2].map((number) => announce(on, number));
        await on.createMarker();
        same(printed, ['1', '2'], 'The output so far');
        same(
          launches.map((launch) => launch.waitFor(0)),
          ['ready', 'ready'],
        );
      },
    },
  },
  {
    id: 'EXC-01',
    statement: 'Every error of the model is an `AmpError`, with a message and a code.',
    deviation: 'Codes are stable strings, not HRESULTs.',
    cases: {
      hierarchy: () => {
        const classes = [
          OutOfMemoryError,
          InvalidComputeDomainError,
          UnsupportedFeatureError,
          AcceleratorViewRemovedError,
          CompileError,
        ];
        const errors = [...classes.map((Class) => new Class('text')), new KernelError('text', 'abort')];
        check(
          errors.every((error) => error instanceof AmpError && error instanceof Error && error.message === 'text'),
          'all are AmpErrors',
        );
        same(
          errors.map(({ code }) => code),
          [
            'out-of-memory',
            'invalid-compute-domain',
            'unsupported-feature',
            'accelerator-view-removed',
            'compile',
            'abort',
          ],
        );
        check(!(errors[0] instanceof CompileError), 'the classes are distinct');
      },
    },
  },
  {
    id: 'EXC-02',
    statement: 'Wrong shapes and sizes share one code, and host access to an inaccessible array has another.',
    deviation: 'They are `invalid-argument` and `invalid-operation`.',
    cases: {
      codes: async ({ on }) => {
        for (const wrong of [
          () => array(extent(-1), 'i32', on),
          () => ints(2).section([3]),
          () => copy(ints(1), ints(2)),
        ])
          await fails(wrong, 'invalid-argument');
        await fails(() => array(ints(1), on, 'none').get(0), 'invalid-operation');
      },
    },
  },
  {
    id: 'EXC-03',
    statement: 'A failed allocation is an `OutOfMemoryError`, and a missing capability an `UnsupportedFeatureError`.',
    cases: {
      allocation: async (context) => {
        const limited = (real: { allocate(bytes: number): unknown }): typeof real => ({
          allocate: (bytes) => {
            if (bytes > 1000) throw new OutOfMemoryError('The device is full.');
            return real.allocate(bytes);
          },
        });
        await withAltered(context, limited, async (on) => {
          const small = ints([1]);
          add(on, small, 1);
          await fails(() => add(on, arrayView(extent(1000), 'i32'), 1), OutOfMemoryError);
          add(on, small, 1);
          await contains(small, [3]);
        });
      },
      capability: (context) =>
        withAltered(
          context,
          ({ capabilities }) => ({ capabilities: { ...capabilities, maxTileSize: 2 } }),
          async (on) => {
            await fails(() => parallelForEach(on, extent(3).tile(3), () => {}), UnsupportedFeatureError);
          },
        ),
    },
  },
  {
    id: 'EXC-04',
    statement:
      'A lost device is an `AcceleratorViewRemovedError` with the reason, and what it was writing does not pass for good.',
    cases: {
      'lost-at-a-launch': (context) => {
        const dispatch = (): never => {
          throw new AcceleratorViewRemovedError('The device was lost.', 'unplugged');
        };
        return withAltered(
          context,
          () => ({ dispatch }),
          async (on) => {
            const view = ints([1]);
            const error = await fails(() => add(on, view, 1), AcceleratorViewRemovedError);
            same((error as AcceleratorViewRemovedError).reason, 'unplugged');
            await fails(() => view.toArrayAsync());
          },
        );
      },
    },
  },
  {
    id: 'INIT-01',
    statement: '`ampUninitialize` may be repeated, and the next call starts the runtime afresh.',
    cases: {
      again: fromTheStart(async ({ defaultView }, { reopen }) => {
        add(defaultView, ints(1), 1);
        await defaultView.createMarker();
        ampUninitialize();
        ampUninitialize();
        const view = ints([1]);
        add((await reopen()).defaultView, view, 1);
        await contains(view, [2]);
      }),
    },
  },
  {
    id: 'INIT-02',
    statement: 'Objects made before `ampUninitialize` must not be used after it.',
    deviation: 'They throw an error that names the cause, where C++ AMP leaves it undefined.',
    cases: {
      stale: fromTheStart(async ({ defaultView: on }) => {
        const [view, owned] = [ints(1), array(ints(1), on)];
        ampUninitialize();
        for (const use of [() => view.get(0), () => owned.toArrayAsync(), () => add(on, ints(1), 1)])
          await fails(use, 'disposed', /ampUninitialize/);
      }),
    },
  },
];
