// The one walk over a syntax tree.
import type { AnyNode } from 'acorn';

/** Fields whose identifier is no variable, unless the node is `computed`. */
const NAMING = /^(key|property|label|meta)$/;

/** Visits a node and then, unless `visit` gives `false`, all that is in it, apart from labels and members' names. */
export function walk(node: AnyNode, visit: (node: AnyNode) => boolean | void): void {
  if (visit(node) === false) return;
  for (const field in node) {
    const value = node[field as keyof AnyNode] as unknown as AnyNode | (AnyNode | null)[] | null;
    if (Array.isArray(value)) value.forEach((child) => child && walk(child, visit));
    else if (value?.type && (!NAMING.test(field) || (node as { computed?: boolean }).computed)) walk(value, visit);
  }
}
