// Flattens a kernel's IR into a `Program`. Nothing is folded, moved or dropped, so what runs here is an independent
// check of the passes that other back ends apply.
import { evaluator, resultsOf, valueType } from '@tessamp/ir';
import type { Body, Call, Features, Instruction, IrFunction, Kernel, Label, MemoryInstruction } from '@tessamp/ir';
import type { Atomic, Operation, Value, Variable } from '@tessamp/ir';
import { checkOperations, legalizeWithoutSoftFloat, unexpected } from '@tessamp/ir/internal';
import { elementSize } from '@tessamp/lang/internal';
import { ACCESS, AUDIT, BARRIER, builtinRegister, BUILTINS, CALL, END, EVALUATE, FENCE, JUMP } from './program.js';
import { JUMP_UNLESS, MOVE, REPORT, RETURN, SHORTCUTS } from './program.js';
import type { Evaluate, Program, Site, Span, Step } from './program.js';

/** All of them, so that the kernel stays as the front end left it. */
const FEATURES: Required<Features> = {
  binary64: true,
  calls: true,
  boundsChecks: true,
  bitOps: ['ctz', 'popcnt', 'reverse'],
  wideAtomics: true,
  fastArrays: true,
  labels: true,
};

export function lower(kernel: Kernel): Program {
  return new Lowering(legalizeWithoutSoftFloat(checkOperations(kernel), FEATURES)).finish();
}

/** A called function: the register that holds its way back, and the calls that wait for its first step. */
interface Routine {
  readonly returnAddress: number;
  readonly calls: Step[];
}

class Lowering {
  private readonly program: Program;
  private readonly slots = new Map<Value | Variable, number>();
  private readonly constants = new Map<number | '-0', number>();
  private readonly exits = new Map<Label, Step[]>();
  private readonly routines = new Map<IrFunction, Routine>();
  /** Exchanges by their results. One whose result is never used reads nothing. */
  private readonly exchanges = new Map<Value, Site>();
  /** A temp made before the latest barrier or loop head, and used after it, may be live across a barrier. */
  private firstFresh = 0;
  private inKernel = true;
  /** The step at which each register was first named. */
  private readonly births = new Map<number, number>();
  /** The open loops, the outermost first. */
  private readonly loops: Span[] = [];

  constructor(kernel: Kernel) {
    this.program = {
      kernel,
      steps: [],
      registers: new Array<number>(kernel.parameters.length + BUILTINS.length * kernel.rank).fill(0),
      preserved: new Map(),
      sites: [],
      buffers: [],
      audits: [],
      reports: [],
      synchronizations: [],
    };
  }

  finish(): Program {
    const { kernel, steps } = this.program;
    this.body(kernel.body);
    this.emit(END);
    this.inKernel = false;
    const entries = new Map<Routine, number>();
    // The map grows as the callees' own calls are met.
    for (const [callee, routine] of this.routines) {
      entries.set(routine, steps.length);
      this.body(callee.body);
      callee.results.forEach((result, k) => this.emit(MOVE, routine.returnAddress + 1 + k, this.use(result)));
      this.emit(RETURN, 0, routine.returnAddress);
    }
    for (const [{ calls }, entry] of entries) for (const call of calls) call.a = entry;
    return this.program;
  }

  private emit(code: number, result = 0, a = 0, b = 0, c = 0, evaluate?: Evaluate): Step {
    const step = { code, result, a, b, c, evaluate };
    this.program.steps.push(step);
    return step;
  }

  private allocate(value = 0): number {
    this.births.set(this.program.registers.length, this.program.steps.length);
    return this.program.registers.push(value) - 1;
  }

  private slot(holder: Value | Variable): number {
    let slot = this.slots.get(holder);
    if (slot === undefined) this.slots.set(holder, (slot = this.allocate()));
    return slot;
  }

  private variable(variable: Variable): number {
    const slot = this.slot(variable);
    if (this.inKernel) this.preserve(slot, this.loops[0]);
    return slot;
  }

  /** Keeps a register up to this step, and through the whole of `loop` if there is one. */
  private preserve(slot: number, loop: Span | undefined): void {
    const { preserved, steps } = this.program;
    const from = Math.min(preserved.get(slot)?.from ?? this.births.get(slot) ?? 0, loop?.from ?? Infinity);
    preserved.set(slot, { from, to: loop?.to ?? { at: steps.length } });
  }

  private use(value: Value): number {
    if (value.kind === 'constant') {
      const key = Object.is(value.value, -0) ? '-0' : value.value;
      let slot = this.constants.get(key);
      if (slot === undefined) this.constants.set(key, (slot = this.allocate(value.value)));
      return slot;
    }
    const exchange = this.exchanges.get(value);
    if (exchange) exchange.reads = true;
    const slot = this.slot(value);
    const enters = ({ from }: Span): boolean => from >= (this.births.get(slot) ?? 0);
    if (this.inKernel && slot < this.firstFresh) this.preserve(slot, this.loops.find(enters));
    return slot;
  }

  private useAll(values: readonly Value[]): number[] {
    return values.map((value) => this.use(value));
  }

  private body(body: Body): void {
    for (const instruction of body) this.instruction(instruction);
  }

