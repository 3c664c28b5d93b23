// Flattens a function and all that it calls into code for a register machine. No function is recursive, so each has
// registers of its own, above those of its callees.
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

/** A `jump` goes to its second operand unless its first is true. Accesses have one operand for their address. */
export type Action = 'move' | 'jump' | Operation | Load | Store;

/** The number of a register, or a constant. */
export type Operand = number | Constant;

export interface Step {
  readonly action: Action;
  readonly target: number;
  readonly operands: readonly Operand[];
}

/** How a function is called: it returns by jumping to the step that `link` holds. */
export interface Frame {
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

export function assemble(root: IrFunction): { steps: Step[]; frame: Frame } {
  const steps: Step[] = [];
  const frames = new Map<IrFunction, Frame>();
  for (const fn of [...functionsOf(root.body), root]) frames.set(fn, assembleFunction(fn, frames, steps));
  return { steps, frame: frames.get(root)! };
}

function assembleFunction(fn: IrFunction, frames: ReadonlyMap<IrFunction, Frame>, steps: Step[]): Frame {
  const entry = steps.length;
  const code: { action: Action; target: Symbolic | undefined; operands: Symbolic[] }[] = [];
  const lives = new Lives();
  const exits = new Map<Label, Mark>();
  const link: Variable = { type: 'i32' };
  const here = (): number => entry + code.length;
  let firstFree = 0;

  function emit(action: Action, target: Symbolic | undefined, ...operands: Symbolic[]): void {
    for (const operand of [...operands, target]) if (isName(operand)) lives.mention(operand, here());
    code.push({ action, target, operands });
  }

  function flatten(instruction: Instruction): void {
    switch (instruction.kind) {
      case 'op':
        return emit(instruction, instruction.result, ...instruction.args);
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
          instruction.kind satisfies 'parameter' | 'builtin' | 'atomic' | 'barrier' | 'fence' | 'intrinsic' | 'report',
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
      target: target === undefined ? -1 : (resolve(target) as number),
      operands: operands.map(resolve),
    });
  }
  const parameters = fn.parameters.map((parameter) => registers.get(parameter)!);
  return { entry, link: registers.get(link)!, parameters, results: fn.results.map(resolve), end };
}

function isName(operand: Symbolic | undefined): operand is Name {
  return typeof operand === 'object' && 'type' in operand && !('value' in operand);
}

/** The steps over which each name holds a value, and from those, its register. */
class Lives {
  readonly #spans = new Map<Name, { first: number; last: number }>();

  mention(name: Name, at: number): void {
    this.#spans.set(name, { first: this.#spans.get(name)?.first ?? at, last: at });
  }

  /** A variable that a loop mentions, or a temp that it brings in, must outlast every iteration. */
  repeat(start: number, end: number): void {
    for (const [name, span] of this.#spans) {
      if (span.last < start || ('kind' in name && span.first >= start)) continue;
      span.first = Math.min(span.first, start);
      span.last = end;
    }
  }

  allocate(firstFree: number): { registers: Map<Name, number>; end: number } {
    const registers = new Map<Name, number>();
    const busyUntil: number[] = [];
    for (const [name, { first, last }] of [...this.#spans].sort(([, a], [, b]) => a.first - b.first)) {
      const free = busyUntil.findIndex((until) => until < first);
      const slot = free < 0 ? busyUntil.length : free;
      busyUntil[slot] = last;
      registers.set(name, firstFree + slot);
    }
    return { registers, end: firstFree + busyUntil.length };
  }
}
