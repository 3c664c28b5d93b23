// The graph's operations on one number, as C expressions. None has undefined behaviour: integers wrap, shift counts
// are masked, and the graph has already kept divisors from being zero.
import type { Op } from '@tessamp/simd';
import { type InstructionSet, instruction, isX86, signed } from './dialect.js';

export const OPERATORS: Readonly<Record<string, string>> = {
  ...{ add: '+', sub: '-', mul: '*', div: '/', rem: '%', and: '&', or: '|', xor: '^' },
  ...{ eq: '==', ne: '!=', lt: '<', le: '<=', gt: '>', ge: '>=' },
};

const FUNCTIONS: Readonly<Record<string, string>> = {
  ...{ abs: 'fabs', sqrt: 'sqrt', floor: 'floor', ceil: 'ceil', trunc: 'trunc', nearest: 'rint' },
};

export function literal(type: string, value: number): string {
  if (type === 'i32') return `${value >>> 0}u`;
  if (type === 'i64') return `${BigInt.asUintN(64, BigInt(value))}ull`;
  if (Number.isNaN(value)) return `(${type})__builtin_nan("")`;
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  const size = Math.abs(type === 'f32' ? Math.fround(value) : value);
  // The shortest decimal reads back as the same binary64, which a binary32 value then is exactly.
  return `(${type})${sign}${size === Infinity ? '__builtin_inf()' : size.toExponential()}`;
}

export function scalarExpression(set: InstructionSet, { name, family, member }: Op, args: readonly string[]): string {
  const expression = (family[0] === 'f' ? floatExpression : integerExpression)(family, member, args, set);
  if (!expression) throw new TypeError(`The C printer has no operation ${name}.`);
  return expression;
}

function integerExpression(type: string, member: string, [a, b]: readonly string[]): string | undefined {
  const [op, sign] = [member.replace(/_[su]$/, ''), member.endsWith('_s')];
  const read = (value: string | undefined): string => (sign ? `(${signed(type)})${value}` : value!);
  const bits = Number(type.slice(1));
  if (OPERATORS[op])
    return `(${type === 'i32' || /^(eq|ne|[lg][te])$/.test(op) ? 'i32' : type})(${read(a)} ${OPERATORS[op]} ${read(b)})`;
  switch (op) {
    case 'eqz':
      return `!${a}`;
    case 'shl':
    case 'shr':
      return `(${type})(${read(a)} ${op === 'shl' ? '<<' : '>>'} (${b} & ${bits - 1}))`;
    case 'clz':
    case 'ctz':
      return `(${a} ? (i32)__builtin_${op}(${a}) : 32u)`;
    case 'popcnt':
      return `(i32)__builtin_popcount(${a})`;
    case 'wrap_i64':
      return `(i32)${a}`;
    case 'extend_i32':
      return `(i64)${sign ? '(s32)' : ''}${a}`;
    case 'reinterpret_f32':
    case 'reinterpret_f64':
      return `BITS(${type}, f${bits}, ${a})`;
  }
  return undefined;
}

export function floatExpression(
  type: string,
  member: string,
  [a, b]: readonly string[],
  set: InstructionSet,
): string | undefined {
  const word = `i${type.slice(1)}`;
  if (OPERATORS[member]) return `(${a} ${OPERATORS[member]} ${b})`;
  if (FUNCTIONS[member]) return `__builtin_${FUNCTIONS[member]}${type === 'f32' ? 'f' : ''}(${a})`;
  switch (member) {
    case 'neg':
      return `(-${a})`;
    case 'min':
    case 'max': {
      const letter = type === 'f32' ? 's' : 'd';
      if (set === 'neon') return instruction(set, type, `f${member} %${letter}0, %${letter}1, %${letter}2`, [a!, b!]);
      const pick = (x: string, y: string): string =>
        isX86(set)
          ? instruction(set, type, `v${member}s${letter} %2, %1, %0`, [x, y])
          : `(${x} ${member === 'min' ? '<' : '>'} ${y} ? ${x} : ${y})`;
      const join = (operator: '|' | '^'): string =>
        isX86(set)
          ? instruction(set, type, `v${operator === '|' ? 'or' : 'xor'}ps %2, %1, %0`, ['p', 'q'])
          : `BITS(${type}, ${word}, BITS(${word}, ${type}, p) ${operator} BITS(${word}, ${type}, q))`;
      return extremum(type, member, pick(a!, b!), pick(b!, a!), join);
    }
    case 'convert_i32_s':
      return `(${type})(s32)${a}`;
    case 'convert_i32_u':
    case 'promote_f32':
    case 'demote_f64':
      return `(${type})${a}`;
    case 'reinterpret_i32':
    case 'reinterpret_i64':
      return `BITS(${type}, ${word}, ${a})`;
  }
  return undefined;
}

/**
 * JavaScript's minimum or maximum, from a comparison made in both orders. The two picks, `p` and `q`, differ only for
 * NaN and for zeros of both signs. Their bits together are NaN or -0, and taking off the difference makes that +0.
 */
export function extremum(
  type: string,
  member: 'min' | 'max',
  first: string,
  second: string,
  join: (operator: '|' | '^') => string,
): string {
  return `({ ${type} p = ${first}, q = ${second}; ${member === 'min' ? join('|') : `${join('|')} - ${join('^')}`}; })`;
}
