// Which nodes of a graph its effects need. The rest are dead, and a back end leaves them out.
import { isBranch, type Node, type Scope } from './code.js';

/** Gives how often each needed value is used. `onUse` hears of each use, with the list that it is in, last first. */
export function countUses(
  root: Scope,
  onUse?: (value: Node, scope: Scope, isCold: boolean) => void,
): ReadonlyMap<Node, number> {
  const uses = new Map<Node, number>();
  function visit(scope: Scope, isCold: boolean): void {
    for (let k = scope.nodes.length - 1; k >= 0; k--) {
      const node = scope.nodes[k]!;
      if (node.kind !== 'effect' && !uses.has(node)) continue;
      if (!isBranch(node)) for (const inner of node.scopes) visit(inner, isCold || inner.cold);
      for (const arg of node.args) {
        uses.set(arg, (uses.get(arg) ?? 0) + 1);
        onUse?.(arg, scope, isCold);
      }
    }
  }
  visit(root, false);
  return uses;
}
