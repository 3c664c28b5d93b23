// What a piece of code may change, and how it may end.
import type { Body, Buffer, Instruction, Label, Variable } from '../types.js';
import { childrenOf, contains, walk } from '../walk.js';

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
    if (instruction.kind === 'store' || instruction.kind === 'atomic') written.add(instruction.access.buffer);
  });
  return written;
}

export function breaksTo(body: Body, label: Label): boolean {
  return contains(body, (instruction) => instruction.kind === 'break' && instruction.label === label);
}

/** Whether a body breaks to a region outside itself. */
export function breaksOut(body: Body): boolean {
  const own = new Set<Label>();
  let found = false;
  walk(body, (instruction) => {
    if (instruction.kind === 'break') found ||= !own.has(instruction.label);
    else if ('label' in instruction) own.add(instruction.label);
  });
  return found;
}

/** Whether control never reaches the end of the list. */
export function neverEnds(body: Body): boolean {
  const last = body.at(-1);
  if (last?.kind === 'if') return neverEnds(last.then) && neverEnds(last.else);
  return last?.kind === 'break';
}
