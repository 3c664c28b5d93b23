// Elements of tuples, captured arrays, typed arrays, indices and extents, by a constant or a computed subscript.
import { escapeFormat } from '@tessamp/ir/internal';
import { MAX_TUPLE_LENGTH } from '../limits.js';
import { ensure, knownNumber, typed, wholeNumber } from './arithmetic.js';
import { convertToNumber } from './bigint/syntax.js';
import { load } from './builtins/memory.js';
import { chooseAmong, toNumber, withinBounds } from './coercions.js';
import type { Context } from './context.js';
import { constantNode, isStatic, type Node } from './graph.js';
import { alternativesOf } from './shapes.js';
import { describe, isScalar, number, type Scalar, type Term, UNDEFINED, UNREACHED } from './terms.js';

/** The length of a tuple, a captured array, an index or an extent. */
export function fixedLength(cx: Context, term: Term): number | undefined {
  if (term.kind === 'coordinates' || term.kind === 'vector') return term.components.length;
  if (term.kind === 'object' && term.isArray) return term.fields.size;
  return term.kind === 'captured' && term.isArray
    ? cx.recorder.pin(cx.recorder.member(term.slot, 'length'))
    : undefined;
}

function element(cx: Context, sequence: Term, k: number): Term {
  if (sequence.kind === 'coordinates') return sequence.components[k] ? number(sequence.components[k]) : UNDEFINED;
  if (sequence.kind === 'vector')
    return sequence.components[k] ? number(typed(cx, sequence.components[k], sequence.type.number)) : UNDEFINED;
  if (sequence.kind === 'captured') return cx.capture(cx.recorder.member(sequence.slot, k), `${sequence.name}[${k}]`);
  const cell = sequence.kind === 'object' ? sequence.fields.get(String(k)) : undefined;
  return cell ? cx.read(cell) : UNDEFINED;
}

export function countElements(cx: Context, term: Term): number {
  const sequence = term.kind === 'builtin' ? (term.index ?? term) : term;
  const length =
    sequence.kind === 'view' && sequence.isTypedArray
      ? knownNumber(cx, sequence.lengths[0]!, "A typed array's length")
      : fixedLength(cx, sequence);
  if (length === undefined) {
    cx.fail(`Expected an array, an index or an extent, got ${describe(term)}.`, 'Pass something of a fixed length.');
  }
  if (length > MAX_TUPLE_LENGTH) {
    cx.fail(
      `An array has ${length} elements, and the limit here is ${MAX_TUPLE_LENGTH}.`,
      'Index a typed array or a view.',
    );
  }
  return length;
}

export function elementsOf(cx: Context, term: Term, from: number = 0, to: number = Infinity): Term[] {
  if (term === UNREACHED) return to < Infinity ? Array<Term>(to - from).fill(term) : [];
  const length = Math.min(countElements(cx, term), to) - from;
  return Array.from({ length }, (_, k) => subscript(cx, term, constantNode(from + k), 'array'));
}

/** JavaScript makes a string of a key, so `list[true]` is not `list[1]`. */
export function toSubscript(cx: Context, key: Term): Node {
  if (alternativesOf(key).some(({ kind }) => kind === 'boolean'))
    cx.fail('A boolean is not an index.', 'Convert it to a number, as in `list[+flag]`.');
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
