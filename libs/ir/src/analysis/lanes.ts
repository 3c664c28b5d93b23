// How values and control flow differ between neighbouring work-items that run in lock step, one to a lane.
import { operandsOf, resultsOf } from '../kinds.js';
import { isInteger } from '../scalars.js';
import type { Body, Instruction, Label, Operation, Value, Variable } from '../types.js';
import { analyseLiveness } from './liveness.js';

export interface Lanes {
  /**
   * What a value gains from one lane to the next, modulo 2^32: 0 if it is the same in all, and NaN if it follows no
   * such rule. A temp from outside the body has step 0.
   */
  stepOf(value: Value | Variable): number;
  /** Whether some lanes may leave a region while others stay in it. */
  splits(region: Label): boolean;
  /** Whether a `set` must spare the lanes that are not running, because they may yet read the variable. */
  spares(set: Instruction): boolean;
  /** Whether any branch may part the lanes. */
  readonly diverges: boolean;
}

/** An open `if` or region, with the variables live where its idle lanes will resume, if it has any. */
interface Frame {
  readonly label?: Label;
  readonly waiting: ReadonlySet<Variable> | undefined;
}

/** The lanes are consecutive along `dimension`. */
export function analyseLanes(body: Body, dimension: number): Lanes {
  const { before, after } = analyseLiveness(body);
  const steps = new Map<Value | Variable, number>();
  const split = new Set<Label>();
  const sparing = new Set<Instruction>();
  const frames: Frame[] = [];
  const stepOf = (value: Value | Variable): number => steps.get(value) ?? 0;
  let [changed, diverges] = [true, false];

  function resultStep(instruction: Instruction): number {
    if (instruction.kind === 'builtin') {
      return +(instruction.dimension === dimension && (instruction.name === 'global' || instruction.name === 'local'));
    }
    if (instruction.kind === 'get') return stepOf(instruction.variable);
    if (instruction.kind === 'atomic') return NaN;
    if (instruction.kind === 'load' && instruction.access.buffer.space === 'private') return NaN;
    if (operandsOf(instruction).every((value) => stepOf(value) === 0)) return 0;
    return instruction.kind === 'op' ? linearStep(instruction, instruction.args.map(stepOf)) : NaN;
  }

  function inside(frame: Frame, list: Body): void {
    frames.push(frame);
    visit(list);
    frames.pop();
  }

  function visit(list: Body): void {
    for (const instruction of list) {
      for (const result of resultsOf(instruction)) steps.set(result, resultStep(instruction));
      if (instruction.kind === 'set') {
        const { variable, value } = instruction;
        if (frames.some(({ waiting }) => waiting?.has(variable))) sparing.add(instruction);
        const known = steps.get(variable);
        const step = sparing.has(instruction) || (known ?? stepOf(value)) !== stepOf(value) ? NaN : stepOf(value);
        changed ||= !Object.is(step, known);
        steps.set(variable, step);
      } else if (instruction.kind === 'if') {
        const parts = stepOf(instruction.condition) !== 0;
        diverges ||= parts;
        // What is live before the `if` includes all that its second arm reads or passes on.
        inside({ waiting: parts ? before.get(instruction) : undefined }, instruction.then);
        inside({ waiting: parts ? after.get(instruction) : undefined }, instruction.else);
      } else if (instruction.kind === 'loop' || instruction.kind === 'block') {
        const { label } = instruction;
        inside({ label, waiting: split.has(label) ? after.get(instruction) : undefined }, instruction.body);
      } else if (instruction.kind === 'break') {
        const crossed = frames.slice(frames.findLastIndex(({ label }) => label === instruction.label));
        if (!crossed.slice(1).some(({ waiting }) => waiting)) continue;
        for (const { label } of crossed) {
          if (label && !split.has(label)) changed = !!split.add(label);
        }
      }
    }
  }

  while (changed) {
    changed = false;
    visit(body);
  }
  return { stepOf, splits: (region) => split.has(region), spares: (set) => sparing.has(set), diverges };
}

function linearStep({ op, args, result }: Operation, [a = NaN, b = 0]: number[]): number {
  if (!isInteger(result.type) || !isInteger(args[0]!.type) || Number.isNaN(a + b)) return NaN;
  if (op === 'add') return (a + b) | 0;
  if (op === 'sub') return (a - b) | 0;
  if (op === 'neg') return -a | 0;
  if (op === 'convert') return a;
  if (args[1]?.kind !== 'constant') return NaN;
  return op === 'mul' ? Math.imul(a, args[1].value) : op === 'shl' ? a << args[1].value : NaN;
}
