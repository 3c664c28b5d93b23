// Replaces a loop that runs a small, fixed number of times by that many copies of its body. Stencils then have
// constant offsets, and local arrays constant indices.
import { FAR_FROM_WRAPPING } from '../analysis/launch-facts.js';
import { analyseLoop, type Induction, strideOf } from '../analysis/loops.js';
import { evaluator } from '../ops.js';
import { cloneBody, rewrite } from '../rewrite.js';
import type { Body, Instruction, Label, Operation, Region, Value, Variable } from '../types.js';
import { verified } from '../verify.js';
import { contains, countInstructions, definitionsOf } from '../walk.js';

export interface UnrollOptions {
  readonly maxTrips: number;
  /** Instructions that one loop may grow to. */
  readonly maxSize: number;
  /** Loops whose counters and bounds are known not to wrap, so that `for (y = row - 1; y <= row + 1; y++)` counts. */
  readonly unwrapped: ReadonlySet<Label>;
}

/** Gives the body itself if nothing was unrolled. Otherwise it wants simplifying. */
export function unrollLoops(body: Body, { maxTrips, maxSize, unwrapped }: UnrollOptions): Body {
  const definitions = definitionsOf(body);
  let changed = false;

  /** A value as another, or nothing, plus a constant. */
  function split(value: Value): [base: Value | undefined, offset: number] {
    if (value.kind === 'constant') return [undefined, value.value];
    const sum = definitions.get(value);
    const offset = sum?.kind === 'op' && sum.op === 'add' ? sum.args[1]! : value;
    return sum?.kind === 'op' && offset.kind === 'constant' ? [sum.args[0], offset.value] : [value, 0];
  }

  /** Runs a counter that starts at a constant and is tested against one, whatever it steps by: `stride >>= 1`. */
  function countSteps({ op, args }: Operation, side: number, induction: Induction, first: Value): number | undefined {
    const [limit, { type }] = [args[1 - side]!, induction.variable];
    if (first.kind !== 'constant' || limit.kind !== 'constant' || induction.step.kind !== 'constant') return undefined;
    const [test, next] = [evaluator(op, args[0]!.type, 'bool'), evaluator(induction.op, type, type)];
    let trips = 0;
    for (let at = first.value; trips <= maxTrips; at = next(at, induction.step.value, 0), trips++)
      if (!(side === 0 ? test(at, limit.value, 0) : test(limit.value, at, 0))) break;
    return trips;
  }

  /** For a loop that starts by testing a counter, and steps it by a constant in each iteration. */
  function countTrips(loop: Region, earlier: Body): { trips: number; guard: number } | undefined {
    const { exit, inductions, variableOf } = analyseLoop(loop, definitions);
    const guard = loop.body.findIndex(({ kind }) => kind !== 'get' && kind !== 'op');
    if (!exit || exit.branch !== loop.body[guard] || exit.branch.then.length > 0 || exit.branch.else.length > 1)
      return undefined;
    const { op, args } = exit.test;
    for (const side of (op === 'lt' || op === 'le') && args[0]!.type === 'i32' ? [0, 1] : []) {
      const induction = inductions.get(variableOf(args[side]!)!);
      const [first, step] = [induction && earlier.findLast(setter(induction.variable)), strideOf(induction)];
      const isStepped = first?.kind === 'set' && step === undefined && induction!.current === args[side];
      const trips = isStepped ? countSteps(exit.test, side, induction!, first.value) : undefined;
      if (trips !== undefined) return { trips, guard };
      if (first?.kind !== 'set' || !step || step > 0 !== (side === 0)) continue;
      const [[start, from], [end, to]] = [split(first.value), split(args[1 - side]!)];
      const isNear = Math.abs(to - from) + Math.abs(step) < FAR_FROM_WRAPPING;
      const fixed = start ? isNear && unwrapped.has(loop.label) : Math.abs(to) + Math.abs(step) < 2 ** 31 - 1;
      if (induction!.current !== args[side] || start !== end || !fixed) continue;
      const distance = (to - from) / step;
      return { trips: Math.max(op === 'lt' ? Math.ceil(distance) : Math.floor(distance) + 1, 0), guard };
    }
    return undefined;
  }

  const unrolled = rewrite(body, (loop, b, original) => {
    if (loop.kind !== 'loop') return undefined;
    const { trips = Infinity, guard = 0 } = countTrips(original as Region, b.body) ?? {};
    if (trips > maxTrips || trips * countInstructions(loop.body) > maxSize) return undefined;
    if (loop.body.at(-1)!.kind === 'break' || contains(loop.body, ({ kind }) => kind === 'loop')) return undefined;
    changed = true;
    const copies = Array.from({ length: trips }, () => cloneBody(loop.body.toSpliced(guard, 1)));
    return { kind: 'block', label: loop.label, body: copies.flat() };
  });
  return changed ? verified('unrollLoops', body, unrolled) : body;
}

function setter(variable: Variable): (instruction: Instruction) => boolean {
  return (instruction) => contains([instruction], (inner) => inner.kind === 'set' && inner.variable === variable);
}
