// The extents of recent calls. A loop of short calls asks for the same few again and again, and making and freezing
// them anew would be a quarter of each call.
import { type Extent, extent, type TiledExtent } from '@tessamp/extent';

const MAX_KEPT = 64;
const kept = /*#__PURE__*/ new Map<number | string, Extent>();

function keep(key: number | string, made: Extent): Extent {
  if (kept.size >= MAX_KEPT) kept.clear();
  kept.set(key, made);
  return made;
}

export function shape(length: number): Extent<1> {
  return (kept.get(length) ?? keep(length, extent(length))) as Extent<1>;
}

export function batchOf(count: number, rows: number, columns: number): Extent<3> {
  const key = `${count} ${rows} ${columns}`;
  return (kept.get(key) ?? keep(key, extent(count, rows, columns))) as Extent<3>;
}

/** A tile has at most 1,024 work-items. */
export function tilesOf(count: number, items: number): TiledExtent<1> {
  const key = -(count * 1024 + items);
  return (kept.get(key) ?? keep(key, extent(count * items).tile(items))) as TiledExtent<1>;
}

/** One tile for each row of a batch. */
export function rowsOf(count: number, rows: number, items: number): TiledExtent<3> {
  const key = `${count} ${rows} / ${items}`;
  return (kept.get(key) ?? keep(key, extent(count, rows, items).tile(1, 1, items))) as TiledExtent<3>;
}
