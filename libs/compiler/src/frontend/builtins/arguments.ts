// Checks on the arguments of built-in functions.
import type { ElementType } from '@tessamp/lang';
import { type Composite, isElementType, wideComposite } from '@tessamp/lang/internal';
import { wholeNumber } from '../arithmetic.js';
import { forEachUsable, toNumber } from '../coercions.js';
import type { Context } from '../context.js';
import type { Node } from '../graph.js';
import { elementsOf } from '../sequences.js';
import { describe, isNullish, isScalar, type Term } from '../terms.js';

export function expectCount(cx: Context, name: string, args: readonly Term[], count: number): void {
  if (args.length !== count) cx.fail(`\`${name}\` takes ${count} argument(s), got ${args.length}.`, 'Check the call.');
}

export function numbersOf(cx: Context, name: string, args: readonly Term[], count: number): Node[] {
  expectCount(cx, name, args, count);
  return args.map((arg) => toNumber(cx, arg));
}

export function elementTypeFrom(cx: Context, term: Term | undefined): ElementType | Composite {
  const composite = term?.kind === 'builtin' ? term.composite : term?.kind === 'string' && wideComposite(term.text);
  if (composite) return composite;
  if (term?.kind === 'string' && isElementType(term.text)) return term.text;
  const given = term?.kind === 'string' ? JSON.stringify(term.text) : term ? describe(term) : 'nothing';
  return cx.fail(
    `Expected an element type, got ${given}.`,
    "Use 'i32', 'u32', 'f32', 'f64', 'i8', 'u8', 'u8c', 'i16', 'u16', 'f16', 'i64', 'u64', a vector type or a struct.",
  );
}

/** Whole numbers, given one by one or as one index, extent, tiled index or array. `of` names what they address. */
export function componentsOf(cx: Context, args: readonly Term[], of: string, rank?: number): Node[] {
  let [first] = args;
  if (first?.kind === 'choice' && args.length === 1 && !first.options.some(isScalar)) {
    first = forEachUsable(
      cx,
      first,
      (option) => !isNullish(option),
      (option) => cx.state.tuple(elementsOf(cx, option)),
    );
  }
  const isSequence =
    args.length === 1 && first && ['coordinates', 'vector', 'object', 'captured', 'builtin'].includes(first.kind);
  const terms = isSequence ? elementsOf(cx, first!) : args;
  if (terms.length !== (rank ?? Math.max(terms.length, 1))) {
    cx.fail(
      `\`${of}\` takes ${rank ?? 'one or more'} coordinate(s), got ${terms.length}.`,
      'Give one number for each dimension, or an index of the same rank.',
    );
  }
  return terms.map((term) => wholeNumber(cx, toNumber(cx, term), of));
}
