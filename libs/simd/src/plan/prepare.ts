// The passes that a kernel gets once, whatever it is launched over.
import {
  type Body,
  contains,
  expandCollectives,
  type Features,
  inlineCalls,
  type IrFunction,
  type Kernel,
} from '@tessamp/ir';
import { countInstructions, inlineCallsInFunction, legalizeWithoutSoftFloat, mapCallees } from '@tessamp/ir/internal';
import { oncePerFunction, outlineArms, simplifyFunction, simplifyUnlessHuge, unrollLoops } from '@tessamp/ir/internal';

const FEATURES: Required<Features> = {
  binary64: true,
  calls: true,
  boundsChecks: true,
  bitOps: ['ctz', 'popcnt'],
  wideAtomics: true,
  fastArrays: true,
  labels: true,
};

/** Only what is inlined into the kernel runs on vectors. */
const INLINED_IN_KERNEL = 600;
const KERNEL_BUDGET = 5000;
const INLINED_IN_FUNCTION = 400;
/** A loop stops a function from being inlined. */
const UNROLLING = { maxTrips: 4, maxSize: 100, unwrapped: /*#__PURE__*/ new Set<never>() };

function mayInline(callee: IrFunction, limit: number): boolean {
  return (
    !callee.rare && countInstructions(callee.body) <= limit && !contains(callee.body, ({ kind }) => kind === 'loop')
  );
}

/** In the math libraries, a branch that leads to a loop or to a call that was not inlined is one that few arguments take. */
function isRare(arm: Body): boolean {
  return countInstructions(arm) > 8 && arm.some(({ kind }) => kind === 'loop' || kind === 'call');
}

export function prepareBody(kernel: Kernel, lanes: number): Body {
  let budget = KERNEL_BUDGET;
  const fits = (callee: IrFunction): boolean =>
    mayInline(callee, INLINED_IN_KERNEL) && (budget -= countInstructions(callee.body)) >= 0;
  return simplifyUnlessHuge(
    inlineCalls(
      mapCallees(
        legalizeWithoutSoftFloat(expandCollectives(kernel, { runsTilesSerially: true, lanes }), FEATURES).body,
        prepareFunction,
      ),
      fits,
    ),
  );
}

const prepareFunction = /*#__PURE__*/ oncePerFunction((fn): IrFunction => {
  const isSmall = (callee: IrFunction): boolean => mayInline(callee, INLINED_IN_FUNCTION);
  const inlined = simplifyFunction(
    inlineCallsInFunction({ ...fn, body: mapCallees(fn.body, prepareFunction) }, isSmall),
  );
  const body = unrollLoops(inlined.body, UNROLLING);
  return outlineArms(body === inlined.body ? inlined : simplifyFunction({ ...inlined, body }), isRare);
});
