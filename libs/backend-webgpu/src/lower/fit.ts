// Legalizes a kernel in a form that WGSL and a driver's compiler can take. Drivers need time and memory that grow with
// the square of a shader's size, so a kernel that is too large for them, or for WGSL's limits, becomes bytecode.
import {
  type Body,
  childrenOf,
  contains,
  type Copies,
  type Features,
  type Instruction,
  legalize,
  rewrite,
} from '@tessamp/ir';
import { countInstructions, toBytecode } from '@tessamp/ir/internal';
import { sizeOf } from '../costs.js';
import { roomForArrays } from '../wgsl/local-arrays.js';
import { usesSubgroups } from '../wgsl/subgroups.js';
import { mergeExits } from './exits.js';

/** `lowerFailures` has dealt with the checked accesses. */
const FEATURES: Required<Features> = {
  binary64: false,
  calls: true,
  boundsChecks: true,
  bitOps: ['ctz', 'popcnt', 'reverse'],
  wideAtomics: false,
  fastArrays: true,
  labels: false,
};

/** WGSL guarantees 127 levels of braces, and Tint counts two for each `if` and `switch`. A loop may add one. */
const MAX_DEPTH = 59;

/** Sizes as `sizeOf` gives them. */
export interface SizeLimits {
  /** What is worth compiling for the work that the kernel has been given so far. */
  readonly now: number;
  readonly ever: number;
}

export interface Fitted {
  readonly body: Body;
  /** For bytecode, the size that the kernel would have if it were compiled. That is infinite if it never can be. */
  readonly compiledSize: number | undefined;
}

function depthOf(body: Body): number {
  return body.flatMap(childrenOf).reduce((deepest, child) => Math.max(deepest, 1 + depthOf(child)), 0);
}

export function fit(body: Body, copies: Copies, limits: SizeLimits): Fitted {
  const legal = (code: Body, chosen: Copies): Body => legalize({ body: code }, FEATURES, { copies: chosen }).body;
  const measure = (code: Body): number =>
    depthOf(code) <= MAX_DEPTH && roomForArrays(code) >= 0 ? sizeOf(code) : Infinity;
  const mustCompile = usesSubgroups(body);
  const few = mustCompile || countInstructions(body) <= limits.ever ? legal(mergeExits(body), 'few') : undefined;
  const size = few ? measure(few) : Infinity;
  if (size > limits.now && !mustCompile) {
    // The reports that are left are proved never to run.
    const isReport = (line: Instruction): boolean => line.kind === 'report';
    const plain = contains(body, isReport) ? rewrite(body, (line) => (isReport(line) ? [] : line)) : body;
    const bytecode = legal(toBytecode(plain, FEATURES), copies);
    // A kernel may be large only by the many different functions that it calls, and bytecode would need them all too.
    if (2 * sizeOf(bytecode) < size) return { body: bytecode, compiledSize: size <= limits.ever ? size : Infinity };
  }
  const copied = copies === 'few' ? undefined : legal(mergeExits(body), copies);
  return { body: copied && measure(copied) <= limits.ever ? copied : few!, compiledSize: undefined };
}
