// Prints the software binary64 routines as GLSL, for WebGL 2. They then use its 32-bit integers and its arrays, which
// takes a tenth of the code that floats do. Every integer is a `uint`, and an `f64` is its two words, the low one first.
import { buffersOf, Builder, isFloat, isInteger, legalize, valueType, variablesOf } from '@tessamp/ir';
import type { Body, IntegerOp, IrFunction, Load, LocalBuffer, Operation, ScalarType, Store, Value } from '@tessamp/ir';
import { asStored, isSoftFloat, namer, Rewriter, unexpected } from '@tessamp/ir/internal';
import { f32ToBits, f64HighBits, f64LowBits } from '@tessamp/lang';
import { type Dialect, PRINTED_FEATURES } from '../dialect.js';
import { floatOperation } from './floats.js';

/** The body of a GLSL function, whose parameters `x0`, `x1`, … and whose results are floats in the form of cells.ts. */
export interface Glsl {
  readonly code: string;
  /** The sources that it reads. They must be arguments of their own. */
  readonly sources: readonly number[];
}

/** The number of a table's source, and the cells of one element. */
type TableOf = (load: Load) => { readonly id: number; readonly cells: number };

/** A function gives one float, so it leaves its results in this array. */
export const RESULTS: string = 'resultCells';

export const GLSL_HELPERS: string = `float ${RESULTS}[16];
uint wordOf(float low, float high) { return uint(int(high)) * 65536u + uint(int(low)); }
uint leadingZeros(uint x) { return min(158u - (floatBitsToUint(float(x & ~(x >> 1))) >> 23), 32u); }
uint highProduct(uint a, uint b) {
  uint first = (a >> 16) * (b & 65535u) + (((a & 65535u) * (b & 65535u)) >> 16);
  uint second = (a & 65535u) * (b >> 16) + (first & 65535u);
  return (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
}
uint withSign(uint size, uint sign) { return int(sign) < 0 ? 0u - size : size; }
uint wrapped(float x) {
  uint bits = floatBitsToUint(x), exponent = (bits >> 23) & 255u;
  uint size = exponent < 182u ? ((bits & 8388607u) | 8388608u) << ((exponent - 150u) & 31u) : 0u;
  return exponent < 158u ? uint(int(x)) : withSign(size, bits);
}
`;

const TYPES: Readonly<Record<ScalarType, string>> = {
  bool: 'bool',
  i32: 'uint',
  u32: 'uint',
  f32: 'float',
  f64: 'uvec2',
};
// prettier-ignore
const SYMBOLS = { add: '+', sub: '-', mul: '*', div: '/', and: '&', or: '|', xor: '^', eq: '==', ne: '!=', lt: '<', le: '<=' };

/** In float code, a function that has GLSL in the place of a body. */
export type GlslFunction = IrFunction & { readonly glsl: Glsl };

export function hasGlsl(fn: IrFunction): fn is GlslFunction {
  return 'glsl' in fn;
}

/** Whether the mode runs this function as GLSL. */
export function suitsGlsl(fn: IrFunction, { mode }: Dialect): boolean {
  return mode === 'webgl2' && isSoftFloat(fn);
}

export function printGlsl(fn: IrFunction, dialect: Dialect, tableOf: TableOf): Glsl {
  const spelled = new Rewriter((line, b) => {
    if (line.kind === 'store') return { ...line, value: asStored(b, line.access.element, line.value) };
    const isOnFloats = line.kind === 'op' && line.args[0]!.type === 'f32';
    if (!isOnFloats || line.op === 'convert' || line.op === 'bitcast') return undefined;
    return floatOperation(b, line.op, [...line.args], dialect);
  }).function(fn);
  const { body } = legalize(spelled, PRINTED_FEATURES);
  const [name, sources, lines] = [namer('n'), new Set<number>(), [] as string[]];
  const text = (value: Value): string => (value.kind === 'temp' ? name(value) : literal(value.type, value.value));
  const define = (result: Value, value: string): void =>
    void lines.push(`${TYPES[result.type]} ${name(result)} = ${value};`);

  function address({ access }: Load | Store): string {
    const b = new Builder();
    const number = b.address(access);
    list(b.body);
    return `int(${text(number)})`;
  }

  function read(load: Load): string {
    const at = address(load);
    if (load.access.buffer.space === 'private') return `${name(load.access.buffer)}[${at}]`;
    const { id, cells } = tableOf(load);
    sources.add(id);
    const array = `user_array${id}`;
    const cell = (k: number): string =>
      `getFloatFromSampler2D(${array}, ${array}Size, ${array}Dim, 0, 0, ${cells} * ${at} + ${k})`;
    return fromCells(
      load.result.type,
      Array.from({ length: cells }, (_, k) => cell(k)),
    );
  }

  function list(instructions: Body): void {
    for (const line of instructions) {
      if (line.kind === 'op') define(line.result, operation(line, line.args.map(text)));
      else if (line.kind === 'get') define(line.result, name(line.variable));
      else if (line.kind === 'set') lines.push(`${name(line.variable)} = ${text(line.value)};`);
      else if (line.kind === 'load') define(line.result, read(line));
      else if (line.kind === 'store') {
        const at = address(line);
        lines.push(`${name(line.access.buffer)}[${at}] = ${text(line.value)};`);
      } else if (line.kind === 'break') lines.push('break;');
      else if (line.kind === 'loop') nested('while (true)', line.body);
      else if (line.kind === 'if') {
        nested(`if (${text(line.condition)})`, line.then);
        if (line.else.length > 0) nested('else', line.else);
      }
      // A function is pure, and this one has been made to call no other.
      else unexpected(line.kind);
    }
  }

  function nested(opening: string, inner: Body): void {
    lines.push(`${opening} {`);
    list(inner);
    lines.push('}');
  }

  let next = 0;
  for (const parameter of fn.parameters) {
    const length = parameter.type === 'f64' ? 4 : isInteger(parameter.type) ? 2 : 1;
    define(
      parameter,
      fromCells(
        parameter.type,
        Array.from({ length }, () => `x${next++}`),
      ),
    );
  }
  for (const variable of variablesOf(body))
    lines.push(`${TYPES[variable.type]} ${name(variable)} = ${literal(variable.type, 0)};`);
  for (const buffer of buffersOf(body).filter((one): one is LocalBuffer => one.space === 'private'))
    lines.push(`${TYPES[valueType(buffer.element)]} ${name(buffer)}[${Math.max(1, buffer.length)}];`);
  list(body);
  const cells = spelled.results.flatMap((result) => toCells(result.type, text(result)));
  lines.push(...cells.map((cell, k) => `${RESULTS}[${k}] = ${cell};`), 'return 0.0;');
  return { code: lines.join('\n'), sources: [...sources] };
}

