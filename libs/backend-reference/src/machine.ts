// Runs one work-item's steps. Which work-item runs, and when, is the business of execution.ts.
import { deliverReport, evaluator, MAX_PRINTED_LINES, type Report } from '@tessamp/ir';
import type { KernelError } from '@tessamp/lang';
import { writeDebug } from '@tessamp/lang/internal';
import type { Checker } from './checker.js';
import type { Messages } from './messages.js';
import type { Places } from './places.js';
import type * as codes from './program.js';
import type { Bound, Program } from './program.js';

type Shortcut = typeof codes.SHORTCUTS;

const MIN_NORMAL = 2 ** -126;

export class Machine {
  /** The running work-item, and its next step. */
  item = 0;
  next = 0;
  /** The steps left before `run` pauses. */
  fuel = 0;
  /** The first `direct3dErrorf`, which fails the launch and does not stop it. */
  reported: KernelError | undefined = undefined;
  droppedLines = 0;

  private readonly program: Program;
  private readonly registers: Float64Array;
  private readonly checker: Checker;
  private readonly messages: Messages;
  private readonly warned: Places;
  /** Which audits need no second warning. */
  private readonly silenced: Uint8Array;
  private printedLines = 0;

  constructor(program: Program, registers: Float64Array, checker: Checker, messages: Messages, warned: Places) {
    this.program = program;
    this.registers = registers;
    this.checker = checker;
    this.messages = messages;
    this.warned = warned;
    this.silenced = new Uint8Array(program.audits.length);
  }

  /** Runs until the work-item has passed a barrier or its end, and says whether it got there on the fuel it had. */
  run(): boolean {
    const { registers: r, checker, program } = this;
    const { steps } = program;
    let { next, fuel } = this;
    let arrived = false;
    while (!arrived && fuel-- > 0) {
      const step = steps[next++]!;
      // V8 makes a jump table only of literal cases.
      switch (step.code) {
        case 0 satisfies typeof codes.MOVE:
          r[step.result] = r[step.a]!;
          break;
        case 1 satisfies typeof codes.EVALUATE:
          r[step.result] = step.evaluate!(r[step.a]!, r[step.b]!, r[step.c]!);
          break;
        case 2 satisfies typeof codes.AUDIT:
          this.audit(step.a, step.result);
          break;
        case 3 satisfies typeof codes.ACCESS:
          checker.access(step.a);
          break;
        case 4 satisfies typeof codes.JUMP:
          next = step.a;
          break;
        case 5 satisfies typeof codes.JUMP_UNLESS:
          if (r[step.b] === 0) next = step.a;
          break;
        case 6 satisfies typeof codes.CALL:
          r[step.result] = next;
          next = step.a;
          break;
        case 7 satisfies typeof codes.RETURN:
          next = r[step.a]! | 0;
          break;
        case 9 satisfies typeof codes.FENCE:
          checker.fence(program.synchronizations[step.a]!.memory);
          break;
        case 10 satisfies typeof codes.REPORT:
          this.report(program.reports[step.a]!);
          break;
        case 12 satisfies Shortcut['add f64']:
          r[step.result] = r[step.a]! + r[step.b]!;
          break;
        case 13 satisfies Shortcut['sub f64']:
          r[step.result] = r[step.a]! - r[step.b]!;
          break;
        case 14 satisfies Shortcut['mul f64']:
          r[step.result] = r[step.a]! * r[step.b]!;
          break;
        case 15 satisfies Shortcut['add f32']:
          r[step.result] = Math.fround(r[step.a]! + r[step.b]!);
          break;
        case 16 satisfies Shortcut['sub f32']:
          r[step.result] = Math.fround(r[step.a]! - r[step.b]!);
          break;
        case 17 satisfies Shortcut['mul f32']:
          r[step.result] = Math.fround(r[step.a]! * r[step.b]!);
          break;
        case 18 satisfies Shortcut['add i32']:
          r[step.result] = (r[step.a]! + r[step.b]!) | 0;
          break;
        case 19 satisfies Shortcut['eq']:
          r[step.result] = r[step.a] === r[step.b] ? 1 : 0;
          break;
        case 20 satisfies Shortcut['lt']:
          r[step.result] = r[step.a]! < r[step.b]! ? 1 : 0;
          break;
        case 21 satisfies Shortcut['le']:
          r[step.result] = r[step.a]! <= r[step.b]! ? 1 : 0;
          break;
        case 22 satisfies Shortcut['select']:
          r[step.result] = r[r[step.a] ? step.b : step.c]!;
          break;
        default:
          arrived = true;
      }
    }
    this.next = next;
    this.fuel = fuel;
    return arrived;
  }

  /** Warns where binary32 gives up a value that JavaScript's binary64 would have kept. */
  private audit(index: number, register: number): void {
    const result = this.registers[register]!;
    const size = Math.abs(result);
    if ((size >= MIN_NORMAL && size < Infinity) || Number.isNaN(size) || this.silenced[index]) return;
    const { instruction, args } = this.program.audits[index]!;
    const operands = args.map((arg) => this.registers[arg]!);
    if (!operands.every(Number.isFinite) || this.checker.suspicion) return;
    const [a, b] = operands as [number, number];
    const isExact = instruction.kind === 'call' ? a === 0 : evaluator(instruction.op, 'f64', 'f64')(a, b, 0) === result;
    if (isExact) return;
    this.silenced[index] = 1;
    if (!this.warned.add(instruction.audit!)) return;
    writeDebug(this.messages.outOfBinary32(this.item, instruction, operands, result), 'warning');
  }

  private report({ instruction, args }: Bound<Report>): void {
    const { severity } = instruction;
    const prints = severity === 'print' || severity === 'error';
    // After a read of undefined data, the kernel's output means nothing.
    if (prints && this.checker.suspicion) return;
    if (prints && this.printedLines++ >= MAX_PRINTED_LINES && (severity === 'print' || this.reported)) {
      this.droppedLines++;
      return;
    }
    const error = deliverReport(
      instruction,
      args.map((slot) => this.registers[slot]!),
    );
    if (prints) this.reported ??= error;
    else throw severity === 'fault' ? this.messages.attribute(error!, this.item) : error;
  }
}
