// Barriers, fences and the memory model. Work-items read from both sides, so no order of running them passes by luck.
import {
  allMemoryFence,
  arrayView,
  Atomic,
  atomicFetchAdd,
  extent,
  f32,
  globalMemoryFence,
  parallelForEach,
  TileBarrier,
  type TiledIndex,
  tileStaticMemoryFence,
} from 'tessamp';
import { fails, illTyped } from '../../suite/expect.js';
import type { Check, Requirement } from '../../suite/requirement.js';
import { contains, ints, noise, table, total } from '../data.js';
import { kernelOf, refuses } from '../kernels.js';

type Meet = (barrier: TileBarrier) => void;
const FENCES = { allMemoryFence, globalMemoryFence, tileStaticMemoryFence };

/** Three tiles of 70 reverse themselves through one kind of memory, with `meet` between the writes and the reads. */
function exchanges(memory: 'tile' | 'global', meet: Meet): Check {
  return async ({ on }) => {
    const [scratch, out] = [ints(210), ints(210)];
    const place = memory === 'tile' ? "t.tileStatic('i32', 70)" : 'scratch.section(t.tileOrigin, t.tileExtent)';
    const text = `(t) => {
      const shared = ${place};
      shared.set(t.local, t.global[0] + 1);
      meet(t.barrier);
      out.set(t, shared.get(69 - t.local[0]));
    }`;
    parallelForEach(on, out.extent.tile(70), kernelOf(text, { scratch, out, meet }));
    await contains(
      out,
      table(210, (k) => k - (k % 70) + 70 - (k % 70)),
    );
  };
}

/** Each tile of 8 rotates its values by one place for every `step()` that the text makes. */
function rotates(text: string, steps: (tile: number) => number): Check {
  return async ({ on }) => {
    const [out, rounds] = [ints(32), 3];
    const kernel = `(t) => {
      const [shared, flag] = [t.tileStatic('i32', 8), t.tileStatic('i32', 1)];
      let value = t.local[0];
      const step = () => {
        shared.set(t.local, value);
        t.barrier.wait();
        value = shared.get((t.local[0] + 1) % 8);
        t.barrier.wait();
        out.set(t, value);
      };
      out.set(t, value);
      ${text}
    }`;
    parallelForEach(on, out.extent.tile(8), kernelOf(kernel, { out, rounds }));
    await contains(
      out,
      table(32, (k) => (k + steps(k >> 3)) % 8),
    );
  };
}

