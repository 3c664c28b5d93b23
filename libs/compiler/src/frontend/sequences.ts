// Elements of tuples, captured arrays, typed arrays, indices and extents, by a constant or a computed subscript.
import { escapeFormat } from '@tessamp/ir/internal';
import { MAX_TUPLE_LENGTH } from '../limits.js';
import { ensure, knownNumber, typed, wholeNumber } from './arithmetic.js';
import { convertToNumber } from './bigint/syntax.js';
import { load } from './builtins/memory.js';
import { chooseAmong, toNumber, withinBounds } from './coercions.js';
import type { Context } from './context.js';
import { constantNode, isStatic, type Node } from './graph.js';
import type { Compute, Slot } from './recorder.js';
import { alternativesOf } from './shapes.js';
import { isTable, rowMember, sharedLength, tableElement, tableLength } from './tables.js';
import {
  type CapturedObject,
  describe,
  HOLE,
  isScalar,
  number,
  type Scalar,
  type Term,
  UNDEFINED,
  UNREACHED,
} from './terms.js';

/** The length of a tuple, a captured array, an index or an extent. */
export function fixedLength(cx: Context, term: Term): number | undefined {
  if (term.kind === 'coordinates' || term.kind === 'vector') return term.components.length;
  if (term.kind === 'object' && term.isArray) return term.fields.size;
  if (term.kind === 'captured' && term.isArray && term.index) {
    return (
      sharedLength(cx, term) ??
      cx.fail(`The arrays in \`${term.name}\` differ in length.`, 'Index them, or walk them with `for…of` or `reduce`.')
    );
  }
  return term.kind === 'captured' && term.isArray
    ? cx.recorder.pin(cx.recorder.member(term.slot, 'length'))
    : undefined;
}

function element(cx: Context, sequence: Term, k: number): Term {
  if (sequence.kind === 'coordinates') return sequence.components[k] ? number(sequence.components[k]) : UNDEFINED;
  if (sequence.kind === 'vector')
    return sequence.components[k] ? number(typed(cx, sequence.components[k], sequence.type.number)) : UNDEFINED;
  if (sequence.kind === 'captured' && sequence.index) return rowMember(cx, sequence, k);
  if (sequence.kind === 'captured') return cx.capture(cx.recorder.member(sequence.slot, k), `${sequence.name}[${k}]`);
  const cell = sequence.kind === 'object' ? sequence.fields.get(String(k)) : undefined;
  return cell ? withoutHole(cx.read(cell)) : UNDEFINED;
}

function withoutHole(term: Term): Term {
  if (term.kind === 'choice' && term.options.includes(HOLE)) return { ...term, options: term.options.map(withoutHole) };
  return term === HOLE ? UNDEFINED : term;
}

export function countElements(cx: Context, term: Term): number {
  const sequence = term.kind === 'builtin' ? (term.index ?? term) : term;
  const length =
    sequence.kind === 'view' && sequence.isTypedArray
      ? knownNumber(cx, sequence.lengths[0]!, "A typed array's length")
      : fixedLength(cx, sequence);
  if (length === undefined) {
    cx.fail(`Expected an array, an index or an extent, got ${describe(term)}.`, 'Use an array or a typed array.');
  }
  return checkTupleLength(cx, length);
}

export function checkTupleLength(cx: Context, length: number): number {
  if (length <= MAX_TUPLE_LENGTH) return length;
  return cx.fail(
    `This would make a tuple of ${length} elements, and the limit is ${MAX_TUPLE_LENGTH}.`,
    'Walk a long list with `for…of` or `reduce`, and keep scratch data in a typed array.',
  );
}

export function elementsOf(cx: Context, term: Term, from: number = 0, to: number = Infinity): Term[] {
  if (term === UNREACHED) return to < Infinity ? Array<Term>(to - from).fill(term) : [];
  if (term.kind === 'builtin' && term.iterator) {
    const { start, valueAt } = term.iterator;
    return Array.from({ length: countElements(cx, start()) }, (_, k) => valueAt(constantNode(k))).slice(from, to);
  }
  const length = Math.min(countElements(cx, term), to) - from;
  return Array.from({ length }, (_, k) => subscript(cx, term, constantNode(from + k), 'array'));
}

/** JavaScript makes a string of a key, so `list[true]` is not `list[1]`. */
export function toSubscript(cx: Context, key: Term): Node {
  if (alternativesOf(key).some(({ kind }) => kind === 'boolean'))
    cx.fail('A boolean is not an index.', `Convert it to a number, as in \`+${cx.spellings.of(key)}\`.`);
  return toNumber(cx, convertToNumber(cx, key));
}

export function checkedIndex(cx: Context, node: Node, length: number, name: string): Node {
  const index = wholeNumber(cx, node, name);
  const format = `Index %d is out of range for \`${escapeFormat(name)}\`, whose length is ${length}.`;
  ensure(cx, withinBounds(cx, [index], [constantNode(length)]), format, index);
  return index;
}

export function subscript(cx: Context, object: Term, index: Node, name: string): Term {
  if (object === UNREACHED) return object;
  if (object.kind === 'builtin' && object.index) return subscript(cx, object.index, index, name);
  if (object.kind === 'view' && object.isTypedArray) return load(cx, object, [wholeNumber(cx, index, name)], name);
  if (object.kind === 'view') cx.fail('A view cannot be subscripted.', `Write \`${name}.get(…)\`.`);
  if (!['object', 'captured', 'coordinates', 'vector'].includes(object.kind)) {
    cx.fail(`Expected an array, an index or an extent, got ${describe(object)}.`, 'Subscript one of those.');
  }
  if (isStatic(index)) return element(cx, object, index.value);
  if (isTable(cx, object)) return rowAt(cx, object, index, name);
  const elements = elementsOf(cx, object);
  if (index.op === 'constant' && !elements.every(isScalar))
    return element(cx, object, knownNumber(cx, index, 'The index'));
  const checked = checkedIndex(cx, index, elements.length, name);
  if (elements.length === 0) return UNREACHED;
  if (elements.every((term): term is Scalar => term.kind === 'number')) {
    return number(cx.emit({ op: 'pick' }, checked, ...elements.map(({ node }) => node)));
  }
  return chooseAmong(cx, checked, [...elements.keys()], (k) => elements[k]!);
}

function rowAt(cx: Context, list: CapturedObject, given: Node, name: string): Term {
  if (given.op === 'constant' && !list.index) {
    const slot = cx.recorder.derive(`${list.slot} at ${given.slot}`, indexing(list.slot, given.slot!));
    if (cx.recorder.guard(slot, 'defined', isDefined)) return cx.capture(slot, `${list.name}[${given.name}]`);
  }
  const [index, length] = [wholeNumber(cx, given, name), tableLength(cx, list)];
  const format = `Index %d is out of range for \`${escapeFormat(name)}\`, whose length is %d.`;
  ensure(cx, withinBounds(cx, [index], [length]), format, index, length);
  return tableElement(cx, list, index);
}

function indexing(list: Slot, index: Slot): Compute {
  return (values) => (values[list] as unknown[])[+(values[index] as number)];
}

function isDefined(value: unknown): boolean {
  return value !== undefined;
}
