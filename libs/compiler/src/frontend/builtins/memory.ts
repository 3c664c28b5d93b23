// Loads, stores, and the arrays that a kernel declares.
import { valueType } from '@tessamp/ir';
import type { ElementType } from '@tessamp/lang';
import { type Composite, elementSize } from '@tessamp/lang/internal';
import { MAX_LOCAL_BYTES } from '../../limits.js';
import { arithmetic, cast, fold, knownNumber, product } from '../arithmetic.js';
import { toNumber } from '../coercions.js';
import type { Context } from '../context.js';
import type { Target } from '../flow.js';
import { type ConstantNode, constantNode, type Node, type Place } from '../graph.js';
import { type Builtin, type Cell, number, type Term, type View } from '../terms.js';

/**
 * A memory node's place and its leading operands. `name` is how the source spells the view. The IR's last stride is 1,
 * so where elements lie further apart, one more dimension picks the scalar at `part` among an element's `width`.
 */
export function address(
  view: View,
  indices: readonly Node[],
  name: string,
  [part, width]: readonly [number, number] = [0, 1],
): [Place, ...Node[]] {
  const { root, element, offset, fixed, lengths, strides } = view;
  const place = { root, element, rank: lengths.length, name: root.name || name };
  if (pitchOf(view) === 1) return [place, offset, ...fixed, ...indices, ...lengths, ...strides];
  const inner: Place = { ...place, rank: place.rank + 1, inElement: true };
  const [index, length, stride] = [part, width, 1].map(constantNode) as [Node, Node, Node];
  return [inner, offset, ...fixed, ...indices, index, ...lengths, length, ...strides, stride];
}

/** The distance between neighbouring elements, in units of `view.element`. */
export function pitchOf({ strides }: View): number {
  return (strides.at(-1) as ConstantNode).value;
}

/** A typed array of bigints or of binary16 is read and written as a view of it is, since the element type has the code. */
function asView(cx: Context, array: View, method: 'get' | 'set', args: readonly Term[]): Term {
  return (cx.member({ ...array, isTypedArray: false }, method) as Builtin).call!(args);
}

export function load(cx: Context, view: View, indices: readonly Node[], name: string): Term {
  if (view.composite) return asView(cx, view, 'get', indices.map(number));
  const [place, ...operands] = address(view, indices, name);
  return number(cx.emit({ op: 'load', place }, ...operands));
}

export function expectWritable(cx: Context, view: View, name: string): void {
  if (!view.readonly) return;
  cx.fail(
    `\`${name}\` is read-only.`,
    view.isTypedArray
      ? 'A captured typed array is a constant table. Write to an `arrayView` over it.'
      : 'Capture the writable view that it came from, or if that is a frozen array, a view of a copy.',
  );
}

function clamp(x: number): number {
  return Uint8ClampedArray.of(x)[0]!;
}

/** A number as an element holds it. */
export function toElement(cx: Context, term: Term, element: ElementType): Node {
  const node = toNumber(cx, term);
  if (element !== 'u8c') return cast(cx, node, valueType(element));
  return node.op === 'constant' ? fold(cx, 'clamp', clamp, [node]) : cx.emit({ op: 'clamp' }, node);
}

export function store(cx: Context, view: View, indices: readonly Node[], value: Term, name: string): void {
  expectWritable(cx, view, name);
  if (view.composite) return void asView(cx, view, 'set', [...indices.map(number), value]);
  const [place, ...operands] = address(view, indices, name);
  cx.emit({ op: 'store', place }, ...operands, toElement(cx, value, view.element));
}

export function denseStrides(cx: Context, lengths: readonly Node[], pitch: number = 1): Node[] {
  const unit = pitch === 1 ? [] : [constantNode(pitch)];
  return lengths.map((_, d) => product(cx, [...lengths.slice(d + 1), ...unit]));
}

/**
 * A new array in tile or private memory, which is not cleared here: its caller clears a private one,
 * and a later pass tile memory. A `Composite` is `'f16'`, `'i64'` or `'u64'`.
 */
export function allocate(
  cx: Context,
  space: 'tile' | 'private',
  type: ElementType | Composite,
  sizes: readonly Term[],
): View {
  const [element, composite] = typeof type === 'string' ? [type, undefined] : [type.unit, type];
  const width = composite?.scalars.length ?? 1;
  const lengths = sizes.map((size) => knownNumber(cx, toNumber(cx, size), "An array's length"));
  if (lengths.length === 0 || lengths.some((length) => !Number.isInteger(length) || length < 0)) {
    cx.fail(
      `An array's lengths must be whole numbers, and not negative, got (${lengths.join(', ')}).`,
      'Check the lengths.',
    );
  }
  // No access to an empty array is in range, but a target may not be able to declare one.
  const length = Math.max(
    lengths.reduce((a, b) => a * b, width),
    1,
  );
  if (space === 'private') checkLocalBytes(length * elementSize(element), (...text) => cx.fail(...text));
  const nodes = lengths.map(constantNode);
  return {
    kind: 'view',
    root: { born: cx.state.tick(), name: '', buffer: { space, name: `${space} array`, element, length } },
    element,
    composite,
    isTypedArray: space === 'private',
    readonly: false,
    offset: constantNode(0),
    fixed: [],
    lengths: nodes,
    strides: denseStrides(cx, nodes, width),
  };
}

/** A new local typed array with these elements. */
export function typedArrayOf(cx: Context, element: ElementType | Composite, values: readonly Term[]): View {
  const view = allocate(cx, 'private', element, [number(values.length)]);
  values.forEach((value, k) => store(cx, view, [constantNode(k)], value, 'the array'));
  return view;
}

export function checkLocalBytes(bytes: number, fail: (problem: string, remedy: string) => never): void {
  if (bytes <= MAX_LOCAL_BYTES) return;
  fail(
    `A work-item's local arrays take ${bytes} bytes, and the limit is ${MAX_LOCAL_BYTES}.`,
    'Keep scratch data in a view.',
  );
}

/** Up to this length, separate stores let an array that is indexed by constants live in registers. */
const MAX_UNROLLED_FILL = 16;

export function fill(cx: Context, view: View, value: Term, name: string): void {
  const length = knownNumber(cx, view.lengths[0]!, "A typed array's length");
  if (length <= MAX_UNROLLED_FILL) {
    for (let k = 0; k < length; k++) store(cx, view, [constantNode(k)], value, name);
  } else {
    countTo(cx, constantNode(length), [], (index) => store(cx, view, [index], value, name));
  }
}

/** A loop from 0 up to `length`. `assigned` is as for `Flow.loop`. */
export function countTo(
  cx: Context,
  length: Node,
  assigned: readonly Cell[],
  step: (index: Node, exit: Target) => void,
): void {
  const counter = cx.state.cell(number(0));
  cx.loop([counter, ...assigned], (exit) => {
    const index = toNumber(cx, counter.term);
    cx.jumpUnless(arithmetic(cx, 'lt', index, length), exit);
    if (cx.reachable) step(index, exit);
    if (cx.reachable) cx.state.write(counter, number(arithmetic(cx, 'add', index, constantNode(1))));
  });
}
