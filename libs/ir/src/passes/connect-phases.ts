// Carries each work-item's values from one phase of a tile to the next. What follows from the work-item's index is
// computed again, and the rest waits in tile memory, one element for each work-item.
import { variablesSetIn } from '../analysis/effects.js';
import { analyseLiveness } from '../analysis/liveness.js';
import { Builder, constant, temp } from '../builder.js';
import type { Access, Body, Instruction, Label, LocalBuffer, Region, Temp, Value, Variable } from '../types.js';
import { mapChildren, mapOperands, operandsOf, resultsOf, rewrite, variablesOf, walk } from '../walk.js';
import { tidyControlFlow } from './control-flow.js';
import { removeDeadCode } from './dead-code.js';
import { numberValues } from './number-values.js';

/** The most operations worth repeating in each phase to save a store and a load. */
const MAX_REPEATED = 12;

type Phases = { has(label: Label): boolean };

export function connectPhases(body: Body, phases: Phases, tile: readonly number[]): Body {
  const isPhase = (instruction: Instruction): instruction is Region =>
    instruction.kind === 'block' && phases.has(instruction.label);
  return spillVariables(carryTemps(body, isPhase), isPhase, tile);
}

/** Leaves no temp of a phase in use outside it. */
function carryTemps(body: Body, isPhase: (instruction: Instruction) => instruction is Region): Body {
  const origins = new Map<Value, { readonly instruction: Instruction; readonly cost: number }>();
  const carriers = new Map<Value, Variable>();
  const builder = new Builder();

  function costOf(instruction: Instruction): number {
    if (instruction.kind === 'builtin') return 0;
    if (instruction.kind !== 'op') return Infinity;
    const own = instruction.op === 'div' || instruction.op === 'rem' || instruction.op === 'sqrt' ? 8 : 1;
    return instruction.args.reduce((sum, arg) => sum + (origins.get(arg)?.cost ?? 0), own);
  }

  /** Emits what gives a value of an earlier phase here. */
  function fetch(value: Value, fetched: Map<Value, Value> | undefined): Value {
    const origin = origins.get(value);
    if (!origin) return value;
    let copy = fetched?.get(value);
    if (copy) return copy;
    if (fetched && origin.cost <= MAX_REPEATED) {
      const result = (copy = temp(value.type));
      builder.emit({ ...mapOperands(origin.instruction, (operand) => fetch(operand, fetched)), result } as Instruction);
    } else {
      if (!carriers.has(value)) carriers.set(value, { type: value.type });
      copy = builder.get(carriers.get(value)!);
    }
    fetched?.set(value, copy);
    return copy;
  }

  function visitPhase(phase: Region): Region {
    const fetched = new Map<Value, Value>();
    const head = builder.collect(() =>
      walk(phase.body, (instruction) => operandsOf(instruction).forEach((operand) => fetch(operand, fetched))),
    );
    const own = rewrite(phase.body, (instruction) => mapOperands(instruction, (value) => fetched.get(value) ?? value));
    for (const instruction of phase.body) {
      for (const result of resultsOf(instruction)) origins.set(result, { instruction, cost: costOf(instruction) });
    }
    return { ...phase, body: [...head, ...own] };
  }

  const visit = (list: Body): Body =>
    builder.collect(() => {
      for (const instruction of list) {
        if (isPhase(instruction)) builder.emit(visitPhase(instruction));
        else
          builder.emit(
            mapChildren(
              mapOperands(instruction, (value) => fetch(value, undefined)),
              visit,
            ),
          );
      }
    });

  return rewrite(visit(body), (instruction) => [
    instruction,
    ...resultsOf(instruction)
      .filter((value) => carriers.has(value))
      .map((value): Instruction => ({ kind: 'set', variable: carriers.get(value)!, value })),
  ]);
}

function spillVariables(
  body: Body,
  isPhase: (instruction: Instruction) => instruction is Region,
  tile: readonly number[],
): Body {
  const { before, after } = analyseLiveness(body);
  const buffers = new Map<Variable, LocalBuffer>();
  const builder = new Builder();
  const integer = (value: number): Value => constant('i32', value);
  const perItem = new Set<Variable>();
  walk(body, (instruction) => isPhase(instruction) && variablesSetIn(instruction).forEach((set) => perItem.add(set)));

  function slot(variable: Variable, indices: readonly Value[]): Access {
    const element = variable.type === 'bool' ? 'i32' : variable.type;
    const length = tile.reduce((size, side) => size * side);
    const buffer = buffers.get(variable) ?? { space: 'tile', name: 'carried', element, length };
    buffers.set(variable, buffer);
    const strides = tile.map((_, d) => integer(tile.slice(d + 1).reduce((size, side) => size * side, 1)));
    const position = { source: { text: '' }, start: 0, end: 0 };
    const layout = { offset: integer(0), indices, lengths: tile.map(integer), strides };
    return { buffer, element, ...layout, checked: false, name: buffer.name, position };
  }

  const reload = (variable: Variable, indices: readonly Value[]): Value =>
    builder.convert(builder.load(slot(variable, indices)), variable.type);

  function visitPhase(phase: Region): Body {
    return builder.collect(() => {
      const indices = tile.map((_, d): Temp => builder.builtin('local', d));
      for (const variable of variablesOf(phase.body)) {
        if (before.get(phase)!.has(variable)) builder.set(variable, reload(variable, indices));
      }
      // The inner block keeps a break to the phase's end from skipping the stores.
      const inner: Label = { kind: 'label' };
      const retarget = (instruction: Instruction): Instruction =>
        instruction.kind === 'break' && instruction.label === phase.label
          ? { kind: 'break', label: inner }
          : instruction;
      builder.emit({ kind: 'block', label: inner, body: rewrite(phase.body, retarget) });
      for (const variable of variablesSetIn(phase)) {
        if (!after.get(phase)!.has(variable)) continue;
        const access = slot(variable, indices);
        builder.emit({ kind: 'store', access, value: builder.convert(builder.get(variable), access.element as 'i32') });
      }
    });
  }

  const replaced = new Map<Value, Value>();
  const visit = (list: Body): Body =>
    builder.collect(() => {
      for (const original of list) {
        if (isPhase(original)) {
          // Not `simplify`, which would take a private array for this phase's own.
          const phase = removeDeadCode(numberValues({ body: tidyControlFlow(visitPhase(original)), results: [] }).body);
          if (phase.length > 0) builder.emit({ ...original, body: phase });
        } else if (original.kind === 'get' && perItem.has(original.variable)) {
          // The tile's own code reads only what all work-items agree on, so the first one speaks for all.
          replaced.set(
            original.result,
            reload(
              original.variable,
              tile.map(() => integer(0)),
            ),
          );
        } else
          builder.emit(
            mapChildren(
              mapOperands(original, (value) => replaced.get(value) ?? value),
              visit,
            ),
          );
      }
    });
  return visit(body);
}
