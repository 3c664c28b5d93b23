// Removes what no effect depends on. Loops stay, since they may never end, and so do accesses that may fail.
import { childrenOf, effectOf, operandsOf, resultsOf } from '../kinds.js';
import { rewriteTopDown } from '../rewrite.js';
import type { Body, Instruction, Value, Variable } from '../types.js';
import { verified } from '../verify.js';

/** What holds an instruction. A pass may put one `set` or `break` object in several places, so there may be more. */
interface Parent {
  readonly instruction: Instruction;
  readonly next?: Parent;
}

function hasEffect(instruction: Instruction): boolean {
  const effect = effectOf(instruction);
  return effect === 'reads'
    ? 'access' in instruction && instruction.access.checked
    : effect !== 'none' && effect !== 'nests';
}

/** `results` are read after the body. */
export function removeDeadCode(body: Body, results: readonly Value[] = []): Body {
  const definitions = new Map<Value | Variable, Instruction>();
  const assignments = new Map<Value | Variable, Instruction[]>();
  const parents = new Map<Instruction, Parent>();
  const work: Instruction[] = [];
  const index = (list: Body, parent?: Parent): void => {
    for (const instruction of list) {
      if (parent)
        parents.set(instruction, parents.has(instruction) ? { ...parent, next: parents.get(instruction)! } : parent);
      for (const result of resultsOf(instruction)) definitions.set(result, instruction);
      if (instruction.kind === 'set' && !assignments.get(instruction.variable)?.push(instruction))
        assignments.set(instruction.variable, [instruction]);
      if (hasEffect(instruction)) work.push(instruction);
      for (const child of childrenOf(instruction)) index(child, { instruction });
    }
  };
  index(body);

  const needed = new Set<Instruction>();
  /** What is needed leaves the two maps. */
  const need = (read: Value | Variable): void => {
    const definition = definitions.get(read);
    if (definition) work.push(definition);
    else for (const assignment of assignments.get(read) ?? []) work.push(assignment);
    (definition ? definitions : assignments).delete(read);
  };
  results.forEach(need);
  for (let instruction = work.pop(); instruction; instruction = work.pop()) {
    if (needed.has(instruction)) continue;
    needed.add(instruction);
    operandsOf(instruction).forEach(need);
    if (instruction.kind === 'get') need(instruction.variable);
    for (let parent = parents.get(instruction); parent; parent = parent.next) work.push(parent.instruction);
  }

  const swept = rewriteTopDown(body, (instruction) => {
    if (!needed.has(instruction)) return [];
    const isUnread =
      instruction.kind === 'atomic' && instruction.result && resultsOf(instruction).every((r) => definitions.has(r));
    return isUnread ? { ...instruction, result: undefined, ...(instruction.high && { high: undefined }) } : undefined;
  });
  return verified('removeDeadCode', { body, results }, { body: swept, results }).body;
}
