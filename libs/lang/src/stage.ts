// Staged functions: library code that is written once, over values of an unknown kind. On the host the values are
// JavaScript's and the code computes. In a kernel they are the compiler's, and running the code emits it. So a package
// brings its own kernel-side code, the two sides cannot disagree, and an error points at the user's call.
import type { DataType } from './data-types.js';
import type { ElementType, NumberType } from './elements.js';

/** Key of a vector's `VectorKind`. Such an object has its components at `[0]`, `[1]`, …. */
export const VECTOR: unique symbol = /*#__PURE__*/ Symbol.for('tessamp.vector');
/** Key of the `Composite` of a public element type, such as `float3` or a struct. */
export const COMPOSITE: unique symbol = /*#__PURE__*/ Symbol.for('tessamp.composite');

/** JavaScript's operators and `Math` functions, the casts, and the two bit casts of binary32. */
export type StagedOp =
  | NumberType
  | ('add' | 'sub' | 'mul' | 'div' | 'rem' | 'neg' | 'min' | 'max' | 'abs' | 'sqrt' | 'floor')
  | ('lt' | 'le' | 'eq' | 'and')
  | ('&' | '|' | '^' | '~' | '<<' | '>>' | '>>>' | 'imul')
  | ('f32ToBits' | 'f32FromBits');

/** What staged code can do with values of the kind `V`. An argument or a member that is missing is `undefined`. */
export interface Stage<V> {
  /** A literal number stands for itself. */
  apply(op: StagedOp, first: V | number, second?: V | number): V;
  choose(test: V, then: () => V | number, otherwise: () => V | number): V;
  /** Fails with the code `'out-of-range'` unless `test` holds. `format` is a `printf` format. */
  ensure(test: V, format: string, ...args: V[]): void;
  /** A number that must be whole. `of` names what it addresses. */
  index(value: V, of: string): V;
  /** A number that the code may depend on. A launch with another value compiles anew. */
  known(value: V, what: string): number;

  isNumber(value: V | undefined): boolean;
  textOf(value: V | undefined): string | undefined;
  vectorKindOf(value: V | undefined): VectorKind | undefined;
  /** The items of a vector, an index, an extent or a plain array. */
  itemsOf(value: V | undefined): readonly V[] | undefined;
  member(object: V | undefined, key: string): V | undefined;
  /** The keys of a plain object. */
  keysOf(object: V | undefined): readonly string[] | undefined;
  callMethod(object: V, key: string, args: readonly V[]): V;
  /** What the host makes of one of its objects, at each launch. Equal keys mean equal functions. */
  derive(object: V, key: string, compute: (object: never) => unknown): V;

  /** The components have the kind's type already. */
  vector(kind: VectorKind, components: readonly V[]): V;
  /** The 64-bit integer that two `u32`s make. */
  bigint(type: 'i64' | 'u64', low: V, high: V): V;
  /** A bigint's low 64 bits, as two `u32`s with the low one first. */
  wordsOf(value: V | undefined): readonly [V, V] | undefined;
  object(entries: readonly [string, V][]): V;
  /** A value in words, for the "got …" of an error. */
  describe(value: V | undefined): string;
  /** Refuses a call, whatever its numbers turn out to be. */
  fail(problem: string, remedy: string): never;
}

export type Staged = <V>(stage: Stage<V>, args: readonly (V | undefined)[], self: V | undefined) => V | undefined;

/** One of the vector types. Equal names mean equal kinds. */
export interface VectorKind {
  readonly name: string;
  readonly length: number;
  readonly number: NumberType;
  /** A host vector. */
  create(components: number[]): object;
  method(key: string): Staged | undefined;
  /** A component or a swizzle, if the key is spelt like one. */
  swizzle<V>(stage: Stage<V>, self: V, key: string): V | undefined;
}

export interface Field {
  readonly name: string;
  readonly type: ElementType | Composite;
  /** In bytes. */
  readonly offset: number;
}

/** An element type that is more than a scalar type. Equal names mean equal types. Offsets and sizes count bytes. */
export interface Composite {
  readonly name: string;
  /** What the user names it by. */
  readonly type: DataType;
  readonly size: number;
  readonly alignment: number;
  /** Its widest scalar. Views of it count in these. */
  readonly unit: ElementType;
  /** Each scalar in it, at any depth. */
  readonly scalars: readonly (readonly [type: ElementType, offset: number])[];
  /** A vector type's. */
  readonly kind?: VectorKind;
  /** A struct's, whose values are objects with these keys. */
  readonly fields?: readonly Field[];
  field(name: string): Field | undefined;
  load<V>(stage: Stage<V>, read: (type: ElementType, offset: number) => V): V;
  /** `path` names the value in errors. */
  store<V>(
    stage: Stage<V>,
    value: V | undefined,
    write: (type: ElementType, offset: number, scalar: V) => void,
    path: string,
  ): void;
}

export function compositeOf(type: unknown): Composite | undefined {
  return (type as { [COMPOSITE]?: Composite } | null | undefined)?.[COMPOSITE];
}

export function describeVector({ name }: VectorKind): string {
  return `${name.startsWith('int') ? 'an' : 'a'} ${name}`;
}

/** The numbers that a type's bytes are, seen flat: its one scalar type, or else bytes. */
export function flatTypeOf(type: ElementType | Composite): ElementType {
  if (typeof type === 'string') return type;
  return type.scalars.every(([scalar]) => scalar === type.unit) && !hasWideField(type) ? type.unit : 'u8';
}

/** The scalars of `'f16'`, `'i64'` and `'u64'` are their bits, and not numbers that a user would know. */
function hasWideField({ fields = [] }: Composite): boolean {
  return fields.some(({ type }) => typeof type !== 'string' && (typeof type.type === 'string' || hasWideField(type)));
}
