// A user's test under Jest's default set-up, which loads every module through a `require` of its own.
/* eslint-disable @typescript-eslint/no-require-imports */
const { sum } = require('@tessamp/algorithms');
const {
  arrayView,
  KernelError,
  openAccelerator,
  parallelForEach,
  parallelForEachAsync,
  preciseMath,
} = require('tessamp');

test.each(['wasm', 'native', 'reference', 'gpujs'])('a kernel runs on %s', async (name) => {
  const { defaultView } = await openAccelerator(name, name === 'gpujs' ? { mode: 'cpu' } : undefined);
  const data = Float64Array.of(1, 2, 3);
  const v = arrayView(data);
  parallelForEach(defaultView, v.extent, () => [[v, preciseMath], (i) => v.set(i, preciseMath.exp(v.get(i)))]);
  expect(await v.toArrayAsync()).toStrictEqual(Float64Array.of(1, 2, 3).map((x) => preciseMath.exp(x)));
  expect(() => parallelForEach(defaultView, v.extent, () => [[v], ([i]) => v.set(i + 1, 0)])).toThrow(KernelError);
});

test('the packages share their state, and workers run', async () => {
  const v = arrayView(new Int32Array(1_000_000));
  await parallelForEachAsync(v.extent, () => [[v], ([i]) => v.set(i, i & 3)]);
  expect(await sum(v)).toBe(1_500_000);
  expect(require('@tessamp/array').arrayView).toBe(arrayView);
});
