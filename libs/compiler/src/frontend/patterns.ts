// Declaring variables, and assigning to variables, members and destructuring patterns.
import type { AnyNode, Identifier, Pattern } from 'acorn';
import { forEachOption, forEachUsable } from './coercions.js';
import type { Context } from './context.js';
import { getMember, keysOf, setMember } from './members.js';
import { entryFor, failUnlisted } from './names.js';
import { evaluateOwner } from './owners.js';
import { memberKey, propertyKey, spelling } from './properties.js';
import { countElements, elementsOf } from './sequences.js';
import { describe, isNullish, number, type Scope, type Term, UNDEFINED } from './terms.js';

/** Somewhere that an assignment can write, with its object and key evaluated once. */
export interface Location {
  get(): Term;
  set(term: Term): void;
}

export function declare(cx: Context, scope: Scope, name: string, isConstant: boolean, term?: Term): void {
  scope.bindings.set(name, { cell: cx.state.cell(term ?? early(name, 'Declare it earlier.')), isConstant });
}

export function early(name: string, remedy: string): Term {
  return { kind: 'invalid', problem: `\`${name}\` is used before its declaration.`, remedy, isEarly: true };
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
    refuseFieldOfCopy(cx, scope, target);
    const [object, key] = [evaluateOwner(cx, scope, target.object), memberKey(cx, scope, target)];
    const objectName = spelling(scope, target.object);
    return {
      get: () => (cx.visit(scope, target), getMember(cx, object, key, objectName)),
      set: (term) => (cx.visit(scope, target), setMember(cx, object, key, term, objectName)),
    };
  }
  const binding = scope.lookup((target as Identifier).name) ?? failUnlisted(cx, scope, name);
  if (binding.isConstant) cx.fail(`\`${name}\` is a constant.`, 'Declare it with `let`.');
  const { cell } = binding;
  if (cell.term.kind === 'invalid' && cell.term.isEarly) cx.read(cell);
  return { get: () => cx.evaluate(scope, target), set: (term) => cx.state.write(cell, term) };
}

/** Assigns through a pattern. With `initialise`, its names were just declared in `scope` and get their first values. */
export function bind(cx: Context, scope: Scope, pattern: Pattern, term: Term, initialise: boolean): void {
  bindLazily(cx, scope, pattern, () => term, initialise);
}

const isPresent = (term: Term): boolean => !isNullish(term);

/** JavaScript finds a target before it reads its value, and assigns it before it reads the next. */
function bindLazily(cx: Context, scope: Scope, pattern: Pattern, read: () => Term, initialise: boolean): void {
  cx.visit(scope, pattern);
  const bindPart = (part: Pattern, readPart: () => Term): void => bindLazily(cx, scope, part, readPart, initialise);
  switch (pattern.type) {
    case 'AssignmentPattern':
      return bindPart(pattern.left, () =>
        forEachOption(cx, read(), (option) =>
          option.kind === 'undefined' ? cx.evaluate(scope, pattern.right) : option,
        ),
      );
    case 'ArrayPattern': {
      const term = read();
      const using = (use: (sequence: Term) => Term): Term => forEachUsable(cx, term, isPresent, use);
      using((sequence) => number(countElements(cx, sequence)));
      return pattern.elements.forEach((element, k) => {
        if (term.kind === 'coordinates' && element?.type === 'Identifier' && k >= term.components.length) {
          cx.fail(
            `This takes ${k + 1} components from ${describe(term)}.`,
            'Match the pattern to the rank of the domain.',
          );
        }
        if (element?.type === 'RestElement')
          bindPart(element.argument, () => using((sequence) => cx.state.tuple(elementsOf(cx, sequence, k))));
        else if (element)
          bindPart(element, () => using((sequence) => elementsOf(cx, sequence, k, k + 1)[0] ?? UNDEFINED));
      });
    }
    case 'ObjectPattern': {
      const [term, taken] = [read(), new Set<string>()];
      if (isNullish(term)) cx.fail(`Expected an object, got ${describe(term)}.`, 'Give the pattern a default.');
      if (pattern.properties.length === 0) forEachUsable(cx, term, isPresent, () => UNDEFINED);
      const field = (key: string): Term => getMember(cx, term, { kind: 'string', text: key }, key);
      const rest = (): Term =>
        cx.state.object(
          false,
          keysOf(cx, term).flatMap((key): [string, Term][] => (taken.has(key) ? [] : [[key, field(key)]])),
        );
      for (const property of pattern.properties) {
        cx.visit(scope, property);
        if (property.type === 'Property') {
          const key = propertyKey(cx, scope, property);
          taken.add(key);
          bindPart(property.value, () => field(key));
        } else bindPart(property.argument, rest);
      }
      return;
    }
    default: {
      if (!initialise || pattern.type !== 'Identifier') return locationOf(cx, scope, pattern).set(read());
      const term = read();
      if (term.kind === 'view' && term.root.name === '') term.root.name = pattern.name;
      // Nothing can have read the cell yet, so no join needs to know of this write.
      scope.lookup(pattern.name)!.cell.term = term;
    }
  }
}

/** In `view.get(i).x = 1`, the assignment would be lost with the copy that `get` gave. */
function refuseFieldOfCopy(cx: Context, scope: Scope, target: AnyNode): void {
  let owner = target;
  while (owner.type === 'MemberExpression') owner = owner.object;
  const callee = owner.type === 'CallExpression' ? owner.callee : undefined;
  if (callee?.type !== 'MemberExpression' || callee.property.type !== 'Identifier' || callee.property.name !== 'get')
    return;
  const isName = callee.object.type === 'Identifier' || entryFor(scope, callee.object);
  if (!isName || cx.evaluate(scope, callee.object).kind !== 'view') return;
  const view = spelling(scope, callee.object);
  let fields = '';
  for (let at = target; at.type === 'MemberExpression'; at = at.object)
    fields = `.field(${at.computed ? '…' : `'${spelling(scope, at.property)}'`})${fields}`;
  cx.visit(scope, target);
  cx.fail(
    `\`${view}.get\` gives a copy, so this assignment would change nothing.`,
    `Write \`${view}${fields}.set(…)\`, or \`set\` the whole element.`,
  );
}
