// How WGSL spells the IR's types and constants. An `f64` is its two words, the low one first.
import { type Constant, isInteger, type ScalarType } from '@tessamp/ir';
import { unexpected } from '@tessamp/ir/internal';
import { f32ToBits, f64HighBits, f64LowBits } from '@tessamp/lang';

export function typeName(type: ScalarType): string {
  return type === 'f64' ? 'vec2u' : (type satisfies 'bool' | 'i32' | 'u32' | 'f32');
}

export function hex(bits: number): string {
  return `0x${bits.toString(16)}u`;
}

/** The same bits as another 32-bit type. */
export function reinterpret(expression: string, from: ScalarType, to: ScalarType): string {
  if (from === to) return expression;
  // Tint drops the clamp from an index whose range it can follow, which it can through a conversion.
  return isInteger(from) && isInteger(to) ? `${to}(${expression})` : `bitcast<${to}>(${expression})`;
}

/** An `f32` with these bits that no compiler can see into, since `zero` is only known at run time. */
export function opaque(bits: string): string {
  return `bitcast<f32>(${bits} | zero)`;
}

/** As `opaque`, and a compiler cannot find it equal to any other value, even one that is opaque. */
export function distinct(value: string): string {
  return `bitcast<f32>(bitcast<u32>(${value}) ^ zero)`;
}

export function literal({ type, value }: Constant): string {
  if (type === 'bool') return value ? 'true' : 'false';
  if (type === 'u32') return `${value}u`;
  if (type === 'i32') return value < 0 ? `i32(${value})` : `${value}i`;
  if (type === 'f64') return `vec2u(${hex(f64LowBits(value))}, ${hex(f64HighBits(value))})`;
  if (type !== 'f32') return unexpected(type satisfies never);
  // NaN and the infinities are errors in constant expressions, and compilers may lose -0 and subnormals.
  const ordinary = Object.is(value, 0) || (Math.abs(value) >= 2 ** -126 && Number.isFinite(value));
  if (!ordinary) return opaque(hex(f32ToBits(value)));
  // WGSL may read a decimal as either neighbour, and the largest `f32` as too large, but holds a binary64 exactly.
  return value < 0 ? `(${value}f)` : `${value}f`;
}
