// The clean-up that every optimising back end starts with, and repeats after its own passes. It changes no result.
import { type Code, mapCallees } from '../rewrite.js';
import type { Body, IrFunction } from '../types.js';
import { countInstructions } from '../walk.js';
import { promoteArrays } from './arrays.js';
import { tidyControlFlow } from './control-flow.js';
import { removeDeadCode } from './dead-code.js';
import { numberValues } from './number-values.js';

/** Each round exposes work for the next, as a nested `&&` does. Real kernels settle in two or three. */
const MAX_ROUNDS = 6;
/** Past this many instructions the first round must do. Each further one takes seconds, and gains little. */
const HUGE = 50_000;
/** A shorter body cannot keep hundreds of values by sharing them. */
const LONG = 1000;
const SHORT_REACH = 64;

const simplified = /*#__PURE__*/ new WeakMap<IrFunction, IrFunction>();

/** Folds constants, shares equal values, flattens branches and drops dead code. Callees are simplified too, once each. */
export function simplify(body: Body): Body {
  return simplifyCode({ body, results: [] }).body;
}

/** For a target that needs no clean-up to be right. On a huge body even one round makes 300 MB of garbage. */
export function simplifyUnlessHuge(body: Body, reach?: number): Body {
  return countInstructions(body) > 2 * HUGE ? body : simplifyWithin(body, reach);
}

/** As `simplify`, with the `reach` of `numberValues`. */
export function simplifyWithin(body: Body, reach: number | undefined): Body {
  return simplifyCode({ body, results: [] }, reach).body;
}

/**
 * A shared value stays live up to its last use, and a target without fast arrays has nowhere to spill it. So there a long
 * body that reads the same 200 elements again and again must not keep them all.
 */
export function reachFor(body: Body, { fastArrays }: { readonly fastArrays?: boolean }): number {
  return !fastArrays && countInstructions(body) > LONG ? SHORT_REACH : Infinity;
}

export function simplifyFunction(fn: IrFunction): IrFunction {
  let result = simplified.get(fn);
  if (!result) {
    result = { ...fn, ...simplifyCode(fn) };
    simplified.set(fn, result).set(result, result);
  }
  return result;
}

function simplifyCode({ body, results }: Code, reach?: number): Code {
  body = mapCallees(body, simplifyFunction);
  for (let round = 0, size = countInstructions(body); round < MAX_ROUNDS; round++) {
    ({ body, results } = numberValues({ body: promoteArrays(tidyControlFlow(body)), results }, reach));
    body = removeDeadCode(body, results);
    const previous = size;
    size = countInstructions(body);
    if ((size === previous && round > 0) || size > HUGE) break;
  }
  return { body, results };
}
