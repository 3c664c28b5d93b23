// Flattens functions and all that they call into code for a register machine. No function is recursive, so each has
// registers of its own, above those of its callees.
import { constant } from '../builder.js';
import { unexpected } from '../kinds.js';
import { ALWAYS, type LeafInstruction, LinearCode, type Operand, type Step as LinearStep } from '../linear-code.js';
import type { IrFunction, Load, Operation, Store, Variable } from '../types.js';
import { functionsOf } from '../walk.js';

/** A `moveIf` copies its second operand only if its first is true. An access has one operand for its address. */
export type Action = 'move' | 'moveIf' | 'jump' | Operation | Load | Store;

/** It has at most one target and two operands. */
export type Step = LinearStep<Action>;

/** How a function is called: it returns by jumping to the step that `link` holds. */
interface Frame {
  readonly entry: number;
  readonly link: number;
  readonly parameters: readonly number[];
  readonly results: readonly Operand[];
  /** The first register that neither it nor its callees use. */
  readonly end: number;
}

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
  const halt: Step = { action: 'jump', targets: [], operands: [ALWAYS, constant('i32', HALT)] };
  const steps: Step[] = [halt];
  const frames = new Map<IrFunction, Frame>();
  const reserved = Math.max(...roots.flatMap(({ parameters, results }) => [parameters.length, results.length]));
  for (const fn of new Set(roots.flatMap((root) => [...functionsOf(root.body), root])))
    frames.set(fn, assembleFunction(fn, frames, steps, reserved));
  const entries = new Map<IrFunction, number>();
  const move = (target: number, source: Operand): void =>
    void steps.push({ action: 'move', targets: [target], operands: [source] });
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
  const link: Variable = { type: 'i32' };
  const code: LinearCode<Action> = new LinearCode(entry, [link, ...fn.parameters], flatten);
  let firstFree = reserved;

  function flatten(instruction: LeafInstruction): void {
    switch (instruction.kind) {
      case 'op': {
        const { op, args, result } = instruction;
        if (op !== 'select') return code.emit(instruction, [result], ...args);
        code.emit('move', [result], args[2]!);
        return code.emit('moveIf', [result], args[0]!, args[1]!);
      }
      case 'load':
        return code.emit(instruction, [instruction.result], code.addressOf(instruction.access));
      case 'store':
        return code.emit(instruction, [], code.addressOf(instruction.access), instruction.value);
      case 'call': {
        const callee = frames.get(instruction.callee)!;
        firstFree = Math.max(firstFree, callee.end);
        instruction.args.forEach((arg, k) => code.emit('move', [callee.parameters[k]!], arg));
        code.emit('move', [callee.link], { at: code.here + 2 });
        code.emit('jump', [], ALWAYS, { at: callee.entry });
        return instruction.results.forEach((result, k) => code.emit('move', [result], callee.results[k]!));
      }
      default:
        // A function is pure, and has no kernel around it.
        return unexpected(
          instruction.kind satisfies
            'parameter' | 'builtin' | 'atomic' | 'barrier' | 'fence' | 'collective' | 'intrinsic' | 'report',
        );
    }
  }

  code.append(fn.body);
  code.keep(fn.results);
  code.emit('jump', [], ALWAYS, link);
  const { steps: own, resolve, end } = code.allocate(firstFree);
  for (const step of own) steps.push(step);
  const parameters = fn.parameters.map(resolve) as number[];
  return { entry, link: resolve(link) as number, parameters, results: fn.results.map(resolve), end };
}
