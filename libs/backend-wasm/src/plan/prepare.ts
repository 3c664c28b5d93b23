// The passes that a kernel gets once, whatever it is launched over.
import {
  type Body,
  contains,
  countInstructions,
  outlineArms,
  inlineCalls,
  inlineCallsInFunction,
  type IrFunction,
  rewrite,
  simplify,
  simplifyFunction,
} from '@tessamp/compiler/internal';

/** Only what is inlined into the kernel runs on vectors. */
const INLINED_IN_KERNEL = 600;
const KERNEL_BUDGET = 5000;
const INLINED_IN_FUNCTION = 120;

const prepared = /*#__PURE__*/ new WeakMap<IrFunction, IrFunction>();

const hasLoop = (body: Body): boolean => contains(body, ({ kind }) => kind === 'loop');

export function prepareBody(body: Body): Body {
  let budget = KERNEL_BUDGET;
  const fits = (callee: IrFunction): boolean => {
    const size = countInstructions(callee.body);
    return size <= INLINED_IN_KERNEL && !hasLoop(callee.body) && (budget -= size) >= 0;
  };
  return simplify(inlineCalls(withPreparedCallees(body), fits));
}

function withPreparedCallees(body: Body): Body {
  return rewrite(body, (call) => (call.kind === 'call' ? { ...call, callee: prepareFunction(call.callee) } : call));
}

function prepareFunction(fn: IrFunction): IrFunction {
  let result = prepared.get(fn);
  if (!result) {
    const isSmall = (callee: IrFunction): boolean =>
      countInstructions(callee.body) <= INLINED_IN_FUNCTION && !hasLoop(callee.body);
    const inlined = simplifyFunction(inlineCallsInFunction({ ...fn, body: withPreparedCallees(fn.body) }, isSmall));
    // In the math libraries, a loop under a branch is a path that few arguments take.
    result = outlineArms(inlined, hasLoop);
    prepared.set(fn, result);
  }
  return result;
}
