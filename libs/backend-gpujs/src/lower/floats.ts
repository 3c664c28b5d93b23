// The float operations and library functions that gpu.js lacks, or that some mode gets wrong.
import type { Builder, OpName, Value } from '@tessamp/ir';
import { isConstant } from '@tessamp/ir/internal';
import type { Dialect } from '../dialect.js';
import { type MathName, primitive } from './primitives.js';

/** GLSL bounds the error of these. It promises nothing of its trigonometry, and its `pow` fails on negative bases. */
const SHADER_FUNCTIONS = /^(?:fast|math)\.(exp|log|log2)$/;
/** In `cpu` and `webasm` modes these are the engine's own, computed in binary64 and rounded once. */
const ENGINE_FUNCTIONS =
  /^(?:(?:fast|math)\.(a?(?:sin|cos|tan)h?|atan2|exp|expm1|log|log2|log10|log1p|cbrt)|math\.(pow))$/;

/** The `Math` function that takes the place of a library function, if one does. */
export function builtInFor(id: string, { isGl }: Dialect): MathName | undefined {
  return (isGl ? SHADER_FUNCTIONS : ENGINE_FUNCTIONS).exec(id)?.findLast(Boolean) as MathName | undefined;
}

export function callBuiltIn(b: Builder, name: MathName, args: readonly Value[], { isGl }: Dialect): Value {
  const result = primitive(b, name, 'f32', args);
  if (!isGl) return result;
  // GLSL leaves the result undefined outside the ordinary range.
  const x = args[0]!;
  if (name === 'exp') {
    const finite = b.op('select', b.op('lt', x, -104), 0, result);
    return b.op('select', b.op('ne', x, x), x, b.op('select', b.op('lt', 88.72283, x), Infinity, finite));
  }
  const positive = b.op('select', b.op('lt', x, Infinity), result, x);
  return b.op('select', b.op('eq', x, 0), -Infinity, b.op('select', b.op('lt', 0, x), positive, NaN));
}

/** An operation on floats or booleans, whose result is one too. */
export function floatOperation(b: Builder, op: Exclude<OpName, 'convert'>, args: Value[], dialect: Dialect): Value {
  const [x, y] = args as [Value, Value];
  if (op === 'nearest') return nearest(b, x);
  if (!dialect.isGl) return b.op(op, ...args);
  // Mesa takes `0 < |x|` for `x != 0`.
  if (op === 'lt' && isConstant(x, 0)) return b.op('and', b.op('lt', x, y), b.op('eq', y, y));
  if (op === 'sqrt') return b.op('select', b.op('lt', x, 0), NaN, b.op('sqrt', x));
  return op === 'min' || op === 'max' ? extreme(b, op, x, y) : b.op(op, ...args);
}

/** A shader compiler turns a choice between the two values that it compares into `min` or `max`, which drop a NaN. */
export function keepNan(b: Builder, choice: Value, compared: readonly Value[], arms: readonly Value[]): Value {
  const unknown = compared.filter(({ kind }) => kind === 'temp');
  if (!unknown.every((value) => arms.includes(value))) return choice;
  return unknown.reduce((rest, value) => b.op('select', b.op('ne', value, value), arms[1]!, rest), choice);
}

/** gpu.js's `round` adds a half, which is neither exact nor to even. */
function nearest(b: Builder, x: Value): Value {
  const size = b.op('abs', x);
  const below = b.op('floor', size);
  const excess = b.op('sub', size, below);
  const isOdd = b.op('ne', b.op('mul', b.op('floor', b.op('mul', below, 0.5)), 2), below);
  const isUp = b.op('or', b.op('lt', 0.5, excess), b.op('and', b.op('eq', excess, 0.5), isOdd));
  const rounded = b.op('select', isUp, b.op('add', below, 1), below);
  return b.op('select', b.op('lt', x, 0), b.op('neg', rounded), b.op('select', b.op('lt', 0, x), rounded, x));
}

/** GLSL's own may drop a NaN. */
function extreme(b: Builder, op: 'min' | 'max', x: Value, y: Value): Value {
  // Of two zeros, a sum picks the right one.
  const sum = op === 'max' ? b.op('add', x, y) : b.op('neg', b.op('sub', b.op('neg', x), y));
  const zero = op === 'max' && isConstant(y, 0) ? y : sum;
  const ordered = b.op('select', b.op('and', b.op('eq', x, 0), b.op('eq', y, 0)), zero, b.op(op, x, y));
  return b.op('select', b.op('ne', x, x), x, b.op('select', b.op('ne', y, y), y, ordered));
}
