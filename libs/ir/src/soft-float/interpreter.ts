// The one function that does a kernel's shared binary64 work, with one copy of each routine. It performs a single
// operation, or runs a math function as bytecode, so the size of that function has no bearing on the size of the code.
import { Builder, constant, temp } from '../builder.js';
import type { Operand } from '../linear-code.js';
import { valueType } from '../scalars.js';
import type { Buffer, Call, Constant, ConstantBuffer, IrFunction, Operation, Value, Variable } from '../types.js';
import { type Action, assemble, HALT, type Program } from './bytecode.js';
import { Opcodes } from './opcodes.js';
import { perform, recipeOf } from './recipes.js';
import {
  elementOf,
  fromRegister,
  type RegisterFile,
  registersInArray,
  registersInVariables,
  toRegister,
  wordsOf,
} from './registers.js';

export interface Interpreter {
  /** It takes a request and then operands, and gives results. All but the request are in the form of registers. */
  readonly fn: IrFunction;
  /** The request that does the work of one of the instructions that it was made for. */
  requestFor(instruction: Operation | Call): Constant;
}

/** A step is two words: its opcode and target, and its two operands. Each field has 16 bits. */
const FIELD = 0xffff;
const NO_TARGET = FIELD;

/** `work` holds operations and calls that have a recipe, and calls of functions to interpret. */
export function interpreterFor(work: readonly (Operation | Call)[], hasArrays: boolean): Interpreter {
  const direct = work.filter(recipeOf);
  const roots = [...new Set(work.flatMap((one) => (one.kind === 'call' && !recipeOf(one) ? one.callee : [])))];
  const program = roots.length > 0 ? assemble(roots) : undefined;
  const opcodes = new Opcodes([...direct, ...(program?.steps.map(({ action }) => action) ?? [])]);
  const request = temp('i32');
  const operands = Array.from({ length: Math.max(2, ...work.map(({ args }) => args.length)) }, () => temp('f64'));
  const b = new Builder();
  let results: Value[];
  if (program) {
    const resultCount = Math.max(...roots.map((root) => root.results.length));
    results = interpret(
      b,
      { program, opcodes, hasArrays, hasDirect: direct.length > 0, resultCount },
      request,
      operands,
    );
  } else {
    const outcome: Variable = { type: 'f64' };
    opcodes.dispatch(
      b,
      b.op('and', request, FIELD),
      operands,
      (bits) => b.set(outcome, bits),
      () => undefined,
    );
    results = [b.get(outcome)];
  }
  return {
    fn: { id: 'soft.shared', parameters: [request, ...operands], body: b.body, results },
    // The requests above the opcodes are the entries of functions.
    requestFor: (one) =>
      constant(
        'i32',
        one.kind === 'op' || recipeOf(one) ? opcodes.of(one) : opcodes.count + program!.entries.get(one.callee)!,
      ),
  };
}

interface Machine {
  readonly program: Program;
  readonly opcodes: Opcodes;
  readonly hasArrays: boolean;
  /** Whether some requests are single operations. */
  readonly hasDirect: boolean;
  readonly resultCount: number;
}

/**
 * One table holds the steps, the constants and the functions' own tables, in cells of two words. An operand is the
 * number of a register, or beyond those, of a constant.
 */
function encode({ steps, registers }: Program, opcodes: Opcodes): ConstantBuffer {
  const tables: number[] = [];
  const starts = new Map<Buffer, number>();
  const constants = new Map<string, { field: number; words: readonly number[] }>();
  const field = (operand: Operand = 0): number => {
    if (typeof operand === 'number') return operand;
    const words = wordsOf(operand);
    if (!constants.has(words.join())) constants.set(words.join(), { field: registers + constants.size, words });
    return constants.get(words.join())!.field;
  };
  /** A load from a table takes the table's first cell as a second operand, counted back from the end. */
  const startOf = (table: ConstantBuffer): Constant => {
    if (!starts.has(table)) {
      const cells = Array.from(table.data, (value) => wordsOf(constant(valueType(table.element), value)));
      for (const [low, high] of cells.reverse()) tables.push(high, low);
      starts.set(table, tables.length / 2);
    }
    return constant('i32', starts.get(table)!);
  };
  const code = steps.flatMap(({ action, targets: [target = NO_TARGET], operands: [first, second] }) => {
    const buffer = typeof action !== 'string' && action.kind === 'load' ? action.access.buffer : undefined;
    const other = buffer?.space === 'constant' ? startOf(buffer) : second;
    return [opcodes.of(action) + target * 2 ** 16, field(first) + field(other) * 2 ** 16];
  });
  if (registers + constants.size > FIELD)
    throw new RangeError('The math functions of a kernel have too many constants.');
  const data = [...code, ...[...constants.values()].flatMap(({ words }) => words), ...tables.reverse()];
  return { space: 'constant', name: 'bytecode', element: 'u32', data };
}

