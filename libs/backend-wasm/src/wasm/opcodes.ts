// The WebAssembly instructions that the generator uses, by their names in the text format.

export type WasmType = 'i32' | 'i64' | 'f32' | 'f64' | 'v128';

export interface Opcode {
  readonly name: string;
  readonly bytes: readonly number[];
  readonly result: WasmType | undefined;
  /** For a memory instruction, the base-two logarithm of the bytes that it touches. */
  readonly alignment: number | undefined;
}

const SIMD = 0xfd;
const ATOMIC = 0xfe;
const INTEGER_TESTS = 'eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u';
const FLOAT_TESTS = 'eq ne lt gt le ge';
const INTEGER_OPS = 'clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u rotl';
const FLOAT_OPS = 'abs neg ceil floor trunc nearest sqrt add sub mul div min max';

/** Runs of consecutive opcodes: the prefix byte, the first number, the family, the names, and the result's type. */
type Run = readonly [number, number, string, string, WasmType?];

function runs(): readonly Run[] {
  return [
    [0, 0x02, '', 'block loop if else'],
    [0, 0x0b, '', 'end br br_if'],
    [0, 0x0f, '', 'return call'],
    [0, 0x1b, '', 'select'],
    [0, 0x20, 'local', 'get set'],
    ...(['i32', 'i64', 'f32', 'f64'] as const).flatMap((type, k): Run[] => [
      [0, 0x28 + k, type, 'load', type],
      [0, 0x36 + k, type, 'store'],
      [0, 0x41 + k, type, 'const', type],
    ]),
    [0, 0x2c, 'i32', 'load8_s load8_u load16_s load16_u', 'i32'],
    [0, 0x3a, 'i32', 'store8 store16'],
    [0, 0x45, 'i32', `eqz ${INTEGER_TESTS}`, 'i32'],
    [0, 0x51, 'i64', INTEGER_TESTS, 'i32'],
    [0, 0x5b, 'f32', FLOAT_TESTS, 'i32'],
    [0, 0x61, 'f64', FLOAT_TESTS, 'i32'],
    [0, 0x67, 'i32', INTEGER_OPS, 'i32'],
    [0, 0x79, 'i64', INTEGER_OPS, 'i64'],
    [0, 0x8b, 'f32', FLOAT_OPS, 'f32'],
    [0, 0x99, 'f64', FLOAT_OPS, 'f64'],
    [0, 0xa7, 'i32', 'wrap_i64', 'i32'],
    [0, 0xac, 'i64', 'extend_i32_s extend_i32_u', 'i64'],
    [0, 0xb2, 'f32', 'convert_i32_s convert_i32_u convert_i64_s convert_i64_u demote_f64', 'f32'],
    [0, 0xb7, 'f64', 'convert_i32_s convert_i32_u convert_i64_s convert_i64_u promote_f32', 'f64'],
    [0, 0xbc, 'i32', 'reinterpret_f32', 'i32'],
    [0, 0xbd, 'i64', 'reinterpret_f64', 'i64'],
    [0, 0xbe, 'f32', 'reinterpret_i32', 'f32'],
    [0, 0xbf, 'f64', 'reinterpret_i64', 'f64'],
    [ATOMIC, 0x10, 'i32.atomic', 'load', 'i32'],
    [ATOMIC, 0x17, 'i32.atomic', 'store'],
    [ATOMIC, 0x11, 'i64.atomic', 'load', 'i64'],
    ...['add', 'sub', 'and', 'or', 'xor', 'xchg', 'cmpxchg'].flatMap((name, k): Run[] => [
      [ATOMIC, 0x1e + 7 * k, 'i32.atomic.rmw', name, 'i32'],
      [ATOMIC, 0x1f + 7 * k, 'i64.atomic.rmw', name, 'i64'],
    ]),
    [SIMD, 0, 'v128', 'load load8x8_s load8x8_u load16x4_s load16x4_u', 'v128'],
    [SIMD, 9, 'v128', 'load32_splat load64_splat', 'v128'],
    [SIMD, 11, 'v128', 'store'],
    [SIMD, 12, 'v128', 'const', 'v128'],
    [SIMD, 13, 'i8x16', 'shuffle', 'v128'],
    [SIMD, 17, 'i32x4', 'splat', 'v128'],
    [SIMD, 19, 'f32x4', 'splat', 'v128'],
    [SIMD, 20, 'f64x2', 'splat', 'v128'],
    [SIMD, 27, 'i32x4', 'extract_lane', 'i32'],
    [SIMD, 28, 'i32x4', 'replace_lane', 'v128'],
    [SIMD, 29, 'i64x2', 'extract_lane', 'i64'],
    [SIMD, 31, 'f32x4', 'extract_lane', 'f32'],
    [SIMD, 32, 'f32x4', 'replace_lane', 'v128'],
    [SIMD, 33, 'f64x2', 'extract_lane', 'f64'],
    [SIMD, 34, 'f64x2', 'replace_lane', 'v128'],
    [SIMD, 55, 'i32x4', INTEGER_TESTS, 'v128'],
    [SIMD, 65, 'f32x4', FLOAT_TESTS, 'v128'],
    [SIMD, 71, 'f64x2', FLOAT_TESTS, 'v128'],
    [SIMD, 77, 'v128', 'not and andnot or xor bitselect', 'v128'],
    [SIMD, 83, 'v128', 'any_true', 'i32'],
    [SIMD, 86, 'v128', 'load32_lane load64_lane', 'v128'],
    [SIMD, 88, 'v128', 'store8_lane store16_lane store32_lane store64_lane'],
    [SIMD, 92, 'v128', 'load32_zero load64_zero', 'v128'],
    [SIMD, 94, 'f32x4', 'demote_f64x2_zero', 'v128'],
    [SIMD, 95, 'f64x2', 'promote_low_f32x4', 'v128'],
    [SIMD, 98, 'i8x16', 'popcnt', 'v128'],
    [SIMD, 103, 'f32x4', 'ceil floor trunc nearest', 'v128'],
    [SIMD, 116, 'f64x2', 'ceil floor', 'v128'],
    [SIMD, 122, 'f64x2', 'trunc', 'v128'],
    [SIMD, 125, 'i16x8', 'extadd_pairwise_i8x16_u', 'v128'],
    [SIMD, 127, 'i32x4', 'extadd_pairwise_i16x8_u', 'v128'],
    [SIMD, 135, 'i16x8', 'extend_low_i8x16_s extend_high_i8x16_s extend_low_i8x16_u', 'v128'],
    [SIMD, 148, 'f64x2', 'nearest', 'v128'],
    [SIMD, 160, 'i32x4', 'abs neg', 'v128'],
    [SIMD, 163, 'i32x4', 'all_true bitmask', 'i32'],
    [SIMD, 167, 'i32x4', 'extend_low_i16x8_s extend_high_i16x8_s extend_low_i16x8_u', 'v128'],
    [SIMD, 171, 'i32x4', 'shl shr_s shr_u add', 'v128'],
    [SIMD, 177, 'i32x4', 'sub', 'v128'],
    [SIMD, 181, 'i32x4', 'mul min_s min_u max_s max_u', 'v128'],
    [SIMD, 220, 'i64x2', 'extmul_low_i32x4_s extmul_high_i32x4_s extmul_low_i32x4_u extmul_high_i32x4_u', 'v128'],
    ...['f32x4', 'f64x2'].flatMap((shape, k): Run[] => [
      [SIMD, 224 + 12 * k, shape, 'abs neg', 'v128'],
      [SIMD, 227 + 12 * k, shape, 'sqrt add sub mul div min max pmin pmax', 'v128'],
    ]),
    [SIMD, 248, 'i32x4', 'trunc_sat_f32x4_s', 'v128'],
    [SIMD, 250, 'f32x4', 'convert_i32x4_s convert_i32x4_u', 'v128'],
    [SIMD, 254, 'f64x2', 'convert_low_i32x4_s convert_low_i32x4_u', 'v128'],
  ];
}

