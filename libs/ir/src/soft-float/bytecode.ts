// Flattens functions and all that they call into code for a register machine. No function is recursive, so each has
// registers of its own, above those of its callees.
import { LiveIntervals } from '../analysis/live-intervals.js';
import { Builder, constant } from '../builder.js';
import { unexpected } from '../kinds.js';
import type {
  Body,
  Constant,
  Instruction,
  IrFunction,
  Label,
  Load,
  Operation,
  Store,
  Temp,
  Value,
  Variable,
} from '../types.js';
import { functionsOf } from '../walk.js';

/**
 * A `jump` goes to its second operand unless its first is true, and a `moveIf` copies its second only if it is. An access
 * has one operand for its address.
 */
export type Action = 'move' | 'moveIf' | 'jump' | Operation | Load | Store;

/** The number of a register, or a constant. */
export type Operand = number | Constant;

export interface Step {
  readonly action: Action;
  readonly target: number | undefined;
  /** At most two. */
  readonly operands: readonly Operand[];
}

/** How a function is called: it returns by jumping to the step that `link` holds. */
interface Frame {
  readonly entry: number;
  readonly link: number;
  readonly parameters: readonly number[];
  readonly results: readonly Operand[];
  /** The first register that neither it nor its callees use. */
  readonly end: number;
}

/** A place in the code, which is known once it is reached. */
interface Mark {
  at: number;
}

type Name = Temp | Variable;
type Symbolic = Name | Operand | Mark;

const ALWAYS = /*#__PURE__*/ constant('bool', 0);

/** A function takes its arguments from the first registers, and leaves its results there. */
export interface Program {
  readonly steps: readonly Step[];
  /** The step at which each function starts. None starts at `HALT`. */
  readonly entries: ReadonlyMap<IrFunction, number>;
  readonly registers: number;
}

/** A jump to this step ends the run. */
export const HALT: number = 0;

export function assemble(roots: readonly IrFunction[]): Program {
  const halt: Step = { action: 'jump', target: undefined, operands: [ALWAYS, constant('i32', HALT)] };
  const steps: Step[] = [halt];
  const frames = new Map<IrFunction, Frame>();
  const reserved = Math.max(...roots.flatMap(({ parameters, results }) => [parameters.length, results.length]));
  for (const fn of new Set(roots.flatMap((root) => [...functionsOf(root.body), root])))
    frames.set(fn, assembleFunction(fn, frames, steps, reserved));
  const entries = new Map<IrFunction, number>();
  const move = (target: number, source: Operand): void =>
    void steps.push({ action: 'move', target, operands: [source] });
  for (const root of roots) {
    const { entry, link, parameters, results } = frames.get(root)!;
    entries.set(root, steps.length);
    parameters.forEach((parameter, k) => move(parameter, k));
    move(link, constant('i32', steps.length + 2));
    steps.push({ ...halt, operands: [ALWAYS, constant('i32', entry)] });
    results.forEach((result, k) => move(k, result));
    steps.push(halt);
  }
  return { steps, entries, registers: Math.max(...[...frames.values()].map(({ end }) => end)) };
}

function assembleFunction(
  fn: IrFunction,
  frames: ReadonlyMap<IrFunction, Frame>,
  steps: Step[],
  reserved: number,
): Frame {
  const entry = steps.length;
  const code: { action: Action; target: Symbolic | undefined; operands: Symbolic[] }[] = [];
  const lives = new LiveIntervals();
  const exits = new Map<Label, Mark>();
  const link: Variable = { type: 'i32' };
  const here = (): number => entry + code.length;
  let firstFree = reserved;

  function emit(action: Action, target: Symbolic | undefined, ...operands: Symbolic[]): void {
    for (const operand of [...operands, target]) if (isName(operand)) lives.mention(operand, here());
    code.push({ action, target, operands });
  }

  function flatten(instruction: Instruction): void {
    switch (instruction.kind) {
      case 'op': {
        const { op, args, result } = instruction;
        if (op !== 'select') return emit(instruction, result, ...args);
        emit('move', result, args[2]!);
        return emit('moveIf', result, args[0]!, args[1]!);
      }
      case 'get':
        return emit('move', instruction.result, instruction.variable);
      case 'set':
        return emit('move', instruction.variable, instruction.value);
      case 'load':
        return emit(instruction, instruction.result, addressOf(instruction));
      case 'store':
        return emit(instruction, undefined, addressOf(instruction), instruction.value);
      case 'break':
        return emit('jump', undefined, ALWAYS, exits.get(instruction.label)!);
      case 'call': {
        const callee = frames.get(instruction.callee)!;
        firstFree = Math.max(firstFree, callee.end);
        instruction.args.forEach((arg, k) => emit('move', callee.parameters[k]!, arg));
        emit('move', callee.link, { at: here() + 2 });
        emit('jump', undefined, ALWAYS, { at: callee.entry });
        return instruction.results.forEach((result, k) => emit('move', result, callee.results[k]!));
      }
      case 'if': {
        const [otherwise, end] = [{ at: 0 }, { at: 0 }];
        emit('jump', undefined, instruction.condition, otherwise);
        flattenAll(instruction.then);
        if (instruction.else.length > 0) emit('jump', undefined, ALWAYS, end);
        otherwise.at = here();
        flattenAll(instruction.else);
        end.at = here();
        return;
      }
      case 'loop':
      case 'block': {
        const [start, end] = [{ at: here() }, { at: 0 }];
        exits.set(instruction.label, end);
        flattenAll(instruction.body);
        if (instruction.kind === 'loop') {
          emit('jump', undefined, ALWAYS, start);
          lives.repeat(start.at, here());
        }
        end.at = here();
        return;
      }
      default:
        // A function is pure, and has no kernel around it.
        return unexpected(
          instruction.kind satisfies
            'parameter' | 'builtin' | 'atomic' | 'barrier' | 'fence' | 'collective' | 'intrinsic' | 'report',
        );
    }
  }

  function flattenAll(body: Body): void {
    body.forEach(flatten);
  }

  function addressOf({ access }: Load | Store): Value {
    const { indices, offset } = access;
    if (indices.length === 1 && offset.kind === 'constant' && offset.value === 0) return indices[0]!;
    const b = new Builder();
    const address = b.address(access);
    flattenAll(b.body);
    return address;
  }

  for (const name of [link, ...fn.parameters]) lives.mention(name, entry - 1);
  flattenAll(fn.body);
  for (const result of fn.results) if (isName(result)) lives.mention(result, here());
  emit('jump', undefined, ALWAYS, link);

  const { registers, end } = lives.allocate(firstFree);
  const resolve = (operand: Symbolic): Operand =>
    isName(operand)
      ? registers.get(operand)!
      : typeof operand === 'object' && 'at' in operand
        ? constant('i32', operand.at)
        : operand;
  for (const { action, target, operands } of code) {
    steps.push({
      action,
      target: target === undefined ? undefined : (resolve(target) as number),
      operands: operands.map(resolve),
    });
  }
  const parameters = fn.parameters.map((parameter) => registers.get(parameter)!);
  return { entry, link: registers.get(link)!, parameters, results: fn.results.map(resolve), end };
}

function isName(operand: Symbolic | undefined): operand is Name {
  return typeof operand === 'object' && 'type' in operand && !('value' in operand);
}
