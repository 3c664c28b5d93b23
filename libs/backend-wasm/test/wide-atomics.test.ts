import {
  arrayView,
  atomicFetchAdd,
  atomicFetchMax,
  atomicFetchMin,
  extent,
  parallelForEachAsync,
  struct,
} from 'tessamp';
import { expect, it } from 'vitest';
import { forcedWasmAccelerator } from '../src/internal.js';

it('loses no 64-bit update between threads, and gives each previous value once', async () => {
  using accelerator = forcedWasmAccelerator(3, 2);
  const n = 100_003;
  const totals = arrayView(extent(1), struct({ tag: 'u8', next: 'u64', least: 'i64', sum: 'f64', most: 'f64' }));
  const tickets = arrayView(new BigUint64Array(n));
  await parallelForEachAsync(accelerator.defaultView, tickets.extent, () => [
    [totals, tickets, atomicFetchAdd, atomicFetchMin, atomicFetchMax],
    ([i]) => {
      tickets.set(i, atomicFetchAdd(totals.field('next').ref(0), 0xffffffffn));
      if (i % 3 === 0) atomicFetchMin(totals.field('least').ref(0), BigInt(-i) << 20n);
      atomicFetchAdd(totals.field('sum').ref(0), i + 0.5);
      atomicFetchMax(totals.field('most').ref(0), i / 7);
    },
  ]);
  const wanted = {
    tag: 0,
    next: BigInt(n) * 0xffffffffn,
    least: -100_002n << 20n,
    sum: (n * n) / 2,
    most: (n - 1) / 7,
  };
  expect(await totals.toArrayAsync()).toEqual([wanted]);
  expect((await tickets.toArrayAsync()).sort().every((ticket, k) => ticket === BigInt(k) * 0xffffffffn)).toBe(true);
});
