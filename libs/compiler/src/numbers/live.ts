// The part of a flow graph that the number rules judge: code that can run, and values that an effect depends on.
// So dead code changes no type, and neither does a minifier that removes it.
import type { Label } from '@tessamp/ir';
import {
  type ComputedNode,
  type ConstantNode,
  constantNode,
  type Edge,
  type List,
  type Node,
  type OperatorNode,
  type PhiNode,
  type Statement,
} from '../frontend/graph.js';

/** `seeds`, and everything that `next` leads to from them. */
export function reachable<T>(seeds: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const found = new Set(seeds);
  for (const item of found) for (const other of next(item)) found.add(other);
  return found;
}

export function hasEffect({ op }: Node): boolean {
  return (
    op === 'load' ||
    op === 'store' ||
    op === 'atomic' ||
    op === 'barrier' ||
    op === 'fence' ||
    op === 'collective' ||
    op === 'report'
  );
}

/** Stands for a value whose definition was dropped. A work-item faults before it would use one. */
const DROPPED = /*#__PURE__*/ constantNode(0);
const MAX_CONDITION_DEPTH = 8;

export class LiveGraph {
  readonly list: List;
  /** Operands come before their users, except along a loop's back edge. */
  readonly nodes: readonly ComputedNode[];
  readonly results: readonly Node[];
  /** Whether a captured value decided a branch. */
  isSpecialised = false;
  readonly #truthOf: ((node: ConstantNode) => boolean) | undefined;
  readonly #kept = new Set<Statement>();
  readonly #exited = new Set<Label>();
  readonly #roots: Node[];
  /** The loads of each `get` of a vector or a struct, and the lists that they are in. */
  readonly #gets = new Map<object, { readonly loads: OperatorNode[]; readonly lists: Set<List> }>();
  readonly #args = new Map<Node, readonly Node[]>();
  readonly #users = new Map<Node, ComputedNode[]>();

  /** With `truthOf`, the branches that captured values decide are dropped. */
  constructor(list: List, results: readonly Node[], truthOf?: (node: ConstantNode) => boolean) {
    this.#truthOf = truthOf;
    this.results = results;
    this.#roots = [...results];
    this.#prune(list, (this.list = []));
    const live = this.#findLive();
    this.nodes = [...live].filter((node) => node.op !== 'constant').sort((a, b) => a.id - b.id);
    for (const node of this.nodes) {
      for (const arg of this.argsOf(node)) if (!this.#users.get(arg)?.push(node)) this.#users.set(arg, [node]);
    }
  }

  /** A phi's are those that arrive along `edgesOf`. */
  argsOf(node: Node): readonly Node[] {
    let args = this.#args.get(node);
    if (!args) {
      const arriving = node.op === 'phi' ? node.args.filter((_, k) => this.#kept.has(node.edges[k]!)) : node.args;
      args = arriving.map((arg) => (arg.op === 'constant' || arg.op === 'phi' || this.#kept.has(arg) ? arg : DROPPED));
      this.#args.set(node, args);
    }
    return args;
  }

  edgesOf(phi: PhiNode): Edge[] {
    return phi.edges.filter((edge) => this.#kept.has(edge));
  }

  usersOf(node: Node): readonly ComputedNode[] {
    return this.#users.get(node) ?? [];
  }

  #notePart(load: OperatorNode, get: object, list: List): void {
    if (!this.#gets.has(get)) this.#gets.set(get, { loads: [], lists: new Set() });
    this.#gets.get(get)!.loads.push(load);
    this.#gets.get(get)!.lists.add(list);
  }

  /** Also drops the loads of fields that nothing uses. If none is used, one stays, since it may be out of range. */
  #findLive(): Set<Node> {
    const live = reachable(this.#roots, (node) => this.argsOf(node));
    const gets = [...this.#gets.values()];
    const checks = gets.flatMap(({ loads }) => (loads.some((load) => live.has(load)) ? [] : loads[0]!));
    for (const node of reachable<Node>(checks, (node) => (live.has(node) ? [] : this.argsOf(node)))) live.add(node);
    for (const list of new Set(gets.flatMap(({ lists }) => [...lists]))) {
      const kept = list.filter((item) => item.kind !== 'node' || item.op !== 'load' || live.has(item));
      list.length = 0;
      for (const item of kept) list.push(item);
    }
    return live;
  }

  /** Appends what can run to `out`, and says whether control can reach the end. */
  #prune(list: List, out: List): boolean {
    for (const statement of list) {
      if (statement.kind === 'if') {
        const truth = this.#decide(statement.condition, MAX_CONDITION_DEPTH);
        if (truth !== undefined) {
          if (!this.#prune(truth ? statement.then : statement.else, out)) return false;
          continue;
        }
        const branch = { ...statement, then: [], else: [] };
        out.push(branch);
        this.#roots.push(branch.condition);
        const goesOn = [this.#prune(statement.then, branch.then), this.#prune(statement.else, branch.else)];
        if (!goesOn.includes(true)) return false;
      } else if ('body' in statement) {
        const region = { ...statement, body: [] };
        out.push(region);
        const reachesEnd = this.#prune(statement.body, region.body);
        if (!reachesEnd && !this.#exited.has(region.label)) return false;
      } else {
        out.push(statement);
        this.#kept.add(statement);
        if (statement.kind === 'edge') statement.nodes.forEach((node) => this.#kept.add(node));
        else if (statement.kind === 'break') return (this.#exited.add(statement.label), false);
        else if (statement.op === 'load' && statement.place.get) this.#notePart(statement, statement.place.get, out);
        else if (hasEffect(statement)) this.#roots.push(statement);
      }
    }
    return true;
  }

  /** Looks through `&&`, `||` and `!`, since a minifier merges nested branches into those. */
  #decide(node: Node, depth: number): boolean | undefined {
    if (node.op === 'constant') {
      if (node.slot === undefined) return !!node.value;
      this.isSpecialised ||= this.#truthOf !== undefined;
      return this.#truthOf?.(node);
    }
    if (depth === 0) return undefined;
    if (node.op === 'primitive' && node.name === 'not' && node.type === 'bool') {
      const truth = this.#decide(node.args[0]!, depth - 1);
      return truth === undefined ? undefined : !truth;
    }
    if (node.op !== 'phi' || node.isLoop) return undefined;
    let common: boolean | undefined;
    for (const [k, arg] of node.args.entries()) {
      if (!this.#kept.has(node.edges[k]!)) continue;
      const truth = this.#decide(arg, depth - 1);
      if (truth === undefined || truth === !(common ?? truth)) return undefined;
      common = truth;
    }
    return common;
  }
}