function fromCells(type: ScalarType, cells: readonly string[]): string {
  if (type === 'f64') return `uvec2(${fromCells('u32', cells.slice(0, 2))}, ${fromCells('u32', cells.slice(2))})`;
  if (isInteger(type)) return `wordOf(${cells[0]}, ${cells[1] ?? '0.0'})`;
  return type === 'bool' ? `${cells[0]} != 0.0` : cells[0]!;
}

function toCells(type: ScalarType, value: string): string[] {
  if (type === 'f64') return [...toCells('u32', `${value}.x`), ...toCells('u32', `${value}.y`)];
  return isInteger(type) ? [`float(int(${value} & 65535u))`, `float(int(${value} >> 16))`] : [`float(${value})`];
}

function literal(type: ScalarType, value: number): string {
  if (type === 'f64') return `uvec2(${f64LowBits(value)}u, ${f64HighBits(value)}u)`;
  if (type === 'f32') return `uintBitsToFloat(${f32ToBits(value)}u)`;
  return type === 'bool' ? String(value === 1) : `${value >>> 0}u`;
}

function operation({ op, args, result }: Operation, texts: readonly string[]): string {
  const [a, b, c] = texts as [string, string, string];
  const { type } = args[0]!;
  if (op === 'select') return `${a} ? ${b} : ${c}`;
  if (op === 'lowBits' || op === 'highBits') return `${a}.${op === 'lowBits' ? 'x' : 'y'}`;
  if (op === 'fromBits') return `uvec2(${b}, ${a})`;
  if (op === 'bitcast') return `${type === 'f32' ? 'floatBitsToUint' : 'uintBitsToFloat'}(${a})`;
  if (op === 'convert') {
    if (!isFloat(result.type)) return type === 'f32' ? `wrapped(${a})` : a;
    // SwiftShader rounds a `uint` twice.
    return type === 'i32' ? `float(int(${a}))` : `float(int(${a} >> 16)) * 65536.0 + float(int(${a} & 65535u))`;
  }
  if (type === 'bool') return op === 'not' ? `!${a}` : `${a} ${op === 'and' ? '&&' : op === 'or' ? '||' : '^^'} ${b}`;
  if (isInteger(type)) return integerOperation(op as IntegerOp, type === 'i32', a, b);
  if (op === 'neg') return `-${a}`;
  return op in SYMBOLS ? `${a} ${SYMBOLS[op as keyof typeof SYMBOLS]} ${b}` : `${op}(${texts.join(', ')})`;
}

function integerOperation(op: IntegerOp, signed: boolean, a: string, b: string): string {
  const [x, y] = signed ? [`int(${a})`, `int(${b})`] : [a, b];
  const size = (value: string): string => (signed ? `withSign(${value}, ${value})` : value);
  switch (op) {
    case 'div':
    case 'rem': {
      // GLSL defines neither for a negative operand or a divisor of zero.
      const unsigned = `${size(a)} ${op === 'div' ? '/' : '%'} max(${size(b)}, 1u)`;
      return `${b} == 0u ? 0u : ${signed ? `withSign(${unsigned}, ${op === 'div' ? `${a} ^ ${b}` : a})` : unsigned}`;
    }
    case 'shl':
      return `${a} << (${b} & 31u)`;
    case 'shr':
      return `uint(${x} >> (${b} & 31u))`;
    case 'neg':
      return `0u - ${a}`;
    case 'not':
      return `~${a}`;
    case 'abs':
      return size(a);
    case 'min':
    case 'max':
      return `uint(${op}(${x}, ${y}))`;
    case 'clz':
      return `leadingZeros(${a})`;
    case 'mulHi':
      return `highProduct(${a}, ${b})${signed ? ` - (uint(${x} >> 31) & ${b}) - (uint(${y} >> 31) & ${a})` : ''}`;
    case 'lt':
    case 'le':
      return `${x} ${SYMBOLS[op]} ${y}`;
    case 'ctz':
    case 'popcnt':
    case 'reverse':
      return unexpected(op);
    default:
      return `${a} ${SYMBOLS[op]} ${b}`;
  }
}
