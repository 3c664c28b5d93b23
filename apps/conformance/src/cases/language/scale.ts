// Launches large enough for a back end to split, vectorise, share among threads and specialise on their sizes.
import {
  arrayView,
  atomicFetchAdd,
  atomicFetchInc,
  atomicFetchMax,
  atomicFetchXor,
  direct3dPrintf,
  extent,
  parallelForEach,
  parallelForEachAsync,
} from 'tessamp';
import { fails, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, INT_MAX, ints, sorted, table, total } from '../data.js';
import { kernelOf } from '../kernels.js';

/** Prime, so that no split is even. */
const LARGE = 40_009;

/** Scrambled bytes. At this size they are much cheaper than generated ones. */
function scrambled(seed: number, length: number): number[] {
  return table(length, (k) => Math.imul((k + seed) ^ (k >> 5), 0x9e3779b1) >>> 24);
}

export const scaleRequirements: readonly Requirement[] = [
  {
    id: 'SCALE-01',
    statement: 'A large asynchronous launch gives what a small one would, however its work is divided.',
    cases: {
      'guarded-stencil': async ({ on, seed }) => {
        const [height, width] = [131, 157];
        const pixels = scrambled(seed, height * width);
        const data = ints(pixels).viewAs(extent(height, width));
        const out = arrayView(data.extent, 'i32');
        await parallelForEachAsync(on, out.extent, () => [
          [data, out, height, width],
          ([y, x]) => {
            let sum = x + 2 < width ? data.get(y, x + 2) : -1;
            if (y > 0 && y < height - 1) sum += data.get(y - 1, x) * 3 - data.get(y + 1, Math.max(x - 1, 0));
            out.set(y, x, sum);
          },
        ]);
        const expected = pixels.map((_, k) => {
          const inside = k >= width && k < pixels.length - width;
          const vertical = inside ? pixels[k - width]! * 3 - pixels[k + width - (k % width ? 1 : 0)]! : 0;
          return ((k % width) + 2 < width ? pixels[k + 2]! : -1) + vertical;
        });
        await contains(out, expected);
      },
      'matrix-product-of-sections': async ({ on, seed }) => {
        const values = scrambled(seed, 64 * 64);
        const whole = ints(values).viewAs(extent(64, 64));
        const [a, b] = [whole.section([1, 2], [37, 11]), whole.section([40, 3], [11, 53])];
        const c = arrayView(extent(37, 53), 'i32');
        await parallelForEachAsync(on, c.extent, () => [
          [a, b, c],
          ([y, x]) => {
            let sum = 0;
            for (let k = 0; k < a.extent[1]; k++) sum += a.get(y, k) * b.get(k, x);
            c.set(y, x, sum);
          },
        ]);
        const term = (y: number, x: number, k: number): number =>
          values[(y + 1) * 64 + k + 2]! * values[(k + 40) * 64 + x + 3]!;
        await contains(
          c,
          [...c.extent.indices()].map(([y, x]) => total(table(11, (k) => term(y, x, k)))),
        );
      },
      'neighbouring-bytes': async ({ on }) => {
        const bytes = arrayView(Uint8Array.from(table(LARGE)));
        await parallelForEachAsync(on, bytes.extent, () => [[bytes], ([k]) => bytes.set(k, bytes.get(k) + (k >> 8))]);
        await contains(
          bytes,
          table(LARGE, (k) => (k + (k >> 8)) & 255),
        );
      },
      'scan-in-each-tile': async ({ on, seed }) => {
        const values = scrambled(seed, 48 * 100);
        const data = ints(values);
        await parallelForEachAsync(on, data.extent.tile(48), () => [
          [data],
          (t) => {
            const [shared, own] = [t.tileStatic('i32', 48), t.local[0]];
            let sum = data.get(t);
            for (let reach = 1; reach < 48; reach *= 2) {
              shared.set(own, sum);
              t.barrier.wait();
              if (own >= reach) sum += shared.get(own - reach);
              t.barrier.wait();
            }
            data.set(t, sum);
          },
        ]);
        await contains(
          data,
          values.map((_, k) => total(values.slice(k - (k % 48), k + 1))),
        );
      },
      'mixed-atomics-in-one-view': async ({ on, seed }) => {
        const values = scrambled(seed, LARGE);
        const [data, bins] = [ints(values), ints(table(18, () => 9))];
        await parallelForEachAsync(on, data.extent, () => [
          [data, bins, atomicFetchAdd, atomicFetchMax, atomicFetchXor],
          ([k]) => {
            atomicFetchAdd(bins.ref(data.get(k) & 15), 2);
            atomicFetchMax(bins.ref(16), k);
            atomicFetchXor(bins.ref(17), k * 3);
          },
        ]);
        const counts = table(16, (bin) => 9 + 2 * values.filter((value) => (value & 15) === bin).length);
        await contains(bins, [...counts, LARGE - 1, table(LARGE).reduce((bits, k) => bits ^ (k * 3), 9)]);
      },
      compaction: async ({ on, seed }) => {
        const values = scrambled(seed, LARGE);
        const chosen = table(LARGE).filter((k) => values[k]! < 4);
        const [data, next, out] = [ints(values), ints(1), ints(chosen.length)];
        await parallelForEachAsync(on, data.extent, () => [
          [data, next, out, atomicFetchInc],
          ([k]) => {
            if (data.get(k) < 4) out.set(atomicFetchInc(next.ref(0)), k);
          },
        ]);
        same(sorted(await out.toArrayAsync()), chosen);
      },
    },
  },
  {
    id: 'SCALE-02',
    statement: 'One work-item’s output or fault is not lost among many.',
    cases: {
      output: async ({ on, printed }) => {
        await parallelForEachAsync(on, extent(LARGE), () => [
          [direct3dPrintf],
          ([k]) => {
            if (k % 20_004 === 0) direct3dPrintf('%d', k);
          },
        ]);
        same([...printed].sort(), ['0', '20004', '40008']);
      },
      fault: async ({ on }) => {
        const [places, out] = [ints(table(LARGE, (k) => (k === 31_337 ? -5 : k))), ints(LARGE)];
        const launch = (): unknown =>
          parallelForEachAsync(
            on,
            out.extent,
            kernelOf('(i) => out.set(i, places.get(places.get(i)))', { places, out }),
          );
        await fails(launch, 'out-of-range', /\(-5\)/, /places/);
      },
    },
  },
  {
    id: 'SCALE-03',
    statement: 'What a back end learns from one launch’s sizes and numbers is never assumed of another.',
    cases: {
      'in-range-then-not': async ({ on }) => {
        const gather = (length: number, stride: number, shift: number): Promise<void> => {
          const [data, out] = [ints(table(length)), ints(500)];
          parallelForEach(on, out.extent, () => [
            [data, out, stride, shift],
            ([k]) => out.set(k, data.get(k * stride + shift)),
          ]);
          return contains(
            out,
            table(500, (k) => k * stride + shift),
          );
        };
        await gather(500, 1, 0);
        await gather(1000, 2, 1);
        await gather(500, -1, 499);
        await gather(1, 0, 0);
        for (const [length, stride, shift] of [
          [499, 1, 0],
          [1000, 2, 2],
          [500, -1, 498],
          [500, 2 ** 23, 0],
        ] as const) {
          await fails(() => gather(length, stride, shift), 'out-of-range');
        }
      },
      'small-numbers-then-large': async ({ on }) => {
        for (const base of [1, 16_777_000, INT_MAX - 250, -250]) {
          const out = ints(500);
          parallelForEach(on, out.extent, () => [
            [out, base],
            ([k]) => out.set(k, base + k > 0 ? (base + k) % 1000 : -1),
          ]);
          await contains(
            out,
            table(500, (k) => (base + k > 0 ? (base + k) % 1000 : -1)),
          );
        }
      },
    },
  },
];
