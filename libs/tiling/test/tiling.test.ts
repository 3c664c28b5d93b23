import { arrayView } from '@tessamp/array';
import { extent, index } from '@tessamp/extent';
import { expect, it } from 'vitest';
import { allMemoryFence, globalMemoryFence, TileBarrier, TiledIndex, tileStaticMemoryFence } from '../src/index.js';

const parts = [index(1, 2), index(1, 0), index(0, 1), index(0, 2)];

it('builds a tiled index from four indices and a barrier, and freezes it', () => {
  const barrier = {};
  const t = new TiledIndex(...parts, barrier, extent(2, 2));
  expect([t.global, t.local, t.tile, t.tileOrigin, t.tileExtent].map(String)).toEqual([...parts, '(2, 2)'].map(String));
  expect([t.rank, t.barrier]).toEqual([2, barrier]);
  expect(() => (t.global = index(0, 0))).toThrow(TypeError);
  expect(() => new TiledIndex(...parts, barrier).tileExtent).toThrow(/sixth argument/);
});

it('cannot be built from nothing, or from mixed ranks', () => {
  expect(() => new TiledIndex()).toThrow(/four indices/);
  expect(() => new TiledIndex(index(1), ...parts.slice(1), {})).toThrow(/one rank/);
});

it('stands for its global index', () => {
  const t = new TiledIndex(...parts, {});
  const view = arrayView(extent(2, 3), Int32Array.of(0, 1, 2, 3, 4, 5));
  expect([view.get(t), view.section(t).get(0, 0), view.extent.contains(t), index(1, 2).equals(t)]).toEqual([
    5,
    5,
    true,
    true,
  ]);
  view.set(t, 9);
  expect(view.get(1, 2)).toBe(9);
});

it('refuses barriers, fences and tile memory on the host', () => {
  const waits = ['wait', 'waitWithAllMemoryFence', 'waitWithGlobalMemoryFence', 'waitWithTileStaticMemoryFence'];
  const calls = [
    () => new TileBarrier(),
    () => new TiledIndex(...parts, {}).tileStatic('f32', 4),
    ...waits.map((name) => TileBarrier.prototype[name]),
    allMemoryFence,
    globalMemoryFence,
    tileStaticMemoryFence,
  ];
  for (const call of calls) expect(call).toThrow(/only inside a tiled kernel/);
});
