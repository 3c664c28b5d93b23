// Walks over the elements of a sequence, for `for…of` and the array methods: unrolled, or in a loop where the length is
// large or not known.
import { arithmetic } from './arithmetic.js';
import { countTo } from './builtins/memory.js';
import type { Context } from './context.js';
import type { Target } from './flow.js';
import { constantNode, isStatic, type Node } from './graph.js';
import { countElements, subscript } from './sequences.js';
import { isTable, MAX_UNROLLED, sharedLength, tableElement, tableLength } from './tables.js';
import { type Cell, type Term, UNREACHED } from './terms.js';

/** The length of a sequence that is walked in a loop. */
export function loopLength(cx: Context, sequence: Term): Node | undefined {
  if (sequence.kind === 'view' && sequence.isTypedArray) return sequence.lengths[0];
  if (!isTable(cx, sequence)) return undefined;
  const isShort = sequence.index && (sharedLength(cx, sequence) ?? Infinity) <= MAX_UNROLLED;
  return isShort ? undefined : tableLength(cx, sequence);
}

export function lengthOf(cx: Context, sequence: Term): Node {
  return loopLength(cx, sequence) ?? constantNode(sequence === UNREACHED ? 0 : countElements(cx, sequence));
}

/** The element at an index that is known to be in range. */
export function elementWithin(cx: Context, sequence: Term, index: Node, name: string): Term {
  const isRow = !isStatic(index) && isTable(cx, sequence);
  return isRow ? tableElement(cx, sequence, index) : subscript(cx, sequence, index, name);
}

export interface Walk {
  readonly isReversed?: boolean;
  /** How many elements to pass over at first. */
  readonly skip?: number;
  /** As for `Flow.loop`. */
  readonly assigned?: readonly Cell[];
  /** Loops even where it could unroll. */
  readonly loops?: boolean;
}

export function forEachIndex(
  cx: Context,
  sequence: Term,
  { isReversed, skip = 0, assigned = [], loops }: Walk,
  step: (index: Node, exit: Target) => void,
): void {
  const length = lengthOf(cx, sequence);
  const minus = (a: Node, b: number): Node => (b === 0 ? a : arithmetic(cx, 'sub', a, constantNode(b)));
  const indexAt = (k: Node): Node => (isReversed ? arithmetic(cx, 'sub', minus(length, 1 + skip), k) : minus(k, -skip));
  if (loops || !isStatic(length) || sequence.kind === 'view')
    return countTo(cx, minus(length, skip), assigned, (k, exit) => step(indexAt(k), exit));
  cx.block((exit) => {
    for (let k = 0; k < length.value - skip && cx.reachable; k++) step(indexAt(constantNode(k)), exit);
  });
}
