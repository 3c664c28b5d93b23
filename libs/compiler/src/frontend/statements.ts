// Statements, from syntax to the flow graph.
import type * as js from 'acorn';
import { arithmetic } from './arithmetic.js';
import { equality, forEachUsable, toNumber } from './coercions.js';
import { condition, perform } from './conditions.js';
import type { Context } from './context.js';
import { assignedNames, namesIn } from './declarations.js';
import type { Target } from './flow.js';
import { constantNode } from './graph.js';
import { elementWithin, forEachIndex, loopLength } from './iteration.js';
import { bind, declare, early } from './patterns.js';
import { spelling } from './properties.js';
import { elementsOf } from './sequences.js';
import { MAX_UNROLLED } from './tables.js';
import { type Cell, isNullish, number, Scope, type Term, UNDEFINED } from './terms.js';
import { refuse } from './unsupported.js';

/** Where `return`, `break` and `continue` lead. */
export interface Jumps {
  readonly end: Target;
  readonly break?: Target;
  readonly continue?: Target;
  readonly labels: readonly { readonly name: string; readonly break: Target; readonly continue?: Target }[];
}

function declareLexical(cx: Context, scope: Scope, statements: readonly js.AnyNode[]): void {
  for (const statement of statements) {
    if (statement.type === 'FunctionDeclaration') {
      declare(cx, scope, statement.id!.name, false, cx.closure(scope, statement));
    } else if (statement.type === 'ClassDeclaration') {
      declare(cx, scope, statement.id!.name, false);
    } else if (statement.type === 'VariableDeclaration' && statement.kind !== 'var') {
      if (statement.kind !== 'let' && statement.kind !== 'const') {
        cx.visit(scope, statement);
        cx.fail('A kernel has nothing to dispose with `using`.', 'Declare it with `const`.');
      }
      const names = statement.declarations.flatMap(({ id }) => namesIn(id));
      for (const name of names) declare(cx, scope, name, statement.kind === 'const');
    }
  }
}

function inScope(cx: Context, outer: Scope, declarations: readonly js.AnyNode[], run: (scope: Scope) => void): void {
  const scope = new Scope(outer);
  declareLexical(cx, scope, declarations);
  run(scope);
  scope.end();
}

export function executeList(cx: Context, outer: Scope, statements: readonly js.AnyNode[], jumps: Jumps): void {
  inScope(cx, outer, statements, (scope) => executeEach(cx, scope, statements, jumps));
}

function executeEach(cx: Context, scope: Scope, statements: readonly js.AnyNode[], jumps: Jumps): void {
  for (const statement of statements) if (cx.reachable) execute(cx, scope, statement, jumps);
}

/** `names` are the labels on this statement. */
function execute(cx: Context, scope: Scope, node: js.AnyNode, jumps: Jumps, names: readonly string[] = []): void {
  cx.visit(scope, node);
  switch (node.type) {
    case 'EmptyStatement':
    case 'DebuggerStatement':
    case 'FunctionDeclaration':
      return;
    case 'ExpressionStatement':
      return perform(cx, scope, node.expression);
    case 'BlockStatement':
      return executeList(cx, scope, node.body, jumps);
    case 'VariableDeclaration':
      for (const { id, init } of node.declarations) {
        const isLexical = node.kind !== 'var';
        if (init || isLexical) bind(cx, scope, id, init ? cx.evaluate(scope, init) : UNDEFINED, isLexical);
      }
      return;
    case 'ClassDeclaration':
      return bind(cx, scope, node.id!, cx.evaluate(scope, node), true);
    case 'IfStatement': {
      const arm = (statement?: js.AnyNode | null) => (): void =>
        executeList(cx, scope, statement ? [statement] : [], jumps);
      return void cx.branch(condition(cx, scope, node.test), arm(node.consequent), arm(node.alternate));
    }
    case 'ReturnStatement':
      return cx.jump(jumps.end, node.argument ? cx.evaluate(scope, node.argument) : UNDEFINED);
    case 'BreakStatement':
    case 'ContinueStatement': {
      const owner = node.label ? jumps.labels.findLast(({ name }) => name === node.label!.name)! : jumps;
      return cx.jump(owner[node.type === 'BreakStatement' ? 'break' : 'continue']!);
    }
    case 'LabeledStatement': {
      const { name } = node.label;
      return void cx.block((end) =>
        execute(cx, scope, node.body, { ...jumps, labels: [...jumps.labels, { name, break: end }] }, [...names, name]),
      );
    }
    case 'SwitchStatement':
      return executeSwitch(cx, scope, node, jumps);
    case 'ForStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
      return executeLoop(cx, scope, node, jumps, names);
    case 'ForOfStatement':
      return executeForOf(cx, scope, node, jumps, names);
    default:
      return refuse(cx, node);
  }
}

function iterate(
  cx: Context,
  scope: Scope,
  body: js.AnyNode,
  jumps: Jumps,
  names: readonly string[],
  exit: Target,
): void {
  cx.block((next) => {
    const targets = { break: exit, continue: next };
    const labels = [...jumps.labels, ...names.map((name) => ({ name, ...targets }))];
    execute(cx, scope, body, { ...jumps, ...targets, labels });
  });
}

function assignedCells(scope: Scope, parts: readonly (js.AnyNode | null | undefined)[]): Cell[] {
  const names = new Set(parts.flatMap((part) => (part ? [...assignedNames(part)] : [])));
  return [...names].flatMap((name) => scope.lookup(name)?.cell ?? []);
}

