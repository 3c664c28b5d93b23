// Turns a private array that is only ever indexed by constants into one variable for each element.
import { valueType } from '../ops.js';
import type { Access, Body, Buffer, Variable } from '../types.js';
import { rewrite, walk } from '../walk.js';

function constantAddress({ checked, element, offset, indices, strides }: Access): number {
  if (checked || valueType(element) !== element) return NaN;
  const [base, ...terms] = [offset, ...indices, ...strides].map((v) => (v.kind === 'constant' ? v.value : NaN));
  return indices.reduce((sum, _, d) => sum + terms[d]! * terms[indices.length + d]!, base!);
}

export function promoteArrays(body: Body): Body {
  const elements = new Map<Buffer, Variable[] | undefined>();
  walk(body, (instruction) => {
    if (!('access' in instruction) || instruction.access.buffer.space !== 'private') return;
    const { buffer } = instruction.access;
    if (Number.isNaN(constantAddress(instruction.access))) elements.set(buffer, undefined);
    else if (!elements.has(buffer)) elements.set(buffer, []);
  });
  if (![...elements.values()].some(Boolean)) return body;
  return rewrite(body, (instruction) => {
    if (instruction.kind !== 'load' && instruction.kind !== 'store') return instruction;
    const variables = elements.get(instruction.access.buffer);
    if (!variables) return instruction;
    const variable = (variables[constantAddress(instruction.access)] ??= {
      type: valueType(instruction.access.element),
    });
    return instruction.kind === 'load'
      ? { kind: 'get', result: instruction.result, variable }
      : { kind: 'set', variable, value: instruction.value };
  });
}
