// Replaces binary64 arithmetic by calls to integer routines. Their source is in tools/soft-float.
import { type Builder, constant } from '../builder.js';
import type { FloatOp, TransferOp } from '../ops.js';
import { simplifyFunction } from '../passes/simplify.js';
import { type Code, oncePerFunction, Rewriter, type Rule } from '../rewrite.js';
import { parseFunction } from '../text/parse.js';
import type { Body, IrFunction, Operation, Value } from '../types.js';
import { verified } from '../verify.js';
import { DIRECTION, ORDER, SIGN } from './codes.js';
import * as routines from './generated.js';
import { interpreted, isLarge } from './interpreter.js';

const parsed = /*#__PURE__*/ new Map<string, IrFunction>();

/** The result gives the bits that the original would, but for the sign and payload of a NaN. */
export function softenDoubles(body: Body): Body {
  return softenCode({ body, results: [] }).body;
}

function softenCode<F extends Code>(code: F): F {
  const rule: Rule = (instruction, b) => {
    if (instruction.kind === 'call') return { ...instruction, callee: softenFunction(instruction.callee) };
    const isDouble =
      instruction.kind === 'op' && [instruction.result, instruction.args[0]!].some(({ type }) => type === 'f64');
    return isDouble ? soften(instruction, b) : undefined;
  };
  return verified('softenDoubles', code, new Rewriter(rule).function(code));
}

const softenFunction = /*#__PURE__*/ oncePerFunction((fn): IrFunction =>
  softenCode(isLarge(fn) ? interpreted(simplifyFunction(fn)) : fn),
);

/** Gives nothing for an operation that only moves bits. */
function soften({ op: name, args, result }: Operation, b: Builder): Value | undefined {
  const op = name as FloatOp | TransferOp;
  const [x, y] = args as [Value, Value];
  const split = (value: Value): [Value, Value] => [b.op('highBits', value), b.op('lowBits', value)];
  const join = ([high, low]: Value[]): Value => b.op('fromBits', b.convert(high!, 'u32'), b.convert(low!, 'u32'));
  const call = (text: string, ...words: Value[]): Value[] => {
    const callee = parsed.get(text) ?? parsed.set(text, parseFunction(text)).get(text)!;
    return b.call(
      callee,
      words.map((word) => b.convert(word, 'i32')),
    );
  };
  const negated = ([high, low]: [Value, Value]): Value[] => [b.op('xor', high, SIGN), low];
  const order = (first: Value, second: Value): Value => call(routines.compare, ...split(first), ...split(second))[0]!;
  switch (op) {
    case 'add':
      return join(call(routines.add, ...split(x), ...split(y)));
    case 'sub':
      return join(call(routines.add, ...split(x), ...negated(split(y))));
    case 'mul':
      return join(call(routines.multiply, ...split(x), ...split(y)));
    case 'div':
      return join(call(routines.divide, ...split(x), ...split(y)));
    case 'sqrt':
      return join(call(routines.squareRoot, ...split(x)));
    case 'neg':
      return join(negated(split(x)));
    case 'abs':
      return join([b.op('and', b.op('highBits', x), ~SIGN), b.op('lowBits', x)]);
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'nearest':
      return join(call(routines.toWhole, ...split(x), constant('i32', DIRECTION[op])));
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
    case 'convert':
      if (x.type === 'f32') return join(call(routines.fromSingle, b.op('bitcast', x)));
      if (x.type === 'i32') return join(call(routines.fromInteger, b.op('abs', x), x));
      if (x.type === 'u32') return join(call(routines.fromInteger, x, constant('i32', 0)));
      x.type satisfies 'f64' | 'bool';
      if (result.type === 'f32') return b.op('bitcast', b.convert(call(routines.toSingle, ...split(x))[0]!, 'u32'));
      return b.convert(call(routines.toInteger, ...split(x))[0]!, result.type);
    default:
      op satisfies 'select' | 'bitcast' | 'highBits' | 'lowBits' | 'fromBits';
      return undefined;
  }
}
