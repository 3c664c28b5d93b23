// Calls. A user's function is inlined where it is called, so it is specialised to whatever it is given.
import type * as js from 'acorn';
import { fieldsOf } from './builtins/constructors.js';
import { HOME } from './class-members.js';
import { construct, GIVEN_ARGUMENTS } from './classes.js';
import { forEachOption, forEachUsable } from './coercions.js';
import type { Context } from './context.js';
import { hoistedNames, namesIn } from './declarations.js';
import type { Target } from './flow.js';
import { getMember } from './members.js';
import { entryFor, isFieldDefinition, isNameWrapper, isUnknown } from './names.js';
import { evaluateOwner } from './owners.js';
import { positionOf } from './parse.js';
import { bind, declare } from './patterns.js';
import { evaluateMember, memberKey, skipIfNullish, spelling } from './properties.js';
import { elementsOf } from './sequences.js';
import { alternativesOf } from './shapes.js';
import { executeList } from './statements.js';
import { type Closure, describe, HOLE, isNullish, Scope, type Term, UNDEFINED } from './terms.js';

/** Arguments or array elements, with spreads opened. */
export function evaluateList(cx: Context, scope: Scope, nodes: readonly (js.AnyNode | null)[]): Term[] {
  return nodes.flatMap((node) => {
    if (node?.type === 'SpreadElement') return elementsOf(cx, cx.evaluate(scope, node.argument));
    return node ? cx.evaluate(scope, node) : HOLE;
  });
}

