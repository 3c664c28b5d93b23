// Which nodes of a graph its effects need. The rest are dead, and a back end leaves them out.
import { type Code, isBranch, type Node, type Scope } from './code.js';

/** Gives how often each node is used, by its id. `onUse` hears of each use, with the list that it is in, last first. */
export function countUses(
  { root, size }: Code,
  onUse?: (value: Node, scope: Scope, isCold: boolean) => void,
): Uint32Array {
  const uses = new Uint32Array(size);
  function visit(scope: Scope, isCold: boolean): void {
    for (let k = scope.nodes.length - 1; k >= 0; k--) {
      const node = scope.nodes[k]!;
      if (node.kind !== 'effect' && !uses[node.id]) continue;
      if (!isBranch(node)) for (const inner of node.scopes) visit(inner, isCold || inner.cold);
      for (const arg of node.args) {
        uses[arg.id]!++;
        onUse?.(arg, scope, isCold);
      }
    }
  }
  visit(root, false);
  return uses;
}
