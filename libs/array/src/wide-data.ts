// The host's side of the element types `'f16'`, `'i64'` and `'u64'`: the typed arrays in which users give and get them.
import { AmpError, f64HighBits, type TypedArray, type WideType } from '@tessamp/lang';

export type WideArray = BigInt64Array | BigUint64Array | Float32Array;

/** 2^k at index k + 24. */
const POWERS = /*#__PURE__*/ Float64Array.from({ length: 49 }, (_, k) => 2 ** (k - 24));

// A single element goes through the type's staged code, as in a kernel. These two loops are many times faster in bulk.
export function decodeHalves(halves: TypedArray, into: TypedArray): void {
  for (let k = 0; k < halves.length; k++) {
    const bits = halves[k]!;
    const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
    const finite = exponent > 0 ? (1024 + fraction) * POWERS[exponent - 1]! : fraction * POWERS[0]!;
    const size = exponent < 31 ? finite : fraction > 0 ? NaN : Infinity;
    into[k] = bits >> 15 ? -size : size;
  }
}

export function encodeHalves(values: TypedArray, into: TypedArray): void {
  for (let k = 0; k < values.length; k++) {
    const value = values[k]!;
    const high = f64HighBits(value);
    const exponent = Math.min(Math.max(((high >> 20) & 0x7ff) - 1023, -14), 16);
    // Adding 2^52 rounds to a whole number, with ties to even.
    const digits = Math.abs(value) * POWERS[34 - exponent]! + 2 ** 52 - 2 ** 52;
    into[k] = value === value ? Math.min((exponent + 14) * 1024 + digits, 0x7c00) | ((high >> 16) & 0x8000) : 0x7e00;
  }
}

/** The same bytes, as the typed array that JavaScript has for them. */
export function inPlace(type: WideType, { buffer, byteOffset, byteLength }: TypedArray): WideArray {
  const { Float16Array } = globalThis as { Float16Array?: Float32ArrayConstructor };
  const Values = type === 'f16' ? Float16Array : type === 'i64' ? BigInt64Array : BigUint64Array;
  if (Values) return new Values(buffer as ArrayBuffer, byteOffset, byteLength / Values.BYTES_PER_ELEMENT);
  throw new AmpError(
    "This engine has no `Float16Array` to show 'f16' elements in place. " +
      "Use `toArray()` and `copy` for their values, or `reinterpretAs('u16')` for their bits.",
    'invalid-operation',
  );
}

/** What `toArray` gives. For `'f16'` it is a `Float32Array`, so that a program does the same on every engine. */
export function wideContents(type: WideType, bits: TypedArray): WideArray {
  if (type !== 'f16') return inPlace(type, bits);
  const values = new Float32Array(bits.length);
  decodeHalves(bits, values);
  return values;
}
