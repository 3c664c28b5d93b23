// Replaces a body by a table of steps and a loop that interprets them. The loop has one copy of each distinct
// instruction, so a compiler whose time grows faster than its input gets about the same code however long the body is.
import { Builder, constant, elementAt } from '../builder.js';
import { operandsOf, resultsOf, unexpected } from '../kinds.js';
import type { Features } from '../legalize.js';
import { type LeafInstruction, LinearCode, type Steps } from '../linear-code.js';
import type { ScalarType } from '../scalars.js';
import {
  elementOf,
  fromRegister,
  registersInArray,
  registersInVariables,
  toRegister,
  wordsOf,
} from '../soft-float/registers.js';
import type { Body, ConstantBuffer, Label, ReadBuiltin, ReadParameter } from '../types.js';
import type { Synchronization, Value, Variable } from '../types.js';
import { verified } from '../verify.js';
import { contains, namer, walk } from '../walk.js';

/** A step's first word is its opcode, and above that a bit for each operand that is a constant and not a register. */
const OPCODE_BITS = 20;
/** The opcodes after these stand for instructions. */
const OPCODES = { halt: 0, barrier: 1, move: 2, jump: 3 } as const;
const FIRST_INSTRUCTION = 4;
/** The register that takes the results that a step does not have. */
const SINK = 0;
const ANY_LENGTH = /*#__PURE__*/ constant('i32', 2 ** 31 - 1);

type Input = ReadParameter | ReadBuiltin;
type Performed = Exclude<LeafInstruction, Input>;

interface Program {
  readonly steps: Steps<number>;
  /** For each opcode, one of the instructions that differ only in their operands. */
  readonly instructions: readonly Performed[];
  /** The register in which each starts. */
  readonly inputs: ReadonlyMap<Input, number>;
  readonly registers: number;
  /** One that orders all that the body's barriers do. */
  readonly barrier: Synchronization | undefined;
}

/**
 * The body has no collective, and its bounds checks are explicit, since the result makes none. Work-items that come to
 * different barriers, as failed ones may, still all run to their ends.
 */
export function toBytecode(body: Body, { fastArrays }: Pick<Features, 'fastArrays'>): Body {
  const isWide = contains(body, (line) => [...operandsOf(line), ...resultsOf(line)].some(({ type }) => type === 'f64'));
  return verified(
    'toBytecode',
    body,
    interpret(assemble(body), isWide, fastArrays ? registersInArray : registersInVariables),
  );
}

/** An instruction's operands, apart from its address. */
function valuesOf(line: Performed): readonly Value[] {
  return line.kind === 'store' ? [line.value] : 'args' in line ? line.args : [];
}

function assemble(body: Body): Program {
  const inputKey = (line: Input): string => (line.kind === 'parameter' ? `${line.index}` : line.name + line.dimension);
  const inputs = new Map<string, { line: Input; variable: Variable }>();
  walk(body, (line) => {
    if ((line.kind === 'parameter' || line.kind === 'builtin') && !inputs.has(inputKey(line)))
      inputs.set(inputKey(line), { line, variable: { type: line.result.type } });
  });
  const name = namer('');
  const opcodes = new Map<string, number>();
  const instructions: Performed[] = [];
  let barrier: Synchronization | undefined;

  function keyOf(line: Performed): string {
    switch (line.kind) {
      case 'op':
        return line.op;
      case 'load':
      case 'store':
      case 'atomic':
        return `${name(line.access.buffer)} ${line.access.element} ${'op' in line ? `${line.op} ${line.wide}` : ''}`;
      case 'call':
        return name(line.callee);
      case 'intrinsic':
        return `${line.name} ${line.immediate}`;
      case 'barrier':
      case 'fence':
        return line.memory;
      case 'report':
        return name(line);
      default:
        return unexpected(line.kind satisfies 'collective');
    }
  }

  function flatten(line: LeafInstruction): void {
    if (line.kind === 'parameter' || line.kind === 'builtin')
      return code.emit('move', [line.result], inputs.get(inputKey(line))!.variable);
    if (line.kind === 'barrier') {
      barrier = barrier && barrier.memory !== line.memory ? { ...line, memory: 'all' } : line;
      return code.emit(OPCODES.barrier, []);
    }
    const key = [line.kind, keyOf(line), ...[...valuesOf(line), ...resultsOf(line)].map(({ type }) => type)].join();
    if (!opcodes.has(key)) opcodes.set(key, FIRST_INSTRUCTION + instructions.push(line) - 1);
    const address = 'access' in line ? [code.addressOf(line.access)] : [];
    code.emit(opcodes.get(key)!, resultsOf(line), ...address, ...valuesOf(line));
  }

  const variables = [...inputs.values()].map(({ variable }) => variable);
  const code: LinearCode<number> = new LinearCode(0, variables, flatten);
  code.append(body);
  code.emit(OPCODES.halt, []);
  const { steps, resolve, end } = code.allocate(SINK + 1);
  const starts = [...inputs.values()].map(({ line, variable }) => [line, resolve(variable) as number] as const);
  return { steps, instructions, inputs: new Map(starts), registers: end, barrier };
}

