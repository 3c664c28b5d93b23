// The ranges of 32-bit words that a kernel tests in its views, and that it stores there. With them a runtime can follow
// the range of data from launch to launch, and leave the tests out.
import type { ComputedNode, Node } from './frontend/graph.js';
import type { Slot } from './frontend/recorder.js';
import type { Storages } from './lowering/bindings.js';
import { fits, INT32 } from './numbers/intervals.js';
import type { Numbers } from './numbers/numbers.js';

/** Bounds on memory that is read as `i32`. Both ends are included. */
export interface WordRange {
  readonly min: number;
  readonly max: number;
}

/** The captured view that a load, a store or an atomic descends from. */
export function slotOf(node: Node): Slot | undefined {
  return 'place' in node && node.place.root.buffer.space === 'global' ? node.place.root.buffer.slot : undefined;
}

function writes(node: Node): boolean {
  return node.op === 'store' || node.op === 'atomic';
}

/** The guarded loads from memory that the kernel does not change, with the words that pass their guards. */
export function testedLoads({ graph, guards }: Numbers, storages: Storages): Map<Node, WordRange> {
  const written = new Set(graph.nodes.filter(writes).map((node) => storages.get(slotOf(node)!)));
  const tested = new Map<Node, WordRange>();
  for (const [node, limit] of guards) {
    if (node.op !== 'load' || slotOf(node) === undefined || written.has(storages.get(slotOf(node)!))) continue;
    tested.set(node, { min: node.place.element === 'u32' ? 0 : -limit, max: limit });
  }
  return tested;
}

/** For each view, the words that pass all of its tests, if it has any. */
export function testedRanges(tested: ReadonlyMap<Node, WordRange>, views: readonly Slot[]): (WordRange | undefined)[] {
  return views.map((slot) => {
    const own = [...tested].filter(([load]) => slotOf(load) === slot).map(([, range]) => range);
    return own[0] && own.reduce((a, b) => ({ min: Math.max(a.min, b.min), max: Math.min(a.max, b.max) }));
  });
}

/** For each view, a range of the words that the kernel may leave there, unless they could be any. */
export function storedRanges(numbers: Numbers, views: readonly Slot[]): (WordRange | undefined)[] {
  const ranges = new Map<Slot | undefined, WordRange | undefined>(views.map((slot) => [slot, { min: 0, max: 0 }]));
  for (const node of numbers.graph.nodes.filter(writes)) {
    const before = ranges.get(slotOf(node));
    const added = before && storedBy(numbers, node);
    ranges.set(slotOf(node), added && { min: Math.min(before.min, added.min), max: Math.max(before.max, added.max) });
  }
  return views.map((slot) => ranges.get(slot));
}

function storedBy(numbers: Numbers, store: ComputedNode): WordRange | undefined {
  const cast = numbers.graph.argsOf(store).at(-1)!;
  if (store.op !== 'store' || !['i32', 'u32'].includes(store.place.element) || cast.op !== 'cast') return undefined;
  const use = numbers.usesOf(cast)[0]!;
  // Asking about a captured number would make each of its magnitudes a launch to analyse.
  if (use.node.op === 'constant' && use.node.slot !== undefined) return undefined;
  const isExact = numbers.isWhole(use.node) && !numbers.isRounded(use.node);
  return isExact && fits(numbers.rangeOf(use), INT32) ? numbers.rangeOf(use) : undefined;
}
