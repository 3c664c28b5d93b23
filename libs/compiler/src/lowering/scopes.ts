// The last step of lowering: puts real values in the place of promised ones, and sends each temp that is used outside
// its own list, such as one computed in a loop and read after it, through a variable.
import { type Body, childrenOf, type Instruction, operandsOf, resultsOf, type Value, type Variable } from '@tessamp/ir';
import { mapOperands, Rewriter } from '@tessamp/ir/internal';

/** `onCopy` is told what became of each instruction. */
export function repairScopes(
  body: Body,
  inputs: readonly Value[],
  results: readonly Value[],
  resolve: (value: Value) => Value,
  onCopy: (original: Instruction, copy: Instruction) => void,
): { body: Body; results: Value[] } {
  const inScope = new Set<Value>(inputs);
  const spills = new Map<Value, Variable>();
  /** The operands that are out of scope where each instruction stands. */
  const escapes = new Map<Instruction | undefined, Value[]>();
  const note = (user: Instruction | undefined, values: readonly Value[]): void => {
    const outside = values.map(resolve).filter((value) => value.kind === 'temp' && !inScope.has(value));
    if (outside.length > 0) escapes.set(user, outside);
    for (const value of outside) spills.set(value, { type: value.type });
  };
  const findEscapes = (list: Body): void => {
    for (const instruction of list) {
      note(instruction, operandsOf(instruction));
      for (const child of childrenOf(instruction)) findEscapes(child);
      for (const result of resultsOf(instruction)) inScope.add(result);
    }
    if (list !== body) for (const result of list.flatMap(resultsOf)) inScope.delete(result);
  };
  findEscapes(body);
  note(undefined, results);

  const reader = (user: Instruction | undefined): ((promised: Value) => Value) => {
    if (!escapes.has(user)) return resolve;
    const reads = new Map(escapes.get(user)!.map((value) => [value, b.get(spills.get(value)!)]));
    return (promised) => reads.get(resolve(promised)) ?? resolve(promised);
  };
  const b: Rewriter = new Rewriter((instruction, _, original) => {
    const read = reader(original);
    const copy = operandsOf(instruction).some((value) => read(value) !== value)
      ? mapOperands(instruction, read)
      : instruction;
    onCopy(original, copy);
    b.emit(copy);
    for (const result of resultsOf(copy)) if (spills.has(result)) b.set(spills.get(result)!, result);
    return [];
  });
  b.append(body);
  return { results: results.map(reader(undefined)), body: b.body };
}
