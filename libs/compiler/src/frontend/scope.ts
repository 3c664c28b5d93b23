// Lexical scopes, and the syntax-only questions that they need answered: what a block declares, what a loop assigns.
import type { Source } from '@tessamp/ir';
import type { AnyNode, Function as FunctionNode, Pattern } from 'acorn';
import { recursive, simple } from 'acorn-walk';
import type { Cell, Term } from './terms.js';

/** A kernel or a captured helper: one function's text, and the capture list around it. */
export interface Unit {
  readonly source: Source;
  readonly body: FunctionNode;
  /** By the shape of its expression, each entry's text and value. */
  readonly entries: ReadonlyMap<string, { readonly text: string; readonly term: () => Term }>;
  /** How a helper was listed. The kernel has none. */
  readonly name: string | undefined;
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
