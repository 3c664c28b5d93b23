// Replaces a loop that runs a small, fixed number of times by that many copies of its body. Stencils then have
// constant offsets, and local arrays constant indices.
import { breaksTo } from '../analysis/effects.js';
import { FAR_FROM_WRAPPING } from '../analysis/launch-facts.js';
import { mapChildren } from '../kinds.js';
import { cloneBody } from '../rewrite.js';
import { isInteger } from '../scalars.js';
import type { Body, Instruction, Label, Region, Value, Variable } from '../types.js';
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

  /** For a loop that starts by testing a counter, and ends each pass by adding a constant to it. */
  function shapeOf(loop: Region, before: Body): { trips: number; guard: Instruction } | undefined {
    const guard = loop.body.find((instruction) => !['get', 'op'].includes(instruction.kind));
    const exit =
      guard?.kind === 'if' && guard.then.length === 0 && guard.else.length === 1 && breaksTo(guard.else, loop.label);
    const test = exit && guard.else[0]!.kind === 'break' ? definitions.get(guard.condition) : undefined;
    if (test?.kind !== 'op' || (test.op !== 'lt' && test.op !== 'le') || test.args[0]!.type !== 'i32') return undefined;
    for (const side of [0, 1]) {
      const read = definitions.get(test.args[side]!);
      if (read?.kind !== 'get' || !isInteger(read.variable.type) || !loop.body.includes(read)) continue;
      const [first, next] = [before.findLast(setter(read.variable)), loop.body.filter(setter(read.variable))];
      if (first?.kind !== 'set' || next.length !== 1 || next[0]!.kind !== 'set') continue;
      const [[start, from], [end, to], [counter, step]] = [
        split(first.value),
        split(test.args[1 - side]!),
        split(next[0]!.value),
      ];
      const towards = side === 0 ? step > 0 : step < 0;
      const isNear = Math.abs(to - from) + Math.abs(step) < FAR_FROM_WRAPPING;
      const fixed = start ? isNear && unwrapped.has(loop.label) : Math.abs(to) + Math.abs(step) < 2 ** 31 - 1;
      if (counter !== read.result || start !== end || !towards || !fixed) continue;
      const distance = (to - from) / step;
      return { trips: Math.max(test.op === 'lt' ? Math.ceil(distance) : Math.floor(distance) + 1, 0), guard: guard! };
    }
    return undefined;
  }

  const visit = (list: Body): Body =>
    list.map((original, k) => {
      const loop = mapChildren(original, visit);
      if (loop.kind !== 'loop' || original.kind !== 'loop') return loop;
      const shape = shapeOf(original, list.slice(0, k));
      if (!shape || shape.trips > maxTrips || shape.trips * countInstructions(loop.body) > maxSize) return loop;
      if (loop.body.at(-1)!.kind === 'break' || contains(loop.body, ({ kind }) => kind === 'loop')) return loop;
      changed = true;
      const pass = loop.body.toSpliced(original.body.indexOf(shape.guard), 1);
      return {
        kind: 'block',
        label: loop.label,
        body: Array.from({ length: shape.trips }, () => cloneBody(pass)).flat(),
      };
    });
  const unrolled = visit(body);
  return changed ? verified('unrollLoops', body, unrolled) : body;
}

function setter(variable: Variable): (instruction: Instruction) => boolean {
  return (instruction) => contains([instruction], (inner) => inner.kind === 'set' && inner.variable === variable);
}
