// Shader compilers nest whatever follows an early exit inside its `else`, and Mesa's software driver silently ignores
// conditions past a depth of 80. So a long run of exits, as from a large `switch`, becomes a tree of short runs.
import { escapingLabels } from '../analysis/effects.js';
import { label } from '../builder.js';
import { mapChildren, operandsOf, resultsOf } from '../kinds.js';
import { cloneBody } from '../rewrite.js';
import type { Body, Instruction, Value, Variable } from '../types.js';
import { walk } from '../walk.js';

const MAX_RUN = 12;

/** Wraps runs of instructions in loops that never repeat, until no list has more than `MAX_RUN` that may leave it. */
export function groupExits(body: Body): Body {
  let list: Body = body.map((instruction) => mapChildren(instruction, groupExits));
  for (;;) {
    const exits = list.flatMap((instruction, k) =>
      instruction.kind !== 'break' && escapingLabels([instruction]).length > 0 ? k : [],
    );
    if (exits.length <= MAX_RUN) return list;
    const ends = exits.filter((_, n) => n % MAX_RUN === MAX_RUN - 1).map((k) => k + 1);
    const lastUse = new Map<Value, number>();
    list.forEach((line, k) => walk([line], (inner) => operandsOf(inner).forEach((value) => lastUse.set(value, k))));
    const runs = ends.map((end, n) => enclose(list.slice(ends[n - 1], end), (value) => lastUse.get(value)! >= end));
    list = [...runs.flat(), ...list.slice(ends.at(-1))];
  }
}

/** The temps that are used after the run come out of it through variables. */
function enclose(run: Body, isUsedLater: (value: Value) => boolean): Instruction[] {
  const [copies, end] = [new Map<Value, Value>(), label()];
  const body = cloneBody(run, copies);
  const after: Instruction[] = [];
  for (const result of run.flatMap(resultsOf).filter(isUsedLater)) {
    const variable: Variable = { type: result.type };
    body.push({ kind: 'set', variable, value: copies.get(result)! });
    after.push({ kind: 'get', result, variable });
  }
  return [{ kind: 'loop', label: end, body: [...body, { kind: 'break', label: end }] }, ...after];
}
