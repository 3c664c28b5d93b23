// Views whose elements are vectors or structs. Reading or writing one is an access for each scalar in it, and a view
// of one field is address arithmetic. What the scalars make up is the element type's business.
import type { ElementType } from '@tessamp/lang';
import { type Composite, elementSize } from '@tessamp/lang/internal';
import { arithmetic, bitwise } from '../arithmetic.js';
import type { Context } from '../context.js';
import { constantNode, type Node, type Place } from '../graph.js';
import { describe, number, type Term, UNDEFINED, type View } from '../terms.js';
import { address, allocate, expectWritable, load, store, toElement } from './memory.js';
import { stageOf, withPresent } from './staged.js';

/** How many of `view.element` one of the view's elements takes up. */
export function widthOf({ composite, element, planes }: View): number {
  return composite && !planes ? composite.size / elementSize(element) : 1;
}

/** The same view, counting in a scalar type that is no wider. */
function countedIn(cx: Context, view: View, element: ElementType): View {
  const ratio = elementSize(view.element) / elementSize(element);
  const scaled = (node: Node): Node => (ratio === 1 ? node : bitwise(cx, 'imul', node, constantNode(ratio)));
  return { ...view, element, offset: scaled(view.offset), strides: view.strides.map(scaled) };
}

/** The place and leading operands of the scalar that lies `offset` bytes into an element. */
function scalarAddress(
  cx: Context,
  view: View,
  indices: readonly Node[],
  [element, offset]: Composite['scalars'][number],
  name: string,
): [Place, ...Node[]] {
  const root = view.planes?.get(offset);
  const size = elementSize(element);
  const [place, ...operands] = root
    ? address({ ...view, root, element }, indices, view.root.name || name)
    : address(countedIn(cx, view, element), indices, name, [offset / size, view.composite!.size / size]);
  return [{ ...place, partOf: view.composite! }, ...operands];
}

export function getElement(cx: Context, view: View, indices: readonly Node[], name: string): Term {
  if (!view.composite) return load(cx, view, indices, name);
  const get = {};
  return view.composite.load(stageOf(cx), (...scalar) => {
    const [place, ...operands] = scalarAddress(cx, view, indices, scalar, name);
    return number(cx.emit({ op: 'load', place: { ...place, get } }, ...operands));
  });
}

export function setElement(cx: Context, view: View, indices: readonly Node[], value: Term, name: string): void {
  const { composite } = view;
  if (!composite) return store(cx, view, indices, value, name);
  expectWritable(cx, view, name);
  const write = (element: ElementType, offset: number, scalar: Term): void => {
    const [place, ...operands] = scalarAddress(cx, view, indices, [element, offset], name);
    cx.emit({ op: 'store', place }, ...operands, toElement(cx, scalar, element));
  };
  withPresent(cx, value, (option) => (composite.store(stageOf(cx), option, write, 'the value'), UNDEFINED));
}

export function fieldOf(cx: Context, view: View, key: Term): View {
  if (key.kind !== 'string') cx.fail(`Expected a field's name, got ${describe(key)}.`, "Write it, as in `field('x')`.");
  const { type, offset } =
    view.composite?.field(key.text) ??
    cx.fail(
      `The type \`${view.composite?.name ?? view.element}\` has no field \`${key.text}\`.`,
      'Check the spelling.',
    );
  const [element, composite] = typeof type === 'string' ? [type, undefined] : [type.unit, type];
  if (view.planes) {
    const planes = composite && new Map(composite.scalars.map(([, at]) => [at, view.planes!.get(offset + at)!]));
    const root = view.planes.get(offset)!;
    root.name ||= view.root.name;
    return { ...view, root, element, composite, planes };
  }
  const counted = countedIn(cx, view, element);
  const start = arithmetic(cx, 'add', counted.offset, constantNode(offset / elementSize(element)));
  return { ...counted, composite, offset: bitwise(cx, '|', start, constantNode(0)) };
}

/** Tile memory of any element type. Its buffers have one scalar type each, so each scalar of a composite gets its own. */
export function allocateInTile(cx: Context, type: ElementType | Composite, sizes: readonly Term[]): View {
  // The words of a 64-bit integer stay together, as an atomic needs them.
  if (typeof type === 'string' || typeof type.type === 'string') return allocate(cx, 'tile', type, sizes);
  const views = type.scalars.map(([element]) => allocate(cx, 'tile', element, sizes));
  const planes = new Map(type.scalars.map(([, offset], k) => [offset, views[k]!.root]));
  return { ...views[0]!, composite: type, planes };
}
