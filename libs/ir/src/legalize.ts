// Rewrites a kernel for a target that lacks some of what the IR has. A target states its features, and this file
// alone knows which passes make up for each, and in which order.
import type { BitOp } from './ops.js';
import { expandArrays, expandArraysInFunction } from './passes/arrays.js';
import { expandBitOps } from './passes/bit-ops.js';
import { expandBoundsChecks } from './passes/bounds-checks.js';
import { expandCollectives } from './passes/collectives.js';
import { inlineCalls, inlineCallsInFunction } from './passes/inline.js';
import { removeLabels } from './passes/remove-labels.js';
import { reachFor, simplifyWithin } from './passes/simplify.js';
import { splitWideAtomics } from './passes/wide-atomics.js';
import { mapCallees, oncePerFunction } from './rewrite.js';
import { isSoftFloat } from './soft-float/recipes.js';
import { softenDoubles, type SoftFloatOptions } from './soft-float/soften.js';
import type { Body, IrFunction, Kernel } from './types.js';

/** What a target has. A feature that is left out is lacking, so a back end keeps working when the IR gains one. */
export interface Features {
  /**
   * Arithmetic on `f64`. Without it, that is done in integers, and an `f64` only holds bits: it is loaded, stored, passed
   * and selected, and `highBits`, `lowBits` and `fromBits` are its only operations.
   */
  readonly binary64?: boolean;
  /** Any others are made of shifts and masks. */
  readonly bitOps?: readonly BitOp[];
  /** Atomics on `f64` and 64-bit integers. Without it, integer sums whose results are unused work, and the rest is refused. */
  readonly wideAtomics?: boolean;
  /** Without it, every call is inlined. A function is asked about each callee, once the callee's own calls are inlined. */
  readonly calls?: boolean | ((callee: IrFunction) => boolean);
  /** Checked accesses. Without it, each becomes a branch to a `fault` report, and then an unchecked access. */
  readonly boundsChecks?: boolean;
  /**
   * Private and constant arrays that cost about what variables do. Without it, small ones become variables and selects,
   * and a long body shares equal values only where they are close together.
   */
  readonly fastArrays?: boolean;
  /** Without it, there is no `block`, and every `break` leaves its innermost `loop`. */
  readonly labels?: boolean;
}

/** Gives a kernel that computes the same, and uses only these features. So do the functions that it calls. */
export function legalize<K extends Pick<Kernel, 'body'>>(
  kernel: K,
  features: Features,
  softFloat: SoftFloatOptions = {},
): K {
  const options = { registers: features.fastArrays ? 'kernel' : 'variables', ...softFloat } as const;
  return legalizeWithoutSoftFloat(kernel, features, (body) => softenDoubles(body, options));
}

/** Targets that have binary64 call this directly, and give no `soften`, so that bundlers can drop the software routines. */
export function legalizeWithoutSoftFloat<K extends Pick<Kernel, 'body'>>(
  kernel: K,
  features: Features,
  soften?: (body: Body) => Body,
): K {
  const { binary64, calls, boundsChecks, fastArrays, labels } = features;
  let body = expandBitOps(expandCollectives(kernel).body, features.bitOps ?? []);
  if (!features.wideAtomics) body = splitWideAtomics(body);
  if (!binary64) body = soften!(body);
  if (calls !== true) body = inlineCalls(mapCallees(body, selfContained), (callee) => !(calls && calls(callee)));
  if (!binary64 || calls !== true) body = simplifyWithin(body, reachFor(kernel.body, features));
  if (!boundsChecks) body = expandBoundsChecks(body);
  if (!fastArrays) body = expandArrays(body);
  if (!labels) body = withoutLabels(body);
  return body === kernel.body ? kernel : { ...kernel, body };
}

const selfContained = /*#__PURE__*/ oncePerFunction((fn) => {
  const flat = inlineCallsInFunction(fn, () => true);
  // Software binary64 has chosen the form of its arrays already.
  return isSoftFloat(fn) ? flat : expandArraysInFunction(flat);
});

function withoutLabels(body: Body): Body {
  return mapCallees(removeLabels(body), functionWithoutLabels);
}

const functionWithoutLabels = /*#__PURE__*/ oncePerFunction((fn): IrFunction => ({
  ...fn,
  body: withoutLabels(fn.body),
}));
