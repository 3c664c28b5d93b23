// The graph's operations on vectors, as C expressions.
import { bytesOf, type Node } from '@tessamp/simd';
import { asLanes, countOf, instruction, type InstructionSet, isX86, laneOf, listOf } from './dialect.js';
import { neon, signed, x86 } from './dialect.js';
import { extremum, floatExpression, OPERATORS } from './scalars.js';

/** Gives an operand of the node, with its bits read as that type. */
export type Operand = (position: number, type?: string) => string;

/** For each way to round: x86's immediate, which also keeps exceptions quiet, and AArch64's instruction. */
const ROUNDINGS: Readonly<Record<string, readonly [number, string]>> = {
  nearest: [8, 'frintn'],
  floor: [9, 'frintm'],
  ceil: [10, 'frintp'],
  trunc: [11, 'frintz'],
};

export function vectorExpression(set: InstructionSet, node: Node, operand: Operand): string {
  const { name, family } = node.op;
  const print = family === 'vec' ? bitExpression : family[0] === 'f' ? floatsExpression : integersExpression;
  const expression = laneExpression(set, node, operand) ?? print(set, node, operand);
  if (!expression) throw new TypeError(`The C printer has no operation ${name}.`);
  return expression;
}

/** A word with a bit for each lane of a mask. */
export function bitmask(set: InstructionSet, type: string, mask: string): string {
  if (!isX86(set))
    return `(${Array.from({ length: countOf(type) }, (_, k) => `(${mask}[${k}] & ${2 ** k}u)`).join(' | ')})`;
  const text =
    bytesOf(type) === 64
      ? `"vpmovd2m %1, %%k1; kmovw %%k1, %0" : "=r"(r) : "v"(${mask}) : "k1"`
      : `"vmovmskps %1, %0" : "=r"(r) : "x"(${mask})`;
  return `({ i32 r; __asm__(${text}); r; })`;
}

function anyTrue(set: InstructionSet, type: string, words: string): string {
  if (set === 'neon') return `(${instruction(set, type, 'umaxv %s0, %1.4s', [words])}[0] != 0)`;
  if (set === 'portable')
    return `((${Array.from({ length: countOf(type) }, (_, k) => `${words}[${k}]`).join(' | ')}) != 0)`;
  const text =
    bytesOf(type) === 64
      ? `"vptestmd %1, %1, %%k1; kortestw %%k1, %%k1" : "=@ccnz"(r) : "v"(${words}) : "k1"`
      : `"vptest %1, %1" : "=@ccnz"(r) : "x"(${words})`;
  return `({ i32 r; __asm__(${text}); r; })`;
}

function select(set: InstructionSet, type: string, mask: string, then: string, otherwise: string): string {
  const words = asLanes('i32', type);
  if (set === 'avx2') return instruction(set, type, 'vblendvps %3, %2, %1, %0', [otherwise, then, mask]);
  return `(${type})(((${words})${then} & (${words})${mask}) | ((${words})${otherwise} & ~(${words})${mask}))`;
}

/** Two halves as one vector. */
export function concatenate(set: InstructionSet, type: string, low: string, high: string): string {
  const half = countOf(type) / 2;
  if (isX86(set) && bytesOf(type) > 16) {
    const text = bytesOf(type) === 64 ? 'vinsertf64x4 $1, %2, %g1, %0' : 'vinsertf128 $1, %2, %t1, %0';
    return instruction(set, type, text, [low, high]);
  }
  const lanes = listOf(type, (k) => (k < half ? `p[${k}]` : `q[${k - half}]`));
  return `({ ${laneOf(type)}x${half} p = ${low}, q = ${high}; ${lanes}; })`;
}

/** The operations that move lanes about, whatever their type. */
function laneExpression(set: InstructionSet, { op, args, immediates }: Node, operand: Operand): string | undefined {
  const type = op.family;
  switch (op.member) {
    case 'splat':
      return listOf(type, () => operand(0));
    case 'join':
      return listOf(type, (k) => operand(k));
    case 'extract_lane':
      return `${operand(0, type)}[${immediates[0]}]`;
    case 'part':
      return `PART(${type}, ${args[0]!.type}, ${operand(0)}, ${immediates[0]})`;
    case 'pick_bytes': {
      const bytes = asLanes('i8', type);
      return `(${type})SHUFFLE(${bytes}, ${operand(0, bytes)}, ${operand(0, bytes)}, ${immediates.join(', ')})`;
    }
    case 'concatenate':
      return concatenate(set, type, operand(0), operand(1));
  }
  return undefined;
}

