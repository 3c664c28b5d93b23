// The compiler's side of staged functions (see lang/src/stage.ts), through which packages bring vectors, structs and
// textures to kernels. It knows how to emit numbers and to hold a vector's components, and nothing of what they mean.
import {
  type Composite,
  compositeOf,
  type Stage,
  type Staged,
  type StagedOp,
  VECTOR,
  type VectorKind,
} from '@tessamp/lang/internal';
import { arithmetic, bitwise, ensure, knownNumber, logic, primitive, typed, wholeNumber } from '../arithmetic.js';
import { fromWords, lowBitsOf } from '../bigint/values.js';
import { forEachUsable, toCondition, toNumber } from '../coercions.js';
import type { Context } from '../context.js';
import { constantNode, type Node } from '../graph.js';
import type { Slot } from '../recorder.js';
import { elementsOf, fixedLength } from '../sequences.js';
import { alternativesOf } from '../shapes.js';
import { boolean, describe, isNullish, isScalar, number, type Term, UNDEFINED, type Vector } from '../terms.js';

function apply(cx: Context, op: StagedOp, operands: readonly (Term | number)[]): Term {
  if (op === 'and') return boolean(logic(cx, op, ...operands.map((operand) => toCondition(cx, operand as Term))));
  const nodes = operands.map((x): Node => (typeof x === 'number' ? constantNode(x) : toNumber(cx, x)));
  switch (op) {
    case 'i32':
    case 'u32':
    case 'f32':
    case 'f64':
      return number(typed(cx, nodes[0]!, op));
    case 'f32ToBits':
      return number(primitive(cx, 'bitcast', 'f32', 'u32', ...nodes));
    case 'f32FromBits':
      return number(primitive(cx, 'bitcast', 'u32', 'f32', ...nodes));
    case '&':
    case '|':
    case '^':
    case '~':
    case '<<':
    case '>>':
    case '>>>':
    case 'imul':
      return number(bitwise(cx, op, ...nodes));
    case 'lt':
    case 'le':
    case 'eq':
      return boolean(arithmetic(cx, op, ...nodes));
    default:
      return number(arithmetic(cx, op, ...nodes));
  }
}

/** Applies `use` to each kind of value that a term may be. Being null or undefined on some path is a fault there. */
export function withPresent(cx: Context, term: Term, use: (option: Term | undefined) => Term): Term {
  return forEachUsable(
    cx,
    term,
    (option) => !isNullish(option),
    (option) => use(option.kind === 'undefined' ? undefined : option),
  );
}

export function stageOf(cx: Context): Stage<Term> {
  const term = (value: Term | number): Term => (typeof value === 'number' ? number(value) : value);
  return {
    apply: (op, first, second) => apply(cx, op, second === undefined ? [first] : [first, second]),
    choose: (test, then, otherwise) =>
      cx.branch(
        toCondition(cx, test),
        () => term(then()),
        () => term(otherwise()),
      ),
    ensure: (test, format, ...args) => ensure(cx, toCondition(cx, test), format, ...args.map((x) => toNumber(cx, x))),
    index: (value, of) => number(wholeNumber(cx, toNumber(cx, value), of)),
    known: (value, what) => knownNumber(cx, toNumber(cx, value), what),
    isNumber: (value) => value !== undefined && alternativesOf(value).some(isScalar),
    textOf: (value) => (value?.kind === 'string' ? value.text : undefined),
    vectorKindOf: (value) => (value?.kind === 'vector' ? value.type : undefined),
    itemsOf(value) {
      const sequence = value?.kind === 'builtin' ? value.index : value;
      return sequence && fixedLength(cx, sequence) !== undefined ? elementsOf(cx, sequence) : undefined;
    },
    member(object, key) {
      const isObject = (object?.kind === 'object' || object?.kind === 'captured') && !object.isArray;
      const found = isObject ? cx.member(object, key) : UNDEFINED;
      if (found.kind !== 'choice') return found.kind === 'undefined' ? undefined : found;
      return withPresent(cx, found, (option) => option ?? UNDEFINED);
    },
    keysOf(object) {
      if (object?.kind === 'object' && !object.isArray) return [...object.fields.keys()];
      if (object?.kind !== 'captured' || object.isArray) return undefined;
      return JSON.parse(cx.recorder.guard(object.slot, 'own keys', keysAsText)) as string[];
    },
    callMethod(object, key, args) {
      const method = cx.member(object, key);
      return method.kind === 'builtin' ? method.call!(args, object) : method;
    },
    derive(object, key, compute) {
      if (object.kind !== 'captured') cx.fail(`Expected a captured object, got ${describe(object)}.`, 'Capture one.');
      if (object.index)
        cx.fail(`\`${object.name}\` is in a long list, and must be known before the kernel runs.`, 'Capture it alone.');
      return cx.capture(cx.recorder.derive(`${object.slot} ${key}`, computing(object.slot, compute)), object.name);
    },
    vector: (type, components) => ({ kind: 'vector', type, components: components.map((x) => toNumber(cx, x)) }),
    bigint: (type, low, high) => fromWords(cx, type, { low: toNumber(cx, low), high: toNumber(cx, high) }),
    wordsOf(value) {
      if (value?.kind !== 'bigint') return undefined;
      const { low, high } = lowBitsOf(cx, value);
      return [number(low), number(high)];
    },
    object: (entries) => cx.state.object(false, entries),
    describe: (value) => describe(value ?? UNDEFINED),
    fail: (problem, remedy) => cx.fail(problem, remedy),
  };
}

