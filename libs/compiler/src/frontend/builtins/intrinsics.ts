// The library's functions that a kernel captures, by the id in their brand.
import type { OpName } from '@tessamp/ir';
import { AmpError } from '@tessamp/lang';
import { type AnyFunction, checkFormat, type NumberType } from '@tessamp/lang/internal';
import { cast, primitive } from '../arithmetic.js';
import { toNumber } from '../coercions.js';
import type { Context } from '../context.js';
import { coordinates, number, type Term, UNDEFINED } from '../terms.js';
import { componentsOf, numbersOf } from './arguments.js';
import { atomicNamed } from './atomics.js';
import { tilingNamed } from './tiles.js';
import { arrayView } from './views.js';

/** Each is one IR operation: its name, its operands' count and type, and its result's type. */
const PRIMITIVES: Readonly<Record<string, readonly [OpName, number, NumberType, NumberType]>> = {
  f32ToBits: ['bitcast', 1, 'f32', 'u32'],
  f32FromBits: ['bitcast', 1, 'u32', 'f32'],
  f64HighBits: ['highBits', 1, 'f64', 'u32'],
  f64LowBits: ['lowBits', 1, 'f64', 'u32'],
  f64FromBits: ['fromBits', 2, 'u32', 'f64'],
  countbits: ['popcnt', 1, 'i32', 'i32'],
  countTrailingZeros: ['ctz', 1, 'i32', 'i32'],
  reversebits: ['reverse', 1, 'u32', 'u32'],
  mulHi: ['mulHi', 2, 'i32', 'i32'],
  umulHi: ['mulHi', 2, 'u32', 'u32'],
};

export function intrinsicNamed(cx: Context, id: string): Term {
  const call = (args: readonly Term[]): Term => callIntrinsic(cx, id, args);
  return (
    atomicNamed(cx, id) ?? tilingNamed(cx, id) ?? { kind: 'builtin', born: 0, name: `the function \`${id}\``, call }
  );
}

function callIntrinsic(cx: Context, id: string, args: readonly Term[]): Term {
  switch (id) {
    case 'i32':
    case 'u32':
    case 'f32':
    case 'f64':
      return number(cast(cx, numbersOf(cx, id, args.slice(0, 1), 1)[0]!, id));
    case 'index':
    case 'extent':
      return coordinates(id, componentsOf(cx, args, id));
    case 'arrayView':
      return arrayView(cx, args);
    case 'direct3dPrintf':
    case 'direct3dErrorf':
      return report(cx, id === 'direct3dPrintf' ? 'print' : 'error', args);
    case 'direct3dAbort':
      cx.emit({ op: 'report', severity: 'abort', format: '' });
      return UNDEFINED;
  }
  const [op, count, operand, type] =
    PRIMITIVES[id] ?? cx.fail(`This compiler does not know \`${id}\`.`, 'Update tessamp.');
  return number(primitive(cx, op, operand, type, ...numbersOf(cx, id, args, count)));
}

function report(cx: Context, severity: 'print' | 'error', [format, ...values]: readonly Term[]): Term {
  if (format?.kind !== 'string')
    cx.fail('Expected a format string as the first argument.', "Write one, as in `'%d\\n'`.");
  try {
    checkFormat(format.text, values.length);
  } catch (error) {
    if (!(error instanceof AmpError)) throw error;
    cx.fail(error.message, 'Give one number for each conversion in the format.');
  }
  cx.emit({ op: 'report', severity, format: format.text }, ...values.map((value) => toNumber(cx, value)));
  return UNDEFINED;
}

/** A function such as `fast.sin`, which is compiled once and called. */
export function libraryTerm(cx: Context, fn: AnyFunction, id: string): Term {
  const call = (args: readonly Term[]): Term => {
    const { callee, fields } = cx.environment.library(fn);
    const { parameters } = callee;
    // As a callback, a function may be handed more arguments than it takes.
    const operands = numbersOf(cx, id.replace(/^.*\./, ''), args.slice(0, parameters.length), parameters.length);
    const node = cx.emit(
      { op: 'call', callee },
      ...operands.map((operand, k) => cast(cx, operand, parameters[k]!.type as NumberType)),
    );
    const results = callee.results.map(({ type }, index): Term => {
      return { kind: type === 'bool' ? 'boolean' : 'number', node: cx.emit({ op: 'result', index, type }, node) };
    });
    return fields
      ? cx.state.object(
          false,
          fields.map((key, k) => [key, results[k]!]),
        )
      : results[0]!;
  };
  return { kind: 'builtin', born: 0, name: `the function \`${id}\``, call };
}
