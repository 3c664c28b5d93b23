// The parts of `Array`, `Object` and the typed-array constructors that make or take apart data of a fixed shape.
import type { ElementType } from '@tessamp/lang';
import type { Composite } from '@tessamp/lang/internal';
import { knownNumber } from '../arithmetic.js';
import { constantBigint } from '../bigint/values.js';
import { forEachOption, toNumber } from '../coercions.js';
import type { Context } from '../context.js';
import { checkTupleLength, countElements, elementsOf } from '../sequences.js';
import { boolean, type Builtin, describe, HOLE, isScalar, type LocalObject, number } from '../terms.js';
import { type Term, UNDEFINED } from '../terms.js';
import { expectCount } from './arguments.js';
import { isPlainArray } from './array-methods.js';
import { allocate, fill, typedArrayOf } from './memory.js';

type Functions = Readonly<Record<string, (args: readonly Term[]) => Term>>;

function withFunctions(cx: Context, owner: string, functions: Functions): Pick<Builtin, 'member'> {
  return {
    member: (key) => (Object.hasOwn(functions, key) ? cx.builtin(`\`${owner}.${key}\``, functions[key]!) : undefined),
  };
}

function arrayLength(cx: Context, term: Term): number {
  const length = knownNumber(cx, toNumber(cx, term), "An array's length");
  if (!Number.isInteger(length) || length < 0)
    cx.fail(`An array's length must be a whole number that is not negative, got ${length}.`, 'Check the length.');
  return checkTupleLength(cx, length);
}

/** The elements that `Array.from` gives. Its source is a sequence, or an object with a `length`. */
function from(cx: Context, [source = UNDEFINED, callback = UNDEFINED, self]: readonly Term[]): Term[] {
  const mapped = (element: Term, k: number): Term =>
    callback.kind === 'undefined' ? element : cx.invoke(callback, [element, number(k)], self);
  if (source.kind === 'builtin') return elementsOf(cx, source).map(mapped);
  if ((source.kind !== 'object' && source.kind !== 'captured') || source.isArray)
    return Array.from({ length: countElements(cx, source) }, (_, k) => mapped(elementsOf(cx, source, k, k + 1)[0]!, k));
  const length = arrayLength(cx, cx.member(source, 'length'));
  return Array.from({ length }, (_, k) => mapped(cx.member(source, `${k}`), k));
}

export function arrayConstructor(cx: Context): Partial<Builtin> {
  const make = (args: readonly Term[]): Term => {
    const isLength = args.length === 1 && ['number', 'choice'].includes(args[0]!.kind);
    return cx.state.tuple(isLength ? Array<Term>(arrayLength(cx, args[0]!)).fill(HOLE) : args);
  };
  return {
    call: make,
    construct: make,
    ...withFunctions(cx, 'Array', {
      of: (args) => cx.state.tuple(args),
      from: (args) => cx.state.tuple(from(cx, args)),
      isArray: ([value = UNDEFINED]) => forEachOption(cx, value, (option) => boolean(isPlainArray(cx, option))),
    }),
  };
}

export function typedArrayConstructor(cx: Context, name: string, element: ElementType | Composite): Partial<Builtin> {
  const zero = typeof element !== 'string' && element.size === 8 ? constantBigint(cx, { value: 0n }) : number(0);
  const construct = (args: readonly Term[]): Term => {
    expectCount(cx, name, args, 1);
    if (!isScalar(args[0]!)) return typedArrayOf(cx, element, elementsOf(cx, args[0]!));
    const view = allocate(cx, 'private', element, args);
    fill(cx, view, zero, 'the array');
    return view;
  };
  return {
    construct,
    ...withFunctions(cx, name, {
      of: (args) => typedArrayOf(cx, element, args),
      from: (args) => typedArrayOf(cx, element, from(cx, args)),
    }),
  };
}

export function objectConstructor(cx: Context): Partial<Builtin> {
  const text = (key: string): Term => ({ kind: 'string', text: key });
  const listing =
    (entry: (object: Term, key: string) => Term) =>
    ([object = UNDEFINED]: readonly Term[]): Term =>
      cx.state.tuple(cx.keys(object).map((key) => entry(object, key)));
  return withFunctions(cx, 'Object', {
    freeze: ([object = UNDEFINED]) => object,
    keys: listing((_, key) => text(key)),
    values: listing((object, key) => cx.member(object, key)),
    entries: listing((object, key) => cx.state.tuple([text(key), cx.member(object, key)])),
    assign([target = UNDEFINED, ...sources]) {
      for (const source of sources) for (const key of cx.keys(source)) cx.assign(target, key, cx.member(source, key));
      return target;
    },
    // tsc writes a class's fields this way, for targets before ES2022.
    defineProperty([target = UNDEFINED, key, descriptor = UNDEFINED]) {
      const isTrue = (flag: string): boolean => {
        const term = cx.member(descriptor, flag);
        return isScalar(term) && !!knownNumber(cx, term.node, `\`${flag}\``);
      };
      if (key?.kind !== 'string' || !isTrue('enumerable') || !isTrue('writable'))
        cx.fail('In a kernel, `Object.defineProperty` defines only plain fields.', 'Assign to the member.');
      cx.state.writeField(fieldsOf(cx, target), key.text, cx.member(descriptor, 'value'));
      return target;
    },
  });
}

/** The object that holds the fields of a local object or class. */
export function fieldsOf(cx: Context, term: Term): LocalObject {
  const object = term.kind === 'class' ? term.statics : term;
  if (object.kind === 'object' && !object.isArray) return object;
  return cx.fail(`Expected an object made in the kernel, got ${describe(term)}.`, 'Captured values are read-only.');
}
