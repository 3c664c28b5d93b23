// Moves a branch's arm into a function of its own, so that the code around it can be inlined without it.
import { variablesSetIn } from '../analysis/effects.js';
import { analyseLiveness } from '../analysis/liveness.js';
import { Builder, label, temp } from '../builder.js';
import { mapChildren } from '../kinds.js';
import { cloneBody, Rewriter, type Rule } from '../rewrite.js';
import type { Body, Instruction, IrFunction, Temp, Value, Variable } from '../types.js';
import { verified } from '../verify.js';
import { buffersOf, freeNamesOf, variablesOf, walk } from '../walk.js';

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
    if (!shouldOutline(arm)) return arm;
    const inputs = freeNamesOf(arm);
    if (!inputs.every((name) => name.kind !== 'label')) return arm;
    const arrays = buffersOf(arm).filter(({ space }) => space === 'private');
    if (!arrays.every((array) => isOwn(arm, (use) => 'access' in use && use.access.buffer === array))) return arm;
    const written = [...variablesSetIn({ kind: 'block', label: label(), body: arm })].filter((set) =>
      after.get(branch)!.has(set),
    );
    const read = variablesOf(arm).filter((variable) => before.get(branch)!.has(variable));
    return callTo(arm, inputs, read, written, fn.id);
  }

  const outlineBoth: Rule = (line, _, original) =>
    line.kind === 'if' ? mapChildren(line, (arm) => outline(arm, original)) : undefined;
  return verified('outlineArms', fn, new Rewriter(outlineBoth).function(fn));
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
