// The graph's loads, stores and atomic operations as C. A pointer is a 64-bit integer until the moment of the access.
import { bytesOf, isVector, type Node } from '@tessamp/simd';
import { asLanes, countOf, type InstructionSet, isX86, laneOf, listOf, registerOf, x86 } from './dialect.js';
import { bitmask, type Operand } from './vectors.js';

export function touchesMemory({ op }: Node): boolean {
  return /^(load|store|atomic|gather|scatter|prefetch)/.test(op.member);
}

/** The first operand is a base, and the first immediate an offset. */
export function memoryExpression(set: InstructionSet, node: Node, operand: Operand): string {
  const { family: type, member } = node.op;
  const offset = node.immediates[0]!;
  // Through a real pointer, the compiler can see that nothing else reads the scratch array.
  const base =
    node.args[0]!.op.member === 'scratch' && /^(load|store)\d*(_[su])?$/.test(member) ? 'scratch' : operand(0);
  const address = offset === 0 ? base : `${base} ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}ull`;
  if (member === 'prefetch') return `__builtin_prefetch((void *)(${address}), 1)`;
  if (member.startsWith('atomic')) return atomic(type, member.split('.').at(-1)!, address, operand);
  const [, action, bits, form] = /^([a-z]+)(\d*)_?(\w*)$/.exec(member)!;
  const element = bits ? `${form === 's' ? 's' : 'i'}${bits}` : laneOf(type);
  const access: Access = { set, type, element, address, operand };
  if (action === 'gather') return gather(access, node.args.length > 2, node.immediates[1] ?? 0);
  if (action === 'scatter') return scatter(access, node.args.length > 3, node.immediates[1] ?? 0);
  if (form === 'masked') return masked(access, action === 'store');
  if (form === 'words') return alignedWords(access);
  if (!isVector(type)) {
    return action === 'load'
      ? `(${type})AT(${element}, ${address})`
      : `AT(${element}, ${address}) = (${element})${operand(1)}`;
  }
  if (bits) return (action === 'load' ? loadNarrow : storeNarrow)(access);
  return action === 'load' ? `AT(${type}, ${address})` : `AT(${type}, ${address}) = ${operand(1, type)}`;
}

/** Empty assembly to follow a value's definition, where the compiler must be kept from moving it. */
export function pinning(set: InstructionSet, { id, op, type }: Node, uses: number): string {
  // Otherwise the loads from a spill become extractions again.
  if (op.member === 'spill') return ` __asm__("" : "+m"(v${id}));`;
  // GCC would load it again for each use, and a matrix product would wait for the load ports.
  const isReused = op.member === 'load' && isVector(type) && isX86(set) && uses > 2;
  return isReused ? ` __asm__("" : "+${registerOf(set, type)}"(v${id}));` : '';
}

interface Access {
  readonly set: InstructionSet;
  /** The type of the value, and that of one element in memory. */
  readonly type: string;
  readonly element: string;
  readonly address: string;
  readonly operand: Operand;
}

function atomic(type: string, action: string, address: string, operand: Operand): string {
  const [pointer, order] = [`(${type} *)(${address})`, '__ATOMIC_SEQ_CST'];
  if (action === 'load') return `__atomic_load_n(${pointer}, ${order})`;
  if (action === 'cmpxchg') return `__sync_val_compare_and_swap(${pointer}, ${operand(1)}, ${operand(2)})`;
  const name = action === 'store' ? 'store_n' : action === 'xchg' ? 'exchange_n' : `fetch_${action}`;
  return `__atomic_${name}(${pointer}, ${operand(1)}, ${order})`;
}

function loadNarrow({ set, type, element, address }: Access): string {
  const packed = `AT(${element}x${countOf(type)}, ${address})`;
  if (!isX86(set)) return `(${type})__builtin_convertvector(${packed}, s32x${countOf(type)})`;
  const mnemonic = `vpmov${element[0] === 's' ? 's' : 'z'}x${bytesOf(element) === 1 ? 'b' : 'w'}d`;
  return `({ ${type} r; __asm__("${mnemonic} %1, %0" : "=${registerOf(set, type)}"(r) : "m"(${packed})); r; })`;
}

function storeNarrow({ set, type, element, address, operand }: Access): string {
  const [narrow, value] = [`${element}x${countOf(type)}`, operand(1, type)];
  if (set !== 'avx2') return `AT(${narrow}, ${address}) = __builtin_convertvector(${value}, ${narrow})`;
  // The packing instructions saturate, so they get only the bits that are kept.
  const halves = [0, countOf(type) / 4 - 1].map((k) => `PART(i32x4, ${type}, p, ${k})`);
  const bytes = bytesOf(element) === 1 ? `q = ${x86(set, 'i32x4', 'vpackuswb', 'q', 'q')}; ` : '';
  const kept = bytesOf(narrow) === 16 ? 'i32x4' : `i${8 * bytesOf(narrow)}`;
  const low = kept === 'i32x4' ? 'q' : `((${asLanes(kept, 'i32x4')})q)[0]`;
  return `({ ${type} p = ${value} & ${256 ** bytesOf(element) - 1}u; i32x4 q = ${x86(set, 'i32x4', 'vpackusdw', ...halves)}; ${bytes}AT(${kept}, ${address}) = ${low}; })`;
}

