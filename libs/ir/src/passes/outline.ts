// Moves a branch's arm into a function of its own, so that the code around it can be inlined without it.
import { breaksOut, variablesSetIn } from '../analysis/effects.js';
import { analyseLiveness } from '../analysis/liveness.js';
import { Builder, label, temp } from '../builder.js';
import type { Body, Instruction, IrFunction, Temp, Value, Variable } from '../types.js';
import { buffersOf, cloneBody, mapChildren, operandsOf, resultsOf, variablesOf, walk } from '../walk.js';

/** Inner arms are offered to `shouldOutline` first. An arm that breaks out, or shares a local array, stays. */
export function outlineArms(fn: IrFunction, shouldOutline: (arm: Body) => boolean): IrFunction {
  const count = (body: Body, test: (instruction: Instruction) => boolean): number => {
    let found = 0;
    walk(body, (instruction) => test(instruction) && found++);
    return found;
  };
  const isOwn = (arm: Body, uses: (instruction: Instruction) => boolean): boolean =>
    count(arm, uses) === count(fn.body, uses);
  const { before, after } = analyseLiveness(fn.body);

  function outline(arm: Body, branch: Instruction): Body {
    if (!shouldOutline(arm) || breaksOut(arm)) return arm;
    const [defined, inputs] = [new Set<Value>(), new Set<Value>()];
    walk(arm, (instruction) => {
      for (const value of operandsOf(instruction)) if (value.kind === 'temp' && !defined.has(value)) inputs.add(value);
      for (const result of resultsOf(instruction)) defined.add(result);
    });
    const arrays = buffersOf(arm).filter(({ space }) => space === 'private');
    if (!arrays.every((array) => isOwn(arm, (use) => 'access' in use && use.access.buffer === array))) return arm;
    const written = [...variablesSetIn({ kind: 'block', label: label(), body: arm })].filter((set) =>
      after.get(branch)!.has(set),
    );
    const read = variablesOf(arm).filter((variable) => before.get(branch)!.has(variable));
    return callTo(arm, [...inputs], read, written, fn.id);
  }

  const visit = (list: Body): Body =>
    list.map((line) => mapChildren(line, (child) => (line.kind === 'if' ? outline(visit(child), line) : visit(child))));
  return { ...fn, body: visit(fn.body) };
}

function callTo(
  arm: Body,
  inputs: readonly Value[],
  read: readonly Variable[],
  written: readonly Variable[],
  id: string,
): Body {
  const builder = new Builder();
  const parameters = [...inputs, ...read].map(({ type }): Temp => temp(type));
  let results: Value[] = [];
  const body = builder.collect(() => {
    read.forEach((variable, k) => builder.set(variable, parameters[inputs.length + k]!));
    cloneBody(arm, new Map(inputs.map((input, k) => [input, parameters[k]!]))).forEach((copy) => builder.emit(copy));
    results = written.map((variable) => builder.get(variable));
  });
  const args = [...inputs, ...read.map((variable) => builder.get(variable))];
  builder
    .call({ id: `${id} (rare cases)`, parameters, body, results, rare: true }, args)
    .forEach((result, k) => builder.set(written[k]!, result));
  return builder.body;
}
