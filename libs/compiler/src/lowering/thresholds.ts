// What the host computes so that a kernel can compare a narrow value with a binary64 constant exactly.
import { f32FromBits, f32ToBits } from '@tessamp/lang';
import type { HostValue } from './bindings.js';

/** A comparison whose left side is the value, and whose right side is the constant. */
export type Relation = 'lt' | 'le' | 'gt' | 'ge' | 'eq' | 'ne';

const HOLDS: Readonly<Record<Relation, (x: number, c: number) => boolean>> = {
  lt: (x, c) => x < c,
  le: (x, c) => x <= c,
  gt: (x, c) => x > c,
  ge: (x, c) => x >= c,
  eq: (x, c) => x === c,
  ne: (x, c) => x !== c,
};

/** The relation with its sides exchanged, or negated. */
export const MIRRORED: Readonly<Record<Relation, Relation>> = {
  lt: 'gt',
  le: 'ge',
  gt: 'lt',
  ge: 'le',
  eq: 'eq',
  ne: 'ne',
};

/** The comparison of two constants, of which the second is first multiplied by `sign`. */
export function hostComparison(relation: Relation, sign: number): HostValue {
  return { name: `${sign < 0 ? 'negated ' : ''}${relation}`, evaluate: (x, c) => HOLDS[relation](x, sign * c) };
}

/** The least binary32 number that is not below `c`. */
function roundUp(c: number): number {
  const near = Math.fround(c);
  return near < c ? f32FromBits(f32ToBits(near) + (c > 0 ? 1 : -1)) : near;
}

/** The binary32 number that every `f32` is related to as it is to the constant, which is first multiplied by `sign`. */
export function singleThreshold(relation: Relation, sign: number): HostValue {
  const evaluate = (given: number): number => {
    const c = sign * given;
    if (relation === 'eq' || relation === 'ne') return Math.fround(c) === c ? c : NaN;
    return relation === 'lt' || relation === 'ge' ? roundUp(c) : -roundUp(-c);
  };
  return { name: `${sign < 0 ? 'negated ' : ''}threshold ${relation}`, evaluate };
}

/** A function that never falls, of an integer from `least` on and perhaps of a second constant. */
export interface Rising {
  readonly name: string;
  readonly least: number;
  apply(x: number, parameter: number): number;
}

/**
 * The integers `x` of a type for which `f(x)` is related to the constant are those from `first` to `last`, if there
 * are `any`. For `ne`, they are the others. Without `f` no search is needed.
 */
export function integerThresholds(
  relation: Relation,
  type: 'i32' | 'u32',
  sign: number,
  f?: Rising,
): Record<'first' | 'last' | 'any', HostValue> {
  const least = Math.max(type === 'u32' ? 0 : -(2 ** 31), f?.least ?? -Infinity);
  const greatest = type === 'u32' ? 2 ** 32 - 1 : 2 ** 31 - 1;
  /** The least integer whose image is above `c`, or also at it unless `strictly`. One past the end if there is none. */
  const firstAbove = (c: number, parameter: number, strictly: boolean): number => {
    if (!f) return Math.min(Math.max(strictly ? Math.floor(c) + 1 : Math.ceil(c), least), greatest + 1);
    let [low, high] = [least, greatest + 1];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (HOLDS[strictly ? 'gt' : 'ge'](f.apply(middle, parameter), c)) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  const first = (c: number, parameter: number): number =>
    relation[0] === 'l' ? least : firstAbove(sign * c, parameter, relation === 'gt');
  const last = (c: number, parameter: number): number =>
    relation[0] === 'g' ? greatest : firstAbove(sign * c, parameter, relation !== 'lt') - 1;
  const any = (c: number, parameter: number): boolean => !Number.isNaN(c) && first(c, parameter) <= last(c, parameter);
  const suffix = [f?.name ?? '', relation, type, sign < 0 ? 'negated' : ''].filter(Boolean).join(' ');
  return {
    first: { name: `first ${suffix}`, evaluate: first },
    last: { name: `last ${suffix}`, evaluate: last },
    any: { name: `any ${suffix}`, evaluate: any },
  };
}
