// What a piece of code may change, and how it may end.
import { childrenOf, effectOf } from '../kinds.js';
import type { Body, Buffer, Instruction, Label, Variable } from '../types.js';
import { contains, walk } from '../walk.js';

const assigned = /*#__PURE__*/ new WeakMap<Instruction, ReadonlySet<Variable>>();

/** The variables set anywhere inside an `if` or a region. */
export function variablesSetIn(instruction: Instruction): ReadonlySet<Variable> {
  let found = assigned.get(instruction);
  if (!found) {
    const variables = new Set<Variable>();
    for (const child of childrenOf(instruction).flat()) {
      if (child.kind === 'set') variables.add(child.variable);
      else if (childrenOf(child).length > 0) variablesSetIn(child).forEach((variable) => variables.add(variable));
    }
    assigned.set(instruction, (found = variables));
  }
  return found;
}

export function writtenBuffers(body: Body): Set<Buffer> {
  const written = new Set<Buffer>();
  walk(body, (instruction) => {
    if ('access' in instruction && effectOf(instruction) === 'writes') written.add(instruction.access.buffer);
  });
  return written;
}

export function breaksTo(body: Body, label: Label): boolean {
  return contains(body, (instruction) => instruction.kind === 'break' && instruction.label === label);
}

/** The regions outside a body that it breaks to. */
export function escapingLabels(body: Body): Label[] {
  const [own, escaping] = [new Set<Label>(), new Set<Label>()];
  walk(body, (instruction) => {
    if ('label' in instruction && !own.has(instruction.label))
      (instruction.kind === 'break' ? escaping : own).add(instruction.label);
  });
  return [...escaping];
}

/** Whether control never reaches the end of the list. */
export function neverEnds(body: Body): boolean {
  const last = body.at(-1);
  if (last?.kind === 'if') return neverEnds(last.then) && neverEnds(last.else);
  return last?.kind === 'break';
}
