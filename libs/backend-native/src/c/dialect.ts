// How C with GCC's and Clang's vector extensions is spelled: types, casts, and single instructions.
//
// The source includes no header, since `immintrin.h` alone takes longer to parse than a kernel takes to build. What
// the extensions cannot say is inline assembly, which both compilers read alike, where their built-ins differ from
// one version to the next.
import { bytesOf } from '@tessamp/simd';

/** `avx512` needs F, VL, DQ and BW. `portable` has no assembly and takes any width, so sanitisers see every access. */
export type InstructionSet = 'avx512' | 'avx2' | 'neon' | 'portable';

/** Integers are unsigned, so that they wrap. The `s` types are for the operations that look at a sign. */
const SCALARS: Readonly<Record<string, string>> = {
  i8: 'unsigned char',
  i16: 'unsigned short',
  i32: 'unsigned',
  i64: 'unsigned long long',
  s8: 'signed char',
  s16: 'short',
  s32: 'int',
  s64: 'long long',
  f32: 'float',
  f64: 'double',
};

const MACROS = `#ifdef __clang__
#define SHUFFLE(T, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define OR_MEMORY
#else
#define SHUFFLE(T, a, b, ...) __builtin_shuffle(a, b, (T){__VA_ARGS__})
#define OR_MEMORY "m"
#endif
#define BITS(To, From, x) ((union { From from; To to; }){x}.to)
#define PART(Part, Whole, x, k) ((union { Whole whole; Part parts[sizeof(Whole) / sizeof(Part)]; }){x}.parts[k])
#define AT(T, address) (*(T##_anywhere *)(address))`;

/** The macros, and the types that some code names. */
export function preludeFor(code: string): string {
  const vectors = new Set(code.match(/\b[isf](?:8|16|32|64)x\d+\b/g));
  const typedefs = [...Object.keys(SCALARS), ...vectors].map((type) => {
    const size = vectors.has(type) ? ` __attribute__((vector_size(${bytesOf(type)})))` : '';
    const anywhere = `typedef ${type} ${type}_anywhere __attribute__((aligned(1), may_alias));`;
    return `typedef ${SCALARS[laneOf(type)]} ${type}${size}; ${anywhere}`;
  });
  return [MACROS, ...typedefs].join('\n');
}

export function laneOf(type: string): string {
  return type.split('x')[0]!;
}

export function countOf(type: string): number {
  return Number(type.split('x')[1] ?? 1);
}

/** The vector of the same size with other lanes. */
export function asLanes(lane: string, type: string): string {
  return `${lane}x${bytesOf(type) / bytesOf(lane)}`;
}

export function signed(type: string): string {
  return `s${type.slice(1)}`;
}

/** A vector from an expression for each lane. */
export function listOf(type: string, lane: (k: number) => string | number): string {
  return `(${type}){${Array.from({ length: countOf(type) }, (_, k) => lane(k)).join(', ')}}`;
}

export function isX86(set: InstructionSet): boolean {
  return set === 'avx2' || set === 'avx512';
}

/** The constraint for a vector register. Below 64 bytes some instructions reach only the first sixteen. */
export function registerOf(set: InstructionSet, type: string): string {
  return set === 'neon' ? 'w' : bytesOf(type) === 64 ? 'v' : 'x';
}

/** One pure instruction on registers: `%0` is its result. With `folds`, the last operand may be left in memory. */
export function instruction(
  set: InstructionSet,
  type: string,
  text: string,
  operands: readonly string[],
  folds: boolean = false,
): string {
  const register = `"${registerOf(set, type)}"`;
  const inputs = operands.map(
    (value, k) => `${register}${folds && k === operands.length - 1 ? ' OR_MEMORY' : ''}(${value})`,
  );
  return `({ ${type} r; __asm__("${text}" : "=" ${register}(r) : ${inputs.join(', ')}); r; })`;
}

/** An x86 instruction of the usual form, with its operands in Intel's order. */
export function x86(set: InstructionSet, type: string, mnemonic: string, ...operands: string[]): string {
  const places = [...operands.keys(), operands.length].reverse().map((k) => `%${k}`);
  return instruction(set, type, `${mnemonic} ${places.join(', ')}`, operands, true);
}

/** An AArch64 instruction whose operands all have the result's lanes. */
export function neon(type: string, mnemonic: string, ...operands: string[]): string {
  const places = [...operands.keys(), operands.length].map((k) => `%${k}.${laneOf(type) === 'f64' ? '2d' : '4s'}`);
  return instruction('neon', type, `${mnemonic} ${places.join(', ')}`, operands);
}
