// The passes that a kernel gets once, whatever it is launched over.
import { type Body, contains, inlineCalls, type IrFunction, rewrite, simplify } from '@tessamp/ir';
import {
  countInstructions,
  inlineCallsInFunction,
  outlineArms,
  simplifyFunction,
  unrollLoops,
} from '@tessamp/ir/internal';

/** Only what is inlined into the kernel runs on vectors. */
const INLINED_IN_KERNEL = 600;
const KERNEL_BUDGET = 5000;
const INLINED_IN_FUNCTION = 400;
/** A loop stops a function from being inlined. */
const UNROLLING = { maxTrips: 4, maxSize: 100, unwrapped: /*#__PURE__*/ new Set<never>() };

const prepared = /*#__PURE__*/ new WeakMap<IrFunction, IrFunction>();

function mayInline(callee: IrFunction, limit: number): boolean {
  return (
    !callee.rare && countInstructions(callee.body) <= limit && !contains(callee.body, ({ kind }) => kind === 'loop')
  );
}

/** In the math libraries, a branch that leads to a loop or to a call that was not inlined is one that few arguments take. */
function isRare(arm: Body): boolean {
  return countInstructions(arm) > 8 && arm.some(({ kind }) => kind === 'loop' || kind === 'call');
}

export function prepareBody(body: Body): Body {
  let budget = KERNEL_BUDGET;
  const fits = (callee: IrFunction): boolean =>
    mayInline(callee, INLINED_IN_KERNEL) && (budget -= countInstructions(callee.body)) >= 0;
  return simplify(inlineCalls(withPreparedCallees(body), fits));
}

function withPreparedCallees(body: Body): Body {
  return rewrite(body, (call) => (call.kind === 'call' ? { ...call, callee: prepareFunction(call.callee) } : call));
}

function prepareFunction(fn: IrFunction): IrFunction {
  let result = prepared.get(fn);
  if (!result) {
    const isSmall = (callee: IrFunction): boolean => mayInline(callee, INLINED_IN_FUNCTION);
    const inlined = simplifyFunction(inlineCallsInFunction({ ...fn, body: withPreparedCallees(fn.body) }, isSmall));
    const body = unrollLoops(inlined.body, UNROLLING);
    result = outlineArms(body === inlined.body ? inlined : simplifyFunction({ ...inlined, body }), isRare);
    prepared.set(fn, result);
  }
  return result;
}
