// Views that were made separately and overlap. A kernel must reach the same bytes through one buffer, so for the length
// of a launch such views become parts of one storage that spans them.
import { elementSize } from '@tessamp/lang/internal';
import { alignmentOf } from './element-types.js';
import { Layout } from './layout.js';
import { intersects, type Ranges } from './ranges.js';
import { Storage } from './storage.js';

/** Some bytes of a storage. */
export interface Span {
  readonly storage: Storage;
  readonly region: Ranges;
}

/** Whether two spans are any of the same memory. */
export function overlap(a: Span, b: Span): boolean {
  if (a.storage.directory === b.storage.directory) return intersects(a.region, b.region);
  if (!a.storage.hasRows && !b.storage.hasRows) return false;
  // Only one directory at a time can have a row, so they overlap if one must take rows back from the other.
  const [rows, other] = a.storage.hasRows ? [a, b] : [b, a];
  other.storage.takeOver(other.region, true);
  rows.storage.takeOver(rows.region, true);
  return other.storage.takeOver(other.region, true);
}

interface Group {
  readonly members: readonly number[];
  readonly storage: Storage;
}

/** The storage that spans some layouts, and starts where each of them has a whole number of elements before it. */
function spanning(layouts: readonly Layout[]): Storage {
  const [{ storage: first }] = layouts as [Layout];
  let start = Math.min(...layouts.map(({ storage }) => storage.start));
  const end = Math.max(...layouts.map(({ storage }) => storage.replicaEnd));
  if (layouts.some((one) => (one.storage.start - start) % alignmentOf(one.type) !== 0)) start -= start % 8;
  const same = layouts.find(({ storage }) => storage.start === start && storage.replicaEnd === end);
  if (same) return same.storage;
  const storage = new Storage(first.directory, 'hostData', start, end, first.source);
  storage.id = 0;
  return storage;
}

function hasSeparateViews(layouts: readonly (Layout | undefined)[]): boolean {
  for (let k = 1; k < layouts.length; k++) {
    const storage = layouts[k]?.storage;
    for (let j = 0; storage && j < k; j++) {
      const other = layouts[j]?.storage;
      if (other !== storage && other?.directory === storage.directory) return true;
    }
  }
  return false;
}

/**
 * Finds the layouts that must share a buffer with another storage's: those that overlap where one is written, and
 * those whose storages are the same range, and so have one replica. Gives their places in the shared storages.
 */
export function substitutesFor(
  layouts: readonly (Layout | undefined)[],
  uses: readonly { readonly writes: boolean }[],
): Map<Layout, Layout> | undefined {
  if (!hasSeparateViews(layouts)) return undefined;
  const mustShare = (a: Group, b: Group): boolean =>
    a.storage.directory === b.storage.directory &&
    ((a.storage.start === b.storage.start && a.storage.replicaEnd === b.storage.replicaEnd) ||
      a.members.some((j) =>
        b.members.some(
          (k) =>
            layouts[j]!.storage === layouts[k]!.storage ||
            ((uses[j]!.writes || uses[k]!.writes) && intersects(layouts[j]!.region, layouts[k]!.region)),
        ),
      ));
  const groups: Group[] = [];
  for (const [k, layout] of layouts.entries()) {
    if (!layout) continue;
    let group: Group = { members: [k], storage: layout.storage };
    for (let at; (at = groups.findIndex((other) => mustShare(other, group))) >= 0;) {
      const members = [...groups.splice(at, 1)[0]!.members, ...group.members];
      group = { members, storage: spanning(members.map((member) => layouts[member]!)) };
    }
    groups.push(group);
  }
  const substitutes = new Map<Layout, Layout>();
  for (const { members, storage } of groups) {
    for (const layout of members.map((member) => layouts[member]!)) {
      if (layout.storage === storage) continue;
      const { type, elementType, lengths, readonly, strides } = layout;
      const offset = layout.offset + (layout.storage.start - storage.start) / elementSize(elementType);
      substitutes.set(layout, new Layout(storage, type, lengths, readonly, offset, strides));
    }
  }
  return substitutes.size > 0 ? substitutes : undefined;
}

/** Runs `action` with each view showing its substitute layout. */
export function withSubstitutes<T>(substitutes: ReadonlyMap<Layout, Layout>, action: () => T): T {
  try {
    for (const [layout, substitute] of substitutes) layout.substitute = substitute;
    return action();
  } finally {
    for (const layout of substitutes.keys()) layout.substitute = undefined;
  }
}
