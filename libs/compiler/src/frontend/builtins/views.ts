// The members of views and typed arrays inside a kernel. A derived view is new address arithmetic on the same root.
import { escapeFormat } from '@tessamp/ir/internal';
import type { ElementType } from '@tessamp/lang';
import { type Composite, elementSize, flatTypeOf } from '@tessamp/lang/internal';
import { arithmetic, bitwise, ensure, every, logic, product } from '../arithmetic.js';
import { withinBounds } from '../coercions.js';
import type { Context } from '../context.js';
import { constantNode, type Node } from '../graph.js';
import { coordinates, describe, number, type Scalar, type Term, UNDEFINED, type View } from '../terms.js';
import { componentsOf, elementTypeFrom, expectCount } from './arguments.js';
import { fieldOf, getElement, setElement, widthOf } from './fields.js';
import { denseStrides, expectWritable, fill, pitchOf } from './memory.js';
import { typeTerm } from './staged.js';

const ZERO = /*#__PURE__*/ constantNode(0);
const ONE = /*#__PURE__*/ constantNode(1);

/** The view's own lengths or strides, without the dimensions that `project` fixed. */
function own(view: View, list: 'lengths' | 'strides'): readonly Node[] {
  return view[list].slice(view.fixed.length);
}

/** What `data()` holds. `'f16'`, `'i64'` and `'u64'` have typed arrays of their own. */
function dataTypeOf({ composite, element }: View): ElementType | Composite {
  return !composite ? element : typeof composite.type === 'string' ? composite : flatTypeOf(composite);
}

export function viewMember(cx: Context, view: View, key: string, name: string): Term | undefined {
  const rank = own(view, 'lengths').length;
  const method = (call: (args: readonly Term[]) => Term): Term => cx.builtin(`the method \`${key}\``, call);
  switch (key) {
    case 'extent':
      return coordinates('extent', own(view, 'lengths'));
    case 'rank':
      return number(rank);
    case 'elementType':
      return view.composite ? typeTerm(view.composite) : { kind: 'string', text: view.element };
    case 'get':
      return method((args) => getElement(cx, view, componentsOf(cx, args, name, rank), name));
    case 'set':
      return method((args) => {
        setElement(cx, view, componentsOf(cx, args.slice(0, -1), name, rank), args.at(-1)!, name);
        return UNDEFINED;
      });
    case 'ref':
      return method((args) => {
        expectWritable(cx, view, name);
        if (view.composite && typeof view.composite.type !== 'string') {
          cx.fail(
            `Atomics work on plain numbers, and \`${name}\` holds \`${view.composite.name}\`.`,
            `Name one, as in \`${name}.field('x').ref(i)\`.`,
          );
        }
        return { kind: 'reference', view, indices: componentsOf(cx, args, name, rank), isAtomic: false };
      });
    case 'field':
      return method(([field = UNDEFINED]) => fieldOf(cx, view, field));
    case 'section':
      return method((args) => section(cx, view, args, name));
    case 'project':
      return method((args) => {
        if (rank === 1) cx.fail('Only a view of rank 2 or more can be projected.', 'Use `get` at rank 1.');
        return { ...view, fixed: [...view.fixed, ...componentsOf(cx, args, `${name}.project`, 1)] };
      });
    case 'viewAs':
      return method((args) => viewAs(cx, view, componentsOf(cx, args, `${name}.viewAs`), name));
    case 'reinterpretAs':
      return method(([type]) => reinterpretAs(cx, view, elementTypeFrom(cx, type), name));
    case 'data':
      return method(() => ({
        ...reinterpretAs(cx, view, dataTypeOf(view), name),
        isTypedArray: true,
      }));
    case 'asReadonly':
      return method(() => ({ ...view, readonly: true }));
    default:
      return undefined;
  }
}

export function typedArrayMember(cx: Context, view: View, key: string, name: string): Term | undefined {
  if (key === 'length') return number(view.lengths[0]!);
  if (key !== 'fill') return undefined;
  return cx.builtin('the method `fill`', (args) => {
    expectCount(cx, key, args, 1);
    expectWritable(cx, view, name);
    fill(cx, view, args[0]!, name);
    return view;
  });
}

