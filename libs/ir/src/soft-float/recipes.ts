// Which integer routine does each binary64 operation, and how it is called. Their source is in tools/soft-float.
import { type Builder, constant } from '../builder.js';
import { resultsOf } from '../kinds.js';
import type { FloatOp, TransferOp } from '../ops.js';
import { simplifyFunction } from '../passes/simplify.js';
import { parseFunction } from '../text/parse.js';
import type { Call, Instruction, IrFunction, Operation, Value } from '../types.js';
import { DIRECTION, ORDER, SIGN } from './codes.js';
import { texts } from './generated.js';

type Pair = readonly [Value, Value];

export interface Recipe {
  readonly routine: keyof typeof texts;
  /** The routine's arguments, from the operands. */
  readonly before: (b: Builder, operands: Pair) => Value[];
  /** The result, from the routine's. */
  readonly after: (b: Builder, words: Pair, operands: Pair) => Value;
}

/** The library's `%` takes dozens of binary64 operations, and has a routine of its own. */
const REMAINDER = 'precise.fmod';

const parsed = /*#__PURE__*/ new Map<string, IrFunction>();

/** Whether a function is one of the routines, or the code that shares them. */
export function isSoftFloat({ id }: IrFunction): boolean {
  return id.startsWith('soft.');
}

export function routineOf({ routine }: Recipe): IrFunction {
  if (!parsed.has(routine)) parsed.set(routine, simplifyFunction(parseFunction(texts[routine])));
  return parsed.get(routine)!;
}

const split = (b: Builder, x: Value): [Value, Value] => [b.op('highBits', x), b.op('lowBits', x)];
const join = (b: Builder, [high, low]: Pair): Value => b.op('fromBits', b.convert(high, 'u32'), b.convert(low, 'u32'));
const first: Recipe['before'] = (b, [x]) => split(b, x);
const both: Recipe['before'] = (b, [x, y]) => [...split(b, x), ...split(b, y)];

function negated(b: Builder, x: Value): [Value, Value] {
  return [b.op('xor', b.op('highBits', x), SIGN), b.op('lowBits', x)];
}

function isOnDoubles(instruction: Instruction): instruction is Operation {
  return instruction.kind === 'op' && (instruction.result.type === 'f64' || instruction.args[0]!.type === 'f64');
}

/** Gives nothing for an instruction that needs no routine. */
export function recipeOf(instruction: Instruction): Recipe | undefined {
  if (instruction.kind === 'call')
    return instruction.callee.id === REMAINDER ? { routine: 'remainder', before: both, after: join } : undefined;
  if (!isOnDoubles(instruction)) return undefined;
  const op = instruction.op as FloatOp | TransferOp;
  switch (op) {
    case 'add':
      return { routine: 'add', before: both, after: join };
    case 'sub':
      return { routine: 'add', before: (b, [x, y]) => [...split(b, x), ...negated(b, y)], after: join };
    case 'mul':
      return { routine: 'multiply', before: both, after: join };
    case 'div':
      return { routine: 'divide', before: both, after: join };
    case 'sqrt':
      return { routine: 'squareRoot', before: first, after: join };
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'nearest':
      return { routine: 'toWhole', before: (b, [x]) => [...split(b, x), constant('i32', DIRECTION[op])], after: join };
    case 'eq':
    case 'ne':
    case 'le':
    case 'lt':
      return { routine: 'compare', before: both, after: (b, [order]) => b.op(op, order, ORDER.equal) };
    case 'min':
    case 'max':
      return { routine: 'compare', before: both, after: (b, [order], operands) => extreme(b, op, order, operands) };
    case 'convert':
      return conversion(instruction);
    default:
      op satisfies 'neg' | 'abs' | 'select' | 'bitcast' | 'highBits' | 'lowBits' | 'fromBits';
      return undefined;
  }
}

function extreme(b: Builder, op: 'min' | 'max', order: Value, [x, y]: Pair): Value {
  const is = (name: keyof typeof ORDER): Value => b.op('eq', order, ORDER[name]);
  const [high, low] = split(b, x);
  // Equal numbers differ at most in the sign of a zero.
  const either = join(b, [b.op(op === 'min' ? 'or' : 'and', high, b.op('highBits', y)), low]);
  const chosen = b.op('select', is('equal'), either, b.op('select', is(op === 'min' ? 'less' : 'greater'), x, y));
  return b.op('select', is('unordered'), NaN, chosen);
}

function conversion({ args, result }: Operation): Recipe {
  const from = args[0]!.type;
  if (from === 'f32') return { routine: 'fromSingle', before: (b, [x]) => [b.op('bitcast', x)], after: join };
  if (from === 'i32') return { routine: 'fromInteger', before: (b, [x]) => [b.op('abs', x), x], after: join };
  if (from === 'u32') return { routine: 'fromInteger', before: (_, [x]) => [x, constant('i32', 0)], after: join };
  from satisfies 'f64' | 'bool';
  return result.type === 'f32'
    ? { routine: 'toSingle', before: first, after: (b, [bits]) => b.op('bitcast', b.convert(bits, 'u32')) }
    : { routine: 'toInteger', before: first, after: (b, [word]) => b.convert(word, result.type) };
}

export function argumentsFor(b: Builder, recipe: Recipe, operands: readonly Value[]): Value[] {
  return recipe.before(b, operands as Pair).map((word) => b.convert(word, 'i32'));
}

export function resultFrom(b: Builder, recipe: Recipe, words: readonly Value[], operands: readonly Value[]): Value {
  return recipe.after(b, words as Pair, operands as Pair);
}

/** Does the work of an instruction on other operands, in integers where it is binary64 arithmetic. */
export function perform(b: Builder, instruction: Operation | Call, operands: readonly Value[]): Value {
  const recipe = recipeOf(instruction);
  if (recipe) return resultFrom(b, recipe, b.call(routineOf(recipe), argumentsFor(b, recipe, operands)), operands);
  const [{ op }, x] = [instruction as Operation, operands[0]!];
  if (!changesSign(instruction)) return b.operation(op, resultsOf(instruction)[0]!.type, operands);
  return join(b, op === 'neg' ? negated(b, x) : [b.op('and', b.op('highBits', x), ~SIGN), b.op('lowBits', x)]);
}

function changesSign(instruction: Instruction): boolean {
  return isOnDoubles(instruction) && (instruction.op === 'neg' || instruction.op === 'abs');
}

/** Whether a target that only moves the bits of an `f64` lacks this instruction. */
export function isArithmetic(instruction: Instruction): instruction is Operation | Call {
  return recipeOf(instruction) !== undefined || changesSign(instruction);
}
