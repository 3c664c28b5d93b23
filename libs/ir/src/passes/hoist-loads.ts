// Moves a load that a loop does not change to before the loop. It is made only if the first iteration would make it,
// since the proof that its index is in range may rest on the loop's test.
import { writtenBuffers } from '../analysis/effects.js';
import { constant } from '../builder.js';
import { effectOf, operandsOf, resultsOf } from '../kinds.js';
import { cloneBody, rewrite } from '../rewrite.js';
import type { Body, Instruction, Load, Region, Value, Variable } from '../types.js';
import { verified } from '../verify.js';
import { contains, definitionsOf } from '../walk.js';

/** It takes loops that start with their test. Gives the body itself if nothing changed. Otherwise it wants simplifying. */
export function hoistLoads(body: Body, wanted: (loop: Region, load: Load) => boolean): Body {
  const written = writtenBuffers(body);
  let changed = false;
  const hoisted = rewrite(body, (loop, b) => {
    if (loop.kind !== 'loop') return undefined;
    const guard = loop.body.findIndex(({ kind }) => kind !== 'get' && kind !== 'op');
    const test = loop.body[guard];
    if (test?.kind !== 'if' || test.then.length > 0 || test.else.at(-1)?.kind !== 'break') return undefined;

    const changing = new Set<Value>(definitionsOf(loop.body).keys());
    const [fixed, loads]: [Instruction[], Load[]] = [[], []];
    for (const line of loop.body) {
      if (line !== test && contains([line], mayLeave)) break;
      const isMovable = line.kind === 'op' || (line.kind === 'load' && !written.has(line.access.buffer));
      if (!isMovable || operandsOf(line).some((value) => changing.has(value))) continue;
      changing.delete(resultsOf(line)[0]!);
      fixed.push(line);
      if (line.kind === 'load' && wanted(loop, line)) loads.push(line);
    }
    if (loads.length === 0) return undefined;

    changed = true;
    const variables = loads.map(({ result: { type } }): Variable => ({ type }));
    for (const variable of variables) b.set(variable, constant(variable.type, 0));
    const [forTest, forLoads] = [new Map<Value, Value>(), new Map<Value, Value>()];
    for (const line of cloneBody(loop.body.slice(0, guard), forTest)) b.emit(line);
    b.if(forTest.get(test.condition) ?? test.condition, () => {
      for (const line of cloneBody(fixed, forLoads)) b.emit(line);
      loads.forEach(({ result }, k) => b.set(variables[k]!, forLoads.get(result)!));
    });
    const values = new Map<Instruction, Value>(loads.map((load, k) => [load, b.get(variables[k]!)]));
    return { ...loop, body: rewrite(loop.body, (_line, _b, original) => values.get(original)) };
  });
  return changed ? verified('hoistLoads', body, hoisted) : body;
}

function mayLeave(line: Instruction): boolean {
  return effectOf(line) === 'jumps' || effectOf(line) === 'exits' || ('access' in line && line.access.checked);
}
