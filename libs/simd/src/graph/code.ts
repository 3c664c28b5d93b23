// Builds one function as a graph in structured control flow. Equal pure values are made once, and each
// is placed outside every loop that it does not depend on. Whatever ends up unused costs nothing.
import { isVector, type NodeType, type NumberType, type Op, opNamed } from './types.js';

export interface Node {
  readonly id: number;
  readonly op: Op;
  readonly type: NodeType | undefined;
  readonly args: readonly Node[];
  /** A constant's value or words, a lane, a shuffle's words, a memory offset and its lane, or a function's index. */
  readonly immediates: readonly number[];
  readonly scope: Scope;
  /** `pure` may move, `read` stays where it is, and `effect` stays even if nothing uses it. */
  readonly kind: 'pure' | 'read' | 'effect';
  /** The one that it gets or sets, or those that take a call's results. */
  readonly locals: readonly Local[];
  /** The lists inside a `block`, `loop` or `if`, or the one that a branch names. */
  readonly scopes: readonly Scope[];
}

export interface Local {
  readonly type: NodeType;
}

/** A list of instructions. A branch to a loop's list goes to its start, and to any other list to its end. */
export interface Scope {
  readonly nodes: Node[];
  readonly depth: number;
  /** The depth of the innermost loop's list, or 0. */
  readonly loopDepth: number;
  /** Nothing is moved out of a list that seldom runs. */
  readonly cold: boolean;
  /** The arm of an `if` that a compiler should lay out of the way. */
  unlikely?: boolean;
  open: boolean;
}

const NONE: readonly never[] = [];

export class Code {
  readonly root: Scope = { nodes: [], depth: 0, loopDepth: 0, cold: false, open: true };
  readonly parameters: readonly Local[];
  readonly results: readonly NodeType[];
  readonly #stack: Scope[] = [this.root];
  readonly #known = new Map<string, Node>();
  #count = 0;
  /** Changes whenever memory may have, so that equal loads are shared only while it cannot. */
  #epoch = 0;

  constructor(parameters: readonly NodeType[], results: readonly NodeType[]) {
    this.parameters = parameters.map((type) => ({ type }));
    this.results = results;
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
    let key = name + immediates.join();
    let depth = 0;
    for (const arg of args) {
      key += ` ${arg.id}`;
      depth = Math.max(depth, arg.scope.depth);
    }
    const known = this.#known.get(key);
    if (known?.scope.open) return known;
    const stack = this.#stack;
    // As late as it can be without entering a loop, and never before a cold list that it is in.
    for (let inner = depth + 1; inner < stack.length; inner++) if (stack[inner]!.cold) depth = inner;
    while (depth + 1 < stack.length && stack[depth + 1]!.loopDepth <= depth) depth++;
    const scope = args.length === 0 && name !== 'vec.const' ? this.root : stack[depth]!;
    const node = this.#add(name, args, immediates, 'pure', scope);
    this.#known.set(key, node);
    return node;
  }

  constant(type: NumberType, value: number): Node {
    // The second number tells -0 from 0 in the key.
    return this.pure(`${type}.const`, Object.is(value, -0) ? [value, 0] : [value]);
  }

  int(value: number): Node {
    return this.pure('i32.const', [value | 0]);
  }

  load(name: string, immediates: readonly number[], ...operands: (Node | number)[]): Node {
    const args = this.#nodes(operands);
    const key = `${name}${immediates.join()} ${this.#epoch} ${args.map(({ id }) => id).join()}`;
    const known = this.#known.get(key);
    if (known?.scope.open) return known;
    const node = this.#add(name, args, immediates, 'read', this.scope);
    this.#known.set(key, node);
    return node;
  }

  /** Reads memory that never changes while the function runs, once, at its start. `base` must be in scope there. */
  invariant(name: string, offset: number, base: Node | number): Node {
    const args = this.#nodes([base]);
    const key = `${name}${offset} ${args[0]!.id}`;
    let node = this.#known.get(key);
    if (!node) this.#known.set(key, (node = this.#add(name, args, [offset], 'read', this.root)));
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
      return Object.assign(scope, original.unlikely && { unlikely: true });
    });
    const copy: Node = { ...node, id: this.#count++, args, scope: this.scope, locals, scopes };
    this.scope.nodes.push(copy);
    return copy;
  }

  /** No later load shares an earlier one. */
  forgetMemory(): void {
    this.#epoch++;
  }

  #nested(write: (scope: Scope) => void, kind?: 'loop' | 'cold'): Scope {
    const depth = this.#stack.length;
    const loopDepth = kind === 'loop' ? depth : this.scope.loopDepth;
    const scope: Scope = { nodes: [], depth, loopDepth, cold: kind === 'cold', open: true };
    this.#stack.push(scope);
    write(scope);
    this.#stack.pop();
    scope.open = false;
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
    const node: Node = { id: this.#count++, op, type, args, immediates, scope, kind, locals, scopes };
    scope.nodes.push(node);
    return node;
  }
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
