// Declaring variables, and assigning to variables, members and destructuring patterns.
import type { AnyNode, AssignmentProperty, Identifier, MemberExpression, Pattern, Property } from 'acorn';
import { knownNumber } from './arithmetic.js';
import { forEachOption, forEachUsable, toNumber } from './coercions.js';
import type { Context } from './context.js';
import { evaluate } from './expressions.js';
import { elementsOf, getMember, keysOf, setMember } from './members.js';
import { entryFor, failUnlisted } from './names.js';
import type { Scope } from './scope.js';
import { describe, isNullish, type Term, UNDEFINED } from './terms.js';

/** Somewhere that an assignment can write, with its object and key evaluated once. */
export interface Location {
  get(): Term;
  set(term: Term): void;
}

export function declare(cx: Context, scope: Scope, name: string, isConstant: boolean, term?: Term): void {
  const cell = cx.state.cell(
    term ?? { kind: 'invalid', problem: `\`${name}\` is used before its declaration.`, remedy: 'Declare it earlier.' },
  );
  scope.bindings.set(name, { cell, isConstant });
}

/** How the source spells an expression, shortened for messages. */
export function spelling(scope: Scope, { start, end }: AnyNode): string {
  const text = scope.unit.source.text.slice(start, Math.min(end, start + 40)).replace(/\s+/g, ' ');
  return end - start > 40 ? `${text}…` : text;
}

export function memberKey(cx: Context, scope: Scope, { computed, property }: MemberExpression): Term {
  if (computed) return evaluate(cx, scope, property);
  return { kind: 'string', text: (property.type === 'PrivateIdentifier' ? '#' : '') + (property as Identifier).name };
}

export function propertyKey(cx: Context, scope: Scope, { computed, key }: Property | AssignmentProperty): string {
  if (!computed && key.type === 'Identifier') return key.name;
  const term = evaluate(cx, scope, key);
  return term.kind === 'string' ? term.text : String(knownNumber(cx, toNumber(cx, term), "An object's key"));
}

export function locationOf(cx: Context, scope: Scope, target: AnyNode): Location {
  cx.visit(scope, target);
  const name = spelling(scope, target);
  if (entryFor(scope, target)) {
    cx.fail(
      `\`${name}\` is captured, and a kernel cannot assign to a capture.`,
      'Write results to a view, or copy it into a local variable.',
    );
  }
  if (target.type === 'MemberExpression') {
    const [object, key] = [evaluate(cx, scope, target.object), memberKey(cx, scope, target)];
    const objectName = spelling(scope, target.object);
    return {
      get: () => (cx.visit(scope, target), getMember(cx, object, key, objectName)),
      set: (term) => (cx.visit(scope, target), setMember(cx, object, key, term, objectName)),
    };
  }
  const binding = scope.lookup((target as Identifier).name) ?? failUnlisted(cx, scope, name);
  if (binding.isConstant) cx.fail(`\`${name}\` is a constant.`, 'Declare it with `let`.');
  return { get: () => evaluate(cx, scope, target), set: (term) => cx.state.write(binding.cell, term) };
}

/** Assigns through a pattern. With `initialise`, its names were just declared in `scope` and get their first values. */
export function bind(cx: Context, scope: Scope, pattern: Pattern, term: Term, initialise: boolean): void {
  cx.visit(scope, pattern);
  switch (pattern.type) {
    case 'AssignmentPattern': {
      const chosen = forEachOption(cx, term, (option) =>
        option.kind === 'undefined' ? evaluate(cx, scope, pattern.right) : option,
      );
      return bind(cx, scope, pattern.left, chosen, initialise);
    }
    case 'ArrayPattern': {
      const elements = elementsOf(cx, term.kind === 'choice' ? asTuple(cx, term) : term);
      return pattern.elements.forEach((element, k) => {
        if (term.kind === 'coordinates' && element?.type === 'Identifier' && k >= elements.length) {
          cx.fail(
            `This takes ${k + 1} components from ${describe(term)}.`,
            'Match the pattern to the rank of the domain.',
          );
        }
        if (element?.type === 'RestElement')
          bind(cx, scope, element.argument, cx.state.tuple(elements.slice(k)), initialise);
        else if (element) bind(cx, scope, element, elements[k] ?? UNDEFINED, initialise);
      });
    }
    case 'ObjectPattern': {
      const taken: string[] = [];
      const field = (key: string): Term => getMember(cx, term, { kind: 'string', text: key }, key);
      for (const property of pattern.properties) {
        cx.visit(scope, property);
        if (property.type === 'Property') {
          taken.push(propertyKey(cx, scope, property));
          bind(cx, scope, property.value, field(taken.at(-1)!), initialise);
        } else {
          const rest = keysOf(cx, term).filter((key) => !taken.includes(key));
          bind(
            cx,
            scope,
            property.argument,
            cx.state.object(
              false,
              rest.map((key) => [key, field(key)]),
            ),
            initialise,
          );
        }
      }
      return;
    }
    default:
      if (!initialise || pattern.type !== 'Identifier') return locationOf(cx, scope, pattern).set(term);
      if (term.kind === 'view' && term.root.name === '') term.root.name = pattern.name;
      // Nothing can have read the cell yet, so no join needs to know of this write.
      scope.lookup(pattern.name)!.cell.term = term;
  }
}

function asTuple(cx: Context, choice: Term): Term {
  return forEachUsable(
    cx,
    choice,
    (option) => !isNullish(option),
    (option) => cx.state.tuple(elementsOf(cx, option)),
  );
}
