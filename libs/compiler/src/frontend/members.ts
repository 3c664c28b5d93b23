// Reading and writing `object.key` and `object[index]`, and taking a fixed sequence apart.
import { escapeFormat } from '@tessamp/ir/internal';
import { MAX_TUPLE_LENGTH } from '../limits.js';
import { arithmetic, ensure, knownNumber, wholeNumber } from './arithmetic.js';
import { referenceMember } from './builtins/atomics.js';
import { coordinatesMember } from './builtins/coordinates.js';
import { load, store } from './builtins/memory.js';
import { typedArrayMember, viewMember } from './builtins/views.js';
import { capture } from './captures.js';
import { chooseAmong, forEachUsable, toNumber, withinBounds } from './coercions.js';
import type { Context } from './context.js';
import { constantNode, isStatic, type Node } from './graph.js';
import { alternativesOf } from './shapes.js';
import { type Cell, describe, isNullish, isScalar, number, type Scalar, type Term, UNDEFINED } from './terms.js';

export function readCell(cx: Context, { term }: Cell): Term {
  return term.kind === 'invalid' ? cx.fail(term.problem, term.remedy) : term;
}

const hasMembers = (term: Term): boolean => !isNullish(term) && !isScalar(term);

/** `name` is how the source spells the object. */
export function getMember(cx: Context, whole: Term, key: Term, name: string): Term {
  return forEachUsable(cx, whole, hasMembers, (object) =>
    key.kind === 'string' && !/^(0|[1-9]\d{0,14})$/.test(key.text)
      ? named(cx, object, key.text, name)
      : subscript(cx, object, key.kind === 'string' ? constantNode(+key.text) : toSubscript(cx, key), name),
  );
}

function named(cx: Context, object: Term, key: string, name: string): Term {
  const found = findMember(cx, object, key, name);
  if (found) return found;
  return cx.fail(`In a kernel, ${describe(object)} has no member \`${key}\`.`, remedyForMissing(object, key));
}

function remedyForMissing(object: Term, key: string): string {
  if (
    object.kind === 'coordinates' &&
    ['global', 'local', 'tile', 'tileOrigin', 'tileStatic', 'barrier'].includes(key)
  ) {
    return 'Only a tiled launch has it: launch over `extent.tile(…)`.';
  }
  const isArray = (object.kind === 'object' || object.kind === 'captured') && object.isArray;
  return isArray
    ? 'Arrays have a fixed length and no methods here: write a loop.'
    : 'Check the spelling, or do this on the host.';
}

function findMember(cx: Context, object: Term, key: string, name: string): Term | undefined {
  switch (object.kind) {
    case 'object': {
      const cell = object.fields.get(key);
      if (cell) return readCell(cx, cell);
      if (object.isArray) return key === 'length' ? number(object.fields.size) : undefined;
      return key in Object.prototype ? undefined : UNDEFINED;
    }
    case 'captured':
      if (object.isArray && key !== 'length') return undefined;
      if (key.startsWith('#')) {
        cx.fail(`A private field cannot be read through \`${name}\`.`, `List \`${name}.${key}\` itself as a capture.`);
      }
      return capture(cx, cx.plan.member(object.slot, key), `${object.name}.${key}`);
    case 'coordinates':
      return coordinatesMember(cx, object, key);
    case 'view':
      return object.isTypedArray ? typedArrayMember(cx, object, key, name) : viewMember(cx, object, key, name);
    case 'reference':
      return referenceMember(cx, object, key);
    case 'builtin':
      return object.member?.(key);
    default:
      return undefined;
  }
}

/** The length of a tuple, a captured array, an index or an extent. */
export function fixedLength(cx: Context, term: Term): number | undefined {
  if (term.kind === 'coordinates') return term.components.length;
  if (term.kind === 'object' && term.isArray) return term.fields.size;
  return term.kind === 'captured' && term.isArray ? cx.plan.pin(cx.plan.member(term.slot, 'length')) : undefined;
}

function element(cx: Context, sequence: Term, k: number): Term {
  if (sequence.kind === 'coordinates') return sequence.components[k] ? number(sequence.components[k]) : UNDEFINED;
  if (sequence.kind === 'captured') return capture(cx, cx.plan.member(sequence.slot, k), `${sequence.name}[${k}]`);
  const cell = sequence.kind === 'object' ? sequence.fields.get(String(k)) : undefined;
  return cell ? readCell(cx, cell) : UNDEFINED;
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
  const length = Math.min(countElements(cx, term), to) - from;
  return Array.from({ length }, (_, k) => subscript(cx, term, constantNode(from + k), 'array'));
}

