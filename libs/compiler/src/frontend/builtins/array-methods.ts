// The methods of tuples, captured arrays and typed arrays. Only those whose result has a fixed length can be here.
import type { ElementType } from '@tessamp/lang';
import { type Composite, elementTypeOf, wideComposite, wideTypeOf } from '@tessamp/lang/internal';
import { arithmetic, ensure, knownNumber, logic, wholeNumber } from '../arithmetic.js';
import { equality, forEachOption, toCondition, toNumber, withinBounds } from '../coercions.js';
import type { Context } from '../context.js';
import type { Target } from '../flow.js';
import { constantNode, isStatic, type Node } from '../graph.js';
import { elementWithin, forEachIndex, lengthOf, type Walk } from '../iteration.js';
import { countElements, elementsOf } from '../sequences.js';
import { isTable, tableElement } from '../tables.js';
import { boolean, HOLE, isArray, number, type Scalar, type Term, UNDEFINED, type View } from '../terms.js';
import { expectCount } from './arguments.js';
import { allocate, store, typedArrayOf } from './memory.js';

/** One call of a method. `name` is how the source spells the array. */
interface Call {
  readonly cx: Context;
  readonly array: Term;
  readonly name: string;
  readonly key: string;
  readonly args: readonly Term[];
}

const ZERO = /*#__PURE__*/ constantNode(0);

const METHODS: Readonly<Record<string, (call: Call) => Term>> = {
  forEach: (call) => (forEachPresent(call, {}, (element, index) => void callBack(call, element, index)), UNDEFINED),
  map,
  flatMap: (call) => flatten(call.cx, map(call), 1),
  flat: ({ cx, array, args }) => flatten(cx, array, known(cx, args[0], 1)),
  reduce: (call) => reduce(call, false),
  reduceRight: (call) => reduce(call, true),
  some: (call) => search(call, {}, passes(call), () => boolean(true), boolean(false)),
  every(call) {
    const fails: Test = (element, index) => logic(call.cx, 'not', passes(call)(element, index));
    return search(call, {}, fails, () => boolean(false), boolean(true));
  },
  find: (call) => search(call, { seesHoles: true }, passes(call), (element) => element, UNDEFINED),
  findLast: (call) => search(call, { seesHoles: true, isReversed: true }, passes(call), (found) => found, UNDEFINED),
  findIndex: (call) => position(call, { seesHoles: true }, passes(call)),
  findLastIndex: (call) => position(call, { seesHoles: true, isReversed: true }, passes(call)),
  indexOf: (call) => position(call, {}, equals(call)),
  lastIndexOf: (call) => position(call, { isReversed: true }, equals(call)),
  includes(call) {
    const { cx, args } = call;
    const isNaN = (term: Term): Node =>
      toCondition(
        cx,
        forEachOption(cx, term, (x) => boolean(x.kind === 'number' && arithmetic(cx, 'ne', x.node, x.node))),
      );
    const isEqual = equals(call);
    const matches: Test = (element, index) =>
      logic(cx, 'or', isEqual(element, index), logic(cx, 'and', isNaN(element), isNaN(args[0]!)));
    return search(call, { seesHoles: true }, matches, () => boolean(true), boolean(false));
  },
  at,
  slice: (call) => like(call, stored(call.cx, call.array).slice(...bounds(call, 0))),
  concat: ({ cx, array, args }) =>
    cx.state.tuple([array, ...args].flatMap((part) => (isNested(cx, part) ? stored(cx, part) : [part]))),
  toReversed: (call) => like(call, elementsOf(call.cx, call.array).reverse()),
  reverse: (call) => overwrite(call, stored(call.cx, call.array).reverse()),
  fill: (call) => overwrite(call, stored(call.cx, call.array).fill(call.args[0] ?? UNDEFINED, ...bounds(call, 1))),
  set({ cx, array, name, args: [source = UNDEFINED, offset = number(0)] }) {
    const start = toNumber(cx, offset);
    elementsOf(cx, source).forEach((value, k) => {
      const index = wholeNumber(cx, arithmetic(cx, 'add', start, constantNode(k)), name);
      store(cx, array as View, [index], value, name);
    });
    return UNDEFINED;
  },
  keys: (call) => iterator(call, (index) => number(index)),
  values: (call) => iterator(call, (_, element) => element()),
  entries: (call) => iterator(call, (index, element) => call.cx.state.tuple([number(index), element()])),
};

const PLAIN_ONLY = ['flat', 'flatMap', 'concat'];

