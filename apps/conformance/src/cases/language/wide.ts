// Bigints, the element types `'f16'`, `'i64'` and `'u64'`, and atomics on 64 bits.
import {
  array,
  arrayView,
  Atomic,
  atomicCompareExchange,
  atomicFetchAdd,
  atomicFetchMax,
  atomicFetchMin,
  atomicFetchSub,
  atomicFetchXor,
  copyAsync,
  extent,
  KernelError,
  parallelForEach,
  struct,
  UnsupportedFeatureError,
} from 'tessamp';
import { check, fails, illTyped, same } from '../../suite/expect.js';
import type { Check, Context, Requirement } from '../../suite/requirement.js';
import { ENOUGH, ints, table } from '../data.js';
import { kernelOf, refuses, verbatim, withDoubles } from '../kernels.js';

const EDGES = [0n, 1n, -1n, 7n, -1000n, 2n ** 31n, 2n ** 32n - 1n, -(2n ** 40n) - 3n, 2n ** 63n - 1n, -(2n ** 63n)];
const sample = (length: number): BigInt64Array =>
  BigInt64Array.from(
    { length },
    (_, k) => EDGES[k] ?? BigInt.asIntN(64, BigInt(k) * 0x9e3779b97f4a7c15n) >> BigInt(k % 61),
  );
const sum = (values: Iterable<bigint>): bigint => [...values].reduce((a, b) => a + b, 0n);

/** `formula` is source text with the elements `x` and `y`, the index `i` and the captured `mask`. */
function agrees(formula: string): Check {
  return async ({ on }) => {
    const [xs, mask] = [sample(ENOUGH), 2n ** 64n - 1n];
    const ys = BigUint64Array.from(xs).reverse();
    const scope = { a: arrayView(xs), b: arrayView(ys), out: arrayView(extent(ENOUGH), 'i64'), mask };
    const f = `(x, y, i) => ${formula}`;
    parallelForEach(on, extent(ENOUGH), kernelOf(`([i]) => out.set(i, (${f})(a.get(i), b.get(i), i))`, scope));
    const plain: (x: bigint, y: bigint, i: number) => bigint = verbatim(f, { mask });
    same(
      await scope.out.toArrayAsync(),
      xs.map((x, i) => plain(x, ys[i]!, i)),
    );
  };
}

function faults(formula: string, message: RegExp): Check {
  return async ({ on }) => {
    const out = arrayView(BigInt64Array.of(2n ** 40n));
    const kernel = kernelOf(`([i]) => { const x = out.get(i); out.set(i, ${formula}); }`, { out });
    await fails(() => (parallelForEach(on, out.extent, kernel), out.toArrayAsync()), KernelError, message);
  };
}

/** From the format's definition. */
function halfValue(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size =
    exponent === 31
      ? fraction
        ? NaN
        : Infinity
      : exponent
        ? (1 + fraction) * 2 ** (exponent - 15)
        : fraction * 2 ** -14;
  return bits >> 15 ? -size : size;
}

/** Each point half way between two neighbours, and just to either side, with the bits that it must round to. */
function ties(nudge: number): [value: number, bits: number][] {
  return [0, 1, 2, 1022, 1023, 1024, 0x3bff, 0x3c00, 0x3c01, 0x5555, 0x7bfe, 0x7bff].flatMap((bits) => {
    const middle = (halfValue(bits) + Math.min(halfValue(bits + 1), 65536)) / 2;
    return [-1, 0, 1].flatMap((side): [number, number][] => {
      const [value, rounded] = [middle * (1 + side * nudge), bits + (side === 0 ? bits & 1 : +(side > 0))];
      return [
        [value, rounded],
        [-value, rounded | 0x8000],
      ];
    });
  });
}

function rounds(Source: typeof Float32Array | typeof Float64Array, nudge: number): Check {
  return async ({ on }) => {
    const pairs = [...ties(nudge), [1e30, 0x7c00], [-Infinity, 0xfc00], [-1e-30, 0x8000]] as const;
    const values = arrayView<Float32Array | Float64Array>(Source.of(...pairs.map(([value]) => value)));
    const [onDevice, onHost] = [arrayView(values.extent, 'f16'), arrayView(values.extent, 'f16')];
    parallelForEach(on, values.extent, () => [[values, onDevice], (i) => onDevice.set(i, values.get(i))]);
    pairs.forEach(([value], k) => onHost.set(k, value));
    for (const view of [onDevice, onHost])
      same(
        await view.reinterpretAs('u16').toArrayAsync(),
        pairs.map(([, bits]) => bits),
      );
  };
}

/** Either the launch gives the right answer, or it is refused with a remedy and leaves the data alone. */
function rightOrRefused(run: (context: Context) => Promise<void>): Check {
  return async (context) => {
    try {
      await run(context);
    } catch (error) {
      if (!(error instanceof UnsupportedFeatureError) || !context.capabilities.emulatesDoublePrecision) throw error;
      check(/32-bit atomics[^]*Launch on 'wasm'/.test(error.message), `the refusal names the remedy: ${error.message}`);
    }
  };
}