/** Each iteration has its own copy of a `for` loop's variables, which only a closure can tell. */
function renewed(cx: Context, scope: Scope): Scope {
  if (!scope.isClosedOver) return scope;
  const copy = new Scope(scope.parent!);
  for (const [name, { cell, isConstant }] of scope.bindings) declare(cx, copy, name, isConstant, cell.term);
  return copy;
}

function executeLoop(
  cx: Context,
  outer: Scope,
  node: js.ForStatement | js.WhileStatement | js.DoWhileStatement,
  jumps: Jumps,
  names: readonly string[],
): void {
  const { init, update } = node.type === 'ForStatement' ? node : ({} as Partial<js.ForStatement>);
  inScope(cx, outer, init ? [init] : [], (first) => {
    if (init?.type === 'VariableDeclaration') execute(cx, first, init, jumps);
    else if (init) perform(cx, first, init);
    const scope = renewed(cx, first);
    const entryTest = node.type !== 'DoWhileStatement' && cx.environment.dropsDeadCode ? node.test : undefined;
    if (entryTest && cx.isRefuted(() => condition(cx, scope, entryTest))) return perform(cx, scope, entryTest);
    cx.visit(scope, node);
    cx.loop(assignedCells(scope, [node.test, update, node.body]), (exit) => {
      const test = (): void => void (node.test && cx.reachable && cx.jumpUnless(condition(cx, scope, node.test), exit));
      if (node.type !== 'DoWhileStatement') test();
      if (cx.reachable) iterate(cx, scope, node.body, jumps, names, exit);
      if (cx.reachable && update) {
        const next = renewed(cx, scope);
        perform(cx, next, update);
        for (const [name, { cell }] of scope.bindings) {
          const { term } = next.lookup(name)!.cell;
          if (term !== cell.term) cx.state.write(cell, term);
        }
      }
      if (node.type === 'DoWhileStatement') test();
    });
  });
}

function executeForOf(
  cx: Context,
  outer: Scope,
  node: js.ForOfStatement,
  jumps: Jumps,
  names: readonly string[],
): void {
  const { left, right, body } = node;
  const name = spelling(outer, right);
  const step = (element: Term, exit: Target): void =>
    inScope(cx, outer, [left], (scope) => {
      if (left.type === 'VariableDeclaration') bind(cx, scope, left.declarations[0]!.id, element, left.kind !== 'var');
      else bind(cx, scope, left, element, false);
      iterate(cx, scope, body, jumps, names, exit);
    });
  const loopOver = (given: Term): Term => {
    const iterator = given.kind === 'builtin' ? given.iterator : undefined;
    const sequence = iterator?.start() ?? given;
    const elements = iterator || loopLength(cx, sequence) ? [] : elementsOf(cx, sequence);
    const loops = elements.length > MAX_UNROLLED && elements.every(({ kind }) => kind === 'number');
    forEachIndex(cx, sequence, { loops, assigned: assignedCells(outer, [node]) }, (index, exit) =>
      step(iterator?.valueAt(index) ?? elementWithin(cx, sequence, index, name), exit),
    );
    return UNDEFINED;
  };
  const head = new Scope(outer);
  declareLexical(cx, head, [left]);
  forEachUsable(cx, cx.evaluate(head, right), (option) => !isNullish(option), loopOver);
}

/** A later case may be entered without passing an earlier one's declarations. */
function withoutDeclarations(cx: Context, outer: Scope, statements: readonly js.AnyNode[]): Scope {
  const names = statements.flatMap((statement) =>
    statement.type === 'VariableDeclaration' && statement.kind !== 'var'
      ? statement.declarations.flatMap(({ id }) => namesIn(id))
      : [],
  );
  const scope = names.length > 0 ? new Scope(outer) : outer;
  for (const name of names) declare(cx, scope, name, false, early(name, 'Declare it before the `switch`.'));
  return scope;
}

/** Finds the number of the case to enter, and then runs each body from that one on, until one breaks. */
function executeSwitch(cx: Context, outer: Scope, node: js.SwitchStatement, jumps: Jumps): void {
  const { cases } = node;
  const subject = cx.evaluate(outer, node.discriminant);
  inScope(
    cx,
    outer,
    cases.flatMap(({ consequent }) => consequent),
    (scope) => {
      const fallback = cases.findIndex(({ test }) => !test);
      const found = cx.block((end) => {
        cases.forEach(({ test }, k) => {
          if (!test || !cx.reachable) return;
          const candidate = cx.evaluate(scope, test);
          cx.visit(scope, node.discriminant);
          cx.branch(equality(cx, subject, candidate, false), () => cx.jump(end, number(k)));
        });
        return number(fallback < 0 ? cases.length : fallback);
      });
      const entry = toNumber(cx, found);
      let later = scope;
      cx.block((exit) =>
        cases.forEach(({ consequent }, k) => {
          if (consequent.length === 0 || !cx.reachable) return;
          cx.visit(scope, node.discriminant);
          const isCertain = fallback >= 0 && k === cases.length - 1;
          const enters = isCertain ? constantNode(1) : arithmetic(cx, 'le', entry, constantNode(k));
          cx.branch(enters, () => executeEach(cx, later, consequent, { ...jumps, break: exit }));
          later = withoutDeclarations(cx, later, consequent);
        }),
      );
    },
  );
}