export function arrayMethod(cx: Context, array: Term, key: string, name: string): Term | undefined {
  const isTyped = array.kind === 'view';
  if (!Object.hasOwn(METHODS, key) || (isTyped ? PLAIN_ONLY.includes(key) : key === 'set')) return undefined;
  return cx.builtin(`the method \`${key}\``, (args) => METHODS[key]!({ cx, array, name, key, args }));
}

/** The element type of a typed array, which may be one in a row of a table. */
function elementTypeIn(cx: Context, array: Term): ElementType | Composite | undefined {
  if (array.kind === 'view') return array.composite ?? array.element;
  if (array.kind !== 'captured' || !array.index) return undefined;
  return cx.recorder.guard(cx.recorder.member(array.slot, 0), 'element type', anyElementTypeOf);
}

const anyElementTypeOf = (array: unknown): ElementType | Composite | undefined =>
  elementTypeOf(array) ?? wideComposite(wideTypeOf(array));

export function isPlainArray(cx: Context, term: Term): boolean {
  return isArray(term) && !elementTypeIn(cx, term);
}

/** Whether `concat` and `flat` open it, which must be known for the result to have a fixed length. */
function isNested(cx: Context, term: Term): boolean {
  if (term.kind === 'choice' && term.options.some(isArray))
    cx.fail('Whether this is an array, or how long it is, depends on a branch.', 'Give it one length on every path.');
  return isPlainArray(cx, term);
}

/** A new array of the same type. */
function like({ cx, array }: Call, elements: readonly Term[]): Term {
  const element = elementTypeIn(cx, array);
  return element ? typedArrayOf(cx, element, elements) : cx.state.tuple(elements);
}

/** An element as it is stored, which may be a hole. */
function storedAt(cx: Context, array: Term, index: Node, name: string): Term {
  if (array.kind === 'object' && isStatic(index)) return cx.read(array.fields.get(`${index.value}`)!);
  const element = elementWithin(cx, array, index, name);
  const mayBeAbsent =
    element.kind === 'undefined' || (element.kind === 'choice' && element.options.includes(UNDEFINED));
  if (
    mayBeAbsent &&
    array.kind === 'captured' &&
    cx.recorder.guard(array.slot, 'holes', array.index ? anyHasHoles : hasHoles)
  )
    cx.fail(`\`${array.name}\` has holes, which array methods skip.`, 'Give every element a value.');
  return element;
}

function hasHoles(list: readonly unknown[]): boolean {
  return Object.keys(list).length < list.length;
}

function anyHasHoles(lists: readonly (readonly unknown[])[]): boolean {
  return lists.some(hasHoles);
}

function stored(cx: Context, array: Term): Term[] {
  return Array.from({ length: countElements(cx, array) }, (_, k) => storedAt(cx, array, constantNode(k), 'array'));
}

/** Gives `onHole` for a hole, and otherwise what `use` gives. */
function unlessHole(cx: Context, term: Term, onHole: Term, use: (element: Term) => Term): Term {
  if (term !== HOLE && !(term.kind === 'choice' && term.options.includes(HOLE))) return use(term);
  return forEachOption(cx, term, (option) => (option === HOLE ? onHole : use(option)));
}

interface Search extends Walk {
  /** Reads a hole as `undefined`, where the older methods skip it. */
  readonly seesHoles?: boolean;
}

function forEachPresent(
  { cx, array, name }: Call,
  walk: Search,
  step: (element: Term, index: Node, exit: Target) => void,
): void {
  forEachIndex(cx, array, walk, (index, exit) => {
    const element = (walk.seesHoles ? elementWithin : storedAt)(cx, array, index, name);
    unlessHole(cx, element, UNDEFINED, (present) => (step(present, index, exit), UNDEFINED));
  });
}

function callBack({ cx, array, args: [callback = UNDEFINED, self] }: Call, element: Term, index: Node): Term {
  return cx.invoke(callback, [element, number(index), array], self);
}

function map(call: Call): Term {
  const { cx, array, name } = call;
  if (array.kind === 'view') {
    const result = allocate(cx, 'private', array.composite ?? array.element, [number(array.lengths[0]!)]);
    forEachPresent(call, {}, (element, index) => store(cx, result, [index], callBack(call, element, index), name));
    return result;
  }
  const mapped = Array.from({ length: countElements(cx, array) }, (_, k) => {
    const index = constantNode(k);
    return unlessHole(cx, storedAt(cx, array, index, name), HOLE, (element) => callBack(call, element, index));
  });
  return like(call, mapped);
}

function flatten(cx: Context, array: Term, depth: number): Term {
  const open = (list: Term, levels: number): Term[] =>
    stored(cx, list).flatMap((element) => {
      if (element.kind === 'choice' && element.options.includes(HOLE))
        cx.fail('Whether this array has a hole depends on a branch.', 'Fill it where it is made.');
      return element === HOLE ? [] : levels >= 1 && isNested(cx, element) ? open(element, levels - 1) : [element];
    });
  return cx.state.tuple(open(array, depth));
}