function alignmentOf(name: string): number | undefined {
  const match = /^\w(\d+)\.(?:atomic|(?:load|store)(\d*)(?:x(\d))?)/.exec(name);
  return match ? Math.log2((Number(match[2] || match[1]) * Number(match[3] ?? 1)) / 8) : undefined;
}

let table: readonly Run[] | undefined;
const found = /*#__PURE__*/ new Map<string, Opcode>();

/** A kernel uses a few dozen, so each is looked up when it is first wanted. */
export function opcode(name: string): Opcode {
  let known = found.get(name);
  if (!known) found.set(name, (known = lookUp(name)));
  return known;
}

function lookUp(given: string): Opcode {
  // The graph gives every vector a type of lane, where WebAssembly has only bits.
  const name = given.replace(/^vec\.|^\w+x\d+\.(?=load|store)/, 'v128.');
  const dot = name.lastIndexOf('.');
  const [family, member] = [name.slice(0, Math.max(dot, 0)), name.slice(dot + 1)];
  const run = (table ??= runs()).find((each) => each[2] === family && each[3].split(' ').includes(member));
  if (!run) throw new TypeError(`WebAssembly has no instruction ${name}.`);
  const [prefix, first, , names, result] = run;
  const number = first + names.split(' ').indexOf(member);
  const bytes = prefix === 0 ? [number] : number < 128 ? [prefix, number] : [prefix, number, 1];
  return { name, bytes, result, alignment: alignmentOf(name) };
}
