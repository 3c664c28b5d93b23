// Reading and writing `object.key` and `object[index]`.
import { nearestName } from '@tessamp/lang/internal';
import { arithmetic, wholeNumber } from './arithmetic.js';
import { arrayMethod } from './builtins/array-methods.js';
import { referenceMember } from './builtins/atomics.js';
import { coordinatesMember } from './builtins/coordinates.js';
import { store } from './builtins/memory.js';
import { vectorMember } from './builtins/staged.js';
import { typedArrayMember, viewMember } from './builtins/views.js';
import { capturedKeys, capturedMember, sampleOf } from './captured-objects.js';
import { privateName } from './class-members.js';
import { assignMember, inherited, staticMember } from './classes.js';
import { forEachUsable } from './coercions.js';
import type { Context } from './context.js';
import { constantNode, isStatic } from './graph.js';
import { keysIn } from './remedies.js';
import { checkedIndex, fixedLength, subscript, toSubscript } from './sequences.js';
import { describe, HOLE, isArray, isNullish, isScalar, number, type Term, UNDEFINED } from './terms.js';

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
  if (!found)
    cx.fail(`In a kernel, ${describe(object)} has no member \`${key}\`.`, remedyForMissing(cx, object, key, name));
  if (found.kind === 'undefined') cx.spellings.noteAbsent(name, key, () => knownKeys(cx, object));
  return found;
}

const TILED_MEMBERS = 'global local tile tileOrigin tileStatic barrier inclusiveScan exclusiveScan broadcast';
/** Built-ins look a member up and keep no list. A name is suggested only if the object turns out to have it. */
const MODEL_MEMBERS =
  `${TILED_MEMBERS} tileExtent wait waitWithAllMemoryFence waitWithGlobalMemoryFence waitWithTileStaticMemoryFence ` +
  'get set ref extent rank elementType field section project viewAs reinterpretAs data asReadonly size origin ' +
  'contains pad truncate equals add sub mul div mod neg';

function knownKeys(cx: Context, object: Term): Iterable<string> {
  if (object.kind === 'object' && !object.isArray) return object.fields.keys();
  if (object.kind === 'captured' && !object.isArray) return keysIn(cx.recorder.valueOf(sampleOf(cx, object)));
  return [...MODEL_MEMBERS.split(' '), ...[Math, Number, Array.prototype].flatMap(Object.getOwnPropertyNames)];
}

function remedyForMissing(cx: Context, object: Term, key: string, name: string): string {
  if (object.kind === 'coordinates' && TILED_MEMBERS.split(' ').includes(key))
    return 'Only a tiled launch has it: launch over `extent.tile(…)`.';
  if (object.kind === 'view' && key === 'length')
    return `Its lengths are \`${name}.extent[0]\` and so on, and their product is \`${name}.extent.size\`.`;
  if (object.kind === 'builtin' && object.index && key.startsWith('wait')) return `Write \`${name}.barrier.${key}()\`.`;
  const known = [...knownKeys(cx, object)];
  // A real member that kernels lack, such as `sort`, is no slip of the fingers.
  const near = known.includes(key) ? [] : known.filter((candidate) => nearestName(key, [candidate]));
  const meant = nearestName(
    key,
    near.filter((candidate) => findMember(cx, object, candidate, name)),
  );
  if (meant) return `Did you mean \`${name}.${meant}\`?`;
  if (isArray(object) || (object.kind === 'view' && object.isTypedArray))
    return 'Arrays have a fixed length here, and no method that sorts or resizes them: use `reduce` or a loop.';
  return (
    (object.kind === 'undefined' && cx.spellings.misspeltMember()) || 'Check the spelling, or do this on the host.'
  );
}

function findMember(cx: Context, object: Term, key: string, name: string): Term | undefined {
  switch (object.kind) {
    case 'object': {
      const cell = object.fields.get(key);
      if (cell) return cx.read(cell);
      if (object.isArray) return key === 'length' ? number(object.fields.size) : arrayMethod(cx, object, key, name);
      return inherited(cx, object.type, key, object) ?? (key in Object.prototype ? undefined : UNDEFINED);
    }
    case 'captured':
      return object.isArray && key !== 'length'
        ? arrayMethod(cx, object, key, name)
        : capturedMember(cx, object, key, name);
    case 'class':
      return staticMember(cx, object, key);
    case 'coordinates':
      return coordinatesMember(cx, object, key);
    case 'vector':
      return vectorMember(cx, object, key) ?? arrayMethod(cx, object, key, name);
    case 'view':
      return object.isTypedArray
        ? (typedArrayMember(cx, object, key, name) ?? arrayMethod(cx, object, key, name))
        : viewMember(cx, object, key, name);
    case 'reference':
      return referenceMember(cx, object, key);
    case 'builtin':
      return object.member?.(key);
    default:
      return undefined;
  }
}

export function setMember(cx: Context, whole: Term, key: Term, value: Term, name: string): void {
  forEachUsable(cx, whole, hasMembers, (object) => {
    if (object.kind === 'view' && object.isTypedArray) {
      store(cx, object, [wholeNumber(cx, toSubscript(cx, key), name)], value, name);
    } else if (object.kind === 'class' && key.kind === 'string') {
      assignMember(cx, object, key.text, value);
    } else if (object.kind !== 'object') {
      const remedies: Partial<Record<Term['kind'], string>> = {
        captured: 'Captured values are read-only. Write results to a view.',
        view: `Write \`${name}.set(…, value)\`.`,
        vector: `Vectors are immutable. Write \`${name} = ${name}.with('${key.kind === 'string' ? key.text : 'x'}', …)\`.`,
        coordinates: 'Indices and extents are immutable. Make a new one.',
      };
      cx.fail(
        `A kernel cannot assign to a member of \`${name}\`.`,
        remedies[object.kind] ?? 'Assign to a local object.',
      );
    } else if (key.kind === 'string' && !object.isArray) {
      assignMember(cx, object, key.text, value);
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
  if (term.kind === 'object')
    return inKeyOrder([...term.fields].filter(([key, cell]) => cell.term !== HOLE && !privateName(cx, key)));
  if (term.kind === 'captured') return capturedKeys(cx, term);
  return isNullish(term)
    ? []
    : cx.fail(`Expected a plain object, got ${describe(term)}.`, 'Name the fields one by one.');
}

/** JavaScript lists whole-number keys first. */
function inKeyOrder(entries: readonly [string, unknown][]): string[] {
  return Object.keys(Object.fromEntries(entries));
}
