// Replaces binary64 arithmetic by integer code, for devices that have none. `f64` stays as a type that only holds
// bits: it is loaded, stored, passed and selected, and `highBits`, `lowBits` and `fromBits` are its only operations.
import { type Body, Builder, constant, type IrFunction, type Operation, rewrite, type Value } from '@tessamp/ir';
import { simplifyFunction } from '@tessamp/ir/internal';
import type { AnyFunction } from '@tessamp/lang/internal';
import { compileLibraryFunction } from '../../library.js';
import { add, divide, multiply, squareRoot } from './arithmetic.js';
import { compare, DIRECTION, fromInteger, fromSingle, ORDER, toInteger, toSingle, toWhole } from './conversions.js';
import { SIGN } from './format.js';
import { interpreted, isLarge } from './interpreter.js';

const softened = /*#__PURE__*/ new WeakMap<IrFunction, IrFunction>();

/** The result gives the bits that the original would, but for the sign and payload of a NaN. */
export function softenDoubles(body: Body): Body {
  return rewrite(body, (instruction) => {
    if (instruction.kind === 'call') return { ...instruction, callee: softenFunction(instruction.callee) };
    if (instruction.kind !== 'op' || !isDoubleArithmetic(instruction)) return instruction;
    const b = new Builder();
    const value = soften(instruction, b);
    // The IR has no copy, and `simplify` removes this one.
    b.emit({ kind: 'op', op: 'select', result: instruction.result, args: [constant('bool', 1), value, value] });
    return b.body;
  });
}

function softenFunction(original: IrFunction): IrFunction {
  let result = softened.get(original);
  if (!result) {
    const fn = isLarge(original) ? interpreted(simplifyFunction(original)) : original;
    softened.set(original, (result = { ...fn, body: softenDoubles(fn.body) }));
  }
  return result;
}

function isDoubleArithmetic({ op, args, result }: Operation): boolean {
  const movesBits = op === 'select' || op === 'highBits' || op === 'lowBits' || op === 'fromBits';
  return !movesBits && (result.type === 'f64' || args[0]!.type === 'f64');
}

function soften({ op, args, result }: Operation, b: Builder): Value {
  const [x, y] = args as [Value, Value];
  const split = (value: Value): [Value, Value] => [b.op('highBits', value), b.op('lowBits', value)];
  const join = ([high, low]: Value[]): Value => b.op('fromBits', b.convert(high!, 'u32'), b.convert(low!, 'u32'));
  const call = (fn: AnyFunction, ...words: Value[]): Value[] =>
    b.call(
      compileLibraryFunction(fn),
      words.map((word) => b.convert(word, 'i32')),
    );
  const negated = ([high, low]: [Value, Value]): Value[] => [b.op('xor', high, SIGN), low];
  const order = (first: Value, second: Value): Value => call(compare, ...split(first), ...split(second))[0]!;
  switch (op) {
    case 'add':
      return join(call(add, ...split(x), ...split(y)));
    case 'sub':
      return join(call(add, ...split(x), ...negated(split(y))));
    case 'mul':
      return join(call(multiply, ...split(x), ...split(y)));
    case 'div':
      return join(call(divide, ...split(x), ...split(y)));
    case 'sqrt':
      return join(call(squareRoot, ...split(x)));
    case 'neg':
      return join(negated(split(x)));
    case 'abs':
      return join([b.op('and', b.op('highBits', x), ~SIGN), b.op('lowBits', x)]);
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'nearest':
      return join(call(toWhole, ...split(x), constant('i32', DIRECTION[op])));
    case 'eq':
    case 'ne':
    case 'le':
    case 'lt':
      return b.op(op, order(x, y), ORDER.equal);
    case 'min':
    case 'max': {
      const found = order(x, y);
      const is = (name: keyof typeof ORDER): Value => b.op('eq', found, ORDER[name]);
      const [high, low] = split(x);
      // Equal numbers differ at most in the sign of a zero.
      const either = join([b.op(op === 'min' ? 'or' : 'and', high, b.op('highBits', y)), low]);
      const chosen = b.op('select', is('equal'), either, b.op('select', is(op === 'min' ? 'less' : 'greater'), x, y));
      return b.op('select', is('unordered'), NaN, chosen);
    }
  }
  if (x.type === 'f32') return join(call(fromSingle, b.op('bitcast', x)));
  if (x.type === 'i32') return join(call(fromInteger, b.op('abs', x), x));
  if (x.type === 'u32') return join(call(fromInteger, x, constant('i32', 0)));
  if (result.type === 'f32') return b.op('bitcast', b.convert(call(toSingle, ...split(x))[0]!, 'u32'));
  return b.convert(call(toInteger, ...split(x))[0]!, result.type);
}
