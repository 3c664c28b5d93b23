// Finds the object that an assignment writes into. As an expression, `rows[p]` is a copy merged from all the rows, and
// a write to that would be lost. Here the rows stay apart, so that `rows[p][q] = x` writes each under its own branch.
import type { AnyNode } from 'acorn';
import { MAX_TUPLE_LENGTH } from '../limits.js';
import { arithmetic } from './arithmetic.js';
import type { Context } from './context.js';
import { constantNode, isStatic } from './graph.js';
import { getMember } from './members.js';
import { entryFor } from './names.js';
import { memberKey, spelling } from './properties.js';
import { checkedIndex } from './sequences.js';
import { alternativesOf } from './shapes.js';
import type { LocalObject, Scope, Term } from './terms.js';
import { refuse } from './unsupported.js';

function isObject(term: Term | undefined): term is LocalObject {
  return term?.kind === 'object';
}

/** As `evaluate`. The choice that it may give has options of one signature, so it must not be stored or joined. */
export function evaluateOwner(cx: Context, scope: Scope, node: AnyNode): Term {
  if (node.type === 'Super') refuse(cx, node);
  if (node.type !== 'MemberExpression' || node.object.type === 'Super' || entryFor(scope, node))
    return cx.evaluate(scope, node);
  const [whole, key] = [evaluateOwner(cx, scope, node.object), memberKey(cx, scope, node)];
  cx.visit(scope, node);
  const name = spelling(scope, node.object);
  return candidates(cx, whole, key, name) ?? getMember(cx, whole, key, name);
}

/** Every object that `whole[key]` may be, if it can be nothing but a local object. */
function candidates(cx: Context, whole: Term, key: Term, name: string): Term | undefined {
  const parents = alternativesOf(whole);
  if (!parents.every(isObject)) return undefined;
  const fixedKey =
    key.kind === 'string' ? key.text : key.kind === 'number' && isStatic(key.node) && `${key.node.value}`;
  if (fixedKey !== false) {
    const options = parents.map(({ fields }) => fields.get(fixedKey)?.term);
    return whole.kind === 'choice' && options.every(isObject) ? { ...whole, options } : undefined;
  }
  const length = parents[0]!.fields.size;
  if (key.kind !== 'number' || length === 0 || parents.length * length > MAX_TUPLE_LENGTH) return undefined;
  if (!parents.every(({ isArray, fields }) => isArray && fields.size === length)) return undefined;
  const options = parents.flatMap(({ fields }) => Array.from({ length }, (_, k) => fields.get(`${k}`)?.term));
  if (!options.every(isObject)) return undefined;
  const index = checkedIndex(cx, key.node, length, name);
  const selector =
    whole.kind === 'choice'
      ? arithmetic(cx, 'add', arithmetic(cx, 'mul', whole.selector, constantNode(length)), index)
      : index;
  return { kind: 'choice', selector, options };
}
