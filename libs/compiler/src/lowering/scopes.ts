// The last step of lowering: puts real values in the place of promised ones, and sends each temp that is used outside
// its own list, such as one computed in a loop and read after it, through a variable.
import { Builder, childrenOf, operandsOf, resultsOf } from '@tessamp/ir';
import type { Body, Instruction, Value, Variable } from '@tessamp/ir';
import { mapChildren, mapOperands } from '@tessamp/ir/internal';

export function repairScopes(
  body: Body,
  inputs: readonly Value[],
  results: readonly Value[],
  resolve: (value: Value) => Value,
  onCopy: (original: Instruction, copy: Instruction) => void,
): { body: Body; results: Value[] } {
  const inScope = new Set<Value>(inputs);
  const spills = new Map<Value, Variable>();
  const isOutside = (value: Value): boolean => value.kind === 'temp' && !inScope.has(value);
  const findEscapes = (list: Body, readAtEnd: readonly Value[] = []): void => {
    const note = (values: readonly Value[]): void => {
      for (const value of values.map(resolve).filter(isOutside)) spills.set(value, { type: value.type });
    };
    for (const instruction of list) {
      note(operandsOf(instruction));
      for (const child of childrenOf(instruction)) findEscapes(child);
      for (const result of resultsOf(instruction)) inScope.add(result);
    }
    note(readAtEnd);
    for (const result of list.flatMap(resultsOf)) inScope.delete(result);
  };
  findEscapes(body, results);

  const b = new Builder();
  const read = (promised: Value): Value => {
    const value = resolve(promised);
    return isOutside(value) ? b.get(spills.get(value)!) : value;
  };
  const copyList = (list: Body): void => {
    for (const instruction of list) {
      const copy = mapChildren(mapOperands(instruction, read), nested);
      onCopy(instruction, copy);
      b.emit(copy);
      for (const result of resultsOf(copy)) {
        inScope.add(result);
        if (spills.has(result)) b.set(spills.get(result)!, result);
      }
    }
  };
  const nested = (list: Body): Body => {
    const copy = b.collect(() => copyList(list));
    for (const result of list.flatMap(resultsOf)) inScope.delete(result);
    return copy;
  };
  copyList(body);
  return { results: results.map(read), body: b.body };
}
