// Builds one function as a graph in structured control flow. Equal pure values are made once, and each
// is placed outside every loop that it does not depend on. Whatever ends up unused costs nothing.
import { isVector, type NodeType, type NumberType, type Op, opNamed } from './types.js';

// These are classes because V8 learns to allocate a literal whose objects last, as a large function's do, straight in
// its old generation. The short-lived graphs of that function's pieces would then stay until a full collection.

export class Node {
  declare readonly id: number;
  declare readonly op: Op;
  declare readonly type: NodeType | undefined;
  declare readonly args: readonly Node[];
  /** A constant's value or words, a lane, a shuffle's words, a memory offset and its lane, or a function's index. */
  declare readonly immediates: readonly number[];
  declare readonly scope: Scope;
  /** `pure` may move, `read` stays where it is, and `effect` stays even if nothing uses it. */
  declare readonly kind: 'pure' | 'read' | 'effect';
  /** The one that it gets or sets, or those that take a call's results. */
  declare readonly locals: readonly Local[];
  /** The lists inside a `block`, `loop` or `if`, or the one that a branch names. */
  declare readonly scopes: readonly Scope[];

  constructor(
    id: number,
    op: Op,
    type: NodeType | undefined,
    args: readonly Node[],
    immediates: readonly number[],
    scope: Scope,
    kind: Node['kind'],
    locals: readonly Local[],
    scopes: readonly Scope[],
  ) {
    this.id = id;
    this.op = op;
    this.type = type;
    this.args = args;
    this.immediates = immediates;
    this.scope = scope;
    this.kind = kind;
    this.locals = locals;
    this.scopes = scopes;
  }
}

export interface Local {
  readonly type: NodeType;
}

/** A list of instructions. A branch to a loop's list goes to its start, and to any other list to its end. */
export class Scope {
  nodes: Node[] = Array.of<Node>();
  readonly depth: number;
  /** The depth of the innermost loop's list, or 0. */
  readonly loopDepth: number;
  /** Nothing is moved out of a list that seldom runs. */
  readonly cold: boolean;
  /** The arm of an `if` that a compiler should lay out of the way. */
  unlikely = false;
  open = true;

  constructor(depth: number, loopDepth: number, cold: boolean) {
    this.depth = depth;
    this.loopDepth = loopDepth;
    this.cold = cold;
  }
}

const NONE: readonly never[] = [];

export class Code {
  readonly root: Scope = new Scope(0, 0, false);
  readonly parameters: readonly Local[];
  readonly results: readonly NodeType[];
  readonly #stack: Scope[] = [this.root];
  readonly #loads = new Map<string, Node>();
  /** By `hashOf`, or the next free number. Texts as keys would take more memory than the nodes. */
  readonly #pure = new Map<number, Node>();
  #count = 0;
  /** Changes whenever memory may have, so that equal loads are shared only while it cannot. */
  #epoch = 0;

  constructor(parameters: readonly NodeType[], results: readonly NodeType[]) {
    this.parameters = parameters.map((type) => ({ type }));
    this.results = results;
  }

  /** How many nodes it has. Their ids count from 0. */
  get size(): number {
    return this.#count;
  }

  get scope(): Scope {
    return this.#stack.at(-1)!;
  }

  /** A pure operation. A plain number is an `i32` constant. */
  op(name: string, ...args: (Node | number)[]): Node {
    return this.pure(name, NONE, ...args);
  }

