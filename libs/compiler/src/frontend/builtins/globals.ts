// What a kernel may name without listing it: `Math`, `Number`, `Array`, `Object`, the constants and the typed arrays.
import type { ElementType } from '@tessamp/lang';
import { type Composite, ELEMENT_ARRAYS, WIDE_ARRAYS, wideComposite } from '@tessamp/lang/internal';
import { allConstant, arithmetic, bitwise, cast, fold, type HostFunction, logic } from '../arithmetic.js';
import { bigintFunction, convertToNumber } from '../bigint/syntax.js';
import { forEachOption } from '../coercions.js';
import type { Context } from '../context.js';
import { constantNode, type Node } from '../graph.js';
import { boolean, type Builtin, number, type Term, UNDEFINED } from '../terms.js';
import { numbersOf } from './arguments.js';
import { arrayConstructor, objectConstructor, typedArrayConstructor } from './constructors.js';

const UNARY_LIBRARY = 'acos acosh asin asinh atan atanh cbrt cos cosh exp expm1 log log1p log10 log2 sin sinh tan tanh';
const NUMBER_TESTS = ['isNaN', 'isFinite', 'isInteger', 'isSafeInteger'] as const;

function elementTypeNamed(name: string): ElementType | Composite | undefined {
  if (Object.hasOwn(WIDE_ARRAYS, name)) return wideComposite(WIDE_ARRAYS[name]);
  return (Object.keys(ELEMENT_ARRAYS) as ElementType[]).find((type) => ELEMENT_ARRAYS[type].name === name);
}

export function isGlobalName(name: string): boolean {
  return (
    ['Math', 'Number', 'BigInt', 'Array', 'Object', 'NaN', 'Infinity', 'undefined'].includes(name) ||
    elementTypeNamed(name) !== undefined
  );
}

let namesByFunction: Map<unknown, string> | undefined;

/** The path of a built-in function that was captured by value, as after `const { sqrt } = Math`. */
export function globalNameOf(fn: unknown): string | undefined {
  namesByFunction ??= new Map<unknown, string>([
    [Number, 'Number'],
    [BigInt, 'BigInt'],
    ...(['asIntN', 'asUintN'] as const).map((key) => [BigInt[key], `BigInt.${key}`] as const),
    [Array, 'Array'],
    [Object, 'Object'],
    ...Object.keys(WIDE_ARRAYS).map((name) => [Reflect.get(globalThis, name) as unknown, name] as const),
    ...Object.values(ELEMENT_ARRAYS).map((type) => [type, type.name] as const),
    ...NUMBER_TESTS.map((key) => [Number[key], `Number.${key}`] as const),
    ...Object.getOwnPropertyNames(Math).map((key) => [Math[key as 'sin'], `Math.${key}`] as const),
  ]);
  return namesByFunction.get(fn);
}

export function globalNamed(cx: Context, path: string): Term | undefined {
  let term = cx.globals.get(path);
  if (!term && (term = makeGlobal(cx, path))) cx.globals.set(path, term);
  return term;
}

function makeGlobal(cx: Context, path: string): Term | undefined {
  if (path === 'undefined') return UNDEFINED;
  if (path === 'NaN' || path === 'Infinity') return number(Number(path));
  const builtin = (parts: Partial<Builtin>): Term => ({ kind: 'builtin', born: 0, name: `\`${path}\``, ...parts });
  const member = (key: string): Term | undefined => globalNamed(cx, `${path}.${key}`);
  if (path === 'Math') return builtin({ member });
  if (path === 'Number') return builtin({ member, call: ([value = number(0)]) => convertToNumber(cx, value) });
  const onBigints = path.startsWith('BigInt') && bigintFunction(cx, path);
  if (onBigints) return builtin({ member, call: onBigints });
  if (path === 'Array') return builtin(arrayConstructor(cx));
  if (path === 'Object') return builtin(objectConstructor(cx));
  const element = elementTypeNamed(path);
  if (element) return builtin(typedArrayConstructor(cx, path, element));
  const [, owner, key] = /^(Math|Number)\.(.*)$/.exec(path) ?? [];
  const value: unknown = key && Object.getOwnPropertyDescriptor(owner === 'Math' ? Math : Number, key)?.value;
  if (typeof value === 'number' && key !== 'length') return number(value);
  if (typeof value !== 'function') return undefined;
  if (owner === 'Math') return builtin({ call: (args) => number(callMath(cx, key!, value as HostFunction, args)) });
  const test = NUMBER_TESTS.find((name) => name === key);
  return test && builtin({ call: ([argument = UNDEFINED]) => testNumber(cx, test, argument) });
}

function callMath(cx: Context, name: string, host: HostFunction, args: readonly Term[]): Node {
  if (name === 'random') {
    cx.fail(
      'A kernel has no `Math.random`: it would differ between runs and accelerators.',
      'Hash the index, or use `philox` from @tessamp/algorithms.',
    );
  }
  const isVariadic = name === 'min' || name === 'max' || name === 'hypot';
  const count = isVariadic ? args.length : host.length;
  const nodes: Node[] = numbersOf(cx, `Math.${name}`, args.slice(0, count), count);
  const folded = allConstant(nodes) ? fold(cx, `Math.${name}`, host, nodes) : undefined;
  if (folded) return folded;
  switch (name) {
    case 'abs':
    case 'sign':
    case 'sqrt':
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'round':
    case 'pow':
      return arithmetic(cx, name, ...nodes);
    case 'min':
    case 'max':
      return nodes.reduce((a, b) => arithmetic(cx, name, a, b));
    case 'imul':
    case 'clz32':
      return bitwise(cx, name, ...nodes);
    case 'fround':
      return cast(cx, nodes[0]!, 'f32');
    case 'hypot':
      return (count > 1 ? nodes : [...nodes, constantNode(0)]).reduce((a, b) => cx.emit({ op: 'math', name }, a, b));
  }
  if (name !== 'atan2' && !UNARY_LIBRARY.split(' ').includes(name))
    cx.fail(`A kernel has no \`Math.${name}\`.`, 'Compute it on the host.');
  return cx.emit({ op: 'math', name }, ...nodes);
}

function testNumber(cx: Context, test: (typeof NUMBER_TESTS)[number], argument: Term): Term {
  return forEachOption(cx, argument, (option) => {
    if (option.kind !== 'number') return boolean(false);
    const x = option.node;
    if (test === 'isNaN') return boolean(arithmetic(cx, 'ne', x, x));
    const limit = test === 'isSafeInteger' ? 2 ** 53 : Infinity;
    const bounded = arithmetic(cx, 'lt', arithmetic(cx, 'abs', x), constantNode(limit));
    return boolean(
      test === 'isFinite' ? bounded : logic(cx, 'and', bounded, arithmetic(cx, 'eq', arithmetic(cx, 'trunc', x), x)),
    );
  });
}