/** The function, its `this` and its arguments. Transpilers turn `this.#f(x)` and `a.f?.(x)` into `….call(this, x)`. */
function evaluateCallee(
  cx: Context,
  scope: Scope,
  { type, callee, arguments: given }: js.CallExpression | js.NewExpression,
  chain?: Target,
): { object: Term; member: Term; key?: Term; given: readonly js.AnyNode[] } {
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

/** `list[k].move()`, whose result is unused, changes an element and must not be given a copy merged from all of them. */
function evaluateOnOwner(
  cx: Context,
  scope: Scope,
  { type, callee, arguments: given }: js.CallExpression | js.NewExpression,
): ReturnType<typeof evaluateCallee> | undefined {
  if (type !== 'CallExpression' || callee.type !== 'MemberExpression' || callee.computed) return undefined;
  if (callee.object.type !== 'MemberExpression' || entryFor(scope, callee)) return undefined;
  const key = memberKey(cx, scope, callee);
  if (key.kind === 'string' && key.text === 'call') return undefined;
  const owner = evaluateOwner(cx, scope, callee.object);
  cx.visit(scope, callee);
  const member = getMember(cx, owner, key, spelling(scope, callee.object));
  const keepsApart = owner.kind !== 'choice' || alternativesOf(member).every(isMethod);
  return { object: keepsApart ? owner : forEachOption(cx, owner, (option) => option), member, key, given };
}

export function evaluateCall(
  cx: Context,
  scope: Scope,
  node: js.CallExpression | js.NewExpression,
  chain?: Target,
): Term {
  if (node.type === 'CallExpression' && isNameWrapper(scope, node)) {
    const named = cx.evaluate(scope, node.arguments[0]!);
    if (named.kind === 'closure' || named.kind === 'class') return named;
  }
  if (node.type === 'CallExpression' && isFieldDefinition(scope, node)) {
    const [target, key, value = UNDEFINED] = evaluateList(cx, scope, node.arguments);
    cx.state.writeField(fieldsOf(cx, target!), (key as Term & { kind: 'string' }).text, value);
    return target!;
  }
  const owned = cx.discarded === node ? evaluateOnOwner(cx, scope, node) : undefined;
  const { object, member: callee, key, given } = owned ?? evaluateCallee(cx, scope, node, chain);
  if (node.type === 'CallExpression' && node.optional && cx.reachable) skipIfNullish(cx, callee, chain!);
  if (!cx.reachable) return UNDEFINED;
  const args = passesArguments(scope, node)
    ? elementsOf(cx, scope.lookup(GIVEN_ARGUMENTS)!.cell.term)
    : evaluateList(cx, scope, given);
  cx.visit(scope, node);
  if (node.type === 'NewExpression') return forEachUsable(cx, callee, isFunction, (fn) => instantiate(cx, fn, args));
  const isPolymorphic = callee.kind === 'choice' && callee.options.every(isMethod);
  if (object.kind !== 'choice' || !key || !(isPolymorphic || (owned && isMethod(callee))))
    return invoke(cx, callee, args, object);
  // The method is compiled for each receiver alone.
  const methodOf = (option: Term): Term => getMember(cx, option, key, 'the object');
  return forEachUsable(
    cx,
    object,
    ({ kind }) => kind === 'object' || kind === 'captured' || kind === 'class',
    (option) => invoke(cx, methodOf(option), args, option),
  );
}

function isFunction({ kind }: Term): boolean {
  return kind === 'closure' || kind === 'builtin' || kind === 'class';
}

function isMethod(term: Term): boolean {
  return term.kind === 'closure' && term.scope.bindings.has(HOME);
}

/** `super(...arguments)`, which transpilers write for a derived class that has fields and no constructor. */
function passesArguments(scope: Scope, { callee, arguments: given }: js.CallExpression | js.NewExpression): boolean {
  const [only] = given;
  if (callee.type !== 'Super' || given.length !== 1 || only?.type !== 'SpreadElement') return false;
  return only.argument.type === 'Identifier' && only.argument.name === 'arguments' && !!scope.lookup(GIVEN_ARGUMENTS);
}

function instantiate(cx: Context, type: Term, args: readonly Term[]): Term {
  if (type.kind === 'class') return construct(cx, type, args);
  if (type.kind === 'builtin' && type.construct) return type.construct(args);
  return cx.fail(
    `Expected a class after \`new\`, got ${describe(type)}.`,
    "Write it with `class`, and set the build's target to ES2018 or later.",
  );
}

export function invoke(cx: Context, callee: Term, args: readonly Term[], self: Term = UNDEFINED): Term {
  if (callee.kind === 'choice') return forEachUsable(cx, callee, isFunction, (fn) => invoke(cx, fn, args, self));
  if (callee.kind === 'builtin' && callee.call) return callee.call(args, self);
  if (callee.kind === 'class') cx.fail('A class cannot be called.', 'Write `new` before it.');
  if (callee.kind !== 'closure')
    cx.fail(
      `Expected a function, got ${describe(callee)}.`,
      cx.spellings.misspeltMember() ?? 'Check for a misspelt method or a missing argument.',
    );
  refuseRecursion(cx, callee, args, self);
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
  noteTiledParameter(cx, callee, args);
  cx.calls.push({ callee, args, self });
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

function noteTiledParameter(cx: Context, { node, scope }: Closure, args: readonly Term[]): void {
  const k = args.findIndex((arg) => arg.kind === 'builtin' && arg.index);
  const given = node.params[k];
  // A helper may ignore it. The kernel is noted even then.
  if (k < 0 || (!given && cx.calls.length > 0)) return;
  const { start = 0, end = 0 } = (given?.type === 'AssignmentPattern' ? given.left : given) ?? {};
  const { source } = scope.unit;
  cx.spellings.noteTiledParameter(source.text.slice(start, end).replace(/\s+/g, ' '), positionOf(source, node));
}

/**
 * A higher-order helper may be entered again with other functions, as in `apply((x) => apply(g, x), y)`, and a method
 * on another object, as when a group of shapes holds a group.
 */
function refuseRecursion(cx: Context, callee: Closure, args: readonly Term[], self: Term): void {
  const identity = (term: Term | undefined): unknown =>
    term?.kind === 'closure' ? (term.original ?? term) : undefined;
  const repeats = cx.calls.some(
    (call) =>
      identity(call.callee) === identity(callee) &&
      !isPartOf(self, call.self) &&
      args.every((arg, k) => identity(arg) === identity(call.args[k])),
  );
  if (repeats)
    cx.fail(
      'This call is recursive, and the kernel language has no recursion.',
      'Write a loop, with a local array as a stack if need be.',
    );
}

/** Whether `part` is another captured object, or an older local one. Such recursion ends with the data. */
function isPartOf(part: Term, whole: Term): boolean {
  if (part.kind === 'captured') return whole.kind !== 'captured' || part.slot !== whole.slot;
  return part.kind === 'object' && whole.kind === 'object' && part.born < whole.born;
}
