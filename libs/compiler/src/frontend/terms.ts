// What an expression stands for at compile time. Only numbers and booleans remain at run time: objects, views and
// functions are taken apart here. Scopes are here too, since they hold terms and a closure holds one.
import type { Source } from '@tessamp/ir';
import type { ElementType } from '@tessamp/lang';
import { type Composite, type CoordinatesKind, describeVector, type VectorKind } from '@tessamp/lang/internal';
import type { Class as ClassNode, Function as FunctionNode } from 'acorn';
import { constantNode, type Node, type Root } from './graph.js';
import type { Slot } from './recorder.js';

export interface Scalar {
  readonly kind: 'number' | 'boolean';
  readonly node: Node;
}

/** What the host has: a literal, or with a slot, a value that holds only for the launch being compiled. */
export interface HostValue<T> {
  readonly value: T;
  readonly slot?: Slot;
  readonly name?: string;
}

/** A bigint, as its low 64 bits in two `u32`s, and what is known of the rest. */
export interface Bigint {
  readonly kind: 'bigint';
  readonly low: Node;
  readonly high: Node;
  /** Whether the words and the sign are the whole value, which is then from -2^64 to 2^64 - 1. */
  readonly fits: Node;
  /** Where it does not fit, this says only that it may be negative. */
  readonly negative: Node;
  /** How many of the low bits are right. It is 64, unless a value that did not fit was shifted down. */
  readonly validBits: Node;
  readonly constant?: HostValue<bigint>;
  /** `Number` of it, where that is at hand and has a narrower range than the words would give. */
  readonly number?: Node;
}

/** A variable or an object's field. */
export interface Cell {
  /** When it was created, on a counter that advances for each new cell, object, closure and local array. */
  readonly born: number;
  /** Its contents at the point being compiled. */
  term: Term;
  /** Its scope has ended, so a join needs no phi for it. */
  dead: boolean;
}

/** An object or a tuple made in the kernel. */
export interface LocalObject {
  readonly kind: 'object';
  readonly born: number;
  readonly isArray: boolean;
  readonly fields: Map<string, Cell>;
  /** The class that it is an instance of. */
  readonly type: Class | undefined;
  /** A copy made where paths join, which stands for one of several objects. */
  readonly isMerged: boolean;
  /** The objects that it was merged with, itself included, oldest first. */
  group: LocalObject[];
}

/** A captured object or plain array. Its members are captured as they are read. */
export interface CapturedObject {
  readonly kind: 'captured';
  readonly slot: Slot;
  readonly name: string;
  readonly isArray: boolean;
  /** It is this row of a table, and `slot` holds all the rows. */
  readonly index?: Node;
}

export interface Class {
  readonly kind: 'class';
  readonly born: number;
  readonly node: ClassNode;
  /** Where its members' text is evaluated. */
  readonly scope: Scope;
  readonly base: Class | undefined;
  /** Its static fields, or for a captured class the class itself. */
  readonly statics: LocalObject | CapturedObject;
  /** The closure of each method that has been used, so that two reads give the same one. */
  readonly methods: Map<FunctionNode, Closure>;
}

export interface Coordinates {
  readonly kind: 'coordinates';
  readonly type: CoordinatesKind;
  readonly components: readonly Node[];
  /** Empty unless it is a tiled extent. */
  readonly tile: readonly Node[];
}

/** Its components have the kind's values, but those that were captured have yet to be given its type. */
export interface Vector {
  readonly kind: 'vector';
  readonly type: VectorKind;
  readonly components: readonly Node[];
}

export interface View {
  readonly kind: 'view';
  readonly root: Root;
  /** With `composite`, the scalar type that the offset and the strides count in. */
  readonly element: ElementType;
  readonly composite?: Composite | undefined;
  /** For composites in tile memory, the root of each scalar, by its offset in an element. */
  readonly planes?: ReadonlyMap<number, Root> | undefined;
  /** A typed array is subscripted, and has none of a view's methods. */
  readonly isTypedArray: boolean;
  readonly readonly: boolean;
  readonly offset: Node;
  /** Leading indices fixed by `project`. `lengths` and `strides` still have their dimensions. */
  readonly fixed: readonly Node[];
  readonly lengths: readonly Node[];
  /** The last is a constant that no launch can change. */
  readonly strides: readonly Node[];
}

/** An element, from `view.ref(…)`, or wrapped by `new Atomic`. */
export interface Reference {
  readonly kind: 'reference';
  readonly view: View;
  readonly indices: readonly Node[];
  readonly isAtomic: boolean;
}

export interface Closure {
  readonly kind: 'closure';
  readonly born: number;
  readonly node: FunctionNode;
  readonly scope: Scope;
  /** The captured JavaScript function, which tells two closures of one source apart. */
  readonly original?: object;
}

