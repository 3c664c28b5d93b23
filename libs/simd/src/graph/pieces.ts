// Decides how a large function is cut into pieces, and what must pass between them. V8, JavaScriptCore and the C
// compilers all need time and memory that grow with the square of a function's size, and only with the number of functions.
import { type Code, isBranch, type Local, type Node, type Scope } from './code.js';
import { countUses } from './uses.js';

/** In nodes. Up to here a function stays whole, which every kernel written by hand does. */
const MAX_WHOLE = 12_000;
const MAX_PIECE = 1500;
/** A call, and the tests of how it ended. */
const CALL_SIZE = 6;

/** Consecutive items of one list, which become a function. */
export interface Piece {
  readonly items: readonly Item[];
}

export type Item = Node | Piece;

export interface Partition {
  /** What is left in each list. Unused nodes and constants are not among it. */
  readonly lists: ReadonlyMap<Scope, readonly Item[]>;
  /** The values that another piece reads, and the locals that must outlive a piece. */
  readonly shared: ReadonlySet<Node | Local>;
}

/** Each function makes its own. */
export function isConstant({ kind, args }: Node): boolean {
  return kind === 'pure' && args.length === 0;
}

function listsIn(node: Node): readonly Scope[] {
  return isBranch(node) ? [] : node.scopes;
}

/** Undefined if the function is small enough as it is. The reads of its parameters stay in it. */
export function partition(code: Code): Partition | undefined {
  const { root, parameters, size: count } = code;
  if (count <= MAX_WHOLE) return undefined;
  const lists = new Map<Scope, Item[]>();
  const uses = countUses(code);
  /** Gives the size of the list, with those inside it. */
  function keepUsed(scope: Scope): number {
    const kept = scope.nodes.filter((node) => (node.kind === 'effect' || uses[node.id]) && !isConstant(node));
    lists.set(scope, kept.length === scope.nodes.length ? scope.nodes : kept);
    return kept.flatMap(listsIn).reduce((size, inner) => size + keepUsed(inner), kept.length);
  }
  if (keepUsed(root) <= MAX_WHOLE) return undefined;

  const readsParameter = (item: Item): boolean => 'op' in item && parameters.includes(item.locals[0]!);
  /** Gives the size of what stays in the list. */
  function cut(scope: Scope): number {
    const all = lists.get(scope)!;
    const pinned = scope === root ? all.filter(readsParameter) : [];
    let items = scope === root ? all.filter((item) => !readsParameter(item)) : all;
    let sizes = (items as Node[]).map((node) => listsIn(node).reduce((sum, inner) => sum + cut(inner), 1));
    const total = (): number => sizes.reduce((sum, size) => sum + size, 0);
    while (total() > MAX_PIECE) {
      const runs: Item[][] = [];
      let room = 0;
      items.forEach((item, k) => {
        if (sizes[k]! > room) {
          runs.push([]);
          room = MAX_PIECE;
        }
        room -= sizes[k]!;
        runs.at(-1)!.push(item);
      });
      items = runs.map((run) => ({ items: run }));
      sizes = runs.map(() => CALL_SIZE);
    }
    if (items !== all) lists.set(scope, [...pinned, ...items]);
    return total();
  }
  cut(root);
  return { lists, shared: findShared(root, lists, parameters, count) };
}

function findShared(
  root: Scope,
  lists: Partition['lists'],
  parameters: readonly Local[],
  count: number,
): Set<Node | Local> {
  const shared = new Set<Node | Local>();
  /** By a node's id. */
  const pieces = new Array<Piece | undefined>(count);
  const owners = new Map<Local, Piece | undefined>(parameters.map((parameter) => [parameter, undefined]));
  /** The list that first sets each local. A local that is used outside it may hold a value from an earlier call. */
  const homes = new Map<Local, Scope>(parameters.map((parameter) => [parameter, root]));
  const open = new Set<Scope>([root]);
  function visit(items: readonly Item[], piece: Piece | undefined): void {
    for (const item of items) {
      if (!('op' in item)) {
        visit(item.items, item);
        continue;
      }
      pieces[item.id] = piece;
      for (const arg of item.args) if (!isConstant(arg) && pieces[arg.id] !== piece) shared.add(arg);
      for (const local of item.locals) {
        if (!owners.has(local) && item.op.name !== 'local.get') {
          owners.set(local, piece);
          homes.set(local, item.scope);
        } else if (owners.get(local) !== piece || !open.has(homes.get(local)!)) shared.add(local);
      }
      for (const inner of listsIn(item)) {
        open.add(inner);
        visit(lists.get(inner)!, piece);
        open.delete(inner);
      }
    }
  }
  visit(lists.get(root)!, undefined);
  return shared;
}
