// What float code uses besides the IR's operations. Float code is IR with only the types `f32`, `f64` and `bool`,
// where `f64` marks a number that one float holds exactly, and that therefore needs no rounding in any mode.
import { constant, temp } from '@tessamp/ir';
import type { Builder, Instruction, Intrinsic, ScalarType, Value } from '@tessamp/ir';
import { f64HighBits, f64LowBits } from '@tessamp/lang';

/** Functions that each mode provides in its own way. */
export type Native = 'andBits' | 'highHalf' | 'lowHalf' | 'fromHalves';
/** The functions of `Math` that may take the place of a library function. */
export type MathName =
  | `${'' | 'a'}${'sin' | 'cos' | 'tan'}${'' | 'h'}`
  | 'atan2'
  | 'exp'
  | 'expm1'
  | `log${'' | 2 | 10 | '1p'}`
  | 'cbrt'
  | 'pow';

/**
 * This target's intrinsics. `read` gives a cell of the source that its immediate numbers. `record` and `fail` are markers:
 * they hand values to the host, and their immediate is the number of a site, which says what the values mean.
 */
export type IntrinsicName = Native | MathName | 'read' | 'record' | 'fail' | 'return' | 'suspend';

export function isIntrinsic<N extends IntrinsicName>(
  instruction: Instruction,
  ...names: N[]
): instruction is Intrinsic & { name: N } {
  return instruction.kind === 'intrinsic' && names.includes(instruction.name as N);
}

export function primitive(
  builder: Builder,
  name: Native | MathName | 'read',
  type: ScalarType,
  args: readonly Value[],
  immediate: number = 0,
): Value {
  return builder.intrinsic(name, type, args, { immediate });
}

function statement(
  name: IntrinsicName,
  effect: Intrinsic['effect'],
  args: readonly Value[],
  immediate: number = 0,
): Intrinsic {
  return { kind: 'intrinsic', result: undefined, name, immediate, effect, args };
}

/** `this.thread.x` or `this.thread.y`. */
export function threadPosition(builder: Builder, dimension: number = 0): Value {
  const result = temp('f64');
  builder.emit({ kind: 'builtin', result, name: 'global', dimension });
  return result;
}

/** A number, the halves of an integer, and those of an `f64`. */
const PARTS = ['whole', 'low', 'high', 0, 1, 2, 3] as const;

/** In float code, a parameter is one of the launch's numbers or a 16-bit half of one. */
export function readScalar(builder: Builder, index: number, part: (typeof PARTS)[number], type: ScalarType): Value {
  return builder.parameter(index * PARTS.length + PARTS.indexOf(part), type);
}

export function halvesOfDouble(x: number): number[] {
  return [f64LowBits(x), f64HighBits(x)].flatMap((word) => [word & 0xffff, word >>> 16]);
}

export function scalarValue(scalar: number, parameters: readonly number[]): number {
  const value = parameters[Math.floor(scalar / PARTS.length)]!;
  const part = PARTS[scalar % PARTS.length]!;
  if (typeof part === 'number') return halvesOfDouble(value)[part]!;
  return part === 'whole' ? value : part === 'low' ? value & 0xffff : value >>> 16;
}

/** After a `fail` the work-item goes no further. */
export function marker(name: 'record' | 'fail', site: number, args: readonly Value[]): Intrinsic {
  return statement(name, name === 'record' ? 'reports' : 'exits', args, site);
}

/** Ends the gpu.js thread with this result. */
export function threadResult(value: Value): Intrinsic {
  return statement('return', 'exits', [value]);
}

/** Ends the work-item's pass. It goes on in the next, once the host has applied what it wrote. */
export function suspension(): Intrinsic {
  return statement('suspend', 'synchronizes', []);
}

/** The value at `position`, or 0 if there is none. */
export function pick(builder: Builder, position: Value, values: readonly Value[]): Value {
  return values.reduceRight(
    (rest, value, k) => builder.op('select', builder.op('eq', position, k), builder.convert(value, 'f32'), rest),
    constant('f32', 0),
  );
}