/** JavaScript makes a string of a key, so `list[true]` is not `list[1]`. */
export function toSubscript(cx: Context, key: Term): Node {
  if (alternativesOf(key).some(({ kind }) => kind === 'boolean'))
    cx.fail('A boolean is not an index.', 'Convert it to a number, as in `list[+flag]`.');
  return toNumber(cx, key);
}

export function checkedIndex(cx: Context, node: Node, length: number, name: string): Node {
  const index = wholeNumber(cx, node, name);
  const format = `Index %d is out of range for \`${escapeFormat(name)}\`, whose length is ${length}.`;
  ensure(cx, withinBounds(cx, [index], [constantNode(length)]), format, index);
  return index;
}

function subscript(cx: Context, object: Term, index: Node, name: string): Term {
  if (object.kind === 'builtin' && object.index) return subscript(cx, object.index, index, name);
  if (object.kind === 'view' && object.isTypedArray) return load(cx, object, [wholeNumber(cx, index, name)], name);
  if (object.kind === 'view') cx.fail('A view cannot be subscripted.', `Write \`${name}.get(…)\`.`);
  if (!['object', 'captured', 'coordinates'].includes(object.kind)) {
    cx.fail(`Expected an array, an index or an extent, got ${describe(object)}.`, 'Subscript one of those.');
  }
  if (isStatic(index)) return element(cx, object, index.value);
  const elements = elementsOf(cx, object);
  if (index.op === 'constant' && !elements.every(isScalar))
    return element(cx, object, knownNumber(cx, index, 'The index'));
  const checked = checkedIndex(cx, index, elements.length, name);
  if (elements.length === 0) return UNDEFINED;
  if (elements.every((term): term is Scalar => term.kind === 'number')) {
    return number(cx.emit({ op: 'pick' }, checked, ...elements.map(({ node }) => node)));
  }
  return chooseAmong(cx, checked, [...elements.keys()], (k) => elements[k]!);
}

export function setMember(cx: Context, whole: Term, key: Term, value: Term, name: string): void {
  forEachUsable(cx, whole, hasMembers, (object) => {
    if (object.kind === 'view' && object.isTypedArray) {
      store(cx, object, [wholeNumber(cx, toSubscript(cx, key), name)], value, name);
    } else if (object.kind !== 'object') {
      const remedies: Partial<Record<Term['kind'], string>> = {
        captured: 'Captured values are read-only. Write results to a view.',
        view: `Write \`${name}.set(…, value)\`.`,
        coordinates: 'Indices and extents are immutable. Make a new one.',
      };
      cx.fail(
        `A kernel cannot assign to a member of \`${name}\`.`,
        remedies[object.kind] ?? 'Assign to a local object.',
      );
    } else if (key.kind === 'string' && !object.isArray) {
      cx.state.writeField(object, key.text, value);
    } else {
      const index = toSubscript(cx, key);
      const length = fixedLength(cx, object) ?? 0;
      if (isStatic(index) && !object.isArray) cx.state.writeField(object, String(index.value), value);
      else if (length === 0 || (isStatic(index) && !object.fields.has(String(index.value)))) {
        cx.fail(`\`${name}\` cannot grow in a kernel.`, 'Give the array all of its elements where it is made.');
      } else {
        const checked = checkedIndex(cx, index, length, name);
        for (let k = 0; k < length; k++) {
          cx.branch(arithmetic(cx, 'eq', checked, constantNode(k)), () =>
            cx.state.writeField(object, String(k), value),
          );
        }
      }
    }
    return UNDEFINED;
  });
}

/** An object's own keys, for spread and rest. */
export function keysOf(cx: Context, term: Term): string[] {
  if (term.kind === 'object') return [...term.fields.keys()];
  if (term.kind === 'captured') return JSON.parse(cx.plan.guard(term.slot, 'keys', describeKeys)) as string[];
  return isNullish(term)
    ? []
    : cx.fail(`Expected a plain object, got ${describe(term)}.`, 'Name the fields one by one.');
}

function describeKeys(object: object): string {
  return JSON.stringify(Object.keys(object));
}