/** On x86 only. Its operands are the base, the mask, and for a store the value. */
function masked({ set, type, address, operand }: Access, stores: boolean): string {
  const register = `"${registerOf(set, type)}"`;
  const inputs = `"r"(${address}), ${register}(${operand(1)})`;
  const isWide = bytesOf(type) === 64;
  const clobbers = isWide ? '"memory", "k1"' : '"memory"';
  if (stores) {
    const text = isWide ? 'vpmovd2m %1, %%k1; vmovups %2, (%0)%{%%k1%}' : 'vmaskmovps %2, %1, (%0)';
    return `({ __asm__ volatile("${text}" : : ${inputs}, ${register}(${operand(2)}) : ${clobbers}); })`;
  }
  const text = isWide ? 'vpmovd2m %2, %%k1; vmovups (%1), %0%{%%k1%}%{z%}' : 'vmaskmovps (%1), %2, %0';
  return `({ ${type} r; __asm__ volatile("${text}" : "=" ${register}(r) : ${inputs} : ${clobbers}); r; })`;
}

/** On x86 only. The words may go a few bytes past a buffer, which C does not allow, but never past its page. */
function alignedWords({ set, type, address }: Access): string {
  return `({ ${type} r; __asm__ volatile("vmovups (%1), %0" : "=${registerOf(set, type)}"(r) : "r"(${address}) : "memory"); r; })`;
}

/** The operands are the base, a signed index for each lane, and perhaps a mask. `first` is the lane that `f64`s start at. */
function gather({ set, type, element, address, operand }: Access, isMasked: boolean, first: number): string {
  const [size, count, words] = [bytesOf(element), countOf(type), asLanes('i32', type)];
  const indices = operand(1, asLanes('s32', type));
  const at = (lane: string | number): string => `AT(${element}, ${address} + (i64)${indices}[${lane}] * ${size})`;
  const unsigned = size < 4 ? '(i32)' : '';
  if (!isX86(set) || size < 4) {
    if (!isMasked) return listOf(type, (k) => unsigned + at(first + k));
    const running = `${operand(2, words)}[k * ${size === 8 ? 2 : 1}]`;
    return `({ ${type} r = {0}; for (int k = 0; k < ${count}; k++) if (${running}) r[k] = ${unsigned}${at(`${first} + k`)}; r; })`;
  }
  const register = `"${registerOf(set, type)}"`;
  const own =
    size === 4
      ? indices
      : count === 2
        ? `(s32x4){${indices}[${first}], ${indices}[${first + 1}]}`
        : `PART(s32x${count}, s32x${2 * count}, ${indices}, ${first / count})`;
  const mnemonic = size === 4 ? 'vgatherdps' : 'vgatherdpd';
  const [text, clobbers] =
    bytesOf(type) === 64
      ? [`vpmov${size === 4 ? 'd' : 'q'}2m %1, %%k1; ${mnemonic} (%2, %3, ${size}), %0%{%%k1%}`, '"memory", "k1"']
      : [`${mnemonic} %1, (%2, %3, ${size}), %0`, '"memory"'];
  const mask = isMasked ? operand(2, words) : `~(${words}){0}`;
  return `({ ${type} r = {0}; ${words} m = ${mask}; __asm__ volatile("${text}" : "+&" ${register}(r), "+&" ${register}(m) : "r"(${address}), ${register}(${own}) : ${clobbers}); r; })`;
}

/** The operands are the base, the indices, the value and perhaps a mask of 32-bit lanes. The last lane to store wins. */
function scatter({ set, type, element, address, operand }: Access, isMasked: boolean, first: number): string {
  const [count, words] = [countOf(type), asLanes('i32', type)];
  const store = (lane: string | number): string =>
    `AT(${element}, ${address} + (i64)${operand(1, asLanes('s32', type))}[${first ? `${first} + ` : ''}${lane}] * ${bytesOf(element)}) = (${element})${operand(2, type)}[${lane}];`;
  if (!isMasked) return `({ ${Array.from({ length: count }, (_, k) => store(k)).join(' ')} })`;
  const waiting = `${bitmask(set, words, operand(3, words))} >> ${first} & ${2 ** count - 1}`;
  return `({ for (i32 m = ${waiting}; m; m &= m - 1) { int k = __builtin_ctz(m); ${store('k')} } })`;
}
