// Questions about names that syntax alone answers: what a pattern binds, what `var` hoists, what a loop assigns.
import type { AnyNode, Pattern } from 'acorn';
import { recursive, simple } from 'acorn-walk';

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
  recursive(body, null, {
    Function() {},
    Expression() {},
    VariableDeclaration({ kind, declarations }) {
      if (kind === 'var') for (const name of declarations.flatMap(({ id }) => namesIn(id))) names.add(name);
    },
  }),
);

/** The names that are assigned anywhere inside a node, and are not also declared there. */
export const assignedNames: (node: AnyNode) => ReadonlySet<string> = /*#__PURE__*/ memoised((node, names) => {
  const shadowed: string[] = [];
  const add = (target: AnyNode): void => namesIn(target as Pattern).forEach((name) => names.add(name));
  simple(node, {
    AssignmentExpression: ({ left }) => add(left),
    UpdateExpression: ({ argument }) => add(argument),
    VariableDeclaration({ kind, declarations }) {
      for (const { id } of declarations) {
        if (kind === 'var') add(id);
        else shadowed.push(...namesIn(id));
      }
    },
    Function: ({ params }) => void shadowed.push(...params.flatMap(namesIn)),
  });
  for (const name of shadowed) names.delete(name);
});
