// Expressions that branch: conditions, `?:` and the short-circuit operators.
import type * as js from 'acorn';
import { allConstant, fold } from './arithmetic.js';
import { forEachOption, toCondition } from './coercions.js';
import type { Context } from './context.js';
import type { Node } from './graph.js';
import { boolean, isNullish, isScalar, type Scalar, type Scope, type Term } from './terms.js';

/** Evaluates for effect alone, so that the arms of `a && b()` need not have a common type. */
export function perform(cx: Context, scope: Scope, node: js.AnyNode): void {
  if (node.type === 'ConditionalExpression') {
    const [then, otherwise] = [node.consequent, node.alternate].map((arm) => () => perform(cx, scope, arm));
    cx.branch(condition(cx, scope, node.test), then!, otherwise);
  } else if (node.type === 'LogicalExpression' && node.operator !== '??') {
    const [test, right] = [condition(cx, scope, node.left), () => perform(cx, scope, node.right)];
    if (node.operator === '&&') cx.branch(test, right);
    else cx.branch(test, () => {}, right);
  } else if (node.type === 'SequenceExpression') {
    for (const expression of node.expressions) perform(cx, scope, expression);
  } else {
    cx.discarded = node;
    cx.evaluate(scope, node);
  }
}

/** Evaluates for truth alone, and leaves the position at the condition. */
export function condition(cx: Context, scope: Scope, node: js.AnyNode): Node {
  const term =
    node.type === 'LogicalExpression' && node.operator !== '??'
      ? shortCircuit(cx, node.operator, boolean(condition(cx, scope, node.left)), () =>
          boolean(condition(cx, scope, node.right)),
        )
      : cx.evaluate(scope, node);
  cx.visit(scope, node);
  return toCondition(cx, term);
}

/** `test ? then : otherwise`. Among constants alone, it is a constant too. */
export function choose(cx: Context, test: Node, then: () => Term, otherwise: () => Term): Term {
  const arms: Term[] = [];
  const recording = (arm: () => Term) => (): Term => arms[arms.push(arm()) - 1]!;
  const joined = cx.branch(test, recording(then), recording(otherwise));
  if (arms.length < 2 || !isScalar(joined)) return joined;
  const nodes = [test, ...arms.map((arm) => (arm as Scalar).node)];
  return allConstant(nodes) ? { ...joined, node: fold(cx, 'choose', select, nodes) } : joined;
}

function select(test: number, a: number, b: number): number {
  return test ? a : b;
}

export function shortCircuit(cx: Context, operator: js.LogicalOperator, left: Term, right: () => Term): Term {
  return forEachOption(cx, left, (option) => {
    if (operator === '??') return isNullish(option) ? right() : option;
    const kept = (): Term => (option.kind === 'boolean' ? boolean(operator === '||') : option);
    const test = toCondition(cx, option);
    return operator === '&&' ? choose(cx, test, right, kept) : choose(cx, test, kept, right);
  });
}
