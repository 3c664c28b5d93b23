// Runs a large binary64 function as bytecode. A GPU driver inlines every call, and a software addition is some 80
// instructions, so a math function of a thousand operations would take minutes to compile. An interpreter holds one
// copy of each operation, and its dispatch costs less than the operation does.
import { f32ToBits, f64HighBits, f64LowBits } from '@tessamp/lang';
import { Builder, constant, elementAt, temp } from '../builder.js';
import { oncePerFunction } from '../rewrite.js';
import type { ScalarType } from '../scalars.js';
import type { Access, Constant, ConstantBuffer, IrFunction, LocalBuffer, Value, Variable } from '../types.js';
import { namer, walk } from '../walk.js';
import { type Action, assemble, type Operand } from './bytecode.js';

/** Binary64 operations, counting those of callees, that a function may have and still be compiled as it is. */
const MAX_INLINED_OPERATIONS = 24;
/** A step is its action, its target and three operands. */
const STEP_WORDS = 5;
const HALT = -1;

const sizeOf = /*#__PURE__*/ oncePerFunction((fn): number => {
  let size = 0;
  walk(fn.body, (instruction) => {
    if (instruction.kind === 'call') size += sizeOf(instruction.callee);
    const heavy = instruction.kind === 'op' && ['add', 'sub', 'mul', 'div', 'sqrt'].includes(instruction.op);
    if (heavy && instruction.result.type === 'f64') size++;
  });
  return size;
});

export function isLarge(fn: IrFunction): boolean {
  return sizeOf(fn) > MAX_INLINED_OPERATIONS;
}

function elementOf(buffer: LocalBuffer | ConstantBuffer, index: Value): Access {
  return elementAt(buffer, buffer.element, index);
}

/** A register holds 64 bits, and every narrower type lies in its low word. */
function toRegister(b: Builder, value: Value): Value {
  if (value.type === 'f64') return value;
  return b.op('fromBits', 0, value.type === 'f32' ? b.op('bitcast', value) : b.convert(value, 'u32'));
}

function fromRegister(b: Builder, bits: Value, type: ScalarType): Value {
  if (type === 'f64') return bits;
  return type === 'f32' ? b.op('bitcast', b.op('lowBits', bits)) : b.convert(b.op('lowBits', bits), type);
}

function wordsOf({ type, value }: Constant): [low: number, high: number] {
  return type === 'f64'
    ? [f64LowBits(value), f64HighBits(value)]
    : [type === 'f32' ? f32ToBits(value) : value >>> 0, 0];
}

/** Gives a function that does the same. */
export function interpreted(fn: IrFunction): IrFunction {
  const { steps, frame } = assemble(fn);
  const bufferName = namer('');
  const actions = new Map<string, { code: number; action: Action }>();
  const pool = new Map<string, number>();
  const poolWords: number[] = [];

  function encodeAction(action: Action): number {
    const key =
      typeof action === 'string'
        ? action
        : action.kind === 'op'
          ? `${action.op} ${action.args[0]!.type} ${action.result.type}`
          : `${action.kind} ${bufferName(action.access.buffer)}`;
    if (!actions.has(key)) actions.set(key, { code: actions.size, action });
    return actions.get(key)!.code;
  }

  /** A constant is the complement of its place in the pool. */
  function encodeOperand(operand: Operand = 0): number {
    if (typeof operand === 'number') return operand;
    const words = wordsOf(operand);
    if (!pool.has(words.join())) pool.set(words.join(), poolWords.push(...words) - 2);
    return ~pool.get(words.join())!;
  }

  const data = steps.flatMap(({ action, target, operands }) => [
    encodeAction(action),
    target,
    ...[0, 1, 2].map((k) => encodeOperand(operands[k])),
  ]);
  const code: ConstantBuffer = { space: 'constant', name: 'code', element: 'i32', data };
  const constants: ConstantBuffer = { space: 'constant', name: 'constants', element: 'u32', data: poolWords };
  const registers: LocalBuffer = { space: 'private', name: 'registers', element: 'f64', length: frame.end };
  const [counter, fetched, outcome]: Variable[] = [{ type: 'i32' }, { type: 'f64' }, { type: 'f64' }] as const;
  const b = new Builder();
  const register = (number: number): Access => elementOf(registers, constant('i32', number));

  function fetch(operand: Value): Value {
    b.if(
      b.op('lt', operand, 0),
      () => {
        const at = b.op('not', operand);
        const [low, high] = [at, b.op('add', at, 1)].map((index) => b.load(elementOf(constants, index)));
        b.set(fetched!, b.op('fromBits', high!, low!));
      },
      () => b.set(fetched!, b.load(elementOf(registers, operand))),
    );
    return b.get(fetched!);
  }

  function perform(action: Action, operand: (k: number, type: ScalarType) => Value): void {
    const give = (value: Value): void => b.set(outcome!, toRegister(b, value));
    if (action === 'move') return give(operand(0, 'f64'));
    if (action === 'jump')
      return b.set(counter!, b.op('select', operand(0, 'bool'), b.get(counter!), operand(1, 'i32')));
    if (action.kind === 'op') {
      return give(
        b.operation(
          action.op,
          action.result.type,
          action.args.map((arg, k) => operand(k, arg.type)),
        ),
      );
    }
    const access = elementOf(action.access.buffer as ConstantBuffer | LocalBuffer, operand(0, 'i32'));
    if (action.kind === 'load') give(b.load(access));
    else b.emit({ kind: 'store', access, value: operand(1, action.value.type) });
  }

  const parameters = fn.parameters.map(({ type }) => temp(type));
  const inputs = [constant('i32', HALT), ...parameters];
  [frame.link, ...frame.parameters].forEach((number, k) => {
    b.emit({ kind: 'store', access: register(number), value: toRegister(b, inputs[k]!) });
  });
  b.set(counter!, constant('i32', frame.entry));
  b.region('loop', (exit) => {
    const step = b.get(counter!);
    b.if(b.op('eq', step, HALT), () => b.break(exit));
    b.set(counter!, b.op('add', step, 1));
    const field = (k: number): Value => b.load(elementOf(code, b.op('add', b.op('mul', step, STEP_WORDS), k)));
    const [opcode, target, ...common] = [field(0), field(1), fetch(field(2)), fetch(field(3))];
    const operand = (k: number, type: ScalarType): Value => fromRegister(b, common[k] ?? fetch(field(4)), type);
    const dispatch = (cases: readonly { code: number; action: Action }[]): void => {
      if (cases.length === 1) return perform(cases[0]!.action, operand);
      const middle = cases.length >> 1;
      b.if(
        b.op('lt', opcode, cases[middle]!.code),
        () => dispatch(cases.slice(0, middle)),
        () => dispatch(cases.slice(middle)),
      );
    };
    b.set(outcome!, common[0]!);
    dispatch([...actions.values()]);
    b.if(b.op('le', 0, target), () =>
      b.emit({ kind: 'store', access: elementOf(registers, target), value: b.get(outcome!) }),
    );
  });
  const results = frame.results.map((result, k) =>
    typeof result === 'number' ? fromRegister(b, b.load(register(result)), fn.results[k]!.type) : result,
  );
  return { id: fn.id, parameters, body: b.body, results };
}
