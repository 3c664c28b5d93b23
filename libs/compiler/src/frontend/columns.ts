// A column is one number for each row of a table. To the number rules it is a constant with many values, so reading it
// gives what a choice among that many captured numbers would give, and it is neither `f32` nor `f64` data.
import { arithmetic } from './arithmetic.js';
import type { Context } from './context.js';
import { type ConstantNode, constantNode, type Node } from './graph.js';
import type { Compute, Slot } from './recorder.js';
import type { CapturedObject } from './terms.js';

/** The captured number in a slot. */
export function numberIn(cx: Context, slot: Slot, name: string): ConstantNode {
  return { ...constantNode(+cx.recorder.valueOf<number>(slot)), slot, name };
}

/** The number at `index`, which is in range, among the numbers or booleans in `rows`. */
export function lookUp(cx: Context, rows: Slot, index: Node, name: string): Node {
  const { recorder } = cx;
  const slot = recorder.derive(`column ${rows}`, copying(rows));
  // Columns of one length share its slot, so a loop over a list is seen to stay within all of them.
  const length = numberIn(cx, recorder.member(cx.rowOrigins.get(rows) ?? rows, 'length'), `${name}.length`);
  return cx.emit({ op: 'pick' }, index, { ...constantNode(NaN), slot, name, column: { length } });
}

/** A list that has one value for each of `rows`. */
export function alongRows(cx: Context, rows: Slot, key: string, compute: Compute): Slot {
  const slot = cx.recorder.derive(`rows ${rows} ${key}`, compute);
  cx.rowOrigins.set(slot, cx.rowOrigins.get(rows) ?? rows);
  return slot;
}

/** `a === b`. Rows are compared by where each object stands in one of the two lists. */
export function sameCaptured(cx: Context, a: CapturedObject, b: CapturedObject): Node {
  if (!a.index && b.index) return sameCaptured(cx, b, a);
  const { recorder } = cx;
  if (!a.index) return numberIn(cx, recorder.derive(`${a.slot} === ${b.slot}`, comparing(a.slot, b.slot)), a.name);
  const positions = recorder.derive(`positions ${a.slot}`, numbering(a.slot));
  const positionOf = ({ slot, index, name }: CapturedObject): Node => {
    const compute = locating(positions, slot, !!index);
    return index
      ? lookUp(cx, alongRows(cx, slot, `in ${positions}`, compute), index, name)
      : numberIn(cx, recorder.derive(`${slot} in ${positions}`, compute), name);
  };
  return arithmetic(cx, 'eq', positionOf(a), positionOf(b));
}

/** The copy is new at each launch, so what is learnt of it may be kept with it. */
function copying(rows: Slot): Compute {
  return (values) => new Float64Array(values[rows] as number[]);
}

function comparing(a: Slot, b: Slot): Compute {
  return (values) => values[a] === values[b];
}

function numbering(rows: Slot): Compute {
  return (values) => new Map((values[rows] as unknown[]).map((row, k) => [row, k]));
}

function locating(positions: Slot, slot: Slot, isRow: boolean): Compute {
  return (values) => {
    const find = (object: unknown): number => (values[positions] as Map<unknown, number>).get(object) ?? -1;
    return isRow ? (values[slot] as unknown[]).map(find) : find(values[slot]);
  };
}
