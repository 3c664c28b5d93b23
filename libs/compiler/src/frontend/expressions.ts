// Expressions, from syntax to terms.
import type * as js from 'acorn';
import { arithmetic, bitwise, logic } from './arithmetic.js';
import { bigintBinary, bigintUnary, mayBeBigint } from './bigint/syntax.js';
import { constantBigint } from './bigint/values.js';
import { globalNamed } from './builtins/globals.js';
import { evaluateCall, evaluateList } from './calls.js';
import { privateKey } from './class-members.js';
import { defineClass, hasMember, instanceOf, NEW_TARGET, SUPER_CALL } from './classes.js';
import { equality, forEachOption, toNumber } from './coercions.js';
import { choose, condition, perform, shortCircuit } from './conditions.js';
import type { Context } from './context.js';
import type { Target } from './flow.js';
import { constantNode } from './graph.js';
import { getMember, keysOf } from './members.js';
import { entryFor, failUnlisted, isCoverageCounter } from './names.js';
import { bind, locationOf } from './patterns.js';
import { evaluateMember, propertyKey } from './properties.js';
import { boolean, number, type Scope, type Term, UNDEFINED } from './terms.js';
import { refuse } from './unsupported.js';

export function evaluate(cx: Context, scope: Scope, node: js.AnyNode, chain?: Target): Term {
  cx.visit(scope, node);
  const { spellings } = cx;
  const at = scope.unit.isOpaque ? undefined : cx.at;
  switch (node.type) {
    case 'Literal':
      return literal(cx, node);
    case 'TemplateLiteral':
      return node.expressions.length === 0 ? { kind: 'string', text: node.quasis[0]!.value.cooked! } : refuse(cx, node);
    case 'Identifier':
    case 'ThisExpression': {
      const name = node.type === 'Identifier' ? node.name : 'this';
      const binding = scope.lookup(name);
      if (binding) return spellings.note(at, cx.read(binding.cell));
      return spellings.note(at, entryFor(scope, node) ?? globalNamed(cx, name) ?? failUnlisted(cx, scope, name));
    }
    case 'MemberExpression':
      return spellings.note(at, entryFor(scope, node) ?? evaluateMember(cx, scope, node, chain).member);
    case 'ChainExpression':
      return cx.block((end) => evaluate(cx, scope, node.expression, end));
    case 'CallExpression':
    case 'NewExpression':
      return spellings.note(at, entryFor(scope, node) ?? evaluateCall(cx, scope, node, chain));
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
      return cx.closure(scope, node);
    case 'ClassExpression':
    case 'ClassDeclaration':
      return defineClass(cx, scope, node);
    case 'Super':
      return scope.lookup(SUPER_CALL)?.cell.term ?? refuse(cx, node);
    case 'MetaProperty':
      return (node.meta.name === 'new' && scope.lookup(NEW_TARGET)?.cell.term) || refuse(cx, node);
    case 'PrivateIdentifier':
      return { kind: 'string', text: privateKey(scope, node) };
    case 'ArrayExpression':
      return cx.state.tuple(evaluateList(cx, scope, node.elements));
    case 'ObjectExpression':
      return objectLiteral(cx, scope, node);
    case 'SequenceExpression':
      for (const expression of node.expressions.slice(0, -1)) perform(cx, scope, expression);
      return evaluate(cx, scope, node.expressions.at(-1)!);
    case 'ConditionalExpression':
      return choose(
        cx,
        condition(cx, scope, node.test),
        () => evaluate(cx, scope, node.consequent),
        () => evaluate(cx, scope, node.alternate),
      );
    case 'LogicalExpression':
      return shortCircuit(cx, node.operator, evaluate(cx, scope, node.left), () => evaluate(cx, scope, node.right));
    case 'UnaryExpression':
      return unary(cx, scope, node);
    case 'BinaryExpression': {
      const [left, right] = [evaluate(cx, scope, node.left), evaluate(cx, scope, node.right)];
      cx.visit(scope, node);
      return binary(cx, node.operator, left, right);
    }
    case 'UpdateExpression':
      return isCoverageCounter(scope, node) ? UNDEFINED : update(cx, scope, node);
    case 'AssignmentExpression':
      return assignment(cx, scope, node);
    default:
      return refuse(cx, node);
  }
}

function literal(cx: Context, node: js.Literal): Term {
  const { value } = node;
  if (typeof value === 'number') return number(value);
  if (typeof value === 'boolean') return boolean(value);
  if (typeof value === 'string') return { kind: 'string', text: value };
  if (node.raw === 'null') return { kind: 'null' };
  if (typeof value === 'bigint') return constantBigint(cx, { value });
  return cx.fail('A kernel has no regular expressions.', 'Match text on the host.');
}

