// The atomic functions and the `Atomic` class.
import {
  array,
  arrayView,
  Atomic,
  atomicCompareExchange,
  atomicExchange,
  atomicFetchAdd,
  atomicFetchAnd,
  atomicFetchDec,
  atomicFetchInc,
  atomicFetchMax,
  atomicFetchMin,
  atomicFetchOr,
  atomicFetchSub,
  atomicFetchXor,
  extent,
  parallelForEach,
} from 'tessamp';
import { check, fails, illTyped, same } from '../../suite/expect.js';
import type { Check, Requirement } from '../../suite/requirement.js';
import {
  contains,
  edges,
  floats,
  given,
  INT_MAX,
  INT_MIN,
  ints,
  noise,
  sorted,
  table,
  total,
  typed,
  UINT_MAX,
} from '../data.js';
import { type Formula, kernelOf, refuses } from '../kernels.js';

type AtomicType = 'i32' | 'u32' | 'f32';

const FUNCTIONS = {
  atomicExchange,
  atomicFetchAdd,
  atomicFetchSub,
  atomicFetchInc,
  atomicFetchDec,
  atomicFetchMin,
  atomicFetchMax,
  atomicFetchAnd,
  atomicFetchOr,
  atomicFetchXor,
};

/** Each work-item applies every call in turn to an element of its own, whose new and previous values are checked. */
function applies(type: AtomicType, calls: Readonly<Record<string, Formula>>): Check {
  return async (context) => {
    const [a, b] = (type === 'f32' ? given('f32', [1.5, -2, 0.25, 1e9], [0.25, -3, 0.25, -1e9]) : edges(type))(context);
    const meanings = Object.values(calls);
    const before = typed(
      type,
      meanings.flatMap(() => [...a]),
    );
    const shape = extent(meanings.length, a.length);
    const [cells, seen, operands] = [arrayView(shape, before.slice()), arrayView(shape, type), arrayView(b)];
    const steps = Object.keys(calls).map(
      (call, row) => `seen.set(${row}, k, ${call.replace('ref', `cells.ref(${row}, k)`)});`,
    );
    const text = `([k]) => { const x = operands.get(k); ${steps.join('\n')} }`;
    parallelForEach(context.on, operands.extent, kernelOf(text, { cells, seen, operands, Atomic, ...FUNCTIONS }));
    for (const [row, call] of Object.keys(calls).entries()) {
      await contains(
        cells.project(row),
        typed(
          type,
          [...a].map((x, k) => meanings[row]!(x, b[k]!)),
        ),
        `The targets of ${call}`,
      );
      await contains(seen.project(row), a, `The results of ${call}`);
    }
  };
}

function bothSigns(calls: Readonly<Record<string, Formula>>): Requirement['cases'] {
  return { i32: applies('i32', calls), u32: applies('u32', calls) };
}

/** Compares the elements 5 and -1 with `wanted`, and gives [element, result, expected.value] for each. */
function swaps(call: string, wanted: number, outcome: readonly number[]): Check {
  return async ({ on }) => {
    for (const type of ['i32', 'u32'] as const) {
      const cells = arrayView(extent(2, 3), typed(type, [5, 0, 0, -1, 0, 0]));
      const text = `([k]) => {
        const [ref, expected] = [cells.ref(k, 0), { value: ${type === 'u32' ? wanted >>> 0 : wanted} }];
        cells.set(k, 1, ${call} ? 1 : 0);
        cells.set(k, 2, expected.value);
      }`;
      parallelForEach(on, extent(2), kernelOf(text, { cells, atomicCompareExchange, Atomic }));
      await contains(cells, typed(type, outcome));
    }
  };
}

