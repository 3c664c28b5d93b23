// The syntax of a property access: its key, its object, and the exit from an optional chain.
import type { AnyNode, AssignmentProperty, Identifier, MemberExpression, Property } from 'acorn';
import { knownNumber } from './arithmetic.js';
import { privateKey } from './class-members.js';
import { superMember } from './classes.js';
import { testNullish } from './coercions.js';
import type { Context } from './context.js';
import type { Target } from './flow.js';
import { getMember } from './members.js';
import { toSubscript } from './sequences.js';
import { type Scope, type Term, UNDEFINED } from './terms.js';

/** How the source spells an expression, shortened for messages. */
export function spelling(scope: Scope, { start, end }: AnyNode): string {
  const text = scope.unit.source.text.slice(start, Math.min(end, start + 40)).replace(/\s+/g, ' ');
  return end - start > 40 ? `${text}…` : text;
}

export function memberKey(cx: Context, scope: Scope, { computed, property }: MemberExpression): Term {
  if (computed) return cx.evaluate(scope, property);
  const text = property.type === 'PrivateIdentifier' ? privateKey(scope, property) : (property as Identifier).name;
  return { kind: 'string', text };
}

export function propertyKey(cx: Context, scope: Scope, { computed, key }: Property | AssignmentProperty): string {
  if (!computed && key.type === 'Identifier') return key.name;
  const term = cx.evaluate(scope, key);
  return term.kind === 'string' ? term.text : String(knownNumber(cx, toSubscript(cx, term), "An object's key"));
}

/** Leaves an optional chain if `term` is null or undefined. */
export function skipIfNullish(cx: Context, term: Term, chain: Target): void {
  cx.branch(testNullish(cx, term), () => cx.jump(chain));
}

export function evaluateMember(
  cx: Context,
  scope: Scope,
  node: MemberExpression,
  chain?: Target,
): { object: Term; member: Term; key?: Term } {
  if (node.object.type === 'Super') return superMember(cx, scope, memberKey(cx, scope, node));
  const object = cx.evaluate(scope, node.object, chain);
  if (node.optional && cx.reachable) skipIfNullish(cx, object, chain!);
  if (!cx.reachable) return { object, member: UNDEFINED };
  const key = memberKey(cx, scope, node);
  cx.visit(scope, node);
  return { object, key, member: getMember(cx, object, key, spelling(scope, node.object)) };
}
