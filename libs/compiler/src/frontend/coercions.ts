// From a term to what an operation needs of it, with JavaScript's conversions where the kernel language has them.
import { escapeFormat } from '@tessamp/ir/internal';
import { arithmetic, ensure, every, logic, truthy } from './arithmetic.js';
import { compare, isNonzero } from './bigint/comparisons.js';
import { sameCaptured } from './columns.js';
import type { Context } from './context.js';
import { constantNode, type Node } from './graph.js';
import { sameSignature } from './shapes.js';
import {
  type Bigint,
  boolean,
  describe,
  isNullish,
  isScalar,
  number,
  type Scalar,
  type Term,
  UNREACHED,
} from './terms.js';

/** Applies `use` to a term, or to each option of a choice under its own branch. */
export function forEachOption(cx: Context, term: Term, use: (option: Term) => Term): Term {
  if (term.kind !== 'choice') return use(term);
  return chooseAmong(cx, term.selector, [...term.options.keys()], (k) => use(term.options[k]!));
}

/** Branches on which of `cases` the selector is. The last is assumed if no other matches. */
export function chooseAmong(cx: Context, selector: Node, cases: readonly number[], use: (k: number) => Term): Term {
  if (cases.length === 1) return use(cases[0]!);
  const half = cases.length >> 1;
  return cx.branch(
    arithmetic(cx, 'lt', selector, constantNode(cases[half]!)),
    () => chooseAmong(cx, selector, cases.slice(0, half), use),
    () => chooseAmong(cx, selector, cases.slice(half), use),
  );
}

/** As `forEachOption`, but an option that `accepts` rejects is a fault if the work-item really has it. */
export function forEachUsable(
  cx: Context,
  term: Term,
  accepts: (option: Term) => boolean,
  use: (option: Term) => Term,
): Term {
  if (term.kind !== 'choice') return use(term);
  const usable = [...term.options.keys()].filter((k) => accepts(term.options[k]!));
  if (usable.length === 0) return use(term.options[0]!);
  term.options.forEach((option, k) => {
    if (usable.includes(k)) return;
    const message = `A value is ${describe(option)} where it is used. Give it a value on every path that leads here.`;
    ensure(cx, arithmetic(cx, 'ne', term.selector, constantNode(k)), escapeFormat(message));
  });
  return chooseAmong(cx, term.selector, usable, (k) => use(term.options[k]!));
}

/** How to get a number out of something else. */
function remedyForNumber({ spellings }: Context, term: Term): string {
  const name = spellings.of(term);
  const remedies: Partial<Record<Term['kind'], string>> = {
    coordinates: `Take a component, as in \`${name}[0]\`, or use its methods, as in \`${name}.add(1)\`.`,
    vector: `Take a component, as in \`${name}.x\`, or use its methods, as in \`${name}.add(1)\`.`,
    bigint: `Convert it with \`Number(${name})\`.`,
    view: `Read an element with \`${name}${term.kind === 'view' && term.isTypedArray ? '[…]' : '.get(…)'}\`.`,
    string: 'Kernels have no strings, apart from debug formats and element types.',
    undefined: spellings.misspeltMember() ?? 'Check for a misspelt member, a missing argument or a missing `return`.',
  };
  if (term.kind === 'builtin' && term.index) return `Take a component, as in \`${name}.global[0]\`.`;
  return remedies[term.kind] ?? 'Pass a number.';
}

export function toNumber(cx: Context, term: Term): Node {
  const converted = forEachUsable(cx, term, isScalar, (option) => {
    if (option === UNREACHED) return number(0);
    if (!isScalar(option)) cx.fail(`Expected a number, got ${describe(option)}.`, remedyForNumber(cx, option));
    const { kind, node } = option;
    return number(kind === 'number' || node.op === 'constant' ? node : cx.emit({ op: 'cast', type: 'i32' }, node));
  });
  return (converted as Scalar).node;
}

function test(cx: Context, term: Term, holds: (option: Term) => Node | boolean): Node {
  return (forEachOption(cx, term, (option) => boolean(holds(option))) as Scalar).node;
}

export function toCondition(cx: Context, term: Term): Node {
  return test(cx, term, (option) => {
    if (isScalar(option)) return cx.decided(option.kind === 'boolean' ? option.node : truthy(cx, option.node));
    if (option.kind === 'bigint') return cx.decided(isNonzero(cx, option));
    return option.kind === 'string' ? option.text !== '' : !isNullish(option);
  });
}

export function testNullish(cx: Context, term: Term): Node {
  return test(cx, term, isNullish);
}

/** `===`, or `==` if `loose`. */
export function equality(cx: Context, left: Term, right: Term, loose: boolean): Node {
  return test(cx, left, (a) =>
    test(cx, right, (b) => {
      if (a === UNREACHED || b === UNREACHED) return false;
      if (isScalar(a) && isScalar(b)) {
        return (loose || a.kind === b.kind) && arithmetic(cx, 'eq', toNumber(cx, a), toNumber(cx, b));
      }
      if ([a, b].every((side) => side.kind === 'bigint' || isScalar(side))) {
        const operand = (side: Term): Bigint | Node => (side.kind === 'bigint' ? side : toNumber(cx, side));
        return (loose || a.kind === b.kind) && compare(cx, 'eq', operand(a), operand(b));
      }
      if (isNullish(a) || isNullish(b)) return loose ? isNullish(a) && isNullish(b) : a.kind === b.kind;
      if (a.kind === 'string' && b.kind === 'string') return sameSignature(a, b);
      const compound = [left, right].find(({ kind }) => kind === 'coordinates' || kind === 'view' || kind === 'vector');
      if (compound && [left, right].some(({ kind }) => kind === 'number')) {
        cx.fail(
          `This compares ${describe(compound)} with a number, and the two are never equal.`,
          remedyForNumber(cx, compound),
        );
      }
      if (!loose && [a, b].some((side) => isScalar(side) || ['string', 'bigint'].includes(side.kind))) return false;
      if (a.kind === 'captured' && b.kind === 'captured') return sameCaptured(cx, a, b);
      if (a.kind === 'class' && b.kind === 'class') return a === b;
      if ([a, b].some(({ kind }) => kind === 'captured') && [a, b].some(({ kind }) => kind === 'object')) return false;
      if (a.kind === 'object' && b.kind === 'object' && (a === b || (!a.isMerged && !b.isMerged))) return a === b;
      return cx.fail(
        `A kernel cannot compare ${describe(a)} with ${describe(b)}.`,
        'Compare numbers, or use `equals` on indices, extents and vectors.',
      );
    }),
  );
}

/** Whether `0 <= index < length` in every dimension. */
export function withinBounds(cx: Context, indices: readonly Node[], lengths: readonly Node[]): Node {
  const within = (index: Node, d: number): Node =>
    logic(cx, 'and', arithmetic(cx, 'le', constantNode(0), index), arithmetic(cx, 'lt', index, lengths[d]!));
  return every(cx, indices.map(within));
}
