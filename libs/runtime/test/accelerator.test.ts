import { array, arrayView } from '@tessamp/array';
import { extent } from '@tessamp/extent';
import { afterEach, expect, it, vi } from 'vitest';
import {
  Accelerator,
  AcceleratorView,
  ampUninitialize,
  explain,
  parallelForEach,
  parallelForEachAsync,
} from '../src/index.js';
import { blocking, queued } from './devices.js';
import { add, spin } from './kernels.js';

afterEach(() => {
  ampUninitialize();
  vi.unstubAllEnvs();
});

const named = (devicePath) => Accelerator.register(blocking({ devicePath }));
const launch = (...view) => parallelForEach(...view, extent(1), () => {});
const disposed = expect.objectContaining({ code: 'disposed' });

it('has only cpu until one is registered, and says what to install', () => {
  expect(Accelerator.getAll().map((one) => one.devicePath)).toEqual(['cpu']);
  expect(new Accelerator()).toBe(new Accelerator(Accelerator.cpuAccelerator));
  expect(launch).toThrow(/npm install @tessamp\/backend-wasm/);
  expect(() => launch(new Accelerator('cpu').defaultView)).toThrow(/only holds data/);
});

it('finds accelerators by path, and takes the first as the default', () => {
  const [first, second] = ['first', 'second'].map(named);
  expect(Accelerator.getAll().map((one) => one.devicePath)).toEqual(['first', 'second', 'cpu']);
  expect([new Accelerator().equals(first), new Accelerator('second').equals(second), first.equals(second)]).toEqual([
    true,
    true,
    false,
  ]);
  for (const path of ['third', 'constructor'])
    expect(() => new Accelerator(path)).toThrow(/There are: first, second, cpu/);
});

it('fixes the default when it is set or relied on, and not when it is looked at', () => {
  const [first, second] = ['first', 'second'].map(named);
  explain(extent(1), () => {});
  launch(first.defaultView);
  expect(Accelerator.getAutoSelectionView().accelerator).toBe(first);
  expect([Accelerator.setDefault('second'), Accelerator.setDefault(first)]).toEqual([true, false]);
  launch(Accelerator.getAutoSelectionView());
  expect(second.statistics.launches).toBe(1);
  expect(array(extent(1), 'i32', Accelerator.getAutoSelectionView()).acceleratorView).toBe(second.defaultView);
  ampUninitialize();
  named('first');
  launch();
  expect(Accelerator.setDefault(blocking())).toBe(false);
});

it('takes the default from TESSAMP_ACCELERATOR, and never another in its place', () => {
  const [, second] = ['first', 'second'].map(named);
  vi.stubEnv('TESSAMP_ACCELERATOR', 'secnod');
  expect(launch).toThrow(/TESSAMP_ACCELERATOR.*"secnod"/);
  vi.stubEnv('TESSAMP_ACCELERATOR', 'second');
  expect(new Accelerator()).toBe(second);
});

it('shows what the back end declares', () => {
  const device = queued({
    version: 0x20003,
    dedicatedMemory: 64,
    supportsDoublePrecision: false,
    description: 'A test',
  });
  const properties = [
    'description',
    'version',
    'dedicatedMemory',
    'supportsLimitedDoublePrecision',
    'supportsCpuSharedMemory',
    'hasDisplay',
  ];
  expect(properties.map((name) => device[name])).toEqual(['A test', 0x20003, 64, false, false, false]);
  const view = device.createView('immediate');
  expect([view.queuingMode, view.version, view.isDebug, view.isAutoSelection, view.equals(device.defaultView)]).toEqual(
    ['immediate', 0x20003, true, false, false],
  );
  expect([device.defaultView.queuingMode, device.defaultView.equals(device.defaultView)]).toEqual(['automatic', true]);
});

it('rejects wrong arguments', () => {
  expect(() => new AcceleratorView()).toThrow(/defaultView/);
  expect(() => new Accelerator({ capabilities: {} })).toThrow(/without `allocate`/);
  expect(() => Accelerator.register(Promise.resolve())).toThrow(/Await it/);
  expect(() => blocking().createView('lazy')).toThrow(/"lazy"/);
  expect(() => blocking().setDefaultCpuAccessType('all')).toThrow(/"all"/);
});

it('changes the default access once, and only before an array has used it', () => {
  const [a, b] = [blocking(), blocking()];
  expect([a.setDefaultCpuAccessType('read'), a.setDefaultCpuAccessType('none')]).toEqual([true, false]);
  expect([a, b].map((device) => array(extent(1), 'i32', device.defaultView).cpuAccessType)).toEqual([
    'read',
    'readWrite',
  ]);
  expect(b.setDefaultCpuAccessType('none')).toBe(false);
});

it('disposes one accelerator: its views move on, and its arrays are gone', () => {
  const [first, second] = ['first', 'second'].map(named);
  const [view, owned] = [arrayView(Int32Array.of(1)), array(extent(1), Int32Array.of(1), first.defaultView)];
  parallelForEach(view.extent, add(view, 1));
  owned.get(0);
  first[Symbol.dispose]();
  parallelForEach(view.extent, add(view, 1));
  expect([view.get(0), second.statistics.launches]).toEqual([3, 1]);
  expect(() => owned.get(0)).toThrow(disposed);
  owned.dispose();
});

it('ampUninitialize stops launches, saves results, retires every object and can be repeated', async () => {
  const dispose = vi.fn();
  const device = Accelerator.register(blocking({}, () => ({ dispose })));
  const data = Int32Array.of(1);
  const [view, zeros, out] = [data, new Int32Array(1), new Int32Array(1)].map((memory) => arrayView(memory));
  const host = new Accelerator('cpu').defaultView;
  parallelForEach(view.extent, add(view, 1));
  const endless = parallelForEachAsync(view.extent, spin(zeros, out));
  zeros.get(0);
  ampUninitialize();
  ampUninitialize();
  await expect(endless).rejects.toMatchObject({ code: 'cancelled' });
  expect([data[0], dispose.mock.calls.length]).toEqual([2, 1]);
  named('fresh');
  const uses = [
    () => zeros.get(0),
    () => launch(device.defaultView),
    () => device.createView(),
    () => host.wait(),
    () => parallelForEach(view.extent, add(view, 1)),
  ];
  for (const use of uses) expect(use).toThrow(/before `ampUninitialize\(\)`/);
  view.dispose();
  const again = arrayView(data);
  parallelForEach(again.extent, add(again, 1));
  expect(again.get(0)).toBe(3);
});
