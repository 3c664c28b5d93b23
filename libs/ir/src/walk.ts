// Traversals of a body, and the lists of what it uses.
import { childrenOf, operandsOf, resultsOf } from './kinds.js';
import type {
  Body,
  Buffer,
  Instruction,
  IrFunction,
  Label,
  ReadBuiltin,
  ReadParameter,
  Value,
  Variable,
} from './types.js';

/** Visits every instruction in program order, a parent before its children. It does not enter callees. */
export function walk(body: Body, visit: (instruction: Instruction) => void): void {
  for (const instruction of body) {
    visit(instruction);
    for (const child of childrenOf(instruction)) walk(child, visit);
  }
}

/** Whether any instruction of a body, at any depth, passes a test. */
export function contains(body: Body, test: (instruction: Instruction) => boolean): boolean {
  return body.some(
    (instruction) => test(instruction) || childrenOf(instruction).some((child) => contains(child, test)),
  );
}

export function countInstructions(body: Body): number {
  let count = 0;
  walk(body, () => count++);
  return count;
}

/** The instruction that defines each temp. */
export function definitionsOf(body: Body): Map<Value, Instruction> {
  const definitions = new Map<Value, Instruction>();
  walk(body, (instruction) => resultsOf(instruction).forEach((result) => definitions.set(result, instruction)));
  return definitions;
}

/** As `definitionsOf`, for the few temps that read a parameter or a built-in. */
export function inputsOf(body: Body): Map<Value, ReadParameter | ReadBuiltin> {
  const inputs = new Map<Value, ReadParameter | ReadBuiltin>();
  walk(body, (line) => (line.kind === 'parameter' || line.kind === 'builtin') && inputs.set(line.result, line));
  return inputs;
}

/** The values that each variable is set to. */
export function assignmentsOf(body: Body): Map<Variable, Value[]> {
  const assigned = new Map<Variable, Value[]>();
  walk(
    body,
    (set) =>
      set.kind === 'set' && (assigned.get(set.variable)?.push(set.value) ?? assigned.set(set.variable, [set.value])),
  );
  return assigned;
}

/** The variables that a body uses, in the order of their first use. */
export function variablesOf(body: Body): Variable[] {
  const found = new Set<Variable>();
  walk(body, (instruction) => 'variable' in instruction && found.add(instruction.variable));
  return [...found];
}

/** The buffers that a body accesses, in the order of their first use. */
export function buffersOf(body: Body): Buffer[] {
  const found = new Set<Buffer>();
  walk(body, (instruction) => 'access' in instruction && found.add(instruction.access.buffer));
  return [...found];
}

/** The temps and labels that a body uses, or that are among `results`, and that it does not define. */
export function freeNamesOf(body: Body, results: readonly Value[] = []): (Value | Label)[] {
  const [used, defined] = [new Set<Value | Label>(), new Set<Value | Label>()];
  walk(body, (instruction) => {
    for (const value of operandsOf(instruction)) used.add(value);
    for (const result of resultsOf(instruction)) defined.add(result);
    if ('label' in instruction) (instruction.kind === 'break' ? used : defined).add(instruction.label);
  });
  return [...used, ...results].filter((name) => name.kind !== 'constant' && !defined.has(name));
}

/** Every function that a body calls at any depth, callees before their callers. */
export function functionsOf(body: Body, found: Set<IrFunction> = new Set()): IrFunction[] {
  walk(body, (instruction) => {
    if (instruction.kind !== 'call' || found.has(instruction.callee)) return;
    functionsOf(instruction.callee.body, found);
    found.add(instruction.callee);
  });
  return [...found];
}

/** Numbers objects in the order they are first named, so that generated text is the same on every run. */
export function namer(prefix: string): (object: object) => string {
  const names = new Map<object, string>();
  return (object) => names.get(object) ?? names.set(object, `${prefix}${names.size}`).get(object)!;
}
