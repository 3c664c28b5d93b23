// Conversions between the types of lanes. A float becomes an integer as in JavaScript: by its low 32 bits.
import type { ScalarType } from '@tessamp/ir';
import { TO_LOW_BITS } from '@tessamp/ir/internal';
import { constantOf, type Node } from '../graph/code.js';
import { machineType, signOf } from './scalar-ops.js';
import { isWords, type Vector, type VectorUnit } from './vector-unit.js';

export function convert(unit: VectorUnit, value: Vector, from: ScalarType, to: ScalarType): Vector {
  const [a] = value as [Node];
  if (machineType(from) === machineType(to)) return value;
  // The unsigned conversions take eight instructions, and `x >>> 8` needs none of them.
  const isShifted = a.op.member === 'shr_u' && ((constantOf(a.args[1]!) ?? 0) & 31) > 0;
  const sign = isShifted ? 's' : signOf(from);
  if (to === 'f64') return unit.promote(from === 'f32' ? from : sign, a);
  if (to !== 'f32') return [toInteger(unit, value, from)];
  if (from === 'f64') return [unit.demote(value)];
  return [unit.code.op(`${unit.typeOf(to)}.convert_${unit.typeOf(from)}_${sign}`, a)];
}

/** The low 32 bits of whole numbers below 2^51. */
export function wholeToBits(unit: VectorUnit, wholes: Vector): Node {
  const bias = unit.constant('f64', TO_LOW_BITS);
  return unit.lowWords(wholes.map((half) => unit.code.op(`${unit.typeOf('f64')}.add`, half, bias)));
}

function toInteger(unit: VectorUnit, value: Vector, from: ScalarType): Node {
  const { code } = unit;
  const family = unit.typeOf(from);
  const by = (op: string, x: Node, y: number): Node => code.op(`${family}.${op}`, x, unit.constant(from, y));
  const { low, high, nan, whole } = boundsOf(value[0]!, family);
  const size = Math.max(-low, high);
  const truncated = whole ? value : value.map((half) => code.op(`${family}.trunc`, half));
  // Takes off the nearest multiple of 2^32, exactly. NaN is what the infinities become.
  const wrap = (x: Node): Node =>
    code.op(`${family}.sub`, x, by('mul', code.op(`${family}.nearest`, by('mul', x, 2 ** -32)), 2 ** 32));
  const number = (x: Node): Node => code.op('vec.and', x, code.op(`${family}.eq`, x, x));
  if (from === 'f64') {
    const small = truncated.map((x) => (size >= 2 ** 51 ? number(wrap(x)) : nan ? number(x) : x));
    return wholeToBits(unit, small);
  }
  if (size >= 2 ** 22) return unit.truncate(wrap(value[0]!));
  const bias = 1.5 * 2 ** 23;
  return unit.int('sub', by('add', nan ? number(truncated[0]!) : truncated[0]!, bias), unit.constant(from, bias));
}

interface Bounds {
  readonly low: number;
  readonly high: number;
  readonly nan: boolean;
  readonly whole: boolean;
}

const UNBOUNDED: Bounds = { low: -Infinity, high: Infinity, nan: true, whole: false };

/** What the last few operations show of a register of floats. */
function boundsOf({ op, args, immediates }: Node, family: string): Bounds {
  const isSingle = family.startsWith('f32');
  if (op.name === 'vec.const') {
    const [value, ...others] = new (isSingle ? Float32Array : Float64Array)(Int32Array.from(immediates).buffer);
    if (others.some((other) => other !== value)) return UNBOUNDED;
    return { low: value!, high: value!, nan: false, whole: Number.isInteger(value) };
  }
  const name = op.family === family ? op.member : '';
  if (['floor', 'ceil', 'trunc', 'nearest'].includes(name)) {
    const { low, high, nan } = boundsOf(args[0]!, family);
    return { low: Math.floor(low), high: Math.ceil(high), nan, whole: true };
  }
  if (name === 'add' && isWords(args[1]!, 0)) return boundsOf(args[0]!, family);
  if (!['pmin', 'pmax', 'add', 'mul'].includes(name) || args.every((arg) => arg.args.length > 0)) return UNBOUNDED;
  const [a, b] = [boundsOf(args[0]!, family), boundsOf(args[1]!, family)];
  if (name === 'pmin' || name === 'pmax') {
    // The first operand is kept when either is NaN, and the second then bounds nothing.
    const pick = name === 'pmin' ? Math.min : Math.max;
    const [low, high] = [pick(a.low, b.low), pick(a.high, b.high)];
    return {
      low: b.nan ? Math.min(low, a.low) : low,
      high: b.nan ? Math.max(high, a.high) : high,
      nan: a.nan,
      whole: false,
    };
  }
  // A clamped value that is scaled, as a colour is on its way to a byte.
  const ends = [a.low, a.high].flatMap((x) => [b.low, b.high].map((y) => (name === 'add' ? x + y : x * y)));
  const rounded = isSingle ? ends.map(Math.fround) : ends;
  if (!rounded.every(Number.isFinite)) return UNBOUNDED;
  return { low: Math.min(...rounded), high: Math.max(...rounded), nan: a.nan || b.nan, whole: false };
}
