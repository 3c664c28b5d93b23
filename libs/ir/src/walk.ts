// Generic traversal and copying, so that passes need not list every kind of instruction.
import { label, temp } from './builder.js';
import type { Access, Body, Buffer, Instruction, IrFunction, Label, Temp, Value, Variable } from './types.js';

const NONE: readonly never[] = [];

/** Visits every instruction in program order, a parent before its children. It does not enter callees. */
export function walk(body: Body, visit: (instruction: Instruction) => void): void {
  for (const instruction of body) {
    visit(instruction);
    for (const child of childrenOf(instruction)) walk(child, visit);
  }
}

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

export function childrenOf(instruction: Instruction): readonly Body[] {
  if (instruction.kind === 'if') return [instruction.then, instruction.else];
  return instruction.kind === 'loop' || instruction.kind === 'block' ? [instruction.body] : NONE;
}

export function mapChildren(instruction: Instruction, map: (body: Body) => Body): Instruction {
  if (instruction.kind === 'if') return { ...instruction, then: map(instruction.then), else: map(instruction.else) };
  if (instruction.kind !== 'loop' && instruction.kind !== 'block') return instruction;
  return { ...instruction, body: map(instruction.body) };
}

/** Replaces each instruction by a list, children first. */
export function rewrite(body: Body, replace: (instruction: Instruction) => Instruction | Body): Instruction[] {
  return body.flatMap((instruction) => replace(mapChildren(instruction, (child) => rewrite(child, replace))));
}

export function resultsOf(instruction: Instruction): readonly Temp[] {
  if (instruction.kind === 'call') return instruction.results;
  return 'result' in instruction && instruction.result ? [instruction.result] : NONE;
}

export function addressOperands({ offset, indices, lengths, strides }: Access): Value[] {
  return [offset, ...indices, ...lengths, ...strides];
}

/** What the instruction itself reads; its children's operands are their own. */
export function operandsOf(instruction: Instruction): readonly Value[] {
  switch (instruction.kind) {
    case 'op':
    case 'call':
    case 'report':
      return instruction.args;
    case 'set':
      return [instruction.value];
    case 'if':
      return [instruction.condition];
    case 'load':
      return addressOperands(instruction.access);
    case 'store':
      return [...addressOperands(instruction.access), instruction.value];
    case 'atomic':
      return [...addressOperands(instruction.access), ...instruction.args];
    default:
      return NONE;
  }
}

export function mapOperands(instruction: Instruction, map: (value: Value) => Value): Instruction {
  switch (instruction.kind) {
    case 'op':
    case 'call':
    case 'report':
      return { ...instruction, args: instruction.args.map(map) };
    case 'set':
      return { ...instruction, value: map(instruction.value) };
    case 'if':
      return { ...instruction, condition: map(instruction.condition) };
    case 'load':
      return { ...instruction, access: mapAccess(instruction.access, map) };
    case 'store':
      return { ...instruction, access: mapAccess(instruction.access, map), value: map(instruction.value) };
    case 'atomic':
      return { ...instruction, access: mapAccess(instruction.access, map), args: instruction.args.map(map) };
    default:
      return instruction;
  }
}

function mapAccess(access: Access, map: (value: Value) => Value): Access {
  return {
    ...access,
    offset: map(access.offset),
    indices: access.indices.map(map),
    lengths: access.lengths.map(map),
    strides: access.strides.map(map),
  };
}

/**
 * Copies a body with fresh temps and labels. `values` maps temps from outside it, and receives the copies of those
 * inside. Variables are shared with the original unless `variable` says otherwise.
 */
export function cloneBody(
  body: Body,
  values: Map<Value, Value> = new Map(),
  variable: (original: Variable) => Variable = (original) => original,
): Instruction[] {
  const labels = new Map<Label, Label>();
  const fresh = (original: Temp): Temp => {
    const copy = temp(original.type);
    values.set(original, copy);
    return copy;
  };
  const clone = (list: Body): Instruction[] =>
    list.map((original) => {
      let copy = mapOperands(original, (value) => values.get(value) ?? value);
      if (copy.kind === 'loop' || copy.kind === 'block') labels.set(copy.label, label());
      if ('label' in copy) copy = { ...copy, label: labels.get(copy.label) ?? copy.label };
      if ('variable' in copy) copy = { ...copy, variable: variable(copy.variable) };
      if ('result' in copy && copy.result) copy = { ...copy, result: fresh(copy.result) };
      if (copy.kind === 'call') copy = { ...copy, results: copy.results.map(fresh) };
      return mapChildren(copy, clone);
    });
  return clone(body);
}

/** The instruction that defines each temp. */
export function definitionsOf(body: Body): Map<Value, Instruction> {
  const definitions = new Map<Value, Instruction>();
  walk(body, (instruction) => resultsOf(instruction).forEach((result) => definitions.set(result, instruction)));
  return definitions;
}

export function variablesOf(body: Body): Variable[] {
  const found = new Set<Variable>();
  walk(body, (instruction) => 'variable' in instruction && found.add(instruction.variable));
  return [...found];
}

export function buffersOf(body: Body): Buffer[] {
  const found = new Set<Buffer>();
  walk(body, (instruction) => 'access' in instruction && found.add(instruction.access.buffer));
  return [...found];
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
