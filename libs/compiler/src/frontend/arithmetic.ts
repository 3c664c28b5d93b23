// Makes number and boolean nodes. An expression of constants is left to the host, which evaluates it as JavaScript.
import type { OpName } from '@tessamp/ir';
import { NARROW } from '@tessamp/ir/internal';
import type { NumberType } from '@tessamp/lang/internal';
import type { Context } from './context.js';
import { type ArithmeticOp, type ComparisonOp, type ConstantNode, constantNode, isStatic, type Node } from './graph.js';

export type HostFunction = (...args: number[]) => number | boolean;

const HOST: Readonly<Record<ArithmeticOp | ComparisonOp, HostFunction>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  neg: (a) => -a,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  pow: Math.pow,
  min: Math.min,
  max: Math.max,
  abs: Math.abs,
  sign: Math.sign,
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  round: Math.round,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
};

export function allConstant(nodes: readonly Node[]): nodes is readonly ConstantNode[] {
  return nodes.every((node) => node.op === 'constant');
}

/** The constant `evaluate(...args)`. `name` identifies the function. */
export function fold(
  cx: Pick<Context, 'recorder'>,
  name: string,
  evaluate: HostFunction,
  args: readonly ConstantNode[],
): ConstantNode {
  if (args.every(isStatic)) return constantNode(+evaluate(...args.map((arg) => arg.value)));
  const key = args.map(({ slot, value }) => (slot === undefined ? (Object.is(value, -0) ? '-0' : value) : `@${slot}`));
  const slot = cx.recorder.derive(`${name}(${key.join()})`, applying(evaluate, args));
  const text = `${name}(${args.map((arg) => arg.name ?? arg.value).join(', ')})`;
  return { ...constantNode(cx.recorder.valueOf(slot)), slot, name: text.length > 60 ? `${name}(…)` : text };
}

function applying(evaluate: HostFunction, args: readonly ConstantNode[]): (values: unknown[]) => number {
  const read = (values: unknown[], { slot, value }: ConstantNode): number =>
    slot === undefined ? value : +(values[slot] as number);
  const [first, second] = args as [ConstantNode, ConstantNode];
  // Every launch runs these, and a list of the arguments would cost several times what the operation does.
  if (args.length === 1) return (values) => +evaluate(read(values, first));
  if (args.length === 2) return (values) => +evaluate(read(values, first), read(values, second));
  return (values) => +evaluate(...args.map((arg) => read(values, arg)));
}

export function arithmetic(cx: Context, op: ArithmeticOp | ComparisonOp, ...args: Node[]): Node {
  if (allConstant(args)) return fold(cx, op, HOST[op], args);
  // Minifiers turn `-(a / b)` into `-a / b`, and the number rules must see a quotient in both.
  const [dividend, divisor] = op === 'neg' && args[0]!.op === 'div' && !cx.environment.isLibrary ? args[0]!.args : [];
  return dividend ? arithmetic(cx, 'div', arithmetic(cx, 'neg', dividend), divisor!) : cx.emit({ op }, ...args);
}

export function cast(cx: Context, node: Node, type: NumberType): Node {
  return cx.emit({ op: 'cast', type }, node);
}

/** As `cast`, for a value that may have been cast already. */
export function typed(cx: Context, node: Node, type: NumberType): Node {
  return node.op === 'cast' && node.type === type ? node : cast(cx, node, type);
}

/** An IR operation whose operands are cast to `operand` first. */
export function primitive(cx: Context, name: OpName, operand: NumberType, type: NumberType, ...args: Node[]): Node {
  return cx.emit({ op: 'primitive', name, operand, type }, ...args.map((arg) => cast(cx, arg, operand)));
}

const BITWISE = {
  '&': ['and', (a, b) => a & b],
  '|': ['or', (a, b) => a | b],
  '^': ['xor', (a, b) => a ^ b],
  '<<': ['shl', (a, b) => a << b],
  '>>': ['shr', (a, b) => a >> b],
  '>>>': ['shr', (a, b) => a >>> b],
  '~': ['not', (a) => ~a],
  imul: ['mul', Math.imul],
  clz32: ['clz', Math.clz32],
} satisfies Record<string, [OpName, HostFunction]>;

export type BitwiseOperator = '&' | '|' | '^' | '<<' | '>>' | '>>>' | '~' | 'imul' | 'clz32';

export function bitwise(cx: Context, operator: BitwiseOperator, ...args: Node[]): Node {
  const [name, host] = BITWISE[operator];
  const type = operator === '>>>' ? 'u32' : 'i32';
  if (allConstant(args)) return fold(cx, operator, host, args);
  // `Math.clz32` is no bit operator: it takes JavaScript's value of a product past 2^53, and not the true low bits.
  return primitive(cx, name, type, type, ...(operator === 'clz32' ? [arithmetic(cx, 'trunc', args[0]!)] : args));
}

const LOGIC: Readonly<Record<'and' | 'or' | 'not', HostFunction>> = {
  and: (a, b) => a && b,
  or: (a, b) => a || b,
  not: (a) => !a,
};

/** On booleans, with both operands evaluated. */
export function logic(cx: Context, name: 'and' | 'or' | 'not', ...args: Node[]): Node {
  if (allConstant(args)) return fold(cx, name, LOGIC[name], args);
  return cx.emit({ op: 'primitive', name, operand: 'bool', type: 'bool' }, ...args);
}

export function every(cx: Context, conditions: readonly Node[]): Node {
  return conditions.length === 0 ? constantNode(1) : conditions.reduce((all, one) => logic(cx, 'and', all, one));
}

export function truthy(cx: Context, node: Node): Node {
  return node.op === 'constant' ? fold(cx, 'Boolean', Boolean, [node]) : cx.emit({ op: 'truthy' }, node);
}

export function product(cx: Context, factors: readonly Node[]): Node {
  return factors.length === 0 ? constantNode(1) : factors.reduce((a, b) => arithmetic(cx, 'mul', a, b));
}

/** A number that must be whole, as a component of an index or an extent. `of` names what it is for. */
export function wholeNumber(cx: Context, node: Node, of: string): Node {
  if (node.op === 'builtin' || node.op === 'index') return node;
  if (node.op !== 'constant') return cx.emit({ op: 'index', of }, node);
  if (node.slot === undefined && !Number.isInteger(node.value)) {
    cx.fail(`The index ${node.value} of \`${of}\` is fractional.`, 'Round it, for example with `Math.floor`.');
  }
  const fits = node.slot === undefined ? isInt32(node.value) : cx.recorder.guard(node.slot, 'int32', isInt32);
  return fits ? node : cx.emit({ op: 'index', of }, node);
}

function isInt32(value: number): boolean {
  return (value | 0) === +value;
}

/** A number that the compiler must know, such as an array's length. A launch with another value compiles anew. */
export function knownNumber(cx: Context, node: Node, what: string): number {
  if (node.op === 'cast' && node.type !== 'bool') return NARROW[node.type](knownNumber(cx, node.args[0]!, what));
  if (node.op !== 'constant') {
    cx.fail(`${what} must be known before the kernel runs.`, 'Compute it from literals and captured numbers alone.');
  }
  if (node.slot !== undefined) cx.recorder.pin(node.slot);
  return node.value;
}

/** Fails the work-item unless `condition` holds. `format` is a `printf` format. */
export function ensure(cx: Context, condition: Node, format: string, ...args: Node[]): void {
  if (cx.environment.isLibrary) return;
  cx.branch(
    condition,
    () => {},
    () => void cx.emit({ op: 'report', severity: 'fault', format }, ...args),
  );
}
