// What float code uses besides the IR's operations. Float code is IR with only the types `f32`, `f64` and `bool`,
// where `f64` marks a number that one float holds exactly, and that therefore needs no rounding in any mode.
import { constant, temp } from '@tessamp/ir';
import type { Builder, Instruction, IrFunction, Position, Report, ScalarType, Value } from '@tessamp/ir';

/** Instructions that this back end adds have no place in the user's source. */
export const NOWHERE: Position = { source: { text: '' }, start: 0, end: 0 };

/** Functions that each mode provides in its own way, beside `Math`'s and reads of arrays. */
export type Native = 'andBits' | 'highHalf' | 'lowHalf' | 'fromHalves';

/** A call that the printer knows by its id. It is pure, yet no pass moves it. */
export function callPrimitive(
  builder: Builder,
  id: Native | `Math.${string}` | `read ${number}`,
  type: ScalarType,
  args: readonly Value[],
): Value {
  const callee: IrFunction = { id, parameters: [], body: [], results: [constant(type, 0)] };
  return builder.call(callee, args)[0]!;
}

export function readParameter(builder: Builder, index: number, type: ScalarType): Value {
  const result = temp(type);
  builder.emit({ kind: 'parameter', result, index });
  return result;
}

/** `this.thread.x` or `this.thread.y`. */
export function threadPosition(builder: Builder, dimension: number = 0): Value {
  const result = temp('f64');
  builder.emit({ kind: 'builtin', result, name: 'global', dimension });
  return result;
}

const PARTS = ['whole', 'low', 'high'] as const;

/** In float code, a parameter is one of the launch's numbers or a 16-bit half of one. */
export function readScalar(builder: Builder, index: number, part: (typeof PARTS)[number], type: ScalarType): Value {
  return readParameter(builder, index * PARTS.length + PARTS.indexOf(part), type);
}

export function scalarValue(scalar: number, parameters: readonly number[]): number {
  const value = parameters[Math.floor(scalar / PARTS.length)]!;
  const part = PARTS[scalar % PARTS.length];
  return part === 'whole' ? value : part === 'low' ? value & 0xffff : value >>> 16;
}

/** Hands values to the host. `site` says what they mean. After a `fault` the work-item goes no further. */
export function marker(severity: 'print' | 'fault', site: number, args: readonly Value[]): Report {
  return { kind: 'report', severity, format: String(site), args, position: NOWHERE };
}

export function siteOf(report: Report): number {
  return Number(report.format);
}

/** Ends the gpu.js thread with this result. */
export function threadResult(value: Value): Report {
  return { kind: 'report', severity: 'abort', format: '', args: [value], position: NOWHERE };
}

/** Ends the work-item's pass. It goes on in the next, once the host has applied what it wrote. */
export function suspension(): Instruction {
  return { kind: 'fence', memory: 'all', position: NOWHERE };
}

/** The value at `position`, or 0 if there is none. */
export function pick(builder: Builder, position: Value, values: readonly Value[]): Value {
  return values.reduceRight(
    (rest, value, k) => builder.op('select', builder.op('eq', position, k), builder.convert(value, 'f32'), rest),
    constant('f32', 0),
  );
}