export const wideRequirements: readonly Requirement[] = [
  {
    id: 'WIDE-01',
    statement: 'A bigint in a kernel has JavaScript’s value, under every operator and conversion.',
    cases: {
      ring: agrees('-x * y + ~x - (x ^ y | 5n) + (y << BigInt(i % 70))'),
      shifts: agrees('(x >> BigInt(i % 70)) ^ (y >> 33n) ^ (x << -3n)'),
      division: agrees('x / (y | 1n) + y % (x | 1n) + x % 1000003n'),
      power: agrees('(x % 9n) ** BigInt(i & 31)'),
      comparisons: agrees('BigInt(x < y) + 2n * BigInt(x >= i) + 4n * BigInt(y > 2 ** 53) + 8n * BigInt(!x)'),
      wrapping: agrees('BigInt.asIntN(40, x * y) / 3n + ((x * y & mask) >> 7n) + (y * y % 2n ** 64n >> 9n)'),
      numbers: withDoubles(agrees('BigInt(Number(x)) + BigInt(Number(y % 1000n) - i)')),
      loops: agrees('{ let n = y, ones = 0n; for (; n > 0n; n >>= 1n) if (n & 1n) ones++; return ones; }'),
      'local-arrays': agrees('{ const a = BigInt64Array.of(x, y, 3n); a[i % 3] += 1n; return a[0] + (a[1] >> 1n); }'),
    },
  },
  {
    id: 'WIDE-02',
    statement:
      'A use of more than the low 64 bits of a larger bigint is a `KernelError`, as is what JavaScript throws for.',
    cases: {
      overflow: faults('x * x >> 64n', /64 bits/),
      'by-zero': faults('x / (x - x)', /zero/),
      fraction: faults('BigInt(i + 0.5)', /whole number/),
      mixed: refuses([
        '(i) => out.set(i, 1n)',
        '([i]) => out.set(i, Number(1n + i))',
        '(i) => out.set(i, Number(1n >>> 1n))',
      ]),
    },
  },
  {
    id: 'WIDE-03',
    statement:
      '`i64` and `u64` elements read as bigints and wrap when stored, in arrays, views, tile memory and structs.',
    cases: {
      async 'in-place'({ on }) {
        const data = BigUint64Array.from(sample(12));
        const wanted = data.map((x, k) => (k >= 4 && k % 4 > 0 ? (x >> 1n) - 2n : x));
        const part = arrayView(extent(3, 4), data).section([1, 1]);
        parallelForEach(on, part.extent, () => [[part], (i) => part.set(i, (part.get(i) >> 1n) - 2n)]);
        await part.synchronizeAsync();
        same(data, wanted);
        same(part.get(0, 0), wanted[5]);
      },
      async copies({ on }) {
        const [held, back] = [array(extent(10), 'i64', on), new BigInt64Array(10)];
        await copyAsync(EDGES, held);
        await copyAsync(held, back);
        same(back, EDGES);
        same(await array(extent(10), back, on).reinterpretAs('u32').toArrayAsync(), new Uint32Array(back.buffer));
        await fails(() => copyAsync(illTyped(table(10)), held), 'invalid-argument', /bigint/);
      },
      async reinterpreted({ on }) {
        const words = ints([-2, -1, 5, 1]);
        parallelForEach(on, extent(2), () => [
          [words],
          (i) => words.reinterpretAs('i64').set(i, words.reinterpretAs('i64').get(i) / 2n),
        ]);
        same(await words.toArrayAsync(), [-1, -1, -(2 ** 31) + 2, 0]);
      },
      async 'tile-memory'({ on }) {
        const data = sample(32);
        const [wanted, view] = [data.map((_, k) => data[k ^ 15]!), arrayView(data)];
        parallelForEach(on, view.extent.tile(16), () => [
          [view],
          (t) => {
            const shared = t.tileStatic('i64', 16);
            shared.set(t.local, view.get(t.global));
            t.barrier.wait();
            view.set(t.global, shared.get(15 - t.local[0]));
          },
        ]);
        same(await view.toArrayAsync(), wanted);
      },
      async fields({ on }) {
        const Entry = struct({ weight: 'f16', id: 'u64', count: 'i32' });
        same([Entry.offsets.id, Entry.byteLength], [8, 24], 'The layout');
        const entries = arrayView(extent(5), Entry);
        parallelForEach(on, entries.extent, () => [
          [entries],
          ([i]) => entries.set(i, { weight: i + 0.5, id: -BigInt(i), count: i }),
        ]);
        same(await entries.field('id').toArrayAsync(), BigUint64Array.of(0n, -1n, -2n, -3n, -4n));
        same(await entries.field('weight').toArrayAsync(), [0.5, 1.5, 2.5, 3.5, 4.5]);
      },
    },
  },
  {
    id: 'WIDE-04',
    statement: 'An `f16` element reads exactly as `f32`, and a store rounds once, to nearest even.',
    cases: {
      async reads({ on }) {
        const bits = Uint16Array.from(table(2048, (k) => (k << 5) | [0, 1, 31, 0][k % 4]!));
        const [halves, out] = [arrayView(bits).reinterpretAs('f16'), arrayView(new Float32Array(bits.length))];
        parallelForEach(on, out.extent, () => [[halves, out], (i) => out.set(i, halves.get(i))]);
        for (const values of [await out.toArrayAsync(), await halves.toArrayAsync()])
          same(values, [...bits].map(halfValue));
      },
      'from-f32': rounds(Float32Array, 2 ** -23),
      'from-f64': withDoubles(rounds(Float64Array, 2 ** -40)),
      async 'tile-memory'({ on }) {
        const view = array(extent(4), 'f16', on);
        await copyAsync([0.1, NaN, 2049, -3], view);
        parallelForEach(on, view.extent.tile(4), () => [
          [view],
          (t) => {
            const shared = t.tileStatic('f16', 4);
            shared.set(t.local, view.get(t.global) * 2);
            t.barrier.wait();
            view.set(t.global, shared.get(3 - t.local[0]));
          },
        ]);
        same(await view.toArrayAsync(), [-6, 4096, NaN, 0.199951171875]);
      },
    },
  },
  {
    id: 'WIDE-05',
    statement:
      'Atomic sums of 64-bit integers work everywhere. Other atomics on 64 bits work, or are refused with a remedy.',
    cases: {
      async sums({ on }) {
        const [values, totals] = [arrayView(sample(1024)), arrayView(new BigInt64Array(2))];
        parallelForEach(on, values.extent.tile(16), () => [
          [values, totals, atomicFetchAdd, atomicFetchSub],
          (t) => {
            const shared = t.tileStatic('i64', 1);
            if (t.local[0] === 0) shared.set(0, 0n);
            t.barrier.wait();
            atomicFetchAdd(shared.ref(0), values.get(t.global));
            atomicFetchSub(totals.ref(1), values.get(t.global));
            t.barrier.wait();
            if (t.local[0] === 0) atomicFetchAdd(totals.ref(0), shared.get(0));
          },
        ]);
        same(await totals.toArrayAsync(), BigInt64Array.of(sum(sample(1024)), -sum(sample(1024))));
      },
      extremes: rightOrRefused(async ({ on }) => {
        const values = arrayView(sample(ENOUGH));
        const [signed, unsigned] = [arrayView(new BigInt64Array(2)), arrayView(BigUint64Array.of(9n, 9n))];
        parallelForEach(on, values.extent, () => [
          [values, signed, unsigned, atomicFetchMin, atomicFetchMax],
          (i) => {
            for (const view of [signed, unsigned]) {
              atomicFetchMin(view.ref(0), values.get(i));
              atomicFetchMax(view.ref(1), values.get(i));
            }
          },
        ]);
        same(await signed.toArrayAsync(), [-(2n ** 63n), 2n ** 63n - 1n]);
        same(await unsigned.toArrayAsync(), [0n, 2n ** 64n - 1n]);
      }),
      'previous-values': rightOrRefused(async ({ on }) => {
        const [next, tickets] = [arrayView(BigUint64Array.of(5n)), arrayView(extent(ENOUGH), 'u64')];
        parallelForEach(on, tickets.extent, () => [
          [next, tickets, atomicFetchAdd],
          (i) => tickets.set(i, atomicFetchAdd(next.ref(0), 0xfffffff1n)),
        ]);
        same(
          (await tickets.toArrayAsync()).sort(),
          table(ENOUGH).map((k) => 5n + BigInt(k) * 0xfffffff1n),
        );
      }),
      'compare-exchange': rightOrRefused(async ({ on }) => {
        const state = arrayView(BigInt64Array.of(-1n, 0n));
        parallelForEach(on, extent(40), () => [
          [state, Atomic, atomicCompareExchange, atomicFetchXor],
          ([i]) => {
            const seen = { value: new Atomic(state.ref(0)).load() };
            while (!atomicCompareExchange(state.ref(0), seen, seen.value * 3n));
            atomicFetchXor(state.ref(1), 1n << BigInt(i + 24));
          },
        ]);
        same(await state.toArrayAsync(), BigInt64Array.of(-(3n ** 40n), -(2n ** 24n)));
      }),
      doubles: rightOrRefused(async ({ on }) => {
        const results = arrayView(new Float64Array(3));
        parallelForEach(on, extent(1000), () => [
          [results, atomicFetchAdd, atomicFetchMin, atomicFetchMax],
          ([i]) => {
            atomicFetchAdd(results.ref(0), 2 ** 30 + i / 8);
            atomicFetchMin(results.ref(1), i * -0.1);
            atomicFetchMax(results.ref(2), i * 1e100);
          },
        ]);
        same(await results.toArrayAsync(), [1000 * 2 ** 30 + 499500 / 8, 999 * -0.1, 999 * 1e100]);
      }),
    },
  },
];
