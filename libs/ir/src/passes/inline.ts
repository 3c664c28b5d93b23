// Replaces calls by copies of their callees.
import type { Body, Buffer, Instruction, IrFunction, Value, Variable } from '../types.js';
import { cloneBody, mapChildren, mapOperands, rewrite } from '../walk.js';

/** Calls inside an inlined callee are inlined in turn. Callees that stay are left as they are. */
export function inlineCalls(body: Body, shouldInline: (callee: IrFunction) => boolean = () => true): Body {
  return inlineWithResults(body, [], shouldInline).body;
}

export function inlineCallsInFunction(fn: IrFunction, shouldInline: (callee: IrFunction) => boolean): IrFunction {
  return { ...fn, ...inlineWithResults(fn.body, fn.results, shouldInline) };
}

function inlineWithResults(
  body: Body,
  results: readonly Value[],
  shouldInline: (callee: IrFunction) => boolean,
): { body: Body; results: Value[] } {
  const replaced = new Map<Value, Value>();
  const current = (value: Value): Value => replaced.get(value) ?? value;
  const visit = (list: Body): Instruction[] =>
    list.flatMap((original) => {
      const instruction = mapOperands(original, current);
      if (instruction.kind !== 'call' || !shouldInline(instruction.callee)) return mapChildren(instruction, visit);
      const { callee, args } = instruction;
      const values = new Map<Value, Value>(callee.parameters.map((parameter, k) => [parameter, args[k]!]));
      const copy = visit(withOwnArrays(cloneBody(callee.body, values, copier<Variable>())));
      callee.results.forEach((result, k) =>
        replaced.set(instruction.results[k]!, current(values.get(result) ?? result)),
      );
      return copy;
    });
  return { body: visit(body), results: results.map(current) };
}

function copier<T extends object>(): (original: T) => T {
  const copies = new Map<T, T>();
  return (original) => copies.get(original) ?? copies.set(original, { ...original }).get(original)!;
}

function withOwnArrays(body: Body): Body {
  const copy = copier<Buffer>();
  return rewrite(body, (instruction) =>
    'access' in instruction && instruction.access.buffer.space === 'private'
      ? { ...instruction, access: { ...instruction.access, buffer: copy(instruction.access.buffer) } }
      : instruction,
  );
}
