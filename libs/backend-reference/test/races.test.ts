import fc from 'fast-check';
import {
  arrayView,
  atomicCompareExchange,
  atomicExchange,
  atomicFetchAdd,
  extent,
  globalMemoryFence,
  parallelForEach,
  tileStaticMemoryFence,
} from 'tessamp';
import { describe, expect, test } from 'vitest';
import { expectVerdict, failureOf, open, type View } from './support.js';

const ints = (length: number) => arrayView(new Int32Array(length));

describe('a scripted kernel races exactly when a pairwise search of its script says so', () => {
  const [TILES, TILE_SIZE, PHASES, CELLS] = [2, 3, 3, 3];
  const [READ, WRITE, ATOMIC] = [1, 2, 3];
  const SCOPES = ['all', 'global', 'tile'];
  const action = fc.record({
    item: fc.nat(TILES * TILE_SIZE - 1),
    phase: fc.nat(PHASES - 1),
    kind: fc.constantFrom(READ, READ, WRITE, ATOMIC),
    inTile: fc.boolean(),
    cell: fc.nat(CELLS - 1),
  });
  type Action = typeof action extends fc.Arbitrary<infer A> ? A : never;

  function races(a: Action, b: Action, barriers: number[]) {
    if (a.item === b.item || a.cell !== b.cell || a.inTile !== b.inTile) return false;
    if (a.kind === b.kind && a.kind !== WRITE) return false;
    if (Math.floor(a.item / TILE_SIZE) !== Math.floor(b.item / TILE_SIZE)) return !a.inTile;
    const between = barriers.slice(Math.min(a.phase, b.phase), Math.max(a.phase, b.phase)).map((k) => SCOPES[k]);
    return !between.includes('all') && !between.includes(a.inTile ? 'tile' : 'global');
  }

  function play(on: View, actions: Action[], barriers: number[]) {
    const rows = actions.flatMap(({ item, phase, kind, inTile, cell }) => [item, phase, kind, +inTile, cell]);
    const script = arrayView(extent(actions.length, 5), Int32Array.from(rows));
    const scopes = arrayView(Int32Array.from(barriers));
    const [cells, seen] = [ints(CELLS), ints(TILES * TILE_SIZE)];
    parallelForEach(on, seen.extent.tile(TILE_SIZE), () => [
      [script, scopes, cells, seen, atomicFetchAdd],
      (t) => {
        const shared = t.tileStatic('i32', 3);
        shared.set(t.local, 0);
        t.barrier.wait();
        let sum = 0;
        for (let phase = 0; phase < 3; phase++) {
          for (let k = 0; k < script.extent[0]; k++) {
            if (script.get(k, 0) !== t.global[0] || script.get(k, 1) !== phase) continue;
            const [kind, cell] = [script.get(k, 2), script.get(k, 4)];
            if (script.get(k, 3) === 1) {
              if (kind === 1) sum += shared.get(cell);
              else if (kind === 2) shared.set(cell, 0);
              else atomicFetchAdd(shared.ref(cell), 1);
            } else if (kind === 1) sum += cells.get(cell);
            else if (kind === 2) cells.set(cell, 0);
            else atomicFetchAdd(cells.ref(cell), 1);
          }
          const scope = scopes.get(phase);
          if (scope === 0) t.barrier.wait();
          else if (scope === 1) t.barrier.waitWithGlobalMemoryFence();
          else t.barrier.waitWithTileStaticMemoryFence();
        }
        seen.set(t.global, sum);
      },
    ]);
  }

  test('TILE-03, TILE-04, TILE-11, TILE-12', () => {
    const barriers = fc.array(fc.nat(2), { minLength: PHASES, maxLength: PHASES });
    const verdicts = new Set<unknown>();
    fc.assert(
      fc.property(fc.array(action, { minLength: 2, maxLength: 14 }), barriers, fc.nat(), (actions, scopes, seed) => {
        const expected = actions.some((a) => actions.some((b) => races(a, b, scopes))) ? 'race' : undefined;
        verdicts.add(expected);
        expect(failureOf((on) => play(on, actions, scopes), seed)?.code).toBe(expected);
      }),
      { numRuns: 1500 },
    );
    expect(verdicts.size).toBe(2);
  });

  test('a write races with a reader that was neither the first nor the last', () => {
    for (let writer = 0; writer < TILE_SIZE; writer++) {
      const reads = [0, 1, 2].map((item) => ({ item, phase: 0, kind: READ, inTile: false, cell: 0 }));
      const write = { item: writer, phase: 1, kind: WRITE, inTile: false, cell: 0 };
      expectVerdict('race', (on) => play(on, [...reads, write], [2, 0, 0]));
      expectVerdict(undefined, (on) => play(on, [...reads, write], [1, 0, 0]));
    }
  });
});

test('the message shows both accesses, each through its own view, and the seed', () => {
  const grid = arrayView(extent(2, 3), new Int32Array(6));
  const flat = grid.viewAs(extent(6));
  const { message, location } = failureOf((on) => {
    parallelForEach(on, extent(2), () => [
      [grid, flat],
      ([i]) => {
        if (i === 0) grid.set(1, 2, 7);
        else flat.set(0, flat.get(5));
      },
    ]);
  }, 0)!;
  expect(message).toMatch(/^A data race on `flat`, in global memory/);
  expect(message).toMatch(/Work-item \(0\) writes element \(1, 2\) of `grid`\n.*\n.*grid\.set\(1, 2, 7\)/);
  expect(message).toMatch(/Work-item \(1\) reads element \(5\) of `flat`\n.*\n.*flat\.get\(5\)/);
  expect(message).toContain('seed 0');
  expect(location?.excerpt).toContain('flat.get(5)');
});

