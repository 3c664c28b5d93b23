import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { arrayView } from '@tessamp/array';
import { AmpError } from '@tessamp/lang';
import { build } from 'esbuild';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as atomics from '../src/index.js';

const { Atomic, atomicCompareExchange, atomicFetchAdd } = atomics;

const OPERATIONS = {
  atomicExchange: (_, b) => b,
  atomicFetchAdd: (a, b) => a + b,
  atomicFetchSub: (a, b) => a - b,
  atomicFetchMin: (a, b) => (a < b ? a : b),
  atomicFetchMax: (a, b) => (a > b ? a : b),
  atomicFetchAnd: (a, b) => a & b,
  atomicFetchOr: (a, b) => a | b,
  atomicFetchXor: (a, b) => a ^ b,
  atomicFetchInc: (a) => a + 1n,
  atomicFetchDec: (a) => a - 1n,
};

describe.each([BigInt64Array, BigUint64Array])('on a %o', (Elements) => {
  it.each(Object.keys(OPERATIONS))('%s gives the old value and changes one element', (name) => {
    fc.assert(
      fc.property(fc.bigInt(-(2n ** 64n), 2n ** 64n), fc.bigInt(-(2n ** 64n), 2n ** 64n), (a, b) => {
        const [data, [old, operand]] = [Elements.of(5n, a, 6n), Elements.of(a, b)];
        expect(atomics[name](arrayView(data).section([1]).ref(0), b)).toBe(old);
        expect(data).toEqual(Elements.of(5n, OPERATIONS[name](old, operand), 6n));
      }),
    );
  });
});

it('works on `f64`, in a typed array or a plain one', () => {
  for (const data of [Float64Array.of(1, 0.1), [1, 0.1]]) {
    const ref = arrayView(data).ref(1);
    expect([atomicFetchAdd(ref, 0.2), atomics.atomicFetchMax(ref, 1e300)]).toEqual([0.1, 0.1 + 0.2]);
    expect([...data]).toEqual([1, 1e300]);
  }
});

describe.each([
  [Int32Array, BigInt.asIntN],
  [Uint32Array, BigInt.asUintN],
])('on a %o', (Elements, wrap) => {
  it.each(Object.keys(OPERATIONS))('%s gives the old value and changes one element', (name) => {
    fc.assert(
      fc.property(fc.integer(), fc.integer(), (a, b) => {
        const data = Elements.of(5, a, 6);
        const [old, operand] = [a, b].map((x) => wrap(32, BigInt(x)));
        expect(atomics[name](arrayView(data).section([1]).ref(0), b)).toBe(Number(old));
        expect([...data]).toEqual([5, Number(wrap(32, OPERATIONS[name](old, operand))), 6]);
      }),
      {
        examples: [
          [-1, 1],
          [2 ** 31 - 1, 1],
          [0, 1],
        ],
      },
    );
  });

  it('compare-exchange stores on a match, and otherwise reports what it saw', () => {
    const data = Elements.of(-1);
    const [ref, expected] = [arrayView(data).ref(0), { value: 3 }];
    expect([atomicCompareExchange(ref, expected, 8), expected.value]).toEqual([false, data[0]]);
    expect([atomicCompareExchange(ref, expected, 8), expected.value, data[0]]).toEqual([true, Elements.of(-1)[0], 8]);
  });

  it('Atomic has the nine operations', () => {
    const cell = new Atomic(arrayView(new Elements(1)).ref(0));
    expect(cell.store(12)).toBeUndefined();
    const seen = [
      cell.exchange(10),
      cell.fetchAdd(5),
      cell.fetchSub(1),
      cell.fetchAnd(6),
      cell.fetchOr(9),
      cell.fetchXor(3),
    ];
    expect([...seen, cell.compareExchangeStrong({ value: 12 }, 1), cell.load()]).toEqual([
      12,
      10,
      15,
      14,
      6,
      15,
      true,
      1,
    ]);
  });
});

it('rounds floats to binary32, and keeps -0 and NaN', () => {
  const data = Float32Array.of(0.1);
  const ref = arrayView(data).ref(0);
  expect(atomicFetchAdd(ref, 0.2)).toBe(Math.fround(0.1));
  expect(atomics.atomicExchange(ref, -0)).toBe(Math.fround(Math.fround(0.1) + Math.fround(0.2)));
  expect([atomics.atomicFetchMin(ref, -2), atomics.atomicFetchMax(ref, NaN), atomicFetchAdd(ref, 1)]).toEqual([
    -0,
    -2,
    NaN,
  ]);
});

it('names what is wrong with its arguments', () => {
  const ref = (Elements) => arrayView(new Elements(1)).ref(0);
  expect(() => atomics.atomicFetchAnd(ref(Float32Array), 1)).toThrow(/'i32', 'u32', 'i64', 'u64' elements, got 'f32'/);
  expect(() => atomicFetchAdd(ref(Int16Array), 1)).toThrow(/got 'i16'/);
  expect(() => atomicFetchAdd(ref(BigInt64Array), 1)).toThrow(/Expected a bigint/);
  expect(() => new Atomic(ref(Uint8Array))).toThrow(/got 'u8'/);
  expect(() => atomicFetchAdd(3, 1)).toThrow(/view\.ref\(i\)/);
  expect(() => atomicFetchAdd(ref(Int32Array))).toThrow(AmpError);
  expect(() => atomicCompareExchange(ref(Int32Array), 0, 1)).toThrow(/\{ value \}/);
  expect(() => arrayView(new Int32Array(1)).asReadonly().ref(0)).toThrow(/read-only/);
});

it('loses no update between threads that share a buffer', async () => {
  const rounds = 200_000;
  const { outputFiles } = await build({
    stdin: {
      resolveDir: fileURLToPath(new URL('.', import.meta.url)),
      contents: `
        import { workerData } from 'node:worker_threads';
        import { arrayView } from '@tessamp/array';
        import { Atomic, atomicFetchAdd, atomicFetchInc } from '../src/index.js';
        const words = arrayView(new Int32Array(workerData));
        const [started, count, sum] = [words.ref(0), words.ref(1), words.reinterpretAs('f32').ref(2)];
        for (atomicFetchInc(started); new Atomic(started).load() < 2; );
        for (let k = 0; k < ${rounds}; k++) atomicFetchInc(count), atomicFetchAdd(sum, 1);`,
    },
    conditions: ['@tessamp/source'],
    platform: 'node',
    bundle: true,
    write: false,
  });
  const workerData = new SharedArrayBuffer(12);
  await Promise.all([0, 1].map(() => once(new Worker(outputFiles[0].text, { eval: true, workerData }), 'exit')));
  expect([new Int32Array(workerData)[1], new Float32Array(workerData)[2]]).toEqual([2 * rounds, 2 * rounds]);
});
