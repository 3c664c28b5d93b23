// The IR for one pure node of the flow graph.
import { constant, isFloat, isInteger, type ScalarType, type Value } from '@tessamp/ir';
import { escapeFormat, TO_LOW_BITS } from '@tessamp/ir/internal';
import { fold } from '../frontend/arithmetic.js';
import { type ComparisonOp, type ConstantNode, isStatic, type Node, type OperatorNode } from '../frontend/graph.js';
import { compareIntegers, divide, dividesEvenly, extremum, remainder } from './integers.js';
import type { Lowering } from './lowering.js';

/** `type` is the node's own, or a float where rule 5 computes an integer tree as a real. */
export function lowerOperation(l: Lowering, node: OperatorNode, type: ScalarType): Value {
  const { b } = l;
  const first = node.args[0]!;
  const operands = (to: ScalarType = type): Value[] => node.args.map((arg) => l.as(arg, to));
  switch (node.op) {
    case 'input':
      return node.temp;
    case 'builtin':
      return b.builtin(node.name, node.dimension);
    case 'cast':
      return l.as(first, type);
    case 'clamp':
      return l.as(first, 'u8c');
    case 'truthy':
      return b.convert(l.natural(first), 'bool');
    case 'index':
      return lowerIndex(l, node, node.of);
    case 'primitive':
      return b.operation(node.name, type, operands(node.operand));
    case 'pick':
      return lowerPick(l, node, type);
    case 'lt':
    case 'le':
    case 'eq':
    case 'ne':
      return lowerComparison(l, node, node.op);
    case 'math':
      return l.callMath(node, node.name, operands());
    default:
      return isInteger(type) ? b.convert(lowerInteger(l, node, type), type) : lowerFloat(l, node, operands);
  }
}

function lowerInteger(l: Lowering, node: OperatorNode, type: ScalarType): Value {
  const { b } = l;
  const first = node.args[0]!;
  switch (node.op) {
    case 'add':
    case 'sub':
    case 'mul':
    case 'neg':
    case 'abs': {
      const audit = l.numbers.isMeantToWrap(node) ? undefined : l.audit(node);
      return b.operation(
        node.op,
        type,
        node.args.map((arg) => l.as(arg, type)),
        audit,
      );
    }
    case 'rem':
      return remainder(b, ...l.integers(node), l.audit(node));
    case 'min':
    case 'max':
      return extremum(b, node.op, ...l.integers(node));
    case 'sign': {
      const x = l.natural(first);
      return b.op('sub', b.convert(b.op('lt', 0, x), 'i32'), b.convert(b.op('lt', x, 0), 'i32'));
    }
    default:
      if (first.op !== 'div' || (node.op !== 'floor' && node.op !== 'ceil' && node.op !== 'trunc'))
        return l.natural(first);
      return divide(b, node.op, ...l.integers(first), l.audit(first));
  }
}

function lowerFloat(l: Lowering, node: OperatorNode, operands: () => Value[]): Value {
  const { b } = l;
  const args = operands();
  const x = args[0]!;
  switch (node.op) {
    case 'rem':
      return l.callMath(node, 'fmod', args);
    case 'pow': {
      const exponent = isStatic(node.args[1]!) ? node.args[1].value : NaN;
      if (exponent === 1) return x;
      if (exponent === 2) return b.op('mul', x, x);
      if (exponent === -1) return b.op('div', 1, x);
      // These round more than once, which only binary32's error bound has room for.
      if (x.type !== 'f32' || (exponent !== 3 && exponent !== 4)) return l.callMath(node, 'pow', args);
      const square = b.op('mul', x, x);
      return b.op('mul', square, exponent === 3 ? x : square);
    }
    case 'sign':
      return b.op('select', b.op('lt', 0, x), 1, b.op('select', b.op('lt', x, 0), -1, x));
    case 'round': {
      // Going down from the ceiling keeps -0, and `x + 0.5` would round.
      const up = b.op('ceil', x);
      return b.op('select', b.op('lt', x, b.op('sub', up, 0.5)), b.op('sub', up, 1), up);
    }
    default:
      return b.op(node.op as 'add', ...args);
  }
}

function lowerComparison(l: Lowering, node: OperatorNode, op: ComparisonOp): Value {
  const { numbers, b } = l;
  const type = numbers.comparedAs(node);
  if (isInteger(type)) return compareIntegers(b, op, ...l.integers(node));
  const side = node.args.findIndex((arg) => numbers.types.isInteger(arg) && !numbers.holdsProduct(arg));
  const other = node.args[1 - side];
  if (other?.op === 'constant') return compareWithReal(l, op, l.natural(node.args[side]!), other, side === 0);
  return b.op(op, ...node.args.map((arg) => l.as(arg, type)));
}