/** `arrayView(source)` and `arrayView(extent, source)`, over memory that the kernel already has. */
export function arrayView(cx: Context, args: readonly Term[]): Term {
  const source = args.at(-1) ?? UNDEFINED;
  if (source.kind !== 'view' || args.length > 3) {
    cx.fail(
      `In a kernel, \`arrayView\` needs existing memory, got ${describe(source)}.`,
      'Make the view on the host, and capture it.',
    );
  }
  const whole = { ...source, isTypedArray: false };
  const view = args.length === 3 ? reinterpretAs(cx, whole, elementTypeFrom(cx, args[1]), whole.root.name) : whole;
  return args.length === 1 ? view : viewAs(cx, view, componentsOf(cx, args.slice(0, 1), 'arrayView'), view.root.name);
}

function wrapped(cx: Context, node: Node): Node {
  return bitwise(cx, '|', node, ZERO);
}

function offsetBy(cx: Context, offset: Node, indices: readonly Node[], strides: readonly Node[]): Node {
  const add = (sum: Node, index: Node, d: number): Node =>
    arithmetic(cx, 'add', sum, bitwise(cx, 'imul', index, strides[d]!));
  return wrapped(cx, indices.reduce(add, offset));
}

/** Faults unless a derived view is valid. A GPU goes on after a fault, so an invalid one is also made empty. */
function derived(cx: Context, view: View, valid: Node, problem: string, ...values: Node[]): View {
  ensure(cx, valid, problem, ...values);
  const first = view.fixed.length;
  const length = view.lengths[first]!;
  const guarded =
    valid.op === 'constant'
      ? arithmetic(cx, 'mul', length, valid)
      : (
          cx.branch(
            valid,
            () => number(length),
            () => number(0),
          ) as Scalar
        ).node;
  return { ...view, lengths: view.lengths.with(first, guarded) };
}

function tupleFormat(nodes: readonly Node[]): string {
  return `(${nodes.map(() => '%d').join(', ')})`;
}

function reshaped(view: View, lengths: readonly Node[], strides: readonly Node[]): View {
  const kept = view.fixed.length;
  return {
    ...view,
    lengths: [...view.lengths.slice(0, kept), ...lengths],
    strides: [...view.strides.slice(0, kept), ...strides],
  };
}

function section(
  cx: Context,
  view: View,
  [first = UNDEFINED, second = UNDEFINED]: readonly Term[],
  name: string,
): View {
  const [whole, strides] = [own(view, 'lengths'), own(view, 'strides')];
  const read = (term: Term): Node[] => componentsOf(cx, [term], `${name}.section`, whole.length);
  const fromZero = second.kind === 'undefined' && first.kind === 'coordinates' && first.type !== 'index';
  const origin = fromZero ? whole.map(() => ZERO) : read(first);
  const room = whole.map((length, d) => wrapped(cx, arithmetic(cx, 'sub', length, origin[d]!)));
  const lengths = fromZero ? read(first) : second.kind === 'undefined' ? room : read(second);
  const fits = lengths.flatMap((length, d) => [
    arithmetic(cx, 'le', ZERO, origin[d]!),
    arithmetic(cx, 'le', ZERO, length),
    arithmetic(cx, 'le', length, room[d]!),
  ]);
  const shape = tupleFormat(whole);
  return derived(
    cx,
    { ...reshaped(view, lengths, strides), offset: offsetBy(cx, view.offset, origin, strides) },
    every(cx, [...fits, ...origin.map((start, d) => arithmetic(cx, 'le', start, whole[d]!))]),
    `A section of extent ${shape} at ${shape} is out of range for \`${escapeFormat(name)}\`, whose extent is ${shape}.`,
    ...lengths,
    ...origin,
    ...whole,
  );
}

function hasNoElements(cx: Context, lengths: readonly Node[]): Node {
  return lengths.map((length) => arithmetic(cx, 'eq', length, ZERO)).reduce((a, b) => logic(cx, 'or', a, b));
}