test('two writes of the same value race, and launches do not race with each other', () => {
  expectVerdict('race', (on) => {
    const flag = ints(1);
    parallelForEach(on, extent(2), () => [[flag], () => flag.set(0, 1)]);
  });
  expectVerdict(undefined, (on) => {
    const v = ints(8);
    for (let shift = 0; shift < 3; shift++) {
      parallelForEach(on, v.extent, () => [[v, shift], ([i]) => v.set((i + shift) % 8, i)]);
    }
  });
});

test('races are found byte by byte, across element types', () => {
  const touch = (byte: number) => (on: View) => {
    const words = ints(2);
    const bytes = words.reinterpretAs('u8');
    parallelForEach(on, extent(2), () => [
      [words, bytes, byte],
      ([i]) => {
        if (i === 0) words.set(0, 1);
        else bytes.set(byte, 1);
      },
    ]);
  };
  expectVerdict('race', touch(3));
  expectVerdict(undefined, touch(4));
  expectVerdict(undefined, (on) => {
    const halves = arrayView(new Uint16Array(9));
    parallelForEach(on, halves.extent, () => [[halves], (i) => halves.set(i, halves.get(i) + 1)]);
  });
});

describe('a tiled matrix product', () => {
  function multiply(on: View, n: number, waitsBefore: boolean, waitsAfter: boolean) {
    const data = Float32Array.from({ length: n * n }, (_, k) => (k * 7) % 5);
    const a = arrayView(extent(n, n), data);
    const c = arrayView(extent(n, n), 'f32');
    parallelForEach(on, c.extent.tile(16, 16), () => [
      [a, c, n, waitsBefore, waitsAfter],
      (t) => {
        const [row, col] = t.local;
        const blockA = t.tileStatic('f32', 16, 16);
        const blockB = t.tileStatic('f32', 16, 16);
        let sum = 0;
        for (let start = 0; start < n; start += 16) {
          blockA.set(row, col, a.get(t.global[0], start + col));
          blockB.set(row, col, a.get(start + row, t.global[1]));
          if (waitsBefore) t.barrier.wait();
          for (let k = 0; k < 16; k++) sum += blockA.get(row, k) * blockB.get(k, col);
          if (waitsAfter) t.barrier.wait();
        }
        c.set(t.global, sum);
      },
    ]);
    return { data, c };
  }

  test('of 128 × 128 is right, and raises nothing', () => {
    const n = 128;
    const { data, c } = multiply(open(), n, true, true);
    const expected = data.map((_, cell) => {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += data[cell - (cell % n) + k]! * data[k * n + (cell % n)]!;
      return sum;
    });
    expect(c.data()).toEqual(expected);
  });

  test('without either barrier is a race, though the first symptom is a read of unwritten tile memory', () => {
    expectVerdict('race', (on) => multiply(on, 32, false, true));
    expectVerdict('race', (on) => multiply(on, 32, true, false));
    const { message } = failureOf((on) => multiply(on, 32, false, true))!;
    expect(message).toMatch(/local \(\d+, \d+\) of tile \(\d, \d\)/);
    expect(message).toContain('barrier.waitWithTileStaticMemoryFence()');
  });
});

describe('TILE-05, TILE-12: fences in divergent code', () => {
  /** Odd work-items publish a value and count themselves, and the last of them adds the values up. */
  const lastAddsUp = (tiles: number, releases: boolean, acquires: boolean) => (on: View) => {
    const [values, arrived, total] = [ints(4), ints(1), ints(1)];
    parallelForEach(on, extent(8).tile(8 / tiles), () => [
      [values, arrived, total, releases, acquires, atomicFetchAdd, globalMemoryFence, tileStaticMemoryFence],
      (t) => {
        if (t.global[0] % 2 === 0) return;
        values.set(t.global[0] >> 1, t.global[0]);
        if (releases) globalMemoryFence(t.barrier);
        else tileStaticMemoryFence(t.barrier);
        if (atomicFetchAdd(arrived.ref(0), 1) < 3) return;
        if (acquires) globalMemoryFence(t.barrier);
        total.set(0, values.get(0) + values.get(1) + values.get(2) + values.get(3));
      },
    ]);
    expect(total.get(0)).toBe(16);
  };

  test('pass data within a tile', () => expectVerdict(undefined, lastAddsUp(1, true, true)));
  test('order only their own kind of memory', () => expectVerdict('race', lastAddsUp(1, false, true)));
  test('are needed on both sides', () => expectVerdict('race', lastAddsUp(1, true, false)));
  test('order nothing between tiles', () => expectVerdict('race', lastAddsUp(2, true, true)));

  test('make a lock', () => {
    expectVerdict(undefined, (on) => {
      const [lock, count] = [ints(1), ints(1)];
      parallelForEach(on, extent(8).tile(8), () => [
        [lock, count, atomicCompareExchange, atomicExchange, globalMemoryFence],
        (t) => {
          if (t.local[0] === 0) return;
          while (!atomicCompareExchange(lock.ref(0), { value: 0 }, 1));
          globalMemoryFence(t.barrier);
          count.set(0, count.get(0) + 1);
          globalMemoryFence(t.barrier);
          atomicExchange(lock.ref(0), 0);
        },
      ]);
      expect(count.get(0)).toBe(7);
    });
  });
});