function reduce(call: Call, isReversed: boolean): Term {
  const { cx, array, name, key, args } = call;
  const [callback = UNDEFINED, initial] = args;
  const first = (): Term => {
    const length = lengthOf(cx, array);
    const problem = `\`${key}\` has no initial value, and the array is empty.`;
    if (isStatic(length) && length.value === 0) cx.fail(problem, 'Give it one.');
    ensure(cx, arithmetic(cx, 'lt', ZERO, length), `${problem} Give it one.`);
    const index = isReversed ? arithmetic(cx, 'sub', length, constantNode(1)) : ZERO;
    // Row 0 as a row, and not as a captured constant, has the shape of the rows that may take its place.
    return !isStatic(length) && isTable(cx, array) ? tableElement(cx, array, index) : storedAt(cx, array, index, name);
  };
  const total = cx.state.cell(initial ?? first());
  const assigned = total.term.kind === 'number' ? [total] : [];
  forEachPresent(call, { isReversed, skip: initial ? 0 : 1, assigned }, (element, index) => {
    const combine = (sum: Term): Term => cx.invoke(callback, [sum, element, number(index), array]);
    cx.state.write(total, unlessHole(cx, cx.read(total), element, combine));
  });
  const result = cx.read(total);
  total.dead = true;
  return result;
}

type Test = (element: Term, index: Node) => Node;

function passes(call: Call): Test {
  return (element, index) => toCondition(call.cx, callBack(call, element, index));
}

function equals({ cx, key, args }: Call): Test {
  expectCount(cx, key, args, 1);
  return (element) => equality(cx, element, args[0]!, false);
}

function search(call: Call, walk: Search, test: Test, found: (element: Term, index: Node) => Term, none: Term): Term {
  const { cx } = call;
  return cx.block((end) => {
    forEachPresent(call, walk, (element, index) => {
      cx.branch(test(element, index), () => cx.jump(end, found(element, index)));
    });
    return none;
  });
}

function position(call: Call, walk: Search, test: Test): Term {
  return search(call, walk, test, (_, index) => number(index), number(-1));
}

function at({ cx, array, name, args: [given = number(0)] }: Call): Term {
  const length = lengthOf(cx, array);
  const either = (test: Node, then: () => Node, otherwise: Node): Node =>
    (
      cx.branch(
        test,
        () => number(then()),
        () => number(otherwise),
      ) as Scalar
    ).node;
  const whole = arithmetic(cx, 'trunc', toNumber(cx, given));
  const offset = either(arithmetic(cx, 'eq', whole, whole), () => whole, ZERO);
  const index = either(arithmetic(cx, 'lt', offset, ZERO), () => arithmetic(cx, 'add', offset, length), offset);
  return cx.branch(withinBounds(cx, [index], [length]), () => elementWithin(cx, array, index, name));
}

function known(cx: Context, term: Term | undefined, absent: number): number {
  return !term || term.kind === 'undefined' ? absent : knownNumber(cx, toNumber(cx, term), 'This argument');
}

/** The start and the end among a call's arguments. */
function bounds({ cx, args }: Call, first: number): [number, number] {
  return [known(cx, args[first], 0), known(cx, args[first + 1], Infinity)];
}

function overwrite({ cx, array, name, key }: Call, elements: readonly Term[]): Term {
  if (array.kind === 'view') elements.forEach((value, k) => store(cx, array, [constantNode(k)], value, name));
  else if (array.kind === 'object') elements.forEach((value, k) => cx.state.writeField(array, `${k}`, value));
  else cx.fail(`\`${key}\` would change \`${name}\`, and captured values are read-only.`, 'Call it on `slice()`.');
  return array;
}

/** It serves one `for…of`, spread or `Array.from`, so it must not be kept. */
function iterator({ cx, array, name, key }: Call, yielding: (index: Node, element: () => Term) => Term): Term {
  // A walk from inside a later loop would start again at each pass, where JavaScript's goes on.
  const { list } = cx;
  let isUsed = false;
  const start = (): Term => {
    if (isUsed || cx.list !== list)
      cx.fail(`The result of \`${key}()\` can be walked only once.`, `Call \`${key}()\` where it is used.`);
    isUsed = true;
    return array;
  };
  const valueAt = (index: Node): Term => yielding(index, () => elementWithin(cx, array, index, name));
  return { kind: 'builtin', born: cx.state.tick(), name: 'an iterator', iterator: { start, valueAt } };
}