export const barrierRequirements: readonly Requirement[] = [
  {
    id: 'TILE-01',
    statement: 'Only the runtime makes a barrier. A kernel may copy it, and the host cannot wait on it.',
    cases: {
      copied: exchanges('tile', (barrier) => {
        const copied = barrier;
        copied.wait();
      }),
      'not-on-the-host': async () => {
        await fails(() => Reflect.construct(TileBarrier, []));
        await fails(() => TileBarrier.prototype.wait());
        await fails(() => allMemoryFence(illTyped(undefined)));
      },
    },
  },
  {
    id: 'TILE-02',
    statement:
      'A wait holds each work-item until the rest of its tile reaches the same call. Other tiles go their own way.',
    cases: {
      'holds-the-tile': exchanges('tile', (barrier) => barrier.wait()),
      'tiles-wait-different-numbers-of-times': rotates('for (let k = 0; k < t.tile[0]; k++) step();', (tile) => tile),
      'variables-survive': async ({ on }) => {
        const out = arrayView(extent(4, 10), 'f32');
        parallelForEach(on, out.extent.tile(2, 5), () => [
          [out, f32],
          (t) => {
            const [y, x] = t.global;
            const [half, odd, own, large] = [f32(x) / 2 + 0.25, y % 2 === 1, new Int32Array(3), x + 0x7ffffff0];
            own[x % 3] = y;
            t.barrier.wait();
            own[1]! += 10;
            t.barrier.wait();
            out.set(t, Math.floor(half) + (odd ? 100 : 0) + own[1]! + (large & 15));
          },
        ]);
        await contains(
          out,
          [...out.extent.indices()].map(([y, x]) => (x >> 1) + (y % 2) * 100 + 10 + (x % 3 === 1 ? y : 0) + x),
        );
      },
    },
  },
  {
    id: 'TILE-03',
    statement:
      'After `wait` or `waitWithAllMemoryFence`, a work-item sees what its tile wrote to either kind of memory.',
    cases: {
      'wait-global': exchanges('global', (barrier) => barrier.wait()),
      'all-global': exchanges('global', (barrier) => barrier.waitWithAllMemoryFence()),
      'all-tile': exchanges('tile', (barrier) => barrier.waitWithAllMemoryFence()),
    },
  },
  {
    id: 'TILE-04',
    statement: 'The two narrower waits each make one kind of memory visible.',
    cases: {
      global: exchanges('global', (barrier) => barrier.waitWithGlobalMemoryFence()),
      tile: exchanges('tile', (barrier) => barrier.waitWithTileStaticMemoryFence()),
    },
  },
  {
    id: 'TILE-05',
    statement: 'The three free fences order a work-item’s accesses to one or both kinds of memory.',
    deviation:
      'Where a whole tile reaches a fence it also waits, so that programs written to either reading of C++ AMP work.',
    cases: {
      all: exchanges('tile', allMemoryFence),
      global: exchanges('global', globalMemoryFence),
      tile: exchanges('tile', tileStaticMemoryFence),
    },
  },
  {
    id: 'TILE-06',
    statement: 'A kernel in which only some work-items reach a fence still ends.',
    cases: {
      divergent: async ({ on }) => {
        const out = ints(12);
        const text = `(t) => {
          const [own] = t.local;
          if (own === 1) allMemoryFence(t.barrier);
          for (let k = 0; k < own; k++) tileStaticMemoryFence(t.barrier);
          out.set(t, own);
          if (own % 2) return;
          globalMemoryFence(t.barrier);
          out.set(t, out.get(t) + 10);
        }`;
        parallelForEach(on, out.extent.tile(6), kernelOf(text, { out, ...FENCES }));
        await contains(out, [10, 1, 12, 3, 14, 5, 10, 1, 12, 3, 14, 5]);
      },
    },
  },
  {
    id: 'TILE-07',
    statement: 'A wait that only part of a tile could reach is a `CompileError`.',
    cases: {
      branches: refuses(
        [
          '(t) => { if (t.local[0] === 0) t.barrier.wait(); }',
          '(t) => { if (t.local[0] & 1) t.barrier.wait(); else t.barrier.wait(); }',
          '(t) => { t.local[0] > 1 && t.barrier.waitWithGlobalMemoryFence(); }',
          '(t) => { switch (t.local[0]) { case 1: t.barrier.wait(); } }',
          '(t) => { const meet = () => t.barrier.wait(); if (t.local[0]) meet(); }',
        ],
        {},
        4,
      ),
      jumps: refuses(
        [
          '(t) => { if (t.local[0] > 2) return; t.barrier.wait(); }',
          '(t) => { for (let k = 0; k < 4; k++) { if (k === t.local[0]) continue; t.barrier.wait(); } }',
          '(t) => { for (let k = 0; k < 4; k++) { t.barrier.wait(); if (k === t.local[0]) break; } }',
          '(t) => { for (let k = 0; k < 4; k++) { t.barrier.wait(); if (k === t.local[0]) return; } }',
        ],
        {},
        4,
      ),
      'after-divergence-has-ended': rotates(
        'for (let k = 0; k < 8; k++) if (k === t.local[0]) break; const early = (x) => { if (x & 1) return 1; return 2; }; early(value); step();',
        () => 1,
      ),
    },
  },
  {
    id: 'TILE-08',
    statement:
      'A wait may depend on constants, on `tile`, and on tile memory read after a barrier, but never on `local` or `global`.',
    cases: {
      captured: rotates('if (rounds > 2) step(); if (rounds > 3) step();', () => 1),
      tile: rotates(
        'const odd = t.tile[0] % 2 === 1; if (odd) step(); else { step(); step(); }',
        (tile) => 2 - (tile % 2),
      ),
      'whole-tile-returns': rotates('if (t.tileOrigin[0] >= 16) return; step();', (tile) => (tile < 2 ? 1 : 0)),
      'tile-memory': rotates(
        `for (;;) {
          if (t.local[0] === 0) flag.set(0, value < t.tile[0] + 1 ? 1 : 0);
          t.barrier.wait();
          if (flag.get(0) === 0) break;
          step();
        }`,
        (tile) => tile + 1,
      ),
      refused: refuses(
        [
          '(t) => { if (t.global[0] < 4) t.barrier.wait(); }',
          '(t) => { for (let k = 0; k < t.local[0]; k++) t.barrier.wait(); }',
          '(t) => { if (out.get(t) > 0) t.barrier.wait(); }',
          '(t) => { let n = 0; if (t.local[0] === 1) n = 1; if (n) t.barrier.wait(); }',
          '(t) => { let n = 0; while (n < t.local[0]) n++; if (n) t.barrier.wait(); }',
          '(t) => { if (atomicFetchAdd(out.ref(0), 1) === 0) t.barrier.wait(); }',
        ],
        { atomicFetchAdd },
        4,
      ),
    },
  },
  {
    id: 'TILE-09',
    statement: 'Waits work inside uniform loops and branches, and in helpers at any depth.',
    cases: {
      'nested-loops-with-jumps': rotates(
        `outer: for (let i = 0; i < rounds; i++) {
          for (let j = 0; j < 3; j++) {
            if (j === 1) continue;
            if (i + j > t.tile[0] + 1) continue outer;
            step();
            if (i === 2) break outer;
          }
        }`,
        (tile) => [2, 4, 5, 5][tile]!,
      ),
      'do-and-switch': rotates(
        'let k = t.tile[0]; do { switch (k) { case 2: step(); case 0: step(); } } while (k-- > 0);',
        (tile) => (tile < 2 ? 1 : 3),
      ),
      'reduction-in-a-helper': async ({ on, seed }) => {
        const values = noise(seed, 192, -1e7, 1e7);
        const [data, sums] = [ints(values), ints(3)];
        const reduce = (t: TiledIndex<1>, value: number): number => {
          const [shared, own] = [t.tileStatic('i32', 64), t.local[0]];
          const meet = (): void => t.barrier.wait();
          shared.set(own, value);
          for (let stride = 32; stride > 0; stride >>= 1) {
            meet();
            if (own < stride) shared.set(own, shared.get(own) + shared.get(own + stride));
          }
          meet();
          return shared.get(0);
        };
        parallelForEach(on, data.extent.tile(64), () => [
          [data, sums, reduce],
          (t) => {
            const sum = reduce(t, data.get(t));
            if (t.local[0] === 63) sums.set(t.tile, sum);
          },
        ]);
        await contains(
          sums,
          table(3, (tile) => total(values.slice(tile * 64, tile * 64 + 64))),
        );
      },
    },
  },
  {
    id: 'TILE-10',
    statement: 'Work-items may run one at a time, switching only at waits, so a kernel must not rely on more.',
    notApplicable:
      'It permits a schedule and demands nothing. The `reference` accelerator runs the whole suite on that schedule.',
    cases: {},
  },
  {
    id: 'TILE-11',
    statement:
      'Unordered accesses to one element race if either is a plain write. Atomic reads and updates mix safely.',
    deviation: 'A plain read also races with an atomic update, and the checker reports it. Read with `Atomic.load`.',
    cases: {
      'reads-and-atomics': async ({ on }) => {
        const [cells, out] = [ints([7, 0]), ints(48)];
        parallelForEach(on, out.extent.tile(8), () => [
          [cells, out, atomicFetchAdd, Atomic],
          (t) => {
            atomicFetchAdd(cells.ref(0), 0);
            atomicFetchAdd(cells.ref(1), 1);
            out.set(t, new Atomic(cells.ref(0)).load());
          },
        ]);
        await contains(
          out,
          table(48, () => 7),
        );
        await contains(cells, [7, 48]);
      },
    },
  },
  {
    id: 'TILE-12',
    statement: 'Barriers order memory within one tile. Between tiles, only atomics communicate.',
    cases: {
      'tile-totals-meet-in-an-atomic': async ({ on }) => {
        const [scratch, sum] = [ints(96), ints(1)];
        parallelForEach(on, scratch.extent.tile(8), () => [
          [scratch, sum, atomicFetchAdd],
          (t) => {
            scratch.set(t, t.global[0]);
            t.barrier.waitWithGlobalMemoryFence();
            if (t.local[0] !== 3) return;
            let own = 0;
            for (let k = 0; k < 8; k++) own += scratch.get(t.tileOrigin[0] + k);
            atomicFetchAdd(sum.ref(0), own);
          },
        ]);
        await contains(sum, [total(table(96))]);
      },
    },
  },
];