function bitExpression(
  set: InstructionSet,
  { op, type, args, immediates }: Node,
  operand: Operand,
): string | undefined {
  const words = asLanes('i32', op.member === 'any_true' ? args[0]!.type! : type!);
  const word = (position: number): string => operand(position, words);
  switch (op.member) {
    case 'const':
      return listOf(words, (k) => `${immediates[k]! >>> 0}u`);
    case 'and':
    case 'or':
    case 'xor':
      return `(${type})(${word(0)} ${OPERATORS[op.member]} ${word(1)})`;
    case 'not':
      return `(${type})~${word(0)}`;
    case 'andnot':
      return `(${type})(${word(0)} & ~${word(1)})`;
    case 'bitselect':
      return select(set, type!, operand(2), operand(0, type), operand(1, type));
    case 'any_true':
      return anyTrue(set, words, word(0));
    case 'shuffle':
      return `(${type})${shuffle(set, asLanes('f32', words), immediates, operand)}`;
  }
  return undefined;
}

/** As floats, for which x86 has more ways to shuffle. */
function shuffle(set: InstructionSet, floats: string, picks: readonly number[], operand: Operand): string {
  const [a, b] = [operand(0, floats), operand(1, floats)];
  const [p, q] = [picks[0]!, picks[4]! - 8];
  const isEveryOther =
    picks.length === 8 && p < 2 && q >= 0 && q < 2 && picks.every((pick, k) => pick === 2 * k + (k < 4 ? p : q));
  if (!isX86(set) || !isEveryOther) return `SHUFFLE(${asLanes('i32', floats)}, ${a}, ${b}, ${picks.join(', ')})`;
  // GCC takes five instructions for these two.
  return instruction(
    set,
    floats,
    `vshufps $${0x88 + 0x05 * p + 0x50 * q}, %2, %1, %0; vpermpd $0xd8, %0, %0`,
    [a, b],
    true,
  );
}

function integersExpression(set: InstructionSet, { op }: Node, operand: Operand): string | undefined {
  const type = op.family;
  const [name, sign] = [op.member.replace(/_[su]$/, ''), op.member.endsWith('_s') ? 's' : 'u'];
  const read = (position: number): string => operand(position, sign === 's' ? signed(type) : type);
  if (OPERATORS[name]) return `(${type})(${read(0)} ${OPERATORS[name]} ${read(1)})`;
  const a = operand(0, type);
  switch (name) {
    case 'neg':
      return `-${a}`;
    case 'abs':
      if (isX86(set)) return x86(set, type, 'vpabsd', a);
      return `({ ${type} p = (${type})(${operand(0, signed(type))} >> 31); (${a} ^ p) - p; })`;
    case 'min':
    case 'max':
      if (isX86(set)) return x86(set, type, `vp${name}${sign}d`, a, operand(1, type));
      if (set === 'neon') return neon(type, `${sign}${name}`, a, operand(1, type));
      return select(set, type, `(${read(0)} ${name === 'min' ? '<' : '>'} ${read(1)})`, a, operand(1, type));
    case 'shl':
    case 'shr':
      // The count is one number, or one for each lane.
      return `(${type})(${read(0)} ${name === 'shl' ? '<<' : '>>'} (${operand(1)} & 31))`;
    case 'shl_lanes':
    case 'shr_lanes':
      return `(${type})(${read(0)} ${name === 'shl_lanes' ? '<<' : '>>'} (${read(1)} & 31))`;
    case 'mul_high': {
      if (!isX86(set)) {
        const [wide, lanes] = [sign === 's' ? 's64' : 'i64', countOf(type)];
        const widen = (position: number): string => `__builtin_convertvector(${read(position)}, ${wide}x${lanes})`;
        return `__builtin_convertvector((i64x${lanes})(${widen(0)} * ${widen(1)}) >> 32, ${type})`;
      }
      const pairs = asLanes('i64', type);
      const product = (shift: string): string =>
        x86(set, pairs, sign === 's' ? 'vpmuldq' : 'vpmuludq', operand(0, pairs) + shift, operand(1, pairs) + shift);
      const picks = Array.from({ length: countOf(type) }, (_, k) => k + (k & 1) * countOf(type));
      return `SHUFFLE(${type}, (${type})(${product('')} >> 32), (${type})${product(' >> 32')}, ${picks.join(', ')})`;
    }
    case 'bitmask':
      return bitmask(set, type, a);
    case 'all_true':
      return isX86(set)
        ? `(${bitmask(set, type, a)} == ${2 ** countOf(type) - 1}u)`
        : `!${anyTrue(set, type, `(~${a})`)}`;
    case 'truncate': {
      // x86 gives 2^31 for whatever is out of range, which is right for 2^31 itself. C leaves that undefined.
      const floats = asLanes('f32', type);
      const x = operand(0, floats);
      if (isX86(set)) return x86(set, type, 'vcvttps2dq', `${a} & (${type})(${x} == ${x})`);
      const small = `__builtin_convertvector((${floats})(${a} & (${type})(${x} < 0x1p31f)), ${signed(type)})`;
      return `((${type})${small} | (${type})(${x} == 0x1p31f) << 31)`;
    }
  }
  return undefined;
}