  private instruction(instruction: Instruction): unknown {
    const { kernel, steps, registers, reports, synchronizations } = this.program;
    switch (instruction.kind) {
      case 'op':
        return this.operation(instruction);
      case 'parameter':
        return this.slots.set(instruction.result, instruction.index);
      case 'builtin':
        return this.slots.set(instruction.result, builtinRegister(kernel, instruction.name) + instruction.dimension);
      case 'get':
        return this.emit(MOVE, this.slot(instruction.result), this.variable(instruction.variable));
      case 'set':
        return this.emit(MOVE, this.variable(instruction.variable), this.use(instruction.value));
      case 'load':
      case 'store':
      case 'atomic':
        return this.access(instruction);
      case 'barrier':
        this.firstFresh = registers.length;
        return this.emit(BARRIER, 0, synchronizations.push(instruction) - 1);
      case 'fence':
        return this.emit(FENCE, 0, synchronizations.push(instruction) - 1);
      case 'call':
        return this.call(instruction);
      case 'report':
        return this.emit(REPORT, 0, reports.push({ instruction, args: this.useAll(instruction.args) }) - 1);
      case 'if': {
        let skip = this.emit(JUMP_UNLESS, 0, 0, this.use(instruction.condition));
        this.body(instruction.then);
        if (instruction.else.length > 0) {
          skip.a = steps.length + 1;
          skip = this.emit(JUMP);
          this.body(instruction.else);
        }
        return (skip.a = steps.length);
      }
      case 'loop':
      case 'block': {
        const [head, breaks] = [steps.length, new Array<Step>()];
        this.exits.set(instruction.label, breaks);
        if (instruction.kind === 'loop') {
          this.firstFresh = registers.length;
          this.loops.push({ from: head, to: { at: head } });
          this.body(instruction.body);
          this.emit(JUMP, 0, head);
          this.loops.pop()!.to.at = steps.length;
        } else this.body(instruction.body);
        return breaks.forEach((jump) => (jump.a = steps.length));
      }
      case 'break':
        return this.exits.get(instruction.label)!.push(this.emit(JUMP));
      default:
        return unexpected(instruction.kind satisfies 'collective' | 'intrinsic');
    }
  }

  private operation(instruction: Operation): void {
    const args = this.useAll(instruction.args);
    const result = this.slot(instruction.result);
    const { op } = instruction;
    const { type } = instruction.args[0]!;
    const shortcuts: Readonly<Record<string, number>> = SHORTCUTS;
    const code = shortcuts[op] ?? shortcuts[`${op} ${type}`] ?? EVALUATE;
    const evaluate = code === EVALUATE ? evaluator(op, type, instruction.result.type) : undefined;
    this.emit(code, result, args[0], args[1], args[2], evaluate);
    if (instruction.audit && this.inKernel) {
      this.emit(AUDIT, result, this.program.audits.push({ instruction, args }) - 1);
    }
  }

  private call(instruction: Call): void {
    const { callee, args, results } = instruction;
    let routine = this.routines.get(callee);
    if (!routine) {
      this.routines.set(callee, (routine = { returnAddress: this.allocate(), calls: [] }));
      // Its results follow the return address.
      callee.results.forEach(() => this.allocate());
    }
    const { returnAddress, calls } = routine;
    args.forEach((arg, k) => this.emit(MOVE, this.slot(callee.parameters[k]!), this.use(arg)));
    calls.push(this.emit(CALL, returnAddress));
    results.forEach((result, k) => this.emit(MOVE, this.slot(result), returnAddress + 1 + k));
    if (!instruction.audit || !this.inKernel) return;
    const audit = this.program.audits.push({ instruction, args: args.map((arg) => this.use(arg)) }) - 1;
    this.emit(AUDIT, this.slot(results[0]!), audit);
  }

  private access(instruction: MemoryInstruction): void {
    const { buffers, sites } = this.program;
    const { kind, access } = instruction;
    const size = elementSize(access.element);
    let buffer = buffers.findIndex((use) => use.buffer === access.buffer);
    if (buffer < 0) buffer = buffers.push({ buffer: access.buffer, grain: size, rank: 0, accesses: new Set() }) - 1;
    const use = buffers[buffer]!;
    use.grain = Math.min(use.grain, size);
    use.rank = Math.max(use.rank, access.indices.length);

    const op = kind === 'atomic' ? instruction.op : 'load';
    const accessKind = kind !== 'atomic' ? kind : op === 'load' ? 'atomicLoad' : 'atomicUpdate';
    use.accesses.add(accessKind);
    const arithmetic = op !== 'load' && op !== 'exchange' && op !== 'compareExchange';
    const type = valueType(access.element);
    const result = kind === 'store' ? undefined : instruction.result;
    const { wide, high } = instruction as Atomic;
    const site: Site = {
      instruction,
      kind: accessKind,
      buffer,
      element: access.element,
      size: wide ? 8 : size,
      offset: this.use(access.offset),
      indices: this.useAll(access.indices),
      lengths: this.useAll(access.lengths),
      strides: this.useAll(access.strides),
      args: this.useAll(kind === 'store' ? [instruction.value] : kind === 'atomic' ? instruction.args : []),
      result: result ? this.slot(result) : this.allocate(),
      high: wide && (high ? this.slot(high) : this.allocate()),
      combine: arithmetic ? evaluator(op, type, type) : undefined,
      reads: kind !== 'store' && op !== 'exchange',
    };
    if (op === 'exchange') for (const temp of resultsOf(instruction)) this.exchanges.set(temp, site);
    this.emit(ACCESS, 0, sites.push(site) - 1);
  }
}
