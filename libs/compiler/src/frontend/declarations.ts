// Questions about names that syntax alone answers: what a pattern binds, what `var` hoists, what a loop assigns.
import type { AnyNode, Pattern } from 'acorn';
import { walk } from '../syntax/walk.js';

export function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'ObjectPattern':
      return pattern.properties.flatMap((property) =>
        namesIn(property.type === 'Property' ? property.value : property),
      );
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    case 'RestElement':
      return namesIn(pattern.argument);
    default:
      return [];
  }
}

function memoised(find: (node: AnyNode, names: Set<string>) => void): (node: AnyNode) => ReadonlySet<string> {
  const cache = new WeakMap<AnyNode, Set<string>>();
  return (node) => {
    let names = cache.get(node);
    if (!names) {
      find(node, (names = new Set()));
      cache.set(node, names);
    }
    return names;
  };
}

/** The names that `var` hoists to the function with this body. */
export const hoistedNames: (body: AnyNode) => ReadonlySet<string> = /*#__PURE__*/ memoised((body, names) =>
  walk(body, (node) => {
    if (node.type === 'VariableDeclaration' && node.kind === 'var') {
      for (const name of node.declarations.flatMap(({ id }) => namesIn(id))) names.add(name);
    }
    return !/(Expression|Declaration)$/.test(node.type);
  }),
);

/** The names that are assigned anywhere inside a node, and are not also declared there. */
export const assignedNames: (node: AnyNode) => ReadonlySet<string> = /*#__PURE__*/ memoised((root, names) => {
  const shadowed: string[] = [];
  const add = (target: AnyNode): void => namesIn(target as Pattern).forEach((name) => names.add(name));
  walk(root, (node) => {
    if (node.type === 'AssignmentExpression') add(node.left);
    else if (node.type === 'UpdateExpression') add(node.argument);
    else if ('params' in node) shadowed.push(...node.params.flatMap(namesIn));
    else if (node.type === 'VariableDeclaration') {
      for (const { id } of node.declarations) {
        if (node.kind === 'var') add(id);
        else shadowed.push(...namesIn(id));
      }
    }
  });
  for (const name of shadowed) names.delete(name);
});
