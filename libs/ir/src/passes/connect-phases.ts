// Carries each work-item's values from one phase of a tile to the next. What follows from the work-item's index is
// computed again, and the rest waits in tile memory, one element for each work-item.
import { variablesSetIn } from '../analysis/effects.js';
import { analyseLiveness } from '../analysis/liveness.js';
import { constant, elementAt, label, temp } from '../builder.js';
import { mapOperands, operandsOf, resultsOf } from '../kinds.js';
import { OPS } from '../ops.js';
import { redirectBreaks, Rewriter, type Rule, saveInVariables } from '../rewrite.js';
import { SCALARS, valueType } from '../scalars.js';
import type { Access, Body, Instruction, Label, LocalBuffer, Region, Temp, Value, Variable } from '../types.js';
import { variablesOf, walk } from '../walk.js';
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
  const builder: Rewriter = new Rewriter(
    (line) =>
      isPhase(line) ? visitPhase(line) : builder.descend(mapOperands(line, (value) => fetch(value, undefined))),
    'top-down',
  );

  function costOf(instruction: Instruction): number {
    if (instruction.kind === 'builtin') return 0;
    if (instruction.kind !== 'op') return Infinity;
    const own = OPS[instruction.op].slow ? 8 : 1;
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
    const own = new Rewriter(() => undefined, 'bottom-up', fetched).list(phase.body);
    for (const instruction of phase.body) {
      for (const result of resultsOf(instruction)) origins.set(result, { instruction, cost: costOf(instruction) });
    }
    return { ...phase, body: [...head, ...own] };
  }

  return saveInVariables(builder.list(body), carriers);
}

function spillVariables(
  body: Body,
  isPhase: (instruction: Instruction) => instruction is Region,
  tile: readonly number[],
): Body {
  const { before, after } = analyseLiveness(body);
  const buffers = new Map<Variable, LocalBuffer>();
  const builder: Rewriter = new Rewriter(spill, 'top-down');
  const integer = (value: number): Value => constant('i32', value);
  const perItem = new Set<Variable>();
  walk(body, (instruction) => isPhase(instruction) && variablesSetIn(instruction).forEach((set) => perItem.add(set)));

  function slot(variable: Variable, indices: readonly Value[]): Access {
    const element = SCALARS[variable.type].element;
    const length = tile.reduce((size, side) => size * side);
    const buffer = buffers.get(variable) ?? { space: 'tile', name: 'carried', element, length };
    buffers.set(variable, buffer);
    const strides = tile.map((_, d) => integer(tile.slice(d + 1).reduce((size, side) => size * side, 1)));
    return elementAt(buffer, element, indices[0]!, { indices, lengths: tile.map(integer), strides });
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
      const inner = label();
      builder.emit({ kind: 'block', label: inner, body: redirectBreaks(phase.body, [phase.label], inner) });
      for (const variable of variablesSetIn(phase)) {
        if (!after.get(phase)!.has(variable)) continue;
        const access = slot(variable, indices);
        builder.emit({
          kind: 'store',
          access,
          value: builder.convert(builder.get(variable), valueType(access.element)),
        });
      }
    });
  }

  function spill(instruction: Instruction, _: Rewriter, original: Instruction): ReturnType<Rule> {
    if (isPhase(original)) {
      // Not `simplify`, which would take a private array for this phase's own.
      const phase = removeDeadCode(numberValues({ body: tidyControlFlow(visitPhase(original)), results: [] }).body);
      return phase.length > 0 ? { ...original, body: phase } : [];
    }
    // The tile's own code reads only uniform values, so the first work-item's copy will do.
    const isSpilled = instruction.kind === 'get' && perItem.has(instruction.variable);
    return isSpilled ? reload(instruction.variable, Array<Value>(tile.length).fill(integer(0))) : undefined;
  }

  return builder.list(body);
}