function isContiguous(cx: Context, view: View): Node {
  const [lengths, strides] = [own(view, 'lengths'), own(view, 'strides')];
  const dense = denseStrides(cx, lengths, pitchOf(view));
  const gapless = (length: Node, d: number): Node =>
    logic(
      cx,
      'or',
      arithmetic(cx, 'eq', length, ONE),
      arithmetic(cx, 'eq', wrapped(cx, strides[d]!), wrapped(cx, dense[d]!)),
    );
  const hasNoGaps = every(cx, lengths.slice(0, -1).map(gapless));
  return lengths.length === 1 ? hasNoGaps : logic(cx, 'or', hasNoGaps, hasNoElements(cx, lengths));
}

function viewAs(cx: Context, view: View, lengths: readonly Node[], name: string): View {
  // Dividing what there is by each length in turn cannot overflow, as their product could.
  let room = bitwise(cx, '>>>', product(cx, own(view, 'lengths')), ZERO);
  const isEmpty = hasNoElements(cx, lengths);
  const fits = lengths.flatMap((length) => {
    const conditions = [
      arithmetic(cx, 'le', ZERO, length),
      logic(cx, 'or', isEmpty, arithmetic(cx, 'le', length, room)),
    ];
    room = bitwise(cx, '>>>', arithmetic(cx, 'div', room, arithmetic(cx, 'max', length, ONE)), ZERO);
    return conditions;
  });
  return derived(
    cx,
    reshaped(view, lengths, denseStrides(cx, lengths, pitchOf(view))),
    every(cx, [isContiguous(cx, view), ...fits]),
    `\`${escapeFormat(name)}\` cannot be viewed as ${tupleFormat(lengths)}: it must be contiguous and at least that large.`,
    ...lengths,
  );
}

function reinterpretAs(cx: Context, view: View, type: ElementType | Composite, name: string): View {
  const [element, composite] = typeof type === 'string' ? [type, undefined] : [type.unit, type];
  const typeName = composite?.name ?? element;
  if (view.root.buffer.space !== 'global' && typeName !== (view.composite?.name ?? view.element)) {
    cx.fail(
      'Tile memory and local arrays cannot be reinterpreted.',
      'Convert single values with `f32ToBits` and `f32FromBits`.',
    );
  }
  if (pitchOf(view) !== widthOf(view))
    cx.fail('A view of one field has gaps, so it cannot be reinterpreted.', 'Reinterpret the view that it came from.');
  const result = { ...view, element: view.planes ? view.element : element, composite };
  const width = constantNode(widthOf(result));
  const ratio = elementSize(view.element) / elementSize(result.element);
  const size = wrapped(cx, product(cx, [...own(view, 'lengths'), view.strides.at(-1)!]));
  const start = offsetBy(cx, view.offset, view.fixed, view.strides);
  const scaled = (node: Node): Node =>
    bitwise(cx, ratio < 1 ? '>>>' : '<<', node, constantNode(Math.abs(Math.log2(ratio))));
  const misalignment = bitwise(cx, '&', bitwise(cx, '|', size, start), constantNode(Math.max(1 / ratio, 1) - 1));
  // A 64-bit integer is counted in words, but an atomic needs it at a multiple of 8 bytes.
  const isAligned = arithmetic(
    cx,
    'eq',
    bitwise(cx, '&', start, constantNode(8 / elementSize(view.element) - 1)),
    ZERO,
  );
  const units = bitwise(cx, '>>>', scaled(size), ZERO);
  return derived(
    cx,
    {
      ...result,
      offset: wrapped(cx, scaled(start)),
      fixed: [],
      lengths: [wrapped(cx, width.value === 1 ? units : arithmetic(cx, 'div', units, width))],
      strides: [width],
    },
    every(cx, [
      isContiguous(cx, view),
      withinBounds(cx, view.fixed, view.lengths),
      arithmetic(cx, 'eq', misalignment, ZERO),
      ...(composite?.alignment === 8 ? [isAligned] : []),
      ...(width.value === 1 ? [] : [arithmetic(cx, 'eq', arithmetic(cx, 'rem', units, width), ZERO)]),
    ]),
    `\`${escapeFormat(name)}\` cannot be read as '${escapeFormat(typeName)}': it must be in range and contiguous, and start and end on whole elements.`,
  );
}