export const atomicRequirements: readonly Requirement[] = [
  {
    id: 'ATOM-01',
    statement:
      'There are eleven atomic functions: exchange, compare-exchange, add, sub, inc, dec, min, max, and, or and xor.',
    deviation: 'They also work on the host.',
    cases: {
      'in-a-kernel-as-on-the-host': async ({ on }) => {
        const text = `() => {
          const ref = cell.ref(0);
          atomicExchange(ref, 10); atomicFetchAdd(ref, 7); atomicFetchSub(ref, 2); atomicFetchInc(ref); atomicFetchOr(ref, 37);
          atomicFetchXor(ref, 3); atomicFetchDec(ref); atomicFetchAnd(ref, 62); atomicFetchMin(ref, 99); atomicFetchMax(ref, 9);
          atomicCompareExchange(ref, { value: 52 }, 1000);
        }`;
        const [onDevice, onHost] = [ints(1), ints(1)];
        const kernel = (cell: unknown): (() => [[], () => void]) =>
          kernelOf(text, { cell, atomicCompareExchange, ...FUNCTIONS });
        parallelForEach(on, extent(1), kernel(onDevice));
        kernel(onHost)()[1]();
        await contains(onDevice, [1000]);
        await contains(onHost, [1000]);
      },
    },
  },
  {
    id: 'ATOM-02',
    statement: 'Atomics take `i32` and `u32` elements, and exchange also takes `f32`. Other types are refused.',
    deviation: 'Add, sub, min and max also take `f32`.',
    cases: {
      f32: applies('f32', {
        'atomicFetchAdd(ref, x)': (a, b) => a + b,
        'atomicFetchSub(ref, x)': (a, b) => a - b,
        'atomicFetchMin(ref, x)': Math.min,
        'atomicFetchMax(ref, x)': Math.max,
      }),
      refused: (context) =>
        refuses(
          [
            '(i) => { atomicFetchAnd(single.ref(0), 1); }',
            '(i) => { atomicFetchInc(single.ref(0)); }',
            '(i) => { atomicFetchAdd(bytes.ref(0), 1); }',
            '(i) => { atomicFetchXor(double.ref(0), 1); }',
          ],
          {
            ...FUNCTIONS,
            single: floats(1),
            bytes: arrayView(new Uint8Array(4)),
            double: arrayView(new Float64Array(1)),
          },
        )(context),
    },
  },
  {
    id: 'ATOM-03',
    statement: 'The target is an element of an array, of a writable view or of tile memory.',
    cases: {
      'array-and-section': async ({ on }) => {
        const [owned, grid] = [array(extent(2), Int32Array.of(0, 100), on), arrayView(extent(3, 3), new Int32Array(9))];
        const corner = grid.section([1, 1]);
        parallelForEach(on, extent(9), () => [
          [owned, corner, atomicFetchAdd],
          ([k]) => {
            atomicFetchAdd(owned.ref(k % 2), k);
            atomicFetchAdd(corner.ref(1, k % 2), 1);
          },
        ]);
        await contains(owned, [20, 116]);
        await contains(grid, [0, 0, 0, 0, 0, 0, 0, 5, 4]);
      },
      'tile-memory-histogram': async ({ on, seed }) => {
        const values = noise(seed, 256, 0, 7);
        const [data, bins] = [ints(values), ints(8)];
        parallelForEach(on, data.extent.tile(32), () => [
          [data, bins, atomicFetchAdd, atomicFetchInc],
          (t) => {
            const [shared, own] = [t.tileStatic('i32', 8), t.local[0]];
            if (own < 8) shared.set(own, 0);
            t.barrier.wait();
            atomicFetchInc(shared.ref(data.get(t)));
            t.barrier.wait();
            if (own < 8) atomicFetchAdd(bins.ref(own), shared.get(own));
          },
        ]);
        await contains(
          bins,
          table(8, (bin) => values.filter((value) => value === bin).length),
        );
      },
      'not-read-only': (context) =>
        refuses(['(i) => { atomicFetchInc(fixed.ref(0)); }'], { atomicFetchInc, fixed: ints(1).asReadonly() })(context),
    },
  },
  {
    id: 'ATOM-04',
    statement: 'Every function but compare-exchange succeeds, and gives the value that it replaced.',
    cases: {
      'tickets-are-distinct': async ({ on }) => {
        const [next, slots] = [ints(1), ints(67)];
        parallelForEach(on, extent(200), () => [
          [next, slots, atomicFetchInc],
          ([k]) => void (k % 3 === 0 && slots.set(atomicFetchInc(next.ref(0)), k)),
        ]);
        same(
          sorted(await slots.toArrayAsync()),
          table(67, (k) => 3 * k),
        );
      },
      'tickets-in-tile-memory': async ({ on }) => {
        const out = ints(40);
        parallelForEach(on, out.extent.tile(20), () => [
          [out, atomicFetchAdd],
          (t) => {
            const next = t.tileStatic('i32', 1);
            if (t.local[0] === 0) next.set(0, t.tileOrigin[0]);
            t.barrier.wait();
            out.set(t, atomicFetchAdd(next.ref(0), 1));
          },
        ]);
        same(sorted(await out.toArrayAsync()), table(40));
      },
    },
  },
  {
    id: 'ATOM-05',
    statement: 'Exchange always stores, and on `f32` it moves the bits untouched.',
    deviation: 'A NaN stays one, but may lose its payload, which JavaScript engines need not keep.',
    cases: {
      ...bothSigns({ 'atomicExchange(ref, x)': (_, b) => b }),
      'float-bits': async ({ on }) => {
        const patterns = [0x80000000, 0x7fc12345, 0xffc00001, 0x3fc00000];
        const [first, second] = [Uint32Array.from(patterns), Uint32Array.from(patterns).reverse()];
        const [a, b] = [arrayView(new Float32Array(first.buffer)), arrayView(new Float32Array(second.buffer))];
        parallelForEach(on, a.extent, () => [
          [a, b, atomicExchange],
          (i) => b.set(i, atomicExchange(a.ref(i), b.get(i))),
        ]);
        await Promise.all([a.synchronizeAsync(), b.synchronizeAsync()]);
        const valuesOf = (bits: Uint32Array): Float32Array => new Float32Array(bits.buffer);
        const wanted = valuesOf(Uint32Array.from(patterns));
        same([valuesOf(first.reverse()), valuesOf(second)], [wanted, wanted]);
      },
    },
  },
  {
    id: 'ATOM-06',
    statement: 'Compare-exchange on a match stores the new value, gives true and leaves `expected` as it was.',
    cases: { match: swaps('atomicCompareExchange(ref, expected, 9)', -1, [5, 0, 5, 9, 1, -1]) },
  },
  {
    id: 'ATOM-07',
    statement: 'On a mismatch it stores nothing, gives false and puts the value that it saw in `expected`.',
    cases: { mismatch: swaps('atomicCompareExchange(ref, expected, 9)', 4, [5, 0, 5, -1, 0, -1]) },
  },
  {
    id: 'ATOM-08',
    statement: 'Compare-exchange never fails when the values match.',
    cases: {
      'exactly-one-winner': async ({ on }) => {
        const [cells, won] = [ints(10), ints(100)];
        parallelForEach(on, won.extent, () => [
          [cells, won, atomicCompareExchange],
          ([k]) => won.set(k, atomicCompareExchange(cells.ref(k % 10), { value: 0 }, k + 1) ? k + 1 : 0),
        ]);
        const winners = [...(await won.toArrayAsync())].filter(Boolean);
        same([winners.length, winners], [10, sorted(await cells.toArrayAsync())]);
      },
      'retry-loop': async ({ on }) => {
        const product = ints([1]);
        parallelForEach(on, extent(24), () => [
          [product, atomicCompareExchange],
          ([k]) => {
            const expected = { value: 0 };
            while (!atomicCompareExchange(product.ref(0), expected, Math.imul(expected.value, 2 * k + 1)));
          },
        ]);
        await contains(product, [table(24).reduce((all, k) => Math.imul(all, 2 * k + 1), 1)]);
      },
    },
  },
  {
    id: 'ATOM-09',
    statement: 'Add, sub, inc and dec wrap at 32 bits.',
    cases: bothSigns({
      'atomicFetchAdd(ref, x)': (a, b) => a + b,
      'atomicFetchSub(ref, x)': (a, b) => a - b,
      'atomicFetchInc(ref)': (a) => a + 1,
      'atomicFetchDec(ref)': (a) => a - 1,
    }),
  },
  {
    id: 'ATOM-10',
    statement: 'Min and max compare with the signedness of their target.',
    cases: {
      ...bothSigns({ 'atomicFetchMin(ref, x)': Math.min, 'atomicFetchMax(ref, x)': Math.max }),
      'contended-with-unused-results': async ({ on }) => {
        const [signed, unsigned] = [ints([INT_MAX, INT_MIN]), arrayView(Uint32Array.of(UINT_MAX, 0))];
        parallelForEach(on, extent(90), () => [
          [signed, unsigned, atomicFetchMin, atomicFetchMax],
          ([k]) => {
            atomicFetchMin(signed.ref(0), 2 * k - 41);
            atomicFetchMax(signed.ref(1), 2 * k - 41);
            atomicFetchMin(unsigned.ref(0), 2 * k - 41);
            atomicFetchMax(unsigned.ref(1), 2 * k - 41);
          },
        ]);
        await contains(signed, [-41, 137]);
        await contains(unsigned, [1, UINT_MAX]);
      },
    },
  },
  {
    id: 'ATOM-11',
    statement: 'And, or and xor act on all 32 bits, and their results have the signedness of their target.',
    cases: {
      ...bothSigns({
        'atomicFetchAnd(ref, x)': (a, b) => a & b,
        'atomicFetchOr(ref, x)': (a, b) => a | b,
        'atomicFetchXor(ref, x)': (a, b) => a ^ b,
      }),
      'signedness-of-results': async ({ on }) => {
        const [signed, unsigned, out] = [ints([-1]), arrayView(Uint32Array.of(UINT_MAX)), ints(1)];
        parallelForEach(on, out.extent, () => [
          [signed, unsigned, out, atomicFetchOr],
          (i) =>
            out.set(i, (atomicFetchOr(signed.ref(i), 0) < 0 ? 1 : 0) + (atomicFetchOr(unsigned.ref(i), 0) > 0 ? 2 : 0)),
        ]);
        await contains(out, [3]);
      },
    },
  },
  {
    id: 'ATOM-12',
    statement: 'Atomics on one element happen in a single order across all tiles, so no update is lost.',
    cases: {
      'contended-adds': async ({ on }) => {
        const [sums, halves] = [ints([5, 5, 5]), floats(1)];
        parallelForEach(on, extent(30000).tile(100), () => [
          [sums, halves, atomicFetchAdd],
          ({ global: [k] }) => {
            atomicFetchAdd(sums.ref(k % 3), k);
            if (k % 100 === 0) atomicFetchAdd(halves.ref(0), 0.5);
          },
        ]);
        await contains(
          sums,
          table(3, (r) => 5 + total(table(10000, (k) => 3 * k + r))),
        );
        await contains(halves, [150]);
      },
      'exchanges-form-one-chain': async ({ on }) => {
        const [cell, previous] = [ints([-1]), ints(300)];
        parallelForEach(on, previous.extent, () => [
          [cell, previous, atomicExchange],
          ([k]) => previous.set(k, atomicExchange(cell.ref(0), k)),
        ]);
        const links = await previous.toArrayAsync();
        let length = 0;
        for (let at = (await cell.toArrayAsync())[0]!; at >= 0 && length <= 300; at = links[at]!) length++;
        same(length, 300, 'The length of the chain');
      },
    },
  },
  {
    id: 'VAT-01',
    statement: 'An `Atomic` wraps an existing element and owns nothing.',
    cases: {
      'two-wrappers-one-element': async ({ on }) => {
        const cell = ints([1]);
        parallelForEach(on, extent(1), () => [
          [cell, Atomic],
          (i) => new Atomic(cell.ref(i)).store(new Atomic(cell.ref(i)).load() + 4),
        ]);
        await contains(cell, [5]);
        await fails(() => new Atomic(illTyped({ value: 1 })));
      },
    },
  },
  {
    id: 'VAT-02',
    statement: 'It has nine operations, and no min, max, inc or dec.',
    cases: {
      methods: () => {
        const wrapper = new Atomic(ints(1).ref(0));
        const nine = [
          'load',
          'store',
          'exchange',
          'compareExchangeStrong',
          'fetchAdd',
          'fetchSub',
          'fetchAnd',
          'fetchOr',
          'fetchXor',
        ];
        same(
          [...nine, 'fetchMin', 'fetchMax', 'fetchInc', 'fetchDec'].filter((name) => name in wrapper),
          nine,
        );
      },
      'in-a-kernel': refuses(['(i) => { new Atomic(out.ref(i)).fetchMax(1); }'], { Atomic }),
    },
  },
  {
    id: 'VAT-03',
    statement: '`load` gives the present value, and `exchange` and each `fetch` method the previous one.',
    cases: bothSigns({
      'new Atomic(ref).load()': (a) => a,
      'new Atomic(ref).exchange(x)': (_, b) => b,
      'new Atomic(ref).fetchAdd(x)': (a, b) => a + b,
      'new Atomic(ref).fetchSub(x)': (a, b) => a - b,
      'new Atomic(ref).fetchAnd(x)': (a, b) => a & b,
      'new Atomic(ref).fetchOr(x)': (a, b) => a | b,
      'new Atomic(ref).fetchXor(x)': (a, b) => a ^ b,
    }),
  },
  {
    id: 'VAT-04',
    statement: '`compareExchangeStrong` stores when the values are equal, and otherwise updates `expected`.',
    cases: { 'both-outcomes': swaps('new Atomic(ref).compareExchangeStrong(expected, 9)', 5, [9, 1, 5, -1, 0, -1]) },
  },
  {
    id: 'VAT-05',
    statement: 'It works on the host too.',
    deviation: 'Over a `SharedArrayBuffer` it is truly atomic there.',
    cases: {
      'host-then-kernel': async ({ on }) => {
        const cell = ints([3]);
        const wrapper = new Atomic(cell.ref(0));
        same([wrapper.fetchSub(5), wrapper.store(wrapper.load() * 2)], [3, undefined]);
        check(!wrapper.compareExchangeStrong({ value: 0 }, 1), 'a mismatch gives false');
        parallelForEach(on, cell.extent, () => [[cell], (i) => cell.set(i, cell.get(i) - 1)]);
        await cell.synchronizeAsync();
        same(wrapper.load(), -5);
      },
    },
  },
];