  pure(name: string, immediates: readonly number[], ...operands: (Node | number)[]): Node {
    const args = this.#nodes(operands);
    let key = hashOf(name, immediates, args);
    let known: Node | undefined;
    while ((known = this.#pure.get(key)) && !isSame(known, name, immediates, args)) key++;
    if (known?.scope.open) return known;
    let depth = 0;
    for (const arg of args) depth = Math.max(depth, arg.scope.depth);
    const stack = this.#stack;
    // As late as it can be without entering a loop, and never before a cold list that it is in.
    for (let inner = depth + 1; inner < stack.length; inner++) if (stack[inner]!.cold) depth = inner;
    while (depth + 1 < stack.length && stack[depth + 1]!.loopDepth <= depth) depth++;
    const scope = args.length === 0 && name !== 'vec.const' ? this.root : stack[depth]!;
    const node = this.#add(name, args, immediates, 'pure', scope);
    this.#pure.set(key, node);
    return node;
  }

  constant(type: NumberType, value: number): Node {
    return this.pure(`${type}.const`, [value]);
  }

  int(value: number): Node {
    return this.pure('i32.const', [value | 0]);
  }

  load(name: string, immediates: readonly number[], ...operands: (Node | number)[]): Node {
    const args = this.#nodes(operands);
    const key = `${name}${immediates.join()} ${this.#epoch} ${args.map(({ id }) => id).join()}`;
    const known = this.#loads.get(key);
    if (known?.scope.open) return known;
    const node = this.#add(name, args, immediates, 'read', this.scope);
    this.#loads.set(key, node);
    return node;
  }

  /** Reads memory that never changes while the function runs, once, at its start. `base` must be in scope there. */
  invariant(name: string, offset: number, base: Node | number): Node {
    const args = this.#nodes([base]);
    const key = `${name}${offset} ${args[0]!.id}`;
    let node = this.#loads.get(key);
    if (!node) this.#loads.set(key, (node = this.#add(name, args, [offset], 'read', this.root)));
    return node;
  }

  /** A store, an atomic operation, a fence or a return. */
  effect(name: string, immediates: readonly number[], ...operands: (Node | number)[]): Node {
    this.#epoch++;
    return this.#add(name, this.#nodes(operands), immediates, 'effect', this.scope);
  }

  /** The callee touches no memory that the caller does. */
  call(index: number, args: readonly Node[], results: readonly NodeType[]): Node[] {
    const locals = results.map((type): Local => ({ type }));
    this.#add('call', args, [index], 'effect', this.scope, locals);
    return locals.map((local) => this.get(local));
  }

  get(local: Local): Node {
    return this.#add('local.get', NONE, NONE, 'read', this.scope, [local]);
  }

  set(local: Local, value: Node): void {
    this.#add('local.set', [value], NONE, 'effect', this.scope, [local]);
  }

  /** A new local that starts with `value`. */
  local(value: Node): Local {
    const local: Local = { type: value.type! };
    this.set(local, value);
    return local;
  }

  block(write: (end: Scope) => void): void {
    this.#add('block', NONE, NONE, 'effect', this.scope, NONE, [this.#nested(write)]);
  }

  /** Control leaves at the end of the list, unless it branches back. */
  loop(write: (start: Scope) => void): void {
    this.#epoch++;
    this.#add('loop', NONE, NONE, 'effect', this.scope, NONE, [this.#nested(write, 'loop')]);
  }

  if(condition: Node, then: (end: Scope) => void, otherwise?: (end: Scope) => void): void {
    const arms = otherwise ? [this.#nested(then), this.#nested(otherwise)] : [this.#nested(then)];
    this.#add('if', [condition], NONE, 'effect', this.scope, NONE, arms);
  }

  /** An `if` that is expected never to be taken. What it stores is not read by this function. */
  rarely(condition: Node, then: () => void): void {
    const epoch = this.#epoch;
    this.#add('if', [condition], NONE, 'effect', this.scope, NONE, [this.#nested(then, 'cold')]);
    this.#epoch = epoch;
  }

  /** Gives the values of whichever arm runs. */
  choose(condition: Node, then: () => readonly Node[], otherwise: () => readonly Node[]): Node[] {
    let locals: Local[] = [];
    this.if(
      condition,
      () => (locals = then().map((value) => this.local(value))),
      () => otherwise().forEach((value, k) => this.set(locals[k]!, value)),
    );
    return locals.map((local) => this.get(local));
  }

  branch(target: Scope, condition?: Node): void {
    this.#add(condition ? 'br_if' : 'br', condition ? [condition] : NONE, NONE, 'effect', this.scope, NONE, [target]);
  }

  /** Appends another function's node as it is, with these operands. `write` fills the copy of each of its lists. */
  copy(
    node: Node,
    args: readonly Node[],
    locals: readonly Local[],
    write: (original: Scope, copy: Scope) => void,
  ): Node {
    this.#epoch++;
    const scopes = node.scopes.map((original) => {
      const kind = node.op.name === 'loop' ? 'loop' : original.cold ? 'cold' : undefined;
      const scope = this.#nested((inner) => write(original, inner), kind);
      scope.unlikely = original.unlikely;
      return scope;
    });
    const { op, type, immediates, kind } = node;
    const copy = new Node(this.#count++, op, type, args, immediates, this.scope, kind, locals, scopes);
    this.scope.nodes.push(copy);
    return copy;
  }

  /** Ends the function, and frees what only adding to it needs. */
  end(): void {
    this.#loads.clear();
    this.#pure.clear();
  }

  /** No later load shares an earlier one. */
  forgetMemory(): void {
    this.#epoch++;
  }

  #nested(write: (scope: Scope) => void, kind?: 'loop' | 'cold'): Scope {
    const depth = this.#stack.length;
    const loopDepth = kind === 'loop' ? depth : this.scope.loopDepth;
    const scope = new Scope(depth, loopDepth, kind === 'cold');
    this.#stack.push(scope);
    write(scope);
    this.#stack.pop();
    scope.open = false;
    // A copy has no spare room, which would be most of a short list.
    scope.nodes = scope.nodes.slice();
    return scope;
  }

  #nodes(operands: readonly (Node | number)[]): Node[] {
    return operands.map((operand) => (typeof operand === 'number' ? this.int(operand) : operand));
  }

  #add(
    name: string,
    args: readonly Node[],
    immediates: readonly number[],
    kind: Node['kind'],
    scope: Scope,
    locals: readonly Local[] = NONE,
    scopes: readonly Scope[] = NONE,
  ): Node {
    const op = opNamed(name);
    const type = name === 'local.get' ? locals[0]!.type : typeOf(op, args, immediates);
    const node = new Node(this.#count++, op, type, args, immediates, scope, kind, locals, scopes);
    scope.nodes.push(node);
    return node;
  }
}

const number = /*#__PURE__*/ new Float64Array(1);
const words = /*#__PURE__*/ (() => new Int32Array(number.buffer))();

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** Small enough that V8 keeps it unboxed. */
function hashOf(name: string, immediates: readonly number[], args: readonly Node[]): number {
  let hash = opNamed(name).id;
  for (const immediate of immediates) {
    number[0] = immediate;
    hash = mix(mix(hash, words[1]!), words[0]!);
  }
  for (const { id } of args) hash = mix(mix(hash, 1), id);
  return hash >> 3;
}

function isSame(node: Node, name: string, immediates: readonly number[], args: readonly Node[]): boolean {
  return node.op.name === name && areEqual(node.args, args) && areEqual(node.immediates, immediates);
}

function areEqual(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a.length === b.length && a.every((item, k) => Object.is(item, b[k]));
}

function typeOf({ name, result }: Op, [a, b]: readonly Node[], immediates: readonly number[]): NodeType | undefined {
  if (result !== 'operand') return result;
  if (name === 'vec.const') return `i32x${immediates.length}`;
  // A constant's words say nothing of the lanes' type.
  return (a!.op.name === 'vec.const' ? (b ?? a!) : a!).type;
}

export function isBranch({ op }: Node): boolean {
  return op.name === 'br' || op.name === 'br_if';
}

/** The value of a scalar constant. */
export function constantOf(node: Node): number | undefined {
  return node.kind === 'pure' && node.args.length === 0 && !isVector(node.type) ? node.immediates[0] : undefined;
}
