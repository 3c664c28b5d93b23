// The passes that a kernel gets once, whatever it is launched over.
import {
  type Body,
  contains,
  countInstructions,
  isOutlined,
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
const INLINED_IN_FUNCTION = 300;

const prepared = /*#__PURE__*/ new WeakMap<IrFunction, IrFunction>();

function mayInline(callee: IrFunction, limit: number): boolean {
  return (
    !isOutlined(callee) &&
    countInstructions(callee.body) <= limit &&
    !contains(callee.body, ({ kind }) => kind === 'loop')
  );
}

/** In the math libraries, a branch that leads to a loop or to a large function is one that few arguments take. */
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
    result = outlineArms(inlined, isRare);
    prepared.set(fn, result);
  }
  return result;
}
