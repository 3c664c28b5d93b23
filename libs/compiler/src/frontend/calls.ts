// Calls. A user's function is inlined where it is called, so it is specialised to whatever it is given.
import type * as js from 'acorn';
import { forEachUsable } from './coercions.js';
import type { Context } from './context.js';
import { hoistedNames, namesIn } from './declarations.js';
import type { Target } from './flow.js';
import { getMember } from './members.js';
import { entryFor, isNameWrapper, isUnknown } from './names.js';
import { bind, declare } from './patterns.js';
import { evaluateMember, skipIfNullish, spelling } from './properties.js';
import { elementsOf } from './sequences.js';
import { alternativesOf } from './shapes.js';
import { executeList } from './statements.js';
import { type Closure, describe, isNullish, Scope, type Term, UNDEFINED } from './terms.js';

/** Arguments or array elements, with spreads opened. */
export function evaluateList(cx: Context, scope: Scope, nodes: readonly (js.AnyNode | null)[]): Term[] {
  return nodes.flatMap((node) => {
    if (node?.type === 'SpreadElement') return elementsOf(cx, cx.evaluate(scope, node.argument));
    return node ? cx.evaluate(scope, node) : UNDEFINED;
  });
}

/** The function, its `this` and its arguments. Transpilers turn `this.#f(x)` and `a.f?.(x)` into `….call(this, x)`. */
function evaluateCallee(
  cx: Context,
  scope: Scope,
  { type, callee, arguments: given }: js.CallExpression | js.NewExpression,
  chain?: Target,
): { object: Term; member: Term; given: readonly js.AnyNode[] } {
  if (callee.type !== 'MemberExpression' || entryFor(scope, callee))
    return { object: UNDEFINED, member: cx.evaluate(scope, callee, chain), given };
  const [self, ...rest] = given;
  const isCall = !callee.computed && callee.property.type === 'Identifier' && callee.property.name === 'call';
  if (!isCall || type !== 'CallExpression' || !self || self.type === 'SpreadElement')
    return { ...evaluateMember(cx, scope, callee, chain), given };
  const target = cx.evaluate(scope, callee.object, chain);
  if (callee.optional && cx.reachable) skipIfNullish(cx, target, chain!);
  if (!cx.reachable) return { object: UNDEFINED, member: UNDEFINED, given };
  // A built-in that is not itself listed may be a view's method, which is bound to that view.
  const isFree = ({ kind }: Term): boolean =>
    kind === 'closure' || (kind === 'builtin' && !!entryFor(scope, callee.object));
  const options = alternativesOf(target).filter((option) => !isNullish(option));
  if (options.length > 0 && options.every(isFree))
    return { object: isUnknown(scope, self) ? UNDEFINED : cx.evaluate(scope, self), member: target, given: rest };
  cx.visit(scope, callee);
  return {
    object: target,
    member: getMember(cx, target, { kind: 'string', text: 'call' }, spelling(scope, callee.object)),
    given,
  };
}

export function evaluateCall(
  cx: Context,
  scope: Scope,
  node: js.CallExpression | js.NewExpression,
  chain?: Target,
): Term {
  if (node.type === 'CallExpression' && isNameWrapper(scope, node)) {
    const named = cx.evaluate(scope, node.arguments[0]!);
    if (named.kind === 'closure') return named;
  }
  const { object, member: callee, given } = evaluateCallee(cx, scope, node, chain);
  if (node.type === 'CallExpression' && node.optional && cx.reachable) skipIfNullish(cx, callee, chain!);
  if (!cx.reachable) return UNDEFINED;
  const args = evaluateList(cx, scope, given);
  cx.visit(scope, node);
  const isFunction = ({ kind }: Term): boolean => kind === 'closure' || kind === 'builtin';
  return forEachUsable(cx, callee, isFunction, (fn) => {
    if (node.type === 'CallExpression') return invoke(cx, fn, args, object);
    if (fn.kind === 'builtin' && fn.construct) return fn.construct(args);
    return cx.fail(
      'A kernel cannot allocate: `new` makes only fixed-size typed arrays and `Atomic`s.',
      'Use an object literal.',
    );
  });
}

export function invoke(cx: Context, callee: Term, args: readonly Term[], self: Term = UNDEFINED): Term {
  if (callee.kind === 'builtin' && callee.call) return callee.call(args, self);
  if (callee.kind !== 'closure') cx.fail(`Expected a function, got ${describe(callee)}.`, 'Call a function.');
  refuseRecursion(cx, callee, args);
  const { node } = callee;
  const callPosition = cx.at;
  const scope = new Scope(callee.scope);
  if (node.async || node.generator) {
    cx.visit(scope, node);
    cx.fail(
      'A kernel and its helpers cannot be async or generators.',
      'Await on the host, around `parallelForEachAsync`.',
    );
  }
  if (node.type !== 'ArrowFunctionExpression') {
    const unbound: Term = {
      kind: 'invalid',
      problem: 'This function has its own `this`.',
      remedy: 'Write it as an arrow function.',
    };
    declare(cx, scope, 'this', true, self.kind === 'undefined' ? unbound : self);
    if (node.id && node.type === 'FunctionExpression') declare(cx, scope, node.id.name, true, callee);
  }
  cx.calls.push({ callee, args });
  const result = cx.block((end) => {
    const parameters = node.params.flatMap(namesIn);
    for (const name of parameters) declare(cx, scope, name, false);
    node.params.forEach((parameter, k) => {
      if (parameter.type === 'RestElement') bind(cx, scope, parameter.argument, cx.state.tuple(args.slice(k)), true);
      else bind(cx, scope, parameter, args[k] ?? UNDEFINED, true);
    });
    // The parameters' defaults do not see the body's `var`s.
    const inner = new Scope(scope);
    for (const name of hoistedNames(node.body))
      declare(cx, inner, name, false, parameters.includes(name) ? scope.lookup(name)!.cell.term : UNDEFINED);
    let returned = UNDEFINED;
    if (node.body.type !== 'BlockStatement') returned = cx.evaluate(inner, node.body);
    else executeList(cx, inner, node.body.body, { end, labels: [] });
    inner.end();
    scope.end();
    return returned;
  });
  cx.calls.pop();
  cx.at = callPosition;
  return result;
}

/** A higher-order helper may be entered again with other functions, as in `apply((x) => apply(g, x), y)`. */
function refuseRecursion(cx: Context, callee: Closure, args: readonly Term[]): void {
  const identity = (term: Term | undefined): unknown =>
    term?.kind === 'closure' ? (term.original ?? term) : undefined;
  const repeats = cx.calls.some(
    (call) =>
      identity(call.callee) === identity(callee) && args.every((arg, k) => identity(arg) === identity(call.args[k])),
  );
  if (repeats)
    cx.fail(
      'This call is recursive, and the kernel language has no recursion.',
      'Write a loop, with a local array as a stack if need be.',
    );
}
