// Gives a loop its own copy of a counter that is read after it, as in `while (j >= 0 && w[j] > x) j--`. Lanes that leave
// such a loop one by one end with different counts, but those still in it agree. So the copy is uniform, and what it
// indexes is one load in the place of a gather.
import { analyseDivergence } from '../analysis/divergence.js';
import { variablesSetIn } from '../analysis/effects.js';
import { recurrence, strideOf } from '../analysis/loops.js';
import { rewrite } from '../rewrite.js';
import type { Body, Instruction, Label, Region, Value, Variable } from '../types.js';
import { verified } from '../verify.js';
import { contains, definitionsOf, walk } from '../walk.js';

/** `along` is the dimension of the lanes. Gives the body itself if no counter gains. */
export function closeLoops(body: Body, along: number): Body {
  const [definitions, lanes] = [definitionsOf(body), analyseDivergence(body, { along })];

  function reads(index: Value, variable: Variable): boolean {
    const made = definitions.get(index);
    if (made?.kind === 'get') return made.variable === variable;
    const isSum = made?.kind === 'op' && (made.op === 'add' || made.op === 'sub');
    return isSum && made.args.some((term) => isRead(definitions.get(term), variable));
  }

  function isCounter(loop: Region, variable: Variable): boolean {
    const jumps = (line: Instruction): boolean =>
      line.kind === 'set' && line.variable === variable && !strideOf(recurrence(variable, line.value, definitions));
    const indexes = (line: Instruction): boolean =>
      'access' in line && line.access.indices.some((index) => reads(index, variable));
    return Number.isNaN(lanes.stepOf(variable)) && !contains(loop.body, jumps) && contains(loop.body, indexes);
  }

  const copies: Variable[] = [];
  const closed = rewrite(body, (loop, b, original) => {
    if (loop.kind !== 'loop' || !lanes.splits(loop.label)) return undefined;
    for (const variable of variablesSetIn(original)) {
      const first = b.body.findLast((line) => isSet(line, variable) || variablesSetIn(line).has(variable));
      if (first?.kind !== 'set' || Number.isNaN(lanes.stepOf(first.value)) || !isCounter(original as Region, variable))
        continue;
      const copy: Variable = { type: variable.type };
      copies.push(copy);
      b.set(copy, first.value);
      loop = withCopy(loop, variable, copy);
    }
    return loop;
  });
  if (copies.length === 0) return body;
  const { stepOf } = analyseDivergence(closed, { along });
  return copies.some((copy) => !Number.isNaN(stepOf(copy))) ? verified('closeLoops', body, closed) : body;
}

function isRead(line: Instruction | undefined, variable: Variable): boolean {
  return line?.kind === 'get' && line.variable === variable;
}

function isSet(line: Instruction, variable: Variable): boolean {
  return line.kind === 'set' && line.variable === variable;
}

/** The variable gets the copy's value on each way out. */
function withCopy(loop: Region, variable: Variable, copy: Variable): Region {
  const inner = new Set<Label>();
  walk(loop.body, (line) => (line.kind === 'loop' || line.kind === 'block') && inner.add(line.label));
  const body = rewrite(loop.body, (line, b) => {
    if ('variable' in line && line.variable === variable) return { ...line, variable: copy };
    if (line.kind === 'break' && !inner.has(line.label)) b.set(variable, b.get(copy));
    return undefined;
  });
  return { ...loop, body };
}
