// Bigints as the rest of the front end meets them: among the operands of an operator, and in the global `BigInt`.
import { knownNumber } from '../arithmetic.js';
import { forEachUsable, toNumber } from '../coercions.js';
import type { Context } from '../context.js';
import { alternativesOf } from '../shapes.js';
import { type Bigint, boolean, type Builtin, describe, isScalar, number, type Term, UNDEFINED } from '../terms.js';
import { compare } from './comparisons.js';
import { operate, wrap } from './operators.js';
import { constantBigint, fromNumber, numberOf } from './values.js';

const isBigint = (term: Term): term is Bigint => term.kind === 'bigint';

export function mayBeBigint(term: Term): boolean {
  return alternativesOf(term).some(isBigint);
}

function forEachNumeric(cx: Context, term: Term, use: (option: Term) => Term): Term {
  return forEachUsable(cx, term, (option) => isBigint(option) || isScalar(option), use);
}

/** Applies `use` to a term that has to be a bigint. */
export function withBigint(cx: Context, term: Term, use: (value: Bigint) => Term): Term {
  return forEachUsable(cx, term, isBigint, (option) =>
    isBigint(option)
      ? use(option)
      : cx.fail(
          `Expected a bigint, got ${describe(option)}.`,
          'Convert it with `BigInt(…)`, or write a literal as `1n`.',
        ),
  );
}

/** Any operator but equality. `onNumbers` serves the paths on which neither operand is a bigint. */
export function bigintBinary(
  cx: Context,
  operator: string,
  left: Term,
  right: Term,
  onNumbers: (a: Term, b: Term) => Term,
): Term {
  const order = /^([<>])(=?)$/.exec(operator);
  const onOptions = (a: Term, b: Term): Term => {
    if (!isBigint(a) && !isBigint(b)) return onNumbers(a, b);
    if (!order) return withBigint(cx, a, (x) => withBigint(cx, b, (y) => operate(cx, operator, x, y)));
    const [x, y] = (order[1] === '<' ? [a, b] : [b, a]).map((side) => (isBigint(side) ? side : toNumber(cx, side)));
    return boolean(compare(cx, order[2] ? 'le' : 'lt', x!, y!));
  };
  return forEachNumeric(cx, left, (a) => forEachNumeric(cx, right, (b) => onOptions(a, b)));
}

const UNARY = { '-': ['-', 0n], '~': ['^', -1n], '++': ['+', 1n], '--': ['+', -1n] } as const;

/** Each is a binary operator with a constant on its left. */
export function bigintUnary(
  cx: Context,
  operator: keyof typeof UNARY,
  term: Term,
  onNumber: (option: Term) => Term,
): Term {
  const [binary, value] = UNARY[operator];
  return forEachNumeric(cx, term, (option) =>
    isBigint(option) ? operate(cx, binary, constantBigint(cx, { value }), option) : onNumber(option),
  );
}

/** `Number(term)`, which unlike arithmetic takes a bigint. */
export function convertToNumber(cx: Context, term: Term): Term {
  if (!mayBeBigint(term)) return number(toNumber(cx, term));
  return forEachNumeric(cx, term, (option) => number(isBigint(option) ? numberOf(cx, option) : toNumber(cx, option)));
}

function convertToBigint(cx: Context, term: Term): Term {
  if (term.kind !== 'string')
    return forEachNumeric(cx, term, (option) => (isBigint(option) ? option : fromNumber(cx, toNumber(cx, option))));
  // Code for engines without literals writes `BigInt('0x9e3779b97f4a7c15')`.
  if (!/^\s*([-+]?\d+|0x[\da-f]+|0o[0-7]+|0b[01]+)?\s*$/i.test(term.text))
    cx.fail(`\`BigInt\` expected the digits of a whole number, got ${JSON.stringify(term.text)}.`, 'Check the text.');
  return constantBigint(cx, { value: BigInt(term.text) });
}

/** What the global at a path such as `BigInt.asIntN` does when it is called. */
export function bigintFunction(cx: Context, path: string): Builtin['call'] {
  if (path === 'BigInt') return ([term = UNDEFINED]) => convertToBigint(cx, term);
  const name = path.slice('BigInt.'.length);
  if (name !== 'asIntN' && name !== 'asUintN') return undefined;
  return ([bits = UNDEFINED, term = UNDEFINED]) => {
    const count = Math.trunc(knownNumber(cx, toNumber(cx, bits), `The width in \`${path}\``));
    if (!Number.isSafeInteger(count) || count < 0)
      cx.fail(`\`${path}\` expected a width, got ${count}.`, 'Pass 0 or more.');
    return withBigint(cx, term, (value) => wrap(cx, name, count, value));
  };
}
