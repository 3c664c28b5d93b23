// Arithmetic on floats of one type, for fractions and for whole numbers that integers cannot hold.
import { type Builder, isFloat, type Value } from '@tessamp/ir';
import { type ComputedNode, isStatic } from '../frontend/graph.js';
import type { Emitter } from './emitter.js';

export function floatOperation(l: Emitter, node: ComputedNode, args: readonly Value[]): Value {
  const { b } = l;
  const x = args[0]!;
  switch (node.op) {
    case 'math':
      return l.callMath(node, node.name, args);
    case 'rem':
      return l.callMath(node, 'fmod', args);
    case 'pow': {
      const exponent = staticExponent(node);
      if (exponent === 1) return x;
      if (exponent === 2) return audited(l, node, 'mul', x, x);
      if (exponent === -1)
        return audited(l, node, 'div', b.convert({ kind: 'constant', type: 'i32', value: 1 }, x.type), x);
      // These round more than once, which only binary32's error bound has room for.
      if (x.type !== 'f32' || (exponent !== 3 && exponent !== 4)) return l.callMath(node, 'pow', args);
      const square = audited(l, node, 'mul', x, x);
      return audited(l, node, 'mul', square, exponent === 3 ? x : square);
    }
    case 'sign':
      return b.op('select', b.op('lt', 0, x), 1, b.op('select', b.op('lt', x, 0), -1, x));
    case 'round':
      return roundHalfUp(b, x);
    case 'add':
    case 'sub':
    case 'mul':
    case 'div':
      return audited(l, node, node.op, ...args);
    default:
      return b.op(node.op as 'neg', ...args);
  }
}

/** An operation that the checker watches for overflow and underflow. */
function audited(l: Emitter, { position }: ComputedNode, op: 'add' | 'sub' | 'mul' | 'div', ...args: Value[]): Value {
  const { type } = args[0]!;
  return l.b.operation(op, type, args, type === 'f32' && !l.numbers.isLibrary ? position : undefined);
}

/** The exponent of a power, or NaN unless it is a literal. */
export function staticExponent({ args }: ComputedNode): number {
  return isStatic(args[1]!) ? args[1].value : NaN;
}

/** As `Math.round`. Going down from the ceiling keeps -0, and `x + 0.5` would round. */
export function roundHalfUp(b: Builder, x: Value): Value {
  const up = b.op('ceil', x);
  return b.op('select', b.op('lt', x, b.op('sub', up, 0.5)), b.op('sub', up, 1), up);
}

/** Clamps and rounds a value of any number type, as a `Uint8ClampedArray` does. */
export function clampToByte(b: Builder, x: Value): Value {
  const raised = b.op('select', b.op('lt', 0, x), x, 0);
  const capped = b.op('select', b.op('lt', 255, raised), 255, raised);
  return b.convert(isFloat(x.type) ? b.op('nearest', capped) : capped, 'i32');
}
