// Flat functions as a binary module, and as text. The module imports its memory and exports its first function.
import type { FlatFunction, FlatInstruction } from './flatten.js';
import type { WasmType } from './opcodes.js';

export interface EncodedFunction {
  readonly signature: number[];
  readonly body: Uint8Array;
}

export const MAX_PAGES = 65536;

const TYPE_CODES: Readonly<Record<WasmType, number>> = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };
const OPENERS: ReadonlySet<string> = /*#__PURE__*/ new Set(['block', 'loop', 'if']);

function unsigned(out: number[], value: number): void {
  for (; value > 127; value >>>= 7) out.push((value & 127) | 128);
  out.push(value);
}

function signed(out: number[], value: number): void {
  for (; value < -64 || value > 63; value = Math.floor(value / 128)) out.push((value & 127) | 128);
  out.push(value & 127);
}

function raw(out: number[], values: Float32Array | Float64Array | Int32Array): void {
  out.push(...new Uint8Array(values.buffer));
}

function encodeInstruction(out: number[], { op, immediates }: FlatInstruction): void {
  for (const byte of op.bytes) out.push(byte);
  if (op.alignment !== undefined) out.push(op.alignment);
  if (op.name === 'i32.const' || op.name === 'i64.const') signed(out, immediates[0]!);
  else if (op.name === 'f32.const') raw(out, Float32Array.of(immediates[0]!));
  else if (op.name === 'f64.const') raw(out, Float64Array.of(immediates[0]!));
  else if (op.name === 'v128.const') raw(out, Int32Array.from(immediates));
  else if (OPENERS.has(op.name)) out.push(0x40);
  else for (const immediate of immediates) unsigned(out, immediate);
}

/** The items after their count, or bytes after their length. */
function counted(items: readonly (number | readonly number[])[]): number[] {
  const out: number[] = [];
  unsigned(out, items.length);
  return out.concat(...(typeof items[0] === 'number' ? [items as number[]] : items));
}

export function encodeFunction({ parameters, results, locals, instructions }: FlatFunction): EncodedFunction {
  const types = (list: readonly WasmType[]): number[] => counted(list.map((type) => TYPE_CODES[type]));
  const out = counted(locals.slice(parameters.length).map((type) => [1, TYPE_CODES[type]]));
  for (const instruction of instructions) encodeInstruction(out, instruction);
  return { signature: [0x60, ...types(parameters), ...types(results)], body: new Uint8Array(counted(out)) };
}

export function encodeModule(functions: readonly EncodedFunction[], sharedMemory: boolean): Uint8Array<ArrayBuffer> {
  const text = (name: string): number[] => counted([...name].map((letter) => letter.charCodeAt(0)));
  const section = (id: number, items: readonly number[][]): number[] => [id].concat(counted(counted(items)));
  const number = (value: number): number[] => {
    const out: number[] = [];
    unsigned(out, value);
    return out;
  };
  const signatures = functions.map(({ signature }) => signature);
  const count = number(functions.length);
  const codeBytes = functions.reduce((sum, { body }) => sum + body.length, 0);
  const head = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0].concat(
    section(1, signatures),
    section(2, [[...text('env'), ...text('memory'), 2, sharedMemory ? 3 : 1, 1, ...number(MAX_PAGES)]]),
    section(3, [...functions.keys()].map(number)),
    section(7, [[...text('run'), 0, 0]]),
    [10, ...number(count.length + codeBytes), ...count],
  );
  const bytes = new Uint8Array(head.length + codeBytes);
  let end = 0;
  for (const part of [head, ...functions.map(({ body }) => body)]) {
    bytes.set(part, end);
    end += part.length;
  }
  return bytes;
}

export function printModule(functions: readonly FlatFunction[]): string {
  const lines: string[] = [];
  for (const [index, { name, parameters, results, locals, instructions }] of functions.entries()) {
    const signature = `(param ${parameters.join(' ')})${results.length > 0 ? ` (result ${results.join(' ')})` : ''}`;
    lines.push(`(func (;${index}: ${name};) ${signature}`, `  (local ${locals.slice(parameters.length).join(' ')})`);
    // One line for each statement, which ends at whatever leaves nothing on the stack.
    let [depth, line] = [1, [] as string[]];
    for (const { op, immediates } of instructions.slice(0, -1)) {
      const words = immediates.map((value) => (Object.is(value, -0) ? '-0' : String(value)));
      if (op.alignment !== undefined) words[0] = `offset=${words[0]}`;
      if (op.name === 'v128.const') words.unshift('i32x4');
      line.push([op.name, ...words].join(' '));
      if (op.result || op.name === 'local.get' || op.name === 'select') continue;
      if (op.name === 'end' || op.name === 'else') depth--;
      lines.push('  '.repeat(depth) + line.join('  '));
      line = [];
      if (OPENERS.has(op.name) || op.name === 'else') depth++;
    }
    lines.push(')');
  }
  return lines.join('\n');
}