/** Every step has the same words: its head, `targets` registers, and `operands` fields of one word, or two if wide. */
function encode(
  steps: Program['steps'],
  isWide: boolean,
): { table: ConstantBuffer; targets: number; operands: number } {
  let [targets, operands] = [1, 2];
  for (const step of steps) {
    targets = Math.max(targets, step.targets.length);
    operands = Math.max(operands, step.operands.length);
  }
  const field = isWide ? 2 : 1;
  const width = 1 + targets + field * operands;
  const data = new Uint32Array(steps.length * width);
  let start = 0;
  for (const step of steps) {
    data[start] = typeof step.action === 'number' ? step.action : OPCODES[step.action];
    data.set(step.targets, start + 1);
    for (const [j, operand] of step.operands.entries()) {
      if (typeof operand !== 'number') data[start]! |= 1 << (OPCODE_BITS + j);
      const words = typeof operand === 'number' ? [operand] : wordsOf(operand).slice(0, field);
      data.set(words, start + 1 + targets + field * j);
    }
    start += width;
  }
  return { table: { space: 'constant', name: 'bytecode', element: 'u32', data }, targets, operands };
}

/** Registers hold 64 bits if `isWide`, and otherwise 32. */
function interpret(program: Program, isWide: boolean, fileFor: typeof registersInArray): Body {
  const b = new Builder();
  const cell = isWide ? 'f64' : 'u32';
  const registers = fileFor(b, { space: 'private', name: 'registers', element: cell, length: program.registers });
  const { table, targets, operands } = encode(program.steps, isWide);
  const width = table.data.length / program.steps.length;
  const counter: Variable = { type: 'i32' };
  const outcomes = Array.from({ length: targets }, (): Variable => ({ type: cell }));

  const toCell = (value: Value): Value =>
    isWide ? toRegister(b, value) : value.type === 'f32' ? b.op('bitcast', value) : b.convert(value, 'u32');
  const fromCell = (bits: Value, type: ScalarType): Value =>
    isWide ? fromRegister(b, bits, type) : type === 'f32' ? b.op('bitcast', bits) : b.convert(bits, type);

  function perform(line: Performed, cells: readonly Value[]): void {
    const args = valuesOf(line).map(({ type }, k) => fromCell(cells[k + +('access' in line)]!, type));
    const place = 'access' in line && {
      access: elementAt(line.access.buffer, line.access.element, fromCell(cells[0]!, 'i32'), { lengths: [ANY_LENGTH] }),
    };
    b.emit({ ...line, ...place, ...(line.kind === 'store' ? { value: args[0]! } : 'args' in line && { args }) });
    resultsOf(line).forEach((result, k) => b.set(outcomes[k]!, toCell(result)));
  }

  /** A binary search of the opcodes from `start` to `end`. */
  function dispatch(opcode: Value, cells: readonly Value[], start: number, end: number): void {
    if (end - start > 1) {
      const middle = (start + end) >> 1;
      const half = (from: number, to: number) => (): void => dispatch(opcode, cells, from, to);
      return b.if(b.op('lt', opcode, middle), half(start, middle), half(middle, end));
    }
    if (start >= FIRST_INSTRUCTION) return perform(program.instructions[start - FIRST_INSTRUCTION]!, cells);
    if (start !== OPCODES.jump) return;
    b.set(counter, b.op('select', fromCell(cells[0]!, 'bool'), b.get(counter), fromCell(cells[1]!, 'i32')));
  }

  /** Runs one step. It leaves through `exit` at the end, and after a barrier if `waits`. */
  function step(exit: Label, waits: Value): void {
    const number = b.get(counter);
    const first = b.op('mul', number, width);
    const word = (k: number): Value => b.load(elementOf(table, b.op('add', first, k)));
    const head = word(0);
    const opcode = b.op('and', head, 2 ** OPCODE_BITS - 1);
    b.if(b.op('eq', opcode, OPCODES.halt), () => b.break(exit));
    b.set(counter, b.op('add', number, 1));
    if (program.barrier) b.if(b.op('and', waits, b.op('eq', opcode, OPCODES.barrier)), () => b.break(exit));
    const cells = Array.from({ length: operands }, (_, k) => {
      const low = word(1 + targets + (isWide ? 2 * k : k));
      const isConstant = b.op('ne', b.op('and', head, 2 ** (OPCODE_BITS + k)), 0);
      const held = registers.read(b.op('select', isConstant, SINK, b.convert(low, 'i32')));
      return b.op('select', isConstant, isWide ? b.op('fromBits', word(2 + targets + 2 * k), low) : low, held);
    });
    for (const outcome of outcomes) b.set(outcome, cells[0]!);
    dispatch(opcode, cells, OPCODES.move, FIRST_INSTRUCTION + program.instructions.length);
    outcomes.forEach((outcome, k) => registers.write(b.convert(word(1 + k), 'i32'), b.get(outcome)));
  }

  registers.write(constant('i32', SINK), constant(cell, 0));
  for (const [input, register] of program.inputs) {
    b.emit(input);
    registers.write(constant('i32', register), toCell(input.result));
  }
  b.set(counter, constant('i32', 0));
  const { barrier } = program;
  if (!barrier) {
    b.region('loop', (exit) => step(exit, constant('bool', 0)));
    return b.body;
  }
  // The tile goes by one work-item's word on whether it has ended. The others then finish without waiting.
  const waits: Variable = { type: 'bool' };
  b.set(waits, constant('bool', 1));
  b.region('loop', (end) => {
    const isWaiting = b.get(waits);
    const stoppedAt: Variable = { type: 'i32' };
    b.region('loop', (exit) => {
      b.set(stoppedAt, b.get(counter));
      step(exit, isWaiting);
    });
    b.if(b.op('not', isWaiting), () => b.break(end));
    b.if(
      b.op('eq', b.get(stoppedAt), program.steps.length - 1),
      () => b.set(waits, constant('bool', 0)),
      () => b.emit(barrier),
    );
  });
  return b.body;
}
