// A kernel drops its tests of data that is known to be small, so every way of changing that data must be noticed.
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { array, arrayView, atomicExchange, copy, extent, parallelForEach, parallelForEachAsync } from 'tessamp';
import { expect, test } from 'vitest';

const LENGTH = 20_000;
const BIG = 2 ** 31 - 1;

function setUp() {
  const accelerator = wasmAccelerator({ threads: 1 });
  const on = accelerator.defaultView;
  const data = array(extent(LENGTH), new Int32Array(LENGTH).fill(1), on);
  const out = arrayView(new Int32Array(1));
  const signOfSum = () => {
    parallelForEach(on, out.extent, () => [
      [data, out],
      (i) => {
        let sum = 0;
        for (let k = 0; k < 8; k++) sum += data.get(k);
        out.set(i, Math.sign(sum));
      },
    ]);
    return out.get(0);
  };
  return { accelerator, on, data, signOfSum };
}

test.each([
  ['set', ({ data }) => data.set(3, BIG)],
  ['a copy from the host', ({ data }) => copy(Int32Array.of(BIG), data)],
  ['a copy on the device', ({ data, on }) => copy(array(extent(1), Int32Array.of(BIG), on), data.section([3], [1]))],
  ['withData', ({ data }) => data.withData((elements) => void (elements[3] = BIG))],
  [
    'a store with known bounds',
    ({ data, on }) => parallelForEach(on, extent(1), () => [[data], ([i]) => data.set(3, 2147483647 - i)]),
  ],
  [
    'a store of a capture',
    ({ data, on }) => parallelForEach(on, extent(1), () => [[data, BIG], () => data.set(3, BIG)]),
  ],
  [
    'a store that wraps',
    ({ data, on }) => parallelForEach(on, extent(1), () => [[data], ([i]) => data.set(3, i - 2147483649)]),
  ],
  [
    'an atomic',
    ({ data, on }) =>
      parallelForEach(on, extent(1), () => [[data, atomicExchange], () => atomicExchange(data.ref(3), 2147483647)]),
  ],
  [
    'a store of bytes',
    ({ data, on }) =>
      parallelForEach(on, extent(4), () => [[data], ([i]) => data.reinterpretAs('u8').set(12 + i, i < 3 ? 255 : 127)]),
  ],
  [
    'an asynchronous launch',
    ({ data, on }) => parallelForEachAsync(on, extent(1), () => [[data], () => data.set(3, 2147483647)]),
  ],
])('a large value is seen after %s', async (_, change) => {
  const context = setUp();
  const { accelerator, signOfSum } = context;
  expect([1, 2, 3].map(signOfSum)).toEqual([1, 1, 1]);
  expect(accelerator.statistics.compilations).toBe(2);
  await change(context);
  expect(Array.from({ length: 12 }, signOfSum)).toEqual(Array(12).fill(1));
  accelerator.dispose();
});