function computing(slot: Slot, compute: (object: never) => unknown): (values: unknown[]) => unknown {
  return (values) => compute(values[slot] as never);
}

function call(cx: Context, body: Staged, args: readonly Term[], self: Term | undefined): Term {
  const given = [self ?? UNDEFINED, ...args];
  const resolve = (known: readonly (Term | undefined)[]): Term =>
    known.length === given.length
      ? (body(stageOf(cx), known.slice(1), known[0]) ?? UNDEFINED)
      : withPresent(cx, given[known.length]!, (option) => resolve([...known, option]));
  return resolve([]);
}

/** The members of an element type that describe it, such as `float3.size`. */
function constantsOf(type: object): (key: string) => Term | undefined {
  return (key) => {
    const value: unknown = Object.getOwnPropertyDescriptor(type, key)?.value;
    return typeof value === 'number'
      ? number(value)
      : typeof value === 'string'
        ? { kind: 'string', text: value }
        : undefined;
  };
}

export function stagedTerm(cx: Context, fn: object, id: string, body: Staged): Term {
  const composite = compositeOf(fn);
  return {
    kind: 'builtin',
    born: 0,
    name: `the function \`${id}\``,
    call: (args, self) => call(cx, body, args, self),
    ...(composite && { composite, member: constantsOf(fn) }),
  };
}

/** An element type as a value. */
export function typeTerm(composite: Composite): Term {
  if (typeof composite.type === 'string') return { kind: 'string', text: composite.type };
  const name = `the type \`${composite.name}\``;
  return { kind: 'builtin', born: 0, name, composite, member: constantsOf(composite.type) };
}

const keysAsText = (object: object): string => JSON.stringify(Object.keys(object));
const typeNameOf = (type: object): string => compositeOf(type)!.name;
const kindNameOf = (vector: { [VECTOR]: VectorKind }): string => vector[VECTOR].name;

export function capturedType(cx: Context, slot: Slot): Term {
  cx.recorder.guard(slot, 'type', typeNameOf);
  return typeTerm(compositeOf(cx.recorder.valueOf(slot))!);
}

export function capturedKind(cx: Context, slot: Slot): VectorKind {
  cx.recorder.guard(slot, 'type', kindNameOf);
  return cx.recorder.valueOf<{ [VECTOR]: VectorKind }>(slot)[VECTOR];
}

export function vectorMember(cx: Context, vector: Vector, key: string): Term | undefined {
  const method = vector.type.method(key);
  if (method) return cx.builtin(`the method \`${key}\``, (args) => call(cx, method, args, vector));
  return key === 'length' ? number(vector.type.length) : vector.type.swizzle(stageOf(cx), vector, key);
}
