// The IR's pure operations as WGSL expressions. WGSL lets a driver assume that there are no NaNs, infinities or
// signed zeros, and reassociate, so whatever must be exact is done on the bits or hidden from the optimiser.
import { constant, evaluator } from '@tessamp/ir';
import type { FloatOp, IntegerOp, LogicOp, Operation, OpName, Value } from '@tessamp/ir';
import { unexpected } from '@tessamp/ir/internal';
import { distinct, literal, opaque, reinterpret } from './values.js';

export interface OperationContext {
  value(value: Value): string;
  definition(value: Value): Operation | undefined;
  /** Inside a math function, whose error bound rests on the order of its steps. */
  readonly strict: boolean;
  /** The device's division and square root are approximations. */
  readonly refines: boolean;
}

// prettier-ignore
const SYMBOLS = {
  add: '+', sub: '-', mul: '*', div: '/', rem: '%', and: '&', or: '|', xor: '^', shl: '<<', shr: '>>',
  eq: '==', ne: '!=', lt: '<', le: '<=',
};

export function printOperation(operation: Operation, context: OperationContext): string {
  const { op, args, result } = operation;
  const [a, b, c] = args.map(context.value) as [string, string, string];
  const { type } = args[0]!;
  // A constant expression that overflows is a compile error in WGSL.
  if (args.every((arg) => arg.kind === 'constant') && op !== 'bitcast' && op !== 'fromBits') {
    const values = args.map((arg) => arg.value) as [number, number, number];
    return literal(constant(result.type, evaluator(op, type, result.type)(...values)));
  }
  switch (op) {
    case 'select':
      return `select(${c}, ${b}, ${a})`;
    case 'bitcast':
      return args[0]!.kind === 'constant' && type === 'u32' ? opaque(a) : reinterpret(a, type, result.type);
    case 'lowBits':
      return `${a}.x`;
    case 'highBits':
      return `${a}.y`;
    case 'fromBits':
      return `vec2u(${b}, ${a})`;
    case 'convert':
      if (type === 'f32') return reinterpret(`wrap_to_i32(${a})`, 'i32', result.type);
      if (result.type !== 'f32') return reinterpret(a, type, result.type);
      return type === 'u32' ? `round_u32(${a})` : `f32(${a})`;
  }
  op satisfies IntegerOp | FloatOp;
  if (type === 'bool')
    return op === 'not' ? `!${a}` : `${a} ${op === 'xor' ? '!=' : SYMBOLS[op as Exclude<LogicOp, 'not'>]} ${b}`;
  if (type === 'i32' || type === 'u32') return printInteger(op as IntegerOp, args, a, b);
  return type === 'f32' ? printFloat(operation, a, b, context) : unexpected(type satisfies 'f64');
}

function printInteger(op: IntegerOp, args: readonly Value[], a: string, b: string): string {
  const [{ type }, second] = args as [Value, Value | undefined];
  const known = second?.kind === 'constant' ? second.value : undefined;
  const zero = literal(constant(type, 0));
  switch (op) {
    case 'div':
    case 'rem':
      // WGSL agrees with the IR on everything but x / 0, which it takes to be x.
      if (known === 0) return zero;
      if (op === 'div' && known === undefined) return `select(${a} / ${b}, ${zero}, ${b} == ${zero})`;
      return `${a} ${SYMBOLS[op]} ${b}`;
    case 'shl':
    case 'shr':
      return `${a} ${SYMBOLS[op]} ${known === undefined ? reinterpret(b, type, 'u32') : `${known & 31}u`}`;
    case 'neg':
      return `${zero} - ${a}`;
    case 'not':
      return `~${a}`;
    case 'clz':
      return reinterpret(`leading_zeros(${reinterpret(a, type, 'i32')})`, 'i32', type);
    case 'ctz':
      return `countTrailingZeros(${a})`;
    case 'popcnt':
      return `countOneBits(${a})`;
    case 'reverse':
      return `reverseBits(${a})`;
    case 'mulHi':
      return `high_${type}(${a}, ${b})`;
    case 'abs':
      return `abs(${a})`;
    case 'min':
    case 'max':
      return `${op}(${a}, ${b})`;
    default:
      return `${a} ${SYMBOLS[op]} ${b}`;
  }
}

function printFloat(operation: Operation, a: string, b: string, context: OperationContext): string {
  const [op, args] = [operation.op as FloatOp, operation.args];
  const bits = `bitcast<u32>(${a})`;
  switch (op) {
    case 'neg':
      return `bitcast<f32>(${bits} ^ 0x80000000u)`;
    case 'abs':
      return `bitcast<f32>(${bits} & 0x7fffffffu)`;
    case 'min':
    case 'max':
      return `${op}_f32(${a}, ${b})`;
    case 'sqrt':
      return context.refines ? `refined_sqrt(${a})` : `sqrt(${a})`;
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'nearest':
      return `with_sign(${op === 'nearest' ? 'round' : op}(${a}), ${a})`;
    case 'eq':
    case 'ne': {
      // WGSL's `!=` is false for NaN on some devices.
      const equal = args[0] === args[1] ? `!is_nan(${a})` : `${a} == ${b}`;
      return op === 'eq' ? equal : `!(${equal})`;
    }
    case 'lt':
    case 'le':
      return `${a} ${SYMBOLS[op]} ${args[0] === args[1] ? opaque(bits) : b}`;
  }
  const hidden = operandToHide(operation, context);
  const [left, right] = [a, b].map((text, k) =>
    k === hidden ? distinct(text) : invitesAlgebra(operation, k, context) ? opaque(`bitcast<u32>(${text})`) : text,
  ) as [string, string];
  return op === 'div' && context.refines ? `refined_div(${left}, ${right})` : `${left} ${SYMBOLS[op]} ${right}`;
}

function isAdditive(op: OpName): boolean {
  return op === 'add' || op === 'sub';
}

/**
 * A driver takes `x - x` and `x + -x` for 0, and `x / x` for 1, which is wrong for infinities and NaN. It finds equal
 * operands that we cannot, once it has unrolled loops and merged loads. This gives the one to hide, if that could happen.
 */
function operandToHide({ op, args }: Operation, context: OperationContext): number | undefined {
  const negates = (value: Value): boolean => {
    const inner = context.definition(value);
    const isNegative = (arg: Value): boolean => arg.kind === 'constant' && arg.value <= 0;
    if (!inner) return isNegative(value);
    return inner.op === 'neg' || (['sub', 'mul', 'div'].includes(inner.op) && inner.args.some(isNegative));
  };
  if (args.some((arg) => arg.kind === 'constant' && Number.isFinite(arg.value))) return undefined;
  if (op !== 'sub' && op !== 'div' && !(op === 'add' && args.some(negates))) return undefined;
  // A product is left in sight, so that it can still be fused.
  return context.definition(args[1]!)?.op === 'mul' ? 0 : 1;
}

/** Whether a driver could change the result by more than a rounding, by "simplifying" with operand `k`. */
function invitesAlgebra({ op, args }: Operation, k: number, context: OperationContext): boolean {
  const [operand, other] = [args[k]!, args[1 - k]!];
  if (operand.kind === 'constant') return operand.value === 0;
  const inner = context.definition(operand);
  if (!inner || !(isAdditive(op) ? isAdditive(inner.op) : inner.op === 'mul' || inner.op === 'div')) return false;
  // `(sum + x) - sum` and `(x + big) - big` are how compensated sums and rounding tricks are written.
  const cancels = (arg: Value): boolean => arg === other || (arg.kind === 'constant' && other.kind === 'constant');
  return context.strict || (isAdditive(op) && inner.args.some(cancels));
}