function floatsExpression(set: InstructionSet, node: Node, operand: Operand): string | undefined {
  const { family: type, member } = node.op;
  const [words, suffix] = [asLanes('i32', type), laneOf(type) === 'f32' ? 'ps' : 'pd'];
  if (/^(convert|promote|demote)/.test(member)) return conversion(set, node, operand);
  const [a, b] = node.args.map((_, position) => operand(position, type)) as [string, string];
  if (OPERATORS[member]) return `(${node.type})(${a} ${OPERATORS[member]} ${b})`;
  /** `x` if it is the smaller or the larger, and otherwise `y`. */
  const pick = (op: string, x: string, y: string): string =>
    isX86(set)
      ? x86(set, type, `v${op}${suffix}`, x, y)
      : select(set, type, `(${x} ${op === 'min' ? '<' : '>'} ${y})`, x, y);
  switch (member) {
    case 'neg':
      return `-${a}`;
    case 'abs':
      return `(${type})((${words})${a} & ~(${words})${listOf(type, () => '-0.0f')})`;
    case 'pmin':
    case 'pmax':
      return pick(member.slice(1), b, a);
    case 'min':
    case 'max':
      if (set === 'neon') return neon(type, `f${member}`, a, b);
      return extremum(
        type,
        member,
        pick(member, a, b),
        pick(member, b, a),
        (by) => `(${type})((${words})p ${by} (${words})q)`,
      );
  }
  const rounding = ROUNDINGS[member];
  if (!rounding && member !== 'sqrt') return undefined;
  if (set === 'portable') return listOf(type, (k) => floatExpression(laneOf(type), member, [`${a}[${k}]`], set)!);
  if (set === 'neon') return neon(type, rounding?.[1] ?? 'fsqrt', a);
  if (!rounding) return x86(set, type, `vsqrt${suffix}`, a);
  return x86(set, type, `${bytesOf(type) === 64 ? 'vrndscale' : 'vround'}${suffix} $${rounding[0]},`, a);
}

/** A promotion takes one half of its operand, and a demotion joins two operands. */
function conversion(set: InstructionSet, { op, immediates }: Node, operand: Operand): string {
  const { family: type, member } = op;
  if (member === 'demote') {
    const [doubles, half] = [asLanes('f64', type), `f32x${countOf(type) / 2}`];
    if (!isX86(set) || countOf(type) === 4) {
      const narrow = (position: number): string => `__builtin_convertvector(${operand(position, doubles)}, ${half})`;
      return concatenate(set, type, narrow(0), narrow(1));
    }
    const register = `"${bytesOf(type) === 64 ? 'v' : 'x'}"`;
    const narrow = (position: number): string =>
      `({ ${half} r; __asm__("vcvtpd2ps %1, %0" : "=" ${register}(r) : ${register}(${operand(position, doubles)})); r; })`;
    return concatenate(set, type, narrow(0), narrow(1));
  }
  if (member.startsWith('promote')) {
    const whole = asLanes(member === 'promote_f32' ? 'f32' : 's32', type);
    const [value, first] = [operand(0, whole), immediates[0]! * countOf(type)];
    if (!isX86(set) || countOf(type) === 2) return listOf(type, (k) => `${value}[${first + k}]`);
    const half = `PART(${laneOf(whole)}x${countOf(type)}, ${whole}, ${value}, ${immediates[0]})`;
    return x86(set, type, member === 'promote_f32' ? 'vcvtps2pd' : 'vcvtdq2pd', half);
  }
  const words = asLanes('i32', type);
  const float = (value: string): string => `__builtin_convertvector((${signed(words)})${value}, ${type})`;
  const a = operand(0, words);
  // Both halves of an unsigned word convert exactly, so only their sum rounds.
  return member.endsWith('_s') ? float(a) : `(${float(`(${a} >> 16)`)} * 65536.0f + ${float(`(${a} & 65535)`)})`;
}
