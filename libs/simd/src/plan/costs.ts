// Estimates what a body costs as scalar code and on vectors along one dimension, in simple instructions.
import { childrenOf, isFloat, isInteger, operandsOf, resultsOf } from '@tessamp/ir';
import type { Access, Body, Instruction, Operation, Value } from '@tessamp/ir';
import { analyseDivergence, countInstructions, type Divergence, OPS } from '@tessamp/ir/internal';
import type { Tuning } from '../target.js';

/** How the lanes' elements lie. */
export type Pattern = 'uniform' | 'consecutive' | 'strided' | 'scattered';

export interface Estimate {
  readonly lanes: Divergence;
  /** Both are for one vector of work-items. */
  readonly scalar: number;
  readonly vector: number;
}

/** How often a loop is taken to run, for want of knowing. */
export const LOOP_WEIGHT = 8;
const LOOP_OVERHEAD = 3;
/** Scalar code mispredicts a branch that parts neighbours, and vectors wait for the slowest lane of a loop. */
const MISPREDICTION = 3;
const WAITING = 1.4;
/** Where each work-item walks its own run of an array, scalar code has the prefetcher on its side. For each lane. */
const OWN_RUN = 4;
/** How often an arm that calls a large function is taken to run. */
const RARE_ARM = 0.1;

const ACCESS_COST = 1.5;

export function patternOf({ buffer, offset, indices, strides }: Access, lanes: Divergence): Pattern {
  const steps = [offset, ...indices].map(lanes.stepOf);
  if (steps.some(Number.isNaN) || strides.some((stride) => lanes.stepOf(stride) !== 0)) return 'scattered';
  const [last] = steps.splice(-1);
  if (steps.some((step) => step !== 0)) return 'strided';
  if (buffer.space === 'private') return last === 0 ? 'consecutive' : 'strided';
  return last === 0 ? 'uniform' : last === 1 ? 'consecutive' : 'strided';
}

function scalarCost(instruction: Instruction): number {
  switch (instruction.kind) {
    case 'op': {
      const { op, args, result } = instruction;
      if (op === 'convert') return isFloat(args[0]!.type) && isInteger(result.type) ? 8 : +isFloat(result.type);
      if (OPS[op].slow) return 10;
      return op === 'select' || op === 'min' || op === 'max' ? 2 : 1;
    }
    case 'load':
    case 'store':
      return instruction.access.checked ? 3 : 2;
    case 'atomic':
      return instruction.access.checked ? 5 : 4;
    case 'call':
      return Math.min(countInstructions(instruction.callee.body), 200);
    default:
      return instruction.kind === 'if' ? 1 : 0;
  }
}

function operationFactor({ op, args, result }: Operation, lanes: Divergence, tuning: Tuning): number {
  const byUniform = args.length > 1 && lanes.stepOf(args[1]!) === 0;
  if (op === 'clz' || op === 'ctz' || op === 'popcnt') return 7;
  if ((op === 'shl' || op === 'shr') && !byUniform) return tuning.shiftsByLane ? 2 : op === 'shl' ? 12 : 18;
  if (op === 'mulHi') return 7;
  if (isInteger(result.type) && (op === 'div' || op === 'rem')) return byUniform ? 1.5 : 3;
  return result.type === 'f64' || args[0]!.type === 'f64' ? 2 : 1;
}

function vectorCost(instruction: Instruction, lanes: Divergence, width: number, tuning: Tuning): number {
  const scalar = scalarCost(instruction);
  if (instruction.kind === 'atomic') return width * (scalar + 1);
  if ('access' in instruction) {
    const pattern = patternOf(instruction.access, lanes);
    const eachLane = pattern === 'strided' ? tuning.stridedCost : pattern === 'scattered' ? tuning.scatteredCost : 0;
    return (eachLane * width || ACCESS_COST) + (instruction.access.checked ? (pattern === 'scattered' ? 3 : 1) : 0);
  }
  if ([...operandsOf(instruction), ...resultsOf(instruction)].every((value) => lanes.stepOf(value) === 0))
    return scalar;
  if (instruction.kind === 'op') return scalar * operationFactor(instruction, lanes, tuning);
  if (instruction.kind === 'set') return +lanes.isMasked(instruction) * 3;
  return instruction.kind === 'call' ? width * (scalar + 4) : 4 * scalar;
}

export function estimate(body: Body, along: number, width: number, tuning: Tuning): Estimate {
  const lanes = analyseDivergence(body, { along });
  const counters = new Set<Value>();
  let [scalar, vector] = [width * LOOP_OVERHEAD, LOOP_OVERHEAD];
  const visit = (list: Body, scalarWeight: number, vectorWeight: number): void => {
    for (const instruction of list) {
      const { kind } = instruction;
      const parts = kind === 'if' && lanes.stepOf(instruction.condition) !== 0;
      if (kind === 'get' && Number.isNaN(lanes.stepOf(instruction.result))) counters.add(instruction.result);
      const walks =
        kind === 'load' &&
        instruction.access.buffer.space === 'global' &&
        counters.has(instruction.access.indices.at(-1)!);
      scalar += width * scalarWeight * (scalarCost(instruction) + (parts ? MISPREDICTION : 0));
      // Calls are made only for the lanes that are running.
      vector +=
        (kind === 'call' ? scalarWeight : vectorWeight) *
        (vectorCost(instruction, lanes, width, tuning) + (walks ? OWN_RUN * width : 0));
      const repeats = kind === 'loop' ? LOOP_WEIGHT : 1;
      const waits = kind === 'loop' && lanes.splits(instruction.label) ? WAITING : 1;
      for (const child of childrenOf(instruction)) {
        const share = kind !== 'if' ? 1 : child.some((line) => line.kind === 'call') ? RARE_ARM : 0.5;
        visit(child, scalarWeight * repeats * share, vectorWeight * repeats * waits * share * (parts ? 1.6 : 1));
      }
    }
  };
  visit(body, 1, 1);
  return { lanes, scalar, vector };
}