/** Something that the compiler implements itself: a function, `Math`, the tiled index. */
export interface Builtin {
  readonly kind: 'builtin';
  readonly born: number;
  readonly name: string;
  readonly call?: (args: readonly Term[], self?: Term) => Term;
  readonly construct?: (args: readonly Term[]) => Term;
  readonly member?: (key: string) => Term | undefined;
  /** What it stands for where an index is expected. */
  readonly index?: Coordinates;
  /** What it stands for where an element type is expected. */
  readonly composite?: Composite | undefined;
  /** For the result of `entries()` and its kin: `start` gives the array, and `valueAt` what is yielded at an index. */
  readonly iterator?: { start(): Term; valueAt(index: Node): Term };
}

/** `options[selector]`, where paths brought terms of different kinds together. */
export interface Choice {
  readonly kind: 'choice';
  readonly selector: Node;
  readonly options: readonly Term[];
}

/** An error, but only if it is read. */
export interface Invalid {
  readonly kind: 'invalid';
  readonly problem: string;
  readonly remedy: string;
  /** The variable does not exist yet, so writing it is an error too. */
  readonly isEarly?: true;
}

export type Term =
  | Scalar
  | Bigint
  | { readonly kind: 'string'; readonly text: string }
  | { readonly kind: 'undefined' | 'null' }
  | LocalObject
  | CapturedObject
  | Coordinates
  | Vector
  | View
  | Reference
  | Closure
  | Class
  | Builtin
  | Choice
  | Invalid;

/** A kernel, or a captured helper or class: its text, and the capture list around it. */
export interface Unit {
  readonly source: Source;
  readonly body: FunctionNode | ClassNode;
  /** By the shape of its expression, each entry's text and value. */
  readonly entries: ReadonlyMap<string, { readonly text: string; readonly term: () => Term }>;
  /** How a helper was listed. The kernel has none. */
  readonly name: string | undefined;
  /** Its source is a library's, so the position stays at the call. */
  readonly isOpaque?: boolean | undefined;
}

export interface Binding {
  readonly cell: Cell;
  readonly isConstant: boolean;
}

export class Scope {
  readonly unit: Unit;
  readonly parent: Scope | undefined;
  /** `this` is bound here like any name, by functions that are not arrows. */
  readonly bindings: Map<string, Binding> = new Map();
  #isClosedOver = false;

  constructor(outer: Scope | Unit) {
    this.parent = outer instanceof Scope ? outer : undefined;
    this.unit = outer instanceof Scope ? outer.unit : outer;
  }

  lookup(name: string): Binding | undefined {
    return this.bindings.get(name) ?? this.parent?.lookup(name);
  }

  get isClosedOver(): boolean {
    return this.#isClosedOver;
  }

  /** A closure was made here, so these variables may outlive their blocks. */
  closeOver(): void {
    this.#isClosedOver = true;
    this.parent?.closeOver();
  }

  end(): void {
    if (!this.#isClosedOver) for (const { cell } of this.bindings.values()) cell.dead = true;
  }
}

export const UNDEFINED: Term = { kind: 'undefined' };

/** An element that `new Array(n)` or `[, x]` left out. It reads as `undefined`, and some array methods skip it. */
export const HOLE: Term = { kind: 'undefined' };

/** What follows a certain fault, such as an element of an empty list. Whatever is done with it gives it again. */
export const UNREACHED: Term = {
  kind: 'builtin',
  born: 0,
  name: 'an element of an empty array',
  member: () => UNREACHED,
  call: () => UNREACHED,
};

export function number(value: Node | number): Scalar {
  return { kind: 'number', node: typeof value === 'number' ? constantNode(value) : value };
}

export function boolean(value: Node | boolean): Scalar {
  return { kind: 'boolean', node: typeof value === 'boolean' ? constantNode(+value) : value };
}

export function coordinates(
  type: CoordinatesKind,
  components: readonly Node[],
  tile: readonly Node[] = [],
): Coordinates {
  return { kind: 'coordinates', type, components, tile };
}

export function isScalar(term: Term): term is Scalar {
  return term.kind === 'number' || term.kind === 'boolean';
}

export function isArray(term: Term): boolean {
  return (term.kind === 'object' || term.kind === 'captured') && term.isArray;
}

export function isNullish(term: Term): boolean {
  return term.kind === 'undefined' || term.kind === 'null';
}

/** A term in words, for errors. */
export function describe(term: Term): string {
  switch (term.kind) {
    case 'undefined':
    case 'null':
      return term.kind;
    case 'object':
    case 'captured':
      return term.isArray ? 'an array' : 'an object';
    case 'coordinates':
      return `${term.type === 'index' ? 'an index' : 'an extent'} of rank ${term.components.length}`;
    case 'vector':
      return describeVector(term.type);
    case 'view':
      return term.isTypedArray ? 'a typed array' : `a view of rank ${term.lengths.length - term.fixed.length}`;
    case 'reference':
      return term.isAtomic ? 'an Atomic' : 'a reference to an element';
    case 'closure':
      return 'a function';
    case 'builtin':
      return term.name;
    case 'choice':
      return term.options.map(describe).join(' or ');
    default:
      return `a ${term.kind}`;
  }
}
