// The clean-up that every optimising back end starts with, and repeats after its own passes. It changes no result.
import type { Body, IrFunction } from '../types.js';
import { contains, countInstructions, rewrite } from '../walk.js';
import { tidyControlFlow } from './control-flow.js';
import { removeDeadCode } from './dead-code.js';
import { type Code, numberValues } from './number-values.js';
import { promoteArrays } from './promote-arrays.js';

/** Each round exposes work for the next, as a nested `&&` does. Real kernels settle in two or three. */
const MAX_ROUNDS = 6;

const simplified = /*#__PURE__*/ new WeakMap<IrFunction, IrFunction>();

/** Callees are simplified too, once each. */
export function simplify(body: Body): Body {
  return simplifyCode({ body, results: [] }).body;
}

export function simplifyFunction(fn: IrFunction): IrFunction {
  let result = simplified.get(fn);
  if (!result) {
    result = { ...fn, ...simplifyCode(fn) };
    simplified.set(fn, result).set(result, result);
  }
  return result;
}

function simplifyCode({ body, results }: Code): Code {
  if (contains(body, (instruction) => instruction.kind === 'call')) {
    body = rewrite(body, (call) => (call.kind === 'call' ? { ...call, callee: simplifyFunction(call.callee) } : call));
  }
  for (let round = 0, size = countInstructions(body); round < MAX_ROUNDS; round++) {
    ({ body, results } = numberValues({ body: promoteArrays(tidyControlFlow(body)), results }));
    body = removeDeadCode(body, results);
    const previous = size;
    size = countInstructions(body);
    if (size === previous && round > 0) break;
  }
  return { body, results };
}
