// The one loop analysis: a loop's exit test and its induction variables. Unrolling, interleaving, counted loops in
// shaders and both range analyses start from it.
import type { OpName } from '../ops.js';
import { isInteger } from '../scalars.js';
import type { Body, If, Instruction, Operation, Region, Value, Variable } from '../types.js';
import { variablesSetIn } from './effects.js';
import type { Range } from './intervals.js';

type Definitions = ReadonlyMap<Value, Instruction>;

/** An integer variable that every iteration sets once, to `op(its value at the top, step)`. */
export interface Induction {
  readonly variable: Variable;
  readonly op: OpName;
  /** The temp that holds its value at the top. */
  readonly current: Value;
  readonly step: Value;
}

export interface Loop {
  /** What an iteration runs, in order, unless it leaves: the body, with the arm in which the exit test stays opened. */
  readonly spine: Body;
  /** The first branch that stays in the loop if an operation gives true, and otherwise leaves. */
  readonly exit: { readonly branch: If; readonly test: Operation } | undefined;
  readonly inductions: ReadonlyMap<Variable, Induction>;
  /** The variable that a temp of the spine was read from. */
  variableOf(value: Value): Variable | undefined;
}

export function analyseLoop({ body, label }: Region, definitions: Definitions): Loop {
  const leaves = (last: Instruction | undefined): boolean => last?.kind === 'break' && last.label === label;
  const branch = body.find((line): line is If => line.kind === 'if' && leaves(line.else.at(-1)));
  const test = branch && definitions.get(branch.condition);
  const spine = body.flatMap((line) => (line === branch ? [line, ...line.then] : line));
  const reads = new Map<Value, Variable>();
  /** Undefined for a variable that is set twice, or only on some paths. */
  const updates = new Map<Variable, Value | undefined>();
  for (const line of spine) {
    if (line.kind === 'get') reads.set(line.result, line.variable);
    else if (line.kind === 'set') updates.set(line.variable, updates.has(line.variable) ? undefined : line.value);
    else
      for (const variable of variablesSetIn(line === branch ? { ...line, then: [] } : line))
        updates.set(variable, undefined);
  }
  const inductions = new Map<Variable, Induction>();
  for (const [variable, value] of updates) {
    const induction = value && recurrence(variable, value, definitions);
    if (induction && reads.has(induction.current)) inductions.set(variable, induction);
  }
  const exit = branch && test?.kind === 'op' ? { branch, test } : undefined;
  return { spine, exit, inductions, variableOf: (value) => reads.get(value) };
}

/** How `value` follows from an earlier value of an integer variable, if one operation does that. */
export function recurrence(variable: Variable, value: Value, definitions: Definitions): Induction | undefined {
  const update = definitions.get(value);
  if (update?.kind !== 'op' || update.args.length !== 2 || !isInteger(variable.type)) return undefined;
  const [current, step] = update.args as [Value, Value];
  const read = definitions.get(current);
  return read?.kind === 'get' && read.variable === variable ? { variable, op: update.op, current, step } : undefined;
}

/** The constant that each iteration adds, if that is what it does. */
export function strideOf(induction: Induction | undefined): number | undefined {
  return induction?.op === 'add' && induction.step.kind === 'constant' ? induction.step.value : undefined;
}

/** An upper bound on a loop's iterations, from an induction's ranges in one that reaches the end of the body. */
export function tripCount(op: OpName, counter: Range, step: Range): number {
  if (op === 'add' || op === 'sub') {
    const [span, smallest] = [Math.max(counter.max - counter.min, 0), Math.max(step.min, -step.max)];
    const cannotWrapBack = span + Math.max(step.max, -step.min) < 2 ** 31;
    return smallest > 0 && cannotWrapBack ? Math.floor(span / smallest) + 1 : Infinity;
  }
  const shifts = (op === 'shl' || op === 'shr') && step.min > 0 && step.max < 32;
  const scales = shifts || ((op === 'mul' || op === 'div') && step.min > 1);
  const cannotWrap = op === 'shr' || op === 'div' || counter.max * (shifts ? 2 ** step.max : step.max) < 2 ** 31;
  return scales && cannotWrap && counter.min > 0 ? Math.log2(Math.max(counter.max, 1)) + 1 : Infinity;
}