function objectLiteral(cx: Context, scope: Scope, node: js.ObjectExpression): Term {
  const fields = new Map<string, Term>();
  for (const property of node.properties) {
    cx.visit(scope, property);
    if (property.type === 'SpreadElement') {
      const source = evaluate(cx, scope, property.argument);
      for (const key of keysOf(cx, source)) fields.set(key, getMember(cx, source, { kind: 'string', text: key }, key));
    } else {
      const key = propertyKey(cx, scope, property);
      if (property.kind !== 'init' || key === '__proto__') {
        cx.fail(
          'In a kernel, an object literal has no accessors and no prototype.',
          'Use a field, a function or a class.',
        );
      }
      fields.set(key, evaluate(cx, scope, property.value));
    }
  }
  return cx.state.object(false, fields);
}

function unary(cx: Context, scope: Scope, node: js.UnaryExpression): Term {
  const { operator, argument } = node;
  if (operator === '!') return boolean(logic(cx, 'not', condition(cx, scope, argument)));
  if (operator === 'void') return (perform(cx, scope, argument), UNDEFINED);
  if (operator === 'delete')
    cx.fail('A kernel has no `delete` operator.', "Objects' shapes are fixed at compile time: make a new object.");
  const term = evaluate(cx, scope, argument);
  cx.visit(scope, node);
  if (operator === 'typeof') return forEachOption(cx, term, (option) => ({ kind: 'string', text: typeName(option) }));
  if (operator === '+') return number(toNumber(cx, term));
  const onNumber = (x: Term): Term =>
    number(operator === '-' ? arithmetic(cx, 'neg', toNumber(cx, x)) : bitwise(cx, '~', toNumber(cx, x)));
  return mayBeBigint(term) ? bigintUnary(cx, operator, term, onNumber) : onNumber(term);
}

function typeName(term: Term): string {
  if (term.kind === 'closure' || term.kind === 'class' || (term.kind === 'builtin' && (term.call ?? term.construct)))
    return 'function';
  return ['number', 'bigint', 'boolean', 'string', 'undefined'].includes(term.kind) ? term.kind : 'object';
}

const ARITHMETIC = { '+': 'add', '-': 'sub', '*': 'mul', '/': 'div', '%': 'rem', '**': 'pow' } as const;

function binary(cx: Context, operator: js.BinaryOperator, left: Term, right: Term): Term {
  if (operator === 'in') return hasMember(cx, left, right);
  if (operator === 'instanceof') return instanceOf(cx, left, right);
  if (operator === '==' || operator === '===' || operator === '!=' || operator === '!==') {
    const equal = equality(cx, left, right, operator.length === 2);
    return boolean(operator[0] === '=' ? equal : logic(cx, 'not', equal));
  }
  if (left.kind === 'string' && right.kind === 'string') {
    if (operator === '+') return { kind: 'string', text: left.text + right.text };
    // Minifiers write `typeof x === "undefined"` as `typeof x > "u"`.
    if (operator === '<' || operator === '>')
      return boolean(operator === '<' ? left.text < right.text : left.text > right.text);
  }
  if (mayBeBigint(left) || mayBeBigint(right))
    return bigintBinary(cx, operator, left, right, (a, b) => binary(cx, operator, a, b));
  const [a, b] = [toNumber(cx, left), toNumber(cx, right)];
  switch (operator) {
    case '<':
    case '<=':
      return boolean(arithmetic(cx, operator === '<' ? 'lt' : 'le', a, b));
    case '>':
    case '>=':
      return boolean(arithmetic(cx, operator === '>' ? 'lt' : 'le', b, a));
    case '&':
    case '|':
    case '^':
    case '<<':
    case '>>':
    case '>>>':
      return number(bitwise(cx, operator, a, b));
    default:
      return number(arithmetic(cx, ARITHMETIC[operator], a, b));
  }
}

function update(cx: Context, scope: Scope, node: js.UpdateExpression): Term {
  const location = locationOf(cx, scope, node.argument);
  const held = location.get();
  const before = mayBeBigint(held) ? held : number(toNumber(cx, held));
  cx.visit(scope, node);
  const step = (x: Term): Term =>
    number(arithmetic(cx, node.operator === '++' ? 'add' : 'sub', toNumber(cx, x), constantNode(1)));
  const after = bigintUnary(cx, node.operator, before, step);
  location.set(after);
  return node.prefix ? after : before;
}

function assignment(cx: Context, scope: Scope, node: js.AssignmentExpression): Term {
  const { left, right } = node;
  if (left.type !== 'Identifier' && left.type !== 'MemberExpression') {
    const term = evaluate(cx, scope, right);
    bind(cx, scope, left, term, false);
    return term;
  }
  const location = locationOf(cx, scope, left);
  const assign = (term: Term): Term => (location.set(term), term);
  const operator = node.operator.slice(0, -1);
  if (operator === '') return assign(evaluate(cx, scope, right));
  const before = location.get();
  if (operator === '&&' || operator === '||' || operator === '??') {
    return shortCircuit(cx, operator, before, () => assign(evaluate(cx, scope, right)));
  }
  const operand = evaluate(cx, scope, right);
  cx.visit(scope, node);
  return assign(binary(cx, operator as js.BinaryOperator, before, operand));
}