function interpret(b: Builder, machine: Machine, request: Value, inputs: readonly Value[]): Value[] {
  const { program, opcodes, hasDirect } = machine;
  const table = encode(program, opcodes);
  const length = Math.max(program.registers, inputs.length);
  const fileFor = machine.hasArrays ? registersInArray : registersInVariables;
  const registers = fileFor(b, { space: 'private', name: 'registers', element: 'f64', length });
  // The functions' local arrays are kept as the registers are.
  const locals = program.steps.flatMap(({ action }) =>
    typeof action !== 'string' && action.kind !== 'op' && action.access.buffer.space === 'private'
      ? action.access.buffer
      : [],
  );
  const arrays = new Map<Buffer, RegisterFile>([...new Set(locals)].map((buffer) => [buffer, fileFor(b, buffer)]));
  const [counter, head]: [Variable, Variable] = [{ type: 'i32' }, { type: 'u32' }];
  const [first, second, outcome] = [0, 1, 2].map((): Variable => ({ type: 'f64' })) as [Variable, Variable, Variable];
  const isWritten: Variable = { type: 'bool' };
  const cell = (number: Value): Value[] =>
    [0, 1].map((k) => b.load(elementOf(table, b.op('add', b.op('add', number, number), k))));
  const cellBits = (number: Value): Value => b.op('fromBits', ...cell(number).reverse());
  const fields = (word: Value): [Value, Value] => [
    b.convert(b.op('and', word, FIELD), 'i32'),
    b.convert(b.op('shr', word, 16), 'i32'),
  ];

  function fetch(step: Value): void {
    const [word, operands] = cell(step) as [Value, Value];
    b.set(head, word);
    b.set(counter, b.op('add', step, 1));
    fields(operands).forEach((operand, k) => {
      const into = k === 0 ? first : second;
      b.if(
        b.op('lt', operand, program.registers),
        () => b.set(into, registers.read(operand)),
        () => b.set(into, cellBits(b.op('add', operand, program.steps.length - program.registers))),
      );
    });
  }

  function act(action: Action, [x, y]: readonly [Value, Value]): void {
    const integer = (bits: Value): Value => fromRegister(b, bits, 'i32');
    if (action === 'move') return;
    if (action === 'moveIf') {
      b.set(isWritten, fromRegister(b, x, 'bool'));
      return b.set(outcome, y);
    }
    if (action === 'jump')
      return b.set(counter, b.op('select', fromRegister(b, x, 'bool'), b.get(counter), integer(y)));
    if (action.kind === 'op') {
      const operands = action.args.map(({ type }, k) => fromRegister(b, k === 0 ? x : y, type));
      return b.set(outcome, toRegister(b, perform(b, action, operands)));
    }
    const { buffer } = action.access;
    if (buffer.space === 'constant')
      return b.set(outcome, cellBits(b.op('add', b.op('sub', integer(x), integer(y)), table.data.length / 2)));
    const array = arrays.get(buffer)!;
    if (action.kind === 'load') b.set(outcome, toRegister(b, array.read(integer(x))));
    else array.write(integer(x), fromRegister(b, y, action.value.type));
  }

  inputs.forEach((input, k) => registers.write(constant('i32', k), input));
  // A single operation is a step that is already fetched, whose target is register 0, and after which comes `HALT`.
  b.set(counter, b.op('max', b.op('sub', request, opcodes.count), HALT));
  if (hasDirect) {
    b.set(head, b.convert(request, 'u32'));
    [first, second].forEach((variable, k) => b.set(variable, inputs[k]!));
  }
  b.region('loop', (exit) => {
    const step = b.get(counter);
    if (hasDirect) b.if(b.op('ne', step, HALT), () => fetch(step));
    else fetch(step);
    const [opcode, target] = fields(b.get(head));
    const operands = [b.get(first), b.get(second)] as const;
    b.set(outcome, operands[0]);
    b.set(isWritten, b.op('ne', target, NO_TARGET));
    opcodes.dispatch(
      b,
      opcode,
      operands,
      (bits) => b.set(outcome, bits),
      (action) => act(action, operands),
    );
    b.if(b.get(isWritten), () => registers.write(target, b.get(outcome)));
    b.if(b.op('eq', b.get(counter), HALT), () => b.break(exit));
  });
  return Array.from({ length: machine.resultCount }, (_, k) => registers.read(constant('i32', k)));
}