/** Compares an integer with a real constant exactly, by moving the constant to the last integer that passes. */
function compareWithReal(l: Lowering, op: ComparisonOp, x: Value, real: ConstantNode, integerFirst: boolean): Value {
  if (op === 'eq' || op === 'ne') return constant('bool', +(op === 'ne'));
  const { limit, possible } = thresholds(op === 'lt', integerFirst, x.type === 'u32');
  const name = `${op} ${integerFirst} ${x.type}`;
  const bound = l.as(fold(l, `limit ${name}`, limit, [real]), x.type);
  const passes = integerFirst ? l.b.op('le', x, bound) : l.b.op('le', bound, x);
  return l.b.op('and', l.as(fold(l, `possible ${name}`, possible, [real]), 'bool'), passes);
}

function thresholds(
  strict: boolean,
  upper: boolean,
  unsigned: boolean,
): { limit(c: number): number; possible(c: number): boolean } {
  const [least, greatest] = unsigned ? [0, 2 ** 32 - 1] : [-(2 ** 31), 2 ** 31 - 1];
  const last = (c: number): number =>
    upper ? (strict ? Math.ceil(c) - 1 : Math.floor(c)) : strict ? Math.floor(c) + 1 : Math.ceil(c);
  return {
    limit: (c) => Math.min(Math.max(last(c), least), greatest),
    possible: (c) => (upper ? last(c) >= least : last(c) <= greatest),
  };
}

function lowerIndex(l: Lowering, node: OperatorNode, of: string): Value {
  const { b, numbers } = l;
  const operand = node.args[0]!;
  if (l.isLibrary || (operand.op !== 'constant' && numbers.types.isInteger(operand))) return l.as(operand, 'i32');
  const fault = (valid: Value, format: string, args: Value[], index: Value = l.as(operand, 'i32')): Value => {
    const text = `Index ${format} of \`${escapeFormat(of)}\` is fractional or out of range. Round it, for example with \`Math.floor\`.`;
    b.if(b.op('not', valid), () =>
      b.emit({ kind: 'report', severity: 'fault', format: text, args, position: node.position }),
    );
    return index;
  };
  if (operand.op === 'constant') return fault(constant('bool', 0), '%.9g', [l.as(operand, 'f32')]);
  if (numbers.types.isQuotient(operand)) {
    const [x, y] = l.integers(operand);
    return fault(dividesEvenly(b, x, y), '%d / %d', [x.value, y.value]);
  }
  const real = l.natural(operand);
  // Only a whole number passes the check, so the conversion need not truncate or wrap, which would take nine operations.
  const index =
    real.type === 'f64' ? b.convert(b.op('lowBits', b.op('add', real, TO_LOW_BITS)), 'i32') : l.as(operand, 'i32');
  return fault(b.op('eq', b.convert(index, real.type), real), '%.9g', [real], index);
}

/** Past this many, a table of literals is cheaper than a chain of selects. */
const MAX_SELECTS = 4;

function lowerPick(l: Lowering, { args, position }: OperatorNode, type: ScalarType): Value {
  const { b } = l;
  const [selector, ...options] = args as [Node, ...Node[]];
  const index = l.as(selector, 'i32');
  if (options.length <= MAX_SELECTS || type === 'bool' || !options.every(isStatic)) {
    return options
      .map((option) => l.as(option, type))
      .reduce((rest, value, k) => b.op('select', b.op('eq', index, k), value, rest));
  }
  const data = options.map((option) => constant(type, option.value).value);
  const clamped = b.convert(b.op('min', b.convert(index, 'u32'), data.length - 1), 'i32');
  return b.load({
    buffer: { space: 'constant', name: 'table', element: type, data },
    element: type,
    offset: constant('i32', 0),
    indices: [clamped],
    lengths: [constant('i32', data.length)],
    strides: [constant('i32', 1)],
    checked: false,
    name: 'table',
    position,
  });
}

/** Clamps and rounds a value of any number type, as a `Uint8ClampedArray` does. */
export function clampToByte({ b }: Lowering, x: Value): Value {
  const raised = b.op('select', b.op('lt', 0, x), x, 0);
  const capped = b.op('select', b.op('lt', 255, raised), 255, raised);
  return b.convert(isFloat(x.type) ? b.op('nearest', capped) : capped, 'i32');
}
